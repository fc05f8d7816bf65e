"""From findings to a report, and from a report to an edited one. Nothing here searches."""

import functools
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from base.errors import DocumentError, GontError
from documents.model import Flag, UnreadPart
from documents.unread import unread_warnings
from search.report.credit import AnyReport, credited
from search.report.edits import placed, standing_edits, with_edit
from search.report.model import (
    Borrowing,
    Comparison,
    Edit,
    Findings,
    Kind,
    Match,
    Options,
    PartKind,
    Problem,
    Report,
    SourceId,
    Subject,
)
from search.report.parts_of_matches import SLIVER
from search.report.stretches import Stretches

SOUND_LENGTH = 1000
SAME_PAPER = Problem(
    "same_paper", "This same paper is stored already. It was not taken for its own source."
)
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
        message = "More documents match than one check can look at, so some may not be shown."
        warnings.append(Problem("capped", message))
    outdated = [each.collection for each in findings if each.outdated]
    for name in outdated:
        message = (
            f'The collection "{name}" keeps no text, and has documents that were hashed by an '
            "earlier recipe. They may have been missed: add their files again."
        )
        warnings.append(Problem("outdated_hashes", message))
    behind = [e.collection for e in findings if not (options.quick or e.has_paraphrases or e.error)]
    for name in behind:
        message = (
            f'Not all of the collection "{name}" was searched for rewritten and translated text. '
            "Its index is still being built, is on an older Gont, or was too slow."
        )
        warnings.append(Problem("paraphrases_incomplete", message))
    if any(each.same_paper for each in findings):
        warnings.append(SAME_PAPER)
    unread = unread_warnings(subject.unread_pages, subject.unread_parts)
    warnings += (Problem(code, message) for code, message in unread.items())
    left_out = Stretches((part.start, part.end) for part in subject.excluded)
    if left_out.size_outside(0, subject.length) < SOUND_LENGTH:
        message = f"A text under {SOUND_LENGTH:,} characters is a weak basis for a judgement."
        warnings.append(Problem("weak_basis", message))
    if any(part.kind is PartKind.FIGURES for part in subject.excluded):
        message = "Tables of figures were not compared with any source, and are in no share."
        warnings.append(Problem("figures_not_compared", message))
    report = Report(
        **asdict(subject),
        index_version=findings[0].index_version if findings else None,
        complete=not (failed or capped or outdated or behind or unread),
        searched_for=(Borrowing.COPIED,) if options.quick else tuple(Borrowing),
        sources=[
            source
            for each in findings
            for source in each.sources
            if not each.error and source.id not in options.exclude_sources
            if any(left_out.outside(match.start, match.end) for match in source.matches)
        ],
        collections=[each.collection for each in findings if not each.error],
        missing_collections=list(failed),
        capped=capped,
        since=None if options.since is None else str(options.since),
        warnings=warnings,
    )
    common = [span for each in findings for span in each.common_phrases]
    report = credited(_within_quotation_limit(report))
    if not common:
        return report
    matched = Stretches((m.start, m.end) for source in report.sources for m in source.matches)
    left = [part for span in Stretches(common) for part in matched.outside(*span)]
    return replace(report, common_phrases=[(a, b) for a, b in left if b - a >= SLIVER])


def _within_quotation_limit(report: Report) -> Report:
    """Quotations that match a source are cited, from the first on, until their sum is used up."""
    if not report.quotations or report.most_quoted is None:
        return report
    sources = [each for each in report.sources if each.kind is Kind.BORROWED and not each.later]
    matched = Stretches((match.start, match.end) for each in sources for match in each.matches)
    sums = list(accumulate(matched.size_inside(each.start, each.end) for each in report.quotations))
    if sums[-1] <= report.most_quoted:
        return report
    message = (
        f"Quotations from the sources take {sums[-1]:,} characters, and the limit for this text "
        f"is {report.most_quoted:,}. Those past it count as borrowed."
    )
    return replace(
        report,
        quotations=report.quotations[: bisect_right(sums, report.most_quoted)],
        warnings=[*report.warnings, Problem("too_many_quotations", message)],
    )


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
        has_paraphrases=all(each.has_paraphrases for each in findings),
        outdated=any(each.outdated for each in findings),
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


def edit_report(report: AnyReport, edits: Sequence[Edit], undo: Sequence[int] = ()) -> AnyReport:
    """The report without the edits whose ids are in `undo`, and with these further ones.

    A later edit overrules an earlier one. A new edit that changes nothing is not kept.
    """
    standing = standing_edits(report)
    for number in sorted({*undo} - {edit.id for edit in standing}):
        raise GontError("unknown_edit", f"This report has no edit {number}.")
    last = max((edit.id or 0 for edit in standing), default=0)
    standing = [edit for edit in standing if edit.id not in undo]
    for number, edit in enumerate(edits, last + 1):
        standing = with_edit(standing, placed(edit, report, number))
    report = credited(replace(report, edits=standing, idle_edits=[]))
    return replace(report, idle_edits=[e for e in report.idle_edits if (e.id or 0) <= last])


def in_utf16(report: AnyReport, text: str, source_text: Callable[[int], str | None]) -> AnyReport:
    """Count as JavaScript does. Offsets into a source whose text is not kept stay code points."""
    here = _astral_places(text)

    @functools.cache
    def there(document: SourceId | None) -> list[int]:
        return _astral_places(source_text(document) or "") if isinstance(document, int) else []

    def moved(record: Any, source: SourceId | None = None) -> Any:
        document = getattr(record, "document", None) if isinstance(source, int) else None
        places = here, here if source is None else there(document or source)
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
        if isinstance(record, Edit):
            changes["stretches"] = tuple(map(moved_span, record.stretches))
        return replace(record, **changes)

    def moved_span(span: tuple[int, int]) -> tuple[int, int]:
        return span[0] + bisect_left(here, span[0]), span[1] + bisect_left(here, span[1])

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
        unread_parts=[
            UnreadPart(at.kind, *moved_span((at.start, at.end))) for at in report.unread_parts
        ],
        excluded=list(map(moved, report.excluded)),
        quotations=list(map(moved, report.quotations)),
        references=list(map(moved, report.references)),
        later_blocks=[moved(block, block.source) for block in report.later_blocks],
        peers=[
            replace(peer, passages=[moved(each, "peer") for each in peer.passages])
            for peer in report.peers
        ],
        common_phrases=list(map(moved_span, report.common_phrases)),
        likely_template=list(map(moved_span, report.likely_template)),
        edits=list(map(moved, report.edits)),
        idle_edits=list(map(moved, report.idle_edits)),
    )


def _astral_places(text: str) -> list[int]:
    return [match.start() for match in _ASTRAL(text)]
