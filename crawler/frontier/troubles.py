"""What is wrong with a site, and since when."""

import time

from sqlalchemy import ColumnElement, Connection, case, exists, func, select, update

from base.urls import site_of
from crawler.frontier.queue import of_site
from crawler.outcomes import Reason, clipped
from database.tables.frontier import urls
from database.tables.runs import run_counts
from database.tables.sites import sites

TROUBLES = (
    *(Reason.ROBOTS_UNREACHABLE, Reason.PRIVATE_ADDRESS, Reason.TLS, Reason.DNS, Reason.TIMEOUT),
    *(Reason.CONNECTION, Reason.SERVER_ERROR, Reason.RATE_LIMITED, Reason.FORBIDDEN),
    *(Reason.SOFT_404, Reason.CHALLENGE, Reason.LOGIN_WALL, Reason.NO_CONTACT),
    *(Reason.NEEDS_SCRIPTS, Reason.NEEDS_COOKIES, Reason.PARKED, Reason.SENT_AWAY),
    *(Reason.BAD_REDIRECT, Reason.OAI_ERROR),
)
"""One such page puts its site in trouble, until the next good page."""
_SAY_LITTLE = (Reason.LISTING, Reason.URL_LIST, Reason.REDIRECT, Reason.OUT_OF_BOUNDS)
NOT_HARVEST_TROUBLE = sites.c.trouble.is_distinct_from(Reason.OAI_ERROR)
"""A harvest that broke off is mended only by a whole one, however many pages are good."""


def note_trouble(connection: Connection, site: int, reason: str, detail: str) -> None:
    since = case((sites.c.trouble.is_(None), time.time()), else_=sites.c.trouble_at)
    values = {"trouble": reason, "trouble_detail": clipped(detail, 1000), "trouble_at": since}
    connection.execute(update(sites).filter_by(id=site).where(NOT_HARVEST_TROUBLE).values(values))


def end_trouble(connection: Connection, site: int, which: ColumnElement[bool]) -> None:
    connection.execute(update(sites).filter_by(id=site).where(which).values(trouble=None))


def note_barren_sites(connection: Connection, run: int) -> None:
    """Put in trouble each site that this run has finished, and that has never given a document."""
    finished = select(sites.c.id, sites.c.name).where(
        sites.c.id.in_(select(run_counts.c.site).filter_by(run=run)),
        *(sites.c.added == 0, sites.c.rank.is_(None), sites.c.trouble.is_(None)),
    )
    for site, name in connection.execute(finished).all():
        gave = exists().where(of_site(site), urls.c.document.is_not(None))
        if not connection.scalar(select(gave)) and (cause := _cause(connection, site, name)):
            note_trouble(connection, site, *cause)


def _cause(connection: Connection, site: int, name: str) -> tuple[str, str] | None:
    """The commonest reason that tells something, with one URL that had it."""
    settled = of_site(site), urls.c.reason.is_not(None), urls.c.reason != Reason.WRONG_GUESS
    counted = select(urls.c.reason, func.count()).where(*settled).group_by(urls.c.reason)
    counts = {reason: int(count) for reason, count in connection.execute(counted)}
    if not counts:
        return None
    reason = max(
        counts, key=lambda one: (one not in _SAY_LITTLE, one != Reason.REDIRECT, counts[one])
    )
    example = (
        select(urls).where(*settled, urls.c.reason == reason).order_by(urls.c.redirects.desc())
    )
    row = connection.execute(example.limit(1)).one()
    if reason != Reason.REDIRECT:
        share = f"{counts[reason]} of its {sum(counts.values())} URLs"
        return reason, f"It has given no document. {share} ended like {row.url}: {row.detail}"
    if site_of(row.detail) == name:
        return Reason.BAD_REDIRECT, f"Its redirects go in a loop: {row.url} leads to {row.detail}"
    return (
        Reason.MOVED,
        f"{row.url} leads to {row.detail}. That site is crawled once it is accepted.",
    )
