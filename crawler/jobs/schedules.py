"""Stored cron lines. One that is due becomes a job, and its time moves on."""

import time
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from sqlalchemy import ColumnElement, Connection, delete, exists, insert, select, update

from base.errors import GontError
from base.times import spell_if_set, spell_time
from crawler.frontier.clock import TOLERANCE_SECONDS
from crawler.frontier.membership import active_topic
from crawler.jobs.budget import Budget
from crawler.jobs.queue import Job, ask_for_job, is_busy, latest_job, stop_jobs
from database.tables.runs import jobs, schedules
from database.tables.topics import is_active, topics

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
}
_QUOTES = " \"'«»“”"
_WITH_TOPIC = select(schedules, topics.c.name, topics.c.retired_at).join(topics)


@dataclass(frozen=True, slots=True)
class Schedule:
    id: int
    topic: str
    cron: str
    zone: str
    expand: bool
    max_pages: int | None
    max_seconds: float | None
    max_bytes: int | None
    next: str | None
    """None while its topic is retired."""
    running: bool
    last: str | None
    last_result: str | None
    job: Job | None
    """The latest."""


def add_schedule(
    connection: Connection,
    topic: str,
    cron: str,
    zone: str,
    budget: Budget,
    expand: bool,
    replace: bool = False,
) -> Schedule:
    """With `replace`, a schedule of the same topic, line and zone is changed, and not refused."""
    row = _row(active_topic(connection, topic), cron, zone, budget, expand)
    if same := _same(connection, row):
        if not replace:
            raise _exists(same)
        return edit_schedule(connection, same, cron, zone, budget, expand)
    new = insert(schedules).values(row).returning(schedules.c.id)
    return find_schedule(connection, connection.execute(new).scalar_one())


def edit_schedule(
    connection: Connection, number: int, cron: str, zone: str, budget: Budget, expand: bool
) -> Schedule:
    """A job that is under way keeps the limits that it began with."""
    old = _stored(connection, number)
    row = _row(old.topic, cron, zone, budget, expand)
    if (same := _same(connection, row)) and same != number:
        raise _exists(same)
    kept = {"next_at": old.next_at} if same else {}
    connection.execute(update(schedules).filter_by(id=number).values(row | kept))
    return find_schedule(connection, number)


def remove_schedule(connection: Connection, number: int) -> None:
    connection.execute(delete(schedules).filter_by(id=_stored(connection, number).id))
    stop_jobs(connection, jobs.c.schedule == number)


def run_now(connection: Connection, number: int) -> Job:
    """Refused while its topic is busy. Its next time stays, unless that has come."""
    row, now = _stored(connection, number), time.time()
    topic = active_topic(connection, row.name)
    job = ask_for_job(connection, topic, row.expand, True, Budget.stored(row), number)
    times = {"last_at": now, "last_result": None, "next_at": next_time(row.cron, row.zone, now)}
    connection.execute(update(schedules).filter_by(id=number).values(times))
    return job


def list_schedules(connection: Connection) -> list[Schedule]:
    rows = connection.execute(_WITH_TOPIC.order_by(schedules.c.id)).all()
    return [_schedule(connection, row) for row in rows]


def find_schedule(connection: Connection, number: int) -> Schedule:
    return _schedule(connection, _stored(connection, number))


def next_time(cron: str, zone: str, after: float) -> float:
    example = "Give five fields: minute, hour, day, month, weekday, as in 30 2 * * *"
    if len(cron.split()) != 5:
        raise GontError("bad_cron", f"{cron!r} is not a cron line. {example}")
    try:
        moments = CronSim(cron, datetime.fromtimestamp(after, ZoneInfo(zone)))
        # In the hour that autumn repeats, the first of them may be past.
        return next(moment.timestamp() for moment in moments if moment.timestamp() > after)
    except (CronSimError, ValueError) as error:
        raise GontError("bad_cron", f"{cron!r} is not a cron line: {error}. {example}") from None
    except StopIteration:
        raise GontError("bad_cron", f"{cron!r} names a day that never comes.") from None


def any_due(connection: Connection) -> bool:
    """A look that takes no lock."""
    return bool(connection.scalar(select(exists().where(_is_due()))))


def queue_due(connection: Connection) -> None:
    """Make a job of each schedule that is due. All the times that it has missed count as one."""
    # Every row is locked, so that two servers cannot both fire one.
    connection.execute(select(schedules.c.id).order_by(schedules.c.id).with_for_update())
    due = select(schedules.c.id).order_by(schedules.c.next_at, schedules.c.id).limit(1)
    while number := connection.scalar(due.where(_is_due())):
        run_now(connection, number)


def _is_due() -> ColumnElement[bool]:
    now, topic = time.time(), schedules.c.topic
    # If it last ran in the future, the clock was wrong, and so is its next time.
    has_come = (schedules.c.next_at <= now) | (schedules.c.last_at > now + TOLERANCE_SECONDS)
    return has_come & is_active(topic) & ~is_busy(topic)


def _row(topic: int, cron: str, zone: str, budget: Budget, expand: bool) -> dict[str, Any]:
    cron = " ".join(cron.strip(_QUOTES).split())
    cron, zone = _NICKNAMES.get(cron.lower(), cron), _known_zone(zone)
    row = {"topic": topic, "cron": cron, "zone": zone, "expand": expand}
    budget.require_positive()
    return row | budget.columns | {"next_at": next_time(cron, zone, time.time())}


def _same(connection: Connection, row: dict[str, Any]) -> int | None:
    key = {name: row[name] for name in ("topic", "cron", "zone")}
    number: int | None = connection.scalar(select(schedules.c.id).filter_by(**key))
    return number


def _exists(number: int) -> GontError:
    message = (
        f"Schedule {number} already runs this topic at this time. Edit it, or choose another time."
    )
    return GontError("schedule_exists", message)


def _stored(connection: Connection, number: int) -> Any:
    row = connection.execute(_WITH_TOPIC.where(schedules.c.id == min(number, 2**31 - 1))).first()
    if row is None:
        message = f"There is no schedule {number}. `gont schedule list` shows them."
        raise GontError("unknown_schedule", message)
    return row


def _schedule(connection: Connection, row: Any) -> Schedule:
    job = latest_job(connection, jobs.c.schedule == row.id)
    return Schedule(
        *(row.id, row.name, row.cron, row.zone, row.expand),
        *(row.max_pages, row.max_seconds, row.max_bytes),
        next=None if row.retired_at else spell_time(row.next_at),
        running=job is not None and job.is_open,
        last=spell_if_set(row.last_at),
        last_result=row.last_result,
        job=job,
    )


def _known_zone(typed: str) -> str:
    for zone in available_timezones():
        if zone.lower() == typed.strip().lower():
            return zone
    raise GontError("bad_zone", f"{typed!r} is not a time zone such as Europe/Moscow or UTC.")
