"""What counts as borrowed."""

from pydantic import Field

from settings.section import Section


class CheckSettings(Section):
    """The `[check]` section. A keyword is a word that is neither a stop word nor a number."""

    smallest_match: int = Field(default=0, ge=0)
    """Words under which a match is dropped. At 0, the evidence alone decides."""

    fewest_keywords: int = Field(default=8, ge=3)
    """Keywords, outside stock phrases, that a document must share to be named as a source. Two
    honest authors often write one short sentence alike."""

    stock_holders: int = Field(default=5, ge=2, le=128)
    """Independent works of gated collections that must hold a phrase to make it a stock phrase."""

    never_stock_words: int = Field(default=30, ge=1)
    """Words in a row, shared with one source, that are too many for a stock phrase."""

    never_stock_keywords: int = Field(default=40, ge=1)
    """Keywords of evidence, about 60 words, from which all of a source's matches count."""

    longest_quotation: int = Field(default=2000, ge=0)
    """Characters, about a page. Quotation marks around more do not make it cited."""

    most_quoted: float = Field(default=0.3, ge=0, le=1)
    """Share of a paper that quotations can make cited. Those past it count as borrowed."""

    most_sources: int = Field(default=2000, ge=1)
    """Documents of one collection aligned with one text. A report that needs more says so."""

    collection_seconds: float = Field(default=240, gt=0)
    """Time after which one collection is given up, and the report comes without it."""

    seconds: float = Field(default=300, gt=0)
    """Time after which a worker's check is stopped. The longest thesis takes a few seconds."""
