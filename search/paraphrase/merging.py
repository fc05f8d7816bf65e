"""Makes one source's matches of what shingles found in it and what the lexicon found."""

from collections.abc import Iterator, Sequence

from search.alignment.passages import Passage
from search.alignment.sides import Mask
from search.paper.subject import EDITED_SHARE, Checked, match_of
from search.paraphrase.aligner import Paraphrase, Piece
from search.report.model import Closeness, Match

_LONG_COPY = 20
"""Keywords. A verbatim passage of this size stays a match of its own inside a rewritten one."""
_FEWEST_NEW = 4
"""Keywords that a paraphrase must add to a known source, unless it joins two of its passages."""


def merged_matches(
    checked: Checked,
    known: Sequence[Passage],
    paraphrases: Sequence[Paraphrase],
    is_open: Mask,
    is_barred: Mask,
) -> list[Match]:
    """In order and without overlaps. A paraphrase must add keywords that are `is_open`."""
    waiting, is_barred = [(passage, match_of(passage)) for passage in known], is_barred.copy()
    for passage, match in waiting:
        if match.closeness is Closeness.VERBATIM and passage.last - passage.first >= _LONG_COPY:
            is_barred[passage.first : passage.last] = True
    matches: list[Match] = []
    for paraphrase in paraphrases:
        reached = matches[-1].end if matches else 0
        free = [piece for piece in paraphrase.pieces if piece.spans[0] >= reached]
        for pieces in _between_barred(free, is_barred):
            first, last = pieces[0].first, pieces[-1].last
            inside = [each for each in waiting if each[0].first < last and first < each[0].last]
            new = sum(int(is_open[piece.first : piece.last].sum()) for piece in pieces)
            # What another source has explained makes this one no source of the rest.
            fewest = (
                _FEWEST_NEW if inside else max(checked.settings.fewest_keywords, (last - first) / 4)
            )
            if new >= fewest or len(inside) > 1:
                match = _match(paraphrase, pieces, inside)
                if checked.is_large_enough(match.start, match.end):
                    waiting = [each for each in waiting if each not in inside]
                    matches.append(match)
    return sorted([*matches, *(match for _, match in waiting)], key=lambda match: match.start)


def _between_barred(pieces: list[Piece], is_barred: Mask) -> Iterator[list[Piece]]:
    """A sentence in which a copy begins or ends has been judged already."""
    group: list[Piece] = []
    for piece in pieces:
        if group and is_barred[group[-1].last : piece.last].any():
            yield group
            group = []
        if not is_barred[piece.first : piece.last].any():
            group.append(piece)
    if group:
        yield group


def _match(
    paraphrase: Paraphrase, pieces: list[Piece], inside: list[tuple[Passage, Match]]
) -> Match:
    passages = [passage for passage, _ in inside]
    added = [
        piece
        for piece in pieces
        if not any(each.first <= piece.first and piece.last <= each.last for each in passages)
    ]
    spans = [piece.spans for piece in added]
    spans += [
        span
        for passage in passages
        for span in passage.pieces
        if not any(span[0] < piece.spans[1] and piece.spans[0] < span[1] for piece in added)
    ]
    starts, ends, source_starts, source_ends = zip(*spans, strict=True)
    edges = [pieces[0].first, pieces[-1].last]
    edges += [edge for passage in passages for edge in (passage.first, passage.last)]
    if paraphrase.languages:
        closeness = Closeness.TRANSLATED
    elif sum(passage.in_runs for passage in passages) >= EDITED_SHARE * (max(edges) - min(edges)):
        closeness = Closeness.EDITED
    else:
        closeness = Closeness.REWRITTEN
    # It must not lose what shingles found to a rival just because it is now longer.
    similarity = max(
        [round(paraphrase.coverage / 2, 3), *(match.similarity for _, match in inside)]
    )
    return Match(
        min(starts),
        max(ends),
        min(source_starts),
        max(source_ends),
        closeness,
        similarity,
        sorted(spans) if len(spans) > 1 else [],
        languages=paraphrase.languages,
    )
