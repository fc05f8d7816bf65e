"""A topic's sites with the evidence on each, and the curator's decisions."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from urllib.parse import unquote

from sqlalchemy import Connection, delete, select, update

from base.errors import GontError
from base.url_keys import url_key
from base.urls import origin_of, site_of
from crawler.frontier.bounds import WHOLE_SITE, automatic_folder
from crawler.frontier.membership import Ground, Status, active_topic, find_topic
from crawler.graph.components import Edge
from crawler.graph.links import graph_among, links_at
from crawler.manners.pacing import ensure_site
from crawler.seeds.addresses import require_address
from crawler.topics.members import Assessor, start_crawling, store_assessments
from crawler.topics.policy import topic_policy
from crawler.topics.samples import PageScore
from database.connect import open_database, upsert, writing
from database.tables.sites import sites
from database.tables.topics import samplings, seed_urls, site_matches, topic_sites
from settings.load import Settings

SHOWN_LINKS = 20
_DECIDED = ("status", "reason", "seed", "in_community", "decided_at")


@dataclass(frozen=True, slots=True)
class Site:
    url: str
    """Its root."""
    site: str
    score: float
    """0 if there is nothing to score it by."""
    content_score: float | None
    """By its pages alone; `score` also has the say of the sites that it is linked with."""
    in_community: bool
    status: Status
    reason: Ground
    seed: bool
    keywords: Sequence[str]
    pages: Sequence[PageScore]
    in_links: int
    linked_from: Sequence[str]
    """The first few: the topic's seeds, then its other sites by score, then strangers."""
    listed_on: str | None
    trouble: str | None
    """Why the last expansion read no text."""
    fetched: int
    added: int
    """The documents that it gave and this topic wanted."""
    added_characters: int
    matched_checks: int
    folders: Sequence[str] = ()
    """Empty if the whole site is crawled."""
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()


class Order(StrEnum):
    """Names from A to Z, and figures from the largest."""

    SCORE = "score"
    SITE = "site"
    ADDED = "added"
    MATCHES = "matched_checks"
    LINKS = "in_links"


@dataclass(frozen=True, slots=True)
class Picture:
    sites: Sequence[Site]
    links: Sequence[Edge]


def list_sites(settings: Settings, topic: str, status: str | None = None) -> list[Site]:
    """Best first. The review queue is the status `pending`."""
    if status not in (None, *Status):
        raise GontError("bad_status", f"A site's status is one of: {', '.join(Status)}.")
    with open_database(settings).connect() as connection:
        return _sites(connection, find_topic(connection, topic), status)


def search_sites(found: Sequence[Site], words: str = "", order: Order = Order.SCORE) -> list[Site]:
    """Those that have each word in their address, their keywords or their pages' titles."""

    def text(site: Site) -> str:
        titles = (page.title for page in site.pages)
        return " ".join((url_key(site.url), site.site, *site.keywords, *titles)).casefold()

    wanted = [
        url_key(w).partition("/")[0] if "/" in w else unquote(w) for w in words.casefold().split()
    ]
    matching = [site for site in found if all(word in text(site) for word in wanted)]
    if order is Order.SITE:
        return sorted(matching, key=lambda site: url_key(site.url))
    return sorted(matching, key=lambda site: -getattr(site, order))


def site_graph(settings: Settings, topic: str) -> Picture:
    found = list_sites(settings, topic)
    with open_database(settings).connect() as connection:
        return Picture(found, graph_among(connection, [site.site for site in found]).edges())


def decide(settings: Settings, topic: str, typed: Sequence[str], accept: bool) -> list[Site]:
    """The decision lasts and teaches the topic. The queue is reordered, and nothing else moves.

    A site that no expansion has met may be named too.
    """
    urls = [require_address(text) for text in typed]
    with writing(open_database(settings)) as connection:
        number = active_topic(connection, topic)
        for url in urls:
            _decide(connection, number, url, accept)
    return _after_decision(settings, topic, number, urls)


