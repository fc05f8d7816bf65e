"""A document's places, as the marks on it leave them."""

from collections.abc import Iterable
from dataclasses import replace

from base.url_keys import url_key
from indexer.contract import Description, Place, Ranges
from indexer.log.entries import Alias, PlaceMark, PlaceWithdrawal, Retirement, Vanished

Places = dict[str, Place]
"""By `place_key`, oldest first."""


def place_key(about: Description) -> str:
    """A place is its URL. One that has none is all that it says of itself."""
    if about.url:
        return url_key(about.url)
    return repr((about.name, about.title, about.author, about.date))


def keyed(places: Iterable[Place]) -> Places:
    return {place_key(place.description): place for place in places}


def apply_mark(places: Places, number: int, mark: PlaceMark) -> None:
    if isinstance(mark, PlaceWithdrawal):
        about = mark.place
    elif isinstance(mark, Alias) and mark.description:
        about = mark.description
    else:
        about = Description(mark.url or "", mark.url)
    known = places.get(key := place_key(about))
    if known is None:
        if isinstance(mark, Alias):
            is_described = mark.description is not None
            places[key] = Place(number, about, mark.day, mark.ranges, is_described=is_described)
        return
    match mark:
        case Alias(description=None):
            places[key] = replace(known, ranges=united(known.ranges, mark.ranges))
        case Alias():
            ranges = united(known.ranges, mark.ranges)
            places[key] = replace(known, description=about, ranges=ranges, is_described=True)
        case Vanished():
            places[key] = replace(known, last_seen=mark.last_seen)
        case Retirement():
            places[key] = replace(known, retired=mark.is_retired)
        case PlaceWithdrawal():
            places[key] = replace(known, withdrawn=mark.reason)


def united(*parts: Ranges | None) -> Ranges | None:
    """In order and apart. None stands for the whole text."""
    if None in parts:
        return None
    joined: list[tuple[int, int]] = []
    for start, end in sorted(span for part in parts for span in part or ()):
        if joined and start <= joined[-1][1]:
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    return tuple(joined)


def blanked(text: str, kept: Ranges | None) -> str:
    """The text with spaces outside these ranges."""
    if kept is None:
        return text
    pieces, done = list[str](), 0
    for start, end in kept:
        pieces += " " * (start - done), text[start:end]
        done = end
    return "".join(pieces).ljust(len(text))
