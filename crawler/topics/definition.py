"""What a curator says of a topic: its keywords, and the genres and languages that it keeps."""

import dataclasses
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from sqlalchemy import Connection, select, update

from base.errors import GontError
from crawler.outcomes import clipped
from database.tables.topics import topics
from settings.quality import Genre, language_code

MOST_KEYWORDS = 2000
LONGEST_KEYWORD = 200
_SEPARATORS = re.compile(r"[,;\r\n，；、]").split
_QUOTES = "\"'«»“”„"


@dataclass(frozen=True, slots=True)
class Change:
    """Each field as typed, with commas between its items. None keeps it, and "" clears it."""

    keywords: str | None = None
    negative_keywords: str | None = None
    genres: str | None = None
    languages: str | None = None
    _: dataclasses.KW_ONLY
    was: "Definition | None" = None
    """What the curator saw. If given, what others have changed since then is kept."""


@dataclass(frozen=True, slots=True)
class Definition:
    keywords: tuple[str, ...] = ()
    negative_keywords: tuple[str, ...] = ()
    genres: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    """Without genres or languages, those of the `[quality]` settings hold."""

    @classmethod
    def stored(cls, connection: Connection, topic: int) -> Self:
        columns = (topics.c[field.name] for field in dataclasses.fields(cls))
        row = connection.execute(select(*columns).where(topics.c.id == topic)).one()
        return cls(*map(tuple, row))

    def store(self, connection: Connection, topic: int) -> None:
        connection.execute(update(topics).filter_by(id=topic).values(dataclasses.asdict(self)))

    def after(self, change: Change) -> Self:
        readers = {"genres": _genres, "languages": _languages}
        changed = {}
        for field in dataclasses.fields(self):
            if (typed := getattr(change, name := field.name)) is not None:
                items = _once_each(readers.get(name, _keywords)(typed))
                seen = getattr(change.was or self, name)
                changed[name] = _merged(items, seen, getattr(self, name))
        new = dataclasses.replace(self, **changed)
        unwanted = set(map(str.casefold, new.negative_keywords))
        if both := [keyword for keyword in new.keywords if keyword.casefold() in unwanted]:
            raise GontError("bad_keyword", f"{both[0]!r} is both a keyword and a negative one.")
        return new


def _merged(typed: Sequence[str], seen: Sequence[str], stored: Sequence[str]) -> tuple[str, ...]:
    """The typed items, with what others have added and without what they have removed."""
    before, now = set(map(str.casefold, seen)), set(map(str.casefold, stored))
    kept = [item for item in typed if item.casefold() not in before - now]
    return _once_each([*kept, *(item for item in stored if item.casefold() not in before)])


def _once_each(items: Iterable[str]) -> tuple[str, ...]:
    return tuple({item.casefold(): item for item in items}.values())


def _keywords(typed: str) -> list[str]:
    parts = (" ".join(part.split()).strip(_QUOTES) for part in _SEPARATORS(typed))
    keywords = [clipped(part, len(part)) for part in parts if part]
    if len(keywords) > MOST_KEYWORDS or any(len(one) > LONGEST_KEYWORD for one in keywords):
        raise GontError(
            "bad_keyword",
            f"Give at most {MOST_KEYWORDS} keywords of at most {LONGEST_KEYWORD} characters, "
            "with commas between them.",
        )
    if not keywords:
        return []
    from quality.topic.model import can_match

    if idle := [keyword for keyword in keywords if not can_match(keyword)]:
        message = f"{idle[0]!r} can match nothing: stop words, numbers and letters are ignored."
        raise GontError("bad_keyword", message)
    return keywords


def _names(typed: str) -> list[str]:
    return " ".join(_SEPARATORS(typed)).lower().split()


def _genres(typed: str) -> list[str]:
    names = [name.replace("-", "_") for name in _names(typed)]
    if unknown := [name for name in names if name not in list(Genre)]:
        message = f"There is no genre {unknown[0]!r}. The genres are: {', '.join(Genre)}."
        raise GontError("bad_genre", message)
    return names


def _languages(typed: str) -> list[str]:
    try:
        return [language_code(name) for name in _names(typed)]
    except ValueError as error:
        raise GontError("bad_language", f"{error}.") from None
