"""What a report says about where a source is from: its URLs, its author and its dates."""

import re

from indexer.contract import Address, Collection, CollectionKind, StoredDocument
from search.report.model import Kind, Match, Options, Source, Subject

_NAME_PARTS = re.compile(r"\w+").findall
_SCHEME = re.compile(r"^(?:https?://)?(?:www\.)?").sub


def source_of(
    stored: StoredDocument, collection: Collection, matches: list[Match], subject: Subject
) -> Source:
    about = stored.description
    addresses = [address for address in stored.addresses if _holds_any(address, matches)]
    kind = Kind.OWN if _same_author(subject.author, about.author) else Kind.BORROWED
    known_since = about.date or stored.first_seen
    return Source(
        id=stored.id,
        name=about.name,
        urls=list(dict.fromkeys(address.url for address in addresses)),
        vanished={address.url: address.last_seen for address in addresses if address.last_seen},
        collection=collection.name,
        title=about.title,
        author=about.author,
        date=about.date,
        first_seen=stored.first_seen,
        later=bool(subject.date and is_after(known_since, subject.date)),
        kind=Kind.CITED if collection.kind is CollectionKind.CITATION else kind,
        matches=matches,
    )


def is_after(date: str, other: str) -> bool:
    """A day is neither before nor after its own month or year."""
    return date[: len(other)] > other[: len(date)]


def is_excluded(stored: StoredDocument, options: Options) -> bool:
    """A page that holds only an excerpt does not exclude the document that it is taken from."""
    names = (stored.id, str(stored.id), stored.description.name)
    return any(name in options.exclude_sources for name in names) or any(
        _lies_under(address.url, excluded)
        for excluded in options.exclude_urls
        for address in stored.addresses
        if address.ranges is None
    )


def _lies_under(url: str, prefix: str) -> bool:
    url, prefix = _SCHEME("", url.casefold()), _SCHEME("", prefix.strip().casefold()).rstrip("/*")
    return url.startswith(prefix) and url[len(prefix) : len(prefix) + 1] in "/?#:"


def _holds_any(address: Address, matches: list[Match]) -> bool:
    return address.ranges is None or any(
        min(end, match.source_end) - max(start, match.source_start)
        >= min(40, match.source_end - match.source_start)
        for start, end in address.ranges
        for match in matches
    )


def _same_author(one: str | None, other: str | None) -> bool:
    return bool(one and other and _authors(one) & _authors(other))


def _authors(written: str) -> set[tuple[str, ...]]:
    """Each name's words in any order, so that `Иванов И.И.` is `И. И. Иванов`."""
    names = written.casefold().replace("ё", "е").split(";")
    # In an address or an account's id, the order does matter.
    return {
        tuple(sorted(_NAME_PARTS(name))) if " " in name.strip() else (name.strip(),)
        for name in names
        if name.strip()
    }
