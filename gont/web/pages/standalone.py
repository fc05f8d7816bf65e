"""A report, or a batch's pairs, as one HTML page that needs no server."""

import base64
from collections.abc import Sequence

from base.workers import WorkerPool
from documents.model import Document
from documents.readers.pdf import render_page
from gont.actions.classes import pairs_among
from gont.actions.rights import OPERATOR, Rights
from gont.service.model import CheckReport
from gont.web.pages.marking import marked_pages, marked_text
from gont.web.pages.rendering import render
from gont.web.pages.report_view import all_besides, report_values, side_by_side
from indexer.contract import Index
from search.report.model import Peer

_MOST_PICTURES = 100
"""Pages of a PDF that the file holds, at about 200 KB each."""
_SECONDS = 120


def report_page(
    report: CheckReport,
    document: Document,
    index: Index,
    pool: WorkerPool,
    language: str,
    rights: Rights = OPERATOR,
) -> str:
    """The report's offsets must be code points."""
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
    values = report_values(report, document) | {
        "session": None,
        "marked": marked_text(report, document, language),
        "has_pages": bool(pictures),
        "pages": pages,
        "pictures": pictures,
        "besides": all_besides(index, rights, report, document.text),
    }
    return render(language, "report.html", **values)


def pairs_page(peers: dict[int, Sequence[Peer]], papers: dict[int, Document], language: str) -> str:
    """Both are by the papers' positions."""
    pairs = pairs_among(peers)
    sides = (
        (pair, side_by_side(pair, peers[pair.first], papers[pair.first], papers[pair.second]))
        for pair in pairs
    )
    return render(language, "pairs.html", session=None, pairs=pairs, sides=sides)


def _embedded(picture: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(picture).decode()
