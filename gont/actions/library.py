"""Seeing what the index holds, for the command line, the API and the pages."""

import re
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta, Struct

from base.errors import GontError
from base.url_keys import url_key
from documents.dates import iso_date
from documents.decoding import storable
from gont.actions.rights import OPERATOR, Rights, Role
from gont.actions.withdraw import require_visible
from indexer.contract import (
    Cause,
    Collection,
    CollectionKind,
    Found,
    Index,
    LibraryQuery,
    Place,
    Ranges,
    StoredDocument,
)
from indexer.index import collection_named

LONGEST_QUESTION = 1000
_BEFORE, _SNIPPET = 70, 260
"""Characters in front of the first word found, and in all."""
_CURSOR = re.compile(r"([0-9]{1,12})-([0-9]{1,12})").fullmatch


@dataclass(frozen=True, slots=True)
class Search:
    """As it was typed. What is empty is not asked for."""

    words: str = ""
    collections: tuple[str, ...] = ()
    site: str = ""
    since: str = ""
    until: str = ""
    withdrawn: bool = False


class DocumentLine(Struct):
    """A document, as its best-fitting place describes it."""

    id: int
    name: str
    title: str | None
    author: str | None
    date: str | None
    url: str | None
    collection: str
    first_seen: str
    withdrawn: Annotated[str | None, Meta(description="The reason, while it is withdrawn.")]
    snippet: str | None
    marks: Annotated[list[tuple[int, int]], Meta(description="The words found in the snippet.")]


class DocumentList(Struct):
    documents: list[DocumentLine]
    next: Annotated[str | None, Meta(description="The `cursor` of the next page, if any.")]
    complete: Annotated[bool, Meta(description="False while an old index is being prepared.")]


class PlaceLine(Struct):
    id: int
    name: str
    title: str | None
    author: str | None
    date: str | None
    url: str | None
    first_seen: str
    last_seen: Annotated[str | None, Meta(description="Set when the page has vanished.")]
    holds_all: bool
    withdrawn: str | None


class DocumentRecord(Struct):
    id: int
    name: str
    title: str | None
    author: str | None
    date: str | None
    url: str | None
    collection: str
    kind: CollectionKind
    first_seen: str
    withdrawn: str | None
    supplements: Annotated[int | None, Meta(description="It has the new passages of that one.")]
    places: list[PlaceLine]
    checks: Annotated[int, Meta(description="How many checks had it among their sources.")]
    text: str | None
    hidden: Annotated[str | None, Meta(description="Why there is no text.")]


def find_documents(
    index: Index, search: Search, count: int, cursor: str = "", rights: Rights = OPERATOR
) -> DocumentList:
    """The best first or, without words, the newest. `cursor` comes from the page before."""
    if len(search.words) > LONGEST_QUESTION:
        raise GontError("bad_request", f"A search has at most {LONGEST_QUESTION} characters.")
    if not (position := _CURSOR(cursor or "0-0")):
        raise GontError("bad_request", "The cursor must be the `next` of an earlier answer.")
    if search.withdrawn:
        rights.require_role(Role.CURATE)
    known = index.collections()
    for name in search.collections:
        rights.require_collection(name)
    asked = [collection_named(known, name) for name in search.collections] or known
    query = LibraryQuery(
        tuple(each.number for each in asked if rights.sees(each.name)),
        storable(search.words),
        url_key(storable(search.site)).partition("/")[0].lstrip("*.") or None,
        *period(search.since, search.until),
        withdrawn=search.withdrawn,
        reads_text=rights.shows_text,
        count=count,
        start=int(position[2]),
        version=int(position[1]) or None,
    )
    page = index.library(query)
    lines = [_line(index, each, known[each.document.collection], rights) for each in page.found]
    following = None if page.next_start is None else f"{page.version}-{page.next_start}"
    return DocumentList(lines, following, page.is_complete)


