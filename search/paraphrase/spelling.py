"""Names and terms that no lexicon lists are mostly spelt by their sound in the other alphabet."""

import functools
import re
import tomllib
from collections.abc import Callable

from documents.text.normal_forms import normal_form
from documents.text.word_codes import keyword_hash
from search.paraphrase.lexicon import MODEL

_SPELLINGS = 5
_SHORTEST, _LONGEST = 3, 30


@functools.lru_cache(1 << 16)
def respelt_terms(word: str) -> tuple[int, ...]:
    """The hashes of this word's likeliest spellings in other alphabets."""
    if not _SHORTEST <= len(word) <= _LONGEST:
        return ()
    word = word.lower() if word.isascii() else normal_form(word)
    forms: list[str] = []
    for split, table in _tables():
        pieces = split(word)
        if pieces and sum(map(len, pieces)) == len(word):
            forms += map(normal_form, _spellings([table[piece] for piece in pieces]))
    return tuple(keyword_hash(form) for form in dict.fromkeys(forms) if form)


def _spellings(choices: list[list[str]]) -> list[str]:
    """The likeliest spelling, then those that differ from it in one place."""
    likeliest = [each[0] for each in choices]
    others = [
        "".join((*likeliest[:at], other, *likeliest[at + 1 :]))
        for at, each in enumerate(choices)
        for other in each[1:]
    ]
    return ["".join(likeliest), *others[: _SPELLINGS - 1]]


@functools.cache
def _tables() -> list[tuple[Callable[[str], list[str]], dict[str, list[str]]]]:
    tables = tomllib.loads((MODEL / "spellings.toml").read_text(encoding="utf-8")).values()
    return [
        (re.compile("|".join(sorted(table, key=len, reverse=True))).findall, table)
        for table in tables
    ]
