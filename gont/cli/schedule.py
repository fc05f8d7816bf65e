"""`schedule`: when `serve` expands and crawls a topic."""

from dataclasses import asdict
from typing import Annotated

import typer

from gont.cli.common import Data, Json, print_json, print_result, print_table, say, settings_for
from gont.cli.crawl import MaxBytes, MaxPages, MaxTime

group = typer.Typer(help="Have `serve` expand and crawl topics at set times.", no_args_is_help=True)
app = typer.Typer()
app.add_typer(group, name="schedule")

Id = Annotated[int, typer.Argument(metavar="ID", min=1, max=2**31 - 1)]


@group.command()
def add(
    topic: str,
    cron: Annotated[str, typer.Argument(help='Five fields in quotes, such as "30 2 * * *".')],
    zone: Annotated[
        str, typer.Option("--zone", "--timezone", "--tz", help="Such as Europe/Moscow.")
    ] = "UTC",
    max_pages: MaxPages = None,
    max_time: MaxTime = None,
    max_bytes: MaxBytes = None,
    expand: Annotated[bool, typer.Option(help="Look for new sites before each crawl.")] = True,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Store a cron line for a topic. Adding the same line again changes its budgets."""
    from crawler.jobs.budget import Budget
    from crawler.jobs.schedules import add_schedule
    from database.connect import open_database, writing

    budget = Budget.typed(max_pages, max_time, max_bytes)
    with writing(open_database(settings_for(data))) as connection:
        added = add_schedule(connection, topic, cron, zone, budget, expand, replace=True)
    line = f"Schedule {added.id} ({added.zone}) is next due at {added.next}. `gont serve` runs it."
    print_result(as_json, line, asdict(added))


@group.command()
def edit(
    number: Id,
    cron: Annotated[str | None, typer.Option(help='Such as "30 2 * * *".')] = None,
    zone: Annotated[str | None, typer.Option(help="Such as Europe/Moscow.")] = None,
    max_pages: MaxPages = None,
    max_time: MaxTime = None,
    max_bytes: MaxBytes = None,
    expand: Annotated[bool | None, typer.Option(help="Look for new sites first.")] = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Change what is named, and keep the rest."""
    from crawler.jobs.budget import Budget
    from crawler.jobs.schedules import edit_schedule, find_schedule
    from database.connect import open_database, writing

    named = Budget.typed(max_pages, max_time, max_bytes)
    with writing(open_database(settings_for(data))) as connection:
        old = find_schedule(connection, number)
        budget, expand = named.over(Budget.stored(old)), old.expand if expand is None else expand
        new = edit_schedule(connection, number, cron or old.cron, zone or old.zone, budget, expand)
    print_result(as_json, f"Schedule {number} is next due at {new.next}.", asdict(new))


@group.command()
def run(number: Id, data: Data = None, as_json: Json = False) -> None:
    """Have `serve` run a schedule now."""
    from crawler.jobs.schedules import run_now
    from database.connect import open_database, writing

    with writing(open_database(settings_for(data))) as connection:
        job = run_now(connection, number)
    print_result(as_json, f"`gont serve` runs schedule {number} now.", asdict(job))


@group.command("list")
def show(data: Data = None, as_json: Json = False) -> None:
    """List the schedules, with the next time and the last result of each."""
    from crawler.jobs.schedules import list_schedules
    from database.connect import open_database

    with open_database(settings_for(data)).connect() as connection:
        found = [asdict(schedule) for schedule in list_schedules(connection)]
    if as_json:
        for schedule in found:
            print_json(schedule)
    elif found:
        names = [name for name in found[0] if name != "job"]
        rows = ([schedule[name] for name in names] for schedule in found)
        print_table([name.replace("_", " ") for name in names], rows)
    else:
        say('There is no schedule. `gont schedule add TOPIC "30 2 * * *"` makes one.')


@group.command()
def remove(
    number: Id,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Remove a schedule, and stop its run if there is one."""
    from crawler.jobs.schedules import remove_schedule
    from database.connect import open_database, writing

    with writing(open_database(settings_for(data))) as connection:
        remove_schedule(connection, number)
    print_result(as_json, f"Schedule {number} is removed.", {"id": number, "removed": True})
