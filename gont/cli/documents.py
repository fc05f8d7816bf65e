"""Taking documents out of reports, and out of Gont."""

import contextlib
import sys
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from base.errors import GontError
from gont.cli.common import Data, Json, print_result, settings_for, warn

app = typer.Typer()


@app.command()
def withdraw(
    documents: Annotated[
        list[str] | None, typer.Argument(metavar="[ID_OR_URL]...", show_default=False)
    ] = None,
    reason: Annotated[str, typer.Option(help="Why; it is recorded for good.")] = "",
    undo: Annotated[bool, typer.Option("--undo", help="Show the documents again.")] = False,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Hide works, by id, or single places, by URL. Without arguments, list what is hidden."""
    from gont.actions.withdraw import withdraw_named, withdrawn
    from indexer.access.opening import open_index

    if documents and not undo and not reason.strip():
        raise GontError("no_reason", 'Say why, for the record: --reason "…".')
    with open_index(settings_for(data)) as index:
        if documents:
            standings = withdraw_named(index, documents, None if undo else reason)
        else:
            standings = withdrawn(index)
    for standing in standings:
        print_result(as_json, str(standing), standing.as_json())
    if not standings:
        warn("No document is withdrawn.")


@app.command()
def erase(
    ids: Annotated[list[int] | None, typer.Argument(metavar="[ID]...", show_default=False)] = None,
    author: Annotated[str | None, typer.Option(help="All of this author's papers.")] = None,
    key: Annotated[str | None, typer.Option(help="The key whose author id that is.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Remove submitted papers for good. Without arguments, list what was erased."""
    from database.connect import open_database
    from gont.actions import erase as erasing
    from indexer.access.opening import open_index

    if (
        (ids and author is not None)
        or (key and author is None)
        or (author is not None and not author.strip())
    ):
        raise GontError("bad_usage", "Give either ids, or --author with a name and perhaps --key.")
    settings, person = settings_for(data), erasing.Author(author, key) if author else None
    with open_index(settings) as index:
        papers = (
            erasing.papers_by(index, person)
            if person
            else erasing.papers_numbered(index, ids or [])
        )
        if (papers or person) and not yes:
            _confirm([f"Document {paper.id} ({paper.description.name})" for paper in papers])
        checks = erasing.erase(index, open_database(settings), papers, author=person)
        chosen, log = {paper.id for paper in papers}, index.erasures()
    for each in [one for one in log if one.id in chosen] if papers or person else log:
        line = f"Document {each.id} was erased on {each.day} by {each.by or 'the operator'}."
        record = {"id": each.id, "erased": True, "day": each.day, "key": each.by or None}
        print_result(as_json, line, record)
    if checks:
        warn(f"Also erased: {checks} reports of papers that were checked and not stored.")
    if person and not (papers or checks):
        warn(f"No paper by {author} is left.")
    for path in erasing.copies_left(settings.data) if papers else ():
        warn(f"{path} is an old copy that may still hold these papers. Delete it.")


def _confirm(papers: list[str]) -> None:
    for paper in papers:
        warn(paper)
    try:
        question = f"Erase {len(papers)} stored papers, and their reports, for good?"
        is_confirmed = typer.confirm(question, err=True)
    except typer.Abort:
        is_confirmed = False
    if not is_confirmed:
        raise GontError(
            "not_confirmed", "Nothing was erased. Add --yes to erase without a question."
        )


@app.command()
def export(
    file: Annotated[
        Path | None, typer.Argument(help="A new .jsonl or .jsonl.gz file; else standard output.")
    ] = None,
    collection: Annotated[str | None, typer.Option(help="Only this collection.")] = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Write the documents and their metadata as JSON Lines, which `add` reads back."""
    import gzip

    import msgspec

    from base.folder import whole_file
    from indexer.access.opening import open_index
    from indexer.maintenance.export import exported

    if file and file.exists():
        raise GontError("file_exists", f"{file} exists. Name a new file.")
    written = textless = 0
    with open_index(settings_for(data)) as index, contextlib.ExitStack() as stack:
        out: BinaryIO | gzip.GzipFile
        out = stack.enter_context(whole_file(file)) if file else sys.stdout.buffer
        if file and file.suffix.lower() == ".gz":
            out = stack.enter_context(gzip.GzipFile(file.name, "wb", 1, out))
        for record in exported(index, collection):
            if record["text"] is None:
                textless += 1
            else:
                out.write(msgspec.json.encode(record) + b"\n")
                written += 1
    if file:
        summary = {"documents": written, "without_text": textless}
        print_result(as_json, f"Wrote {written} documents to {file}.", summary)
    if textless:
        warn(
            f"Left out {textless} documents whose text is not kept. `gont backup` holds those too."
        )
