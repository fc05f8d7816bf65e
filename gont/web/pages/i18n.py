"""Words, numbers, dates and addresses in the reader's language."""

import functools
import tomllib
from dataclasses import dataclass
from pathlib import Path

from yarl import URL

LANGUAGES = {"en": "English", "ru": "Русский"}


@dataclass(frozen=True, slots=True)
class Translations:
    """`tables["text"]` translates the templates' English; the other tables spell codes."""

    language: str
    tables: dict[str, dict[str, str]]

    def text(self, english: str) -> str:
        return self.tables["text"].get(english, english)

    def word(self, code: str | None, table: str, default: str | None = None) -> str:
        spelt = (code or "").replace("_", " ") if default is None else default
        return self.tables.get(table, {}).get(code or "", spelt)

    def number(self, value: float | None, places: int = 0) -> str:
        if value is None:
            return "–"
        marks = self.tables["format"]
        return f"{value:,.{places}f}".translate({44: marks["thousands"], 46: marks["point"]})

    def percent(self, share: float) -> str:
        """Never 0 for something, nor 100 for less than all."""
        if 0 < share < 0.0005:
            return f"<{self.number(0.1, 1)}%"
        if share in (0, 1):
            return f"{share:.0%}"
        return f"{self.number(min(100 * share, 99.9), 1)}%"

    def date(self, iso: str | None) -> str:
        """A year, a month, a day, or a moment in UTC."""
        if not iso:
            return "–"
        day, _, moment = iso.partition("T")
        if len(parts := day.split("-")) == 3:
            day = self.tables["format"]["day"].format(*parts)
        return f"{day} {moment[:5]}\u00a0UTC" if moment else day


@functools.cache
def translations_for(language: str) -> Translations:
    file = Path(__file__).with_name("words") / f"{language}.toml"
    return Translations(language, tomllib.loads(file.read_text("utf-8")))


def preferred_language(accepted: str) -> str:
    """From an Accept-Language header, in which browsers put the favourite first."""
    asked = (each.strip()[:2].lower() for each in accepted.split(","))
    return next((each for each in asked if each in LANGUAGES), "en")


def readable_url(url: str) -> str:
    """As a browser's address bar shows it. What is no web address stays as it is."""
    try:
        return URL(url).human_repr() if url.lower().startswith(("http://", "https://")) else url
    except ValueError:
        return url
