"""What one run may spend."""

import re
from dataclasses import dataclass
from typing import Self

from base.errors import GontError

_TIMES = {1: "s sec second", 60: "m min minute", 3600: "h hr hour", 86400: "d day"}
_SECONDS = {"": 1} | {
    name + ("s" if len(name) > 1 and plural else ""): seconds
    for seconds, names in _TIMES.items()
    for name in names.split()
    for plural in (False, True)
}
_BYTES = {"": 1, "b": 1} | {
    letter + ending: base**power
    for power, letter in enumerate("kmgt", 1)
    for ending, base in (("", 1000), ("b", 1000), ("ib", 1024))
}
_LARGEST = 1e18


@dataclass(frozen=True, slots=True)
class Budget:
    """None is no limit."""

    pages: int | None = None
    """URLs asked for, apart from robots.txt and the guess at /sitemap.xml."""
    seconds: float | None = None
    bytes: int | None = None
    """Downloads under way when this is reached are finished."""

    @classmethod
    def typed(cls, pages: int | None, time: str | None, size: str | None) -> Self:
        seconds = _amount(time, _SECONDS, "a time such as 90, 45m or 2h")
        received = _amount(size, _BYTES, "a size such as 5000000, 500MB or 2GiB")
        return cls(pages, seconds, None if received is None else int(received))


def _amount(typed: str | None, units: dict[str, int], example: str) -> float | None:
    if typed is None:
        return None
    found = re.fullmatch(r"(\d+(?:\.\d+|,\d\d?)?) *([a-z]*)", typed.strip().lower())
    if not found or found[2] not in units:
        raise GontError("bad_budget", f"{typed!r} is not {example}.")
    return min(float(found[1].replace(",", ".")) * units[found[2]], _LARGEST)
