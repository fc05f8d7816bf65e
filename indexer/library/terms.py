"""The slots under which a description is filed. Stored catalogues depend on all of this."""

import functools
import re
import unicodedata

from xxhash import xxh3_64_intdigest

from base.url_keys import url_key
from documents.text.normal_forms import analyse, normal_form
from indexer.contract import Description
from indexer.windows.scoring import SLOT_BITS

_DAY_SLOTS = 1 << 16
"""The first slots are days, in order, so that a period is a range of slots."""
_FIRST_YEAR = 1900
_LONGEST_FIELD = 1000
_HAN = "\u3400-\u9fff"
_DATE = re.compile(r"(\d{4})(?:-(\d\d))?(?:-(\d\d))?").match
_HOST = re.compile(r"[^/?#]*").match
_PLAIN = re.compile("[A-Za-zА-я]+").fullmatch
TOKEN = re.compile(rf"[{_HAN}]|\d+|[^\W\d_{_HAN}]+")


def description_slots(about: Description, first_seen: str) -> set[int]:
    address = url_key(about.url) if about.url else None
    name = None if about.name == about.url else about.name
    slots = {day_slot(about.date or first_seen)}
    for field in filter(None, (name, address, about.title, about.author)):
        slots.update(word_slots(field))
        slots.add(whole_slot(field))
    if address:
        slots.update(_site_slots(address.partition("/")[0]))
    return slots


def word_slots(text: str) -> list[int]:
    """One for each word in its normal form, stop words too, and for each number."""
    return [*map(_word_slot, TOKEN.findall(unicodedata.normalize("NFC", text[:_LONGEST_FIELD])))]


def whole_slot(field: str) -> int:
    return _slot("=" + " ".join(field[:_LONGEST_FIELD].casefold().split()))


def site_slot(site: str) -> int:
    return _slot("@" + site)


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
def _word_slot(token: str) -> int:
    if token.isdecimal():
        return _slot(token)
    # Folding letter by letter is most of the cost, and plain letters do not need it.
    normal = analyse(token.lower())[1] if _PLAIN(token) else normal_form(token)
    return _slot(normal or token.casefold())


@functools.lru_cache(1 << 14)
def _site_slots(host: str) -> tuple[int, ...]:
    return tuple(map(site_slot, sites_of(host)))


def _slot(term: str) -> int:
    hashed = xxh3_64_intdigest(term.encode(errors="surrogatepass"))
    return _DAY_SLOTS + hashed % ((1 << SLOT_BITS) - _DAY_SLOTS)
