"""Compares the papers of a batch with each other, in memory.

All fingerprints are sorted once, and only papers that share some are aligned. The result does not
depend on the papers' order.
"""

import dataclasses
from collections.abc import Callable, Sequence

import numpy as np
from xxhash import xxh3_64_intdigest

from base.errors import DocumentError
from documents.model import Document, Failure
from documents.text.words import Words
from search.alignment.aligner import Aligner
from search.alignment.sides import Ints, Mask
from search.candidates.ranking import RIVAL_MERIT, Probes, probes_of, rank
from search.paper.subject import Checked, keywords_in, match_of
from search.paper.templates import template_stretches
from search.report.model import BatchFindings, Match, Part, PartKind, Peer, Problem
from search.report.parts_of_matches import SLIVER
from search.report.stretches import Stretches
from settings.check import CheckSettings

_MOST_PEERS = 24
"""Papers that one is aligned with by its own choice, and that share one list of holders."""
_FEWEST_FOR_TEMPLATE, _FEWEST_TO_SET_ASIDE = 3, 5
"""Holders, who must also be most of the batch. Three or four may still be a group of copiers."""
_LEAST_OWN_SHARE = 0.15
"""With less than this besides the likely template, a paper is simply the same as the others."""
_SHORTEST_TEMPLATE = 100
_NO_HITS = np.empty(0, np.int32)


@dataclasses.dataclass(slots=True)
class _Paper:
    position: int
    document: Document
    words: Words
    probes: Probes
    skipped: Mask
    left_out: Stretches
    scored: int
    found: BatchFindings


def compare_papers(
    documents: Sequence[Document | Failure],
    prepare: Callable[[Document], Checked],
    settings: CheckSettings,
) -> list[BatchFindings]:
    """One for each document. Those that cannot be checked get an empty one."""
    results = [BatchFindings() for _ in documents]
    papers = [
        paper
        for at, document in enumerate(documents)
        if isinstance(document, Document)
        and (paper := _paper(at + 1, document, prepare, results[at]))
    ]
    if len(papers) < 2:
        return results
    papers.sort(key=lambda paper: xxh3_64_intdigest(paper.document.text.encode()))
    table, partners = _Table(papers), [set[int]() for _ in papers]
    for number, paper in enumerate(papers):
        _note_template(paper, table.counts(number), len(papers))
        for other in _candidates(paper, number, table, settings):
            partners[number].add(other)
            partners[other].add(number)
    matches = {
        (number, other): found
        for number, others in enumerate(partners)
        for other, found in _aligned(
            papers[number], {n: papers[n] for n in others}, prepare
        ).items()
    }
    for one, other in matches:
        ours = matches[one, other] or list(map(_mirrored, matches[other, one]))
        if ours:
            papers[one].found.peers.append(_peer(papers[one], papers[other], ours))
    for result in results:
        result.peers.sort(key=lambda peer: (-peer.share, peer.name))
    return results


