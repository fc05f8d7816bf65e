"""Writing down a visit. One transaction holds its outcome, its links and its lessons."""

import functools
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Executable, bindparam, case, func, select, update

from base.urls import is_signed, origin_of, site_of
from crawler.frontier import harvests, revisits, tally, traps, troubles, yields
from crawler.frontier.bounds import recent_bounds
from crawler.frontier.choice import set_aside
from crawler.frontier.membership import is_accepted, note_move
from crawler.frontier.priority import LIST_SHAPE, Lead, Link, plain_lead
from crawler.frontier.queue import (
    NO_VALIDATORS,
    UPDATE_URL,
    Route,
    UrlRow,
    enqueue,
    lock_sites,
    requeue,
    rerank,
)
from crawler.frontier.robots_files import stored_robots
from crawler.frontier.visits import Visit
from crawler.manners.pacing import UPDATE_SITE, ensure_site
from crawler.outcomes import Outcome, Reason, State, Via
from database.connect import upsert
from database.tables.frontier import shapes, urls
from database.tables.runs import runs
from database.tables.sites import site_links, sites
from settings.crawl import CrawlSettings

LINEAGE = 3
"""Shapes on a page's route that share the credit for it: say year, month and day."""
SHAPE_MEMORY = 0.8
SITE_MEMORY = 0.9
"""The weight of the past in a running mean of yield."""
UNWANTED_GAIN = 0.1
"""The yield of a text that is new to its site, but is refused or is another site's too."""

_VOUCHING = (Via.SITEMAP, Via.FEED, Via.OAI, Via.ROBOTS, Via.GUESS)

_SEEN_GIST = select(urls.c.id).where(
    urls.c.site == bindparam("site"), urls.c.gist == bindparam("gist")
)
_UPDATE_SHAPE = update(shapes).where(shapes.c.id == bindparam("shape_id"))
_TEACH_SHAPE = _UPDATE_SHAPE.values(
    worth=shapes.c.worth * SHAPE_MEMORY + bindparam("gain", type_=shapes.c.worth.type),
    fruitful=shapes.c.fruitful + bindparam("fruit"),
    barren=(shapes.c.barren + 1) * (1 - bindparam("fruit")),
).returning(shapes.c.cut_at)
_CREDIT_SHAPE = _UPDATE_SHAPE.values(
    worth=shapes.c.worth + (1 - shapes.c.worth) * bindparam("gain", type_=shapes.c.worth.type),
    barren=0,
).returning(shapes.c.cut_at)
_TEACH_SITE = UPDATE_SITE.values(
    worth=sites.c.worth * SITE_MEMORY + bindparam("gain", type_=sites.c.worth.type),
    barren=(sites.c.barren + 1) * (1 - bindparam("fruit")),
)
_COUNT_FOR_SITE = UPDATE_SITE.values(
    fetched=sites.c.fetched + bindparam("requests"),
    added=sites.c.added + bindparam("documents"),
    added_characters=sites.c.added_characters + bindparam("characters"),
)
_COUNT_GOOD_PAGE = _COUNT_FOR_SITE.values(
    trouble=case((troubles.NOT_HARVEST_TROUBLE, None), else_=sites.c.trouble)
)
_STORE_ROW = UPDATE_URL.returning(urls.c.metadata)
_ACCEPTED_AMONG = select(sites.c.name, sites.c.id).where(
    sites.c.name.in_(bindparam("names", expanding=True)), is_accepted(sites.c.id, None)
)


