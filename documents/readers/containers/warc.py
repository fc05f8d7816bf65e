"""WARC: the pages and files that another crawler fetched."""

import dataclasses
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO

from warcio.archiveiterator import ArchiveIterator

from base.errors import DocumentError
from documents.content_encoding import decompress
from documents.decoding import storable
from documents.model import Document, Failure
from documents.readers import Format, errors, sniff
from settings.reading import ReadingSettings

# Its warnings would put a record's own characters on the terminal.
logging.getLogger("warcio").setLevel(logging.ERROR)

_NOT_PROSE = ("image/", "audio/", "video/", "font", "css", "script", "json", "/xml", "rss", "atom")


@dataclass(frozen=True, slots=True)
class Page:
    url: str
    body: bytes
    content_type: str
    content_encoding: str


def pages(stream: IO[bytes], settings: ReadingSettings) -> Iterator[Page | Failure]:
    """Leaves out requests, errors, redirects, robots.txt, pictures, scripts and style sheets."""
    with errors.as_damage("WARC"):
        for record in ArchiveIterator(stream):
            url = storable(record.rec_headers.get_header("WARC-Target-URI") or "")
            http = record.http_headers
            media = ((http or record.rec_headers).get_header("Content-Type") or "").lower()
            if (
                record.rec_type not in ("response", "resource", "conversion")
                or not url.lower().startswith(("http:", "https:", "ftp:"))
                or url.endswith("/robots.txt")
                or (http and http.get_statuscode() != "200")
                or any(kind in media for kind in _NOT_PROSE)
            ):
                continue
            coding = (http and http.get_header("Content-Encoding")) or ""
            if coding:
                # warcio undoes only some codings, with no limit, and passes over their damage.
                http.remove_header("Content-Encoding")
            body = record.content_stream().read(settings.max_bytes + 1)
            is_cut = len(body) <= settings.max_bytes and getattr(record.raw_stream, "limit", 0) > 64
            if record.rec_headers.get_header("WARC-Truncated") is not None:
                message = (
                    "The crawler that wrote this WARC kept only its beginning. Fetch it again."
                )
                yield Failure(url, "damaged", message)
            elif is_cut:
                error = errors.damaged("WARC")
                yield Failure(url, error.code, error.message)
            else:
                yield Page(url, body, media, coding)


def read_page(
    read: Callable[..., Document],
    content_type: str,
    content_encoding: str,
    url: str,
    body: bytes,
    settings: ReadingSettings,
) -> Document:
    try:
        body = decompress(body, content_encoding, settings.max_bytes)
    except DocumentError as error:
        # Some crawlers store the unpacked page under the header that it came with.
        if error.code != "damaged" or sniff(body) not in (Format.HTML, Format.PDF):
            raise
    document = read(url, body, settings, main_only=True, content_type=content_type)
    return dataclasses.replace(document, url=url)
