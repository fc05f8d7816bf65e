"""Adding an edge list to the links that expansions know."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import select

from base.errors import GontError
from crawler.frontier.membership import Status
from crawler.graph.components import Edge
from crawler.graph.edge_lists import HostGraph, TwoColumns, files_in, too_many_links
from crawler.graph.links import batches
from database.connect import open_database, upsert, writing
from database.tables.sites import sites
from database.tables.topics import imported_links, topic_sites
from settings.load import Settings

_LINKS_A_COMMIT = 20_000


@dataclass(frozen=True, slots=True)
class Imported:
    read: int
    kept: int
    skipped_rows: int
    only_around_sites: bool
    """Only the links to and from the topics' accepted and pending sites were kept."""


def import_links(
    settings: Settings, edges: Sequence[Path], vertices: Sequence[Path] = ()
) -> Imported:
    """With `vertices`, the files are Common Crawl's. Nothing is stored unless all can be read."""
    most = settings.expand.max_imported_links
    with open_database(settings).connect() as connection:
        wanted = (
            select(sites.c.name).join(topic_sites).where(topic_sites.c.status != Status.REJECTED)
        )
        ours = set(connection.scalars(wanted))
    if vertices:
        _require_sites(ours)
        graph = HostGraph(files_in(vertices), files_in(edges))
        kept = {edge for edge in graph.around(ours, most) if edge[0] != edge[1]}
        result = Imported(graph.links, len(kept), 0, True)
    else:
        kept, result = _two_columns([TwoColumns(path) for path in files_in(edges)], ours, most)
    if not result.read:
        raise GontError(
            "no_links",
            "No link was found. A row needs two hosts or URLs; for numbered vertices, "
            "name their file with --vertices.",
        )
    _store(settings, sorted(kept))
    return result


def _two_columns(files: list[TwoColumns], ours: set[str], most: int) -> tuple[set[Edge], Imported]:
    kept: set[Edge] = set()
    read, is_narrowed = 0, False
    for file in files:
        for edge in file:
            read += 1
            if edge[0] == edge[1] or (is_narrowed and ours.isdisjoint(edge)):
                continue
            kept.add(edge)
            if len(kept) > most:
                _require_sites(ours)
                kept, is_narrowed = {one for one in kept if not ours.isdisjoint(one)}, True
                if len(kept) > most:
                    raise too_many_links(most)
    return kept, Imported(read, len(kept), sum(file.skipped for file in files), is_narrowed)


def _require_sites(ours: set[str]) -> None:
    if not ours:
        message = "Of so large a graph only the links around the seeds are kept. Add seeds first."
        raise GontError("no_seeds", message)


def _store(settings: Settings, edges: Iterable[Edge]) -> None:
    for batch in batches(edges, _LINKS_A_COMMIT):
        with writing(open_database(settings)) as connection:
            rows = [{"source": source, "target": target} for source, target in batch]
            connection.execute(upsert(connection, imported_links).on_conflict_do_nothing(), rows)
