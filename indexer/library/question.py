"""What was typed into the search box, as words that a document must hold."""

import re
import unicodedata
from dataclasses import dataclass

from base.url_keys import url_key
from documents.text.tokeniser import split_words
from indexer.library.terms import TOKEN, whole_term, word_terms

_MOST_WORDS = 32
_ADDRESS = re.compile(r"(?:https?://|www\.|xn--)\S+|[\w.-]+\.\w+(?::\d+)?/\S*", re.I)


@dataclass(frozen=True, slots=True)
class Word:
    terms: frozenset[int]
    """A description holds the word if it has all of these."""
    keyword: int | None = None
    """Its hash in a text. A number or a stop word has none."""
    number: str | None = None


@dataclass(frozen=True, slots=True)
class Question:
    words: tuple[Word, ...]
    phrase: tuple[int, ...]
    """The keywords in their order, with repeats."""
    whole: int
    """The term of a name, title, author or URL that is just what was typed."""


def parse_question(typed: str) -> Question:
    """Stop words count only if there is nothing else. An address is not looked for in texts."""
    typed = unicodedata.normalize("NFC", typed.strip())
    is_address = bool(_ADDRESS.fullmatch(typed))
    typed = _ADDRESS.sub(lambda address: url_key(address[0]), typed)
    split = split_words("" if is_address else typed)
    spans = list(zip(split.starts.tolist(), split.ends.tolist(), strict=True))[:_MOST_WORDS]
    phrase = tuple(split.hashes.tolist()[:_MOST_WORDS])
    words = [
        Word(frozenset(word_terms(typed[start:end])), keyword)
        for (start, end), keyword in zip(spans, phrase, strict=True)
    ]
    others = [
        Word(frozenset(word_terms(token[0])), number=token[0] if token[0].isdecimal() else None)
        for token in TOKEN.finditer(typed)
        if not any(start <= token.start() < end for start, end in spans)
    ]
    words += [each for each in others if each.number or not phrase]
    return Question(tuple(dict.fromkeys(words))[:_MOST_WORDS], phrase, whole_term(typed))
