"""The one way to the web. Every request passes blocks, robots.txt, pacing and the address guard."""

import asyncio
import time
from collections.abc import Callable
from typing import Any, Self
from weakref import WeakValueDictionary

from scrapy import Request
from scrapy.core.engine import ExecutionEngine
from sqlalchemy import Connection, select

from base.urls import host_of, origin_of
from crawler.jobs.runs import Run
from crawler.manners import pacing
from crawler.manners.answers import MOST_REDIRECTS, Answer
from crawler.manners.download import GuardedResolver, open_session
from crawler.manners.robots import LARGEST_BYTES, Robots
from crawler.manners.turns import Turn, Waiting
from crawler.outcomes import FetchError, Reason
from database.connect import upsert
from database.tables.sites import robots_files
from settings.section import MIB

KEPT_ROBOTS = 5000
_OUR_OWN_REFUSALS = (Reason.PAUSED, Reason.BLOCKED, Reason.PRIVATE_ADDRESS)


class Fetcher:
    """Any number of tasks may call `get` at once. Requests to one site take turns."""

    def __init__(self, run: Run, engine: ExecutionEngine) -> None:
        self.run = run
        self.waiting = Waiting()
        self._settings = run.settings.crawl
        self._engine = engine
        self._resolver = GuardedResolver(self._settings)
        self._session = open_session(self._settings, self._resolver, run.agent)
        self._connections = asyncio.Semaphore(self._settings.connections)
        self._robots: dict[str, tuple[float, Robots]] = {}
        self._unreachable: dict[str, FetchError] = {}
        self._robots_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()
        await self._resolver.close()

    async def get(
        self,
        url: str,
        follow: Callable[[str], bool] = lambda target: True,
        headers: dict[str, str] | None = None,
        turn: Turn | None = None,
    ) -> Answer:
        """The answer, of any status, after the redirects that `follow` agrees to.

        `url` is as `base.urls` spells it. Raises `FetchError` if there is no answer, or if
        manners forbid asking in this run. Nothing is tried twice.
        """
        turn = turn or Turn(self.run, self.waiting)
        try:
            for _ in range(MOST_REDIRECTS):
                robots = await self._robots_for(url, turn)
                if not robots.allows(url):
                    raise FetchError(Reason.ROBOTS, f"{origin_of(url)}/robots.txt forbids {url}")
                answer = await self._send(url, turn, robots.delay, headers)
                if answer.location is None or not follow(answer.location):
                    return answer
                url = answer.location
            raise FetchError(Reason.BAD_REDIRECT, f"More than {MOST_REDIRECTS} redirects.")
        finally:
            turn.release()

    def known_robots(self, url: str) -> Robots | None:
        """The rules that this run has read for the URL's origin, unless they are too old."""
        expiry, robots = self._robots.get(origin_of(url), (0, None))
        return robots if expiry > time.time() else None

    async def _robots_for(self, url: str, turn: Turn) -> Robots:
        if robots := self.known_robots(url):
            return robots
        origin = origin_of(url)
        lock = self._robots_locks.setdefault(origin, asyncio.Lock())
        if lock.locked():
            # Whoever is fetching the file may be waiting for the site that this turn holds.
            turn.release()
        async with lock:
            if origin in self._unreachable:
                raise self._unreachable[origin].with_traceback(None)
            return self.known_robots(url) or await self._load_robots(origin, turn)

    async def _load_robots(self, origin: str, turn: Turn) -> Robots:
        lifetime = self._settings.robots_hours * 3600
        fetched_at, body = await self.run.ledger.call(_stored_robots, origin)
        robots = Robots(body)
        if fetched_at + lifetime <= time.time():
            known_before = bool(fetched_at)
            body, fetched_at = await self._fetch_robots(origin, turn, robots.delay), time.time()
            robots = Robots(body)
            await self.run.ledger.call(_store_robots, origin, body, fetched_at)
            # Were a daily refresh followed by a long delay, a daily run would never get a page.
            starved = known_before and robots.delay > self._settings.longest_wait
            await turn.hold(origin + "/")
            turn.set_site_delay(robots.delay, rest=not starved)
        if len(self._robots) >= KEPT_ROBOTS:
            del self._robots[next(iter(self._robots))]
        self._robots[origin] = fetched_at + lifetime, robots
        return robots

    async def _fetch_robots(self, origin: str, turn: Turn, delay: float) -> bytes:
        url = f"{origin}/robots.txt"
        delay = min(delay, self._settings.longest_wait / 2)
        try:
            for _ in range(MOST_REDIRECTS):
                answer = await self._send(url, turn, delay, is_robots=True)
                if answer.location is None:
                    break
                url = answer.location
            if answer.overloaded or 300 <= answer.status < 400:
                raise FetchError(Reason.ROBOTS_UNREACHABLE, f"It answers {answer.status}.")
        except FetchError as error:
            if error.reason in _OUR_OWN_REFUSALS:
                raise
            reason = error.reason if error.reason == Reason.TLS else Reason.ROBOTS_UNREACHABLE
            detail = f"{origin}/robots.txt is unreachable, so the site is postponed. {error}"
            self._unreachable[origin] = FetchError(reason, detail)
            raise self._unreachable[origin] from None
        return answer.body if answer.status < 300 else b""

    async def _send(
        self,
        url: str,
        turn: Turn,
        site_delay: float,
        headers: dict[str, str] | None = None,
        is_robots: bool = False,
    ) -> Answer:
        await turn.hold(url)
        address = (await self._resolver.addresses(host_of(url)))[0]
        await turn.wait(address)
        meta: dict[str, Any] = {
            "session": self._session,
            "verbatim_url": True,
            "text_only": not is_robots,
            "download_maxsize": LARGEST_BYTES
            if is_robots
            else int(self._settings.largest_mib * MIB),
        }
        request = Request(url, headers=headers, meta=meta)
        result: Answer | Reason = Reason.INTERRUPTED
        async with self._connections:
            await self.run.require_alive()
            started = time.time()
            turn.pages += not is_robots
            try:
                response = await self._engine.download_async(request)
                received = {
                    name.decode("latin-1").lower(): b"\n".join(values).decode("latin-1")
                    for name, values in response.headers.items()
                }
                cut_short = Reason(response.flags[0]) if response.flags else None
                result = Answer(url, response.status, received, response.body, cut_short)
                return result
            except FetchError as error:
                result = error.reason
                raise
            finally:
                latency = request.meta.get("download_latency", time.time() - started)
                turn.note(url, address, started, latency, result, site_delay, keep=is_robots)


def _stored_robots(connection: Connection, origin: str) -> tuple[float, bytes]:
    columns = select(robots_files.c.fetched_at, robots_files.c.body)
    row = connection.execute(columns.where(robots_files.c.origin == origin)).first()
    return (row.fetched_at, row.body) if row else (0, b"")


def _store_robots(connection: Connection, origin: str, body: bytes, fetched_at: float) -> None:
    new = {"body": body, "fetched_at": fetched_at}
    site = pacing.ensure_site(connection, origin + "/")
    statement = upsert(connection, robots_files).values(origin=origin, site=site, **new)
    connection.execute(statement.on_conflict_do_update(index_elements=["origin"], set_=new))
