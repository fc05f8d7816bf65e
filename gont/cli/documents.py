"""Taking documents out of reports, and out of Gont."""

import contextlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer

from base.errors import GontError
from gont.cli.common import Data, Json, print_result, settings_for, warn

if TYPE_CHECKING:
    from indexer.access.wire import OwnedIndex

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
    """Hide documents from all reports. Without arguments, list the hidden ones."""
    from gont.actions.withdraw import reinstate, withdraw
    from indexer.access.opening import open_index

    if documents and not undo and not reason.strip():
        raise GontError("no_reason", 'Say why, for the record: --reason "…".')
    with open_index(settings_for(data)) as index:
        if documents:
            ids = [number for named in documents for number in _ids_of(index, named)]
            reinstate(index, ids) if undo else withdraw(index, ids, reason)
        else:
            ids = index.withdrawn()
        for document in index.documents(ids, index.version()):
            name, why = document.description.name, document.withdrawn
            state = "is shown" if why is None else f"is withdrawn: {why}"
            record = {"id": document.id, "name": name, "withdrawn": why is not None, "reason": why}
            print_result(as_json, f"Document {document.id} ({name}) {state}", record)
    if not ids:
        warn("No document is withdrawn.")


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


def _ids_of(index: "OwnedIndex", named: str) -> list[int]:
    if named.isdecimal() and len(named) < 18:
        return [int(named)]
    if ids := index.documents_at(named.strip()):
        return ids
    raise GontError("unknown_document", f"No document was seen at {named}. Give an id or a URL.")
