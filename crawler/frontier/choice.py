"""Choosing what a run fetches next: the best URL of each of the best sites that are due."""

import time
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, bindparam, exists, func, select

from crawler.frontier import tally, traps
from crawler.frontier.membership import is_accepted
from crawler.frontier.queue import UPDATE_URL, UrlRow, requeue, rerank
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
_RIVALS = 30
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


class Chooser:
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
            if url := self._best_url(connection, site):
                mine = {"url_id": url.id, "state": State.TAKEN, "taken_by": self._run}
                connection.execute(UPDATE_URL, mine)
                lease = {"site_id": site.id, "leased_by": self._run, "leased_at": now}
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
                limit = traps.allowance(shape, url, site.barren, self._settings)
                if url.visited_at or shape.barren < limit:
                    return url
                pages = traps.cut(connection, shape, url, limit)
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
