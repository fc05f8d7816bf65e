"""Runs, and the funnel from fetched to added. Times are ISO 8601 in UTC."""

import time
from collections import Counter, defaultdict
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, func, select, true

from base.errors import GontError
from base.times import spell_if_set, spell_time
from crawler.frontier.tally import RETRYING
from crawler.outcomes import Ending, Outcome
from database.tables.runs import run_counts, runs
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


def run_summary(connection: Connection, number: int) -> RunSummary:
    run = connection.execute(select(runs).where(runs.c.id == min(number, 2**31 - 1))).first()
    if run is None:
        raise GontError("unknown_run", f"There is no run {number}. `gont runs` lists them.")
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
    )


def recent_runs(connection: Connection, limit: int = 20) -> list[RunSummary]:
    """Newest first."""
    numbers = connection.scalars(select(runs.c.id).order_by(runs.c.id.desc()).limit(limit)).all()
    return [run_summary(connection, number) for number in numbers]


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
