"""Choosing what a run fetches next: the best URL of each of the best sites that are due."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, bindparam, exists, func, select, update

from crawler.frontier import tally, traps
from crawler.frontier.bounds import recent_bounds
from crawler.frontier.membership import is_accepted
from crawler.frontier.priority import LIST_SHAPE
from crawler.frontier.queue import UPDATE_URL, UrlRow, of_site, requeue, rerank
from crawler.frontier.tool_links import is_tool
from crawler.manners.blocks import is_blocked
from crawler.manners.pacing import LEASE_COLUMNS, UPDATE_SITE, Lease
from crawler.outcomes import Outcome, Reason, State, Via
from database.tables.frontier import shapes, urls
from database.tables.sites import sites
from settings.crawl import CrawlSettings

WORTH_WAITING_FOR = 2
"""Under a page budget, a site waits for those whose best URL ranks this many times higher."""
BRIEF_SECONDS = 2
"""It does not wait for one that is slower than this, or than twice the delay."""
PROBE_AFTER = 3
"""Failures in a row after which a page that used to answer is tried."""
WHY_UNWANTED = {
    Reason.ROBOTS: "Links that robots.txt forbids are dropped as they are found.",
    Reason.OUT_OF_BOUNDS: "It is outside the seed's folder or the site's patterns.",
    Reason.TOOL_LINK: "Links to edit, history and sign-in pages are dropped.",
}
_RIVALS = 30
_SET_ASIDE_AT_ONCE = 500
_STALE_SECONDS_A_PAGE = 0.0002
_FLOOR_THRIFT = 20
"""Counting the rivals' URLs takes longer as they grow, so its result lasts this many times that."""

_BEST_SHAPE = (
    select(shapes)
    .where(shapes.c.site == bindparam("site"), shapes.c.rank.is_not(None))
    .order_by(shapes.c.rank.desc())
    .limit(1)
)
_BEST_URL = (
    select(urls)
    .where(urls.c.shape == bindparam("shape"), urls.c.state == State.QUEUED)
    .order_by(urls.c.priority.desc())
    .limit(1)
)
_IN_HAND = select(exists().where(urls.c.taken_by > 0, urls.c.site == bindparam("site")))


@dataclass(frozen=True, slots=True)
class Taken:
    """A URL that is this run's until it is recorded, with the lease for its first request."""

    row: UrlRow
    lease: Lease
    is_probe: bool = False
    """The page used to answer, and is asked for only to see whether the site still does."""


