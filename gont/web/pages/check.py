"""Pasting a text or dropping files, and the list of one's checks."""

from typing import Annotated

from fastapi import Query, Response

from base.errors import GontError
from documents.model import Document
from gont.actions.classes import pairs_among
from gont.actions.rights import Role
from gont.service.admission import Ticket
from gont.service.batches import overview_of, tallies_of
from gont.service.checking import Scope
from gont.service.keys import Key
from gont.service.model import Check, CheckOptions, CheckReport, unpack
from gont.service.running import Service
from gont.web.api.checks import get_pairs
from gont.web.bodies import converted, named_uploads
from gont.web.dependencies import Admitted, Caller, Id, Serving
from gont.web.pages.marking import marked_text
from gont.web.pages.report_view import all_besides, report_values, side_by_side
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
from search.report.model import OPTIONAL_PARTS

router = pages_for(Role.CHECK)

_LISTED = 20
_NAME_WORDS = 7
_FIELDS = {
    "bad_date": "date",
    "ambiguous_date": "date",
    "no_collections": "collections",
    "text_or_file": "text",
    "too_short": "text",
}


@router.get("/")
def check_page(
    service: Serving,
    key: Caller,
    session: InSession,
    skip: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> Response:
    return session.page("check.html", 200, **_values(service, key, NO_FORM, skip))


@router.post("/")
def check(
    service: Serving, key: Caller, session: InSession, ticket: Admitted, form: PostedFiles
) -> Response:
    try:
        text = form["text"].replace("\r\n", "\n") or None
        if (text is None) == (not form.files):
            raise GontError("text_or_file", "Paste a text or choose a file, but not both.")
        name = text and " ".join(text[:200].split()[:_NAME_WORDS])[:60] + "…"
        uploads = named_uploads(text, name, form.files)
        arguments = (ticket, key, _order(form, service.checker.collections_of(key)), uploads, None)
        if ticket.is_large and service.queue.has_room(sum(len(each.data) for each in uploads)):
            return go_to(f"/checks/{service.dispatcher.enqueue(*arguments)}")
        done = service.dispatcher.answer(*arguments)
        if done.error:
            raise GontError(done.error.code, done.error.message)
    except GontError as error:
        field = _FIELDS.get(error.code)
        return session.refusal(error, "check.html", field=field, **_values(service, key, form))
    if done.is_kept:
        return go_to(f"/{'reports' if done.is_single else 'checks'}/{done.id}")
    return _unkept(service, key, session, ticket, done)


@router.get("/checks/{id}")
def progress_page(id: Id, service: Serving, key: Caller, session: InSession) -> Response:
    found = service.queue.find(key, id)
    if found.is_single:
        return go_to(f"/reports/{id}")
    return session.page("batch.html", check=found, overview=overview_of(found))


@router.get("/checks/{id}/pairs.csv")
def pairs_file(id: Id, service: Serving, key: Caller) -> Response:
    return get_pairs(id, service, key)


@router.get("/checks/{id}/pairs/{first}/{second}")
def pair_page(
    id: Id, first: int, second: int, service: Serving, key: Caller, session: InSession
) -> Response:
    kept = {at: service.reports.open(key, f"{id}-{at}") for at in (first, second)}
    for pair in pairs_among({at: each.report.peers for at, each in kept.items()}):
        ours, theirs = kept[pair.first], kept[pair.second]
        sides = [(pair, side_by_side(pair, ours.report.peers, ours.document, theirs.document))]
        return session.page("pairs.html", sides=sides, back=f"/checks/{id}")
    raise GontError("not_found", "These two papers share no text.")


@router.post("/checks/{id}/delete")
def delete(id: Id, service: Serving, key: Caller, _: Posted) -> Response:
    service.queue.delete(key, id)
    return go_to("/")


def _order(form: Form, scope: Scope) -> CheckOptions:
    names = ("author", "date", "store", "smallest_match", "template", "group", "examiner")
    named = {name: form[name] or None for name in names} | {
        name: bool(form[name]) for name in ("together", "quick")
    }
    # Named by what is not ticked, so that checking again takes in collections that are new.
    offered = [each.collection.name for each in scope.local] + [each.name for each in scope.remote]
    ticked = form.fields.getlist("collections")
    lists = {
        "collections": None if {*ticked} <= {*offered} else ticked,
        "exclude_collections": [name for name in offered if name not in ticked],
        "authors": [each for each in form.fields.getlist("authors") if each.strip()],
        "exclude_urls": form["exclude_urls"].split(),
        "exclude_parts": form.fields.getlist("exclude_parts"),
    }
    return converted(named | lists, CheckOptions)


def _values(service: Service, key: Key, form: Form, skip: int = 0) -> dict[str, object]:
    latest = service.queue.latest(key, _LISTED + 1, skip)
    return {
        "scope": service.checker.collections_of(key),
        "part_kinds": OPTIONAL_PARTS,
        "form": form,
        "latest": latest[:_LISTED],
        "tallies": tallies_of(service.engine, [each.id for each, _ in latest]),
        "older": skip + _LISTED if len(latest) > _LISTED else None,
    }


def _unkept(service: Service, key: Key, session: Session, ticket: Ticket, done: Check) -> Response:
    """With no room on the disk, this answer is all that there will be of the report."""
    if not done.is_single:
        return session.page("batch.html", check=done, overview=overview_of(done))
    report = unpack(done.results[0].report, CheckReport)
    document = unpack(done.results[0].document, Document)
    values = report_values(report, document) | {
        "marked": ticket.run(marked_text, report, document, session.language),
        "besides": all_besides(service.index, key, report, document.text),
        "has_pages": False,
        "stored_in": done.order.store,
    }
    return session.page("report.html", 200, **values)
