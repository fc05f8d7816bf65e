"""`crawl` and `why`."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from gont.cli.common import Data, Json, plain, print_json, print_table, say, settings_for, warn

if TYPE_CHECKING:
    from crawler.dispatch import CrawlProgress
    from crawler.reports.runs import RunSummary

app = typer.Typer()

MaxPages = Annotated[
    int | None, typer.Option(min=0, max=10**15, help="Stop after asking for this many URLs.")
]
MaxTime = Annotated[
    str | None,
    typer.Option("--max-time", "--max-seconds", help="Stop after this long: 90, 45m, 2h."),
]
MaxBytes = Annotated[str | None, typer.Option(help="Stop after this much: 5000000, 500MB, 2GiB.")]

INTERRUPTED = 130
SHOWN_SITES = 30
LOG_LINE_SECONDS = 60
COUNTS = ("fetched", "added", "duplicates", "refused", "failed")


@app.command()
def crawl(
    topic: Annotated[str | None, typer.Argument(help="By default, every topic.")] = None,
    max_pages: MaxPages = None,
    max_time: MaxTime = None,
    max_bytes: MaxBytes = None,
    revisit: Annotated[bool, typer.Option("--revisit", help="Take known pages as due.")] = False,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Fetch and index what is due on the accepted sites, then exit."""
    from crawler.jobs.budget import Budget
    from crawler.outcomes import Ending
    from crawler.parsing.warm import warm_pool

    settings, budget = settings_for(data), Budget.typed(max_pages, max_time, max_bytes)
    with warm_pool(settings) as workers, _progress_display(budget.pages) as show:
        # The workers warm up on another core while this process is still importing.
        from crawler.crawl import crawl

        summary = crawl(settings, topic, budget, revisit, show, workers)
    print_summary(summary, as_json)
    if summary.ending == Ending.INTERRUPTED:
        raise typer.Exit(INTERRUPTED)


@app.command()
def why(url: str, data: Data = None, as_json: Json = False) -> None:
    """Say how a URL was found and what became of it."""
    from crawler.reports.why import explain

    story = explain(settings_for(data), url)
    if as_json:
        print_json(asdict(story))
        return
    say(story.url)
    for line in story.explanation:
        say(line)
    if story.route:
        steps = ((step.via, step.url, step.anchor) for step in story.route)
        print_table(("found by", "URL", "anchor"), steps, title="Route")


def print_summary(summary: "RunSummary", as_json: bool) -> None:
    if as_json:
        print_json(asdict(summary))
        return
    if summary.sites:
        rows = [
            [site.site, *(getattr(site, name) for name in COUNTS), _listed(site.reasons)]
            for site in summary.sites[:SHOWN_SITES]
        ]
        print_table(("site", *COUNTS, "reasons"), rows, title="By site")
        if len(summary.sites) > SHOWN_SITES:
            say(f"`gont runs {summary.run} --json` lists all {len(summary.sites)} sites.")
    if summary.reasons:
        counts = ((count.outcome, count.reason, count.pages) for count in summary.reasons)
        print_table(("outcome", "reason", "URLs"), counts, title="By reason")
    if summary.traps:
        traps = ((trap.site, trap.pattern, trap.links) for trap in summary.traps)
        print_table(("site", "trap", "links dropped"), traps, title="Traps")
    say(summary.headline)


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.items())


@contextmanager
def _progress_display(total: int | None) -> Iterator[Callable[["CrawlProgress"], None]]:
    """A live line on a terminal; elsewhere, a line now and then."""
    if not sys.stderr.isatty():
        shown_at = time.monotonic()

        def log(progress: "CrawlProgress") -> None:
            nonlocal shown_at
            if time.monotonic() > shown_at + LOG_LINE_SECONDS:
                shown_at = time.monotonic()
                warn(f"fetched {progress.fetched}, {_listed(progress.outcomes)}")

        yield log
        return
    from rich import progress as bars
    from rich.console import Console

    text = bars.TextColumn("{task.description}", markup=False)
    columns = bars.BarColumn(12), bars.TimeElapsedColumn(), text
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as display:
        task = display.add_task("starting", total=total)

        def show(progress: "CrawlProgress") -> None:
            line = f"fetched {progress.fetched}, {_listed(progress.outcomes)}  {progress.url[:60]}"
            display.update(task, completed=progress.fetched, description=plain(line))

        yield show
