"""Running the queued jobs. Each is a child process, which cannot stall a server."""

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
from crawler.jobs import queue, schedules
from crawler.jobs.queue import Job
from crawler.jobs.runs import CURRENT_JOB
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
            if not (schedules.any_due(connection) or queue.any_free(connection)):
                return None
        holder = uuid.uuid4().hex
        with writing(self._engine) as connection:
            schedules.queue_due(connection)
            job = queue.take_job(connection, holder, self._settings.crawl.lease_seconds)
        return threading.Thread(target=self._run, args=(job, holder), daemon=True) if job else None

    def _run(self, job: Job, holder: str) -> None:
        lease = self._settings.crawl.lease_seconds
        with WorkerPool(1) as process:
            work = process.submit(run_job, self._settings, job, seconds=_LONGEST_JOB)
            while not wait([work], POLL_SECONDS).done:
                if self.stopping.is_set() or not self._keep_held(job, holder, lease):
                    process.interrupt()
                    wait([work], PARTING_SECONDS)
                    self._keep_held(job, holder, 0)
                    return
        failure = work.exception()
        result, error = (
            (f"Its process failed: {failure!r}", "internal") if failure else work.result()
        )
        logger.info("Job %d: %s", job.id, result)
        with writing(self._engine) as connection:
            queue.finish(connection, job.id, holder, result, error)

    def _keep_held(self, job: Job, holder: str, seconds: float) -> bool:
        try:
            with writing(self._engine) as connection:
                return queue.keep_held(connection, job.id, holder, seconds)
        except SQLAlchemyError:
            logger.exception("Job %d is let go, to be taken up again", job.id)
            return False


def run_job(settings: Settings, job: Job) -> tuple[str, str | None]:
    """Expand and crawl. Says how it went, and gives the code of the error that ended it."""
    # Only the job's process needs these, and they would double a server's start.
    from crawler.crawl import crawl
    from crawler.expand import expand

    CURRENT_JOB.set(job.id)
    with open_database(settings).connect() as connection:
        budget, has_crawled = queue.progress_of(connection, job)
    started, results, code = time.monotonic(), list[str](), None
    if job.expand and not has_crawled and not _is_stopped(settings, job):
        try:
            share = budget.seconds and budget.seconds * (EXPANSION_SHARE if job.crawl else 1)
            expansion = expand(settings, job.topic, seconds=share)
            if expansion.ending == Ending.INTERRUPTED:
                return expansion.headline, None
            if expansion.ending == Ending.TIME_BUDGET:
                results.append("The expansion stopped: its share of the time is spent.")
            elif not job.crawl:
                results += [expansion.headline, *expansion.notes]
        except GontError as error:
            results, code = [f"The expansion stopped: {error}"], error.code
    if job.crawl and not _is_stopped(settings, job):
        try:
            left = budget.after(0, time.monotonic() - started, 0)
            results.append(crawl(settings, job.topic, left).headline)
            code = None
        except GontError as error:
            results, code = [*results, f"The crawl stopped: {error}"], error.code
    return " ".join(results), code


def _is_stopped(settings: Settings, job: Job) -> bool:
    with open_database(settings).connect() as connection:
        return queue.find_job(connection, job.id).is_stopping
