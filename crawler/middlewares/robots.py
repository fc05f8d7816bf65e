"""Obeys robots.txt. While a site's file cannot be read, nothing else is asked of it."""

import asyncio
import time
from weakref import WeakValueDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK

from base.errors import DocumentError
from base.urls import origin_of
from crawler.frontier.robots_files import store_robots, stored_robots
from crawler.job import Component
from crawler.jobs.turns import SiteTurn
from crawler.manners.answers import Answer
from crawler.manners.robots import LARGEST_BYTES, Robots
from crawler.middlewares.messages import answer_of, fetch_error, web_url
from crawler.outcomes import FetchError, Reason

KEPT_FILES = 5000
_OUR_OWN_REFUSALS = (
    *(Reason.PAUSED, Reason.BLOCKED, Reason.PRIVATE_ADDRESS),
    *(Reason.NO_CONTACT, Reason.INTERRUPTED),
)


class RobotsMiddleware(Component):
    """Leaves the rules in `meta["robots"]`, and the pause that they ask for in `site_delay`."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._known: dict[str, tuple[float, Robots]] = {}
        self._unreachable: dict[str, FetchError] = {}
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def process_request(self, request: Request) -> None:
        if request.meta.get("is_robots_file"):
            return
        origin = origin_of(url := web_url(request))
        robots = self._fresh(origin) or await self._wait_for(origin, request.meta.get("turn"))
        request.meta.update(robots=robots, site_delay=robots.delay)
        if not robots.allows(url):
            raise FetchError(Reason.ROBOTS, f"{origin}/robots.txt forbids {url}")

    def _fresh(self, origin: str) -> Robots | None:
        expiry, robots = self._known.get(origin, (0, None))
        return robots if expiry > time.time() else None

    async def _wait_for(self, origin: str, held: SiteTurn | None) -> Robots:
        lock, turn = self._locks.setdefault(origin, asyncio.Lock()), held or self.job.new_turn()
        if lock.locked():
            # Whoever is fetching the file may be waiting for the site that this turn holds.
            turn.release()
        try:
            async with lock:
                if origin in self._unreachable:
                    raise self._unreachable[origin].with_traceback(None)
                return self._fresh(origin) or await self._load(origin, turn)
        finally:
            if not held:
                turn.release()

    async def _load(self, origin: str, turn: SiteTurn) -> Robots:
        lifetime = self.settings.crawl.robots_hours * 3600
        fetched_at, robots = await self.run.sql.call(stored_robots, origin)
        if not 0 <= time.time() - fetched_at < lifetime:
            known_before = bool(fetched_at)
            robots, fetched_at = Robots(await self._fetch(origin, turn, robots.delay)), time.time()
            await self.run.sql.call(store_robots, origin, robots.body, fetched_at)
            # Were a daily refresh followed by a long delay, a daily run would never get a page.
            starved = known_before and robots.delay > self.settings.crawl.longest_wait
            async with self.job.until_stopped():
                await turn.hold(origin + "/")
            turn.set_site_delay(robots.delay, rest=not starved)
        if len(self._known) >= KEPT_FILES:
            del self._known[next(iter(self._known))]
        self._known[origin] = fetched_at + lifetime, robots
        return robots

    async def _fetch(self, origin: str, turn: SiteTurn, delay: float) -> bytes:
        meta = {"is_robots_file": True, "turn": turn, "follow": lambda answer: True}
        meta |= dict.fromkeys(
            ("verbatim_url", "dont_retry", "dont_redirect", "allow_offsite"), True
        )
        meta["site_delay"] = min(delay, self.settings.crawl.longest_wait / 2)
        meta["download_maxsize"] = 16 * LARGEST_BYTES
        request = Request(f"{origin}/robots.txt", NO_CALLBACK, meta=meta)
        try:
            answer = answer_of(await self.crawler.engine.download_async(request))
            if await self._is_challenge(answer):
                raise FetchError(Reason.CHALLENGE, "A bot challenge stands in its place.")
            if answer.overloaded or 300 <= answer.status < 400:
                raise FetchError(Reason.ROBOTS_UNREACHABLE, f"It answers {answer.status}.")
        except Exception as failure:
            if (error := fetch_error(failure)) is None or error.reason in _OUR_OWN_REFUSALS:
                raise
            has_name = error.reason in (Reason.TLS, Reason.CHALLENGE)
            reason = error.reason if has_name else Reason.ROBOTS_UNREACHABLE
            detail = f"{origin}/robots.txt is unreachable, so the site is postponed. {error}"
            self._unreachable[origin] = FetchError(reason, detail)
            raise self._unreachable[origin] from None
        return answer.body[:LARGEST_BYTES] if answer.status < 300 else b""

    async def _is_challenge(self, answer: Answer) -> bool:
        """Many sites answer with their front page instead, which allows everything."""
        if answer.status >= 300 or not answer.body.lstrip().startswith(b"<"):
            return answer.fault == Reason.CHALLENGE
        try:
            page = await self.job.read_page(answer)
        except DocumentError:
            return False
        return Reason.CHALLENGE in (answer.fault, page.reason)
