"""What judging a text gives."""

from dataclasses import dataclass
from enum import StrEnum

from settings.quality import Genre


class DropReason(StrEnum):
    """Why a text is kept (the first two) or dropped."""

    ACCEPTED = "accepted"
    KEPT_BY_CURATOR = "kept_by_curator"
    DROPPED_BY_CURATOR = "dropped_by_curator"
    TOO_SHORT = "too_short"
    MOJIBAKE = "mojibake"
    NOT_TEXT = "not_text"
    LINK_LIST = "link_list"
    KEYWORD_STUFFING = "keyword_stuffing"
    WORD_SALAD = "word_salad"
    LANGUAGE = "language"
    GENRE = "genre"
    OFF_TOPIC = "off_topic"


@dataclass(frozen=True, slots=True)
class QualityVerdict:
    language: str
    """An ISO 639-1 code, or `und`."""
    genre: Genre | None
    """None where no model knows the language."""
    reason: DropReason
    detail: str
    """The measured value beside its limit."""
    topic_score: float | None
    """From 0 to 1; None without a topic."""
    looks_good: bool | None = None
    """For `SiteHistory.after`: whether the page, by itself, is not junk. It depends neither on the
    site's history nor on the topic. None if the page says nothing of its site."""

    @property
    def keep(self) -> bool:
        return self.reason in (DropReason.ACCEPTED, DropReason.KEPT_BY_CURATOR)


@dataclass(frozen=True, slots=True)
class Correction:
    """A verdict as a curator would have it."""

    text: str
    keep: bool
    genre: Genre | None
    """Without one, the likeliest genre on the curator's side of the verdict."""
