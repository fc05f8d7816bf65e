"""The hashes under which a document can be found."""

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from base.jit import kernel
from documents.text.words import Words
from indexer.contract import Hashes

HASH_BITS = 46
"""At a billion documents, one look-up in a hundred meets a stranger; alignment then drops it."""
SHINGLE_WORDS = 3
FEWEST_SENTENCE_WORDS = 4
"""Fewer distinct keywords come together by chance too often to name a source."""

LABEL_BYTE = np.uint64(0xFF)
"""Labels, and only labels, end in this byte: a segment never cuts their lists short."""
_SPARE_BITS = np.uint64(64 - HASH_BITS)


def shingles(words: Words) -> Hashes:
    """A hash for each three keywords in a row."""
    out = np.empty(max(len(words.hashes) - SHINGLE_WORDS + 1, 0), np.uint64)
    _hash_shingles(words.hashes, out)
    return out


def sentence_fingerprints(words: Words) -> Hashes:
    """For each sentence, a hash of its distinct keywords in any order; 0 if it has too few."""
    out = np.empty(len(words.sentence_starts), np.uint64)
    slots = np.zeros((2 << len(words.hashes).bit_length(), 2), np.uint32)
    _hash_sentences(words.hashes, words.sentence_bounds, slots, out)
    return out


def label(kind: str, value: str | bytes) -> int:
    """A fingerprint for something other than words, such as a URL."""
    data = value.encode(errors="surrogatepass") if isinstance(value, str) else value
    whole = xxh3_64_intdigest(data, xxh3_64_intdigest(kind.encode()))
    return whole >> 64 - HASH_BITS | int(LABEL_BYTE)


def distinct(hashes: Hashes) -> Hashes:
    """Sorted and without repeats; several times quicker than `np.unique`."""
    ordered = np.sort(hashes)
    return ordered[: _drop_repeats(ordered)]


@kernel
def _drop_repeats(ordered: Hashes) -> int:
    count = min(len(ordered), 1)
    for at in range(1, len(ordered)):
        ordered[count] = ordered[at]
        count += ordered[at] != ordered[count - 1]
    return count


@kernel
def _mix(value: np.uint64) -> np.uint64:
    """The finaliser of SplitMix64."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@kernel
def _fingerprint(value: np.uint64) -> np.uint64:
    short = _mix(value) >> _SPARE_BITS
    return short ^ np.uint64(short & LABEL_BYTE == LABEL_BYTE)


@kernel
def _hash_shingles(words: NDArray[np.uint32], out: Hashes) -> None:
    for at in range(len(out)):
        pair = _mix(np.uint64(words[at]) << np.uint64(32) | np.uint64(words[at + 1]))
        out[at] = _fingerprint(pair + np.uint64(words[at + 2]))


@kernel
def _hash_sentences(
    words: NDArray[np.uint32], bounds: NDArray[np.int32], slots: NDArray[np.uint32], out: Hashes
) -> None:
    # A sum of the words' hashes is the same for every order, which saves sorting them.
    mask = len(slots) - 1
    for sentence in range(len(out)):
        total, count = np.uint64(0), 0
        for at in range(bounds[sentence], bounds[sentence + 1]):
            mixed = _mix(np.uint64(words[at]))
            slot = int(np.int64(mixed >> np.uint64(32))) & mask
            while slots[slot, 1] == sentence + 1 and slots[slot, 0] != words[at]:
                slot = (slot + 1) & mask
            if slots[slot, 1] != sentence + 1:
                slots[slot, 0], slots[slot, 1] = words[at], sentence + 1
                total, count = total + mixed, count + 1
        out[sentence] = _fingerprint(total) if count >= FEWEST_SENTENCE_WORDS else 0
