"""Making, renaming and retiring topics."""

import time

from sqlalchemy import Connection, exists, select, update

from base.errors import GontError
from crawler.frontier.membership import ensure_topic, find_topic, require_free_name
from crawler.jobs.queue import is_busy, is_running, stop_jobs
from database.tables.runs import jobs, runs
from database.tables.topics import topics


def create_topic(connection: Connection, name: str) -> str:
    """Unlike adding seeds, this refuses a name that is taken."""
    name = require_free_name(connection, name)
    ensure_topic(connection, name)
    return name


def rename_topic(connection: Connection, topic: str, name: str) -> str:
    number = find_topic(connection, topic)
    old, name = _name(connection, number), require_free_name(connection, name, apart_from=number)
    # A run knows its topics by name.
    of_every_topic = exists().where(runs.c.topic.is_(None), is_running())
    if connection.scalar(select(is_busy(number) | of_every_topic)):
        raise GontError("already_running", f"A run of {old} is under way. Wait, or stop it.")
    connection.execute(update(topics).filter_by(id=number).values(name=name))
    connection.execute(update(runs).filter_by(topic=old).values(topic=name))
    return name


def retire_topic(connection: Connection, topic: str, retired: bool = True) -> None:
    """A retired topic is neither crawled nor expanded. All that it has is kept."""
    number = find_topic(connection, topic)
    since = time.time() if retired else None
    connection.execute(update(topics).filter_by(id=number).values(retired_at=since))
    if retired:
        stop_jobs(connection, jobs.c.topic == number)
        running = update(runs).where(runs.c.topic == _name(connection, number), is_running())
        connection.execute(running.values(stop_asked=True))


def _name(connection: Connection, topic: int) -> str:
    return str(connection.scalar(select(topics.c.name).filter_by(id=topic)))
