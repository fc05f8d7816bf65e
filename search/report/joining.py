"""From findings to a report, and from a report to an edited one. Nothing here searches."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from base.errors import DocumentError, GontError
from documents.model import Flag
from search.report.credit import AnyReport, credited
from search.report.model import (
    Comparison,
    Edit,
    Findings,
    Match,
    Options,
    Problem,
    Report,
    SourceId,
    Subject,
)

SOUND_LENGTH = 1000
_ASTRAL = re.compile("[\U00010000-\U0010ffff]").finditer


def join(subject: Subject, findings: Sequence[Findings], options: Options) -> Report:
    """Put this index's findings first: the report takes the first one's version.

    If no collection could be searched, there is no score: the first one's error is raised.
    """
    failed = {each.collection: each.error for each in findings if each.error}
    if findings and all(each.error for each in findings):
        problem = failed[findings[0].collection]
        raise DocumentError(problem.code, f"Nothing could be searched. {problem.message}")
    warnings = [
        Problem("collection_missing", f'The collection "{name}" was not searched: {error.message}')
        for name, error in failed.items()
    ]
    if failed and options.all_or_nothing:
        raise DocumentError("incomplete", " ".join(warning.message for warning in warnings))
    capped = any(each.capped for each in findings)
    if capped:
        message = "More documents match than check.most_sources allows, so some are not shown."
        warnings.append(Problem("capped", message))
    if subject.unread_pages:
        pages = ", ".join(map(str, subject.unread_pages))
        message = f"These pages are pictures and were not read: {pages}. Tesseract can read them."
        warnings.append(Problem("unread_pages", message))
    if subject.length < SOUND_LENGTH:
        message = f"A text under {SOUND_LENGTH:,} characters is a weak basis for a judgement."
        warnings.append(Problem("weak_basis", message))
    report = Report(
        **asdict(subject),
        index_version=findings[0].index_version if findings else None,
        complete=not (failed or capped or subject.unread_pages),
        sources=[
            source
            for each in findings
            for source in each.sources
            if not each.error and source.id not in options.exclude_sources
        ],
        collections=[each.collection for each in findings if not each.error],
        missing_collections=list(failed),
        capped=capped,
        since=None if options.since is None else str(options.since),
        warnings=warnings,
    )
    return credited(report)


def from_elsewhere(findings: Sequence[Findings], name: str) -> Findings:
    """Another Gont's findings as one collection of this one, with ids that cannot clash."""
    return Findings(
        collection=name,
        sources=[
            replace(source, id=f"{name}:{source.id}", collection=name, share_in_text=0.0)
            for each in findings
            for source in each.sources
        ],
        capped=any(each.capped for each in findings),
        error=next((each.error for each in findings if each.error), None),
    )


def parse_report(written: str | bytes) -> Report:
    """A report from its JSON, as `check` or `compare` printed it."""
    try:
        fields = msgspec.json.decode(written, type=dict[str, Any])
        report = msgspec.convert(fields, Comparison if "containment" in fields else Report)
    except (msgspec.MsgspecError, RecursionError) as error:
        message = f"This is not one report as `gont check --json` prints it: {error}"
        raise GontError("bad_report", message) from None
    if len({source.id for source in report.sources}) < len(report.sources):
        raise GontError("bad_report", "This report lists a source twice.")
    matches = (match for source in report.sources for match in source.matches)
    if not all(0 <= match.start < match.end <= report.length for match in matches):
        raise GontError("bad_report", "A match in this report lies outside its text.")
    return report


def edit_report(report: AnyReport, edits: Sequence[Edit]) -> AnyReport:
    """The report after these further edits. A later edit overrules an earlier one."""
    ids = {str(source.id): source.id for source in report.sources}
    for edit in edits:
        if str(edit.source) not in ids:
            raise GontError("unknown_source", f"This report has no source {edit.source}.")
        is_whole = edit.start is None and edit.end is None
        is_range = edit.start is not None and 0 <= edit.start < (edit.end or 0) <= report.length
        if not (is_whole or is_range):
            message = f"Give a block's start and end, in that order, from 0 to {report.length}."
            raise GontError("bad_range", message)
    added = [replace(edit, source=ids[str(edit.source)]) for edit in edits]
    return credited(replace(report, edits=[*report.edits, *added]))


def in_utf16(report: AnyReport, text: str, source_text: Callable[[int], str | None]) -> AnyReport:
    """Count as JavaScript does. Offsets into a source whose text is not kept stay code points."""
    here = _astral_places(text)
    there = {
        each.id: _astral_places(source_text(each.id) or "") if isinstance(each.id, int) else []
        for each in report.sources
    }

    def moved(record: Any, source: SourceId | None = None) -> Any:
        places = here, here if source is None else there[source]
        changes: dict[str, Any] = {
            name: at + bisect_left(places["source" in name], at)
            for name, at in asdict(record).items()
            if name.endswith(("start", "end")) and at is not None
        }
        if isinstance(record, Match):
            changes["pieces"] = [
                tuple(at + bisect_left(places[field // 2], at) for field, at in enumerate(piece))
                for piece in record.pieces
            ]
        return replace(record, **changes)

    return replace(
        report,
        offsets="utf16",
        length=report.length + len(here),
        sources=[
            replace(source, matches=[moved(match, source.id) for match in source.matches])
            for source in report.sources
        ],
        blocks=[moved(block, block.source) for block in report.blocks],
        flags=[
            Flag(flag.kind, *(at + bisect_left(here, at) for at in (flag.start, flag.end)))
            for flag in report.flags
        ],
        excluded=list(map(moved, report.excluded)),
        quotations=list(map(moved, report.quotations)),
        edits=list(map(moved, report.edits)),
    )


def _astral_places(text: str) -> list[int]:
    return [match.start() for match in _ASTRAL(text)]
