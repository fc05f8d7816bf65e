"""A run: one job that fetches. It shows that it is alive, and clears up after runs that are not."""

import asyncio
import socket
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from sqlalchemy import Connection, Engine, delete, insert, select, update

from base.errors import GontError
from base.locks import try_lock
from base.workers import WorkerPool
from crawler.frontier import queue
from crawler.frontier.clock import mend_future_times
from crawler.manners import pacing
from crawler.outcomes import Ending, clipped
from crawler.sql_thread import SqlThread
from database.connect import open_database, writing
from database.tables.runs import jobs, request_log, runs
from database.tables.sites import addresses
from settings.crawl import CrawlSettings
from settings.load import Settings

HEARTBEAT_SECONDS = 1
PURGE_SECONDS = 3600
CURRENT_JOB = ContextVar[int | None]("job", default=None)
"""The queued job that this process works for. Its runs are recorded as parts of it."""


@dataclass(slots=True)
class Run:
    id: int
    settings: Settings
    engine: Engine
    sql: SqlThread
    workers: WorkerPool
    agent: str
    bytes: int = 0
    ending: Ending = Ending.FINISHED
    note: str | None = None
    started_at: float = field(default_factory=time.time)
    beat_at: float = field(default_factory=time.time)
    stop_asked: bool = False

    async def require_alive(self) -> None:
        """Call before each request: a process that was paused may have lost its sites."""
        if time.time() > self.beat_at + self.settings.crawl.lease_seconds / 2:
            await self._beat()

    async def keep_alive(self, stop: Callable[[], None]) -> None:
        """Never returns. Raises if this run has been taken for dead, and has lost its sites."""
        purged_at = time.time()
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            await self._beat()
            if self.stop_asked:
                stop()
            if time.time() > purged_at + PURGE_SECONDS:
                purged_at = time.time()
                await self.sql.call(_purge, self.settings.crawl)

    async def _beat(self) -> None:
        now = time.time()
        self.stop_asked = await self.sql.call(_beat, self.id, self.bytes, self.settings.crawl)
        self.beat_at = now


def user_agent(settings: CrawlSettings) -> str:
    contact = f"; +{settings.contact.strip()}" if settings.contact.strip() else ""
    return f"Mozilla/5.0 (compatible; Gont/{version('gont')}{contact})"


@contextmanager
def start_run(
    settings: Settings, kind: str, topic: str | None = None, workers: WorkerPool | None = None
) -> Iterator[Run]:
    """Register a run, such as a `crawl` or an `expand`, and free whatever it holds at the end."""
    engine, agent = open_database(settings), user_agent(settings.crawl)
    with ExitStack() as stack:
        lock_file = lock_folder(settings) / f"run-{uuid.uuid4().hex}"
        stack.callback(lock_file.unlink, missing_ok=True)
        stack.enter_context(try_lock(lock_file))
        with writing(engine) as connection:
            mend_future_times(connection)
            bury_dead(connection, settings.crawl)
            _purge(connection, settings.crawl)
            row = {"kind": kind, "topic": topic, "agent": agent, "machine": socket.gethostname()}
            times = {"started_at": time.time()}
            times["alive_until"] = time.time() + settings.crawl.lease_seconds
            new = insert(runs).values(
                lock_file=str(lock_file), job=CURRENT_JOB.get(), **row, **times
            )
            number = connection.execute(new.returning(runs.c.id)).scalar_one()
        workers = stack.enter_context(workers or WorkerPool(settings.workers))
        run = Run(number, settings, engine, SqlThread(engine), workers, agent)
        try:
            yield run
        except (KeyboardInterrupt, asyncio.CancelledError):
            run.ending = Ending.INTERRUPTED
            raise
        except Exception as error:
            run.ending, run.note = Ending.ERROR, clipped(str(error))
            raise
        finally:
            run.sql.close()
            with writing(engine) as connection:
                values = {"ending": run.ending, "note": run.note, "bytes": run.bytes}
                _end(connection, run.id, settings.crawl, ended_at=time.time(), **values)


def lock_folder(settings: Settings) -> Path:
    folder = settings.data / "locks"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def bury_dead(connection: Connection, settings: CrawlSettings) -> None:
    """Pass on the sites and URLs of runs that died: at once on this machine, else on expiry."""
    for run in connection.execute(select(runs).where(runs.c.ended_at.is_(None))).all():
        gone = run.machine == socket.gethostname() and _is_abandoned(Path(run.lock_file))
        if not gone and run.alive_until >= time.time():
            continue
        # Unless it has spoken since, or another run is burying it.
        silent = select(runs.c.id).filter_by(id=run.id, alive_until=run.alive_until, ended_at=None)
        if connection.scalar(silent.with_for_update(skip_locked=True, key_share=True)):
            last_beat = max(run.alive_until - settings.lease_seconds, run.started_at)
            _end(connection, run.id, settings, ended_at=last_beat, ending=Ending.DIED)
            if gone:
                Path(run.lock_file).unlink(missing_ok=True)


def _is_abandoned(lock_file: Path) -> bool:
    try:
        with try_lock(lock_file, "rb") as free:
            return free
    except GontError:
        return False


def _end(connection: Connection, run: int, settings: CrawlSettings, **values: object) -> None:
    connection.execute(update(runs).where(runs.c.id == run).values(values))
    pacing.release_all(connection, run, settings.delay)
    queue.give_back_all(connection, run)


def _beat(connection: Connection, run: int, received: int, settings: CrawlSettings) -> bool:
    """Says whether somebody has asked the run, or its job, to stop."""
    alive = update(runs).where(runs.c.id == run, runs.c.ended_at.is_(None))
    values = {"alive_until": time.time() + settings.lease_seconds, "bytes": received}
    if not (
        row := connection.execute(alive.returning(runs.c.stop_asked, runs.c.job), values).first()
    ):
        message = "This run was silent for too long, and its sites passed to others. Run it again."
        raise GontError("lease_lost", message)
    bury_dead(connection, settings)
    of_job = row.job and connection.scalar(select(jobs.c.stop_asked).filter_by(id=row.job))
    return bool(row.stop_asked or of_job)


def _purge(connection: Connection, settings: CrawlSettings) -> None:
    oldest = time.time() - settings.log_days * 86400
    connection.execute(delete(request_log).where(request_log.c.at < oldest))
    connection.execute(delete(runs).where(runs.c.ended_at < oldest))
    connection.execute(delete(jobs).where(jobs.c.ended_at < oldest))
    connection.execute(delete(addresses).where(addresses.c.next_at < oldest))
