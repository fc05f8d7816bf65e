"""A report's page: for its owner, who may edit it, and for whoever has a read-only link."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Path, Request, Response

from base.errors import GontError
from documents.readers.pdf import render_page
from gont.actions.rights import Role
from gont.service.admission import Ticket
from gont.service.anonymity import anonymised, hidden_peers, others_papers
from gont.service.keys import Key
from gont.service.reports import KeptReport
from gont.service.running import Service
from gont.service.tokens import end_links, list_links, open_link
from gont.web.bodies import decoded
from gont.web.dependencies import Admitted, Caller, Id, Serving
from gont.web.downloads import pdf_download
from gont.web.middleware import report_policy
from gont.web.pages.i18n import translations_for
from gont.web.pages.marking import marked_pages, marked_text, source_numbers
from gont.web.pages.report_view import beside, report_values
from gont.web.pages.session import InSession, Posted, Session, go_to, pages_for
from search.report.model import Edit, SourceId

router = pages_for(Role.CHECK, "/reports/{id}")
shared_router = APIRouter(prefix="/shared/{token}", include_in_schema=False)

_PICTURE_WIDTH = 1400


@dataclass(frozen=True, slots=True)
class Access:
    key: Key
    report: str
    home: str
    """The page's address, under which its passages and pictures are."""
    is_owner: bool
    shows_papers: bool = True

    @property
    def client(self) -> int:
        """A link's readers are counted apart, so that they cannot use up its owner's places."""
        return self.key.id if self.is_owner else -self.key.id


def _access(request: Request, service: Serving) -> Access:
    if (token := request.path_params.get("token")) is None:
        number = request.path_params["id"]
        return Access(request.state.key, number, f"/reports/{number}", is_owner=True)
    if (opened := open_link(service.engine, token)) is None:
        message = "This link was ended, or has expired. Ask its sender for a new one."
        raise GontError("link_ended", message)
    key, number, shows_papers = opened
    return Access(key, number, f"/shared/{token}", False, shows_papers)


Reading = Annotated[Access, Depends(_access)]


@router.get("")
@shared_router.get("")
def report_page(
    service: Serving, session: InSession, access: Reading, view: Literal["text", "pages"] = "text"
) -> Response:
    kept, _ = _opened(service, session, access)
    with service.admission.admit(access.client) as ticket:
        return _page(service, session, access, ticket, kept, view)


@router.get("/passage")
@shared_router.get("/passage")
def passage(
    service: Serving, session: InSession, access: Reading, source: str, start: int
) -> Response:
    kept, unnamed = _opened(service, session, access)
    report, rights = kept.report, access.key
    if source in map(str, unnamed):
        rights = replace(rights, shows_text=False)
    may_edit = access.is_owner and not report.final_at
    shown = beside(service.index, rights, report, kept.document.text, source, start)
    numbers = source_numbers(report)
    return session.page("beside.html", beside=shown, numbers=numbers, may_edit=may_edit)


@router.get("/pages/{number}.png")
@shared_router.get("/pages/{number}.png")
def picture(service: Serving, access: Reading, number: Annotated[int, Path(ge=1)]) -> Response:
    with service.admission.admit(access.client) as ticket:
        pdf = service.reports.pdf_of(access.key, access.report)
        drawn = ticket.run(render_page, pdf, number, _PICTURE_WIDTH)
    return Response(
        drawn, media_type="image/png", headers={"Cache-Control": "private, max-age=600"}
    )


@router.post("/edits")
def edit(id: Id, service: Serving, key: Caller, ticket: Admitted, form: Posted) -> Response:
    edits = [decoded(each.encode(), Edit) for each in form.fields.getlist("edit")]
    undo = [decoded(each.encode(), int) for each in form.fields.getlist("undo")]
    service.reports.edit(ticket, key, id, edits, undo, reset=bool(form["reset"]))
    return go_to(f"/reports/{id}" + "?view=pages" * (form["view"] == "pages"))


@router.post("/refresh")
def refresh(id: Id, service: Serving, key: Caller, ticket: Admitted, _: Posted) -> Response:
    service.reports.refresh(ticket, key, id)
    return go_to(f"/reports/{id}")


@router.post("/final")
def make_final(id: Id, service: Serving, key: Caller, form: Posted) -> Response:
    service.reports.make_final(key, id, form["examiner"][:200])
    return go_to(f"/reports/{id}")


@router.get("/{kind}.pdf")
def pdf(
    id: Id,
    kind: Literal["report", "certificate"],
    service: Serving,
    key: Caller,
    session: InSession,
    ticket: Admitted,
) -> Response:
    kept = service.reports.open(key, id)
    return pdf_download(session.request, ticket, kept, session.language, kind == "report")


@router.get("/links")
def links_page(id: Id, service: Serving, key: Caller, session: InSession) -> Response:
    return session.page("link.html", 200, url=None, **_links(service, key, id))


@router.post("/links")
def share(id: Id, service: Serving, key: Caller, session: InSession, form: Posted) -> Response:
    token, until = service.reports.share(key, id, shows_papers=bool(form["papers"]))
    origin = session.request.headers.get("origin") or str(session.request.base_url).rstrip("/")
    # Loading the page again then lists the links, and makes no other.
    session.request.state.page = f"/reports/{id}/links"
    made = {"url": f"{origin}/shared/{token}", "until": until, "shows_papers": bool(form["papers"])}
    return session.page("link.html", 200, **made, **_links(service, key, id))


@router.post("/links/end")
def end_sharing(id: Id, service: Serving, key: Caller, form: Posted) -> Response:
    end_links(service.engine, service.reports.open(key, id).id, form["link"] or None)
    return go_to(f"/reports/{id}/links")


def _links(service: Service, key: Key, number: str) -> dict[str, object]:
    name = service.reports.open(key, number).report.name
    return {"id": number, "name": name, "links": list_links(service.engine, number)}


def _opened(service: Service, session: Session, access: Access) -> tuple[KeptReport, set[SourceId]]:
    """The report as this reader may see it, and the sources that are not named in it."""
    kept = service.reports.open(access.key, access.report)
    if access.is_owner:
        return kept, set()
    report, name = kept.report, translations_for(session.language).word("paper", "hidden")
    unnamed = others_papers(service.index, report, only_withdrawn=access.shows_papers)
    peers = hidden_peers(service.index, report, only_withdrawn=access.shows_papers)
    return replace(kept, report=anonymised(report, unnamed, peers, name)), unnamed


def _page(
    service: Service, session: Session, access: Access, ticket: Ticket, kept: KeptReport, view: str
) -> Response:
    report, document = kept.report, kept.document
    values = report_values(report, document)
    if view == "pages":
        pdf = service.reports.pdf_of(access.key, kept.id)
        values["pages"] = pages = ticket.run(marked_pages, report, document.word_boxes, pdf)
        values["pictures"] = {
            each.number: f"{access.home}/pages/{each.number}.png" for each in pages
        }
    else:
        values["marked"] = ticket.run(marked_text, report, document, session.language)
    values |= {"home": access.home, "is_owner": access.is_owner, "kept_until": kept.expires_at}
    values |= {"stored_in": kept.order.store, "links": len(list_links(service.engine, kept.id))}
    response = session.page("report.html", 200, **values)
    response.headers.update(report_policy(service))
    return response