def undo(settings: Settings, topic: str, typed: Sequence[str]) -> list[Site]:
    """Put each site back as it was before the last decision on it."""
    urls = [require_address(text) for text in typed]
    with writing(open_database(settings)) as connection:
        number = active_topic(connection, topic)
        for url in urls:
            key = {"topic": number, "site": ensure_site(connection, url)}
            before = connection.scalar(select(topic_sites.c.before).filter_by(**key))
            if before is None:
                raise GontError("nothing_to_undo", f"There is no decision on {url} to undo.")
            restore = update(topic_sites).values(before | {"before": None})
            connection.execute((restore if before else delete(topic_sites)).filter_by(**key))
    return _after_decision(settings, topic, number, urls)


def _after_decision(settings: Settings, topic: str, number: int, urls: list[str]) -> list[Site]:
    waiting = Assessor(settings, number, topic_policy(settings, topic)).assess(Status.PENDING)
    kept = [replace(one, status=one.member.status, reason=one.member.reason) for one in waiting]
    store_assessments(settings, number, kept)
    names = set(map(site_of, urls))
    return [site for site in list_sites(settings, topic) if site.site in names]


def _decide(connection: Connection, topic: int, url: str, accept: bool) -> None:
    key = {"topic": topic, "site": ensure_site(connection, url)}
    row = connection.execute(select(topic_sites).filter_by(**key)).first()
    # A bare host does not say which scheme answered.
    url, ground = row.url if row else url, Ground.CURATOR
    if accept:
        # A rejected seed keeps its addresses, so that it is a seed again when it is accepted.
        if row and connection.scalar(select(seed_urls.c.id).filter_by(**key).limit(1)) is not None:
            ground = Ground.CATALOG if row.listed_on else Ground.SEED
        start_crawling(connection, topic, url, ground)
    else:
        ban = {"status": Status.REJECTED, "reason": ground, "seed": False, "in_community": False}
        new = upsert(connection, topic_sites).values(url=url, added_at=time.time(), **key, **ban)
        connection.execute(new.on_conflict_do_update(index_elements=list(key), set_=ban))
    status = Status.ACCEPTED if accept else Status.REJECTED
    # The same decision again leaves the way back as it is.
    if not (row and row.before is not None and row.status == status):
        before = {name: getattr(row, name) for name in _DECIDED} if row else {}
        decided = {"decided_at": time.time(), "before": before}
        connection.execute(update(topic_sites).filter_by(**key).values(decided))


def _sites(connection: Connection, topic: int, status: str | None) -> list[Site]:
    yields = sites.c.name, sites.c.fetched
    known = topic_sites.join(sites).outerjoin(samplings)
    rows = connection.execute(
        select(topic_sites, *yields, samplings.c.trouble, site_matches.c.checks)
        .select_from(known.outerjoin(site_matches, site_matches.c.name == sites.c.name))
        .where(topic_sites.c.topic == topic)
        .order_by(topic_sites.c.score.desc().nulls_last(), sites.c.name)
    ).all()
    places = {row.name: (not row.seed, place) for place, row in enumerate(rows)}
    rows = [row for row in rows if status in (None, row.status)]
    sources: dict[str, set[str]] = defaultdict(set)
    for source, target, *_ in links_at(connection, "target", [row.name for row in rows]):
        sources[target].add(source)

    folders: dict[int, set[str]] = defaultdict(set)
    for seed in connection.execute(select(seed_urls).filter_by(topic=topic)):
        folders[seed.site].add(seed.folder or automatic_folder(seed.url))

    def closeness(name: str) -> tuple[tuple[bool, int], str]:
        return places.get(name, (True, len(places))), name

    return [
        Site(
            url=f"{origin_of(row.url)}/",
            site=row.name,
            score=round(row.score or 0.0, 4),
            content_score=row.content_score and round(row.content_score, 4),
            in_community=row.in_community,
            status=Status(row.status),
            reason=Ground(row.reason),
            seed=row.seed,
            keywords=row.keywords,
            pages=[PageScore(**page) for page in row.pages],
            in_links=len(sources[row.name]),
            linked_from=sorted(sources[row.name], key=closeness)[:SHOWN_LINKS],
            listed_on=row.listed_on,
            trouble=row.trouble,
            fetched=row.fetched,
            added=row.added,
            added_characters=row.added_characters,
            matched_checks=row.checks or 0,
            folders=[] if WHOLE_SITE in folders[row.site] else sorted(folders[row.site]),
            include=row.include,
            exclude=row.exclude,
        )
        for row in rows
    ]
