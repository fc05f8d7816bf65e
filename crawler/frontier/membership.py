"""Topics, and the sites that they have accepted. Only accepted sites are crawled."""

import time
import unicodedata
from enum import StrEnum

from sqlalchemy import ColumnElement, Connection, exists, func, select

from base.errors import GontError
from base.urls import site_of, url_id
from crawler.frontier.priority import Link, plain_lead
from crawler.frontier.queue import NO_VALIDATORS, Route, enqueue, of_site, requeue, rerank
from crawler.frontier.services import is_service
from crawler.manners.pacing import ensure_site
from crawler.outcomes import Outcome, Reason, State, Via, clipped
from database.connect import upsert
from database.tables.frontier import urls
from database.tables.sites import sites
from database.tables.topics import catalogs, is_active, seed_urls, topic_sites, topics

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
    MOVED = "moved"
    """A seed now redirects there for good. The site waits for a curator."""
    CLEAR = "clear"
    DOUBTFUL = "doubtful"
    OUTSIDE = "outside_community"
    OFF_TOPIC = "off_topic"
    UNWANTED = "unwanted_text"
    UNREAD = "unread"


LASTING = (Ground.SEED, Ground.CATALOG, Ground.CURATOR)
ACCEPTS = (topic_sites.c.status == Status.ACCEPTED) & is_active(topic_sites.c.topic)
"""A row of `topic_sites` that has its site crawled."""


def ensure_topic(connection: Connection, name: str) -> int:
    """Makes it, unless the name is another topic's in another letter case."""
    if connection.scalar(select(topics.c.id).filter_by(name=clipped(_spelling(name)))) is None:
        row = {"name": require_free_name(connection, name), "created_at": time.time()}
        connection.execute(upsert(connection, topics).values(row).on_conflict_do_nothing())
    return active_topic(connection, name)


def require_free_name(connection: Connection, name: str, apart_from: int | None = None) -> str:
    name = _spelling(name)
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        message = f"A topic's name is 1 to {LONGEST_NAME} printable characters."
        raise GontError("bad_topic", message)
    if taken := topic_like(connection, name, apart_from):
        raise GontError("topic_exists", f"There is already a topic “{taken}”.")
    return name


def topic_like(connection: Connection, name: str, apart_from: int | None = None) -> str | None:
    """The topic that has this name in any letter case."""
    others = connection.scalars(select(topics.c.name).where(topics.c.id != apart_from)).all()
    wanted = _spelling(name).casefold().split()
    return next((other for other in others if other.casefold().split() == wanted), None)


def active_topic(connection: Connection, name: str) -> int:
    number = find_topic(connection, name)
    if connection.scalar(select(topics.c.retired_at).filter_by(id=number)):
        raise GontError("topic_retired", f"The topic “{name}” is retired. Bring it back first.")
    return number


def find_topic(connection: Connection, name: str) -> int:
    number = connection.scalar(select(topics.c.id).where(topics.c.name == clipped(_spelling(name))))
    if number is None:
        known = ", ".join(connection.scalars(select(topics.c.name).order_by(topics.c.name)))
        advice = f"The topics are: {known}." if known else "`gont seeds add TOPIC URL` makes one."
        raise GontError("unknown_topic", f"There is no topic {name!r}. {advice}")
    return int(number)


def accept_site(
    connection: Connection,
    topic: int,
    url: str,
    ground: Ground = Ground.SEED,
    folder: str | None = None,
) -> int:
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
        new = upsert(connection, seed_urls).values(folder=folder, **row)
        # A list that names the seed again does not undo a curator's choice of a folder.
        chosen = {"folder": func.coalesce(new.excluded.folder, seed_urls.c.folder)}
        connection.execute(new.on_conflict_do_update(index_elements=["topic", "id"], set_=chosen))
    review_bounds(connection, site)
    lead = plain_lead(Link(url, via=Via.SEED), site_of(url))
    rerank(connection, site, enqueue(connection, site, [lead], Route()))
    as_seed = {"via": Via.SEED, "referrer": None, "depth": 0, "priority": lead.priority}
    requeue(connection, (urls.c.id == lead.id) & (urls.c.state != State.TAKEN), url=url, **as_seed)
    if not was_accepted:
        judge_again_where(connection, urls.c.site == site)
    return site


