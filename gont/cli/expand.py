"""`expand`."""

from dataclasses import asdict
from shlex import quote
from typing import TYPE_CHECKING, Annotated

import typer

from gont.cli.common import Data, Json, print_json, progress_bar, say, settings_for, warn
from gont.cli.crawl import INTERRUPTED
from gont.cli.review import print_sites
from gont.cli.seeds import Topic

if TYPE_CHECKING:
    from crawler.expand import Expansion

app = typer.Typer()

_SHOWN_SITES = 50


@app.command()
def expand(
    topic: Topic,
    revisit: Annotated[
        bool, typer.Option("--revisit", help="Read again what was read in the last days.")
    ] = False,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Find new sites around a topic's seeds, best first, and accept the clear ones."""
    from crawler.expand import expand
    from crawler.outcomes import Ending

    with progress_bar("Sites") as tell:
        result = expand(settings_for(data), topic, revisit, lambda p: tell(p.visited, p.planned))
    if as_json:
        for site in result.sites:
            print_json(asdict(site) | {"new": site.site in result.new})
        for line in (*result.notes, result.headline):
            warn(line)
    else:
        print_expansion(result, topic)
    if result.ending == Ending.INTERRUPTED:
        raise typer.Exit(INTERRUPTED)


def print_expansion(result: "Expansion", topic: str) -> None:
    if result.sites:
        print_sites(result.sites[:_SHOWN_SITES])
    if len(result.sites) > _SHOWN_SITES:
        say(f"And {len(result.sites) - _SHOWN_SITES} more, which `gont sites list` shows.")
    for line in (*result.notes, result.headline):
        say(line)
    if any(site.status == "pending" for site in result.sites):
        say(f"`gont sites list {quote(topic)} --queue` shows the evidence for those to review.")
