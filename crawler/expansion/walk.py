"""From the seeds and the sites that link to them, along the links between sites."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from sqlalchemy import Connection, select

from base.urls import hash_id, site_of
from crawler.expansion.looking import for_each
from crawler.expansion.sampling import Visit, visit_site
from crawler.frontier import tally
from crawler.frontier.membership import LASTING, Ground, Status, move_seed
from crawler.frontier.record import note_site_links
from crawler.graph.links import links_at
from crawler.outcomes import Outcome
from crawler.parsing.link_noise import is_service
from crawler.topics.members import members_of
from crawler.topics.samples import store_sample
from database.connect import upsert
from database.tables.sites import site_links, sites
from database.tables.topics import sample_pages, samplings, seed_urls, topic_sites

if TYPE_CHECKING:
    from crawler.manners.fetcher import Fetcher

BACKLINK_SHARE = 0.25
"""Of `expand.max_sites`. A popular seed has more backlinks than an expansion has room for."""
_MOST_MOVES = 3

Entries = dict[str, list[str]]
"""Sites, each with the URLs that lead into it."""


@dataclass(slots=True)
class Progress:
    planned: int = 0
    visited: int = 0
    """Sites, among them those whose recent sample was used again."""
    fetched: int = 0
    thinned: int = 0
    left_out: set[str] = field(default_factory=set)
    """Sites within reach that `expand.max_sites` had no room for."""


class Walk:
    def __init__(self, topic: int, revisit: bool, show: Callable[[Progress], None]) -> None:
        self.progress = Progress()
        self._topic, self._revisit, self._show = topic, revisit, show
        self._room = 0
        self.met: set[str] = set()
        self._chosen: set[str] = set()
        self._listed: set[str] = set()
        self._entries: Entries = defaultdict(list)

    async def from_seeds(self, fetcher: "Fetcher") -> None:
        settings, call = fetcher.run.settings.expand, fetcher.run.ledger.call
        starts, self._listed, banned = await call(_starts, self._topic)
        self._chosen, self._room = set(starts), settings.max_sites
        self.met = banned | self._chosen
        backlinks = await call(_neighbours, "target", starts)
        level = starts | self._choose(backlinks, int(settings.max_sites * BACKLINK_SHARE))
        visited = await self._visit_all(fetcher, level)
        for _ in range(settings.depth):
            visited = await self.step_from(fetcher, visited)

    async def step_from(self, fetcher: "Fetcher", sites: Collection[str]) -> list[str]:
        """Visit the new sites that these link to, and name them."""
        neighbours = await fetcher.run.ledger.call(_neighbours, "source", sites)
        return await self._visit_all(fetcher, self._choose(neighbours, self._room))

    def _choose(self, neighbours: dict[str, dict[str, str]], most: int) -> Entries:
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

    async def _visit_all(self, fetcher: "Fetcher", level: Entries) -> list[str]:
        """A site that has moved is followed at once: that is no step away from the seeds."""
        visited: list[str] = []
        moved: Entries = {}

        async def visit(site: str) -> None:
            if (url := await self._visit(fetcher, site, level[site])) and not is_service(url):
                if site in self._chosen:
                    self._chosen.add(site_of(url))
                moved[site_of(url)] = [url]
            self.progress.visited += 1
            self._show(self.progress)

        for _ in range(_MOST_MOVES):
            self.progress.planned += len(level)
            await for_each(level, visit, min(len(level), fetcher.run.settings.crawl.connections))
            visited += level
            level = {site: urls for site, urls in moved.items() if site not in self.met}
            self.met.update(level)
        return visited

    async def _visit(self, fetcher: "Fetcher", site: str, entries: list[str]) -> str | None:
        """Gives the URL that the site has moved to."""
        run, is_chosen = fetcher.run, site in self._chosen
        since = time.time() - run.settings.expand.sample_days * 86400
        # The curator's own few sites are always read anew, and a catalog's thousand are not.
        afresh = self._revisit or (is_chosen and site not in self._listed)
        if not afresh and await run.ledger.call(_reuse, self._topic, site, since):
            return None
        visit = await visit_site(fetcher, site, entries, is_chosen)
        await run.ledger.call(_record, run.id, self._topic, visit, is_chosen)
        self.progress.fetched += visit.fetched
        self.progress.thinned += visit.thinned
        for links in visit.outlinks.values():
            for link in links:
                if len(known := self._entries[site_of(link.url)]) < run.settings.expand.site_pages:
                    known.append(link.url)
        return visit.sample.moved_to


def _starts(connection: Connection, topic: int) -> tuple[Entries, set[str], set[str]]:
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


def _record(connection: Connection, run: int, topic: int, visit: Visit, is_chosen: bool) -> None:
    site = store_sample(connection, visit.sample)
    _join(connection, topic, site, visit.sample.url)
    # A page may be seen many times, so only a link to a new site is counted.
    known = select(site_links.c.target).filter_by(source=site_of(visit.sample.url))
    linked = set(connection.scalars(known))
    for page, links in visit.outlinks.items():
        note_site_links(connection, page, [a for a in links if site_of(a.url) not in linked])
    if is_chosen and visit.sample.moved_to and not is_service(visit.sample.moved_to):
        move_seed(connection, site, visit.sample.moved_to)
    if pages := visit.fetched:
        tally.count(connection, run, site, Outcome.FOLLOWED, "sampled", pages=pages, fetched=pages)
    else:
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
