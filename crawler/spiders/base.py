"""What Gont's own spiders share."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractContextManager
from typing import Any, ClassVar, TypeVar

from scrapy import Request, Spider
from scrapy.http import Response
from twisted.python.failure import Failure

from base.errors import DocumentError
from base.urls import site_of, tidy
from crawler.expansion.looks import Look, look_at
from crawler.frontier.groups import RequestGroup, Step
from crawler.job import CrawlJob, Interrupted, job_of
from crawler.jobs.runs import Run
from crawler.middlewares.messages import answer_of, fetch_error
from crawler.outcomes import FetchError
from crawler.scheduler import FrontierScheduler
from settings.load import Settings

Group = TypeVar("Group", bound=RequestGroup)
Download = Response | Failure
"""What a callback or an errback is given."""


class GontSpider(Spider):
    custom_settings: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        # The frontier tries again by itself, even in a later run.
        "RETRY_ENABLED": False,
        # A worker finds these, so that no page is parsed in the crawl's own process.
        "METAREFRESH_ENABLED": False,
        "HTTPERROR_ALLOW_ALL": True,
    }

    def open_run(self, settings: Settings) -> AbstractContextManager[Run]:
        """Called before the spider starts. The block lasts until it has closed."""
        raise NotImplementedError

    @property
    def job(self) -> CrawlJob:
        return job_of(self.crawler)

    @property
    def scheduler(self) -> FrontierScheduler:
        scheduler = self.crawler.engine.scheduler
        assert isinstance(scheduler, FrontierScheduler)
        return scheduler

    async def explore(
        self,
        waiting: deque[Group],
        callback: Callable[..., Any],
        finish: Callable[[Group], Awaitable[None]],
    ) -> AsyncIterator[Request]:
        """Yield each group's first request as there is room, and end when all are finished.

        `finish` is called as each group ends, and may add more to `waiting`.
        """
        ended: asyncio.Queue[Any] = asyncio.Queue()
        running = 0
        while waiting or running:
            if waiting and running < self.job.settings.crawl.connections:
                group = waiting.popleft()
                group.on_end, running = ended.put_nowait, running + 1
                yield self.request_in(group, group.first, callback)
            else:
                await finish(await ended.get())
                running -= 1

    def request_in(self, group: RequestGroup, step: Step, callback: Callable[..., Any]) -> Request:
        site = site_of(step.url)
        meta = {"group": group, "step": step, "verbatim_url": True}
        meta["follow"] = lambda answer: site_of(answer.location) == site
        return Request(step.url, callback, errback=callback, priority=step.priority, meta=meta)

    async def look(self, download: Download, is_catalog: bool = False) -> Look:
        url = request_of(download).meta["step"].url
        if isinstance(download, Failure):
            error = error_in(download)
            return Look(url, fault=error.reason, detail=error.detail)
        answer = answer_of(download)
        if answer.location:
            return Look(url, moved_to=tidy(answer.location)[0], is_permanent=answer.is_permanent)
        if answer.fault:
            return Look(url, fault=answer.fault, detail=f"{url} answers {answer.status}.")
        try:
            return look_at(await self.job.read_page(answer, None, is_catalog), tidy(answer.url)[0])
        except DocumentError as error:
            return Look(url, fault=error.code, detail=error.message)


def request_of(download: Download) -> Request:
    request: Request = download.request  # type: ignore[union-attr,assignment]
    return request


def error_in(failure: Failure) -> FetchError:
    """Raises what is no fault of the site's, which ends the job."""
    error = fetch_error(failure.value)
    if error is None or isinstance(error, Interrupted):
        # Scrapy would only log the very exception that it passed in.
        raise Interrupted if error else RuntimeError(failure.getErrorMessage()) from failure.value
    return error
