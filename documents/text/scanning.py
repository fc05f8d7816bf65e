"""The tokeniser's compiled loops.

A *cell* is a character's folded code point, shifted by a byte, and its kind. A *token* is a word or
a number.
"""

import numpy as np
from numpy.typing import NDArray

from base.jit import kernel, prefetch
from documents.text.letters import (
    ACCENT,
    CLOSER,
    DIGIT,
    HAN,
    HYPHEN,
    INVISIBLE,
    LETTER,
    NEWLINE,
    PERIOD,
    SOFT_HYPHEN,
    SPACE,
    TERMINATOR,
    WIDE_TERMINATOR,
)
from documents.text.word_codes import ABBREVIATION, KEYWORD, WORD

BLANK = ord(" ")
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_FIRST_CYRILLIC = 0x400
_READ_AHEAD = 24

Cells = NDArray[np.uint32]


@kernel
def classify(codes: NDArray[np.uint32], characters: Cells, cells: Cells) -> int:
    """Fill `cells`, and return a bit for each kind that occurs."""
    kinds = 0
    for at in range(len(codes)):
        cell = characters[codes[at]]
        cells[at] = cell
        kinds |= 1 << int(cell & 15)
    return kinds


@kernel
def copy_han(cells: Cells, out: NDArray[np.uint32]) -> int:
    """Copy the Han characters, with a blank where something visible or an empty line parts them."""
    size, parted, newlines = 0, False, 0
    for cell in cells:
        kind = cell & 15
        if kind == HAN:
            if parted or newlines > 1:
                out[size] = BLANK
                size += 1
            out[size] = cell >> 8
            size, parted, newlines = size + 1, False, 0
        elif kind == NEWLINE:
            newlines += 1
        elif kind != SPACE and kind != INVISIBLE and kind != SOFT_HYPHEN:
            parted = True
    return size


@kernel
def _absorb(surface: np.uint64, cell: np.uint32) -> np.uint64:
    mixed = (surface ^ np.uint64(cell)) * _MULTIPLIER
    return mixed ^ (mixed >> np.uint64(29))


@kernel
def _after_hyphen(cells: Cells, at: int) -> int:
    """Where the word goes on past the hyphen at `at`: at once or on the next line. Else -1."""
    spaced, broken = False, False
    for ahead in range(at + 1, min(at + 200, len(cells))):
        kind = cells[ahead] & 15
        if kind == LETTER:
            return ahead if broken or not spaced else -1
        if kind == NEWLINE:
            broken = True
        elif kind == SPACE:
            spaced = True
        elif kind != INVISIBLE and kind != SOFT_HYPHEN:
            break
    return -1


@kernel
def find_tokens(
    cells: Cells, joins: NDArray[np.bool_], spans: NDArray[np.int32], surfaces: NDArray[np.uint64]
) -> int:
    """Fill each token's span and the hash of its folded characters, and return their number.

    Hyphens inside a word are dropped, so it hashes alike wherever a line happens to break it.
    """
    count, han, at, size = 0, 0, 0, len(cells)
    while at < size:
        kind, start, surface = cells[at] & 15, at, np.uint64(1)
        end = at + 1
        if kind == LETTER:
            while 0 <= at < size:
                cell = cells[np.uint64(at)]
                kind = cell & 15
                if kind <= ACCENT:
                    surface = _absorb(surface, cell)
                    end = at = at + 1
                elif kind == INVISIBLE:
                    at += 1
                elif kind <= HYPHEN:
                    at = _after_hyphen(cells, at)
                else:
                    break
        elif kind == DIGIT:
            while at < size and cells[at] & 15 == DIGIT:
                surface = _absorb(surface, cells[at])
                end = at = at + 1
        elif kind == HAN:
            if joins[han]:
                count -= 1
                start, surface = spans[count, 0], surfaces[count]
            surface = _absorb(surface, cells[at])
            han += 1
        else:
            at += 1
            continue
        spans[count, 0], spans[count, 1], surfaces[count] = start, end, surface
        count, at = count + 1, end
    return count


