"""Jobs that a curator starts, and the operator's limits on them."""

from sqlalchemy import Connection, delete, insert, select

from base.errors import GontError
from crawler.frontier.membership import active_topic, find_topic
from crawler.jobs.budget import Budget
from crawler.jobs.queue import Job, ask_for_job, latest_job, stop_jobs
from database.tables.runs import curator_limits, jobs

USUAL_LIMITS = Budget(pages=1000, seconds=1800, bytes=10**9)
"""Enough to see whether a topic works. A whole crawl is the operator's decision."""


def limits(connection: Connection) -> Budget:
    row = connection.execute(select(curator_limits)).first()
    return Budget.stored(row) if row else USUAL_LIMITS


def set_limits(connection: Connection, budget: Budget) -> Budget:
    budget.require_positive()
    connection.execute(delete(curator_limits))
    connection.execute(insert(curator_limits).values(id=1, **budget.columns))
    return budget


def start_job(connection: Connection, topic: str, expand: bool, crawl: bool) -> Job:
    if not (expand or crawl):
        raise GontError("bad_request", "Ask for `expand`, `crawl` or both.")
    number = active_topic(connection, topic)
    return ask_for_job(connection, number, expand, crawl, limits(connection))


def last_job(connection: Connection, topic: str) -> Job | None:
    """Whoever asked for it."""
    return latest_job(connection, jobs.c.topic == find_topic(connection, topic))


def stop_job(connection: Connection, topic: str) -> None:
    """A schedule's job is for the operator to stop."""
    stop_jobs(
        connection, (jobs.c.topic == find_topic(connection, topic)) & jobs.c.schedule.is_(None)
    )
