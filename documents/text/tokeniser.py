"""From text to `Words`. Compiled loops do all but the first sight of a character or a word form."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from base.workers import WorkerPool, run_ahead
from documents.text import letters, scanning
from documents.text.word_codes import define
from documents.text.words import Words

_VOCABULARY_SLOTS = 1 << 21
_WORTH_A_WORKER = 30_000
"""Characters of new word forms."""
_DEFINING_SECONDS = 1800

# For each code point seen so far: its folded form, shifted by a byte, and its kind.
_characters = np.zeros(0x110000, np.uint32)


def split_words(text: str) -> Words:
    """Any thread may call. The result never depends on what was split before."""
    with _shared_lock:
        try:
            scan = _shared.scan(text)
            return scan.finish(define(scan.new_forms))
        except BaseException:
            # Words may be left claimed and without a code.
            _shared.forget()
            raise


def split_batches(batches: Iterable[Sequence[str]], pool: WorkerPool) -> Iterator[list[Words]]:
    """Like `split_words`, but workers look up the new word forms while later texts are scanned."""
    vocabulary = _Vocabulary()

    def begin(texts: Sequence[str]) -> tuple[list[_Scan], Callable[[], list[int]]]:
        scans = [vocabulary.scan(text) for text in texts]
        forms = "".join(scan.new_forms for scan in scans)
        if len(forms) < _WORTH_A_WORKER:
            return scans, partial(define, forms)
        return scans, pool.submit(define, forms, seconds=_DEFINING_SECONDS).result

    for scans, answer in run_ahead(map(begin, batches), 2):
        cuts = np.cumsum([len(scan.new_slots) for scan in scans], dtype=np.int64)
        codes = np.split(np.array(answer(), np.uint64), cuts)
        yield [scan.finish(own) for scan, own in zip(scans, codes, strict=False)]


@dataclass(frozen=True, slots=True)
class _Scan:
    """A text cut into tokens. Scans of one vocabulary must be finished in the order made."""

    cells: NDArray[np.uint32]
    spans: NDArray[np.int32]
    table: NDArray[np.uint64]
    slots: NDArray[np.int32]
    new_slots: NDArray[np.int32]
    new_forms: str

    def finish(self, new_codes: Sequence[int] | NDArray[np.uint64]) -> Words:
        self.table[self.new_slots, 1] = new_codes
        count = len(self.slots)
        hashes, forms = np.empty(count, np.uint32), np.empty(count, np.uint8)
        places = np.empty((5, count + 1), np.int32)
        keywords, sentences, word_count = scanning.assemble(
            self.cells, self.spans, self.table, self.slots, hashes, forms, places
        )
        return Words(
            hashes=hashes[:keywords],
            forms=forms[:keywords],
            starts=places[0, :keywords],
            ends=places[1, :keywords],
            sentence_bounds=places[2, : sentences + 1],
            sentence_starts=places[3, :sentences],
            sentence_ends=places[4, :sentences],
            word_count=word_count,
            length=len(self.cells),
        )


class _Vocabulary:
    """A hash table from a word as written to its word code. It starts afresh when it fills."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._table, self._used = np.zeros((0, 2), np.uint64), 0

    def scan(self, text: str) -> _Scan:
        cells, has_han = _cells(text)
        joins = _chinese_joins(cells) if has_han else np.empty(0, np.bool_)
        spans, surfaces = np.empty((len(cells), 2), np.int32), np.empty(len(cells), np.uint64)
        count = scanning.find_tokens(cells, joins, spans, surfaces)
        if (self._used + count) * 4 >= len(self._table) * 3:
            size = max(_VOCABULARY_SLOTS, 2 << count.bit_length())
            self._table, self._used = np.zeros((size, 2), np.uint64), 0
        spans, slots = spans[:count].copy(), np.empty((2, count), np.int32)
        spelt = np.empty(len(cells) + count, np.uint32)
        new, end = scanning.claim_slots(cells, spans, surfaces, self._table, slots, spelt)
        self._used += new
        forms = str(spelt[:end].data, "utf-32-le")
        return _Scan(cells, spans, self._table, slots[0], slots[1, :new], forms)


def _cells(text: str) -> tuple[NDArray[np.uint32], bool]:
    """The text's cells, and whether any is Han."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    cells = np.empty(len(codes), np.uint32)
    while (kinds := scanning.classify(codes, _characters, cells)) & 1 << letters.UNSEEN:
        for code in set(codes[cells == 0].tolist()):
            kind, folded = letters.classify(chr(code))
            _characters[code] = ord(folded) << 8 | kind
    return cells, bool(kinds & 1 << letters.HAN)


def _chinese_joins(cells: NDArray[np.uint32]) -> NDArray[np.bool_]:
    """For each Han character, whether it goes on the word before it."""
    import rjieba

    buffer = np.empty(2 * len(cells), np.uint32)
    text = buffer[: scanning.copy_han(cells, buffer)]
    words = rjieba.cut(str(text.data, "utf-32-le"), False)
    joins = np.ones(len(text) + 1, np.bool_)
    joins[0] = joins[np.cumsum(np.fromiter(map(len, words), np.int64, len(words)))] = False
    han_joins: NDArray[np.bool_] = joins[:-1][text != scanning.BLANK]
    return han_joins


_shared, _shared_lock = _Vocabulary(), threading.Lock()
