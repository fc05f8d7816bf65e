"""From the places that are credited to a report's sources: one for each work."""

import functools
from collections.abc import Callable, Hashable, Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from base.url_keys import url_key
from documents.text.words import Words
from indexer.contract import Collection, CollectionKind, Hashes, Place, StoredDocument
from indexer.fingerprints.hashes import shingles
from indexer.places import place_key
from search.report.model import Kind, Match, Source
from search.report.parts_of_matches import cut
from search.report.provenance import CLOSER_FIT, Credit, Paper, is_older
from search.report.stretches import Stretches

_SHORTEST_YIELDED = 150
"""Characters. A page that quotes one sentence does not take it from the work that was copied."""
_SIMILARITY_SLACK = 0.1
_CONTAINED_SHARE = 0.7
_MOST_RIVALS, _MOST_COMPARISONS = 4, 32


def work_key(document: StoredDocument, place: Place, has_gate: bool) -> Hashable:
    """Equal for the pages of one work, and for the revisions of one page."""
    about = place.description
    if about.work:
        return url_key(about.work)
    # Submitted papers may all carry the address of their course.
    if about.url and has_gate:
        return url_key(about.url), about.name
    return document.supplements or document.id, place_key(about)


def sources_of(
    credits: Sequence[Credit],
    collection: Collection,
    paper: Paper,
    words_of: Callable[[int], Words],
) -> list[Source]:
    _give_way_to_live_places(credits)
    credits = [credit for credit in credits if credit.matches]
    if len(credits) > 1:
        _mark_second_hand(credits, words_of if collection.kind.has_gate else None)
    return [_source(work, collection, paper) for work in _works(credits, collection.kind.has_gate)]


def _give_way_to_live_places(credits: Sequence[Credit]) -> None:
    if retired := [credit for credit in credits if credit.place.retired]:
        live = Stretches(
            (match.start, match.end)
            for credit in credits
            if not credit.place.retired
            for match in credit.matches
        )
        for credit in retired:
            credit.matches = [
                part
                for match in credit.matches
                for part in cut(match, live.outside(match.start, match.end))
                if part is match or part.end - part.start >= _SHORTEST_YIELDED // 2
            ]


def _mark_second_hand(credits: Sequence[Credit], words_of: Callable[[int], Words] | None) -> None:
    """A passage goes to the older of two documents, or else to the one inside the other."""
    verdicts: dict[tuple[Credit, Credit], bool] = {}

    @functools.lru_cache(4)
    def shingles_of(credit: Credit) -> Hashes:
        assert words_of
        hashes = shingles(words := words_of(credit.document.id))
        spans = words.starts.searchsorted(np.array(credit.place.ranges or [(0, words.length)]))
        return np.concatenate([hashes[first:last] for first, last in spans])

    def goes_first(one: Credit, other: Credit) -> bool:
        ours, theirs = one.place.description, other.place.description
        if is_older(ours, theirs) or is_older(theirs, ours):
            return is_older(ours, theirs)
        if not words_of or one.document.supplements or one.size >= CLOSER_FIT * other.size:
            return False
        if (one, other) not in verdicts and len(verdicts) < _MOST_COMPARISONS:
            is_held = np.isin(shingles_of(one), shingles_of(other))
            verdicts[one, other] = bool(is_held.sum() >= _CONTAINED_SHARE * len(is_held))
        return verdicts.get((one, other), False)

    yielded: dict[int, list[tuple[int, int]]] = {}
    for (one, ours), (other, theirs) in _rivals(credits):
        if ours.similarity >= theirs.similarity - _SIMILARITY_SLACK and goes_first(one, other):
            yielded.setdefault(id(theirs), []).append((ours.start, ours.end))
    for credit in credits if yielded else ():
        credit.matches = [
            part for match in credit.matches for part in _split(match, yielded.get(id(match), []))
        ]


