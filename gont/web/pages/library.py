"""The library: finding documents, reading and withdrawing one, and dropping files in."""

import re
from typing import Annotated

from fastapi import Query, Response

from base.errors import GontError
from documents.model import Failure
from gont.actions.add import Added, one_author_refused
from gont.actions.erase import erase, papers_numbered
from gont.actions.library import Search, find_documents, make_collection, period
from gont.actions.rights import Role
from gont.actions.withdraw import reinstate, withdraw, withdraw_place
from gont.service.keys import Key
from gont.service.running import Service
from gont.service.submitters import handed_in
from gont.web.api.documents import DocumentId
from gont.web.api.library import record_for
from gont.web.dependencies import Admitted, Caller, Serving
from gont.web.pages.marking import sheets_of
from gont.web.pages.session import (
    NO_FORM,
    Form,
    InSession,
    Posted,
    PostedFiles,
    Session,
    go_to,
    pages_for,
)
from indexer.contract import CollectionKind
from indexer.index import collection_named

router = pages_for(Role.CHECK, "/library")

_LISTED = 20
_LONGEST_REASON = 1000
_FIELDS = {"unknown_collection": "collection", "bad_period": "until", "bad_request": "q"}
_ADDING_FIELDS = {
    "bad_date": "date",
    "ambiguous_date": "date",
    "no_files": "file",
    "one_author": "author",
}


@router.get("")
def library_page(
    service: Serving,
    key: Caller,
    session: InSession,
    q: str = "",
    collection: str = "",
    site: str = "",
    since: str = "",
    until: str = "",
    withdrawn: bool = False,
    cursor: str = "",
    erased: Annotated[int | None, Query(ge=1)] = None,
) -> Response:
    search = Search(q, (collection,) if collection else (), site, since, until, withdrawn)
    if erased and not any(
        each.id == erased and key.sees(service.index.collections()[each.collection].name)
        for each in service.index.erasures()
    ):
        erased = None
    values = _shelves(service, key) | {"search": search, "erased": erased, "cursor": cursor}
    field = "since"
    try:
        period(since, "")
        field = "until"
        found = find_documents(service.index, search, _LISTED, cursor, key)
    except GontError as error:
        at = field if error.code.endswith("_date") else _FIELDS.get(error.code)
        return session.refusal(error, "library.html", field=at, found=None, **values)
    address = session.request.url.remove_query_params(["erased", "cursor"])
    pages = {
        "first_page": f"/library?{address.query}",
        "next_page": f"/library?{address.include_query_params(cursor=found.next).query}",
    }
    return session.page("library.html", 200, found=found, **values, **pages)


@router.get("/documents/{document}")
def document_page(
    document: DocumentId, service: Serving, key: Caller, session: InSession
) -> Response:
    return session.page("document.html", 200, **_about(service, key, document))


@router.post("/documents/{document}/withdraw")
def withdraw_document(
    document: DocumentId, service: Serving, key: Caller, session: InSession, form: Posted
) -> Response:
    place = _place(form)
    if not (reason := form["reason"][:_LONGEST_REASON]):
        error = GontError("no_reason", "Say why, for the record.")
        values = _about(service, key, document)
        return session.refusal(error, "document.html", field="reason", **values)
    if place:
        withdraw_place(service.index, document, place, reason, key)
    else:
        withdraw(service.index, [document], reason, key, handed_in(service.engine, key, [document]))
    return go_to(f"/library/documents/{document}")


@router.post("/documents/{document}/reinstate")
def reinstate_document(
    document: DocumentId, service: Serving, key: Caller, form: Posted
) -> Response:
    if place := _place(form):
        withdraw_place(service.index, document, place, None, key)
    else:
        reinstate(service.index, [document], key)
    return go_to(f"/library/documents/{document}")


@router.post("/documents/{document}/erase")
def erase_document(document: DocumentId, service: Serving, key: Caller, _: Posted) -> Response:
    erase(service.index, service.engine, papers_numbered(service.index, [document], key), key)
    return go_to(f"/library?erased={document}")


@router.get("/add")
def adding_page(
    service: Serving, key: Caller, session: InSession, collection: str = ""
) -> Response:
    return _adding_page(service, key, session, NO_FORM, collection)


@router.post("/add")
def add_files(
    service: Serving, key: Caller, session: InSession, ticket: Admitted, form: PostedFiles
) -> Response:
    about = {name: form[name] for name in ("author", "date")}
    try:
        if not form.files:
            raise GontError("no_files", "Choose or drop at least one file.")
        # The page's script sends several files one by one.
        if form["author"] and form["several"] and _is_submitted(service, key, form["collection"]):
            raise one_author_refused()
        documents = service.checker.all_documents(ticket, form.files)
        results = service.checker.add(ticket, key, form["collection"], documents, about)
    except GontError as error:
        values = _shelves(service, key) | {"form": form, "chosen": form["collection"]}
        field = _ADDING_FIELDS.get(error.code)
        return session.refusal(error, "library_add.html", field=field, results=(), **values)
    return _adding_page(service, key, session, form, form["collection"], *results)


@router.post("/add/collections")
def add_collection(service: Serving, key: Caller, session: InSession, form: Posted) -> Response:
    try:
        if form["kind"] not in list(CollectionKind):
            raise GontError("bad_request", "Choose a kind of collection.")
        kind, keeps_text = CollectionKind(form["kind"]), not form["no_text"]
        made = make_collection(service.index, form["name"], kind, keeps_text, rights=key)
    except GontError as error:
        values = _shelves(service, key) | {"form": form, "chosen": "", "results": ()}
        return session.refusal(error, "library_add.html", field="name", **values)
    return go_to(f"/library/add?collection={made.name}")


def _adding_page(
    service: Service, key: Key, session: Session, form: Form, chosen: str, *results: Added | Failure
) -> Response:
    values = _shelves(service, key) | {"form": form, "chosen": chosen, "results": results}
    return session.page("library_add.html", 200, **values)


def _shelves(service: Service, key: Key) -> dict[str, object]:
    local, curates = service.checker.collections_of(key).local, key.has_role(Role.CURATE)
    return {
        "shelves": local,
        "open_shelves": [
            each for each in local if curates or each.collection.kind is CollectionKind.SUBMITTED
        ],
        "kinds": list(CollectionKind),
        "most_bytes": service.settings.service.max_body_bytes,
    }


def _is_submitted(service: Service, key: Key, name: str) -> bool:
    key.require_collection(name)
    return collection_named(service.index.collections(), name).kind is CollectionKind.SUBMITTED


def _about(service: Service, key: Key, number: int) -> dict[str, object]:
    record = record_for(service, key, number)
    curates = key.has_role(Role.CURATE)
    return {
        "record": record,
        "sheets": sheets_of(record.text or ""),
        "curates": curates,
        "may_remove": curates or bool(handed_in(service.engine, key, [record.id])),
    }


def _place(form: Form) -> int | None:
    if not re.fullmatch("[0-9]{0,18}", form["place"]):
        raise GontError("bad_request", "A place is named by its id.")
    return int(form["place"] or 0) or None
