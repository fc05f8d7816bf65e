"""What a source says where it matches: the passage and a little around it, never the whole."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

from base.errors import GontError
from gont.actions.rights import Rights
from indexer.contract import Index
from search.report.model import Block, Match, Report, Source, SourceId

_CONTEXT = 200
"""Characters shown on either side of a passage."""


class Hidden(StrEnum):
    """Why a source's words are not shown."""

    WITHDRAWN = "withdrawn"
    NO_TEXT = "no_text"
    REMOTE = "remote"
    FORBIDDEN = "forbidden"


class Passage(Struct):
    """`start` and `end` are in the checked text; the strings are the source's."""

    start: int
    end: int
    before: str
    text: str
    after: str


class Evidence(Struct):
    source: SourceId
    hidden: Hidden | None
    passages: list[Passage]


def source_named(report: Report, name: str) -> Source:
    for source in report.sources:
        if str(source.id) == name:
            return source
    raise GontError("not_found", "This report has no such source.")


def evidence_of(
    index: Index, rights: Rights, source: Source, places: Sequence[Match | Block]
) -> Evidence:
    if not isinstance(source.id, int):
        return Evidence(source.id, Hidden.REMOTE, [])
    if not (rights.shows_text and rights.sees(source.collection)):
        return Evidence(source.id, Hidden.FORBIDDEN, [])
    # A source may be a work of several pages.
    pages = [place.document or source.id for place in places]
    texts = {number: index.text(number) for number in pages or [source.id]}
    if not any(texts.values()):
        [stored] = index.documents([source.id], index.version(), with_words=False)
        reason = Hidden.NO_TEXT if stored.withdrawn is None else Hidden.WITHDRAWN
        return Evidence(source.id, reason, [])
    passages = [passage_in(texts[n] or "", place) for n, place in zip(pages, places, strict=True)]
    if passages and not any(passage.text.strip() for passage in passages):
        return Evidence(source.id, Hidden.WITHDRAWN, [])
    return Evidence(source.id, None, passages)


def passage_in(text: str, place: Match | Block) -> Passage:
    start, end = place.source_start, place.source_end
    before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
    if start > _CONTEXT:
        before = "…" + (before.partition(" ")[2] or before)
    if end + _CONTEXT < len(text):
        after = (after.rpartition(" ")[0] or after) + "…"
    return Passage(place.start, place.end, before, text[start:end], after)
