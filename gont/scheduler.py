"""Running the stored schedules. Each job is a child process, which cannot stall a server."""

import contextlib
import logging
import threading
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import wait

from sqlalchemy.exc import SQLAlchemyError

from base.errors import GontError
from base.workers import WorkerPool
from crawler.jobs import schedules
from crawler.jobs.budget import Budget
from crawler.jobs.schedules import Schedule
from crawler.outcomes import Ending
from database.connect import open_database, writing
from settings.load import Settings

logger = logging.getLogger(__name__)

POLL_SECONDS = 1
MOST_AT_ONCE = 4
"""Topics that one server crawls at a time. Each has workers of its own; the rest wait."""
PARTING_SECONDS = 10
_LONGEST_JOB = 20 * 86400
EXPANSION_SHARE = 0.5
"""Of a schedule's time budget, the most that its expansion may use."""


@contextlib.contextmanager
def running_schedules(settings: Settings) -> Iterator[None]:
    """Jobs that the end of the block cuts short go on when a server next starts."""
    scheduler = _Scheduler(settings)
    thread = threading.Thread(target=scheduler.watch, daemon=True)
    thread.start()
    try:
        yield
    finally:
        scheduler.stopping.set()
        thread.join()


class _Scheduler:
    def __init__(self, settings: Settings) -> None:
        self.stopping = threading.Event()
        self._settings, self._engine = settings, open_database(settings)

    def watch(self) -> None:
        jobs: list[threading.Thread] = []
        while not self.stopping.wait(POLL_SECONDS):
            jobs = [job for job in jobs if job.is_alive()]
            try:
                if len(jobs) < MOST_AT_ONCE and (job := self._take_due()):
                    job.start()
                    jobs.append(job)
            except Exception:
                logger.exception("The schedules could not be read, and will be tried again")
        for job in jobs:
            job.join()

    def _take_due(self) -> threading.Thread | None:
        with self._engine.connect() as connection:
            if not schedules.any_due(connection):
                return None
        holder = uuid.uuid4().hex
        with writing(self._engine) as connection:
            due = schedules.take_due(connection, holder, self._settings.crawl.lease_seconds)
        return threading.Thread(target=self._run, args=(due, holder), daemon=True) if due else None

    def _run(self, schedule: Schedule, holder: str) -> None:
        lease = self._settings.crawl.lease_seconds
        with WorkerPool(1) as process:
            job = process.submit(run_schedule, self._settings, schedule, seconds=_LONGEST_JOB)
            while not wait([job], POLL_SECONDS).done:
                if self.stopping.is_set() or not self._keep_held(schedule, holder, lease):
                    process.interrupt()
                    wait([job], PARTING_SECONDS)
                    self._keep_held(schedule, holder, 0)
                    return
        error = job.exception()
        result = f"Its process failed: {error!r}" if error else job.result()
        logger.info("Schedule %d: %s", schedule.id, result)
        with writing(self._engine) as connection:
            schedules.finish(connection, schedule.id, holder, result)

    def _keep_held(self, schedule: Schedule, holder: str, seconds: float) -> bool:
        try:
            with writing(self._engine) as connection:
                return schedules.keep_held(connection, schedule.id, holder, seconds)
        except SQLAlchemyError:
            logger.exception("Schedule %d is let go, to be taken up again", schedule.id)
            return False


def run_schedule(settings: Settings, schedule: Schedule) -> str:
    """Expand and crawl, and say how it went."""
    # Only the job's process needs these, and they would double a server's start.
    from crawler.crawl import crawl
    from crawler.expand import expand

    started, allowed, results = time.monotonic(), schedule.max_seconds, []
    if schedule.expand:
        try:
            share = allowed and allowed * EXPANSION_SHARE
            expansion = expand(settings, schedule.topic, seconds=share)
            if expansion.ending == Ending.INTERRUPTED:
                return expansion.headline
            if expansion.ending == Ending.TIME_BUDGET:
                results.append("The expansion stopped: its share of the time is spent.")
        except GontError as error:
            results.append(f"The expansion stopped: {error}")
    left = allowed and max(allowed + started - time.monotonic(), 0)
    try:
        budget = Budget(schedule.max_pages, left, schedule.max_bytes)
        results.append(crawl(settings, schedule.topic, budget).headline)
    except GontError as error:
        results.append(f"The crawl stopped: {error}")
    return " ".join(results)
