"""Listing, searching and reading documents, and making collections."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Response
from pydantic import Field

from gont.actions.library import (
    LONGEST_QUESTION,
    DocumentList,
    DocumentRecord,
    Search,
    find_documents,
    make_collection,
    open_document,
    record_of,
)
from gont.actions.matches import checks_matching
from gont.service.keys import Key
from gont.service.running import Service
from gont.service.submitters import handed_in
from gont.web.api.documents import DocumentId, GivenCollection
from gont.web.bodies import JsonBody
from gont.web.dependencies import Caller, Serving
from gont.web.openapi import answer, answers
from indexer.contract import CollectionKind

router = APIRouter(prefix="/v1", tags=["documents"])

Day = Annotated[str, Query(max_length=100, description="A day, a month or a year, taken whole.")]


@router.get("/documents", responses=answers(DocumentList))
def list_documents(
    service: Serving,
    key: Caller,
    q: Annotated[
        str, Query(max_length=LONGEST_QUESTION, description="Words, an author, a name or a URL.")
    ] = "",
    collection: Annotated[tuple[str, ...], Query(max_length=100)] = (),
    site: Annotated[str, Query(max_length=2000, description="With its subdomains.")] = "",
    since: Day = "",
    until: Day = "",
    withdrawn: Annotated[bool, Query(description="Only those. Needs the role curate.")] = False,
    limit: Annotated[int, Query(ge=1, le=1000)] = 20,
    cursor: Annotated[str, Query(description="The `next` of the page before.")] = "",
) -> Response:
    """The documents of this key's collections: the best first or, without `q`, the newest."""
    search = Search(q, tuple(filter(None, collection)), site, since, until, withdrawn)
    return answer(find_documents(service.index, search, limit, cursor, key))


@router.get("/documents/{document}", responses=answers(DocumentRecord))
def get_document(document: DocumentId, service: Serving, key: Caller) -> Response:
    """Its text, its places and dates, and how many checks matched it."""
    return answer(record_for(service, key, document))


class NewCollection(JsonBody):
    name: Annotated[str, Field(max_length=64)]
    kind: CollectionKind = CollectionKind.GATED
    keeps_text: bool = True


@router.post("/collections", responses=answers(GivenCollection))
def add_collection(
    service: Serving,
    key: Caller,
    body: Annotated[NewCollection, Body(examples=[{"name": "theses", "kind": "submitted"}])],
) -> Response:
    """Make a collection. This needs the role operate, and a key that was given its name."""
    made = make_collection(service.index, body.name, body.kind, body.keeps_text, rights=key)
    return answer(GivenCollection(made.name, made.kind))


def record_for(service: Service, key: Key, number: int) -> DocumentRecord:
    document = open_document(service.index, number, key)
    service.checker.note_matches()
    checks = checks_matching(service.engine, document.id)
    is_handed_in = bool(handed_in(service.engine, key, [document.id]))
    return record_of(service.index, document, checks, key, is_handed_in)
