"""What is worth keeping."""

import re
from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator, Field

from settings.section import Section


class Genre(StrEnum):
    """What a text is for."""

    SCHOLARLY = "scholarly"
    REFERENCE = "reference"
    LEGAL = "legal"
    NEWS = "news"
    OPINION = "opinion"
    LITERARY = "literary"
    INSTRUCTION = "instruction"
    REVIEW = "review"
    PERSONAL = "personal"
    PROMOTION = "promotion"
    CHATTER = "chatter"
    LISTING = "listing"
    NON_TEXT = "non_text"

    @classmethod
    def _missing_(cls, value: object) -> "Genre | None":
        """As people type it: "News", "non-text"."""
        return cls.__members__.get(re.sub(r"[\s-]+", "_", str(value).strip().upper()))


JUNK_GENRES = frozenset({Genre.PROMOTION, Genre.CHATTER, Genre.LISTING, Genre.NON_TEXT})


def language_code(typed: str) -> str:
    """`ru` for "RU", "ru-RU" and "ru_RU"; `ValueError` for what is no language code."""
    if match := re.fullmatch(r"([a-z]{2})(?:[-_]\w+)?", typed.strip().lower()):
        return match[1]
    raise ValueError(f"{typed!r} is not a two-letter language code such as ru, en or zh")


class QualitySettings(Section):
    """The `[quality]` section."""

    genres: frozenset[Genre] = Field(default=frozenset(Genre) - JUNK_GENRES, min_length=1)
    """The genres kept where a topic names none: all that people copy from."""

    languages: frozenset[Annotated[str, AfterValidator(language_code)]] = Field(default=frozenset())
    """ISO 639-1 codes of the languages kept where a topic names none; empty keeps all."""

    min_words: int = Field(default=30, ge=20)
    """Words. A shorter page is a caption or an error message; the index needs 20."""

    max_link_density: float = Field(default=0.7, gt=0, le=1)
    """Share of the main text that is inside links. Encyclopedias stay under a half."""

    max_addresses: float = Field(default=0.5, gt=0, le=1)
    """Share of the text that is web addresses written out. Articles stay under 0.3."""

    max_garbled: float = Field(default=0.3, gt=0, le=1)
    """Share of the text in a wrong encoding. Papers with broken formulas reach 0.2."""

    min_letters: float = Field(default=0.15, ge=0, le=1)
    """Share of letters, with a number or a mark counted as three. Prose has over 0.7, and a
    report full of tables 0.4."""

    max_top_three: float = Field(default=0.4, gt=0, le=1)
    """Share of all words that the three commonest content words make. Prose stays under 0.25."""

    max_top_ten: float = Field(default=0.7, gt=0, le=1)
    """Share of all content words that the ten commonest make. Prose seldom passes 0.4."""

    max_dangling: float = Field(default=0.16, gt=0, le=1)
    """Share of articles and prepositions that no noun phrase follows. Prose has about 0.01, and
    shuffled words 0.2 or more."""

    min_repeated_words: float = Field(default=0.05, ge=0, le=1)
    """Share of words that occurred before, in 150 or more. Real Russian has over 0.1."""

    max_unwanted_ru: float = Field(default=0.1, gt=0, le=1)
    """Probability that a Russian text is of a genre not kept, above which it is dropped. Each
    language's limit is set to keep about 96% of its good texts; see docs/genre-model.md."""

    max_unwanted_en: float = Field(default=0.36, gt=0, le=1)
    """The same for English."""

    max_unwanted_zh: float = Field(default=0.6, gt=0, le=1)
    """The same for Chinese."""

    short_text: int = Field(default=1000, ge=0)
    """Characters. A shorter text gives the model little to go on."""

    max_unwanted_short: float = Field(default=0.4, gt=0, le=1)
    """The limit for a short text, where it is higher than its language's."""

    long_text: int = Field(default=50_000, ge=1)
    """Characters. A longer text may be a thesis or a book, whose loss costs most."""

    max_unwanted_long: float = Field(default=0.7, gt=0, le=1)
    """The limit for a long text, where it is higher than its language's. It rises to this from 0
    at a tenth of `long_text`."""

    min_topic_score: float = Field(default=0.2, ge=0, le=1)
    """Topic score under which a page is dropped, if its topic has keywords. A clear member scores
    0.5 or more; the limit is lower because a lost source costs more than a stray page."""
