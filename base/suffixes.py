"""The endings under which anyone may register a name, such as `ru` and `co.uk`."""

import functools
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tldextract import TLDExtract

_PRIVATE_ENDINGS = ("example", "internal", "invalid", "lan", "local", "localhost", "test")


def has_known_suffix(host: str) -> bool:
    return "." in host and bool(_public_suffixes()(host).suffix)


def is_zone(host: str) -> bool:
    """Whether the name is such an ending and nothing more."""
    parts = _public_suffixes()(host, include_psl_private_domains=True)
    return host != "localhost" and bool(parts.suffix) and not parts.domain


@functools.cache
def _public_suffixes() -> "TLDExtract":
    from tldextract import TLDExtract

    # The list that comes with the library: nothing is downloaded or cached.
    return TLDExtract(cache_dir=None, suffix_list_urls=(), extra_suffixes=_PRIVATE_ENDINGS)