def record(
    connection: Connection, run: int, site: str, row: UrlRow, visit: Visit, settings: CrawlSettings
) -> None:
    if visit.moved_to and row.depth == 0:
        note_move(connection, row.site, visit.moved_to)
    by_site: dict[str, list[Lead]] = {}
    for lead in visit.leads:
        by_site.setdefault(lead.site, []).append(lead)
    ids = {site: row.site}
    if others := [name for name in by_site if name != site][:1000]:
        ids |= dict(connection.execute(_ACCEPTED_AMONG, {"names": others}).all())
    if len(ids) > 1:
        lock_sites(connection, ids.values())

    _count_for_site(connection, row, visit)
    failures = row.failures + 1 if visit.retry else 0
    again_now = 0 < failures < revisits.TRIES_IN_A_RUN
    changed = {row.shape}
    if visit.fetched and not again_now and (row.seen_at is None or visit.outcome == Outcome.ADDED):
        changed |= _learn(connection, row, visit)
    differs = row.visited_at is not None and _differs(connection, row, visit, by_site.get(site, []))
    _store_row(connection, row, _new_row(row, visit, failures, differs, settings))
    for name, number in ids.items():
        touched = _store_leads(connection, run, row, visit, number, by_site.get(name, []))
        rerank(connection, number, touched | changed if number == row.site else touched)
    if row.seen_at is None:
        note_site_links(connection, row.url, visit.outlinks)
    if visit.ends_harvest:
        harvests.note_end(connection, row.url)
        troubles.end_trouble(connection, row.site, ~troubles.NOT_HARVEST_TROUBLE)
    _count_for_run(connection, run, row, visit)


def record_outside(connection: Connection, run: int, url: str, visit: Visit) -> None:
    """Count a page of an operator's own spider, and keep its outcome for `gont why`."""
    site, lead = ensure_site(connection, url), plain_lead(Link(url, via=Via.SPIDER), site_of(url))
    row = connection.execute(select(urls).filter_by(id=lead.id)).first()
    outcome = {"outcome": visit.outcome, "reason": visit.reason, "detail": visit.detail}
    kept: dict[str, Any] = {
        name: visit.columns[name] for name in ("document", "seen_at") if name in visit.columns
    }
    if row is None:
        enqueue(connection, site, [lead], Route(depth=1))
        kept["state"] = State.DONE
    connection.execute(UPDATE_URL, {"url_id": lead.id, "visited_at": time.time()} | outcome | kept)
    _count_for_site(connection, connection.execute(select(urls).filter_by(id=lead.id)).one(), visit)
    tally.count(connection, run, site, visit.outcome, visit.reason, fetched=int(visit.fetched))
    tally.list_url(connection, run, site, url, visit.outcome, visit.reason, visit.fetched)


def postpone(connection: Connection, run: int, row: UrlRow, visit: Visit) -> None:
    """Leave the URL in the queue, and its site alone for the rest of the runs under way."""
    latest = connection.scalar(select(func.max(runs.c.id)))
    connection.execute(UPDATE_SITE, {"site_id": row.site, "skipped_through": latest})
    _count_for_site(connection, row, visit)
    back = {"url_id": row.id, "state": State.QUEUED, "taken_by": None}
    verdict = {"outcome": visit.outcome, "reason": visit.reason, "detail": visit.detail}
    # Another of the site's URLs may be on a scheme or a name that works.
    connection.execute(UPDATE_URL, back | verdict | {"priority": row.priority * 0.8})
    rerank(connection, row.site, [row.shape])
    _count_for_run(connection, run, row, replace(visit, retry=visit.outcome == Outcome.FAILED))


def note_site_links(connection: Connection, page: str, links: Sequence[Link]) -> None:
    """Add a page's links to the graph of sites. Call it once for a page."""
    source = site_of(page)
    first = {site_of(link.url): link for link in reversed(links) if not link.nofollow}
    rows = [
        {"source": source, "target": target, "page": page, "url": link.url, "anchor": link.anchor}
        for target, link in sorted(first.items())
        if target != source
    ]
    if rows:
        connection.execute(_add_site_link(connection), rows)


@functools.lru_cache(1)
def _add_site_link(connection: Connection) -> Executable:
    new = upsert(connection, site_links).values(pages=1)
    return new.on_conflict_do_update(
        index_elements=["source", "target"], set_={"pages": site_links.c.pages + 1}
    )


