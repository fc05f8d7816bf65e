"""`scrapy crawl sites [-a topic=T] [-a max_pages=N]` does what `gont crawl` does."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from functools import partial

from scrapy import Request
from scrapy.http import Response
from twisted.python.failure import Failure

from base.errors import GontError
from base.locks import try_lock
from base.workers import WorkerPool
from crawler.dispatch import CrawlProgress, Dispatcher
from crawler.frontier import visits
from crawler.frontier.choice import Taken, UrlChooser
from crawler.frontier.harvests import since_last_harvest
from crawler.frontier.membership import find_topic
from crawler.frontier.troubles import note_barren_sites
from crawler.items import PageItem
from crawler.jobs.budget import Budget
from crawler.jobs.runs import Run, lock_folder, start_run
from crawler.middlewares.messages import answer_of
from crawler.outcomes import Ending
from crawler.parsing.warm import warm_pool
from crawler.reports.idle import why_idle
from crawler.spiders.base import error_in, request_of
from crawler.spiders.catalog import CatalogSpider
from crawler.topics.policy import outdated_topics, relearn
from database.connect import open_database, writing
from settings.load import Settings

_LEARNING_SECONDS = 600


class SitesSpider(CatalogSpider):
    """Fetches what is due on the accepted sites of a topic, or of all."""

    name = "sites"
    max_pages: str | None = None
    budget = Budget()
    revisit = False
    """Take every known page as due."""
    show: Callable[[CrawlProgress], None] | None = None
    workers: WorkerPool | None = None

    @contextmanager
    def open_run(self, settings: Settings) -> Iterator[Run]:
        if self.max_pages:
            if not self.max_pages.isdecimal():
                raise GontError("bad_budget", f"max_pages is a number, not {self.max_pages!r}.")
            self.budget = Budget(pages=int(self.max_pages))
        self.require_ready(settings)
        with open_database(settings).connect() as connection:
            topic = None if self.topic is None else find_topic(connection, self.topic)
        # Without this lock, cron would pile up crawls of a topic that takes longer than its period.
        lock = try_lock(lock_folder(settings) / f"crawl-{topic or 'all'}")
        workers = self.workers or warm_pool(settings)
        with workers, lock as alone, start_run(settings, "crawl", self.topic, workers) as run:
            self._chooser = UrlChooser(run.id, topic, settings.crawl)
            if not alone:
                run.ending, run.note = Ending.ALREADY_RUNNING, "The same crawl is already running."
            yield run
            with writing(run.engine) as connection:
                note_barren_sites(connection, run.id)
                if run.ending == Ending.FINISHED:
                    notes = run.note, why_idle(connection, run.id, topic)
                    run.note = " ".join(filter(None, notes)) or None

    async def start(self) -> AsyncIterator[Request]:
        """The catalogs' requests are yielded. The sites' URLs are in the frontier already."""
        job, run = self.job, self.job.run
        if run.ending == Ending.ALREADY_RUNNING:
            return
        if self.budget.seconds is not None:
            job.stop_after(self.budget.seconds)
        await run.sql.call(self._chooser.wake_due, self.revisit)
        async for request in super().start():
            yield request
        run.note = " ".join(one.summary for one in self.catalogs if one.trouble) or None
        # Every topic, because a site may be in any of them.
        for name in await run.sql.call(outdated_topics, run.settings):
            learning = run.workers.submit(relearn, run.settings, name, seconds=_LEARNING_SECONDS)
            await asyncio.wrap_future(learning)
        if await run.sql.call(self._chooser.next_chance) is not None:
            job.index.open_soon()
            parts = self._chooser, self.budget, self.request_for, self.show or (lambda _: None)
            self._dispatcher = Dispatcher(self.crawler, *parts)
            self.scheduler.serve_stored(self._dispatcher)

    def request_for(self, taken: Taken) -> Request:
        row = taken.row
        known = {"If-None-Match": row.etag, "If-Modified-Since": row.last_modified}
        meta = {"taken": taken, "turn": self.job.new_turn(taken.lease), "verbatim_url": True}
        meta["follow"] = partial(visits.follows_at_once, row)
        return Request(
            since_last_harvest(row.url, row.harvested_at),
            self.parse,
            headers={name: value for name, value in known.items() if value},
            meta=meta,
            errback=self.failed,
        )

    def parse(self, response: Response) -> Iterator[PageItem]:
        """Its links are stored with it, by the last pipeline, so that a crash loses none."""
        for item in self._item_for(request_of(response)):
            item.trail.answer = answer_of(response)
            yield item

    def failed(self, failure: Failure) -> Iterator[PageItem]:
        for item in self._item_for(request_of(failure)):
            item.trail.visit = visits.visit_without_answer(error_in(failure))
            yield item

    def _item_for(self, request: Request) -> Iterator[PageItem]:
        self._dispatcher.downloaded(request)
        taken: Taken = request.meta["taken"]
        if not taken.is_probe:
            item = PageItem(taken.row.url)
            item.trail.taken, item.trail.robots = taken, request.meta.get("robots")
            yield item
