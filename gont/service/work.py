"""What the service has its worker processes do."""

import functools
import os
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from msgspec.structs import replace

from documents.model import Document
from gont.service.model import CheckReport
from indexer.access.opening import worker_index
from search.check import compare, find
from search.report.joining import edit_report, in_utf16
from search.report.model import Edit, Options
from settings.load import Settings

Returned = TypeVar("Returned")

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
    find(sample, worker_index(settings), Options(), settings.check)


def at_low_priority(function: Callable[..., Returned], *args: Any) -> Returned:
    _lower_priority()
    return function(*args)


def with_index(settings: Settings, function: Callable[..., Returned], *args: Any) -> Returned:
    return function(worker_index(settings), *args)


def edited(
    report: CheckReport, edits: Sequence[Edit], undo: Sequence[int], reset: bool
) -> CheckReport:
    return edit_report(replace(report, edits=[], idle_edits=[]) if reset else report, edits, undo)


def counted_in_utf16(settings: Settings, report: CheckReport, text: str) -> CheckReport:
    return in_utf16(report, text, worker_index(settings).text)


@functools.cache
def _lower_priority() -> None:
    os.nice(10)