def _store_row(connection: Connection, row: UrlRow, values: dict[str, Any]) -> None:
    given = connection.scalar(_STORE_ROW, values)
    # A landing page may have described the URL while it was being read.
    if given != values.get("metadata", row.metadata):
        requeue(connection, urls.c.id == row.id, **NO_VALIDATORS)


def _store_leads(
    connection: Connection, run: int, row: UrlRow, visit: Visit, site: int, leads: list[Lead]
) -> set[int]:
    """Gives the shapes to rank again. The worker has applied the page's own robots.txt."""
    for origin in {origin_of(lead.url) for lead in leads} - {origin_of(row.url)}:
        allows, count = stored_robots(connection, origin)[1].allows, len(leads)
        leads = [a for a in leads if not a.url.startswith(f"{origin}/") or allows(a.url)]
        if count > len(leads):
            skipped = Outcome.SKIPPED, Reason.ROBOTS, "", count - len(leads)
            tally.count(connection, run, site, *skipped)
            tally.list_url(connection, run, site, row.url, *skipped[:2], links=skipped[-1])
    touched = set()
    for vouched in (True, False):
        alike = [lead for lead in leads if _vouches(row, lead, site) == vouched]
        touched |= enqueue(connection, site, alike, _route(row, visit, site, vouched))
    if forbidden := [lead.id for lead in leads if lead.is_forbidden]:
        set_aside(connection, run, site, forbidden, Reason.ROBOTS)
    if leads and not (bounds := recent_bounds(connection, site)).is_whole:
        outside = [
            a for a in leads if not bounds.holds(a.url, a.via, a.shape.startswith(LIST_SHAPE))
        ]
        if outside:
            set_aside(connection, run, site, [lead.id for lead in outside], Reason.OUT_OF_BOUNDS)
    return touched


def _count_for_run(connection: Connection, run: int, row: UrlRow, visit: Visit) -> None:
    """A page that is tried again within the run counts once, with its last outcome."""
    failed: dict[tuple[int, int], Visit] = connection.info.setdefault(("failed", run), {})
    for counted, pages in ((failed.get((row.id, row.failures)), -1), (visit, 1)):
        if counted:
            verdict = counted.outcome, counted.reason, "", pages, pages * counted.fetched
            tally.count(connection, run, row.site, *verdict)
            if counted.retry:
                tally.count(connection, run, row.site, tally.RETRYING, None, pages=pages)
    if visit.retry and row.failures + 1 < revisits.TRIES_IN_A_RUN:
        failed[row.id, row.failures + 1] = Visit(
            visit.outcome, visit.reason, fetched=visit.fetched, retry=True
        )
    page = run, row.site, row.url
    tally.list_url(connection, *page, visit.outcome, visit.reason, visit.fetched)
    dropped = Counter[str]()
    for (reason, trap), links in visit.dropped.items():
        tally.count(connection, run, row.site, Outcome.SKIPPED, reason, trap, links)
        dropped[reason] += links
    for reason, links in dropped.items():
        tally.list_url(connection, *page, Outcome.SKIPPED, reason, links=links)


def _count_for_site(connection: Connection, row: UrlRow, visit: Visit) -> None:
    added = visit.outcome == Outcome.ADDED
    kept = visit.outcome in (Outcome.ADDED, Outcome.DUPLICATE)
    is_good = kept or (visit.outcome == Outcome.UNCHANGED and row.document is not None)
    values: dict[str, Any] = {"site_id": row.site, "requests": int(visit.fetched)}
    values |= {"documents": int(added), "characters": visit.characters * added}
    connection.execute(
        _COUNT_GOOD_PAGE if is_good else _COUNT_FOR_SITE, values | visit.site_columns
    )
    if added:
        yields.count_document(connection, row.site, row.url, visit.characters, visit.kept_by)
    if harvests.is_harvest(row.url) and visit.outcome == Outcome.FAILED:
        detail = f"The harvest broke off at {row.url}: {visit.detail}"
        troubles.note_trouble(connection, row.site, Reason.OAI_ERROR, detail)
    elif visit.reason and visit.reason in troubles.TROUBLES:
        troubles.note_trouble(connection, row.site, visit.reason, f"{row.url}: {visit.detail}")


