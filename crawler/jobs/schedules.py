"""Stored cron lines. A server takes one that is due by moving its time on, so only one does."""

import time
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from sqlalchemy import (
    ColumnElement,
    Connection,
    Delete,
    Update,
    delete,
    exists,
    insert,
    select,
    update,
)

from base.errors import GontError
from base.times import spell_if_set, spell_time
from crawler.frontier.clock import TOLERANCE_SECONDS
from crawler.frontier.membership import find_topic
from crawler.jobs.budget import Budget
from crawler.outcomes import clipped
from database.tables.runs import schedules
from database.tables.topics import topics

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
}
_WITH_TOPIC = select(schedules, topics.c.name).join(topics).order_by(schedules.c.id)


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
    next: str
    running: bool
    last: str | None
    last_result: str | None


def add_schedule(
    connection: Connection, topic: str, cron: str, zone: str, budget: Budget, expand: bool
) -> Schedule:
    """The same topic, line and zone again change the budget, so a set-up script may be rerun."""
    cron = " ".join(cron.split())
    cron, zone = _NICKNAMES.get(cron.lower(), cron), _known_zone(zone)
    key = {"topic": find_topic(connection, topic), "cron": cron, "zone": zone}
    next_at = next_time(cron, zone, time.time())
    values = {"max_pages": budget.pages, "max_seconds": budget.seconds, "max_bytes": budget.bytes}
    same = update(schedules).filter_by(**key).values(expand=expand, **values)
    new = insert(schedules).values(next_at=next_at, expand=expand, **key, **values)
    number = connection.scalar(same.returning(schedules.c.id))
    return _schedule(connection, number or connection.scalar(new.returning(schedules.c.id)))


def remove_schedule(connection: Connection, number: int) -> None:
    _change(connection, delete(schedules), number)


def make_due(connection: Connection, number: int) -> None:
    """Have a server run it as soon as its topic is free."""
    _change(connection, update(schedules).values(next_at=time.time()), number)


def list_schedules(connection: Connection) -> list[Schedule]:
    return [
        Schedule(
            *(row.id, row.name, row.cron, row.zone, row.expand),
            *(row.max_pages, row.max_seconds, row.max_bytes),
            next=spell_time(row.next_at),
            running=row.held_until > time.time(),
            last=spell_if_set(row.last_at),
            last_result=row.last_result,
        )
        for row in connection.execute(_WITH_TOPIC)
    ]


def next_time(cron: str, zone: str, after: float) -> float:
    example = 'Give five fields in quotes: minute, hour, day, month, weekday, as in "30 2 * * *".'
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
    now = time.time()
    wanted = (schedules.c.next_at <= now) | schedules.c.holder.is_not(None)
    due = exists().where(wanted, schedules.c.held_until <= now)
    return bool(connection.scalar(select(due | exists().where(_ran_in_the_future(now)))))


def take_due(connection: Connection, holder: str, seconds: float) -> Schedule | None:
    """Hold a schedule that is due, or whose server died while running it, unless its topic is busy.

    All the times that it has missed count as one.
    """
    now = time.time()
    mended = {"next_at": now, "last_at": now, "held_until": 0}
    connection.execute(update(schedules).where(_ran_in_the_future(now)).values(mended))
    # Every row is locked, so that two servers cannot take two schedules of one topic.
    rows = connection.execute(_WITH_TOPIC.with_for_update(of=schedules)).all()
    busy = {row.topic for row in rows if row.held_until > now}
    for row in sorted(rows, key=lambda row: row.next_at):
        if (row.next_at <= now or row.holder) and row.topic not in busy:
            held = {"holder": holder, "held_until": now + seconds, "last_at": now}
            held |= {"next_at": next_time(row.cron, row.zone, now), "last_result": None}
            connection.execute(update(schedules).where(schedules.c.id == row.id), held)
            return _schedule(connection, row.id)
    return None


def keep_held(connection: Connection, number: int, holder: str, seconds: float) -> bool:
    """False if it was removed or has passed to another server. With 0, any server may go on."""
    ours = update(schedules).filter_by(id=number, holder=holder)
    return connection.execute(ours.values(held_until=time.time() + seconds)).rowcount > 0


def finish(connection: Connection, number: int, holder: str, result: str) -> None:
    ours = update(schedules).filter_by(id=number, holder=holder)
    connection.execute(ours.values(holder=None, held_until=0, last_result=clipped(result, 2000)))


def _ran_in_the_future(now: float) -> ColumnElement[bool]:
    """Then the clock was wrong, and so is the next time."""
    return schedules.c.last_at > now + TOLERANCE_SECONDS


def _change(connection: Connection, change: Update | Delete, number: int) -> None:
    if not connection.execute(change.where(schedules.c.id == min(number, 2**31 - 1))).rowcount:
        message = f"There is no schedule {number}. `gont schedule list` shows them."
        raise GontError("unknown_schedule", message)


def _schedule(connection: Connection, number: int | None) -> Schedule:
    return next(schedule for schedule in list_schedules(connection) if schedule.id == number)


def _known_zone(typed: str) -> str:
    for zone in available_timezones():
        if zone.lower() == typed.strip().lower():
            return zone
    raise GontError("bad_zone", f"{typed!r} is not a time zone such as Europe/Moscow or UTC.")
