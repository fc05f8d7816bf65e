"""Scrapy's scheduler: the one frontier that every spider's requests go through."""

import asyncio
import heapq
import itertools
from collections import deque

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.misc import build_from_crawler, load_object

from crawler.dispatch import Dispatcher
from crawler.frontier.groups import RequestGroup
from crawler.job import Component
from crawler.middlewares.pacing import request_ended

QueueName = RequestGroup | str


class FrontierScheduler(Component, BaseScheduler):
    """It hands out one request at a time for each site, best first, and each URL once.

    The `sites` spider's URLs are stored in SQL, and come through a `Dispatcher` when their site is
    due. Other requests carry callbacks, so they wait in memory: by site, or by `meta["group"]`.
    """

    supports_skip_dupefilter_once = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._ready: deque[Request] = deque()
        self._queues: dict[QueueName, list[tuple[int, int, Request]]] = {}
        self._free: deque[QueueName] = deque()
        """The queues that have no request under way."""
        self._under_way: dict[Request, str] = {}
        self._order = itertools.count()
        self._seen = build_from_crawler(load_object(crawler.settings["DUPEFILTER_CLASS"]), crawler)
        self._dispatching: asyncio.Task[None] | None = None
        crawler.signals.connect(self._request_ended, request_ended)

    def serve_stored(self, dispatcher: Dispatcher) -> None:
        """From now on, hand out the stored URLs too, until they or a budget run out."""
        self._dispatching = asyncio.create_task(dispatcher.dispatch(self.crawler.engine.crawl))
        self._dispatching.add_done_callback(lambda _: self._wake_engine())
        self.job.in_background(self._dispatching)

    def has_pending_requests(self) -> bool:
        is_dispatching = self._dispatching is not None and not self._dispatching.done()
        return is_dispatching or bool(self._ready or self._queues)

    def enqueue_request(self, request: Request) -> bool:
        meta = request.meta
        may_repeat = meta.pop("skip_dupefilter_once", False) or request.dont_filter
        group: RequestGroup | None = meta.get("group")
        if "turn" in meta or (group and "redirect_times" in meta):
            self._ready.append(request)
            return True
        if not group.is_new(request.url) if group else not may_repeat and self._repeats(request):
            return False
        name = group or urlparse_cached(request).netloc.removeprefix("www.")
        if name not in self._queues:
            self._queues[name] = []
            self._free.append(name)
        heapq.heappush(self._queues[name], (-request.priority, next(self._order), request))
        return True

    def next_request(self) -> Request | None:
        if self._ready:
            return self._ready.popleft()
        while self._free:
            queue = self._queues[name := self._free.popleft()]
            while queue:
                request = heapq.heappop(queue)[-1]
                if isinstance(name, str):
                    self._under_way[request] = name
                    return request
                if name.wants(request.meta["step"]):
                    return request
            del self._queues[name]
            if isinstance(name, RequestGroup):
                name.end()
        return None

    def release(self, name: QueueName) -> None:
        """Let a queue go on. Its spider calls this for a group, once it has yielded the links."""

        def free() -> None:
            self._free.append(name)
            self._wake_engine()

        # Scrapy enqueues what a callback has yielded in the loop's next round.
        asyncio.get_running_loop().call_soon(free)

    def _repeats(self, request: Request) -> bool:
        return bool(self._seen.request_seen(request))

    def _request_ended(self, request: Request) -> None:
        if (site := self._under_way.pop(request, None)) is not None:
            self.release(site)

    def _wake_engine(self) -> None:
        """Left alone, the engine would ask again only in five seconds."""
        if slot := self.crawler.engine._slot:
            slot.nextcall.schedule()
