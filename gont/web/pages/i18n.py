"""Words, numbers, dates and addresses in the reader's language."""

import functools
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

LANGUAGES = {"en": "English", "ru": "Русский"}

_PUNYCODE = re.compile(r"(?<![\w-])xn--[a-z0-9-]+", re.I)
_ESCAPED_LETTERS = re.compile(r"(?:%[89a-f][0-9a-f])+", re.I)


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
    """From `ru.toml`, say, and from files such as `ru.staff.toml` that add to its tables."""
    tables: dict[str, dict[str, str]] = {}
    for file in sorted(Path(__file__).with_name("words").glob(f"{language}.*toml")):
        for name, words in tomllib.loads(file.read_text("utf-8")).items():
            tables.setdefault(name, {}).update(words)
    return Translations(language, tables)


def preferred_language(accepted: str) -> str:
    """From an Accept-Language header, in which browsers put the favourite first."""
    asked = (each.strip()[:2].lower() for each in accepted.split(","))
    return next((each for each in asked if each in LANGUAGES), "en")


def readable_url(text: str) -> str:
    """Shows the escaped letters of a URL, of a host's name, or of those within a sentence."""
    return _ESCAPED_LETTERS.sub(_letters, _PUNYCODE.sub(_label, text))


def _letters(escaped: re.Match[str]) -> str:
    letters = unquote(escaped[0])
    return letters if letters.isprintable() and "\ufffd" not in letters else escaped[0]


def _label(encoded: re.Match[str]) -> str:
    """A name that mixes Latin and Cyrillic letters may pose as another, so it stays encoded."""
    try:
        label = encoded[0][4:].encode().decode("punycode")
    except UnicodeError:
        return encoded[0]
    is_mixed = re.search("[a-z]", label, re.I) and re.search("[\u0400-\u04ff]", label)
    return label if label.isprintable() and not (is_mixed or label.isascii()) else encoded[0]
