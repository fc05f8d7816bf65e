"""What the service has its worker processes do."""

import functools
import os
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from msgspec.structs import replace

from base.errors import GontError
from documents.model import Document
from documents.text.tokeniser import split_words
from gont.service.model import CheckReport
from indexer.access.opening import worker_index
from indexer.submission import prepare
from search.check import compare, find
from search.report.joining import edit_report, in_utf16, join
from search.report.model import Edit, Findings, Options, Report, SourceId, Subject
from settings.load import Settings

Outcome = TypeVar("Outcome")

_SAMPLE = (
    "Гонт колют вдоль волокон, поэтому вода стекает по желобкам и не попадает внутрь древесины. "
    "Осиновая крыша со временем становится серебристой, а еловая темнеет от дождя и солнца. "
    "Split shingles shed rain along the grain, and a steep roof keeps them dry for decades. "
    "木瓦顺着纹理劈开，雨水沿着沟槽流下。"
)


def warm_up(settings: Settings) -> None:
    """Load the dictionaries and the compiled code that the first check would wait for."""
    sample = Document("sample", _SAMPLE)
    compare(
        sample, Document("other", _SAMPLE.replace("крыша", "кровля")), Options(), settings.check
    )
    find_in_index(settings, sample, Options())


def at_low_priority(function: Callable[..., Outcome], *args: Any) -> Outcome:
    _lower_priority()
    return function(*args)


def find_in_index(
    settings: Settings, document: Document, options: Options
) -> tuple[Subject, list[Findings]]:
    return find(document, worker_index(settings), options, settings.check)


def check_in_index(settings: Settings, document: Document, options: Options) -> Report:
    return join(*find_in_index(settings, document, options), options)


def store(settings: Settings, document: Document, collection: str) -> int:
    """The document's id, which is the same if this is done again."""
    submission = prepare(document, split_words(document.text))
    [outcome] = worker_index(settings).add([submission], collection)
    if outcome.id is None:
        raise GontError("refused", f"The collection did not take the document: {outcome.reason}.")
    return outcome.id


def edited(report: CheckReport, edits: Sequence[Edit], reset: bool) -> CheckReport:
    return edit_report(replace(report, edits=[]) if reset else report, edits)


def counted_in_utf16(settings: Settings, report: CheckReport, text: str) -> CheckReport:
    def source_text(source: SourceId) -> str | None:
        return worker_index(settings).text(source) if isinstance(source, int) else None

    return in_utf16(report, text, source_text)


def page_picture(pdf: bytes, number: int, width: int = 1000) -> bytes:
    from documents.readers.pdf import render_page

    return render_page(pdf, number, width)


@functools.cache
def _lower_priority() -> None:
    os.nice(10)
