"""Scrapy's decompression, within the memory budget and without its tolerance for cut streams."""

import zlib
from typing import Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import DecompressionError, IgnoreRequest
from scrapy.http import Response

from crawler.downloader import too_large
from crawler.job import CrawlJob, job_of


class CompressionMiddleware(HttpCompressionMiddleware):
    _job: CrawlJob

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        middleware._job = job_of(crawler)
        return middleware

    async def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        if "Content-Encoding" not in response.headers or not response.body:
            return response
        try:
            async with self._job.room_in_memory():
                decoded = await super().process_response(request, response)
        except IgnoreRequest:
            raise too_large(request.meta.get("download_maxsize", self._max_size)) from None
        except DecompressionError:
            if response.status < 300:
                raise
            return response
        is_page = response.status < 300 and "download_stopped" not in response.flags
        if is_page and decoded is not response and _is_cut(response.body, len(decoded.body)):
            raise DecompressionError("The gzip stream has no end.")
        return decoded


def _is_cut(packed: bytes, size: int) -> bool:
    """A whole gzip stream ends with its size, unless something was appended to it."""
    if not packed.startswith(b"\x1f\x8b") or int.from_bytes(packed[-4:], "little") == size:
        return False
    stream = zlib.decompressobj(wbits=31)
    try:
        stream.decompress(packed, size + 1)
    except zlib.error:
        return True
    return not stream.eof
