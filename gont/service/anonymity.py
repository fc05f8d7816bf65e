"""A report that does not say whose some of its sources are."""

from collections.abc import Container, Iterable

from msgspec.structs import replace

from gont.service.model import CheckReport
from indexer.contract import Cause, CollectionKind, Index
from search.report.model import Block, Kind, Source, SourceId


def anonymised(
    report: CheckReport, sources: Container[SourceId], peers: Container[int], name: str
) -> CheckReport:
    """These sources, and the peers at these positions, keep only their shares and passages."""

    def blocks(given: list[Block]) -> list[Block]:
        return [replace(each, url=None) if each.source in sources else each for each in given]

    names = {each.name for each in report.sources if each.id in sources}
    return replace(
        report,
        sources=[_nameless(each, name) if each.id in sources else each for each in report.sources],
        blocks=blocks(report.blocks),
        later_blocks=blocks(report.later_blocks),
        peers=[
            replace(peer, name=name, author=None) if peer.position in peers else peer
            for peer in report.peers
        ],
        ignored=[name if each in names else each for each in report.ignored],
    )


def others_papers(index: Index, report: CheckReport, only_withdrawn: bool) -> set[SourceId]:
    """The sources that are submitted work, other than the author's own."""
    submitted = {c.name for c in index.collections() if c.kind is CollectionKind.SUBMITTED}
    ids = {
        source.id
        for source in report.sources
        if (source.collection in submitted or source.is_submitted) and source.kind is not Kind.OWN
    }
    return {*_withdrawn(index, ids)} if only_withdrawn else ids


def hidden_peers(index: Index, report: CheckReport, only_withdrawn: bool) -> set[int]:
    """Their positions."""
    gone = _withdrawn(index, [peer.document for peer in report.peers]) if only_withdrawn else ()
    return {p.position for p in report.peers if not only_withdrawn or p.document in gone}


def _withdrawn(index: Index, ids: Iterable[SourceId | None]) -> set[int]:
    local = [each for each in ids if isinstance(each, int)]
    stored = index.documents(local, index.version(), with_words=False)
    pairs = zip(local, stored, strict=True)
    return {n for n, each in pairs if each.withdrawn is not None and each.cause is not Cause.ERASED}


def _nameless(source: Source, name: str) -> Source:
    # `later` holds only together with a date, so a later source keeps that.
    return replace(
        source,
        name=name,
        urls=[],
        vanished={},
        title=None,
        author=None,
        date=source.date if source.later else None,
        matches=[replace(match, url=None) for match in source.matches],
    )
