"""The stored links between sites: those that were seen on pages, and those that were imported."""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Literal, TypeVar

from sqlalchemy import Connection, literal, select

from crawler.graph.components import SiteGraph
from database.tables.sites import site_links
from database.tables.topics import imported_links

Item = TypeVar("Item")
_NAMES_A_QUERY = 5000


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def links_at(
    connection: Connection, end: Literal["source", "target"], sites: Iterable[str]
) -> Iterator[tuple[str, str, str, str]]:
    """Source, target, page and URL of the links that have that end on these sites.

    An imported link has no page and no URL.
    """
    seen, imported = site_links.c, imported_links.c
    for names in batches(sorted(sites), _NAMES_A_QUERY):
        for query, table in (
            (select(seen.source, seen.target, seen.page, seen.url), seen),
            (select(imported.source, imported.target, literal(""), literal("")), imported),
        ):
            yield from connection.execute(query.where(table[end].in_(names))).all()


def graph_among(connection: Connection, sites: Collection[str]) -> SiteGraph:
    members = set(sites)
    edges = (link[:2] for link in links_at(connection, "source", members) if link[1] in members)
    return SiteGraph.of(edges, sorted(members))
