"""Copying one log into another, from where the last copy stopped: to back up, rebuild or move."""

from collections.abc import Callable, Sequence

from base.errors import GontError
from base.folder import FORMAT
from indexer.index import StoredIndex
from indexer.log import log
from indexer.log.entries import Head, Tombstone
from indexer.log.log import Record
from indexer.maintenance.verify import Progress
from indexer.stores.store import Readable, Store
from settings.index import IndexSettings

_COMPARED_ENTRIES = 64


def copy_entries(
    read: Callable[[Sequence[int]], Sequence[Record]],
    source: Head,
    target: Store,
    progress: Progress,
) -> int:
    """Append the entries up to `source.version` that the target lacks; return how many."""
    head = log.whole_head(target) or Head(FORMAT, source.identity, source.recipe)
    before = head.version
    for numbers in log.stretches(head.version + 1, source.version):
        records = read(numbers)
        if not target.has_room(2 * sum(map(Record.size, records))):
            raise GontError(
                "disk_full", "The disk is nearly full. Free some space and segment it again."
            )
        head = log.append(target, head, records)
        progress(head.version, source.version)
    return head.version - before


def continues(source: Readable, target: Readable) -> bool:
    """Whether the target is empty or an earlier state of the source, and not of a fork of it."""
    ours, theirs = log.read_head(source), log.read_head(target)
    if theirs is None:
        return True
    if ours is None or (ours.identity, ours.recipe) != (theirs.identity, theirs.recipe):
        return False
    last = range(max(theirs.version - _COMPARED_ENTRIES, 0) + 1, theirs.version + 1)
    if theirs.version > ours.version:
        return False
    pairs = zip(log.read_entries(source, last), log.read_entries(target, last), strict=True)
    return all(one == other or isinstance(one, Tombstone) for one, other in pairs)


def derive_postings(store: Store, settings: IndexSettings) -> None:
    """Write the segments of a copied log now, so that its first check does not have to."""
    index = StoredIndex(store, settings)
    index.load()
    index.erase([], by="")
    index.settle()
