"""A word's normal form, chosen by the word's own letters and never by its document's language."""

import functools
import re
import unicodedata
from typing import Any

import Stemmer

from documents.text import letters, stop_words

_LATIN = re.compile("[a-z]+").fullmatch
_RUSSIAN = re.compile("[а-я]+").fullmatch
_MAY_BE_LATIN = re.compile(f"[{letters.CYRILLIC_TWINS}]+").fullmatch
_HAS_CYRILLIC = re.compile("[\u0400-\u052f]").search
_ACCENTS = re.compile("(?<!и)\u0306|[\u0300-\u0305\u0307-\u036f]")

_ENGLISH_STOPS = frozenset(stop_words.ENGLISH.split())
_STOPS = frozenset(
    (
        *_ENGLISH_STOPS,
        *(word.translate(letters.TO_CYRILLIC) for word in _ENGLISH_STOPS),
        *stop_words.RUSSIAN.split(),
        *stop_words.CHINESE.split(),
    )
)
# Without its cache, a stemmer keeps no state between words.
_stem_english = Stemmer.Stemmer("english", 0).stemWord
_stem_russian = Stemmer.Stemmer("russian", 0).stemWord


def normal_form(word: str) -> str:
    """The lemma or stem of one word as written, or "" for a stop word."""
    kept = (letters.LETTER, letters.ACCENT, letters.HAN)
    folded = "".join(char for kind, char in map(letters.classify, word) if kind in kept)
    return analyse(folded)[1]


def analyse(folded: str) -> tuple[str, str]:
    """A folded word's true spelling, without accents and look-alikes, and its normal form."""
    if _RUSSIAN(folded) and not _MAY_BE_LATIN(folded):
        word, lemma = folded, _russian().lemma(folded) or _stem_russian(folded)
    elif _RUSSIAN(folded) and (lemma := _russian().lemma(folded)):
        word = folded
    else:
        word = _in_one_script(folded if folded.isascii() else _without_accents(folded))
        if _LATIN(word):
            # A stem may spell a stop word: "owned" is not "own".
            return word, "" if word in _STOPS or len(word) < 2 else _stem_english(word)
        lemma = (_russian().lemma(word) or _stem_russian(word)) if _RUSSIAN(word) else word
    is_lone_letter = len(word) < 2 and word < "\u3400"
    return word, "" if is_lone_letter or word in _STOPS or lemma in _STOPS else lemma


def _without_accents(word: str) -> str:
    if _RUSSIAN(word):
        return word
    decomposed = unicodedata.normalize("NFKD", word).lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", decomposed))


def _in_one_script(word: str) -> str:
    """Every mix of look-alikes that prints as the same word gives the same spelling."""
    latin, cyrillic = word.translate(letters.TO_LATIN), word.translate(letters.TO_CYRILLIC)
    if _LATIN(latin):
        is_russian = _RUSSIAN(cyrillic) and latin not in _STOPS and _russian().lemma(cyrillic)
        return cyrillic if is_russian else latin
    if _RUSSIAN(cyrillic):
        return cyrillic
    if _HAS_CYRILLIC(latin):
        return cyrillic.translate(letters.FAINTLY_TO_CYRILLIC)
    return word


class _RussianDictionary:
    """Looks forms up in pymorphy3's dictionary directly, ten times quicker than `parse`."""

    def __init__(self) -> None:
        import pymorphy3

        self._analyser = pymorphy3.MorphAnalyzer()
        self._forms: Any = self._analyser.dictionary.words
        self._build = self._analyser.dictionary.build_normal_form

    def lemma(self, word: str) -> str:
        """The most likely lemma, or "" for an unknown word."""
        spelling, readings = word, self._forms.get(word)
        if not readings:
            with_yo = "е" in word and self._forms.similar_items(
                word, self._analyser.char_substitutes
            )
            if not with_yo:
                return ""
            spelling, readings = with_yo[0]
        paradigm, index = readings[0]
        lemma: str = self._build(paradigm, index, spelling)
        for other, index in readings:
            if other != paradigm and self._build(other, index, spelling) != lemma:
                lemma = self._analyser.parse(word)[0].normal_form
                break
        return lemma.replace("ё", "е")

    def is_verb(self, word: str) -> bool:
        reading = self._analyser.parse(word)[0]
        return bool(reading.is_known and reading.tag.POS in ("VERB", "PRTS"))


_russian = functools.cache(_RussianDictionary)


@functools.lru_cache(1 << 16)
def is_russian_verb(word: str) -> bool:
    """Whether a word in lower case is likeliest a personal form or a short participle."""
    return _russian().is_verb(word)
