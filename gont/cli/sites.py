"""`sites`: the operator's commands. Other modules add theirs to `group`."""

from dataclasses import asdict
from typing import Annotated

import typer

from base.errors import GontError
from gont.cli.common import Data, Json, print_json, print_table, say, settings_for

group = typer.Typer(help="List, block and review sites.", invoke_without_command=True)
app = typer.Typer()
app.add_typer(group, name="sites")

Host = Annotated[str, typer.Argument(metavar="HOST", help="A host name, or any URL on it.")]


@group.callback()
def overview(
    context: typer.Context,
    trouble: Annotated[bool, typer.Option("--trouble", help="Only those in trouble.")] = False,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Without a command, list the accepted and the blocked sites."""
    if context.invoked_subcommand:
        if data is not None or as_json:
            raise GontError("bad_usage", "Give --data and --json after the arguments.")
        return
    from crawler.reports.sites import known_sites, sites_in_trouble
    from database.connect import open_database

    with open_database(settings_for(data)).connect() as connection:
        found = sites_in_trouble(connection) if trouble else known_sites(connection)
    if as_json:
        for site in found:
            print_json(asdict(site))
        return
    print_table(
        ("site", "topics", "fetched", "added", "trouble", "since", "detail"),
        (
            (s.site, ", ".join(s.topics), s.fetched, s.added, s.trouble, s.since, s.detail)
            for s in found
        ),
    )


@group.command()
def block(
    host: Host,
    reason: Annotated[str, typer.Option(help="A note for the next operator.")] = "",
    yes: Annotated[
        bool, typer.Option("--yes", help="Needed for a whole zone, such as ru.")
    ] = False,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Stop all requests to a host and its subdomains, in running crawls too."""
    from crawler.manners import blocks
    from database.connect import open_database, writing

    try:
        with writing(open_database(settings_for(data))) as connection:
            name = blocks.block(connection, host, reason, whole_zone=yes)
    except GontError as error:
        advice = " Add --yes." * (error.code == "not_confirmed")
        raise GontError(error.code, error.message + advice) from None
    if as_json:
        print_json({"site": name, "blocked": True})
    else:
        say(f"{name} is blocked. Its documents stay in the index; `gont withdraw` hides them.")


@group.command()
def unblock(host: Host, data: Data = None, as_json: Json = False) -> None:
    """Lift a block."""
    from crawler.manners import blocks
    from database.connect import open_database, writing

    with writing(open_database(settings_for(data))) as connection:
        name = blocks.unblock(connection, host)
    if as_json:
        print_json({"site": name, "blocked": False})
    else:
        say(f"{name} is no longer blocked.")


@group.command()
def log(
    host: Host,
    limit: Annotated[int, typer.Option(min=1, max=10**9, help="The latest so many.")] = 1000,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Show what was asked of a host, when, how fast and under which robots.txt."""
    from crawler.reports.sites import site_log
    from database.connect import open_database

    with open_database(settings_for(data)).connect() as connection:
        found = site_log(connection, host, limit)
    if as_json:
        for request in found.requests:
            print_json(asdict(request))
        return
    if found.requests:
        print_table(
            ("time", "pause", "answer", "bytes", "run", "URL"),
            ((r.time, r.pause, r.status or r.error, r.bytes, r.run, r.url) for r in found.requests),
        )
    for line in found.summary:
        say(line)
