"""Learning a topic from its seeds, the curator's decisions and the curator's keywords."""

import dataclasses
from collections.abc import Sequence
from importlib.metadata import version
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, Row, select, update
from xxhash import xxh3_64_hexdigest

from crawler.frontier.membership import LASTING, Status
from crawler.topics.definition import Definition
from crawler.topics.samples import SamplePage, pages_of
from database.connect import open_database, writing
from database.tables.sites import sites
from database.tables.topics import samplings, topic_sites, topics
from settings.load import Settings

if TYPE_CHECKING:
    from quality.judge import Policy
    from quality.topic.model import TopicModel

MOST_EXAMPLES = 150
"""Pages for the topic, and as many against it. More change it little."""

Teacher = Row[*tuple[Any, ...]]


def learn(
    settings: Settings, topic: int, definition: Definition, policy: "Policy"
) -> "TopicModel | None":
    """None if there is nothing to learn from. `policy` tells which pages may be examples."""
    from crawler.topics.scoring import verdict_on
    from quality.topic.model import learn_topic

    with open_database(settings).connect() as connection:
        teachers = [_teachers(connection, topic, status) for status in _SIDES]
    wanted, unwanted = (
        [page for page in _in_turn(settings, some) if page.link_density < 0.5] for some in teachers
    )
    if not (wanted or definition.keywords or definition.negative_keywords):
        return None
    examples, against = (
        [page.text for page in [p for p in pages if verdict_on(p, policy).keep] or otherwise]
        for pages, otherwise in ((wanted, wanted), (unwanted, []))
    )
    return learn_topic(examples, definition.keywords, definition.negative_keywords, against)


def basis_of(connection: Connection, topic: int, definition: Definition, settings: Settings) -> str:
    """Changes whenever learning would give another model; empty with nothing to learn from."""
    teachers = [
        (status, row.id, row.sampled_at or min(row.added, settings.expand.seed_pages))
        for status in _SIDES
        for row in _teachers(connection, topic, status)
    ]
    if not (teachers or definition.keywords or definition.negative_keywords):
        return ""
    from quality.lexicon import LEXICON_FILE

    said = repr((dataclasses.astuple(definition), teachers, version("gont")))
    return xxh3_64_hexdigest(said.encode() + LEXICON_FILE.read_bytes())


def store_model(settings: Settings, topic: int, model: "TopicModel | None", basis: str) -> None:
    with writing(open_database(settings)) as connection:
        # A crawler on another machine learns without the indexed pages, so its model is a stopgap.
        basis = "" if settings.index.is_remote else basis
        values = {"model": model and model.to_bytes(), "basis": basis}
        connection.execute(update(topics).filter_by(id=topic).values(values))


_SIDES = Status.ACCEPTED, Status.REJECTED


def _teachers(connection: Connection, topic: int, status: Status) -> Sequence[Teacher]:
    """The sites that a curator chose, the latest decisions first. What `expand` accepts by itself
    teaches nothing, or the topic would drift."""
    members = topic_sites.c
    chosen = (
        select(sites.c.id, sites.c.added, samplings.c.sampled_at)
        .select_from(topic_sites.join(sites).outerjoin(samplings))
        .where(members.topic == topic, members.status == status, members.reason.in_(LASTING))
        .where(samplings.c.sampled_at.is_not(None) | (sites.c.added > 0))
        .order_by(members.decided_at.desc().nulls_last(), members.reason.desc(), sites.c.id)
    )
    return connection.execute(chosen.limit(MOST_EXAMPLES)).all()


def _in_turn(settings: Settings, teachers: Sequence[Teacher]) -> list[SamplePage]:
    """Every site's fullest page, then every site's second, so that no site has the only say."""
    samples = [
        sorted(pages, key=lambda page: -len(page.text) * (1 - page.link_density))
        for pages in pages_of(settings, [row.id for row in teachers])
    ]
    return list(islice(filter(None, chain(*zip_longest(*samples))), MOST_EXAMPLES))
