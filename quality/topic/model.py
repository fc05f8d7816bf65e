"""How close a text is to a topic that is learnt from examples and a curator's keywords."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from documents.text.normal_forms import normal_form
from documents.text.tokeniser import split_words
from documents.text.words import Words
from quality.lexicon import lexicon
from quality.topic.themes import Theme, blend, importance, theme_of

CLEAR = 0.5
DOUBTFUL = 0.2
LEARNT_TERMS = 30

_MENTION = 0.45
"""One keyword, once, in a hundred makes a text doubtful; two make it clear."""
_NEGATIVE_MENTION = 0.9
_UNMENTIONED = 0.6
"""What is left of the odds of a text that is merely like the keywords."""
_NO_KEYWORD = 1.0
"""Log-odds that a text loses if the topic has keywords and it holds none."""
_BROAD, _MOST_STRICTNESS = 2.0, 1.5
"""Log-odds: what papers of one discipline give each other, and the most that narrowness costs."""
_LINK_CHARACTERS = 200
_URL_WORDS = re.compile(r"[^\W\d_]{3,}").findall

Phrase = tuple[int, ...]
"""A keyword's lemma hashes."""


@dataclass(frozen=True, slots=True)
class TopicModel:
    keywords: tuple[str, ...]
    negative_keywords: tuple[str, ...]
    learnt_terms: tuple[str, ...]
    """The examples' most telling words, best first."""
    phrases: dict[str, Phrase]
    """For the keywords, the negative keywords and the learnt terms."""
    examples: Theme | None
    named: Theme | None
    """The theme of the keywords themselves."""
    counter_examples: Theme | None
    strictness: float = 0.0
    """Log-odds taken from every text, because the examples show a narrow topic."""

    def score(self, words: Words) -> float:
        """Roughly the probability that the text is on the topic; see `CLEAR` and `DOUBTFUL`."""
        if not len(words.hashes):
            return 0.0
        text, missed = theme_of(words.hashes), 1.0
        mentions = self._mentions(self.keywords, words)
        if self.examples:
            odds = self.examples.log_odds(text)
            if self.counter_examples:
                # A site may be rejected for more than its subject, so a tie costs little.
                odds -= max(0, self.counter_examples.log_odds(text) - odds + 1) / 2
            odds -= self.strictness + (_NO_KEYWORD if self.keywords and not mentions else 0)
            missed *= 1 - _probability(odds)
        if self.named:
            missed *= 1 - _UNMENTIONED * _probability(self.named.log_odds(text))
        return (1 - missed * math.exp(-_MENTION * mentions)) * self.spared(words)

    def spared(self, words: Words) -> float:
        """The share of its score that negative keywords leave a text."""
        return math.exp(-_NEGATIVE_MENTION * self._mentions(self.negative_keywords, words))

    def score_links(self, links: Sequence[tuple[str, str]]) -> list[float]:
        """From 0 to 1 for each anchor text and URL: 0 where neither says anything of the topic."""
        lines = [
            " ".join([anchor[:_LINK_CHARACTERS], *_URL_WORDS(unquote(url).split("/", 3)[-1])[:30]])
            for anchor, url in links
        ]
        words = split_words("\n\n".join(lines))
        ends = np.cumsum([len(line) + 2 for line in lines])
        owners = ends.searchsorted(words.starts, "right")
        worth = np.zeros(len(owners))
        for theme in filter(None, (self.examples, self.named)):
            worth = np.maximum(worth, theme.worth_of(words.hashes))
        for phrases, weight in ((self.keywords, 1.5), (self.negative_keywords, -4)):
            for phrase in phrases:
                worth[_places(self.phrases[phrase], words.hashes)] += weight
        sizes = np.bincount(owners, minlength=len(lines))
        totals = np.bincount(owners, worth, len(lines)) / np.sqrt(sizes + 1)
        scores: list[float] = (1 - np.exp(-1.5 * np.maximum(totals, 0))).tolist()
        return scores

    def matches(self, words: Words) -> list[str]:
        """The curator's keywords that the text holds, then the learnt terms."""
        known = {self.phrases[word]: word for word in (self.keywords + self.learnt_terms)[::-1]}
        return [word for phrase, word in known.items() if len(_places(phrase, words.hashes))][::-1]

    def _mentions(self, keywords: Sequence[str], words: Words) -> float:
        """Repeats count for less than new keywords, and a long text needs more of both."""
        phrases = {self.phrases[keyword] for keyword in keywords}
        total = sum(len(_places(one, words.hashes)) ** 0.8 * min(len(one), 2) for one in phrases)
        return float(total / (max(len(words.hashes), 100) / 100) ** 0.5)

    def to_bytes(self) -> bytes:
        """JSON. It holds vectors of this release's lexicon, so keep the examples too."""
        words = self.keywords, self.negative_keywords, self.learnt_terms, self.phrases
        themes = self.examples, self.named, self.counter_examples
        return json.dumps(
            [*words, *(theme and theme.to_lists() for theme in themes), self.strictness]
        ).encode()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        keywords, negative, learnt, phrases, *themes, strictness = json.loads(stored)
        phrases = {word: tuple(phrase) for word, phrase in phrases.items()}
        examples, named, against = (theme and Theme.from_lists(theme) for theme in themes)
        words = tuple(keywords), tuple(negative), tuple(learnt)
        return cls(*words, phrases, examples, named, against, strictness)


