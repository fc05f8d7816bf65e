"""Shapes of URL that go on without bringing new text are cut off.

A page is *fruitful* if its text is new to its site. That ends the *barren* streak of its own shape
and of the shapes on its route, so listings last for as long as they lead somewhere.
"""

import time
from collections.abc import Collection

from sqlalchemy import Connection, select, update

from crawler.frontier import tally
from crawler.frontier.queue import UrlRow, requeue
from crawler.outcomes import Outcome, Reason, State
from database.tables.frontier import shapes, urls
from settings.crawl import CrawlSettings

MOST_EARNED = 60
"""A shape is allowed one more barren page for each fruitful one that it has had, up to this."""
VOUCHED_FACTOR = 10
BARREN_SITE_FACTOR = 2
BARREN_SITE_ALLOWANCE = 3
BARREN_SITE_DEPTH = 4
PARDON_SECONDS = 7 * 86400


def allowance(shape: UrlRow, url: UrlRow, site_barren: int, settings: CrawlSettings) -> int:
    """The barren streak of its shape at which a new URL is no longer worth a request."""
    if url.vouched:
        return VOUCHED_FACTOR * settings.trap_pages
    if site_barren >= BARREN_SITE_FACTOR * settings.trap_pages and not shape.fruitful:
        # A trap that keeps making new shapes shows only in the streak of the whole site.
        return 0 if url.depth >= BARREN_SITE_DEPTH else BARREN_SITE_ALLOWANCE
    return settings.trap_pages + min(int(shape.fruitful), MOST_EARNED)


def cut(connection: Connection, run: int, shape: UrlRow, url: UrlRow, limit: int) -> int:
    """Set aside this URL and those of its shape that have no better claim; say how many."""
    unvisited = (urls.c.state == State.QUEUED) & urls.c.visited_at.is_(None)
    alike = update(urls).where(urls.c.shape == shape.id, unvisited, urls.c.vouched == url.vouched)
    if not limit:
        alike = alike.where(urls.c.depth >= url.depth)
    detail = f"{shape.barren} pages like {shape.shape} in a row had no new text, limit {limit}"
    verdict = {"outcome": Outcome.SKIPPED, "reason": Reason.TRAP, "detail": detail}
    connection.execute(update(shapes).where(shapes.c.id == shape.id).values(cut_at=time.time()))
    cutting = alike.values(state=State.CUT, **verdict).returning(urls.c.url)
    found = connection.scalars(cutting).all()
    tally.list_skipped(connection, run, url.site, found, Reason.TRAP)
    return len(found)


def reopen(connection: Connection, shape_ids: Collection[int]) -> None:
    for number in shape_ids:
        set_aside = (
            (urls.c.shape == number) & (urls.c.state == State.CUT) & (urls.c.reason == Reason.TRAP)
        )
        requeue(connection, set_aside, outcome=None, reason=None, detail=None)
        connection.execute(
            update(shapes).where(shapes.c.id == number).values(cut_at=None, barren=0)
        )


def pardon_old(connection: Connection) -> None:
    """Try cut shapes again now and then, in case a run of bad pages only looked like a trap."""
    old = select(shapes.c.id).where(shapes.c.cut_at < time.time() - PARDON_SECONDS)
    reopen(connection, connection.scalars(old).all())
