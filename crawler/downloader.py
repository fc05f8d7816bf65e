"""Scrapy's aiohttp handler, made to connect only to vetted addresses and to bound its memory."""

import asyncio
from collections.abc import AsyncIterator
from tempfile import SpooledTemporaryFile
from typing import BinaryIO, NoReturn, cast

import aiohttp
from scrapy import Request
from scrapy.core.downloader.handlers._aiohttp import AiohttpDownloadHandler, _ClientResponse
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError
from scrapy.http import Response

from crawler.job import job_of
from crawler.outcomes import FetchError, Reason
from settings.section import MIB

SMALL_BODY = MIB
"""A larger body goes to a temporary file as it arrives, and waits there for room in memory."""
_UNKNOWN_ISSUER = (2, 18, 19, 20, 21)
"""OpenSSL's codes for a chain that does not reach a trusted authority."""


class GuardedDownloadHandler(AiohttpDownloadHandler):
    experimental = False

    def __init__(self, crawler: Crawler) -> None:
        # Scrapy's own session cannot be given a resolver.
        super(AiohttpDownloadHandler, self).__init__(crawler)
        self._job = job = job_of(crawler)
        self._ssl_context, self._resolver = job.tls, None
        self._silence = job.settings.crawl.timeout
        # With a proxy, every connection goes to it, and the operator has chosen its address.
        is_direct = not job.settings.crawl.proxy
        connector = aiohttp.TCPConnector(
            resolver=job.resolver if is_direct else None,
            socket_factory=job.resolver.open_socket if is_direct else None,
            use_dns_cache=False,
            limit=0,
            keepalive_timeout=self._keepalive_timeout,
        )
        self._session = aiohttp.ClientSession(
            connector=connector,
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            response_class=_ClientResponse,
            skip_auto_headers=("Content-Type",),
            middlewares=[self._send_once],
            max_field_size=1 << 16,
        )

    async def download_request(self, request: Request) -> Response:
        async with self._job.until_stopped():
            try:
                return await super().download_request(request)
            except (aiohttp.http.HttpProcessingError, OSError, ValueError) as error:
                raise DownloadFailedError(str(error) or type(error).__name__) from error

    async def _send_once(
        self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        """aiohttp repeats a request at once when the server hangs up, which breaks the pause."""
        try:
            async with asyncio.timeout(self._silence):
                return await send(request)
        except aiohttp.ClientSSLError as error:
            raise FetchError(Reason.TLS, _explain_tls(request.url.host, error)) from None
        except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
            raise DownloadFailedError(str(error)) from None

    async def _iter_body_chunks(self, response: _ClientResponse) -> AsyncIterator[bytes]:  # type: ignore[override]
        size = 0
        while True:
            async with asyncio.timeout(self._silence):
                chunk = await response.content.readany()
            if not chunk:
                break
            size += len(chunk)
            yield chunk
        if size > SMALL_BODY:
            async with self._job.room_in_memory():
                pass

    def _open_body_buffer(self, response: _ClientResponse, request: Request) -> BinaryIO:
        return cast(BinaryIO, SpooledTemporaryFile(SMALL_BODY))

    def _get_body(self, buffer: BinaryIO, response: _ClientResponse, request: Request) -> bytes:
        buffer.seek(0)
        return buffer.read()

    @staticmethod
    def _is_timeout_exception(exc: Exception) -> bool:
        """So that silence is reported as such, and not as a body that broke off."""
        return False

    @staticmethod
    def _cancel_maxsize(size: int, limit: int, request: Request, *, expected: bool) -> NoReturn:
        raise too_large(limit)


def too_large(limit: int) -> FetchError:
    return FetchError(Reason.TOO_LARGE, f"Over {limit} bytes (crawl.largest_mib).")


def _explain_tls(host: str | None, error: aiohttp.ClientSSLError) -> str:
    cause = getattr(error, "certificate_error", None)
    if getattr(cause, "verify_code", None) not in _UNKNOWN_ISSUER:
        return str(error)
    return (
        f"The certificate of {host} leads to no known authority, or the server leaves out an "
        "intermediate certificate. If you trust the issuer, put its certificate in the PEM file "
        "that crawl.certificates names."
    )
