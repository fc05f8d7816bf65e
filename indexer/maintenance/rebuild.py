"""Moving an index to the current recipe, beside the old one, from its kept texts."""

import shutil
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from msgspec.structs import replace

from base.errors import GontError
from base.locks import alone
from base.workers import WorkerPool
from documents.text.tokeniser import split_words
from indexer.access.generations import INDEX_FOLDER, current_generation, generation_folder
from indexer.access.wire import OwnedIndex
from indexer.fingerprints.recipe import current_recipe
from indexer.log import log
from indexer.log.entries import DocumentEntry
from indexer.log.log import Record
from indexer.log.records import pack_words
from indexer.log.texts import unpack_text
from indexer.maintenance.copy import copy_entries, derive_postings
from indexer.maintenance.verify import Progress
from indexer.stores.leveldb import LevelStore
from settings.load import Settings

_SECONDS_A_PIECE = 1800


@dataclass(frozen=True, slots=True)
class Rebuilt:
    version: int
    recipe_changed: bool
    hashes_only: dict[str, int]
    """The collections that keep no text, whose documents keep their old hashes."""


def rebuild(index: OwnedIndex, settings: Settings, pool: WorkerPool, progress: Progress) -> Rebuilt:
    """Ids and versions stay as they are. Run again after an interruption, it goes on."""
    if settings.index.url:
        message = (
            "Restore a backup to a plain folder, rebuild that, and move it to an empty cluster."
        )
        raise GontError("in_cluster", message)
    with alone(settings.data / INDEX_FOLDER / "rebuild.lock", "Another rebuild is running."):
        index.version()
        old = log.read_head(index)
        if old is None:
            return Rebuilt(0, False, {})
        target = replace(old, recipe=current_recipe())
        changed = old.recipe != target.recipe
        current = current_generation(settings.data)
        shutil.rmtree(generation_folder(settings.data, current - 1), ignore_errors=True)
        folder = generation_folder(settings.data, current + 1)
        with closing(LevelStore(folder)) as store:
            begun = log.read_head(store)
        if begun and (begun.identity, begun.recipe) != (target.identity, target.recipe):
            shutil.rmtree(folder)

        def read(numbers: Sequence[int]) -> list[Record]:
            records, step = log.read_records(index, numbers), len(numbers) // pool.size + 1
            jobs = [
                pool.submit(
                    _hashed_anew, records[at : at + step], changed, seconds=_SECONDS_A_PIECE
                )
                for at in range(0, len(records), step)
            ]
            return [record for job in jobs for record in job.result()]

        with closing(LevelStore(folder, settings.index)) as store:
            copy_entries(read, target, store, progress)
            derive_postings(store, settings.index)
        index.adopt(current + 1)
    hashes_only = {
        c.name: old.documents.get(c.number, 0) for c in old.collections if not c.keeps_text
    }
    return Rebuilt(old.version, changed, hashes_only)


def _hashed_anew(records: Sequence[Record], recipe_changed: bool) -> list[Record]:
    hashed = []
    for entry, text in records:
        if isinstance(entry, DocumentEntry) and text:
            entry = replace(entry, words=pack_words(split_words(unpack_text(text))))
        elif isinstance(entry, DocumentEntry) and recipe_changed:
            entry = replace(entry, is_outdated=True)
        hashed.append(Record(entry, text))
    return hashed
