"""Scrapy's download handler for http and https: one request, with limits, to a vetted address."""

import asyncio
import contextlib
import socket
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotSupported
from scrapy.http import Response
from yarl import URL

from base.address_guard import AddressGuard
from base.errors import GontError
from crawler.outcomes import FetchError, Reason
from settings.crawl import CrawlSettings

DNS_SECONDS = 300
DNS_ENTRIES = 50_000
# Under the five seconds after which common servers hang up, so a reused connection is alive.
KEEP_ALIVE_SECONDS = 4
_ACCEPT = "text/html,application/xhtml+xml,application/pdf,application/xml;q=0.9,*/*;q=0.8"
_MEDIA = ("image/", "audio/", "video/", "font/", "text/css")


class GuardedResolver(AbstractResolver):
    """Remembers answers for a while, so that the address that is paced is the one connected to."""

    def __init__(self, settings: CrawlSettings) -> None:
        self.guard = AddressGuard(settings.allow_networks)
        self._seconds = settings.timeout
        self._threads = ThreadPoolExecutor(settings.connections, thread_name_prefix="dns")
        self._known: dict[str, tuple[float, list[str]]] = {}

    async def addresses(self, host: str) -> list[str]:
        expiry, found = self._known.get(host, (0, []))
        if expiry < time.time():
            asked = asyncio.wrap_future(self._threads.submit(self.guard.resolve, host))
            try:
                found = await asyncio.wait_for(asked, self._seconds)
            except TimeoutError:
                raise FetchError(Reason.DNS, f"Looking up {host} took too long.") from None
            except GontError as error:
                raise FetchError(Reason(error.code), error.message) from None
            if len(self._known) > DNS_ENTRIES:
                self._known.clear()
            self._known[host] = time.time() + DNS_SECONDS, found
        return found

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in await self.addresses(host)
        ]

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


def open_session(
    settings: CrawlSettings, resolver: GuardedResolver, agent: str
) -> aiohttp.ClientSession:
    def guarded_socket(address: tuple[Any, ...]) -> socket.socket:
        try:
            resolver.guard.require(address[4][0])
        except GontError as error:
            raise FetchError(Reason(error.code), error.message) from None
        return socket.socket(*address[:3])

    connector = aiohttp.TCPConnector(
        resolver=resolver,
        use_dns_cache=False,
        socket_factory=guarded_socket,
        ssl=_trusting(settings.certificates) if settings.certificates else True,
        limit=0,
        keepalive_timeout=KEEP_ALIVE_SECONDS,
    )
    silence = settings.timeout
    return aiohttp.ClientSession(
        connector=connector,
        headers={
            "User-Agent": agent,
            "Accept": _ACCEPT,
            "Accept-Language": settings.accept_language,
        },
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(total=4 * silence, connect=silence, sock_read=silence),
        middlewares=[_without_second_try],
        max_field_size=1 << 16,
    )


def _trusting(certificates: Path) -> ssl.SSLContext:
    context = ssl.create_default_context()
    try:
        context.load_verify_locations(certificates)
    except ssl.SSLError:
        raise GontError(
            "bad_settings",
            f"crawl.certificates: {certificates} holds no PEM certificate. Convert a .cer file "
            "with `openssl x509 -inform der`.",
        ) from None
    return context


async def _without_second_try(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """aiohttp repeats a request at once when the server hangs up, which would break the pause."""
    try:
        return await send(request)
    except aiohttp.ClientSSLError as error:
        raise FetchError(Reason.TLS, str(error)) from None
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise FetchError(Reason.CONNECTION, str(error)) from None


class GuardedHandler:
    """Sends a `Fetcher`'s request through its session. The body stops at `download_maxsize`."""

    lazy = True

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls()

    async def download_request(self, request: Request) -> Response:
        if "session" not in request.meta:
            raise NotSupported("Fetch through crawler.manners.fetcher, which keeps the manners.")
        try:
            return await self._download(request, request.meta["session"])
        except TimeoutError:
            raise FetchError(Reason.TIMEOUT, "The server took too long to answer.") from None
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            raise FetchError(Reason.CONNECTION, str(error) or type(error).__name__) from None

    async def _download(self, request: Request, session: aiohttp.ClientSession) -> Response:
        started, limit = time.monotonic(), request.meta["download_maxsize"]
        url, headers = URL(request.url, encoded=True), request.headers.to_tuple_list()
        async with session.get(url, headers=headers, allow_redirects=False) as answer:
            request.meta["download_latency"] = time.monotonic() - started
            body, flags = bytearray(), []
            if request.meta["text_only"] and answer.content_type.startswith(_MEDIA):
                flags.append(Reason.NOT_TEXT.value)
            else:
                # The status of an error is all that matters, even if its body breaks off.
                with contextlib.suppress(*([aiohttp.ClientError] if answer.status >= 300 else [])):
                    while len(body) <= limit and (chunk := await answer.content.read(1 << 18)):
                        body += chunk
                if len(body) > limit:
                    flags.append(Reason.TOO_LARGE.value)
                    del body[limit:]
            return Response(request.url, answer.status, answer.raw_headers, bytes(body), flags)

    async def close(self) -> None:
        """The session is the fetcher's to close."""
