"""Telling a web address from the other things that people put in a cell."""

import re

from base.errors import GontError
from base.suffixes import has_known_suffix
from base.urls import host_of, typed_url

_WRAPPING = " \t\r\n\u00a0\u200b\ufeff\"'<>«»“”,;"
_WITH_SCHEME = re.compile(r"https?://[^\s<>\"«»]+", re.IGNORECASE)
_BARE = re.compile(r"[^\s@/?#]+([/?#]\S*)?")
_NUMERIC_HOST = re.compile(r"\d{1,3}(\.\d{1,3}){3}|.*:.*|localhost")
_JOINT = re.compile(r"(\s*[,;|，；]\s*|\s+)")
_ATTEMPT = re.compile(
    r":/|^(h+t+p+s?|ww+)\W|^[\w-]+,(com|net|org|ru|рф)\b"
    r"|^\S*([a-zA-Z0-9-]\.+[a-z]{2}|[а-яё]{2}\.+[а-яё]{2}|\d\.\d+\.\d+\.\d)\S*$"
).search
_LONGEST_JOINED = 100_000


def address_in(cell: str) -> str | None:
    """The URL in a cell, or the bare domain that fills it. `report.pdf` and `12.5` are neither."""
    cell = cell.strip(_WRAPPING)
    try:
        if found := _WITH_SCHEME.search(cell):
            among_words = found.span() != (0, len(cell))
            return typed_url(found[0].rstrip(".,;:)") if among_words else found[0])
        if _BARE.fullmatch(cell) and _is_host(host_of(url := typed_url(cell))):
            return url
    except GontError:
        pass
    return None


def split_addresses(cell: str) -> list[str]:
    """A cell's addresses, where it joins several. A comma inside one URL divides nothing."""
    pieces = _JOINT.split(cell.strip()) if len(cell) < _LONGEST_JOINED else [cell]
    parts = [[pieces[0]]]
    for joint, piece in zip(pieces[1::2], pieces[2::2], strict=True):
        is_tight = joint == joint.strip()
        in_query = is_tight and "?" in parts[-1][0] and not _WITH_SCHEME.match(piece)
        if not in_query and (
            address_in(piece) or "://" in piece or (not is_tight and _ATTEMPT(piece))
        ):
            parts.append([piece])
        else:
            parts[-1] += joint, piece
    found = [part for part in map("".join, parts) if address_in(part) or is_mistyped(part)]
    return found if len(found) > 1 else [cell]


def is_mistyped(cell: str) -> bool:
    """Of a cell that is no address: whether it was meant for one."""
    return _ATTEMPT(cell.strip(_WRAPPING)[:300]) is not None


def has_scheme(cell: str) -> bool:
    return _WITH_SCHEME.search(cell) is not None


def require_address(typed: str) -> str:
    if url := address_in(typed):
        return url
    raise GontError("bad_url", f"{typed!r} is not a web address like https://example.org/.")


def _is_host(host: str) -> bool:
    return _NUMERIC_HOST.fullmatch(host) is not None or has_known_suffix(host)
