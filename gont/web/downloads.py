"""Files that the API and the pages both hand out."""

from fastapi import Request, Response

from gont.service.admission import Ticket
from gont.service.reports import KeptReport
from gont.web.pages.certificate import report_pdf


def download(content: bytes, media_type: str, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type=media_type)


def pdf_download(
    request: Request, ticket: Ticket, kept: KeptReport, language: str, is_full: bool
) -> Response:
    ticket.weigh(characters=kept.report.length * is_full)
    server = str(request.base_url)
    pdf = ticket.run(report_pdf, kept.report, kept.document, language, is_full, server)
    return download(
        pdf, "application/pdf", f"{'report' if is_full else 'certificate'}-{kept.id}.pdf"
    )
