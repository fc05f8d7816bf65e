"""From the seeds and the sites that link to them, along the links between sites."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Literal

from sqlalchemy import Connection, select

from base.urls import hash_id, site_of
from crawler.expansion.sampling import SiteSampler, SiteVisit
from crawler.frontier import tally
from crawler.frontier.bounds import Bounds, bounds_by_topic
from crawler.frontier.membership import LASTING, Ground, Status, note_move
from crawler.frontier.record import note_site_links
from crawler.frontier.services import is_service
from crawler.frontier.troubles import TROUBLES, end_trouble, note_trouble
from crawler.graph.links import links_at
from crawler.jobs.runs import Run
from crawler.outcomes import Outcome
from crawler.topics.members import members_of
from crawler.topics.samples import store_sample
from database.connect import upsert
from database.tables.sites import site_links, sites
from database.tables.topics import sample_pages, samplings, seed_urls, topic_sites

BACKLINK_SHARE = 0.25
"""Of `expand.max_sites`. A popular seed has more backlinks than an expansion has room for."""
_MOST_MOVES = 3

Level = dict[str, list[str]]
"""Sites, each with the URLs that lead into it."""


@dataclass(slots=True)
class WalkProgress:
    planned: int = 0
    visited: int = 0
    """Sites, among them those whose recent sample was used again."""
    fetched: int = 0
    thinned: int = 0
    left_out: set[str] = field(default_factory=set)
    """Sites within reach that `expand.max_sites` had no room for."""


class Walk:
    def __init__(
        self, run: Run, topic: int, revisit: bool, show: Callable[[WalkProgress], None]
    ) -> None:
        self.progress = WalkProgress()
        self.met: set[str] = set()
        self.last_level: list[str] = []
        self.waiting: deque[SiteSampler] = deque()
        """The present level's sites that have yet to be started."""
        self._run, self._settings = run, run.settings.expand
        self._topic, self._revisit, self._show = topic, revisit, show
        self._room = self._settings.max_sites
        self._chosen: set[str] = set()
        self._listed: set[str] = set()
        self._entries: Level = defaultdict(list)

    async def first_level(self) -> Level:
        starts, self._listed, banned = await self._run.sql.call(_starts, self._topic)
        self._chosen = set(starts)
        self.met = banned | self._chosen
        backlinks = await self._run.sql.call(_neighbours, "target", starts)
        return starts | self._choose(backlinks, int(self._settings.max_sites * BACKLINK_SHARE))

    async def level_after(self, sites: Collection[str]) -> Level:
        """The new sites that these link to."""
        return self._choose(await self._run.sql.call(_neighbours, "source", sites), self._room)

    async def begin(self, level: Level) -> None:
        self.last_level = []
        self.progress.planned += len(level)
        for site, entries in level.items():
            await self._add(site, entries, moves=0)

    async def finish(self, sampler: SiteSampler) -> None:
        """Store a sample. A site that has moved is followed at once: that is no step away."""
        if retry := sampler.at_other_root():
            self.waiting.appendleft(retry)
            return
        visit, is_chosen = sampler.result(), sampler.site in self._chosen
        await self._run.sql.call(_record, self._run.id, self._topic, visit, is_chosen)
        self.progress.fetched += visit.fetched
        self.progress.thinned += visit.thinned
        for links in visit.outlinks.values():
            for link in links:
                if len(known := self._entries[site_of(link.url)]) < self._settings.site_pages:
                    known.append(link.url)
        url = visit.sample.moved_to
        is_new = url and not is_service(url) and site_of(url) not in self.met
        if url and is_new and sampler.moves + 1 < _MOST_MOVES:
            self.met.add(site_of(url))
            self.progress.planned += 1
            await self._add(site_of(url), [url], sampler.moves + 1)
        self._count_visited()

    async def _add(self, site: str, entries: list[str], moves: int) -> None:
        self.last_level.append(site)
        is_chosen, call = site in self._chosen, self._run.sql.call
        since = time.time() - self._settings.sample_days * 86400
        # The curator's own few sites are always read anew, and a catalog's thousand are not.
        afresh = self._revisit or (is_chosen and site not in self._listed)
        if not afresh and await call(_reuse, self._topic, site, since):
            self._count_visited()
            return
        bounds = await call(_bounds, self._topic, site) if is_chosen else None
        self.waiting.append(SiteSampler(self._settings, site, entries, bounds, moves))

    def _count_visited(self) -> None:
        self.progress.visited += 1
        self._show(self.progress)

    def _choose(self, neighbours: dict[str, dict[str, str]], most: int) -> Level:
        """Those with the most links to or from the level before go first."""
        new = [name for name in neighbours if name not in self.met]
        new.sort(key=lambda name: (-len(neighbours[name]), hash_id(name)))
        self.progress.left_out.update(new[most:])
        self._room -= len(new[:most])
        self.met.update(new[:most])
        self.progress.left_out.difference_update(new[:most])
        return {
            name: sorted(
                {*filter(None, neighbours[name].values()), *self._entries[name]}, key=hash_id
            )
            for name in new[:most]
        }


