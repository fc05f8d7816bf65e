"""The log's part of a backup. Postings are derived again on restoring."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from base.errors import GontError
from indexer.access.generations import generation_folder, switch_to
from indexer.access.wire import OwnedIndex
from indexer.contract import IndexDamaged
from indexer.fingerprints.recipe import current_recipe
from indexer.log import log
from indexer.maintenance.copy import continues, copy_entries, derive_postings
from indexer.maintenance.verify import Progress
from indexer.stores.leveldb import LevelStore, copy_log
from indexer.stores.store import Space
from settings.load import Settings


@dataclass(frozen=True, slots=True)
class Copied:
    version: int
    documents: int
    entries_copied: int


@contextmanager
def log_backup(index: OwnedIndex, folder: Path) -> Iterator[Callable[[Progress], Copied]]:
    """Refuses the backup of another index. The block gets a function that copies what is new."""

    def copy(progress: Progress) -> Copied:
        # Raises if the log has lost entries that were acknowledged.
        index.version()
        head = log.read_head(index) or log.new_head({})
        count = copy_entries(partial(log.read_records, index), head, target, progress)
        if copied := log.read_head(target):
            log.overwrite_erased(target, copied)
        return Copied(head.version, sum(head.documents.values()), count)

    with closing(LevelStore(folder)) as target:
        if not continues(index, target):
            raise GontError(
                "other_index",
                f"{folder} is a backup of another index, or of this one before a rebuild or a "
                "restore. Back up into a new folder.",
            )
        yield copy


def restore_log(folder: Path, settings: Settings, version: int, progress: Progress) -> Copied:
    """On `IndexDamaged`, all that can be had is in place, in a folder that can be repaired."""
    generation = generation_folder(settings.data, 1)
    if (folder / Space.LOG).exists():
        copy_log(folder, generation)
    with closing(LevelStore(generation)) as store:
        try:
            head = log.whole_head(store) or log.new_head({})
            if head.version < version:
                raise IndexDamaged(f"its log ends at entry {head.version}, not {version}")
            for numbers in log.stretches(1, head.version):
                log.read_records(store, numbers)
                progress(numbers[-1], head.version)
        except IndexDamaged:
            switch_to(settings.data, 1)
            store.witness(version)
            raise
        if head.recipe == current_recipe():
            derive_postings(store, settings.index)
    switch_to(settings.data, 1)
    return Copied(head.version, sum(head.documents.values()), head.version)
