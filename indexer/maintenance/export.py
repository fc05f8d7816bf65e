"""Documents and their places as the JSON objects that `add` reads."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from indexer.access.wire import OwnedIndex
from indexer.contract import Description, Place, StoredDocument
from indexer.index import collection_named
from indexer.log import log
from indexer.log.entries import DocumentEntry
from indexer.log.texts import unpack_text

_Part = tuple[str | None, Sequence[Place]]


def exported(index: OwnedIndex, only: str | None) -> Iterator[dict[str, object]]:
    """All that is not withdrawn, oldest first; `text` is None where none is kept."""
    version, collections = index.version(), index.collections()
    wanted = collection_named(collections, only).number if only else None
    for numbers in log.stretches(1, version):
        texts = {
            number: text
            for number, (entry, text) in zip(numbers, log.read_records(index, numbers), strict=True)
            if isinstance(entry, DocumentEntry) and wanted in (None, entry.collection)
        }
        for document in index.documents(list(texts), version, with_words=False):
            for text, places in _parts(index, document, texts[document.id]):
                about = places[0].description
                record: dict[str, object] = {
                    "id": about.name,
                    **_described(about),
                    "document": document.id,
                    "collection": collections[document.collection].name,
                    "first_seen": places[0].first_seen,
                    "addresses": [_sighting(each) for each in places if each.description.url],
                }
                if copies := [_sighting(each) for each in places[1:] if not each.description.url]:
                    record["copies"] = copies
                yield record | {"text": text}


def _parts(index: OwnedIndex, document: StoredDocument, packed: bytes | None) -> list[_Part]:
    """One text with all its places or, if no place in use holds it whole, a text for each."""
    live = [place for place in document.places if place.withdrawn is None]
    if document.withdrawn is not None:
        return []
    if not packed:
        return [(None, live)]
    text = unpack_text(packed)
    for whole in live:
        if _holds_all(whole):
            return [(text, [whole, *(place for place in live if place is not whole)])]
    parts: list[_Part] = []
    for place in sorted(live, key=lambda each: each.retired):
        own = "\n\n".join(text[start:end] for start, end in place.ranges or [(0, len(text))])
        if place.retired:
            own = _held_nowhere_else(index, own, document, [part or "" for part, _ in parts])
        if own:
            parts.append((own, [replace(place, ranges=None)]))
    return parts


def _holds_all(place: Place) -> bool:
    return place.ranges is None and place.withdrawn is None and not place.retired


def _held_nowhere_else(
    index: OwnedIndex, text: str, document: StoredDocument, exported_parts: Sequence[str]
) -> str:
    """The passages of a retired page that no other exported text has."""
    from documents.text.tokeniser import split_words
    from indexer.fingerprints.hashes import shingles
    from indexer.gate.overlap import FEWEST_NEW_SHINGLES, new_passages, new_stretches

    words, version = split_words(text), index.version()
    holders = index.holders(hashes := shingles(words), version)
    ours = (holders.collections == document.collection) & (holders.documents != document.id)
    ids, counts = np.unique(holders.documents[ours], return_counts=True)
    others = index.documents(ids[counts >= FEWEST_NEW_SHINGLES].tolist(), version, False)
    whole = [other.id for other in others if any(map(_holds_all, other.places))]
    is_held = np.zeros(len(hashes), np.bool_)
    is_held[holders.positions[np.isin(holders.documents, whole)]] = True
    for part in exported_parts:
        is_held |= np.isin(hashes, shingles(split_words(part)))
    return new_passages(text, words, new_stretches(is_held)) if is_held.any() else text


def _described(about: Description) -> dict[str, object]:
    usual = {"url": about.url, "title": about.title, "author": about.author, "date": about.date}
    rare = {"work": about.work, "date_is_edit": about.date_is_edit}
    return {**usual, **{name: value for name, value in rare.items() if value}}


def _sighting(place: Place) -> dict[str, object]:
    """The fields of `documents.model.Sighting`."""
    about = place.description
    return {
        **({"name": about.name, **_described(about)} if place.is_described else {"url": about.url}),
        "first_seen": place.first_seen,
        "ranges": place.ranges,
        "last_seen": place.last_seen,
        **({"retired": True} if place.retired else {}),
    }
