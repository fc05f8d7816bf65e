"""`links`: lists of links between sites that were gathered elsewhere."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from base.errors import GontError
from gont.cli.common import Data, Json, print_json, print_result, print_table, say, settings_for

group = typer.Typer(help="Import and study lists of links between sites.", no_args_is_help=True)
app = typer.Typer()
app.add_typer(group, name="links")

Files = Annotated[
    list[Path], typer.Argument(metavar="FILE...", help="Edge lists, plain or gzipped, or folders.")
]
_SHOWN_MEMBERS = 5


@group.command("import")
def import_files(
    files: Files,
    vertices: Annotated[
        list[Path] | None, typer.Option(help="Common Crawl's vertices, which the edges refer to.")
    ] = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Let expansions know who links to whom: two columns, or Common Crawl's host graph."""
    from crawler.graph.importing import import_links

    done = import_links(settings_for(data), files, vertices or ())
    which = " to and from the topics' sites" * done.only_around_sites
    line = f"{done.read} links read, {done.kept}{which} kept, {done.skipped_rows} other rows."
    print_result(as_json, line, asdict(done))


@group.command()
def components(
    files: Files,
    limit: Annotated[
        int, typer.Option(min=1, max=1000, help="How many of the largest to show.")
    ] = 10,
    as_json: Json = False,
) -> None:
    """Find the strongly connected components of a two-column edge list. Stores nothing."""
    from crawler.graph.components import SiteGraph
    from crawler.graph.edge_lists import TwoColumns, files_in

    sites: dict[str, int] = {}
    lists = [TwoColumns(path, numbered=True) for path in files_in(files)]
    graph = SiteGraph.of_pairs(
        (pairs for one in lists for pairs in one.numbered_pairs(sites)), sites
    )
    if not graph.links.nnz:
        raise GontError("no_links", "No link was found. A row needs two hosts, URLs or numbers.")
    largest = [(len(group), group[:_SHOWN_MEMBERS]) for group in graph.largest_components(limit)]
    totals = {"sites": len(graph.numbers), "links": graph.links.nnz}
    totals["components"] = len(graph.component_sizes)
    if as_json:
        print_json(totals | {"largest": [{"size": n, "some": some} for n, some in largest]})
        return
    print_table(("size", "some members"), ((size, " ".join(some)) for size, some in largest))
    say(", ".join(f"{count} {name}" for name, count in totals.items()) + ".")