class UrlChooser:
    def __init__(self, run: int, topic: int | None, settings: CrawlSettings) -> None:
        self._run, self._topic, self._settings = run, topic, settings
        self._open = is_accepted(sites.c.id, topic) & ~is_blocked(sites.c.name)
        self._wanted = sites.c.rank.is_not(None) & (sites.c.skipped_through < run) & self._open
        self._floor, self._floor_until = 0.0, 0.0
        free = sites.c.leased_by.is_(None) & (sites.c.rank >= bindparam("floor"))
        self._due = (
            select(*LEASE_COLUMNS, sites.c.barren)
            .where(self._wanted, free, sites.c.next_at <= bindparam("now"))
            .order_by(sites.c.rank.desc())
            .limit(bindparam("most"))
            .with_for_update(skip_locked=True, key_share=True, of=sites)
        )
        soon = self._wanted & (sites.c.next_at <= bindparam("latest"))
        self._soonest = select(func.min(sites.c.next_at)).where(soon, free)
        # Another run's page may bring new links, or come back to the queue if that run dies.
        in_hand = exists().where(urls.c.taken_by > 0, is_accepted(urls.c.site, topic))
        self._any_left = select(in_hand | exists().where(soon))

    def wake_due(self, connection: Connection, everything: bool) -> None:
        """Queue the revisits. Only a run's start does, so that every run comes to an end."""
        traps.pardon_old(connection)
        due = urls.c.due_at.is_not(None) if everything else urls.c.due_at <= time.time()
        ours = is_accepted(urls.c.site, self._topic)
        requeue(connection, due & (urls.c.state == State.DONE) & ours)

    def take(self, connection: Connection, most: int, pages_left: int | None) -> list[Taken]:
        now = time.time()
        if pages_left is not None and now >= self._floor_until:
            self._floor = self._find_floor(connection, pages_left)
            lasts = min(_FLOOR_THRIFT * (time.time() - now), pages_left * _STALE_SECONDS_A_PAGE)
            self._floor_until = now + lasts
        taken = []
        bounds = {"now": now, "most": most, "floor": self._floor}
        for site in connection.execute(self._due, bounds).all():
            lease = {"site_id": site.id, "leased_by": self._run, "leased_at": now}
            if sound := _sound_url(connection, site):
                connection.execute(UPDATE_SITE, lease)
                taken.append(Taken(sound, Lease.of(site), is_probe=True))
                continue
            if url := self._best_url(connection, site):
                mine = {"url_id": url.id, "state": State.TAKEN, "taken_by": self._run}
                connection.execute(UPDATE_URL, mine)
                connection.execute(UPDATE_SITE, lease)
                taken.append(Taken(url, Lease.of(site)))
            rerank(connection, site.id, [url.shape] if url else [])
        return taken

    def next_chance(self, connection: Connection) -> float | None:
        """When a site may next be due; None if nothing is left that this run would wait for."""
        now = time.time()
        bounds = {"latest": now + self._settings.longest_wait, "floor": self._floor}
        if (moment := connection.scalar(self._soonest, bounds)) is not None:
            return float(moment)
        return now + BRIEF_SECONDS if connection.scalar(self._any_left, bounds) else None

    def _best_url(self, connection: Connection, site: UrlRow) -> UrlRow | None:
        while shape := connection.execute(_BEST_SHAPE, {"site": site.id}).first():
            if url := connection.execute(_BEST_URL, {"shape": shape.id}).first():
                # A guess goes last, and a page that is still being read may bring links.
                if url.via == Via.GUESS and connection.scalar(_IN_HAND, {"site": site.id}):
                    return None
                if reason := _why_unwanted(connection, shape, url):
                    set_aside(connection, self._run, site.id, [url.id], reason)
                    rerank(connection, site.id, [shape.id])
                    continue
                limit = traps.allowance(shape, url, site.barren, self._settings)
                if url.visited_at or shape.barren < limit:
                    return url
                pages = traps.cut(connection, self._run, shape, url, limit)
                skipped = Outcome.SKIPPED, Reason.TRAP, shape.shape, pages
                tally.count(connection, self._run, site.id, *skipped)
            rerank(connection, site.id, [shape.id])
        return None

    def _find_floor(self, connection: Connection, pages_left: int) -> float:
        """The rank under which a page would use up budget that better sites can soon fill."""
        rivals = select(sites.c.id, sites.c.rank).where(self._wanted, self._brisk())
        for site in connection.execute(rivals.order_by(sites.c.rank.desc()).limit(_RIVALS)).all():
            its_shapes = select(shapes.c.id).where(shapes.c.site == site.id, shapes.c.rank > 0)
            queued = select(urls.c.id).where(urls.c.shape.in_(its_shapes))
            enough = queued.where(urls.c.state == State.QUEUED).limit(pages_left).subquery()
            pages_left -= connection.execute(select(func.count()).select_from(enough)).scalar_one()
            if pages_left <= 0:
                return float(site.rank / WORTH_WAITING_FOR)
        return 0

    def _brisk(self) -> ColumnElement[bool]:
        now, brief = time.time(), max(BRIEF_SECONDS, 2 * self._settings.delay)
        prompt = sites.c.leased_by.is_(None) | (sites.c.leased_at > now - brief)
        return prompt & (sites.c.next_at - sites.c.last_at <= brief)


def set_aside(
    connection: Connection, run: int, site: int, ids: Sequence[int], reason: Reason
) -> None:
    """Take URLs out of the queue. Those out of bounds come back if the bounds change."""
    verdict = {"outcome": Outcome.SKIPPED, "reason": reason, "detail": WHY_UNWANTED[reason]}
    queued = update(urls).filter_by(state=State.QUEUED).values(state=State.CUT, **verdict)
    found: list[str] = []
    for start in range(0, len(ids), _SET_ASIDE_AT_ONCE):
        some = urls.c.id.in_(ids[start : start + _SET_ASIDE_AT_ONCE])
        found += connection.scalars(queued.where(some).returning(urls.c.url))
    tally.list_skipped(connection, run, site, found, reason)
    if pages := len(found):
        tally.count(connection, run, site, Outcome.SKIPPED, reason, pages=pages)


def _why_unwanted(connection: Connection, shape: UrlRow, url: UrlRow) -> Reason | None:
    """For URLs that were queued under other bounds, or by an earlier version."""
    is_list = shape.shape.startswith(LIST_SHAPE)
    if not recent_bounds(connection, url.site).holds(url.url, url.via, is_list):
        return Reason.OUT_OF_BOUNDS
    is_link = url.via in (Via.LINK, Via.FEED, Via.REDIRECT) and url.document is None
    return Reason.TOOL_LINK if is_link and is_tool(url.url) else None


def _sound_url(connection: Connection, site: UrlRow) -> UrlRow | None:
    """Broken links must not put a working site to rest: a good answer ends its run of failures."""
    if site.failures < PROBE_AFTER or (site.failures - PROBE_AFTER) % 2:
        return None
    answered = urls.c.seen_at.is_not(None) & (urls.c.failures == 0) & (urls.c.via != Via.FULL_TEXT)
    sound = select(urls).where(of_site(site.id), urls.c.state == State.DONE, answered)
    return connection.execute(sound.limit(1)).first()
