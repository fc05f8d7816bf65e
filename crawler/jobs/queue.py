"""Jobs that a server runs for a topic: an expansion, a crawl, or one after the other.

A schedule or a person asks for a job. One server holds it at a time. If that server stops, the
next one goes on with what is left of the job's budget.
"""

import time
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, exists, func, insert, select, update

from base.errors import GontError
from base.times import spell_time
from crawler.frontier.clock import TOLERANCE_SECONDS
from crawler.jobs.budget import Budget
from crawler.outcomes import clipped
from database.tables.runs import jobs, request_log, runs, schedules
from database.tables.topics import topics

IS_OPEN = jobs.c.ended_at.is_(None)
_WITH_TOPIC = select(jobs, topics.c.name).join(topics)


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    FINISHED = "finished"
    STOPPED = "stopped"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Job:
    id: int
    topic: str
    schedule: int | None
    expand: bool
    crawl: bool
    budget: Budget
    asked: str
    state: JobState
    is_stopping: bool
    runs: list[int]
    """Oldest first. A restart adds another."""
    error: str | None
    """The code of what made it fail."""
    result: str | None

    @property
    def is_open(self) -> bool:
        return self.state in (JobState.QUEUED, JobState.RUNNING)


def ask_for_job(
    connection: Connection,
    topic: int,
    expand: bool,
    crawl: bool,
    budget: Budget,
    schedule: int | None = None,
) -> Job:
    """A topic has one job at a time."""
    # The topic's row is locked, so that two requests cannot both find it free.
    locked = select(topics.c.name).filter_by(id=topic).with_for_update(key_share=True)
    name = connection.execute(locked).scalar_one()
    if connection.scalar(select(is_busy(topic))):
        raise GontError("already_running", f"A run of {name} is under way. Wait, or stop it.")
    row = {"topic": topic, "schedule": schedule, "expand": expand, "crawl": crawl}
    new = insert(jobs).values(asked_at=time.time(), **row, **budget.columns)
    return find_job(connection, connection.execute(new.returning(jobs.c.id)).scalar_one())


def is_busy(topic: ColumnElement[int] | int) -> ColumnElement[bool]:
    """Whether the topic has a job, or a run that a command started."""
    named = (runs.c.topic == topics.c.name) & (topics.c.id == topic)
    return exists().where(jobs.c.topic == topic, IS_OPEN) | exists().where(named, is_running())


def is_running() -> ColumnElement[bool]:
    return runs.c.ended_at.is_(None) & (runs.c.alive_until > time.time())


def find_job(connection: Connection, number: int) -> Job:
    if not (job := latest_job(connection, jobs.c.id == min(number, 2**31 - 1))):
        raise GontError("unknown_run", f"There is no job {number}.")
    return job


def latest_job(connection: Connection, which: ColumnElement[bool]) -> Job | None:
    row = connection.execute(_WITH_TOPIC.where(which).order_by(jobs.c.id.desc()).limit(1)).first()
    return _job(connection, row) if row else None


def any_work(connection: Connection) -> bool:
    return bool(connection.scalar(select(exists().where(IS_OPEN) | exists().where(is_running()))))


def any_free(connection: Connection) -> bool:
    """A look that takes no lock."""
    return bool(connection.scalar(select(exists().where(_is_free()))))


def take_job(connection: Connection, holder: str, seconds: float) -> Job | None:
    """Hold the oldest job that is new, or whose server has stopped."""
    oldest = select(jobs.c.id).where(_is_free(seconds)).order_by(jobs.c.id).limit(1)
    if (number := connection.scalar(oldest.with_for_update(skip_locked=True))) is None:
        return None
    held = {"holder": holder, "held_until": time.time() + seconds}
    connection.execute(update(jobs).filter_by(id=number).values(held))
    return find_job(connection, number)


