"""A batch of papers: whose each one is, and what they share with each other."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from msgspec import Struct

from base.csv_files import csv_file
from base.errors import GontError
from documents.model import Document, Failure
from documents.readers import one_line
from gont.actions.authors import by, with_authors
from gont.actions.check import Run
from indexer.contract import Index
from search.report.model import BatchFindings, Options, Peer, Problem
from settings.load import Settings

Paper = tuple[Document | Failure, BatchFindings]

NOT_COMPARED = Problem(
    "not_compared", "The papers of this batch were not compared with each other."
)
_ONE_AUTHOR = Problem(
    "author_not_applied", "One author is not applied to a whole class. Name each file's author."
)
BATCH_WARNINGS = (NOT_COMPARED.code, _ONE_AUTHOR.code, "likely_template", "peers_capped")


class Pair(Struct):
    """Two papers that share text. Each share is of that paper's own scored text."""

    first: int
    second: int
    """Their places among the batch's results, from 1."""
    first_name: str
    second_name: str
    first_share: float
    second_share: float
    passages: int


def papers_of(
    documents: Iterable[Document | Failure],
    options: Options,
    authors: Sequence[str],
    settings: Settings,
    run: Run,
) -> Iterator[Paper]:
    """Each document with its author, and with what its report says about the batch.

    `authors` are lines like `essay.docx = Ivanov`. Without them and `together`, this streams.
    """
    rest = with_authors(documents, authors)
    head = list(islice(rest, 2))
    is_class = options.together and len(head) > 1
    author = None if is_class else one_line(options.author)
    papers = (by(each, author, overrule=not authors) for each in chain(head, rest))
    if not is_class:
        yield from (
            (each, BatchFindings(warnings=[NOT_COMPARED] * len(head[1:]))) for each in papers
        )
        return
    whole = list(papers)
    # The files of PDFs would only be copied to the worker and back.
    light = [
        dataclasses.replace(each, pdf=b"", word_boxes=b"") if isinstance(each, Document) else each
        for each in whole
    ]
    for paper, found in zip(whole, run(_compared, light, options, settings), strict=True):
        found.together = True
        found.warnings += [_ONE_AUTHOR] * bool(options.author)
        yield paper, found


def template_text(documents: Iterable[Document | Failure]) -> str:
    texts = []
    for document in documents:
        if isinstance(document, Failure):
            raise GontError(document.code, f"The template {document.name}: {document.message}")
        texts.append(document.text)
    return "\n\n".join(texts)


def pairs_among(papers: Mapping[int, Sequence[Peer]]) -> list[Pair]:
    """From each paper's position and peers. The largest share comes first."""
    peers = {(at, peer.position): peer for at, found in papers.items() for peer in found}
    pairs = [
        Pair(first, second, back.name, peer.name, peer.share, back.share, len(peer.passages))
        for (first, second), peer in peers.items()
        if first < second and (back := peers.get((second, first)))
    ]
    return sorted(pairs, key=lambda pair: (-max(pair.first_share, pair.second_share), pair.first))


def pairs_csv(pairs: Iterable[Pair]) -> bytes:
    columns = ("first_name", "second_name", "first_share", "second_share", "passages")
    return csv_file(columns, ([getattr(pair, name) for name in columns] for pair in pairs))


def _compared(
    index: Index, documents: list[Document | Failure], options: Options, settings: Settings
) -> list[BatchFindings]:
    # Imported here, so that a process which only hands out work never loads the aligner.
    from search.check import preparer
    from search.peers import compare_papers

    return compare_papers(documents, preparer(index, options, settings.check), settings.check)
