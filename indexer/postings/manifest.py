"""The list of runs. Writing it is what commits a flush or a merge."""

import secrets

import msgspec

from indexer.stores.store import Readable, Space, Store, seal, unseal

MANIFEST_KEY = b"manifest"


class Run(msgspec.Struct, frozen=True):
    """The postings of the entries from `first` to `last`, sorted and never changed."""

    number: int
    first: int
    last: int
    prefix_bits: int
    """It has two to this power blocks."""
    slice_bits: int
    """It is written, and its filter is stored, in two to this power slices."""
    filter_words: int
    postings: int = 0
    dropped_digest: int = 0
    """The digest of the postings that were left out as beyond `MOST_HOLDERS`."""

    @property
    def entry_bits(self) -> int:
        return (self.last - self.first).bit_length()


class Manifest(msgspec.Struct, frozen=True):
    runs: tuple[Run, ...] = ()
    """Oldest first; together they cover the log from its start without a gap."""
    unused: tuple[Run, ...] = ()
    """Runs being written or deleted: after a crash, their keys are deleted."""
    next_number: int = msgspec.field(default_factory=lambda: secrets.randbits(28))
    """Starts anywhere, so that runs derived anew cannot be taken for the ones thrown away."""

    @property
    def covered(self) -> int:
        return self.runs[-1].last if self.runs else 0


def read_manifest(store: Readable) -> Manifest:
    [sealed] = store.read(Space.RUNS, [MANIFEST_KEY])
    if sealed is None:
        return Manifest()
    return msgspec.msgpack.decode(unseal(MANIFEST_KEY, sealed, "the list of runs"), type=Manifest)


def write_manifest(store: Store, manifest: Manifest) -> None:
    store.write(Space.RUNS, [seal(MANIFEST_KEY, msgspec.msgpack.encode(manifest))])
