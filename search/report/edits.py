"""An examiner's edits. Each belongs to a stretch of the text, whichever source holds it.

Only switching a whole source off belongs to that source.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from msgspec.structs import replace

from base.errors import GontError
from search.report.model import Edit, Kind, Match, Report, SourceId
from search.report.stretches import Stretches

_SWITCHES = ("on", "off")


def standing_edits(report: Report) -> list[Edit]:
    """With and without effect, oldest first. Those of release 0.1.0 get their ids here."""
    if all(edit.id for edit in report.edits):
        return sorted([*report.edits, *report.idle_edits], key=lambda edit: edit.id or 0)
    edits: list[Edit] = []
    for number, edit in enumerate(report.edits, 1):
        edits = with_edit(edits, replace(edit, id=number))
    return edits


def placed(edit: Edit, report: Report, number: int) -> Edit:
    """An edit as it was asked for, checked against the report and given its id and its text."""
    source = next((each for each in report.sources if str(each.id) == str(edit.source)), None)
    if source is None and edit.source is not None:
        raise GontError("unknown_source", f"This report has no source {edit.source}.")
    stretches: list[tuple[int, int]] = []
    is_range = edit.start is not None and 0 <= edit.start < (edit.end or 0) <= report.length
    if not (is_range or (source and edit.start is None and edit.end is None)):
        message = f"Give a source, or a start and an end in that order from 0 to {report.length}."
        raise GontError("bad_range", message)
    if source and not is_range and edit.action not in _SWITCHES:
        blocks = [b for b in (*report.blocks, *report.later_blocks) if b.source == source.id]
        stretches = list(Stretches((each.start, each.end) for each in blocks or source.matches))
    return replace(edit, id=number, source=source and source.id, stretches=tuple(stretches))


def with_edit(edits: Sequence[Edit], new: Edit) -> list[Edit]:
    """The edits after one more, without those that it takes back or replaces."""

    def is_replaced(old: Edit) -> bool:
        if (old.action in _SWITCHES) != (new.action in _SWITCHES):
            return False
        if new.start is None:
            # Passages that were left out stay out while their source is switched off and on.
            return old.source == new.source and (old.start is None or old.action == "on")
        return old.start is not None and new.start <= old.start and (old.end or 0) <= (new.end or 0)

    kept = [edit for edit in edits if not is_replaced(edit)]
    return kept if new.action == "on" and new.start is None else [*kept, new]


class Decisions:
    """What the edits say about each character. It notes which of them changed something."""

    def __init__(self, edits: Sequence[Edit]) -> None:
        whole = [edit for edit in edits if edit.start is None]
        self.off = {edit.source: edit for edit in whole if edit.action == "off"}
        self._kinds = {edit.source: edit for edit in whole if edit.action not in _SWITCHES}
        self._switches = _Layers([edit for edit in edits if edit.action in _SWITCHES])
        self._labels = _Layers([edit for edit in edits if edit.action not in _SWITCHES])
        self._deciders: set[tuple[int | None, ...]] = set()

    def used(self) -> set[int | None]:
        """The ids of the edits with an effect. Of several that say the same, one is enough."""
        used: set[int | None] = set()
        for ids in sorted(self._deciders, key=lambda ids: (len(ids), ids)):
            if used.isdisjoint(ids):
                used.add(ids[0])
        return used

    def counted(self, source: SourceId, match: Match) -> list[tuple[int, int]]:
        """The parts of a match that are switched on."""
        if whole := self.off.get(source):
            self._deciders.add((whole.id,))
        parts = []
        for low, high, edits in self._switches.over(match.start, match.end):
            # A passage that is switched on for one source does not bring back another source.
            own = [e for e in edits if not whole or e.action == "off" or e.source in (source, None)]
            if self._decide(own, whole, "on") == "on":
                parts.append((low, high))
        return list(Stretches(parts))

    def relabelled(
        self, source: SourceId, start: int, end: int, kind: Kind
    ) -> list[tuple[int, int, Kind]]:
        parts: list[tuple[int, int, Kind]] = []
        for low, high, edits in self._labels.over(start, end):
            label = Kind(self._decide(edits, self._kinds.get(source), kind))
            if parts and parts[-1][2] is label:
                low = parts.pop()[0]
            parts.append((low, high, label))
        return parts

    def _decide(self, edits: list[Edit], whole: Edit | None, unedited: str) -> str:
        """The last edit's word."""
        edits = sorted({*edits, whole}, key=lambda edit: edit.id or 0) if whole else edits
        runs = [list(run) for _, run in groupby(edits, key=lambda edit: edit.action)]
        if runs and (runs[1:] or runs[0][0].action != unedited):
            self._deciders.add(tuple(edit.id for edit in runs[-1]))
        return edits[-1].action if edits else unedited


class _Layers:
    """The text cut at the edits' edges, with the edits over each piece, oldest first."""

    def __init__(self, edits: Sequence[Edit]) -> None:
        spans = [
            (edit, span)
            for edit in edits
            for span in (edit.stretches if edit.start is None else [(edit.start, edit.end or 0)])
        ]
        self._edges = sorted({0, *(edge for _, span in spans for edge in span)})
        self._edits: list[list[Edit]] = [[] for _ in self._edges]
        for edit, (start, end) in spans:
            for at in range(bisect_left(self._edges, start), bisect_left(self._edges, end)):
                self._edits[at].append(edit)

    def over(self, start: int, end: int) -> Iterator[tuple[int, int, list[Edit]]]:
        first, last = bisect_right(self._edges, start), bisect_left(self._edges, end)
        pieces = pairwise([start, *self._edges[first:last], end])
        for at, (low, high) in enumerate(pieces, first - 1):
            yield low, high, self._edits[at]
