"""`seeds`: the sites and catalogs that a topic starts from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from gont.cli.common import Data, Json, print_json, print_result, print_table, say, settings_for

if TYPE_CHECKING:
    from crawler.seeds.seeds import SeedRow

group = typer.Typer(help="Give a topic its first sites.", no_args_is_help=True)
app = typer.Typer()
app.add_typer(group, name="seeds")

Topic = Annotated[str, typer.Argument(metavar="TOPIC")]
Urls = Annotated[list[str], typer.Argument(metavar="URL...", help="Addresses or bare domains.")]
Catalog = Annotated[
    bool, typer.Option("--catalog", help="These pages list sites, which become the seeds.")
]
Folder = Annotated[
    bool | None,
    typer.Option(
        "--folder/--whole-site",
        help="Crawl only the address's folder. By default that holds for /~user/ and shared hosts.",
    ),
]
Include = Annotated[
    list[str] | None,
    typer.Option(metavar="PATTERN", help="Crawl only addresses like this one, such as /papers/*."),
]
Exclude = Annotated[
    list[str] | None, typer.Option(metavar="PATTERN", help="Never crawl addresses like this one.")
]


@group.command()
def add(
    topic: Topic,
    urls: Urls,
    catalog: Catalog = False,
    folder: Folder = None,
    include: Include = None,
    exclude: Exclude = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Accept sites for a topic, which is made if it is new."""
    from crawler.seeds.seeds import SeedOptions, add_seeds

    options = SeedOptions(folder, include or (), exclude or ())
    _print_rows(add_seeds(settings_for(data), topic, urls, catalog, options), catalog, as_json)


@group.command("import")
def import_file(
    topic: Topic,
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="A file, or - for a pipe.")],
    catalog: Catalog = False,
    folder: Folder = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Add the addresses in a list, a CSV file, an xlsx workbook or a browser's bookmarks."""
    from crawler.seeds.files import LARGEST_BYTES
    from crawler.seeds.seeds import SeedOptions, import_seeds

    content = file.read(LARGEST_BYTES + 1)
    rows = import_seeds(settings_for(data), topic, content, catalog, SeedOptions(folder))
    _print_rows(rows, catalog, as_json)


@group.command()
def patterns(
    topic: Topic,
    host: Annotated[str, typer.Argument(help="An accepted site, or any URL on it.")],
    include: Include = None,
    exclude: Exclude = None,
    clear: Annotated[bool, typer.Option("--clear", help="Forget its patterns first.")] = False,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Show or change which part of a site is crawled for a topic."""
    from crawler.seeds.patterns import change_patterns

    bounds = change_patterns(settings_for(data), topic, host, include or (), exclude or (), clear)
    lines = (f"{name}: {' '.join(values) or 'none'}" for name, values in asdict(bounds).items())
    print_result(as_json, "; ".join(lines), asdict(bounds))


@group.command()
def remove(
    topic: Topic,
    urls: Urls,
    catalog: Annotated[
        bool | None, typer.Option("--catalog/--seed", help="Which to remove, if a URL is both.")
    ] = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Forget seeds or catalogs. `sites reject` also keeps a site from being found again."""
    from crawler.seeds.seeds import remove_seeds

    for name in remove_seeds(settings_for(data), topic, urls, catalog):
        print_result(as_json, f"Removed {name}.", {"removed": name})


@group.command("list")
def list_all(topic: Topic, data: Data = None, as_json: Json = False) -> None:
    """List a topic's seeds, and the catalog page that gave each."""
    from crawler.topics.review import list_sites

    seeds = [site for site in list_sites(settings_for(data), topic, "accepted") if site.seed]
    if as_json:
        for seed in seeds:
            print_json(asdict(seed))
    else:
        rows = ((seed.url, seed.listed_on, seed.trouble) for seed in seeds)
        print_table(("seed", "listed on", "trouble"), rows)


@group.command()
def rank(topic: Topic, data: Data = None, as_json: Json = False) -> None:
    """Show which seeds matter: each one's own community, and what it adds to the others'."""
    from crawler.reports.seed_ranking import rank_seeds

    ranks = rank_seeds(settings_for(data), topic)
    if as_json:
        for seed in ranks:
            print_json(asdict(seed))
        return
    columns = ("seed", "in-links", "community", "share", "mean score", "share × score", "together")
    rows = (
        (
            *(r.url, r.in_links, r.community, *map(rounded, (r.share, r.mean_score, r.merit))),
            *(r.cumulative, r.added, r.added_characters, r.matched_checks),
        )
        for r in ranks
    )
    print_table((*columns, "added", "characters", "matched checks"), rows)
    if all(seed.mean_score is None for seed in ranks):
        say("`gont expand` finds the links and the scores.")


def rounded(score: float | None) -> str:
    return "-" if score is None else f"{score:.2f}"


def _print_rows(rows: Sequence["SeedRow"], catalog: bool, as_json: bool) -> None:
    if as_json:
        for row in rows:
            print_json(asdict(row))
        return
    lines = ((row.row, row.verdict, row.url or row.text[:200]) for row in rows)
    print_table(("row", "verdict", "catalog" if catalog else "seed"), lines)
    counts = Counter(row.verdict for row in rows)
    summary = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
    if "rejected" in counts:
        say("A rejected site stays so until `gont sites accept`.")
    say(f"{summary}.{' The next `gont expand` or `gont crawl` reads catalogs.' * catalog}")