class _Table:
    """Which papers hold each fingerprint. A long list is cut up, so that work grows linearly."""

    def __init__(self, papers: Sequence[_Paper]) -> None:
        sizes = [len(paper.probes.fingerprints) for paper in papers]
        self._bounds = np.cumsum([0, *sizes])
        fingerprints = np.concatenate([paper.probes.fingerprints for paper in papers])
        order = fingerprints.argsort(kind="stable")
        self._owners = np.repeat(np.arange(len(papers), dtype=np.int32), sizes)[order]
        self._rows = np.empty(len(order), np.int64)
        self._rows[order] = np.arange(len(order))
        ordered = fingerprints[order]
        self._firsts = np.append(
            np.append(True, ordered[1:] != ordered[:-1]).nonzero()[0], len(order)
        )

    def counts(self, paper: int) -> Ints:
        """For each of its probes, how many papers hold it."""
        return self._lists(paper)[2].astype(np.int32)

    def holders(self, paper: int, wanted: Mask) -> tuple[Ints, Ints]:
        """Rows of a probe's position and another paper that holds it."""
        rows, firsts, sizes = self._lists(paper)
        pieces = -(-sizes // _MOST_PEERS)
        piece = (rows - firsts) * pieces // sizes
        lows, highs = (firsts - (-(piece + step) * sizes // pieces) for step in (0, 1))
        lengths = (highs - lows) * (wanted & (sizes > 1))
        positions = np.repeat(np.arange(len(rows), dtype=np.int32), lengths)
        within = np.arange(len(positions)) - (lengths.cumsum() - lengths)[positions]
        owners = self._owners[lows[positions] + within]
        return positions[owners != paper], owners[owners != paper]

    def _lists(self, paper: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rows = self._rows[self._bounds[paper] : self._bounds[paper + 1]]
        lists = self._firsts.searchsorted(rows, "right") - 1
        return rows, self._firsts[lists], self._firsts[lists + 1] - self._firsts[lists]


def _paper(
    position: int, document: Document, prepare: Callable[[Document], Checked], found: BatchFindings
) -> _Paper | None:
    try:
        checked = prepare(document)
    except DocumentError:
        return None
    left_out = Stretches((part.start, part.end) for part in checked.subject.excluded)
    scored = max(left_out.size_outside(0, len(document.text)), 1)
    probes = probes_of(checked.words, checked.skipped)
    return _Paper(
        position, document, checked.words, probes, checked.skipped, left_out, scored, found
    )


def _note_template(paper: _Paper, counts: Ints, papers: int) -> None:
    """Point out what most papers share and, if they are many, leave it out of their pairs."""
    holders = np.append(counts, 0)[paper.probes.of_shingle]

    def held_by(fewest: int) -> list[tuple[int, int]]:
        is_common = holders >= max(fewest, papers // 2 + 1)
        return template_stretches(paper.document.text, paper.words, is_common)

    likely = held_by(_FEWEST_FOR_TEMPLATE)
    if (size := sum(end - start for start, end in likely)) < _SHORTEST_TEMPLATE:
        return
    message = (
        f"Most papers of the batch share {min(size / paper.scored, 1):.0%} of this text. If that "
        "is a form, give it as the template, and it is left out of the score."
    )
    paper.found.likely_template = likely
    paper.found.warnings.append(Problem("likely_template", message))
    if size <= (1 - _LEAST_OWN_SHARE) * paper.scored:
        form = held_by(_FEWEST_TO_SET_ASIDE)
        paper.left_out = Stretches([*paper.left_out, *form])
        parts = [Part(PartKind.TEMPLATE, *span) for span in form]
        paper.skipped = paper.skipped | keywords_in(parts, paper.words)


def _candidates(paper: _Paper, number: int, table: _Table, settings: CheckSettings) -> list[int]:
    probes = paper.probes
    wanted = ~(paper.skipped[probes.firsts] | paper.skipped[probes.lasts - 1])
    positions, owners = table.holders(number, wanted)
    ranked = rank(probes, positions, owners.astype(np.int64), settings)
    best_first = np.argsort(-ranked.merits, kind="stable")
    chosen = best_first[(ranked.is_strong | (ranked.merits >= RIVAL_MERIT))[best_first]]
    crowded = np.count_nonzero(wanted & (table.counts(number) > _MOST_PEERS))
    if ranked.is_strong[chosen[_MOST_PEERS:]].any() or crowded >= settings.never_stock_keywords:
        message = "Many papers of the batch share text with this one, and not all are listed."
        paper.found.warnings.append(Problem("peers_capped", message))
    return list(map(int, ranked.ids[chosen[:_MOST_PEERS]]))


def _aligned(
    paper: _Paper, others: dict[int, _Paper], prepare: Callable[[Document], Checked]
) -> dict[int, list[Match]]:
    if not others:
        return {}
    # Prepared again: holding an aligner for every paper would take far more memory.
    aligner = Aligner(paper.words, paper.skipped)
    checked = dataclasses.replace(prepare(paper.document), skipped=paper.skipped, aligner=aligner)
    return {
        number: [
            trimmed
            for passage in checked.evidence(other.words, checked.stock, _NO_HITS)
            if (trimmed := _trimmed(match_of(passage), paper, other))
        ]
        for number, other in others.items()
    }


def _trimmed(match: Match, paper: _Paper, other: _Paper) -> Match | None:
    """Without what is left out at its ends, in either paper."""
    edges: list[int] = []
    for side, start, end in (
        (paper, match.start, match.end),
        (other, match.source_start, match.source_end),
    ):
        pieces = [span for span in side.left_out.outside(start, end) if span[1] - span[0] >= SLIVER]
        if 4 * sum(high - low for low, high in pieces) <= end - start:
            return None
        edges += pieces[0][0], pieces[-1][1]
    return Match(edges[0], edges[1], edges[2], edges[3], match.closeness, match.similarity)


def _mirrored(match: Match) -> Match:
    spans = match.source_start, match.source_end, match.start, match.end
    return Match(*spans, match.closeness, match.similarity)


def _peer(paper: _Paper, other: _Paper, matches: list[Match]) -> Peer:
    shared = Stretches((match.start, match.end) for match in matches)
    return Peer(
        name=other.document.name,
        share=round(sum(paper.left_out.size_outside(*span) for span in shared) / paper.scored, 6),
        position=other.position,
        author=other.document.author if other.document.author_is_stated else None,
        passages=sorted(matches, key=lambda match: match.start),
    )
