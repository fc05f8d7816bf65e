"""Whether a text is worth keeping. The first refusal ends the matter."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from documents.model import Document
from documents.text.words import Words
from quality.genre.context import SiteHistory, described, shifts
from quality.genre.features import LANGUAGES, features_of
from quality.genre.fluency import word_pairs
from quality.genre.model import (
    GENRES,
    Neighbours,
    genre_model,
    mask_of,
    probabilities,
    unwantedness,
)
from quality.language import detect_language
from quality.lexicon import lexicon
from quality.page_signs import PageSigns
from quality.rules import RULES
from quality.sample import Sample, take_sample
from quality.topic.model import TopicModel
from quality.verdict import DropReason, QualityVerdict
from settings.quality import JUNK_GENRES, Genre, QualitySettings

if TYPE_CHECKING:
    from settings.load import Settings

__all__ = ["DropReason", "PageSigns", "Policy", "QualityVerdict", "SiteHistory", "judge", "warm_up"]


@dataclass(frozen=True, slots=True)
class Policy:
    """All that a verdict depends on besides the text. Vary it with `dataclasses.replace`."""

    limits: QualitySettings
    genres: frozenset[Genre]
    languages: frozenset[str]
    """Empty keeps every language."""
    overruled: Callable[[Document, Words], bool | None] | None = None
    """Whether curators keep a text, or None if they have not said."""
    retrained: Neighbours | None = None
    """What their corrections add to the genre model."""
    topic: TopicModel | None = None

    @classmethod
    def default(cls, settings: "Settings") -> Self:
        return cls(settings.quality, settings.quality.genres, settings.quality.languages)

    def most_unwanted(self, language: str, length: int | None = None) -> float:
        """The limit on `unwantedness` for a text of this many characters."""
        limits = self.limits
        limit: float = getattr(limits, f"max_unwanted_{language}")
        if length is None:
            return limit
        if length < limits.short_text:
            return max(limit, limits.max_unwanted_short)
        nearness = min(1, 1 + math.log10(max(length, 1) / limits.long_text))
        return max(limit, limits.max_unwanted_long * nearness)


def judge(
    document: Document,
    words: Words,
    policy: Policy,
    link_density: float = 0.0,
    signs: PageSigns | None = None,
    site: SiteHistory | None = None,
) -> QualityVerdict:
    """`link_density` is the share of the document's text that is inside links.

    `signs` are those of a web page, and `site` is what the other pages of its site were.
    """
    sample = take_sample(document.text, words)
    language = detect_language(sample.text)
    score = policy.topic.score(words) if policy.topic else None
    chances, looks_good = None, None
    if language in LANGUAGES:
        signs = signs and signs.with_text(document.text, language)
        logits, point = genre_model().logits(features_of(sample, language), language)
        taught = policy.retrained.pull(point) if policy.retrained else None
        limit = policy.most_unwanted(language, words.length)
        chances = probabilities(logits + shifts(signs, None, taught))
        looks_good = bool(unwantedness(chances, _NOT_JUNK) <= limit)
        if site and site.trust:
            chances = probabilities(logits + shifts(signs, site, taught))
    genre = None if chances is None else GENRES[chances.argmax()]

    def verdict(reason: DropReason, detail: str, named: Genre | None = None) -> QualityVerdict:
        vote = _VOTES.get(reason, looks_good)
        return QualityVerdict(language, named or genre, reason, detail, score, vote)

    if policy.overruled and (kept := policy.overruled(document, words)) is not None:
        reason = DropReason.KEPT_BY_CURATOR if kept else DropReason.DROPPED_BY_CURATOR
        return verdict(reason, "a curator overruled the verdict")
    for reason, detail in _junk(sample, words, language, link_density, policy.limits):
        return verdict(reason, detail, _GENRE_OF_JUNK.get(reason))
    if policy.languages and language not in policy.languages:
        return verdict(
            DropReason.LANGUAGE, f"{language}, kept: {', '.join(sorted(policy.languages))}"
        )
    detail = "no genre model knows this language"
    if chances is not None:
        unwanted = float(unwantedness(chances, policy.genres))
        detail = f"unwanted genre {unwanted:.2f}, limit {limit:.2f}{described(signs, site)}"
        if unwanted > limit:
            likeliest = GENRES[(chances * ~mask_of(policy.genres)).argmax()]
            return verdict(DropReason.GENRE, f"{likeliest}: {detail}", likeliest)
    if policy.topic and score is not None:
        # Without keywords, only a negative keyword can put a page off its topic.
        fit = score if policy.topic.keywords else policy.topic.spared(words)
        if fit < (least := policy.limits.min_topic_score):
            return verdict(DropReason.OFF_TOPIC, f"topic score {score:.2f}, limit {least:.2f}")
    return verdict(DropReason.ACCEPTED, detail)


def warm_up() -> None:
    """Load what the first verdict would."""
    lexicon()
    word_pairs()
    genre_model()


_GENRE_OF_JUNK = {
    DropReason.LINK_LIST: Genre.LISTING,
    **dict.fromkeys(
        (
            DropReason.MOJIBAKE,
            DropReason.NOT_TEXT,
            DropReason.KEYWORD_STUFFING,
            DropReason.WORD_SALAD,
        ),
        Genre.NON_TEXT,
    ),
}
_NOT_JUNK = frozenset(Genre) - JUNK_GENRES
# Every site has menus and stubs, so those say nothing of its other pages.
_VOTES = {
    **dict.fromkeys((DropReason.TOO_SHORT, DropReason.LINK_LIST, DropReason.NOT_TEXT)),
    **dict.fromkeys(
        (DropReason.MOJIBAKE, DropReason.KEYWORD_STUFFING, DropReason.WORD_SALAD), False
    ),
    DropReason.KEPT_BY_CURATOR: True,
    DropReason.DROPPED_BY_CURATOR: False,
}


def _junk(
    sample: Sample, words: Words, language: str, link_density: float, limits: QualitySettings
) -> Iterator[tuple[DropReason, str]]:
    if link_density > limits.max_link_density:
        limit = f"limit {limits.max_link_density:.0%} (quality.max_link_density)"
        yield DropReason.LINK_LIST, f"{link_density:.0%} of the text is in links, {limit}"
    # Garbage has few words too, and its own reason says more.
    if words.word_count >= limits.min_words or words.length > 10 * limits.min_words:
        for rule in RULES:
            if detail := rule.broken(sample, language, limits):
                yield rule.reason, detail
    if words.word_count < limits.min_words:
        limit = f"limit {limits.min_words} (quality.min_words)"
        yield DropReason.TOO_SHORT, f"{words.word_count} words, {limit}"
