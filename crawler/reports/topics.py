"""Topics at a glance."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from sqlalchemy import Connection, func, select

from crawler.frontier.membership import Status, find_topic
from crawler.seeds.seeds import Catalog, catalogs_of
from crawler.topics.definition import Definition
from database.connect import open_database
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
    return Topic(
        **asdict(Definition.stored(connection, topic)),
        name=connection.execute(select(topics.c.name).filter_by(id=topic)).scalar_one(),
        seeds=row[0],
        accepted=row[1],
        pending=row[2],
        rejected=row[3],
        catalogs=catalogs_of(connection, topic),
    )
