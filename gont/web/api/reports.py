"""Fetching, editing, refreshing and sharing a kept report."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from msgspec import Meta, Struct

from base.times import spell_time
from gont.service.admission import Ticket
from gont.service.evidence import Evidence, evidence_of, source_named
from gont.service.model import CheckReport
from gont.service.reports import KeptReport
from gont.service.running import Service
from gont.service.tokens import end_links
from gont.web.api.checks import Unit
from gont.web.bodies import json_body
from gont.web.dependencies import Admitted, Caller, Id, Serving
from gont.web.openapi import answer, documented
from search.report.model import Edit

router = APIRouter(prefix="/v1/reports/{id}", tags=["reports"])

_REPORT = {200: ("The report.", CheckReport)}


class Editing(Struct, forbid_unknown_fields=True):
    edits: list[Edit] = []
    reset: Annotated[bool, Meta(description="Drop all earlier edits first.")] = False


class LinkWanted(Struct, forbid_unknown_fields=True):
    seconds: Annotated[float, Meta(gt=0, description="At most service.link_days.")] | None = None


class Link(Struct):
    url: str
    expires_at: str


@router.get("", **documented(_REPORT))
def get_report(
    id: Id, service: Serving, key: Caller, ticket: Admitted, offsets: Unit = None
) -> Response:
    """The report, with its edits."""
    return _shown(service, ticket, service.reports.open(key, id), offsets)


@router.patch("", **documented(_REPORT, Editing, {"edits": [{"source": 17, "action": "off"}]}))
def edit_report(
    id: Id,
    service: Serving,
    key: Caller,
    ticket: Admitted,
    given: Annotated[Editing, json_body(Editing)],
    offsets: Unit = None,
) -> Response:
    """Switch a source or a block off or on, or change its kind. Nothing is searched again."""
    kept = service.reports.edit(ticket, key, id, given.edits, given.reset, offsets)
    return _shown(service, ticket, kept, offsets)


@router.post("/refresh", **documented(_REPORT))
def refresh_report(
    id: Id, service: Serving, key: Caller, ticket: Admitted, offsets: Unit = None
) -> Response:
    """Check the text again against today's index. The id and the edits stay."""
    return _shown(service, ticket, service.reports.refresh(ticket, key, id), offsets)


@router.get("/text", **documented({200: ("What the offsets refer to.", "text/plain")}))
def get_text(id: Id, service: Serving, key: Caller) -> Response:
    """The text as it was read from the file."""
    return PlainTextResponse(service.reports.open(key, id).document.text)


@router.get("/sources/{source}", **documented({200: ("One passage for each match.", Evidence)}))
def get_source(id: Id, source: str, service: Serving, key: Caller) -> Response:
    """The source's own words, even if its page has vanished; `hidden` says why there are none."""
    found = source_named(service.reports.open(key, id).report, source)
    return answer(evidence_of(service.index, key, found, found.matches))


@router.post("/links", **documented({201: ("The link.", Link)}, LinkWanted, {"seconds": 86400}))
def create_link(
    id: Id,
    request: Request,
    service: Serving,
    key: Caller,
    given: Annotated[LinkWanted, json_body(LinkWanted)],
) -> Response:
    """An address at which anyone can read the report's page until it expires."""
    token, until = service.reports.share(key, id, given.seconds)
    return answer(Link(f"{request.base_url}shared/{token}", spell_time(until)), 201)


@router.delete("/links", **documented({204: ("They no longer work.", None)}))
def delete_links(id: Id, service: Serving, key: Caller) -> Response:
    """End all the report's links."""
    end_links(service.engine, service.reports.open(key, id).id)
    return Response(status_code=204)


def _shown(service: Service, ticket: Ticket, kept: KeptReport, unit: str | None) -> Response:
    if (unit or kept.order.offsets) == "utf16":
        return answer(service.reports.in_utf16(ticket, kept.report, kept.document.text))
    return answer(kept.report)