@kernel
def claim_slots(
    cells: Cells,
    spans: NDArray[np.int32],
    surfaces: NDArray[np.uint64],
    table: NDArray[np.uint64],
    slots: NDArray[np.int32],
    spelt: NDArray[np.uint32],
) -> tuple[int, int]:
    """Fill `slots` with each token's row in the table, and below that with the new rows.

    Spell the new words out; return their count and their size.
    """
    mask, new, size = len(table) - 1, 0, 0
    for token in range(len(spans)):
        if token + _READ_AHEAD < len(spans):
            prefetch(table, 2 * (surfaces[token + _READ_AHEAD] >> np.uint64(20) & np.uint64(mask)))
        key = surfaces[token] | np.uint64(1)
        slot = int(np.int64(key >> np.uint64(20))) & mask
        while table[slot, 0] != key and table[slot, 0] != 0:
            slot = (slot + 1) & mask
        slots[0, token] = slot
        if table[slot, 0] == key:
            continue
        table[slot, 0] = key
        for at in range(spans[token, 0], spans[token, 1]):
            if cells[at] & 15 <= ACCENT or DIGIT <= cells[at] & 15 <= HAN:
                spelt[size] = cells[at] >> 8
                size += 1
        spelt[size] = BLANK
        size += 1
        slots[1, new] = slot
        new += 1
    return new, size


@kernel
def _sentence_end(cells: Cells, start: int, end: int, after_abbreviation: bool) -> int:
    """Where a sentence ends in this gap between tokens, or -1.

    Letter case and single line ends play no part: they differ between copies of one text.
    """
    ended, certain, newlines, visible = False, False, 0, start
    for at in range(start, end):
        kind = cells[at] & 15
        if kind in (SPACE, NEWLINE):
            newlines += kind == NEWLINE
            if ended or newlines > 1:
                return visible
        elif kind != INVISIBLE:
            if kind == TERMINATOR or (kind == PERIOD and not after_abbreviation):
                ended = True
            elif kind == WIDE_TERMINATOR:
                ended = certain = True
            elif kind != CLOSER:
                if certain:
                    return visible
                ended = after_abbreviation = False
            visible, newlines = at + 1, 0
    # Without a space, a period in Latin text is more often part of an address or a number.
    if end == len(cells) or certain or (ended and cells[end] >> 8 >= _FIRST_CYRILLIC):
        return visible
    return -1


@kernel
def assemble(
    cells: Cells,
    spans: NDArray[np.int32],
    table: NDArray[np.uint64],
    slots: NDArray[np.int32],
    hashes: NDArray[np.uint32],
    forms: NDArray[np.uint8],
    places: NDArray[np.int32],
) -> tuple[int, int, int]:
    """Fill the arrays of `Words`; return the numbers of keywords, sentences and words."""
    keywords = sentences = words = form = gap = opened = word_code = 0
    places[2, 0] = 0
    for token in range(len(slots) + 1):
        start = spans[token, 0] if token < len(slots) else len(cells)
        closed = -1
        if token == 0:
            closed = 0
        elif start == len(cells) or start != gap + 1 or cells[gap] & 15 != SPACE:
            closed = _sentence_end(cells, gap, start, word_code & ABBREVIATION != 0)
        if closed >= 0:
            if keywords > places[2, sentences]:
                places[3, sentences], places[4, sentences] = opened, closed
                sentences += 1
                places[2, sentences] = keywords
            opened, form = closed, 0
            while opened < start and SPACE <= cells[opened] & 15 <= NEWLINE:
                opened += 1
        if token == len(slots):
            break
        if token + _READ_AHEAD < len(slots):
            prefetch(table, 2 * slots[token + _READ_AHEAD])
        word_code, gap = int(np.int64(table[slots[token], 1])), spans[token, 1]
        words += word_code & WORD != 0
        form = (form * 31 + (word_code >> 32)) & 0xFF
        if word_code & KEYWORD:
            hashes[keywords], forms[keywords] = word_code & 0xFFFFFFFF, form
            places[0, keywords], places[1, keywords] = start, gap
            keywords, form = keywords + 1, 0
    return keywords, sentences, words
