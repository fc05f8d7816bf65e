"""The compiled loops over postings: packing them into blocks, filtering and searching.

A *posting* says that an entry holds a fingerprint. In memory it is one integer, the fingerprint
above and the entry below, so that sorting orders both. A *block* holds the postings whose
fingerprints share a prefix: a word with their count and checksum, then each one, bit-packed.
"""

import numpy as np
from numpy.typing import NDArray

from base.jit import allocating_kernel, kernel
from indexer.contract import MOST_HOLDERS
from indexer.fingerprints.hashes import HASH_BITS, LABEL_BYTE

U64 = NDArray[np.uint64]
I64 = NDArray[np.int64]
Tags = NDArray[np.int16]
"""For each entry, its collection's number plus one; 0 for a mark."""

INTACT = -1
HIT_ENTRY_BITS = 36
"""A *hit* is a posting with a position in the query in place of the fingerprint."""

_COUNT_BITS = 28
_ODD = np.uint64(0x9E3779B97F4A7C15)
u64 = np.uint64


@kernel
def _low(value: np.uint64, bits: int) -> np.uint64:
    return value & ((u64(1) << u64(bits)) - u64(1))


@kernel
def _stir(value: np.uint64) -> np.uint64:
    value *= _ODD
    return value ^ (value >> u64(32))


@kernel
def _header(words: U64, start: int, end: int, count: np.uint64, key: np.uint64) -> np.uint64:
    checksum = _stir(_stir(key) + count)
    for at in range(start + 1, end):
        checksum = _stir(checksum ^ words[at])
    return _stir(checksum) >> u64(_COUNT_BITS) << u64(_COUNT_BITS) | count


@kernel
def _posting(words: U64, start: int, index: int, width: int) -> np.uint64:
    at, shift = start + 1 + (index * width >> 6), index * width & 63
    value: np.uint64 = words[at] >> u64(shift)
    if shift + width > 64:
        value |= words[at + 1] << u64(64 - shift)
    return _low(value, width)


@kernel
def pack(
    postings: U64, shift: int, suffix_bits: int, entry_bits: int, keys: U64, out: U64, edges: I64
) -> None:
    """Pack sorted postings, whose entries take `shift` bits, into one block for each key."""
    width, at, start = suffix_bits + entry_bits, 0, 0
    for block in range(len(keys)):
        bit, first = (start + 1) * 64, at
        while at < len(postings) and postings[at] >> u64(shift) >> u64(suffix_bits) == u64(block):
            suffix = _low(postings[at] >> u64(shift), suffix_bits)
            value = suffix << u64(entry_bits) | _low(postings[at], shift)
            out[bit >> 6] |= value << u64(bit & 63)
            if (bit & 63) + width > 64:
                out[(bit >> 6) + 1] |= value >> u64(64 - (bit & 63))
            bit, at = bit + width, at + 1
        end = bit + 63 >> 6
        out[start] = _header(out, start, end, u64(at - first), keys[block])
        edges[block + 1] = start = end


@kernel
def inspect(words: U64, edges: I64, keys: U64, counts: I64) -> int:
    """Fill each block's count. Return the first block that fails its checksum, or `INTACT`."""
    for block in range(len(keys)):
        start, end = edges[block], edges[block + 1]
        if start == end:
            return block
        counts[block] = count = _low(words[start], _COUNT_BITS)
        if words[start] != _header(words, start, end, count, keys[block]):
            return block
    return INTACT


@kernel
def unpack(
    words: U64,
    edges: I64,
    counts: I64,
    first_block: int,
    suffix_bits: int,
    entry_bits: int,
    hashes: U64,
    entries: U64,
) -> None:
    size = 0
    for block in range(len(counts)):
        prefix = u64(first_block + block) << u64(suffix_bits)
        for index in range(counts[block]):
            value = _posting(words, edges[block], index, suffix_bits + entry_bits)
            hashes[size], entries[size] = prefix | value >> u64(entry_bits), _low(value, entry_bits)
            size += 1