def keep_held(connection: Connection, number: int, holder: str, seconds: float) -> bool:
    """False if it has passed to another server. With 0, any server may go on."""
    ours = update(jobs).filter_by(id=number, holder=holder)
    return connection.execute(ours.values(held_until=time.time() + seconds)).rowcount > 0


def finish(
    connection: Connection, number: int, holder: str, result: str, error: str | None = None
) -> None:
    result = clipped(result, 2000)
    ours = update(jobs).filter_by(id=number, holder=holder).returning(jobs.c.schedule)
    if schedule := connection.scalar(ours.values(ended_at=time.time(), result=result, error=error)):
        connection.execute(update(schedules).filter_by(id=schedule).values(last_result=result))


def stop_jobs(connection: Connection, which: ColumnElement[bool]) -> None:
    """Their runs notice it within a second. One that no server holds ends at once."""
    chosen = connection.scalars(select(jobs.c.id).where(which, IS_OPEN)).all()
    these = update(jobs).where(jobs.c.id.in_(chosen))
    connection.execute(these.values(stop_asked=True))
    connection.execute(these.where(_is_free()).values(ended_at=time.time(), holder=None))
    connection.execute(update(runs).where(runs.c.job.in_(chosen)).values(stop_asked=True))


def stop_runs(connection: Connection, number: int | None = None) -> list[int]:
    """Stop one run or all, whoever started them, and the jobs that they are part of."""
    running = update(runs).where(is_running()).values(stop_asked=True)
    if number is not None:
        running = running.filter_by(id=min(number, 2**31 - 1))
    stopped = sorted(connection.scalars(running.returning(runs.c.id)))
    if number is not None and not stopped:
        raise GontError("not_running", f"Run {number} is not running. `gont runs` lists the runs.")
    theirs = select(runs.c.job).where(runs.c.id.in_(stopped))
    stop_jobs(connection, IS_OPEN if number is None else jobs.c.id.in_(theirs))
    return stopped


def progress_of(connection: Connection, job: Job) -> tuple[Budget, bool]:
    """What its earlier runs have left of its budget, and whether its crawl has begun."""
    earlier = connection.execute(select(runs).filter_by(job=job.id)).all()
    crawls = [run for run in earlier if run.kind == "crawl"]
    seconds = sum((run.ended_at or run.alive_until) - run.started_at for run in earlier)
    pages = sum(_pages_asked(connection, run) for run in crawls)
    return job.budget.after(pages, seconds, sum(run.bytes for run in crawls)), bool(crawls)


def _pages_asked(connection: Connection, run: Row[*tuple[Any, ...]]) -> int:
    """By the log, which also has the pages that were in hand when the run was cut short."""
    asked = select(func.count()).where(
        request_log.c.at >= run.started_at,
        request_log.c.run == run.id,
        *(~request_log.c.url.endswith(free) for free in ("/robots.txt", "/sitemap.xml")),
    )
    return connection.execute(asked).scalar_one()


def _is_free(lease: float = 0) -> ColumnElement[bool]:
    now = time.time()
    by_wrong_clock = jobs.c.held_until > now + lease + TOLERANCE_SECONDS
    return IS_OPEN & ((jobs.c.held_until <= now) | by_wrong_clock)


def _job(connection: Connection, row: Row[*tuple[Any, ...]]) -> Job:
    if row.ended_at is None:
        state = JobState.RUNNING if row.held_until > time.time() else JobState.QUEUED
    elif row.stop_asked:
        state = JobState.STOPPED
    else:
        state = JobState.FAILED if row.error else JobState.FINISHED
    numbers = connection.scalars(select(runs.c.id).filter_by(job=row.id).order_by(runs.c.id))
    return Job(
        *(row.id, row.name, row.schedule, row.expand, row.crawl, Budget.stored(row)),
        asked=spell_time(row.asked_at),
        state=state,
        is_stopping=row.stop_asked and row.ended_at is None,
        runs=list(numbers),
        error=row.error,
        result=row.result,
    )