def _bounds(connection: Connection, topic: int, name: str) -> Bounds:
    site = connection.execute(select(sites.c.id).filter_by(name=name)).scalar_one()
    return bounds_by_topic(connection, site).get(topic, Bounds())


def _starts(connection: Connection, topic: int) -> tuple[Level, set[str], set[str]]:
    """The sites to start from, those of them that a catalog listed, and the rejected ones."""
    members = members_of(connection, topic)
    starts = {
        m.name: [m.url] for m in members if m.status == Status.ACCEPTED and m.reason in LASTING
    }
    for url in connection.scalars(select(seed_urls.c.url).filter_by(topic=topic).order_by("url")):
        starts.get(site_of(url), []).append(url)
    listed = {m.name for m in members if m.reason == Ground.CATALOG}
    return starts, listed, {m.name for m in members if m.is_banned}


def _neighbours(
    connection: Connection, end: Literal["source", "target"], level: Collection[str]
) -> dict[str, dict[str, str]]:
    """The sites at the other end of the level's links, with a URL on each for each neighbour."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for source, target, page, url in links_at(connection, end, level):
        ours, theirs, entry = (source, target, url) if end == "source" else (target, source, page)
        if not is_service(entry or f"http://{theirs}/"):
            found[theirs].setdefault(ours, entry)
    return found


def _reuse(connection: Connection, topic: int, name: str, since: float) -> bool:
    """Whether the site has a good sample from since then. If so, it joins the topic."""
    recent = samplings.c.sampled_at > since, samplings.c.trouble.is_(None), sites.c.name == name
    pages = select(sites.c.id, sample_pages.c.url).select_from(
        sites.join(samplings).join(sample_pages)
    )
    if row := connection.execute(pages.where(*recent).order_by(sample_pages.c.place)).first():
        _join(connection, topic, row.id, row.url)
    return row is not None


def _record(
    connection: Connection, run: int, topic: int, visit: SiteVisit, is_chosen: bool
) -> None:
    site = store_sample(connection, visit.sample)
    _join(connection, topic, site, visit.sample.url)
    # A page may be seen many times, so only a link to a new site is counted.
    known = select(site_links.c.target).filter_by(source=site_of(visit.sample.url))
    linked = set(connection.scalars(known))
    for page, links in visit.outlinks.items():
        note_site_links(connection, page, [a for a in links if site_of(a.url) not in linked])
    if is_chosen and visit.sample.moved_to and visit.has_moved_for_good:
        note_move(connection, site, visit.sample.moved_to)
    if visit.sample.pages:
        end_trouble(connection, site, sites.c.fetched == 0)
    elif visit.fault in TROUBLES:
        note_trouble(connection, site, visit.fault, visit.sample.trouble or "")
    if pages := visit.fetched:
        tally.count(connection, run, site, Outcome.FOLLOWED, "sampled", pages=pages, fetched=pages)
        for page in visit.outlinks:
            tally.list_url(connection, run, site, page, Outcome.FOLLOWED, "sampled", fetched=True)
    else:
        tally.list_url(connection, run, site, visit.sample.url, Outcome.FAILED, Ground.UNREAD)
        tally.count(connection, run, site, Outcome.FAILED, Ground.UNREAD)


def _join(connection: Connection, topic: int, site: int, url: str) -> None:
    """It is not in the queue until it has been scored."""
    row = {"topic": topic, "site": site, "url": url, "added_at": time.time(), "seed": False}
    new = upsert(connection, topic_sites).values(
        status=Status.REJECTED, reason=Ground.UNREAD, **row
    )
    undecided = topic_sites.c.reason.not_in(LASTING)
    connection.execute(
        new.on_conflict_do_update(
            index_elements=["topic", "site"], set_={"url": url}, where=undecided
        )
    )
