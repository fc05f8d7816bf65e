"""Running a job that fetches inside Scrapy."""

import asyncio
import signal
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, Generic, TypeVar

import uvloop
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import Settings as ScrapySettings

from crawler.jobs.runs import Run
from crawler.manners.fetcher import Fetcher
from crawler.outcomes import Ending

Result = TypeVar("Result")
Job = Callable[[Fetcher], Awaitable[Result]]


class PoliteSpider(Spider):
    """A spider that awaits a `Fetcher` instead of yielding requests. Subclasses write `work`."""

    async def start(self) -> AsyncIterator[Any]:
        await self.work()
        return
        yield

    async def work(self) -> None:
        raise NotImplementedError

    async def fetch_for(self, run: Run, job: Job[Result]) -> Result:
        async with Fetcher(run, self.crawler.engine) as fetcher:
            working = asyncio.ensure_future(job(fetcher))
            heartbeat = asyncio.create_task(run.keep_alive())
            try:
                await asyncio.wait([working, heartbeat], return_when=asyncio.FIRST_COMPLETED)
            finally:
                working.cancel()
                await asyncio.wait([working])
                heartbeat.cancel()
            if heartbeat.done():
                heartbeat.result()
            return working.result()


class _JobSpider(PoliteSpider, Generic[Result]):
    run: Run
    job: Job[Result]
    task: asyncio.Task[Result] | None = None

    async def work(self) -> None:
        self.task = asyncio.create_task(self.fetch_for(self.run, self.job))
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, self.task.cancel)
        await asyncio.wait([self.task])


def run_job(run: Run, job: Job[Result]) -> Result | None:
    """Run `await job(fetcher)` to its end. Ctrl-C and SIGTERM cancel it, and give None."""
    settings = ScrapySettings()
    settings.setmodule("settings.scrapy", priority="project")
    crawler = Crawler(_JobSpider, settings)
    uvloop.run(crawler.crawl_async(name="job", run=run, job=job))
    assert isinstance(crawler.spider, _JobSpider)
    task: asyncio.Task[Result] | None = crawler.spider.task
    if task is None or task.cancelled():
        run.ending = Ending.INTERRUPTED
        return None
    return task.result()
