"""Keeping the index whole: verifying, backing up, restoring, rebuilding and moving."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gont.cli.common import Data, Json, print_result, progress_bar, settings_for, warn

if TYPE_CHECKING:
    from indexer.maintenance.verify import Fault
    from settings.load import Settings

app = typer.Typer()


@app.command()
def verify(
    repair: Annotated[bool, typer.Option("--repair", help="Mend what is damaged.")] = False,
    backup: Annotated[
        Path | None, typer.Option("--from", help="A backup to take damaged documents from.")
    ] = None,
    accept_loss: Annotated[
        bool, typer.Option("--accept-loss", help="Go on without what cannot be recovered.")
    ] = False,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Read everything against its checksums, and the postings against the documents."""
    settings = settings_for(data)
    faults = _print_faults(settings, as_json)
    if faults and repair:
        _repair(settings, faults, backup, accept_loss, as_json)
        faults = _print_faults(settings, as_json)
    advice = "" if repair else " Run `gont verify --repair`."
    verdict = f"Damaged parts: {len(faults)}.{advice}" if faults else "Nothing is damaged."
    print_result(as_json, verdict, {"ok": not faults, "damaged": len(faults)})
    if faults:
        raise typer.Exit(1)


@app.command()
def backup(
    destination: Annotated[Path, typer.Argument(metavar="DEST")],
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Copy the index, the SQL state and the settings; into an earlier backup, only what is new."""
    from gont.actions.backup import back_up
    from indexer.access.opening import open_index

    settings = settings_for(data)
    with open_index(settings) as index, progress_bar("Backing up") as progress:
        copied = back_up(index, settings, destination, progress)
    line = (
        f"{destination} holds version {copied.version}, with {copied.documents} documents. "
        f"Entries copied this time: {copied.entries_copied}."
    )
    print_result(as_json, line, asdict(copied))


@app.command()
def restore(
    source: Annotated[Path, typer.Argument(metavar="SRC")], data: Data = None, as_json: Json = False
) -> None:
    """Fill a new data folder from a backup."""
    from gont.actions.backup import restore as restore_backup

    settings = settings_for(data)
    with progress_bar("Restoring") as progress:
        copied = restore_backup(source, settings, progress)
    line = f"Restored version {copied.version}, with {copied.documents} documents."
    print_result(as_json, line, asdict(copied))


@app.command()
def rebuild(data: Data = None, as_json: Json = False) -> None:
    """Hash every kept text again with the current recipe, beside the old index, then switch."""
    from base.workers import WorkerPool
    from indexer.access.opening import open_index
    from indexer.maintenance.rebuild import rebuild as rebuild_index

    settings = settings_for(data)
    with (
        open_index(settings) as index,
        WorkerPool(settings.workers) as pool,
        progress_bar("Rebuilding") as progress,
    ):
        rebuilt = rebuild_index(index, settings, pool, progress)
    print_result(as_json, f"Rebuilt up to version {rebuilt.version}.", asdict(rebuilt))
    for name, count in rebuilt.hashes_only.items():
        warn(
            f"The collection {name} keeps no text, so its {count} documents keep their old hashes: "
            "they are found only where the old recipe and this one agree."
            + (" Add their files again to be sure." if rebuilt.recipe_changed else "")
        )


@app.command()
def move(data: Data = None, as_json: Json = False) -> None:
    """Move this folder's data to the PostgreSQL and Kvrocks that its settings name."""
    from gont.actions.move import KEPT_AS
    from gont.actions.move import move as move_folder

    with progress_bar("Moving") as progress:
        moved = move_folder(settings_for(data), progress)
    line = (
        f"Moved and verified {moved.documents} documents{' and the SQL state' * moved.state}. "
        f"The folder's own copies are now named {KEPT_AS.format('*')}."
    )
    nothing = "This folder has nothing left to move."
    print_result(as_json, line if moved.documents or moved.state else nothing, asdict(moved))


def _print_faults(settings: "Settings", as_json: bool) -> list["Fault"]:
    from gont.actions.verify import faults_in

    faults = []
    with progress_bar("Verifying") as progress:
        for fault in faults_in(settings, progress):
            faults.append(fault)
            print_result(as_json, f"Damaged {fault.part}: {fault.message}", asdict(fault))
    return faults


def _repair(
    settings: "Settings", faults: list["Fault"], backup: Path | None, lossy: bool, as_json: bool
) -> None:
    from gont.actions.verify import repair

    with progress_bar("Repairing") as progress:
        mended = repair(settings, faults, backup, lossy, progress)
    if mended:
        line = (
            f"Mended the log. Lost entries: {mended.lost_entries or 'none'}. Lost texts: "
            f"{mended.lost_texts or 'none'}. The damaged index is kept in {mended.damaged_copy}."
        )
        print_result(as_json, line, {**asdict(mended), "damaged_copy": str(mended.damaged_copy)})
