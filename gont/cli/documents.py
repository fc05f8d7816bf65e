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
