"""Where was the text disguised? The tokeniser undoes these tricks; this names their places.

One odd word is a slip of the keyboard or of a converter, so only a crowd of them is flagged.
"""

import functools
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from documents.model import Document, Flag
from documents.text import letters

_CYRILLIC, _LATIN, _GREEK, _STYLED, _HAN, _INVISIBLE, _COMBINING, _ODD_SPACE = (
    1 << bit for bit in range(8)
)
_ALPHABETS = _CYRILLIC | _LATIN | _GREEK | _STYLED
_RANGES = {
    _CYRILLIC: "\u0400-\u0481\u048a-\u052f",
    _LATIN: "A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f",
    _GREEK: "\u0386-\u03ff",
    _STYLED: "\u0250-\u02af\u0531-\u0586\u1d00-\u1d2b\uff21-\uff3a\uff41-\uff5a"
    "\U0001d400-\U0001d6a3",
    _HAN: "\u3400-\u9fff",
    _INVISIBLE: "\u034f-\u034f\u061c-\u061c\u180b-\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    "\ufe00-\ufe0f\ufeff-\ufeff\U000e0000-\U000e01ef",
    _COMBINING: "\u0300-\u034e\u0350-\u036f\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff"
    "\ufe20-\ufe2f",
    _ODD_SPACE: "\u00a0-\u00a0\u115f-\u1160\u1680-\u1680\u2000-\u200a\u202f-\u202f\u205f-\u205f"
    "\u2800-\u2800\u3000-\u3000\u3164-\u3164\uffa0-\uffa0",
}
_TRUE_TWINS = frozenset("ABCEHKMOPTXYaceopxykunr")
"""Latin letters that pass for Cyrillic in the case in which they are written."""
_STRESS = re.compile("(?<=[аеёиоуыэюяіїєaeiouy])[\u0300\u0301]", re.IGNORECASE)
_HAS_MARK = re.compile(f"[{_RANGES[_COMBINING]}]").search

_NEAR = 200
"""Characters between odd words that make them one crowd."""
_SPRINKLED_WORDS, _SPRINKLED_EVERY = 12, 600
"""So many different odd words, and one in so many characters, are flagged wherever they are."""
_ONE_PLACE = 80
"""Characters between flagged words that one flag still spans."""

_Kinds = NDArray[np.uint8]
_Places = NDArray[np.intp]


@dataclass(frozen=True, slots=True)
class _Trick:
    flag: str
    needs: int
    """Text with none of these kinds of character is clean."""
    places: Callable[[_Kinds], _Places]
    is_odd: Callable[[str], bool]
    """Judges the word at such a place."""
    crowd: int
    """How many different odd words make one."""


def find_disguises(document: Document) -> list[Flag]:
    """All of a document's flags, in order."""
    text = document.text
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    kinds = _kind_table().take(codes)
    present = int(np.bitwise_or.reduce(kinds))
    flags = list(document.flags)
    for trick in _TRICKS:
        if present & trick.needs and len(places := trick.places(kinds)) >= trick.crowd:
            flags += _flags(trick, text, _words_at(kinds, places))
    return sorted(flags, key=lambda flag: (flag.start, flag.end))


@functools.cache
def _kind_table() -> _Kinds:
    table = np.zeros(0x110000, np.uint8)
    for kind, ranges in _RANGES.items():
        for first, last in zip(ranges[::3], ranges[2::3], strict=True):
            table[ord(first) : ord(last) + 1] = kind
    return table


def _words_at(kinds: _Kinds, places: _Places) -> list[tuple[int, int]]:
    """The span of the word, with whatever was put inside it, at each place."""
    outside = (kinds == 0) | (kinds == _ODD_SPACE)
    edges = np.concatenate(([-1], np.flatnonzero(outside), [len(kinds)]))
    after = np.unique(np.searchsorted(edges, places))
    return list(zip((edges[after - 1] + 1).tolist(), edges[after].tolist(), strict=True))


