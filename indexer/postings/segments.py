"""Writing and reading one segment: its blocks, its filter and its entries' tags."""

from collections.abc import Callable, Iterator

import numpy as np
from msgspec.structs import replace

from indexer.contract import IndexDamaged
from indexer.fingerprints.hashes import HASH_BITS
from indexer.postings import blocks
from indexer.postings.blocks import I64, U64, Tags
from indexer.postings.manifest import Segment
from indexer.stores.store import Readable, Store, seal, segment_space, unseal

MEMTABLE_ENTRY_BITS = 64 - HASH_BITS
_BLOCK_POSTINGS = 96
"""Blocks hold from one to two times this: under a kilobyte to read, and few keys to write."""
_SLICE_POSTINGS = 1 << 19
"""What a merge holds in memory at once: small enough for the processor's cache."""
_POSTINGS_A_FILTER_WORD = 8
_TAGS_A_VALUE = 1 << 20
_KEYS_A_DELETE = 1 << 16
_FILTER, _FIRST_TAGS = b"f", 1 << 32


def plan_segment(number: int, first: int, last: int, postings: int) -> Segment:
    """Choose the shape of a segment that will hold at most this many postings."""
    entry_bits = (last - first).bit_length()
    # A slice's prefix is implied, which makes room for the entry in a 64-bit posting.
    slice_bits = max((postings // _SLICE_POSTINGS).bit_length(), entry_bits - MEMTABLE_ENTRY_BITS)
    prefix_bits = max((postings // _BLOCK_POSTINGS).bit_length() - 1, slice_bits, entry_bits - 16)
    filter_words = (postings // _POSTINGS_A_FILTER_WORD >> slice_bits) + 1 << slice_bits
    return Segment(number, first, last, prefix_bits, slice_bits, filter_words)


def posting_shift(segment: Segment) -> int:
    """The bits for the entry in this segment's postings while they are in memory."""
    return MEMTABLE_ENTRY_BITS + segment.slice_bits


def slice_range(segment: Segment, index: int) -> range:
    """The fingerprints in one slice."""
    size = 1 << HASH_BITS - segment.slice_bits
    return range(index * size, (index + 1) * size)


def write_segment(
    store: Store, segment: Segment, tags: Tags, sorted_slice: Callable[[int], U64]
) -> Segment:
    """Write a planned segment from its slices' postings. `tags` starts at its first entry."""
    shift, count, dropped_digest = posting_shift(segment), 0, segment.dropped_digest
    for index in range(1 << segment.slice_bits):
        postings, base = sorted_slice(index), np.uint64(slice_range(segment, index).start)
        kept = np.ones(len(postings), np.bool_)
        if blocks.mark_earliest(postings, shift, tags, True, kept):
            dropped, postings = postings[~kept], postings[kept]
            entries = (dropped & (1 << shift) - 1) + np.uint64(segment.first)
            dropped_digest += int(blocks.digest(dropped >> np.uint64(shift) | base, entries))
        store.write(segment_space(segment.number), _slice_items(segment, index, postings))
        count += len(postings)
    for index, key in enumerate(_tag_keys(segment)):
        piece = tags[: segment.last - segment.first + 1][index * _TAGS_A_VALUE :][:_TAGS_A_VALUE]
        store.write(segment_space(segment.number), [seal(key, piece.tobytes())])
    return replace(segment, postings=count, dropped_digest=dropped_digest % (1 << 64))


def read_postings(store: Readable, segment: Segment, wanted: range) -> tuple[U64, U64]:
    """The fingerprints in this range, sorted, and beside them their entries."""
    suffix_bits = HASH_BITS - segment.prefix_bits
    first, last = wanted.start >> suffix_bits, wanted.stop - 1 >> suffix_bits
    words, edges, counts = read_blocks(store, segment, np.arange(first, last + 1, dtype=np.uint64))
    hashes, entries = np.empty((2, counts.sum()), np.uint64)
    blocks.unpack(words, edges, counts, first, suffix_bits, segment.entry_bits, hashes, entries)
    entries += np.uint64(segment.first)
    low, high = np.searchsorted(hashes, np.array([wanted.start, wanted.stop], np.uint64))
    return hashes[low:high], entries[low:high]


def read_filter(store: Readable, segment: Segment) -> U64:
    bloom = np.empty(
        (1 << segment.slice_bits, segment.filter_words >> segment.slice_bits), np.uint64
    )
    for piece, key in zip(bloom, _filter_keys(segment), strict=True):
        piece[:] = np.frombuffer(read_sealed(store, segment, key, "filter"), np.uint64)
    return bloom.reshape(-1)


def read_tags(store: Readable, segment: Segment) -> Tags:
    pieces = (read_sealed(store, segment, key, "tags") for key in _tag_keys(segment))
    return np.frombuffer(b"".join(pieces), np.int16)


def delete_segment(store: Store, segment: Segment) -> None:
    def batches() -> Iterator[list[bytes]]:
        yield _filter_keys(segment) + _tag_keys(segment)
        for end in range(1 << segment.prefix_bits, 0, -_KEYS_A_DELETE):
            yield _as_bytes(
                _keys(segment, np.arange(max(end - _KEYS_A_DELETE, 0), end, dtype=np.uint64))
            )

    store.drop(segment_space(segment.number), batches())


def _slice_items(segment: Segment, index: int, postings: U64) -> list[tuple[bytes, bytes]]:
    shift, suffix_bits = posting_shift(segment), HASH_BITS - segment.prefix_bits
    count = 1 << segment.prefix_bits - segment.slice_bits
    keys = _keys(segment, np.arange(index * count, (index + 1) * count, dtype=np.uint64))
    words, edges = np.zeros(len(postings) + 2 * count, np.uint64), np.zeros(count + 1, np.int64)
    blocks.pack(postings, shift, suffix_bits, segment.entry_bits, keys, words, edges)
    packed, cuts = words[: edges[-1]].tobytes(), (edges * 8).tolist()
    values = map(packed.__getitem__, map(slice, cuts, cuts[1:]))

    piece = np.zeros(segment.filter_words >> segment.slice_bits, np.uint64)
    hashes = postings >> np.uint64(shift) | np.uint64(slice_range(segment, index).start)
    blocks.fill_filter(hashes, segment.filter_words, index * len(piece), piece)
    names = _as_bytes(keys)
    return [*zip(names, values, strict=True), seal(names[-1] + _FILTER, piece.tobytes())]


def read_blocks(store: Readable, segment: Segment, numbers: U64) -> tuple[U64, I64, I64]:
    """These blocks, checked and laid end to end: their words, edges and counts."""
    keys = _keys(segment, numbers)
    # Every block is written, even an empty one, so one that is absent is damage.
    values = [value or b"" for value in store.read(segment_space(segment.number), _as_bytes(keys))]
    edges, counts = np.zeros(len(keys) + 1, np.int64), np.empty(len(keys), np.int64)
    np.cumsum(np.fromiter(map(len, values), np.int64, len(values)) >> 3, out=edges[1:])
    words = np.frombuffer(b"".join(values), np.uint64, edges[-1])
    if (bad := blocks.inspect(words, edges, keys, counts)) != blocks.INTACT:
        raise IndexDamaged(
            f"block {numbers[bad]} of segment {segment.number} is missing or fails its checksum"
        )
    return words, edges, counts


def read_sealed(store: Readable, segment: Segment, key: bytes, what: str) -> bytes:
    return unseal(
        key,
        store.read(segment_space(segment.number), [key])[0],
        f"the {what} of segment {segment.number}",
    )


def _filter_keys(segment: Segment) -> list[bytes]:
    """Each follows its slice's last block, so that a segment's keys are written in rising order."""
    step = 1 << segment.prefix_bits - segment.slice_bits
    lasts = np.arange(step - 1, 1 << segment.prefix_bits, step, dtype=np.uint64)
    return [key + _FILTER for key in block_keys(segment, lasts)]


def _tag_keys(segment: Segment) -> list[bytes]:
    count = (segment.last - segment.first) // _TAGS_A_VALUE + 1
    return block_keys(segment, np.arange(_FIRST_TAGS, _FIRST_TAGS + count, dtype=np.uint64))


def block_keys(segment: Segment, numbers: U64) -> list[bytes]:
    return _as_bytes(_keys(segment, numbers))


def _keys(segment: Segment, numbers: U64) -> U64:
    return numbers | np.uint64(segment.number << 34)


def _as_bytes(keys: U64) -> list[bytes]:
    listed: list[bytes] = np.asarray(keys, ">u8").view("V8").tolist()
    return listed
