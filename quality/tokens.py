"""A text as words, numbers, marks and Han characters, in arrays. Spacing leaves no trace.

The index's tokeniser gives content words alone; genre shows most in what that leaves out.
"""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint32]
MULTIPLIER = np.uint32(0x9E3779B1)

_SPACE, _LETTER, _DIGIT, _HAN, _MARK = range(5)
_LAST = 0xFFFF
_HALF = np.uint32(16)
# Traces of how a text was prepared, such as "do n't".
_MARKUP = re.compile(r"</?[a-z]{1,4}/?>| (?=n't)")
_INVISIBLE = "\ufeff\u00ad\u200b\u0301"
# Which quotation mark, dash or comma is used tells who typeset a text, not what it is for.
_PLAIN = {
    **dict.fromkeys("«»“”„「」『』", '"'),
    **dict.fromkeys("‘’`", "'"),
    **dict.fromkeys("‐‑–—−", "-"),
    **dict(zip("，、。！？：；（）％ёЁ", ",,.!?:;()%ее", strict=True)),
}


@dataclass(frozen=True, slots=True)
class Tokens:
    """In lower case, with plain marks, and every number as `0`."""

    letters: Hashes
    """All their characters in a row. The first of each token has bit 16 set."""
    hashes: Hashes
    endings: Hashes
    """The last two characters of each."""
    lengths: NDArray[np.intp]
    capitals: NDArray[np.intp]
    """How many of each one's letters were capitals."""
    is_word: NDArray[np.bool_]


def tokens_of(text: str) -> Tokens:
    text = _MARKUP.sub("", unicodedata.normalize("NFC", text))
    for character in _INVISIBLE:
        text = text.replace(character, "")
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    kinds = _KINDS.take(codes, mode="clip")
    begins = kinds >= _HAN
    begins[1:] |= kinds[1:] != kinds[:-1]
    begins[:1] = True
    used = np.flatnonzero((kinds == _LETTER) | (begins & (kinds != _SPACE)))
    codes, begins = codes[used], begins[used]
    starts = np.flatnonzero(begins)
    lengths = np.diff(starts, append=len(codes))
    letters = _FOLDED.take(codes, mode="clip")
    places = (np.arange(len(codes)) - starts.repeat(lengths)).astype(np.uint32)
    hashes = np.add.reduceat(mixed(letters | places << _HALF), starts, dtype=np.uint32)
    capitals = np.add.reduceat(_IS_CAPITAL.take(codes, mode="clip"), starts, dtype=np.intp)
    lasts = starts + lengths - 1
    endings = letters[lasts] | letters[np.maximum(lasts - 1, starts)] << _HALF
    letters[starts] |= 1 << 16
    kinds = kinds[used[starts]]
    return Tokens(letters, hashes, endings, lengths, capitals, (kinds == _LETTER) | (kinds == _HAN))


def mixed(values: Hashes) -> Hashes:
    values = values * MULTIPLIER
    return (values ^ values >> 15) * MULTIPLIER


class WordLists:
    """Finds the words of several lists at once."""

    def __init__(self, lists: list[Hashes]) -> None:
        self._terms = np.unique(np.concatenate(lists))
        self._holders = np.array([np.isin(self._terms, one) for one in lists], np.float32)

    def counts(self, in_order: Hashes) -> NDArray[np.float32]:
        """For each list, how many of these sorted hashes it holds."""
        found = in_order.searchsorted(self._terms, "right") - in_order.searchsorted(self._terms)
        return self._holders @ found.astype(np.float32)


def is_among(hashes: Hashes, in_order: Hashes) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = in_order.take(in_order.searchsorted(hashes), mode="clip") == hashes
    return found


def tally(hashes: Hashes) -> tuple[Hashes, NDArray[np.intp]]:
    """The distinct hashes in order, and their counts. `np.unique` takes half as long again."""
    in_order = np.sort(hashes)
    is_edge = np.ones(len(hashes) + 1, np.bool_)
    is_edge[1:-1] = in_order[1:] != in_order[:-1]
    edges = is_edge.nonzero()[0]
    return in_order[edges[:-1]], edges[1:] - edges[:-1]


def hashes_of(words: str) -> Hashes:
    """In order."""
    return np.unique(tokens_of(words).hashes)


def _tables() -> tuple[NDArray[np.uint8], Hashes, NDArray[np.bool_]]:
    folded = np.arange(_LAST + 1, dtype=np.uint32)
    characters = folded.copy().view("U1")
    kinds = np.full(len(folded), _MARK, np.uint8)
    kinds[np.strings.isalpha(characters)] = _LETTER
    # Accents, and the vowel signs of Hebrew, Arabic and the scripts of South Asia.
    kinds[0x300:0x370] = kinds[0x590:0x1E00] = _LETTER
    kinds[0x3400:0xA000] = _HAN
    kinds[np.strings.isdigit(characters)] = _DIGIT
    kinds[np.strings.isspace(characters)] = _SPACE
    is_capital = np.strings.isupper(characters)
    folded[is_capital] = [ord(letter.lower()[0]) for letter in characters[is_capital].tolist()]
    folded[kinds == _DIGIT] = ord("0")
    folded[list(map(ord, _PLAIN))] = list(map(ord, _PLAIN.values()))
    return kinds, folded, is_capital


_KINDS, _FOLDED, _IS_CAPITAL = _tables()
