"""Writing and reading one run: its blocks, its filter and its entries' tags."""

from collections.abc import Callable, Iterator

import numpy as np
from msgspec.structs import replace

from indexer.contract import IndexDamaged
from indexer.fingerprints.hashes import HASH_BITS
from indexer.postings import blocks
from indexer.postings.blocks import I64, U64, Tags
from indexer.postings.manifest import Run
from indexer.stores.store import Readable, Store, run_space, seal, unseal

TAIL_ENTRY_BITS = 64 - HASH_BITS
_BLOCK_POSTINGS = 96
"""Blocks hold from one to two times this: under a kilobyte to read, and few keys to write."""
_SLICE_POSTINGS = 1 << 19
"""What a merge holds in memory at once: small enough for the processor's cache."""
_POSTINGS_A_FILTER_WORD = 8
_TAGS_A_VALUE = 1 << 20
_KEYS_A_DELETE = 1 << 16
_FILTER, _FIRST_TAGS = b"f", 1 << 32


def plan_run(number: int, first: int, last: int, postings: int) -> Run:
    """Choose the shape of a run that will hold at most this many postings."""
    entry_bits = (last - first).bit_length()
    # A slice's prefix is implied, which makes room for the entry in a 64-bit posting.
    slice_bits = max((postings // _SLICE_POSTINGS).bit_length(), entry_bits - TAIL_ENTRY_BITS)
    prefix_bits = max((postings // _BLOCK_POSTINGS).bit_length() - 1, slice_bits, entry_bits - 16)
    filter_words = (postings // _POSTINGS_A_FILTER_WORD >> slice_bits) + 1 << slice_bits
    return Run(number, first, last, prefix_bits, slice_bits, filter_words)


def posting_shift(run: Run) -> int:
    """The bits for the entry in this run's postings while they are in memory."""
    return TAIL_ENTRY_BITS + run.slice_bits


def slice_range(run: Run, index: int) -> range:
    """The fingerprints in one slice."""
    size = 1 << HASH_BITS - run.slice_bits
    return range(index * size, (index + 1) * size)


def write_run(store: Store, run: Run, tags: Tags, sorted_slice: Callable[[int], U64]) -> Run:
    """Write a planned run from its slices' postings. `tags` starts at the run's first entry."""
    shift, count, dropped_digest = posting_shift(run), 0, run.dropped_digest
    for index in range(1 << run.slice_bits):
        postings, base = sorted_slice(index), np.uint64(slice_range(run, index).start)
        kept = np.ones(len(postings), np.bool_)
        if blocks.mark_earliest(postings, shift, tags, True, kept):
            dropped, postings = postings[~kept], postings[kept]
            entries = (dropped & (1 << shift) - 1) + np.uint64(run.first)
            dropped_digest += int(blocks.digest(dropped >> np.uint64(shift) | base, entries))
        store.write(run_space(run.number), _slice_items(run, index, postings))
        count += len(postings)
    for index, key in enumerate(_tag_keys(run)):
        piece = tags[: run.last - run.first + 1][index * _TAGS_A_VALUE :][:_TAGS_A_VALUE]
        store.write(run_space(run.number), [seal(key, piece.tobytes())])
    return replace(run, postings=count, dropped_digest=dropped_digest % (1 << 64))


def read_postings(store: Readable, run: Run, wanted: range) -> tuple[U64, U64]:
    """The fingerprints in this range, sorted, and beside them their entries."""
    suffix_bits = HASH_BITS - run.prefix_bits
    first, last = wanted.start >> suffix_bits, wanted.stop - 1 >> suffix_bits
    words, edges, counts = read_blocks(store, run, np.arange(first, last + 1, dtype=np.uint64))
    hashes, entries = np.empty((2, counts.sum()), np.uint64)
    blocks.unpack(words, edges, counts, first, suffix_bits, run.entry_bits, hashes, entries)
    entries += np.uint64(run.first)
    low, high = np.searchsorted(hashes, np.array([wanted.start, wanted.stop], np.uint64))
    return hashes[low:high], entries[low:high]


def read_filter(store: Readable, run: Run) -> U64:
    bloom = np.empty((1 << run.slice_bits, run.filter_words >> run.slice_bits), np.uint64)
    for piece, key in zip(bloom, _filter_keys(run), strict=True):
        piece[:] = np.frombuffer(_read_sealed(store, run, key, "filter"), np.uint64)
    return bloom.reshape(-1)


def read_tags(store: Readable, run: Run) -> Tags:
    pieces = (_read_sealed(store, run, key, "tags") for key in _tag_keys(run))
    return np.frombuffer(b"".join(pieces), np.int16)


def delete_run(store: Store, run: Run) -> None:
    def batches() -> Iterator[list[bytes]]:
        yield _filter_keys(run) + _tag_keys(run)
        for end in range(1 << run.prefix_bits, 0, -_KEYS_A_DELETE):
            yield _as_bytes(
                _keys(run, np.arange(max(end - _KEYS_A_DELETE, 0), end, dtype=np.uint64))
            )

    store.drop(run_space(run.number), batches())


def _slice_items(run: Run, index: int, postings: U64) -> list[tuple[bytes, bytes]]:
    shift, suffix_bits = posting_shift(run), HASH_BITS - run.prefix_bits
    count = 1 << run.prefix_bits - run.slice_bits
    keys = _keys(run, np.arange(index * count, (index + 1) * count, dtype=np.uint64))
    words, edges = np.zeros(len(postings) + 2 * count, np.uint64), np.zeros(count + 1, np.int64)
    blocks.pack(postings, shift, suffix_bits, run.entry_bits, keys, words, edges)
    packed, cuts = words[: edges[-1]].tobytes(), (edges * 8).tolist()
    values = map(packed.__getitem__, map(slice, cuts, cuts[1:]))

    piece = np.zeros(run.filter_words >> run.slice_bits, np.uint64)
    hashes = postings >> np.uint64(shift) | np.uint64(slice_range(run, index).start)
    blocks.fill_filter(hashes, run.filter_words, index * len(piece), piece)
    names = _as_bytes(keys)
    return [*zip(names, values, strict=True), seal(names[-1] + _FILTER, piece.tobytes())]


def read_blocks(store: Readable, run: Run, numbers: U64) -> tuple[U64, I64, I64]:
    """These blocks, checked and laid end to end: their words, edges and counts."""
    keys = _keys(run, numbers)
    # Every block is written, even an empty one, so one that is absent is damage.
    values = [value or b"" for value in store.read(run_space(run.number), _as_bytes(keys))]
    edges, counts = np.zeros(len(keys) + 1, np.int64), np.empty(len(keys), np.int64)
    np.cumsum(np.fromiter(map(len, values), np.int64, len(values)) >> 3, out=edges[1:])
    words = np.frombuffer(b"".join(values), np.uint64, edges[-1])
    if (bad := blocks.inspect(words, edges, keys, counts)) != blocks.INTACT:
        raise IndexDamaged(
            f"block {numbers[bad]} of run {run.number} is missing or fails its checksum"
        )
    return words, edges, counts


def _read_sealed(store: Readable, run: Run, key: bytes, what: str) -> bytes:
    return unseal(
        key, store.read(run_space(run.number), [key])[0], f"the {what} of run {run.number}"
    )


def _filter_keys(run: Run) -> list[bytes]:
    """Each follows its slice's last block, so that a run's keys are written in rising order."""
    step = 1 << run.prefix_bits - run.slice_bits
    lasts = np.arange(step - 1, 1 << run.prefix_bits, step, dtype=np.uint64)
    return [key + _FILTER for key in _as_bytes(_keys(run, lasts))]


def _tag_keys(run: Run) -> list[bytes]:
    count = (run.last - run.first) // _TAGS_A_VALUE + 1
    return _as_bytes(_keys(run, np.arange(_FIRST_TAGS, _FIRST_TAGS + count, dtype=np.uint64)))


def _keys(run: Run, numbers: U64) -> U64:
    return numbers | np.uint64(run.number << 34)


def _as_bytes(keys: U64) -> list[bytes]:
    listed: list[bytes] = np.asarray(keys, ">u8").view("V8").tolist()
    return listed