def is_banned(connection: Connection, topic: int, site: int) -> bool:
    """Whether a curator has rejected the site."""
    ban = {"status": Status.REJECTED, "reason": Ground.CURATOR, "topic": topic, "site": site}
    return connection.scalar(select(topic_sites.c.site).filter_by(**ban)) is not None


def judge_again(connection: Connection, topic: int) -> None:
    """Have the next crawl fetch the pages that were refused. Call it when a policy has changed."""
    judge_again_where(connection, is_accepted(urls.c.site, topic))


def judge_again_where_genre(connection: Connection, site: int) -> None:
    judge_again_where(connection, (urls.c.site == site) & (urls.c.reason == "genre"))


def review_bounds(connection: Connection, site: int) -> None:
    """Queue again what was outside the site's bounds. What still is will be set aside again."""
    outside = of_site(site) & (urls.c.state == State.CUT) & (urls.c.reason == Reason.OUT_OF_BOUNDS)
    requeue(connection, outside, outcome=None, reason=None, detail=None)


def note_move(connection: Connection, site: int, url: str) -> None:
    """A seed redirects to another site for good. Domains get sold, so a curator must look first."""
    if is_service(url) or (new_site := ensure_site(connection, url)) == site:
        return
    accepting = select(topic_sites.c.topic).filter_by(site=site, status=Status.ACCEPTED)
    waiting = {"status": Status.PENDING, "reason": Ground.MOVED, "url": url}
    undecided = topic_sites.c.reason.not_in(LASTING) & (topic_sites.c.status != Status.ACCEPTED)
    for topic in connection.scalars(accepting).all():
        row = {"topic": topic, "site": new_site, "seed": False, "added_at": time.time()}
        new = upsert(connection, topic_sites).values(**row, **waiting)
        connection.execute(
            new.on_conflict_do_update(
                index_elements=["topic", "site"], set_=waiting, where=undecided
            )
        )


def start_urls(connection: Connection, topic: str | None) -> list[str]:
    """A URL on each accepted site and each catalog of a topic, or of all."""
    named = {} if topic is None else {"topic": active_topic(connection, topic)}
    accepted = select(topic_sites.c.url).filter_by(**named).where(ACCEPTS)
    listing = select(catalogs.c.url).filter_by(**named).where(is_active(catalogs.c.topic))
    return list(connection.scalars(accepted.union(listing)))


def is_accepted(site: ColumnElement[int] | int, topic: int | None) -> ColumnElement[bool]:
    """By this topic, or by any."""
    member = exists().where(topic_sites.c.site == site, ACCEPTS)
    return member if topic is None else member.where(topic_sites.c.topic == topic)


def site_standing(connection: Connection, name: str) -> tuple[list[str], float, float]:
    """The topics that accept a site, how many of its pages were judged, and how many were good."""
    accepting = select(topics.c.name).select_from(topics.join(topic_sites).join(sites))
    wanted = sites.c.name == name, ACCEPTS
    names = connection.scalars(accepting.where(*wanted)).all()
    history = select(sites.c.judged, sites.c.judged_good).filter_by(name=name)
    judged, good = connection.execute(history).first() or (0, 0)
    return list(names), judged, good


def judge_again_where(connection: Connection, where: ColumnElement[bool]) -> None:
    # Only a text that was read and judged has a gist, and the index on it spares a full scan.
    refused = urls.c.gist.is_not(None) & (urls.c.outcome == Outcome.REFUSED)
    refused &= urls.c.reason != Reason.LISTING
    requeue(connection, where & refused & (urls.c.state == State.DONE), **NO_VALIDATORS)


def _spelling(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip())