def _rivals(credits: Sequence[Credit]) -> Iterator[tuple[tuple[Credit, Match], ...]]:
    """Pairs of overlapping matches. The first is among the oldest or the smallest that overlap."""
    entries = [(credit, match) for credit in credits for match in credit.matches]
    starts, ends, sizes = np.array([(m.start, m.end, c.size) for c, m in entries]).T
    dates = np.array([credit.place.description.date or "~" for credit, _ in entries])
    order = starts.argsort()
    # Most matches have no rival, and are passed over without a search.
    meets_next = starts[order][1:] < np.maximum.accumulate(ends[order])[:-1]
    for at in order[np.append(meets_next, False) | np.append(False, meets_next)].tolist():
        shared = np.minimum(ends, ends[at]) - np.maximum(starts, starts[at])
        rows = (shared >= min(_SHORTEST_YIELDED, 0.9 * (ends[at] - starts[at]))).nonzero()[0]
        best = [rows[each[rows].argsort(kind="stable")[:_MOST_RIVALS]] for each in (dates, sizes)]
        for row in sorted({*np.concatenate(best).tolist()} - {at}):
            yield entries[row], entries[at]


def _split(match: Match, yielded: list[tuple[int, int]]) -> list[Match]:
    if not yielded:
        return [match]
    theirs = Stretches(yielded)
    if not (kept := cut(match, theirs.outside(match.start, match.end))):
        return [replace(match, second_hand=True)]
    rest = Stretches((part.start, part.end) for part in kept).outside(match.start, match.end)
    given = [replace(part, second_hand=True) for part in cut(match, rest)]
    return sorted(kept + given, key=lambda part: part.start)


def _works(credits: Sequence[Credit], has_gate: bool) -> list[list[Credit]]:
    """Each work's credits, best first."""
    if len(credits) == 1:
        return [list(credits)]
    named = {url_key(work) for c in credits if (work := c.place.description.work)}
    works: dict[Hashable, list[Credit]] = {}
    key_of_id: dict[int, Hashable] = {}
    for credit in sorted(credits, key=lambda each: (-_matched(each), each.id)):
        about, key = credit.place.description, work_key(credit.document, credit.place, has_gate)
        # A work's first page may not know that others name it.
        if named and about.url and not about.work and url_key(about.url) in named:
            key = url_key(about.url)
        works.setdefault(key_of_id.setdefault(credit.id, key), []).append(credit)
    return list(works.values())


def _matched(credit: Credit) -> int:
    return sum(match.end - match.start for match in credit.matches)


def _source(work: Sequence[Credit], collection: Collection, paper: Paper) -> Source:
    best, about = work[0], work[0].place.description
    places = [*(credit.place for credit in work), *(p for credit in work for p in credit.others)]
    addresses: dict[str, Place] = {}
    for place in places:
        if url := place.description.url:
            addresses.setdefault(url, place)
    kind = Kind.OWN if paper.is_by_author_of(about) else Kind.BORROWED
    return Source(
        id=best.id,
        name=about.name,
        urls=list(addresses),
        vanished={url: place.last_seen for url, place in addresses.items() if place.last_seen},
        collection=collection.name,
        title=about.title,
        author=about.author,
        date=about.date,
        date_is_edit=about.date_is_edit,
        first_seen=best.place.first_seen,
        is_submitted=collection.kind is CollectionKind.SUBMITTED,
        later=all(paper.is_before(credit.place.description) for credit in work),
        kind=Kind.CITED if collection.kind is CollectionKind.CITATION else kind,
        matches=best.matches if len(work) == 1 else _merged(work),
    )


def _merged(work: Sequence[Credit]) -> list[Match]:
    """Where two of its pages or revisions hold a passage, the better one is named."""
    taken, merged = Stretches(), []
    for credit in work:
        for match in credit.matches:
            for part in cut(match, taken.outside(match.start, match.end)):
                taken.add(part.start, part.end)
                url = credit.place.description.url
                merged.append(replace(part, document=credit.document.id, url=url))
    return sorted(merged, key=lambda match: match.start)
