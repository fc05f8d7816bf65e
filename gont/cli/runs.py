"""`runs`: listing runs, stopping them, and the limits on those that curators start."""

from dataclasses import asdict
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from gont.cli.common import Data, Json, print_json, print_result, print_table, say, settings_for
from gont.cli.crawl import COUNTS, MaxBytes, MaxPages, MaxTime, print_summary


class _ShowsByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        is_named = args and args[0] in (*self.commands, "--help")
        return super().parse_args(ctx, args if is_named else ["show", *args])


group = typer.Typer(
    cls=_ShowsByDefault, help="List, show and stop runs. `runs N` is `runs show N`."
)
app = typer.Typer()
app.add_typer(group, name="runs")


@group.command()
def show(
    run: Annotated[int | None, typer.Argument(min=1, help="Show this run in full.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10**6, help="How many to list.")] = 20,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """List the latest crawls and expansions, or show one by site and by reason."""
    from crawler.reports.runs import recent_runs, run_summary
    from database.connect import open_database

    with open_database(settings_for(data)).connect() as connection:
        if run is not None:
            print_summary(run_summary(connection, run), as_json)
            return
        found = recent_runs(connection, limit)
    if as_json:
        for summary in found:
            print_json(asdict(summary))
    else:
        columns = ("run", "kind", "topic", "started", "seconds", "ending", *COUNTS)
        print_table(columns, ([getattr(summary, name) for name in columns] for summary in found))


@group.command()
def stop(
    run: Annotated[int | None, typer.Argument(min=1, help="By default, all that run.")] = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Stop a crawl or an expansion, whoever started it. Its schedule stays."""
    from crawler.jobs.queue import stop_runs
    from database.connect import open_database, writing

    with writing(open_database(settings_for(data))) as connection:
        stopped = stop_runs(connection, run)
    for number in stopped:
        print_result(as_json, f"Run {number} stops in a few seconds.", {"run": number})
    if not (stopped or as_json):
        say("Nothing is running.")


@group.command()
def urls(
    run: Annotated[int, typer.Argument(min=1)],
    outcome: Annotated[str | None, typer.Option(help="Such as added, refused or fetched.")] = None,
    reason: str | None = None,
    site: str | None = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """List the URLs behind a run's counts."""
    from crawler.reports.runs import UrlChoice, urls_of_run
    from database.connect import open_database

    with open_database(settings_for(data)).connect() as connection:
        found, _ = urls_of_run(connection, run, UrlChoice(outcome, reason, site))
    if as_json:
        for one in found:
            print_json(asdict(one))
    else:
        rows = ((one.outcome, one.reason, one.links or "", one.url) for one in found)
        print_table(("outcome", "reason", "links dropped", "URL"), rows)


@group.command()
def limits(
    max_pages: MaxPages = None,
    max_time: MaxTime = None,
    max_bytes: MaxBytes = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Show or change the limits of a curator's "Find sites" and "Crawl now"."""
    from crawler.jobs import on_demand
    from crawler.jobs.budget import Budget
    from database.connect import open_database, writing

    named = Budget.typed(max_pages, max_time, max_bytes)
    with writing(open_database(settings_for(data))) as connection:
        budget = named.over(on_demand.limits(connection))
        if named != Budget():
            on_demand.set_limits(connection, budget)
    line = ", ".join(f"{name}: {value or 'no limit'}" for name, value in asdict(budget).items())
    print_result(as_json, line, budget.columns)
