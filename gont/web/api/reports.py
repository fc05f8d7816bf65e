"""Fetching, editing, refreshing and sharing a kept report."""

import dataclasses
from collections.abc import Sequence
from typing import Annotated, Any, Literal, cast

import msgspec
from fastapi import APIRouter, Body, Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse
from pydantic import AfterValidator, BaseModel, Field, WithJsonSchema

from base.errors import GontError
from base.times import spell_if_set, spell_time
from gont.service.admission import Ticket
from gont.service.evidence import Evidence, evidence_of, source_named
from gont.service.model import CheckReport
from gont.service.reports import KeptReport
from gont.service.running import Service
from gont.service.tokens import end_links, link_id, list_links
from gont.web.api.checks import Unit
from gont.web.bodies import JsonBody, converted
from gont.web.dependencies import Admitted, Caller, Id, Serving
from gont.web.downloads import pdf_download
from gont.web.middleware import framing
from gont.web.openapi import answer, answers
from gont.web.pages.standalone import report_page
from search.report.model import Edit

router = APIRouter(prefix="/v1/reports/{id}", tags=["reports"])

Language = Literal["en", "ru"]
_PDF: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {"application/pdf": {}}}},
}
_REPORT = answers(CheckReport)
_Edit = Annotated[
    dict[str, Any],
    AfterValidator(lambda fields: converted({"source": None} | fields, Edit)),
    WithJsonSchema(msgspec.json.schema(Edit)["$defs"]["Edit"] | {"required": ["action"]}),
]


class Editing(JsonBody):
    edits: tuple[_Edit, ...] = ()
    undo: Annotated[tuple[int, ...], Field(description="The ids of edits to take back.")] = ()
    reset: Annotated[bool, Field(description="Drop all earlier edits first.")] = False


class Signing(JsonBody):
    examiner: Annotated[str, Field(max_length=200)] | None = None


class LinkWanted(JsonBody):
    seconds: Annotated[float, Field(gt=0, description="At most service.link_days.")] | None = None
    show_papers: Annotated[bool, Field(description="Other students' names and words.")] = False


class Link(BaseModel):
    id: str
    url: str
    expires_at: str


class ListedLink(BaseModel):
    id: str
    created_at: str | None
    expires_at: str
    show_papers: bool


@router.get("", responses=_REPORT)
def get_report(
    id: Id, service: Serving, key: Caller, ticket: Admitted, offsets: Unit = None
) -> Response:
    """The report, with its edits."""
    return _shown(service, ticket, service.reports.open(key, id), offsets)


@router.patch("", responses=_REPORT)
def edit_report(
    id: Id,
    service: Serving,
    key: Caller,
    ticket: Admitted,
    body: Annotated[
        Editing,
        Body(default_factory=Editing, examples=[{"edits": [{"source": 17, "action": "off"}]}]),
    ],
    offsets: Unit = None,
) -> Response:
    """Switch a source or a block off or on, or change its kind. Nothing is searched again."""
    kept = service.reports.edit(
        ticket, key, id, cast(Sequence[Edit], body.edits), body.undo, body.reset, offsets
    )
    return _shown(service, ticket, kept, offsets)


@router.post("/refresh", responses=_REPORT)
def refresh_report(
    id: Id, service: Serving, key: Caller, ticket: Admitted, offsets: Unit = None
) -> Response:
    """Check the text again against today's index. The id and the edits stay."""
    return _shown(service, ticket, service.reports.refresh(ticket, key, id), offsets)


@router.post("/final", responses=_REPORT)
def make_final(
    id: Id,
    service: Serving,
    key: Caller,
    ticket: Admitted,
    body: Annotated[Signing, Body(default_factory=Signing, examples=[{"examiner": "E. Belova"}])],
) -> Response:
    """From now on it neither changes nor expires, and `/verify/{id}` confirms it to anyone."""
    return _shown(service, ticket, service.reports.make_final(key, id, body.examiner), None)


@router.get("/pdf", **_PDF)
def get_pdf(
    id: Id,
    request: Request,
    service: Serving,
    key: Caller,
    ticket: Admitted,
    language: Language = "en",
) -> Response:
    """The certificate, followed by the marked text."""
    return pdf_download(request, ticket, service.reports.open(key, id), language, is_full=True)


@router.get("/certificate", **_PDF)
def get_certificate(
    id: Id,
    request: Request,
    service: Serving,
    key: Caller,
    ticket: Admitted,
    language: Language = "en",
) -> Response:
    """The certificate alone."""
    return pdf_download(request, ticket, service.reports.open(key, id), language, is_full=False)


@router.get("/html", response_class=HTMLResponse)
def get_html(
    id: Id, service: Serving, key: Caller, ticket: Admitted, language: Language = "en"
) -> Response:
    """The report as one page that needs no server."""
    kept = service.reports.open(key, id)
    pdf = service.reports.pdf_of(key, id) if kept.document.word_boxes else b""
    document = dataclasses.replace(kept.document, pdf=pdf)
    page = report_page(kept.report, document, service.index, ticket.pool, language, key)
    # The page has its own policy, which allows just its own style and script.
    return HTMLResponse(page, headers={"Content-Security-Policy": framing(service)})


@router.get("/text", response_class=PlainTextResponse)
def get_text(id: Id, service: Serving, key: Caller) -> Response:
    """The text as it was read from the file."""
    return PlainTextResponse(service.reports.open(key, id).document.text)


@router.get("/sources/{source}", responses=answers(Evidence))
def get_source(id: Id, source: str, service: Serving, key: Caller) -> Response:
    """The source's own words, even if its page has vanished; `hidden` says why there are none."""
    found = source_named(service.reports.open(key, id).report, source)
    return answer(evidence_of(service.index, key, found, found.matches))


@router.post("/links", status_code=201)
def create_link(
    id: Id,
    request: Request,
    service: Serving,
    key: Caller,
    body: Annotated[LinkWanted, Body(default_factory=LinkWanted, examples=[{"seconds": 86400}])],
) -> Link:
    """An address at which anyone can read the report's page until it expires."""
    token, until = service.reports.share(key, id, body.seconds, body.show_papers)
    url = f"{request.base_url}shared/{token}"
    return Link(id=link_id(token), url=url, expires_at=spell_time(until))


@router.get("/links")
def get_links(id: Id, service: Serving, key: Caller) -> list[ListedLink]:
    """The links that still work, newest first. Their addresses are not kept."""
    return [
        ListedLink(
            id=each.id,
            created_at=spell_if_set(each.created_at),
            expires_at=spell_time(each.expires_at),
            show_papers=each.shows_papers,
        )
        for each in list_links(service.engine, service.reports.open(key, id).id)
    ]


@router.delete("/links/{link}", status_code=204)
def delete_link(id: Id, link: Id, service: Serving, key: Caller) -> None:
    """End one link."""
    if not end_links(service.engine, service.reports.open(key, id).id, link):
        raise GontError("not_found", "This report has no such link.")


@router.delete("/links", status_code=204)
def delete_links(id: Id, service: Serving, key: Caller) -> None:
    """End all the report's links."""
    end_links(service.engine, service.reports.open(key, id).id)


def _shown(service: Service, ticket: Ticket, kept: KeptReport, unit: str | None) -> Response:
    if (unit or kept.order.offsets) == "utf16":
        return answer(service.reports.in_utf16(ticket, kept.report, kept.document.text))
    return answer(kept.report)