@kernel
def search(
    words: U64,
    edges: I64,
    counts: I64,
    hashes: U64,
    positions: I64,
    suffix_bits: int,
    entry_bits: int,
    first_entry: int,
    hits: U64,
) -> int:
    """Look distinct, sorted hashes up in their blocks; return the number of hits."""
    width, size, block = suffix_bits + entry_bits, 0, 0
    for at in range(len(hashes)):
        if at and hashes[at] >> u64(suffix_bits) != hashes[at - 1] >> u64(suffix_bits):
            block += 1
        suffix, low, high = _low(hashes[at], suffix_bits), 0, counts[block]
        while low < high:
            middle = low + high >> 1
            if _posting(words, edges[block], middle, width) >> u64(entry_bits) < suffix:
                low = middle + 1
            else:
                high = middle
        for index in range(low, counts[block]):
            value = _posting(words, edges[block], index, width)
            if value >> u64(entry_bits) != suffix:
                break
            entry = _low(value, entry_bits) + u64(first_entry)
            hits[size] = u64(positions[at]) << u64(HIT_ENTRY_BITS) | entry
            size += 1
    return size


@kernel
def spread(hits: U64, order: I64, edges: I64, out: U64) -> None:
    """Repeat each hit of a distinct hash for every position at which it was asked."""
    size = 0
    for hit in hits:
        asked = np.int64(hit >> u64(HIT_ENTRY_BITS))
        for at in range(edges[asked], edges[asked + 1]):
            out[size] = u64(order[at]) << u64(HIT_ENTRY_BITS) | _low(hit, HIT_ENTRY_BITS)
            size += 1


def split_hits(hits: U64) -> tuple[I64, I64]:
    """The positions in the query, and the entries."""
    return (hits >> HIT_ENTRY_BITS).view(np.int64), hits.view(np.int64) & (1 << HIT_ENTRY_BITS) - 1


@kernel
def _filter_place(fingerprint: np.uint64, filter_words: int) -> tuple[int, np.uint64]:
    """A Bloom filter's word and four bits. Words rise with hashes, so it is built in slices."""
    word = (fingerprint >> u64(HASH_BITS - 32)) * u64(filter_words) >> u64(32)
    stirred, bits = fingerprint * _ODD, u64(0)
    for shift in range(40, 64, 6):
        bits |= u64(1) << (stirred >> u64(shift) & u64(63))
    return int(np.int64(word)), bits


@kernel
def fill_filter(hashes: U64, filter_words: int, first_word: int, piece: U64) -> None:
    for fingerprint in hashes:
        word, bits = _filter_place(fingerprint, filter_words)
        piece[word - first_word] |= bits


@kernel
def sift(hashes: U64, bloom: U64, suffix_bits: int, passed: I64, blocks: U64) -> tuple[int, int]:
    """List the sorted hashes that a segment may hold, and their blocks; return both counts."""
    count = needed = 0
    for at in range(len(hashes)):
        word, bits = _filter_place(hashes[at], len(bloom))
        passed[count] = at
        count += len(bloom) == 0 or bloom[word] & bits == bits
    for at in range(count):
        block = hashes[passed[at]] >> u64(suffix_bits)
        if needed == 0 or blocks[needed - 1] != block:
            blocks[needed] = block
            needed += 1
    return count, needed


@allocating_kernel
def mark_earliest(
    postings: U64, shift: int, tags: Tags, spare_labels: bool, kept: NDArray[np.bool_]
) -> int:
    """Unmark all but the first `MOST_HOLDERS` of each fingerprint and collection; count them."""
    seen, start, dropped = np.zeros(1 << 15, np.int32), 0, 0
    for end in range(1, len(postings) + 1):
        fingerprint = postings[start] >> u64(shift)
        if end < len(postings) and postings[end] >> u64(shift) == fingerprint:
            continue
        is_spared = spare_labels and fingerprint & LABEL_BYTE == LABEL_BYTE
        if end - start > MOST_HOLDERS and not is_spared:
            for at in range(start, end):
                tag = tags[_low(postings[at], shift)]
                seen[tag] += 1
                kept[at] = seen[tag] <= MOST_HOLDERS
                dropped += not kept[at]
            for at in range(start, end):
                seen[tags[_low(postings[at], shift)]] = 0
        start = end
    return dropped


@kernel
def digest(hashes: U64, entries: U64) -> np.uint64:
    """A sum over postings that is the same in any order, to compare segments with the log."""
    total = u64(0)
    for at in range(len(hashes)):
        total += _stir(_stir(hashes[at]) + entries[at])
    return total