def period(since: str, until: str) -> tuple[str | None, str | None]:
    """The first and the last day. A year or a month is taken whole."""
    first = (iso_date(since) + "-01-01")[:10] if since.strip() else None
    last = iso_date(until) if until.strip() else None
    last = last and last + "-12-31"[len(last) - 4 :]
    if first and last and first > last:
        raise GontError("bad_period", "The period ends before it begins. Swap the two dates.")
    return first, last


def open_document(index: Index, number: int, rights: Rights = OPERATOR) -> StoredDocument:
    """The id of a place gives its document."""
    require_visible(index, [number], rights)
    [document] = index.documents([number], index.version(), with_words=False)
    if document.cause is Cause.ERASED:
        raise GontError("document_erased", f"Document {document.id} was erased.")
    if document.cause is Cause.DISCARDED:
        raise GontError("not_found", f"Document {document.id} was not kept.")
    return document


def record_of(
    index: Index,
    document: StoredDocument,
    checks: int,
    rights: Rights = OPERATOR,
    is_handed_in: bool = False,
) -> DocumentRecord:
    """A key that only checks reads no student's paper whole, but for those that it handed in."""
    collection = index.collections()[document.collection]
    is_trusted = is_handed_in or rights.has_role(Role.CURATE)
    places = [place for place in document.places if is_trusted or place.withdrawn is None]
    if not places or (document.withdrawn is not None and not is_trusted):
        raise GontError("not_found", f"Document {document.id} is withdrawn.")
    may_read = rights.shows_text and (is_trusted or collection.kind is not CollectionKind.SUBMITTED)
    text = index.text(document.id) if may_read else None
    hidden = "no_text" if document.withdrawn is None else "withdrawn"
    first = min(places, key=lambda place: (place.withdrawn is not None, place.retired))
    return DocumentRecord(
        document.id,
        *_described(first),
        collection.name,
        collection.kind,
        document.first_seen,
        document.withdrawn,
        document.supplements,
        [
            PlaceLine(p.id, *_described(p), p.first_seen, p.last_seen, not p.ranges, p.withdrawn)
            for p in places
        ],
        checks,
        text,
        None if text is not None else hidden if may_read else "forbidden",
    )


def make_collection(
    index: Index,
    name: str,
    kind: CollectionKind,
    keeps_text: bool = True,
    duplicate_share: float | None = None,
    rights: Rights = OPERATOR,
) -> Collection:
    rights.require_role(Role.OPERATE)
    rights.require_collection(name)
    return index.add_collection(name, kind, keeps_text, duplicate_share)


def _described(place: Place) -> tuple[str, str | None, str | None, str | None, str | None]:
    about = place.description
    return about.name, about.title, about.author, about.date, about.url


def _line(index: Index, found: Found, collection: Collection, rights: Rights) -> DocumentLine:
    document, place = found.document, found.place
    text = index.text(document.id) if rights.shows_text else None
    return DocumentLine(
        document.id,
        *_described(place),
        collection.name,
        place.first_seen,
        document.withdrawn if place.withdrawn is None else place.withdrawn,
        *(_snippet(text, found.marks) if text else (None, [])),
    )


def _snippet(text: str, marks: Ranges) -> tuple[str, list[tuple[int, int]]]:
    """One line of whole words around the marks, and the marks within that line."""
    first = marks[0][0] if marks else len(text) - len(text.lstrip())
    start = max(first - _BEFORE, 0) if marks else first
    end = max(start + _SNIPPET, min(marks[-1][1], start + 2 * _SNIPPET) if marks else 0)
    before, done = _in_line(text[start:first]), first
    line = "…" + (before.partition(" ")[2] or before) if start and marks else before.lstrip()
    spans = []
    for low, high in (mark for mark in marks if mark[1] <= end):
        line += _in_line(text[done:low])
        spans.append((len(line), len(line := line + _in_line(text[low:high]))))
        done = high
    after = _in_line(text[done:end])
    is_cut = bool(text[end : end + _SNIPPET].strip())
    return line + ((after.rpartition(" ")[0] or after) + "…" if is_cut else after.rstrip()), spans


def _in_line(text: str) -> str:
    return re.sub(r"\s+", " ", text)
