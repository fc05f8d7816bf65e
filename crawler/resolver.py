"""Names to addresses, through the address guard."""

import asyncio
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from aiohttp.abc import AbstractResolver, ResolveResult

from base.address_guard import AddressGuard
from base.errors import GontError
from crawler.outcomes import FetchError, Reason
from settings.crawl import CrawlSettings

DNS_SECONDS = 300
DNS_ENTRIES = 50_000


class GuardedResolver(AbstractResolver):
    """Remembers answers for a while, so that the address that is paced is the one connected to."""

    def __init__(self, settings: CrawlSettings) -> None:
        self._guard = AddressGuard(settings.allow_networks)
        self._seconds = settings.timeout
        self._threads = ThreadPoolExecutor(settings.connections, thread_name_prefix="dns")
        self._known: dict[str, tuple[float, list[str]]] = {}

    async def addresses(self, host: str) -> list[str]:
        expiry, found = self._known.get(host, (0, []))
        if expiry < time.time():
            asked = asyncio.wrap_future(self._threads.submit(self._guard.resolve, host))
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

    def open_socket(self, found: tuple[Any, ...]) -> socket.socket:
        """The last check: aiohttp does not ask a resolver about an address in figures."""
        try:
            self._guard.require(str(found[4][0]))
        except GontError as error:
            raise FetchError(Reason(error.code), error.message) from None
        return socket.socket(*found[:3])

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
