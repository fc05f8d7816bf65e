"""Stored times, as people read them."""

from datetime import UTC, datetime


def spell_time(seconds: float, precision: str = "seconds") -> str:
    """ISO 8601 in UTC."""
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec=precision).replace("+00:00", "Z")


def spell_if_set(seconds: float | None) -> str | None:
    return spell_time(seconds) if seconds else None