def _learn(connection: Connection, row: UrlRow, visit: Visit) -> set[int]:
    """Update the yields of the page's shape, route and site. Gives the other shapes touched."""
    added = visit.outcome == Outcome.ADDED
    fruit = not visit.stale and (added or _is_new_gist(connection, row.site, visit.gist))
    gain = (1 if added else UNWANTED_GAIN) * fruit
    lesson = {"site_id": row.site, "fruit": int(fruit), "gain": gain * (1 - SITE_MEMORY)}
    connection.execute(_TEACH_SITE, lesson)
    lesson = {"shape_id": row.shape, "fruit": int(fruit), "gain": gain * (1 - SHAPE_MEMORY)}
    cut_at = connection.scalar(_TEACH_SHAPE, lesson)
    if not fruit:
        return set()
    credited = {int(number) for number in row.lineage.split()} - {row.shape}
    cut = [row.shape] if cut_at else []
    for number in credited:
        if connection.scalar(_CREDIT_SHAPE, {"shape_id": number, "gain": gain * 0.05}):
            cut.append(number)
    traps.reopen(connection, cut)
    return credited


def _is_new_gist(connection: Connection, site: int, gist: int | None) -> bool:
    return gist is not None and connection.scalar(_SEEN_GIST, {"site": site, "gist": gist}) is None


def _differs(connection: Connection, row: UrlRow, visit: Visit, leads: Sequence[Lead]) -> bool:
    """Whether the page has changed: in its text, or by a new link."""
    if visit.columns.get("digest") not in (None, row.digest):
        return True
    ids = {lead.id for lead in leads[:1000] if not lead.is_forbidden}
    return connection.execute(select(func.count()).where(urls.c.id.in_(ids))).scalar_one() < len(
        ids
    )


def _new_row(
    row: UrlRow, visit: Visit, failures: int, changed: bool, settings: CrawlSettings
) -> dict[str, Any]:
    now = time.time()
    new: dict[str, Any] = {"url_id": row.id, "state": State.DONE, "taken_by": None}
    new |= {"visited_at": now, "failures": failures}
    # An unchanged page keeps the verdict that it had.
    if visit.outcome != Outcome.UNCHANGED:
        new |= {"outcome": visit.outcome, "reason": visit.reason, "detail": visit.detail}
    if visit.gist is not None:
        new["gist"] = visit.gist
    if 0 < failures < revisits.TRIES_IN_A_RUN:
        new |= {"state": State.QUEUED, "priority": row.priority / 2}
    elif failures:
        new["due_at"] = now + revisits.retry_after_failures(failures, settings)
    elif harvests.is_resumption(row.url) or is_signed(row.url):
        # It expires. The page that gave it will give another.
        new["due_at"] = None
    else:
        seconds = revisits.interval_after(row, visit.outcome, changed, settings)
        new |= {"revisit_seconds": seconds, "due_at": now + seconds}
    return new | visit.columns


def _vouches(row: UrlRow, lead: Lead, site: int) -> bool:
    if lead.via in (Via.REDIRECT, Via.FULL_TEXT):
        return bool(row.vouched)
    return lead.via in _VOUCHING or (row.depth == 0 and row.site == site)


def _route(row: UrlRow, visit: Visit, site: int, vouched: bool) -> Route:
    lineage = list(dict.fromkeys([str(row.shape), *row.lineage.split()]))[:LINEAGE]
    redirected = visit.reason in (Reason.REDIRECT, Reason.SENT_AWAY)
    return Route(
        referrer=row.id,
        depth=row.depth + (not redirected),
        redirects=row.redirects + 1 if redirected else 0,
        lineage=" ".join(lineage) if site == row.site else "",
        vouched=vouched,
    )
