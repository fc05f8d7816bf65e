"""Runs, and the funnel from fetched to added. Times are ISO 8601 in UTC."""

import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, select, true

from base.errors import GontError
from base.times import spell_if_set, spell_time
from base.urls import site_of, typed_url
from crawler.frontier.tally import RETRYING
from crawler.outcomes import Ending, Outcome, clipped
from database.tables.runs import run_counts, run_urls, runs
from database.tables.sites import sites


@dataclass(frozen=True, slots=True)
class Counts:
    fetched: int
    added: int
    duplicates: int
    refused: int
    failed: int
    unchanged: int
    followed: int
    skipped: int
    retrying: int
    """Those of the failed pages that will be tried again."""


@dataclass(frozen=True, slots=True)
class ReasonCount:
    outcome: str
    reason: str
    pages: int


@dataclass(frozen=True, slots=True)
class SiteCounts(Counts):
    site: str
    reasons: dict[str, int]


@dataclass(frozen=True, slots=True)
class Trap:
    site: str
    pattern: str
    links: int
    """Links that were not followed, or were folded into one URL."""


@dataclass(frozen=True, slots=True)
class Funnel(Counts):
    reasons: list[ReasonCount]
    sites: list[SiteCounts]
    traps: list[Trap]


@dataclass(frozen=True, slots=True)
class RunSummary(Funnel):
    run: int
    kind: str
    topic: str | None
    started: str
    ended: str | None
    seconds: float
    bytes: int
    ending: str
    """An `Ending`, or `running`."""
    note: str | None
    headline: str
    is_stopping: bool


@dataclass(frozen=True, slots=True)
class RunUrl:
    url: str
    outcome: str
    reason: str | None
    links: int
    """If not 0, this many links were dropped from the page at `url`."""


@dataclass(frozen=True, slots=True)
class UrlChoice:
    outcome: str | None = None
    """An `Outcome`, or `fetched`."""
    reason: str | None = None
    site: str | None = None


def run_summary(connection: Connection, number: int) -> RunSummary:
    run = _stored(connection, number)
    found = _funnel(connection, run_counts.c.run == number)
    seconds = round((run.ended_at or min(time.time(), run.alive_until)) - run.started_at, 1)
    ending = run.ending or ("running" if run.alive_until > time.time() else Ending.DIED)
    again = f" ({found.retrying} will be tried again)" * (found.retrying > 0)
    headline = (
        f"Run {run.id} ({ending.replace('_', ' ')}, {seconds:.0f} s): {found.fetched} fetched, "
        f"{found.added} added, {found.duplicates} duplicates, {found.refused} refused, "
        f"{found.failed} failed{again}. {run.note or ''}"
    )
    return RunSummary(
        **{name: getattr(found, name) for name in Funnel.__dataclass_fields__},
        run=run.id,
        kind=run.kind,
        topic=run.topic,
        started=spell_time(run.started_at),
        ended=spell_if_set(run.ended_at),
        seconds=seconds,
        bytes=run.bytes,
        ending=ending,
        note=run.note,
        headline=headline.strip(),
        is_stopping=run.stop_asked and ending == "running",
    )


def recent_runs(
    connection: Connection, limit: int = 20, before: int | None = None
) -> list[RunSummary]:
    """Newest first."""
    older = select(runs.c.id).where(runs.c.id < before if before else true())
    numbers = connection.scalars(older.order_by(runs.c.id.desc()).limit(limit)).all()
    return [run_summary(connection, number) for number in numbers]


def urls_of_run(
    connection: Connection, number: int, choice: UrlChoice, skip: int = 0, limit: int | None = None
) -> tuple[list[RunUrl], int]:
    """Some of the URLs behind a count, in alphabetical order, and how many there are."""
    _stored(connection, number)
    chosen = select(run_urls).filter_by(run=number)
    if choice.outcome == "fetched":
        chosen = chosen.filter_by(fetched=True)
    elif choice.outcome:
        chosen = chosen.filter_by(outcome=clipped(choice.outcome))
    if choice.reason:
        chosen = chosen.filter_by(reason=clipped(choice.reason))
    if choice.site:
        named = select(sites.c.id).filter_by(name=site_of(typed_url(choice.site)))
        chosen = chosen.filter_by(site=named.scalar_subquery())
    total = connection.execute(select(func.count()).select_from(chosen.subquery())).scalar_one()
    rows = connection.execute(chosen.order_by("url", "id").offset(skip).limit(limit))
    return [RunUrl(row.url, row.outcome, row.reason or None, row.links) for row in rows], total


def _stored(connection: Connection, number: int) -> Row[*tuple[Any, ...]]:
    run = connection.execute(select(runs).where(runs.c.id == min(number, 2**31 - 1))).first()
    if run is None:
        raise GontError("unknown_run", f"There is no run {number}. `gont runs` lists them.")
    return run


def funnel(connection: Connection, days: float | None = None) -> Funnel:
    """The sum of the runs that started in the last days, or of all that are kept."""
    recent = select(runs.c.id).where(runs.c.started_at > time.time() - (days or 0) * 86400)
    return _funnel(connection, run_counts.c.run.in_(recent) if days else true())


def _funnel(connection: Connection, which: ColumnElement[bool]) -> Funnel:
    keys = sites.c.name, run_counts.c.outcome, run_counts.c.reason, run_counts.c.trap
    sums = func.sum(run_counts.c.pages), func.sum(run_counts.c.fetched)
    rows = select(*keys, *sums).join_from(run_counts, sites, sites.c.id == run_counts.c.site)
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    site_reasons: defaultdict[str, Counter[str]] = defaultdict(Counter)
    reasons: Counter[tuple[str, str]] = Counter()
    traps = []
    for site, outcome, reason, trap, pages, fetched in connection.execute(
        rows.where(which).group_by(*keys).order_by(*keys)
    ):
        totals[site].update({outcome: int(pages), "fetched": int(fetched)})
        if reason and pages:
            site_reasons[site][reason] += int(pages)
            reasons[outcome, reason] += int(pages)
        if trap:
            traps.append(Trap(site, trap, int(pages)))
    by_site = [
        SiteCounts(*_in_order(counts), site, dict(site_reasons[site].most_common()))
        for site, counts in totals.items()
    ]
    return Funnel(
        *_in_order(sum(totals.values(), Counter())),
        reasons=[ReasonCount(*key, pages) for key, pages in reasons.most_common()],
        sites=sorted(by_site, key=lambda site: -site.fetched),
        traps=traps,
    )


def _in_order(c: Counter[str]) -> tuple[int, int, int, int, int, int, int, int, int]:
    return (
        *(c["fetched"], c[Outcome.ADDED], c[Outcome.DUPLICATE], c[Outcome.REFUSED]),
        *(c[Outcome.FAILED], c[Outcome.UNCHANGED], c[Outcome.FOLLOWED], c[Outcome.SKIPPED]),
        c[RETRYING],
    )
