"""The list of segments. Writing it is what commits a flush or a merge."""

import secrets

import msgspec

from base.folder import FORMAT
from indexer.stores.store import MANIFEST_KEY, Readable, Space, Store, seal, unseal


class Segment(msgspec.Struct, frozen=True):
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
    purged: tuple[int, ...] = ()
    """The entries that the last erasure has taken out, so that it can go on after a crash."""

    @property
    def entry_bits(self) -> int:
        return (self.last - self.first).bit_length()


class Manifest(msgspec.Struct, frozen=True):
    segments: tuple[Segment, ...] = msgspec.field(default=(), name="runs")
    """Oldest first; together they cover the log from its start without a gap."""
    unused: tuple[Segment, ...] = ()
    """Segments being written or deleted: after a crash, their keys are deleted."""
    next_number: int = msgspec.field(default_factory=lambda: secrets.randbits(28))
    """Starts anywhere, so that segments derived anew cannot be taken for the ones thrown away."""
    format: int = 1
    """Of the fingerprints. Format 1 filed a URL as it was spelt."""

    @property
    def covered(self) -> int:
        return self.segments[-1].last if self.segments else 0


def read_manifest(store: Readable, key: bytes = MANIFEST_KEY) -> Manifest:
    [sealed] = store.read(Space.SEGMENTS, [key])
    if sealed is None:
        return Manifest(format=FORMAT)
    return msgspec.msgpack.decode(unseal(key, sealed, "the list of segments"), type=Manifest)


def write_manifest(store: Store, manifest: Manifest, key: bytes = MANIFEST_KEY) -> None:
    store.write(Space.SEGMENTS, [seal(key, msgspec.msgpack.encode(manifest))])
