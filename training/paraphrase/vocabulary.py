"""The keywords of each language: which ones the lexicon knows, and how frequent they are."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from documents.text.normal_forms import normal_form
from documents.text.tokeniser import split_words
from training.paraphrase.inputs import texts_of

_LONGEST_TEXT = 40_000
_SPELLINGS_KEPT = 40
_DICTIONARY_TEXTS = 1.5
"""A word in a dictionary counts as if this many more texts held it."""


class Keyword(NamedTuple):
    term: int
    spelling: str
    frequency: float
    """Its share of all keywords."""
    is_name: bool


def count_keywords(names):
    """For each keyword: the texts that hold it, its frequency, and its commonest spelling."""
    holders, frequencies, spellings, total = Counter(), Counter(), defaultdict(Counter), 0
    for name in names:
        uses = Counter()
        for text in texts_of(name):
            words = split_words(text[:_LONGEST_TEXT])
            terms, firsts, counts = np.unique(words.hashes, return_index=True, return_counts=True)
            holders.update(terms.tolist())
            # One text that harps on a word does not make it common.
            uses.update(dict(zip(terms.tolist(), (counts**0.8).tolist(), strict=True)))
            spans = words.starts[firsts].tolist(), words.ends[firsts].tolist()
            for term, start, end in zip(terms.tolist(), *spans, strict=True):
                if holders[term] < _SPELLINGS_KEPT:
                    spellings[term][text[start:end]] += 1
        size = uses.total() ** 0.5
        frequencies.update({term: count / size for term, count in uses.items()})
        total += size
    return {
        term: (count, frequencies[term] / total, spellings[term].most_common(1)[0][0])
        for term, count in holders.items()
    }


def vocabulary_of(language, listed):
    """The keywords in most texts, with those that are `listed`, by their spellings."""
    counted = count_keywords(language["texts"])
    is_own = re.compile(f"[{language['letters']}]+", re.IGNORECASE).fullmatch
    rarest = min(frequency for _, frequency, _ in counted.values())
    known = {term: (0, 0, spelling) for term, spelling in listed.items()} | counted
    ranked = sorted(
        (-count - _DICTIONARY_TEXTS * (term in listed), len(spelling), term)
        for term, (count, _, spelling) in known.items()
        if is_own(spelling) and (count > 1 or term in listed)
    )
    keywords = []
    for *_, term in ranked[: language["size"]]:
        _, frequency, spelling = known[term]
        is_name = spelling[0].isupper()
        if language.get("lemmas"):
            lemma = normal_form(spelling) or spelling
            spelling = lemma.capitalize() if is_name else lemma
        keywords.append(Keyword(term, spelling, frequency + 3 * rarest, is_name))
    return keywords
