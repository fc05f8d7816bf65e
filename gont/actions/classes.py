"""A batch of papers: whose each one is, and what they share with each other."""

import dataclasses
import json
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from msgspec import Struct

from base.csv_files import csv_file
from base.errors import GontError
from documents.model import Document, Failure
from documents.readers import one_line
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
    papers = (_by(each, author, overrule=not authors) for each in chain(head, rest))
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


def _by(document: Document | Failure, author: str | None, overrule: bool) -> Document | Failure:
    if isinstance(document, Failure) or not author or (document.author_is_stated and not overrule):
        return document
    return dataclasses.replace(document, author=author, author_is_stated=True)


def with_authors(
    given: Iterable[Document | Failure], written: Sequence[str]
) -> Iterator[Document | Failure]:
    """A file is named by the end of its path. A name that fits no file, or two, is refused."""
    if not written:
        yield from given
        return
    documents, places = list(given), dict[str, list[int]]()
    for at, document in enumerate(documents):
        folders = _plain(document.name).split("/")
        for first in range(len(folders)):
            places.setdefault("/".join(folders[first:]), []).append(at)
    for number, (name, author) in enumerate(_author_rows(written)):
        found = places.get(_plain(name), [])
        if len(found) == 1:
            documents[found[0]] = _by(documents[found[0]], one_line(author), overrule=True)
        elif found:
            raise GontError("bad_request", f'Several files are named "{name}". Add its folder.')
        elif number or "." in name:
            # A first row that names no file is a table's header.
            raise GontError(
                "bad_request", f'The authors name "{name}", but no such file was given.'
            )
    yield from documents


def _author_rows(written: Sequence[str]) -> Iterator[tuple[str, str]]:
    for each in written:
        try:
            if isinstance(table := json.loads(each), dict):
                yield from ((name, str(author)) for name, author in table.items())
                continue
        except (ValueError, RecursionError):
            pass
        rows = [line for line in each.splitlines() if line.strip(' \t;,"')]
        cells = [_cells(line) for line in rows]
        # A title may stand above the table, but no row inside it may lack its author.
        first = next((at for at, row in enumerate(cells) if row), 0)
        for line, row in zip(rows[first:], cells[first:], strict=True):
            if row is None:
                raise GontError("bad_request", f'Write "{line[:80]}" like "essay.docx = Ivanov".')
            yield row


def _cells(line: str) -> tuple[str, str] | None:
    for separator in "\t=;,":
        name, _, author = line.partition(separator)
        if author := author.strip(f' "{separator}'):
            return name.strip(' "'), author
    return None


def _plain(name: str) -> str:
    """Archives made on a Mac spell й as two characters."""
    return unicodedata.normalize("NFC", name).casefold().replace("\\", "/")
