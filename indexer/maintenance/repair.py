"""Repairing a damaged log: a new generation from what is left of it, and from a backup."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from base.errors import GontError
from base.locks import alone
from indexer.access.generations import (
    INDEX_FOLDER,
    current_generation,
    generation_folder,
    switch_to,
)
from indexer.access.opening import LOCK_FILE
from indexer.contract import Cause, IndexDamaged
from indexer.fingerprints.recipe import current_recipe
from indexer.log import log
from indexer.log.entries import DocumentEntry, Erasure, Head, Lost, Withdrawal
from indexer.log.log import Record
from indexer.maintenance.copy import copy_entries, derive_postings
from indexer.maintenance.verify import Progress
from indexer.stores.leveldb import LevelStore, copy_log
from indexer.stores.store import Readable, Store
from settings.load import Settings

Value = TypeVar("Value")


@dataclass(slots=True)
class Repaired:
    damaged_copy: Path
    lost_entries: list[int] = field(default_factory=list)
    lost_texts: list[int] = field(default_factory=list)


def repair_log(
    settings: Settings, backup: Path | None, accept_loss: bool, progress: Progress
) -> Repaired:
    """The damaged index is only read, and is kept under another name."""
    data, busy = settings.data, "Stop the other Gont processes on this folder to mend its log."
    with alone(data / LOCK_FILE, busy), ExitStack() as stack:
        current = current_generation(data)
        old, new = generation_folder(data, current), generation_folder(data, current + 1)
        scratch = data / INDEX_FOLDER / "salvage"
        for leftover in (scratch, new):
            shutil.rmtree(leftover, ignore_errors=True)
        stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        sources = []
        for name, folder in {"index": old, **({"backup": backup} if backup else {})}.items():
            copy_log(folder, scratch / name, salvage=True)
            sources.append(stack.enter_context(closing(LevelStore(scratch / name))))
        head = _best_head(sources)
        repaired = Repaired(old.with_name(f"damaged-{current}"))
        with closing(LevelStore(new)) as store:
            copy_entries(
                lambda ns: [_record(sources, n, repaired) for n in ns], head, store, progress
            )
            if (repaired.lost_entries or repaired.lost_texts) and not accept_loss:
                stack.callback(shutil.rmtree, new)
                raise GontError(
                    "would_lose",
                    f"{len(repaired.lost_entries)} entries and {len(repaired.lost_texts)} texts "
                    "are in neither the index nor a backup. Name a backup that has them with "
                    "--from, or go on without them with --accept-loss. Nothing was changed.",
                )
            _keep_decisions(store, head)
            if head.recipe == current_recipe():
                derive_postings(store, settings.index)
        switch_to(data, current + 1)
        old.rename(repaired.damaged_copy)
    return repaired


def _best_head(sources: Sequence[Store]) -> Head:
    heads = [head for source in sources if (head := _first([source], log.read_head))]
    if any((h.identity, h.recipe) != (heads[0].identity, heads[0].recipe) for h in heads):
        raise GontError("other_index", "That is a backup of another index, or of another recipe.")
    head = max(heads, key=lambda each: each.version, default=log.new_head(current_recipe()))
    version = max(head.version, *(source.witness() for source in sources))
    # The head that names the last entries may be what was damaged.
    while _first(sources, lambda source: log.read_entries(source, [version + 1])):  # noqa: B023
        version += 1
    return replace(head, version=version)


def _record(sources: Sequence[Readable], number: int, repaired: Repaired) -> Record:
    entry = _first(sources, lambda source: log.read_entries(source, [number])[0])
    if entry is None:
        repaired.lost_entries.append(number)
        return Record(Lost(""))
    if not (isinstance(entry, DocumentEntry) and entry.has_text):
        return Record(entry)
    text = _first(sources, lambda source: log.read_texts(source, [number])[0])
    if text is None:
        repaired.lost_texts.append(number)
    return Record(replace(entry, has_text=text is not None), text)


def _keep_decisions(store: Store, old: Head) -> None:
    """A lost entry must not take a collection with it, or bring a hidden document back."""
    if head := log.read_head(store):
        if len(old.collections) > len(head.collections):
            head = replace(head, collections=old.collections)
        ids, marks = sorted(old.hidden - head.hidden), []
        for number, entry in zip(ids, log.read_entries(store, ids), strict=True):
            if not isinstance(entry, DocumentEntry):
                continue
            if number in old.erased:
                marks.append(Record(Erasure(entry.day, number, entry.collection, (), "")))
            else:
                cause = Cause.SUPPLEMENT if entry.supplements else Cause.WORK
                reason = "the reason was lost"
                marks.append(Record(Withdrawal(entry.day, number, entry.collection, reason, cause)))
        log.append(store, head, marks)


def _first(sources: Sequence[Readable], read: Callable[[Readable], Value]) -> Value | None:
    for source in sources:
        with suppress(IndexDamaged):
            return read(source)
    return None
