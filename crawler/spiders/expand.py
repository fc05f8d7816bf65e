"""`scrapy crawl expand -a topic=T` does what `gont expand` does."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager

from scrapy import Request

from base.errors import GontError
from base.locks import try_lock
from crawler.expansion.catalogs import reopen_catalogs
from crawler.expansion.sampling import SiteSampler
from crawler.expansion.walk import Level, Walk, WalkProgress
from crawler.frontier.membership import Status, find_topic
from crawler.jobs.runs import Run, lock_folder, start_run
from crawler.spiders.base import Download, request_of
from crawler.spiders.catalog import CatalogSpider
from crawler.topics.members import Assessor, store_assessments
from crawler.topics.policy import topic_policy
from database.connect import open_database, writing
from settings.load import Settings


class ExpandSpider(CatalogSpider):
    """Samples the sites around a topic's seeds, level by level, and scores them."""

    name = "expand"
    topic = ""
    revisit = False
    """Read catalogs and sites again, however recent their last visit."""
    seconds: float | None = None
    show: Callable[[WalkProgress], None] | None = None
    is_learnt = False

    @contextmanager
    def open_run(self, settings: Settings) -> Iterator[Run]:
        self.require_ready(settings)
        with open_database(settings).connect() as connection:
            self._number = find_topic(connection, self.topic)
        with try_lock(lock_folder(settings) / f"expand-{self._number}") as alone:
            if not alone:
                raise GontError("already_running", "An expansion of this topic is already running.")
            with writing(open_database(settings)) as connection:
                days = 0 if self.revisit else settings.expand.sample_days
                reopen_catalogs(connection, self._number, days)
            with start_run(settings, "expand", self.topic) as run:
                self.walk = Walk(run, self._number, self.revisit, self.show or (lambda _: None))
                yield run

    async def start(self) -> AsyncIterator[Request]:
        if self.seconds is not None:
            self.job.stop_after(self.seconds)
        async for request in super().start():
            yield request
        async for level in self._levels():
            await self.walk.begin(level)
            async for request in self.explore(
                self.walk.waiting, self.parse_sample, self.walk.finish
            ):
                yield request

    async def parse_sample(self, download: Download) -> AsyncIterator[Request]:
        meta = request_of(download).meta
        sampler: SiteSampler = meta["group"]
        for step in sampler.take(meta["step"], await self.look(download)):
            yield self.request_in(sampler, step, self.parse_sample)
        self.scheduler.release(sampler)

    async def _levels(self) -> AsyncIterator[Level]:
        """Each is made when the one before has been sampled. In the end, the scores are stored."""
        settings, walk = self.job.settings, self.walk
        yield await walk.first_level()
        for _ in range(settings.expand.depth):
            yield await walk.level_after(walk.last_level)
        policy = await asyncio.to_thread(topic_policy, settings, self.topic)
        self.is_learnt = policy.topic is not None
        assessor = Assessor(settings, self._number, policy)
        found = await asyncio.to_thread(assessor.assess)
        for _ in range(settings.expand.member_steps):
            # Only those that this walk met, or every expansion would reach further than the last.
            accepted = {one.member.name for one in found if one.status == Status.ACCEPTED}
            if not (level := await walk.level_after(accepted & walk.met)):
                break
            yield level
            found = await asyncio.to_thread(assessor.assess)
        await asyncio.to_thread(store_assessments, settings, self._number, found)
