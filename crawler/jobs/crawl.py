"""A crawl from start to end."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from base.locks import try_lock
from base.workers import WorkerPool
from crawler import hooks
from crawler.frontier.choice import Chooser
from crawler.frontier.membership import find_topic
from crawler.intake import Intake
from crawler.jobs.budget import Budget
from crawler.jobs.runs import Run, lock_folder, start_run
from crawler.outcomes import Ending
from crawler.parsing.orders import warm_workers
from crawler.reports.idle import why_idle
from crawler.reports.runs import RunSummary, run_summary
from database.connect import open_database, writing
from settings.load import Settings

if TYPE_CHECKING:
    from crawler.dispatch import Progress
    from crawler.manners.fetcher import Fetcher


def crawl(
    settings: Settings,
    topic: str | None = None,
    budget: Budget | None = None,
    revisit: bool = False,
    show: Callable[["Progress"], None] = lambda progress: None,
    workers: WorkerPool | None = None,
) -> RunSummary:
    """Fetch what is due on the accepted sites of a topic, or of all. `revisit` makes all due."""
    with start_crawl(settings, topic, budget or Budget(), revisit, show, workers) as job:
        if job.run.ending != Ending.ALREADY_RUNNING:
            # Imported only now, while the workers are starting too.
            from crawler.spiders.polite import run_job

            run_job(job.run, job)
    with open_database(settings).connect() as connection:
        return run_summary(connection, job.run.id)


class CrawlJob:
    def __init__(
        self,
        run: Run,
        topic: str | None,
        chooser: Chooser,
        budget: Budget,
        show: Callable[["Progress"], None],
    ) -> None:
        self.run, self._topic, self._chooser = run, topic, chooser
        self._budget, self._show = budget, show
        self._started_at = time.monotonic()
        self.intake: Intake | None = None

    def warm_up(self) -> None:
        if self.intake is None:
            warm_workers(self.run.workers, self.run.settings.reading, self.run.workers.size)
            self.intake = Intake(self.run.settings)

    async def __call__(self, fetcher: "Fetcher") -> None:
        from crawler.dispatch import Dispatcher

        seconds = self._budget.seconds
        try:
            async with asyncio.timeout(seconds and seconds + self._started_at - time.monotonic()):
                await hooks.read_catalogs(fetcher, self._topic)
                if await self.run.ledger.call(self._chooser.next_chance) is not None:
                    self.warm_up()
                    assert self.intake
                    parts = fetcher, self.intake, self._chooser, self._budget, self._show
                    self.run.ending = await Dispatcher(*parts).crawl()
        except TimeoutError:
            self.run.ending = Ending.TIME_BUDGET


@contextmanager
def start_crawl(
    settings: Settings,
    topic: str | None,
    budget: Budget,
    revisit: bool = False,
    show: Callable[["Progress"], None] = lambda progress: None,
    workers: WorkerPool | None = None,
) -> Iterator[CrawlJob]:
    with open_database(settings).connect() as connection:
        number = None if topic is None else find_topic(connection, topic)
    # Without this lock, cron would pile up crawls of a topic that takes longer than its period.
    lock = try_lock(lock_folder(settings) / f"crawl-{number or 'all'}")
    with lock as alone, start_run(settings, "crawl", topic, workers) as run:
        chooser = Chooser(run.id, number, settings.crawl)
        job = CrawlJob(run, topic, chooser, budget, show)
        if not alone:
            run.ending, run.note = Ending.ALREADY_RUNNING, "The same crawl is already running."
            yield job
            return
        with writing(run.engine) as connection:
            chooser.wake_due(connection, revisit)
            has_work = chooser.next_chance(connection) is not None
        try:
            if has_work:
                job.warm_up()
            yield job
        finally:
            run.workers.close()
            if job.intake:
                job.intake.close()
        if run.ending == Ending.FINISHED:
            with run.engine.connect() as connection:
                notes = run.note, why_idle(connection, run.id, number)
            run.note = " ".join(filter(None, notes)) or None
