"""A report as one HTML file that needs no server."""

import base64
from pathlib import Path

from base.workers import WorkerPool
from documents.model import Document
from documents.readers.pdf import render_page
from gont.actions.rights import OPERATOR
from gont.service.model import described
from gont.web.pages.marking import marked_pages, marked_text
from gont.web.pages.rendering import render
from gont.web.pages.report_view import all_besides, report_values
from indexer.contract import Index
from search.report.model import Report

_MOST_PICTURES = 100
"""Pages of a PDF that the file holds, at about 200 KB each."""
_SECONDS = 120


def write_report(
    file: Path,
    report: Report,
    document: Document,
    index: Index,
    pool: WorkerPool,
    language: str = "en",
) -> None:
    """The report's offsets must be code points."""
    shown = described(report, index.status().collections)
    pages, pictures = [], dict[int, str]()
    if document.pdf:
        drawing = (marked_pages, report, document.word_boxes, document.pdf)
        pages = pool.submit(*drawing, seconds=_SECONDS).result()
        marked = [page.number for page in pages if page.highlights or page.flagged]
        wanted = [page.number for page in pages] if len(pages) <= _MOST_PICTURES else marked
        jobs = {
            number: pool.submit(render_page, document.pdf, number, 1000, seconds=_SECONDS)
            for number in wanted[:_MOST_PICTURES]
        }
        pictures = {number: _embedded(job.result()) for number, job in jobs.items()}
    values = report_values(shown, document) | {
        "session": None,
        "marked": marked_text(report, document, language),
        "has_pages": bool(pictures),
        "pages": pages,
        "pictures": pictures,
        "besides": all_besides(index, OPERATOR, report),
    }
    file.write_text(render(language, "report.html", **values), "utf-8")


def _embedded(picture: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(picture).decode()
