"""A document's words as stored bytes."""

import struct

import numpy as np
from numpy.typing import NDArray

from base.jit import kernel
from documents.text.words import Words

_COUNTS = struct.Struct("<4I")
_LONGEST_VARINT = 5


def pack_words(words: Words) -> bytes:
    count, sentences = len(words.hashes), len(words.sentence_starts)
    steps = np.empty((2 * count + 3 * sentences) * _LONGEST_VARINT, np.uint8)
    size = _pack_spans(words.starts, words.ends, steps, 0)
    size = _pack_spans(words.sentence_starts, words.sentence_ends, steps, size)
    size = _pack_spans(words.sentence_bounds[:-1], words.sentence_bounds[1:], steps, size)
    counts = _COUNTS.pack(count, sentences, words.word_count, words.length)
    return b"".join((counts, words.hashes.data, words.forms.data, steps[:size].data))


def unpack_words(packed: bytes) -> Words:
    """Raises `ValueError` for bytes that would lead a kernel outside its arrays."""
    count, sentences, word_count, length = _COUNTS.unpack_from(packed.ljust(_COUNTS.size))
    if _COUNTS.size + 7 * count + 4 * sentences > len(packed):
        raise ValueError("the words are cut short")
    # A copy, because kernels are compiled a second time for read-only arrays.
    body = np.frombuffer(packed, np.uint8, offset=_COUNTS.size).copy()
    keywords, spans = np.empty((2, count), np.int32), np.zeros((4, sentences + 1), np.int32)
    if not _unpack_all(body, keywords, spans):
        raise ValueError("the words' spans do not add up")
    return Words(
        hashes=body[: 4 * count].view(np.uint32),
        forms=body[4 * count : 5 * count],
        starts=keywords[0],
        ends=keywords[1],
        sentence_bounds=spans[3],
        sentence_starts=spans[0, :sentences],
        sentence_ends=spans[1, :sentences],
        word_count=word_count,
        length=length,
    )


def keyword_bytes(packed: bytes) -> bytes:
    """Just the keywords' hashes: equal for copies that are equal after cleaning."""
    return packed[_COUNTS.size : _COUNTS.size + 4 * _COUNTS.unpack_from(packed)[0]]


@kernel
def _pack_spans(
    starts: NDArray[np.int32], ends: NDArray[np.int32], out: NDArray[np.uint8], size: int
) -> int:
    """Write each edge as a varint of its distance from the edge before."""
    previous = 0
    for edge in range(2 * len(starts)):
        place = ends[edge >> 1] if edge & 1 else starts[edge >> 1]
        step, previous = place - previous, place
        while step > 127:
            out[size] = step & 127 | 128
            size, step = size + 1, step >> 7
        out[size] = step
        size += 1
    return size


@kernel
def _unpack_spans(
    packed: NDArray[np.uint8], at: int, starts: NDArray[np.int32], ends: NDArray[np.int32]
) -> int:
    place = 0
    for edge in range(2 * len(starts)):
        shift = 0
        while at < len(packed):
            byte = int(np.int64(packed[at]))
            place, shift, at = place + ((byte & 127) << shift), shift + 7, at + 1
            if byte < 128:
                break
        if edge & 1:
            ends[edge >> 1] = place
        else:
            starts[edge >> 1] = place
    return at


@kernel
def _unpack_all(
    body: NDArray[np.uint8], keywords: NDArray[np.int32], spans: NDArray[np.int32]
) -> bool:
    at = _unpack_spans(body, 5 * keywords.shape[1], keywords[0], keywords[1])
    at = _unpack_spans(body, at, spans[0, :-1], spans[1, :-1])
    is_whole = _unpack_spans(body, at, spans[2, :-1], spans[3, 1:]) == len(body)
    for sentence in range(spans.shape[1] - 1):
        is_whole &= spans[3, sentence] < spans[3, sentence + 1]
    return bool(is_whole and spans[3, -1] == keywords.shape[1])
