"""Moving a data folder's index to Kvrocks."""

from contextlib import ExitStack, closing
from functools import partial

from sqlalchemy import Engine

from base.errors import GontError
from indexer.access.generations import current_generation, generation_folder
from indexer.fingerprints.recipe import require_recipe
from indexer.log import log
from indexer.maintenance.copy import continues, copy_entries, derive_postings
from indexer.maintenance.verify import Progress, find_faults
from indexer.stores.leveldb import LevelStore
from indexer.stores.store import Readable
from settings.load import Settings


def move_index(settings: Settings, engine: Engine, progress: Progress) -> int:
    """Copy and compare; return the number of documents. Hold the owner's lock meanwhile."""
    from indexer.access.cluster.election import witness_in
    from indexer.access.cluster.index import become_writer
    from indexer.stores.kvrocks import KvrocksStore

    folder = generation_folder(settings.data, current_generation(settings.data))
    with ExitStack() as stack:
        source = stack.enter_context(closing(LevelStore(folder)))
        target = stack.enter_context(closing(KvrocksStore(settings.index.url, lambda _: 0)))
        head = log.whole_head(source)
        assert head is not None
        require_recipe(head.recipe)
        if not (mandate := become_writer(target, engine, settings.index)):
            raise GontError("busy", "Another process is writing to the cluster. Stop it first.")
        stack.callback(mandate.release)
        if not continues(source, target) or witness_in(engine)(None) > head.version:
            raise GontError("other_index", "The cluster holds another index. Move to an empty one.")
        # From here the others refuse the cluster until all is there, rather than find too little.
        witness_in(engine)(head.version)
        copy_entries(partial(log.read_records, source), head, target, progress)
        derive_postings(target, settings.index)
        _verify(source, target, head.version, progress)
    return sum(head.documents.values())


def _verify(source: Readable, target: Readable, version: int, progress: Progress) -> None:
    faults = [fault.message for fault in find_faults(target, version, progress)]
    for numbers in log.stretches(1, 0 if faults else version):
        if log.read_records(source, numbers) != log.read_records(target, numbers):
            faults.append(f"entries {numbers[0]} to {numbers[-1]} differ")
    if faults:
        message = f"The cluster's copy is wrong: {faults[0]}. This folder's index is unchanged."
        raise GontError("move_failed", message)
