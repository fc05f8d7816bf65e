"""Taking turns at a site and at its address, for the requests that one URL needs."""

import asyncio
import contextlib
import time
from collections.abc import Iterator
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from base.times import spell_time
from base.urls import site_of
from crawler.jobs.runs import Run
from crawler.manners import pacing
from crawler.manners.answers import Answer
from crawler.manners.pacing import Lease
from crawler.outcomes import FetchError, Reason

LEASE_POLL_SECONDS = 0.05


class SentRequest(NamedTuple):
    url: str
    address: str
    started: float
    latency: float
    result: Answer | Reason


class TurnQueues:
    """A run's queues for sites and addresses. Only the head of a queue asks the database."""

    def __init__(self) -> None:
        self.count = 0
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def queue(self, name: str) -> asyncio.Lock:
        return self._locks.setdefault(name, asyncio.Lock())

    @contextlib.contextmanager
    def counted(self) -> Iterator[None]:
        self.count += 1
        try:
            yield
        finally:
            self.count -= 1


class SiteTurn:
    """Holds at most one site at a time, so two turns can never wait for each other."""

    def __init__(self, run: Run, waiting: TurnQueues, lease: Lease | None = None) -> None:
        self.pages = 0
        """Requests sent, apart from those for robots.txt."""
        self._run = run
        self._settings = run.settings.crawl
        self._waiting = waiting
        self._lease = lease
        self.just_leased = lease is not None
        self._queue: asyncio.Lock | None = None

    async def hold(self, url: str) -> None:
        site = site_of(url)
        if self._lease and self._lease.name == site:
            return
        self.release()
        with self._waiting.counted():
            queue = self._waiting.queue(f"site {site}")
            await queue.acquire()
            self._queue = queue
            patience = time.time() + self._settings.longest_wait + 4 * self._settings.timeout
            while not (lease := await self._run.sql.call(pacing.lease_site, self._run.id, url)):
                if time.time() > patience:
                    raise FetchError(Reason.PAUSED, f"Another run is busy with {site}.")
                await asyncio.sleep(LEASE_POLL_SECONDS)
        self._lease = lease

    async def wait(self, address: str) -> None:
        """Return when both the site that is held and its address may be asked."""
        assert self._lease
        ready_at = max(self._lease.next_at, self._lease.last_at + self._settings.delay)
        if ready_at - time.time() > self._settings.longest_wait:
            self._store({"next_at": ready_at})
            raise FetchError(Reason.PAUSED, f"The site is resting until {spell_time(ready_at)}.")
        delay = pacing.address_delay(self._settings)
        just_leased, self.just_leased = self.just_leased, False
        if just_leased and not delay and ready_at <= time.time():
            return
        with self._waiting.counted():
            await asyncio.sleep(ready_at - time.time())
            async with self._waiting.queue(f"address {address}"):
                claim = pacing.claim_address, self._lease.name, address, delay
                while seconds := await self._run.sql.call(*claim):
                    if seconds > self._settings.longest_wait:
                        self._store({"next_at": time.time() + seconds})
                        raise FetchError(Reason.PAUSED, f"The address {address} is resting.")
                    await asyncio.sleep(seconds)

    def note(self, sent: SentRequest, site_delay: float, keep: bool) -> None:
        """Log a request and start the pause. The site is let go unless more requests may follow."""
        assert self._lease
        lease, now = self._lease, time.time()
        url, address, started, latency, result = sent
        entry = {"run": self._run.id, "site": lease.site, "at": started, "url": url}
        entry |= {"address": address, "seconds": now - started}
        asked = site_delay
        if isinstance(result, Answer):
            entry |= {"status": result.status, "error": None, "bytes": len(result.body)}
            self._run.bytes += len(result.body)
            lease.failures = lease.failures + 1 if result.overloaded else 0
            asked = max(asked, pacing.retry_after(result.headers))
        else:
            entry |= {"status": None, "error": result, "bytes": 0}
            lease.failures += result not in (Reason.INTERRUPTED, Reason.TOO_LARGE)
        lease.last_at = now
        lease.next_at = now + pacing.pause_after(self._settings, asked, latency, lease.failures)
        values: dict[str, Any] = {
            "last_at": now,
            "next_at": lease.next_at,
            "failures": lease.failures,
        }
        values |= {"pause": site_delay, "leased_by": self._run.id if keep else None}
        delay = pacing.address_delay(self._settings)
        self._run.sql.send(pacing.note_request, entry, values, delay and now + delay)
        if not keep:
            self._lease = None
            self.release()

    def set_site_delay(self, delay: float, rest: bool) -> None:
        """Store what a fresh robots.txt asks for; with `rest` it binds the very next request."""
        assert self._lease
        if rest:
            self._lease.next_at = max(self._lease.next_at, self._lease.last_at + delay)
        self._store({"pause": delay, "next_at": self._lease.next_at})

    def release(self) -> None:
        if self._lease:
            self._store({"leased_by": None})
        if self._queue:
            self._queue.release()
        self._lease, self._queue, self.just_leased = None, None, False

    def _store(self, values: dict[str, Any]) -> None:
        assert self._lease
        self._run.sql.send(pacing.update_lease, self._run.id, self._lease.site, values)