def _flags(trick: _Trick, text: str, spans: list[tuple[int, int]]) -> list[Flag]:
    is_odd = functools.cache(trick.is_odd)
    odd = [(start, end) for start, end in spans if is_odd(text[start:end])]

    def variety(words: list[tuple[int, int]]) -> int:
        return len({text[start:end].lower() for start, end in words})

    is_sprinkled = variety(odd) >= _SPRINKLED_WORDS and len(odd) * _SPRINKLED_EVERY >= len(text)
    if not is_sprinkled:
        crowds = (crowd for crowd in _groups(odd, _NEAR) if variety(crowd) >= trick.crowd)
        odd = [span for crowd in crowds for span in crowd]
    return [Flag(trick.flag, group[0][0], group[-1][1]) for group in _groups(odd, _ONE_PLACE)]


def _groups(spans: list[tuple[int, int]], gap: int) -> list[list[tuple[int, int]]]:
    groups: list[list[tuple[int, int]]] = []
    for span in spans:
        if not groups or span[0] - groups[-1][-1][1] > gap:
            groups.append([])
        groups[-1].append(span)
    return groups


def _changes_of_alphabet(kinds: _Kinds) -> _Places:
    alphabet = kinds & _ALPHABETS
    before, after = alphabet[:-1], alphabet[1:]
    return np.flatnonzero((before != after) & (before != 0) & (after != 0))


def _mixes_twins(word: str) -> bool:
    """Whether it prints as a word of one alphabet: `сeкрeт`, but not `PRщик`, `ΔT` or `Tкр`."""
    word = "".join(filter(str.isalpha, word))
    if len(word) < 4 and not word.islower():
        return False
    folded = "".join(letters.classify(char)[1] for char in word)
    as_russian = folded.translate(letters.TO_CYRILLIC).translate(letters.FAINTLY_TO_CYRILLIC)
    if re.fullmatch("[а-яіїє]{3,}", as_russian):
        return all(char in _TRUE_TWINS for char in word if char.isascii())
    return len(word) > 3 and folded.translate(letters.TO_LATIN).isascii()


def _invisible_inside_words(kinds: _Kinds) -> _Places:
    shown = np.flatnonzero(kinds != _INVISIBLE)
    is_letter = kinds[shown] & (_ALPHABETS | _HAN | _COMBINING) != 0
    return shown.take(np.flatnonzero(is_letter[:-1] & is_letter[1:] & (np.diff(shown) > 1)))


def _marks_on_letters(kinds: _Kinds) -> _Places:
    return np.flatnonzero((kinds[1:] == _COMBINING) & (kinds[:-1] & _ALPHABETS != 0))


def _has_senseless_mark(word: str) -> bool:
    """One that is not a stress, a part of a letter such as й or é, or a bar in a formula."""
    composed = unicodedata.normalize("NFC", _STRESS.sub("", word, count=2))
    return sum(map(str.isalpha, composed)) > 3 and bool(_HAS_MARK(composed))


def _odd_spaces_between_words(kinds: _Kinds) -> _Places:
    """After four letters: typographers tie prepositions, initials and numbers with such spaces."""
    at = np.flatnonzero(kinds[4:-1] == _ODD_SPACE) + 4
    for step in (1, -1, -2, -3, -4):
        at = at[kinds[at + step] & _ALPHABETS != 0]
    return at - 1


_TRICKS = (
    _Trick("lookalike_letters", _ALPHABETS, _changes_of_alphabet, _mixes_twins, crowd=4),
    _Trick("invisible_characters", _INVISIBLE, _invisible_inside_words, bool, crowd=3),
    _Trick("combining_marks", _COMBINING, _marks_on_letters, _has_senseless_mark, crowd=3),
    _Trick("odd_spaces", _ODD_SPACE, _odd_spaces_between_words, bool, crowd=8),
)
