"""Telling a web address from the other things that people put in a cell."""

import functools
import re
from typing import TYPE_CHECKING

from base.errors import GontError
from base.urls import host_of, typed_url

if TYPE_CHECKING:
    from tldextract import TLDExtract

_WRAPPING = " \t\r\n\u00a0\u200b\ufeff\"'<>«»“”,;"
_WITH_SCHEME = re.compile(r"https?://[^\s<>\"«»]+", re.IGNORECASE)
_BARE = re.compile(r"[^\s@/?#]+([/?#]\S*)?")
_NUMERIC_HOST = re.compile(r"\d{1,3}(\.\d{1,3}){3}|.*:.*|localhost")
_PRIVATE_ENDINGS = ("example", "internal", "invalid", "lan", "local", "localhost", "test")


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


def has_scheme(cell: str) -> bool:
    return _WITH_SCHEME.search(cell) is not None


def require_address(typed: str) -> str:
    if url := address_in(typed):
        return url
    raise GontError("bad_url", f"{typed!r} is not a web address like https://example.org/.")


def _is_host(host: str) -> bool:
    if _NUMERIC_HOST.fullmatch(host):
        return True
    parts = _public_suffixes()(host)
    return "." in host and bool(parts.suffix)


@functools.cache
def _public_suffixes() -> "TLDExtract":
    from tldextract import TLDExtract

    # The list that comes with the library: nothing is downloaded or cached.
    return TLDExtract(cache_dir=None, suffix_list_urls=(), extra_suffixes=_PRIVATE_ENDINGS)
