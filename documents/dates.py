"""Dates as people spell them."""

import datetime
import re

from base.errors import DocumentError

_ISO = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?)(?:[Tt ].*)?)?)?", re.ASCII).fullmatch
_PACKED = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)(?:T?\d{4}.*)?", re.ASCII).fullmatch
_TIME = re.compile(r"[Tt]?\d\d?:\d\d.*")
_MONTHS = [
    *("jan|янв", "feb|фев", "mar|мар", "apr|апр", "may|ма[йя]", "jun|июн"),
    *("jul|июл", "aug|авг", "sep|сен", "oct|окт", "nov|ноя", "dec|дек"),
]
_MONTH = re.compile("(?<![a-zа-я])(?:" + "|".join(f"({names})" for names in _MONTHS) + ")").search
_LONGEST = 80


def iso_date(written: str) -> str:
    """A day, month or year in ISO 8601. Raises `bad_date`, or `ambiguous_date` for 01/02/2024."""
    written = written.strip()
    parts = _parts(written) if len(written) <= _LONGEST else []
    try:
        year, month, day = [*parts, 1, 1][:3]
        if year >= 1000 and len(parts) <= 3:
            return datetime.date(year, month, day).isoformat()[: 1 + 3 * len(parts)]
    except (ValueError, OverflowError):
        pass
    message = f'"{written[:_LONGEST]}" is not a date. Write it like 2024-03-31, 2024-03 or 2024.'
    raise DocumentError("bad_date", message)


def date_if_clear(written: str | None) -> str | None:
    """For a file's own metadata, where a doubtful date is no reason to refuse the text."""
    try:
        return iso_date(written) if written else None
    except DocumentError:
        return None


def _parts(written: str) -> list[int]:
    """The year, then the month and the day if they are given."""
    if match := _ISO(written) or _PACKED(written):
        return [int(part) for part in match.groups() if part]
    date = _TIME.sub("", written.lower())
    numbers = [int(number) for number in re.findall(r"\d+", date)]
    if not numbers:
        return []
    year_is_first = numbers[0] > 31
    year = numbers.pop(0 if year_is_first else -1)
    if month := _MONTH(date):
        return [year, month.lastindex or 0, *numbers]
    if year_is_first or len(numbers) != 2:
        return [year, *numbers]
    first, second = numbers
    # Nobody who writes a date with dots puts the month first.
    if "." in date or first > 12 or first == second:
        return [year, second, first]
    if second > 12 or year < 1000:
        return [year, first, second]
    raise DocumentError(
        "ambiguous_date",
        f'The date "{written}" may be {year}-{second:02}-{first:02} or '
        f"{year}-{first:02}-{second:02}. Write the one that you mean in that form.",
    )
