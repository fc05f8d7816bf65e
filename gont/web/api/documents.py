"""Collections, and adding and withdrawing documents."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Path, Query, Request, Response
from msgspec import Meta, Struct
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from base.errors import GontError
from documents.model import Failure
from gont.actions.erase import Author, erase, papers_by, papers_numbered
from gont.actions.withdraw import reinstate, withdraw, withdraw_place
from gont.service.submitters import handed_in
from gont.web.api.checks import EXAMPLE_TEXT, Failed, Files
from gont.web.bodies import JsonBody, documents_body
from gont.web.dependencies import Admitted, Caller, Serving
from gont.web.openapi import answer, answers, text_or_files
from indexer.contract import MAIN
from search.report.model import Problem

router = APIRouter(prefix="/v1", tags=["documents"])

DocumentId = Annotated[int, Path(ge=1, le=2**62, examples=[17])]
OnePlace = Annotated[
    int | None, Query(ge=1, le=2**62, description="Only this one of its places. Needs curate.")
]


class _About(Struct, kw_only=True, forbid_unknown_fields=True):
    collection: str = MAIN
    name: str | None = None
    authors: tuple[str, ...] = ()
    url: str | None = None
    title: str | None = None
    author: str | None = None
    date: str | None = None


class AddText(_About, kw_only=True, forbid_unknown_fields=True):
    text: str | None = None


class AddFiles(_About, kw_only=True, forbid_unknown_fields=True):
    file: Files


class Additions(Struct):
    results: Annotated[
        list[dict[str, Any]],
        Meta(
            description="For each document, `name` and either `error` or `outcome`: `added` with "
            "`id`, `duplicate` with `duplicate_of` and `overlap`, or `refused` with `reason`."
        ),
    ]


class GivenCollection(Struct):
    name: str
    kind: Annotated[str, Meta(description="gated, submitted, citation or remote.")]
    documents: int | None = None
    last_added: str | None = None


@router.get("/collections", responses=answers(list[GivenCollection]))
def list_collections(service: Serving, key: Caller) -> Response:
    """The collections that this key was given, and how fresh they are."""
    scope = service.checker.collections_of(key)
    local = [
        GivenCollection(each.collection.name, each.collection.kind, each.documents, each.last_added)
        for each in scope.local
    ]
    return answer(local + [GivenCollection(each.name, "remote") for each in scope.remote])


_EXAMPLE = {"collection": "main", "name": "Roofs", "text": EXAMPLE_TEXT, "date": "2024-03-31"}


@router.post(
    "/documents",
    responses=answers(Additions),
    openapi_extra=text_or_files(AddText, _EXAMPLE, AddFiles),
)
async def add_documents(
    request: Request, service: Serving, key: Caller, ticket: Admitted
) -> Response:
    """Gate and index documents. Except for submitted work, this needs the role curate."""
    body, uploads = await documents_body(request, AddText)
    about = {name: getattr(body, name) for name in ("url", "title", "author", "date")}
    documents = service.checker.all_documents(ticket, uploads)
    results = await run_in_threadpool(
        service.checker.add, ticket, key, body.collection, documents, about, body.authors
    )
    if len(results) == 1 and isinstance(results[0], Failure):
        raise GontError(results[0].code, results[0].message)
    lines = [
        Failed(each.name, Problem(each.code, each.message))
        if isinstance(each, Failure)
        else each.as_json()
        for each in results
    ]
    return answer({"results": lines})


@router.delete("/documents/{document}", status_code=204)
def withdraw_document(
    document: DocumentId,
    service: Serving,
    key: Caller,
    reason: Annotated[str, Query(max_length=1000, examples=["The author asked"])] = "",
    place: OnePlace = None,
) -> None:
    """Hide a document from checks, from the gate and from old reports' source views."""
    reason = reason or f"Withdrawn by the key {key.name}"
    if place:
        withdraw_place(service.index, document, place, reason, key)
    else:
        withdraw(service.index, [document], reason, key, handed_in(service.engine, key, [document]))


@router.post("/documents/{document}/reinstate", status_code=204)
def reinstate_document(
    document: DocumentId, service: Serving, key: Caller, place: OnePlace = None
) -> None:
    """Undo a withdrawal. This needs the role curate."""
    if place:
        withdraw_place(service.index, document, place, None, key)
    else:
        reinstate(service.index, [document], key)


class Erasing(JsonBody):
    """Give one of the two."""

    ids: Annotated[tuple[Annotated[int, Field(ge=1, le=2**62)], ...], Field(max_length=10_000)] = ()
    author: Annotated[str | None, Field(pattern=r"\S", max_length=1000)] = None


class Erasures(BaseModel):
    erased: list[int]
    reports: Annotated[int, Field(description="Of the author's papers that were only checked.")]


@router.post("/erasures")
def erase_papers(
    service: Serving, key: Caller, body: Annotated[Erasing, Body(examples=[{"ids": [17]}])]
) -> Erasures:
    """Remove submitted papers for good. A key that only checks may erase what it handed in."""
    if bool(body.ids) == (body.author is not None):
        raise GontError("bad_request", 'Give either "ids" or "author".')
    index, author = service.index, Author(body.author, key.name) if body.author else None
    papers = papers_by(index, author, key) if author else papers_numbered(index, body.ids, key)
    reports = erase(index, service.engine, papers, key, author)
    return Erasures(erased=[paper.id for paper in papers], reports=reports)