def learn_topic(
    examples: Sequence[str],
    keywords: Sequence[str] = (),
    negative_keywords: Sequence[str] = (),
    counter_examples: Sequence[str] = (),
) -> TopicModel:
    """Keywords that can match nothing (see `can_match`) are left out."""
    wanted, unwanted = (tuple(filter(can_match, given)) for given in (keywords, negative_keywords))
    phrases = {keyword: _phrase(keyword) for keyword in wanted + unwanted}
    terms = np.array([term for keyword in wanted for term in phrases[keyword]], np.uint32)
    named = theme_of(terms) if wanted else None
    by_keywords = TopicModel(wanted, unwanted, (), phrases, None, named, None)

    # A seed site has pages on other things too, and the keywords tell which.
    split = [(text, words) for text in examples if len((words := split_words(text)).hashes)]
    split = [pair for pair in split if by_keywords.spared(pair[1]) >= DOUBTFUL]
    split = [pair for pair in split if wanted and by_keywords.score(pair[1]) >= DOUBTFUL] or split
    themes = [theme_of(words.hashes) for _, words in split]
    rejected = [theme_of(split_words(text).hashes) for text in counter_examples]
    theme, against = (
        blend(some) if any(one.size for one in some) else None for some in (themes, rejected)
    )
    learnt = _telling_words(theme, against, split) if theme else {}
    phrases, strictness = learnt | phrases, _strictness(themes)
    return TopicModel(wanted, unwanted, tuple(learnt), phrases, theme, named, against, strictness)


def can_match(keyword: str) -> bool:
    """False for a keyword made only of stop words, numbers and single letters."""
    return bool(_phrase(keyword))


def _phrase(keyword: str) -> Phrase:
    return tuple(split_words(keyword).hashes.tolist())


def _places(phrase: Phrase, hashes: NDArray[np.uint32]) -> NDArray[np.intp]:
    places = np.flatnonzero(hashes[: max(0, len(hashes) - len(phrase) + 1)] == phrase[0])
    for offset, term in enumerate(phrase[1:], 1):
        places = places[hashes[places + offset] == term]
    return places


def _probability(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))


def _strictness(themes: list[Theme]) -> float:
    """The more alike the examples are, the more like them a text must be."""
    if len(themes) < 2:
        return _MOST_STRICTNESS / 2
    halves = themes[: len(themes) // 2], themes[len(themes) // 2 :]
    odds = [
        theme.log_odds(one)
        for theme, others in zip(map(blend, halves), halves[::-1], strict=True)
        for one in others
    ]
    return float(np.clip((np.median(odds) - _BROAD) / 2, 0, _MOST_STRICTNESS))


def _telling_words(
    theme: Theme, against: Theme | None, examples: Sequence[tuple[str, Words]]
) -> dict[str, Phrase]:
    """Words that weigh much, in many of the examples."""
    holders = sum(np.isin(theme.terms, words.hashes) for _, words in examples)
    weights = theme.weights - (against.weights_of(theme.terms) if against else 0)
    merit = weights * np.sqrt(holders / importance(lexicon().rows(theme.terms)) ** 0.5)
    found: dict[str, Phrase] = {}
    for term in theme.terms[np.argsort(-merit, kind="stable")[:LEARNT_TERMS]].tolist():
        text, words = next(pair for pair in examples if term in pair[1].hashes)
        places = _places((term,), words.hashes)[:20]
        forms = (text[words.starts[at] : words.ends[at]].lower() for at in places)
        shortest = "".join(min(forms, key=len).split())
        # An English stem or an unknown Russian one is no word, so those stay as written.
        lemma = normal_form(shortest)
        found[lemma if not shortest.isascii() and _is_listed(term) else shortest] = (term,)
    return found


def _is_listed(term: int) -> bool:
    return bool(lexicon().rows(np.array([term], np.uint32))[0] < len(lexicon().terms))
