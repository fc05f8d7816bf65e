"""Putting documents in the index, and seeing what it holds."""

from collections import Counter
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from gont.cli.common import (
    Authors,
    Data,
    Json,
    Paths,
    print_failure,
    print_json,
    print_result,
    print_table,
    progress_bar,
    say,
    settings_for,
    warn,
)

if TYPE_CHECKING:
    from indexer.contract import CollectionStatus

app = typer.Typer()
collections = typer.Typer(help="The index's collections.", no_args_is_help=True)
app.add_typer(collections, name="collections")


class Kind(StrEnum):
    gated = "gated"
    submitted = "submitted"
    citation = "citation"
    template = "template"


@app.command()
def add(
    paths: Paths,
    collection: Annotated[str, typer.Option(help="The collection to add to.")] = "main",
    authors: Authors = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Gate and index documents, in order. A line is printed once its document is durable."""
    from base.workers import WorkerPool
    from documents.decoding import decode_text
    from documents.inputs import read_paths
    from documents.model import Failure
    from gont.actions.add import add_documents
    from indexer.access.opening import open_intake

    settings = settings_for(data)
    counts: Counter[str] = Counter()
    with (
        open_intake(settings) as index,
        WorkerPool(settings.workers) as pool,
        progress_bar("Adding") as progress,
    ):
        stated = settings.index.stated_duplicate_share
        for each in index.collections() if stated else ():
            if each.name == collection and each.duplicate_share not in (None, stated):
                warn(f"The collection's own duplicate share, {each.duplicate_share}, is used.")
        documents = read_paths(paths, settings.reading.for_sources(), pool)
        table = [decode_text(authors.read())] if authors else []
        for result in add_documents(index, documents, collection, pool, authors=table):
            if isinstance(result, Failure):
                counts["failed"] += 1
                print_failure(result, as_json)
            else:
                counts[result.outcome.verdict] += 1
                print_result(as_json, str(result), result.as_json())
            progress(counts.total(), None)
    if counts.total() > 1 and not as_json:
        warn(", ".join(f"{count} {verdict}" for verdict, count in counts.items()) + ".")
    if counts["failed"]:
        raise typer.Exit(1)


@app.command()
def status(data: Data = None, as_json: Json = False) -> None:
    """What the index holds."""
    from indexer.access.opening import open_index

    settings = settings_for(data)
    with open_index(settings) as index:
        state = index.status()
    totals = {
        "documents": state.documents,
        "withdrawn": state.withdrawn,
        "aliases": state.aliases,
        "index_version": str(state.version),
        "runs": state.segments,
        "postings_in_runs": state.postings,
        "data": str(settings.data),
    }
    rows = [_collection_row(each) for each in state.collections]
    if as_json:
        print_json({**totals, "collections": rows})
        return
    for name, value in totals.items():
        say(f"{name.replace('_', ' ').capitalize():18}{value}")
    say()
    _print_collections(rows)


@collections.command("list")
def list_collections(data: Data = None, as_json: Json = False) -> None:
    """The collections, with their sizes."""
    from indexer.access.opening import open_index

    with open_index(settings_for(data)) as index:
        rows = [_collection_row(each) for each in index.status().collections]
    if as_json:
        for row in rows:
            print_json(row)
    else:
        _print_collections(rows)


@collections.command("add")
def add_collection(
    name: str,
    kind: Annotated[Kind, typer.Option(case_sensitive=False)] = Kind.gated,
    no_text: Annotated[bool, typer.Option("--no-text", help="Keep hashes only.")] = False,
    duplicate_share: Annotated[
        float | None,
        typer.Option(min=0.75, max=1, help="Its own index.duplicate_share. This can be changed."),
    ] = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Make a collection: gated, submitted (no gate), citation (cited) or template (left out)."""
    from gont.actions.library import make_collection
    from indexer.access.opening import open_index
    from indexer.contract import CollectionKind

    settings = settings_for(data)
    share = duplicate_share or settings.index.stated_duplicate_share
    with open_index(settings) as index:
        make_collection(index, name, CollectionKind(kind), not no_text, share)
    line = f"The collection {name} is {kind} and keeps {'hashes only' if no_text else 'texts'}."
    print_result(as_json, line, {"name": name, "kind": kind, "keeps_text": not no_text})


def _collection_row(state: "CollectionStatus") -> dict[str, object]:
    return {
        "name": state.collection.name,
        "kind": state.collection.kind,
        "keeps_text": state.collection.keeps_text,
        "documents": state.documents,
        "last_added": state.last_added,
        "duplicate_share": state.collection.duplicate_share,
    }


def _print_collections(rows: list[dict[str, object]]) -> None:
    columns = ("Collection", "Kind", "Keeps text", "Documents", "Last added", "Duplicate share")
    print_table(columns, (list(row.values()) for row in rows))
