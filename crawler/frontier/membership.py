"""Topics, and the sites that they have accepted. Only accepted sites are crawled."""

import time
import unicodedata
from enum import StrEnum

from sqlalchemy import ColumnElement, Connection, exists, select

from base.errors import GontError
from base.urls import site_of, url_id
from crawler.frontier.priority import Link, plain_lead
from crawler.frontier.queue import Route, enqueue, requeue, rerank
from crawler.manners.pacing import ensure_site
from crawler.outcomes import Outcome, State, Via, clipped
from database.connect import upsert
from database.tables.frontier import urls
from database.tables.topics import seed_urls, topic_sites, topics

LONGEST_NAME = 200


class Status(StrEnum):
    ACCEPTED = "accepted"
    PENDING = "pending"
    REJECTED = "rejected"


class Ground(StrEnum):
    """Why a site has its status. The first three are a curator's doing, and last."""

    SEED = "seed"
    CATALOG = "catalog"
    CURATOR = "curator"
    CLEAR = "clear"
    DOUBTFUL = "doubtful"
    OUTSIDE = "outside_community"
    OFF_TOPIC = "off_topic"
    UNWANTED = "unwanted_text"
    UNREAD = "unread"


LASTING = (Ground.SEED, Ground.CATALOG, Ground.CURATOR)


def ensure_topic(connection: Connection, name: str) -> int:
    name = _spelling(name)
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        message = f"A topic's name is 1 to {LONGEST_NAME} printable characters."
        raise GontError("bad_topic", message)
    new = upsert(connection, topics).values(name=name, created_at=time.time())
    connection.execute(new.on_conflict_do_nothing())
    return find_topic(connection, name)


def find_topic(connection: Connection, name: str) -> int:
    number = connection.scalar(select(topics.c.id).where(topics.c.name == clipped(_spelling(name))))
    if number is None:
        known = ", ".join(connection.scalars(select(topics.c.name).order_by(topics.c.name)))
        advice = f"The topics are: {known}." if known else "`gont seeds add TOPIC URL` makes one."
        raise GontError("unknown_topic", f"There is no topic {name!r}. {advice}")
    return int(number)


def accept_site(connection: Connection, topic: int, url: str, ground: Ground = Ground.SEED) -> int:
    """Accept the site of a tidy URL, and start its crawl there. A seed stays a seed."""
    site, seed = ensure_site(connection, url), ground in (Ground.SEED, Ground.CATALOG)
    was_accepted = connection.scalar(select(is_accepted(site, topic)))
    changes = {"status": Status.ACCEPTED, "reason": ground, "seed": seed, "url": url}
    new = upsert(connection, topic_sites).values(topic=topic, site=site, added_at=time.time())
    connection.execute(
        new.values(changes).on_conflict_do_update(
            index_elements=["topic", "site"], set_=changes, where=~topic_sites.c.seed
        )
    )
    if seed:
        row = {"topic": topic, "id": url_id(url), "site": site, "url": url}
        connection.execute(upsert(connection, seed_urls).on_conflict_do_nothing(), row)
    lead = plain_lead(Link(url, via=Via.SEED), site_of(url))
    rerank(connection, site, enqueue(connection, site, [lead], Route()))
    as_seed = {"via": Via.SEED, "referrer": None, "depth": 0, "priority": lead.priority}
    requeue(connection, (urls.c.id == lead.id) & (urls.c.state != State.TAKEN), url=url, **as_seed)
    if not was_accepted:
        judge_again_where(connection, urls.c.site == site)
    return site


def judge_again(connection: Connection, topic: int) -> None:
    """Have the next crawl fetch the pages that were refused. Call it when a policy has changed."""
    judge_again_where(connection, is_accepted(urls.c.site, topic))


def move_seed(connection: Connection, site: int, url: str) -> None:
    """A seed that redirects to another site has moved there, unless a curator rejected that."""
    new_site = ensure_site(connection, url)
    members = select(topic_sites).where(topic_sites.c.site.in_((site, new_site)))
    rows = connection.execute(members).all()
    settled = {row.topic for row in rows if row.site == new_site and row.reason in LASTING}
    for row in rows:
        if row.site == site and row.status == Status.ACCEPTED and row.topic not in settled:
            accept_site(connection, row.topic, url, Ground(row.reason))


def is_accepted(site: ColumnElement[int] | int, topic: int | None) -> ColumnElement[bool]:
    """By this topic, or by any."""
    member = exists().where(topic_sites.c.site == site, topic_sites.c.status == Status.ACCEPTED)
    return member if topic is None else member.where(topic_sites.c.topic == topic)


def topics_of(connection: Connection, site: int) -> list[str]:
    accepting = select(topics.c.name).join(topic_sites).where(topic_sites.c.site == site)
    return list(connection.scalars(accepting.where(topic_sites.c.status == Status.ACCEPTED)))


def judge_again_where(connection: Connection, where: ColumnElement[bool]) -> None:
    # Only a text that was read and judged has a gist, and the index on it spares a full scan.
    refused = urls.c.gist.is_not(None) & (urls.c.outcome == Outcome.REFUSED)
    forget = dict.fromkeys(("digest", "etag", "last_modified"))
    requeue(connection, where & refused & (urls.c.state == State.DONE), **forget)


def _spelling(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip())
