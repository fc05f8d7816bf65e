"""The terms of a description, as 64-bit hashes. Stored catalogues depend on all of this.

A term's low bits are its *slot*, under which it is filed. Many terms share a slot.
"""

import functools
import re
import unicodedata

from xxhash import xxh3_64_intdigest

from base.url_keys import url_key
from documents.text.normal_forms import analyse, normal_form
from indexer.contract import Description
from indexer.windows.scoring import SLOT_BITS

SLOT_MASK = (1 << SLOT_BITS) - 1
_DAY_SLOTS = 1 << 16
"""The first slots are days, in order, so that a period is a range of slots."""
_FIRST_YEAR = 1900
_LONGEST_FIELD = 1000
_HAN = "\u3400-\u9fff"
_DATE = re.compile(r"(\d{4})(?:-(\d\d))?(?:-(\d\d))?").match
_HOST = re.compile(r"[^/?#]*").match
_PLAIN = re.compile("[A-Za-zА-я]+").fullmatch
TOKEN = re.compile(rf"[{_HAN}]|\d+|[^\W\d_{_HAN}]+")


def description_terms(about: Description, first_seen: str) -> set[int]:
    address = url_key(about.url) if about.url else None
    name = None if about.name == about.url else about.name
    terms = {day_slot(about.date or first_seen)}
    for field in filter(None, (name, address, about.title, about.author)):
        terms.update(word_terms(field))
        terms.add(whole_term(field))
    if address:
        terms.update(_site_terms(address.partition("/")[0]))
    return terms


def word_terms(text: str) -> list[int]:
    """One for each word in its normal form, stop words too, and for each number."""
    return [*map(_word_term, TOKEN.findall(unicodedata.normalize("NFC", text[:_LONGEST_FIELD])))]


def whole_term(field: str) -> int:
    return _term("=" + " ".join(field[:_LONGEST_FIELD].casefold().split()))


def site_term(site: str) -> int:
    return _term("@" + site)


def sites_of(address: str) -> list[str]:
    """For a URL's key: its host with and without the port, then the domains above it."""
    host = match[0] if (match := _HOST(address)) else ""
    labels = host.partition(":")[0].split(".")[-8:]
    return [host, *(".".join(labels[at:]) for at in range(len(labels)))]


@functools.lru_cache(1 << 14)
def day_slot(date: str) -> int:
    """A year or a month stands at its first day. Days before 1900 or after 2075 share a slot."""
    year, month, day = map(int, match.groups("1")) if (match := _DATE(date)) else (0, 1, 1)
    return min(max((year - _FIRST_YEAR) * 372 + (month - 1) * 31 + day - 1, 0), _DAY_SLOTS - 1)


@functools.lru_cache(1 << 17)
def _word_term(token: str) -> int:
    if token.isdecimal():
        return _term(token)
    # Folding letter by letter is most of the cost, and plain letters do not need it.
    normal = analyse(token.lower())[1] if _PLAIN(token) else normal_form(token)
    return _term(normal or token.casefold())


@functools.lru_cache(1 << 14)
def _site_terms(host: str) -> tuple[int, ...]:
    return tuple(map(site_term, sites_of(host)))


def _term(term: str) -> int:
    hashed = xxh3_64_intdigest(term.encode(errors="surrogatepass"))
    return hashed & ~SLOT_MASK | _DAY_SLOTS + hashed % ((1 << SLOT_BITS) - _DAY_SLOTS)
