"""Topics at a glance."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from sqlalchemy import Connection, func, select

from base.times import spell_if_set
from crawler.frontier.membership import Status, find_topic
from crawler.jobs import on_demand
from crawler.jobs.budget import Budget
from crawler.jobs.queue import Job, is_running
from crawler.reports.runs import RunSummary, run_summary
from crawler.seeds.seeds import Catalog, catalogs_of
from crawler.topics.definition import Definition
from database.connect import open_database
from database.tables.runs import runs
from database.tables.topics import topic_sites, topics
from settings.load import Settings


@dataclass(frozen=True, slots=True, kw_only=True)
class Topic(Definition):
    name: str
    seeds: int
    accepted: int
    """The seeds among them."""
    pending: int
    rejected: int
    catalogs: Sequence[Catalog]
    retired: str | None
    """Since when."""


@dataclass(frozen=True, slots=True)
class Activity:
    job: Job | None
    """The latest."""
    runs: Sequence[RunSummary]
    """The job's, or else those that a command is running now."""
    is_busy: bool
    limits: Budget
    """Those that a curator's next job would have."""


def activity_of(connection: Connection, topic: str) -> Activity:
    job = on_demand.last_job(connection, topic)
    by_command = select(runs.c.id).filter_by(topic=topic, job=None).where(is_running())
    if numbers := connection.scalars(by_command).all():
        job = None
    found = [run_summary(connection, number) for number in (job.runs if job else numbers)]
    return Activity(job, found, job.is_open if job else bool(found), on_demand.limits(connection))


def list_topics(settings: Settings) -> list[Topic]:
    with open_database(settings).connect() as connection:
        numbers = connection.scalars(select(topics.c.id).order_by(topics.c.name)).all()
        return [_describe(connection, number) for number in numbers]


def describe_topic(settings: Settings, name: str) -> Topic:
    with open_database(settings).connect() as connection:
        return _describe(connection, find_topic(connection, name))


def _describe(connection: Connection, topic: int) -> Topic:
    kinds = [topic_sites.c.seed, *(topic_sites.c.status == status for status in Status)]
    counts = select(*(func.count().filter(kind) for kind in kinds))
    row = connection.execute(counts.where(topic_sites.c.topic == topic)).one()
    stored = connection.execute(
        select(topics.c.name, topics.c.retired_at).filter_by(id=topic)
    ).one()
    return Topic(
        **asdict(Definition.stored(connection, topic)),
        name=stored.name,
        retired=spell_if_set(stored.retired_at),
        seeds=row[0],
        accepted=row[1],
        pending=row[2],
        rejected=row[3],
        catalogs=catalogs_of(connection, topic),
    )
