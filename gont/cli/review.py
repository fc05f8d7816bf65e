"""`sites list`, `accept`, `reject`, `undo` and `export`: the curator's part of `sites`."""

import sys
from collections.abc import Sequence
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gont.cli.common import Data, Json, print_json, print_result, print_table, say, settings_for
from gont.cli.seeds import Topic, rounded
from gont.cli.sites import group

if TYPE_CHECKING:
    from crawler.topics.review import Site


class Export(StrEnum):
    csv = "csv"
    graphml = "graphml"


Hosts = Annotated[list[str], typer.Argument(metavar="SITE...", help="Hosts, or URLs on them.")]
_SHOWN_WORDS = 4


@group.command("list")
def list_all(
    topic: Topic,
    status: Annotated[str | None, typer.Option(help="accepted, pending or rejected.")] = None,
    queue: Annotated[
        bool, typer.Option("--queue", help="The pending sites, with the evidence on each.")
    ] = False,
    search: Annotated[str, typer.Option(help="Words of the address, keywords or titles.")] = "",
    sort: Annotated[
        str, typer.Option(help="score, site, added, matched_checks or in_links.")
    ] = "score",
    data: Data = None,
    as_json: Json = False,
) -> None:
    """List a topic's sites, best first."""
    from crawler.topics.review import Order, list_sites, search_sites

    if sort not in list(Order):
        raise typer.BadParameter(f"--sort is one of: {', '.join(Order)}.")
    found = list_sites(settings_for(data), topic, "pending" if queue else status)
    found = search_sites(found, search, Order(sort))
    if as_json:
        for site in found:
            print_json(asdict(site))
    elif queue or status == "pending":
        print_queue(found)
    else:
        print_sites(found, with_yield=True)


@group.command()
def accept(topic: Topic, sites: Hosts, data: Data = None, as_json: Json = False) -> None:
    """Crawl these sites for a topic, and learn the topic from them too."""
    _decide(topic, sites, True, data, as_json)


@group.command()
def reject(topic: Topic, sites: Hosts, data: Data = None, as_json: Json = False) -> None:
    """Keep these sites out of a topic for good, and learn what the topic is not."""
    _decide(topic, sites, False, data, as_json)


@group.command()
def undo(topic: Topic, sites: Hosts, data: Data = None, as_json: Json = False) -> None:
    """Take back the last decision on these sites."""
    from crawler.topics.review import undo

    for site in undo(settings_for(data), topic, sites):
        print_result(as_json, f"{site.url} is {site.status} again.", asdict(site))


@group.command()
def export(
    topic: Topic,
    file: Annotated[Path | None, typer.Argument(help="By default, standard output.")] = None,
    kind: Annotated[
        Export | None, typer.Option("--format", help="By default, as the file's name says.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Put every site in the CSV, not only the queue.")
    ] = False,
    data: Data = None,
) -> None:
    """Write the review queue as CSV, or the site graph as GraphML."""
    from crawler.reports.exports import graphml, sites_csv
    from crawler.topics.review import list_sites, site_graph

    ending = file.suffix.lower() if file else ""
    if kind is None and ending not in ("", ".csv", ".graphml", ".xml"):
        raise typer.BadParameter("Name a .csv or a .graphml file, or give --format.")
    settings = settings_for(data)
    if kind is Export.graphml or (kind is None and ending in (".graphml", ".xml")):
        written = graphml(site_graph(settings, topic))
    else:
        written = sites_csv(list_sites(settings, topic, None if everything else "pending"))
    if file is None or str(file) == "-":
        sys.stdout.buffer.write(written)
    else:
        file.write_bytes(written)


def print_sites(sites: Sequence["Site"], with_yield: bool = False) -> None:
    columns = ["score", "site", "community", "status", "reason"]
    yields = ["fetched", "added", "added_characters", "matched_checks"] * with_yield
    rows = (
        (
            *(_score(site), site.url, "yes" if site.in_community else "no"),
            *(site.status, site.reason, *(getattr(site, name) for name in yields)),
            site.trouble or ", ".join(site.keywords[:_SHOWN_WORDS]),
        )
        for site in sites
    )
    print_table([name.replace("_", " ") for name in (*columns, *yields, "keywords")], rows)


def print_queue(sites: Sequence["Site"]) -> None:
    for site in sites:
        place = "in" if site.in_community else "outside"
        say(f"{site.url}  score {_score(site)}, {place} the community")
        say(f"  keywords: {', '.join(site.keywords) or 'none'}")
        say(f"  linked from {site.in_links} sites: {', '.join(site.linked_from)}")
        for page in site.pages:
            refusal = f" ({page.refusal})" if page.refusal else ""
            say(f"  {page.score:.2f} {page.url} {page.title}{refusal}")
    say(f"{len(sites)} sites wait for `gont sites accept` or `gont sites reject`.")


def _score(site: "Site") -> str:
    return rounded(None if site.content_score is None else site.score)


def _decide(topic: str, typed: list[str], accept: bool, data: Path | None, as_json: bool) -> None:
    from crawler.topics.review import decide

    for site in decide(settings_for(data), topic, typed, accept):
        kept = " Its documents stay indexed; `gont withdraw` hides them." * (
            site.added > 0 and not accept
        )
        print_result(as_json, f"{site.url} is {site.status}.{kept}", asdict(site))
