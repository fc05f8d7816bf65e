"""What one run may spend."""

import re
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from base.errors import GontError

_TIMES = {
    1: "s sec second с сек",
    60: "m min minute м мин",
    3600: "h hr hour ч час часа часов",
    86400: "d day д день дня дней",
}
_SECONDS = {"": 1} | {
    name + ("s" if len(name) > 1 and plural else ""): seconds
    for seconds, names in _TIMES.items()
    for name in names.split()
    for plural in (False, True)
}
_BYTES = {"": 1, "b": 1, "б": 1} | {
    letter + ending: base**power
    for letters, byte, binary in (("kmgt", "b", "ib"), ("кмгт", "б", "иб"))
    for power, letter in enumerate(letters, 1)
    for ending, base in (("", 1000), (byte, 1000), (binary, 1024))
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

    @classmethod
    def stored(cls, row: Any) -> Self:
        return cls(row.max_pages, row.max_seconds, row.max_bytes)

    @property
    def columns(self) -> dict[str, Any]:
        return {"max_pages": self.pages, "max_seconds": self.seconds, "max_bytes": self.bytes}

    def over(self, old: "Budget") -> "Budget":
        """These limits where they are set, and otherwise the old ones."""
        return replace(old, **{name: v for name, v in asdict(self).items() if v is not None})

    def after(self, pages: int, seconds: float, received: int) -> "Budget":
        """What is left when this much is spent."""
        return Budget(
            self.pages and max(self.pages - pages, 0),
            self.seconds and max(self.seconds - seconds, 0),
            self.bytes and max(self.bytes - received, 0),
        )

    def require_positive(self) -> None:
        if 0 in (self.pages, self.seconds, self.bytes):
            raise GontError("bad_budget", "A limit of 0 would fetch nothing. Raise it, or omit it.")


def _amount(typed: str | None, units: dict[str, int], example: str) -> float | None:
    if typed is None:
        return None
    found = re.fullmatch(r"(\d+(?:\.\d+|,\d\d?)?) *([a-zа-я]*)", typed.strip().lower())
    if not found or found[2] not in units:
        raise GontError("bad_budget", f"{typed!r} is not {example}.")
    return min(float(found[1].replace(",", ".")) * units[found[2]], _LARGEST)
