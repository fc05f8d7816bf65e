"""Stops bodies that are of no use, and refuses those that broke off."""

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError, StopDownload
from scrapy.http import Headers, Response

from crawler.job import Component
from crawler.manners.robots import LARGEST_BYTES
from crawler.outcomes import Reason

_MEDIA = (b"image/", b"audio/", b"video/", b"font/", b"text/css")
_SCANNED_BOOKS = b"djvu"


class BodyMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._stop_media, signals.headers_received)
        crawler.signals.connect(self._stop_long_robots, signals.bytes_received)

    def process_response(self, request: Request, response: Response) -> Response:
        if "dataloss" in response.flags and response.status < 300:
            raise DownloadFailedError("The body broke off before its end.")
        if "download_stopped" in response.flags and not response.body:
            response.flags.append(Reason.NOT_TEXT.value)
        return response

    def _stop_media(self, headers: Headers, request: Request) -> None:
        kind = (headers.get("Content-Type") or b"").lower()
        is_media = kind.startswith(_MEDIA) and _SCANNED_BOOKS not in kind
        if is_media and not request.meta.get("is_robots_file"):
            raise StopDownload(fail=False)

    def _stop_long_robots(self, data: bytes, request: Request) -> None:
        if request.meta.get("is_robots_file"):
            request.meta["received"] = request.meta.get("received", 0) + len(data)
            if request.meta["received"] > LARGEST_BYTES:
                raise StopDownload(fail=False)
