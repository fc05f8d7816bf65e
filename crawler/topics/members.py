"""A topic's sites as they are stored, and scoring them again."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from sqlalchemy import Connection, select, update

from base.urls import site_of
from crawler.frontier.bounds import start_of
from crawler.frontier.membership import LASTING, Ground, Status, accept_site
from crawler.frontier.priority import Link, plain_lead
from crawler.frontier.queue import Route, enqueue, rerank
from crawler.graph.components import SiteGraph
from crawler.graph.links import batches, graph_among
from crawler.topics.samples import pages_of
from database.connect import open_database, writing
from database.tables.sites import sites
from database.tables.topics import sample_pages, topic_sites
from settings.load import Settings

if TYPE_CHECKING:
    from crawler.topics.scoring import Fit
    from quality.judge import Policy

_SITES_A_COMMIT = 200


@dataclass(frozen=True, slots=True)
class Member:
    id: int
    name: str
    url: str
    status: Status
    reason: Ground
    seed: bool
    content_score: float | None
    score: float | None

    @property
    def root(self) -> str:
        return start_of(self.url)

    @property
    def is_banned(self) -> bool:
        return self.status == Status.REJECTED and self.reason in LASTING


@dataclass(frozen=True, slots=True)
class Assessment:
    member: Member
    fit: "Fit"
    score: float | None
    in_community: bool
    status: Status
    reason: Ground


def members_of(connection: Connection, topic: int) -> list[Member]:
    held = topic_sites.c
    columns = held.site, sites.c.name, held.url, held.status, held.reason, held.seed
    rows = select(*columns, held.content_score, held.score).join_from(topic_sites, sites)
    return [
        Member(site, name, url, Status(status), Ground(reason), *rest)
        for site, name, url, status, reason, *rest in connection.execute(
            rows.where(held.topic == topic).order_by(sites.c.name)
        )
    ]


def graph_of(connection: Connection, members: Collection[Member]) -> SiteGraph:
    """A site that the curator rejected ties nobody to the community."""
    return graph_among(connection, [member.name for member in members if not member.is_banned])


class Assessor:
    """Scores a topic's sites under one policy, reading each site's pages once. Stores nothing."""

    def __init__(self, settings: Settings, topic: int, policy: "Policy") -> None:
        self._settings, self._topic, self._policy = settings, topic, policy
        self._fits: dict[int, Fit] = {}

    def assess(self, only: Status | None = None) -> list[Assessment]:
        from crawler.topics.scoring import fit_of, standing, with_neighbours

        with open_database(self._settings).connect() as connection:
            members = members_of(connection, self._topic)
            graph = graph_of(connection, members)
        chosen = [member for member in members if only in (None, member.status)]
        unread = [member.id for member in chosen if member.id not in self._fits]
        for site, pages in zip(unread, pages_of(self._settings, unread), strict=True):
            self._fits[site] = fit_of(pages, self._policy)
        content = {member.name: member.content_score for member in members}
        content |= {member.name: self._fits[member.id].score for member in chosen}
        scores = with_neighbours({k: v for k, v in content.items() if v is not None}, graph)
        community = graph.community(member.name for member in members if member.seed)
        found = []
        for member in chosen:
            facts = self._fits[member.id], scores.get(member.name), member.name in community
            lasts = member.reason in (*LASTING, Ground.MOVED)
            earned = (member.status, member.reason) if lasts else standing(*facts, member.status)
            found.append(Assessment(member, *facts, *earned))
        return found


def store_assessments(settings: Settings, topic: int, found: Sequence[Assessment]) -> None:
    for batch in batches(found, _SITES_A_COMMIT):
        with writing(open_database(settings)) as connection:
            for one in batch:
                _store(connection, topic, one)


def start_crawling(connection: Connection, topic: int, url: str, ground: Ground) -> int:
    """Accept a site. Its sampled pages are queued too, as its front page may lead nowhere."""
    site = accept_site(connection, topic, url, ground)
    sampled = connection.scalars(select(sample_pages.c.url).filter_by(site=site))
    leads = [plain_lead(Link(page), site_of(url)) for page in sampled]
    rerank(connection, site, enqueue(connection, site, leads, Route(depth=1)))
    return site


def _store(connection: Connection, topic: int, one: Assessment) -> None:
    member, fit = one.member, one.fit
    row = update(topic_sites).filter_by(topic=topic, site=member.id)
    scores = {"content_score": fit.score, "score": one.score, "in_community": one.in_community}
    evidence = {"keywords": fit.keywords, "pages": list(map(asdict, fit.pages))}
    connection.execute(row.values(scores | evidence))
    # A curator may have decided since the site was read.
    undecided = row.where(topic_sites.c.reason.not_in(LASTING))
    if (one.status, one.reason) == (member.status, member.reason):
        return
    if one.status != Status.ACCEPTED:
        connection.execute(undecided.values(status=one.status, reason=one.reason))
    elif connection.execute(undecided.values(reason=one.reason)).rowcount:
        start_crawling(connection, topic, member.root, one.reason)
