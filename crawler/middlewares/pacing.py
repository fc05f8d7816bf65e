"""Makes a request wait for its turn at its site and its address, and logs it."""

import asyncio
import time
from dataclasses import dataclass

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.job import Component
from crawler.jobs.turns import SentRequest, SiteTurn
from crawler.manners.answers import Answer
from crawler.middlewares.messages import answer_of, fetch_error, web_url
from crawler.outcomes import Reason

request_ended = object()
"""A signal with the argument `request`: it has been answered, has failed, or was refused."""


@dataclass(frozen=True, slots=True)
class _UnderWay:
    turn: SiteTurn
    url: str
    started: float


class PacingMiddleware(Component):
    """A request that brings its own `meta["turn"]` keeps the site for robots.txt and redirects."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._connections = asyncio.Semaphore(self.settings.crawl.connections)
        self._under_way: dict[Request, _UnderWay] = {}

    async def process_request(self, request: Request) -> None:
        turn: SiteTurn = request.meta.get("turn") or self.job.new_turn()
        url = web_url(request)
        try:
            async with self.job.until_stopped():
                await turn.hold(url)
                await turn.wait(request.meta["address"])
                await self._connections.acquire()
        except BaseException:
            turn.release()
            raise
        request.meta.pop("download_latency", None)
        self._under_way[request] = _UnderWay(turn, url, time.time())
        await self.run.require_alive()

    def process_response(self, request: Request, response: Response) -> Response:
        self._end(request, answer_of(response))
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        error = fetch_error(exception)
        self._end(request, error.reason if error else Reason.INTERRUPTED)

    def _end(self, request: Request, result: Answer | Reason) -> None:
        meta = request.meta
        if sent := self._under_way.pop(request, None):
            self._connections.release()
            is_robots = meta.get("is_robots_file", False)
            redirects = isinstance(result, Answer) and result.location is not None
            latency = meta.get("download_latency", time.time() - sent.started)
            entry = SentRequest(sent.url, meta["address"], sent.started, latency, result)
            sent.turn.pages += not is_robots
            sent.turn.note(
                entry, meta["site_delay"], keep="turn" in meta and (is_robots or redirects)
            )
        if "turn" not in meta:
            self.crawler.signals.send_catch_log(request_ended, request=request)
