"""Lets anyone who holds a certificate see that its report is final here. It names nobody."""

from fastapi import APIRouter, Response
from pydantic import BaseModel

from gont.web.dependencies import Id, Serving
from gont.web.openapi import answer
from gont.web.pages.session import InSession, go_to

router = APIRouter(prefix="/verify", tags=["reports"])


class Verified(BaseModel):
    id: str
    checked_at: str | None
    final_at: str | None
    checksum: str | None
    complete: bool
    borrowed: float
    cited: float
    own: float
    original: float


@router.get("", include_in_schema=False)
def ask_for_number(session: InSession, number: str = "") -> Response:
    if (number := number.strip().lower()).replace("-", "").isalnum() and number.isascii():
        return go_to(f"/verify/{number[:40]}")
    return session.page("verify.html", report=None)


@router.get("/{id}", response_model=Verified)
def verify_report(id: Id, service: Serving, session: InSession) -> Response:
    """A final report's shares and its file's checksum. It needs no key; a browser gets a page."""
    report = service.reports.final_report(id)
    if "text/html" in session.request.headers.get("accept", ""):
        return session.page("verify.html", report=report)
    return answer({name: getattr(report, name) for name in Verified.model_fields})
