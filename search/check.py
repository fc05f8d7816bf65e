"""The ways in: check a document against an index, or compare it with one other."""

import numpy as np
from msgspec.structs import asdict

from base.errors import DocumentError
from documents.model import Document
from documents.text.tokeniser import split_words
from indexer.contract import Index
from indexer.fingerprints.hashes import distinct, shingles
from search.findings import search_collections
from search.paper.subject import match_of, prepare
from search.report.joining import in_utf16, join
from search.report.model import Comparison, Findings, Options, Report, Source, Subject
from search.scope import scope_of
from settings.check import CheckSettings


def find(
    document: Document, index: Index, options: Options, settings: CheckSettings
) -> tuple[Subject, list[Findings]]:
    """What `join` needs, for a caller that has other findings to add."""
    collections, version = scope_of(index, options)
    checked = prepare(document, options, settings)
    findings = search_collections(checked, index, collections, version) if collections else []
    return checked.subject, findings


def check(document: Document, index: Index, options: Options, settings: CheckSettings) -> Report:
    """Against one index, with no partners. Raises a `DocumentError` if it cannot be checked."""
    report = join(*find(document, index, options, settings), options)
    return in_utf16(report, document.text, index.text) if options.offsets == "utf16" else report


def compare(
    document: Document, other: Document, options: Options, settings: CheckSettings
) -> Comparison:
    """`document` against `other`, which is source 1 if anything matches."""
    checked, words = prepare(document, options, settings), split_words(other.text)
    try:
        words.require_enough()
    except DocumentError as error:
        raise DocumentError(error.code, f"{other.name}: {error.message}") from None
    matches = list(map(match_of, checked.evidence(words, checked.stock)))
    source = Source(
        id=1,
        name=other.name,
        urls=[other.url] if other.url else [],
        title=other.title,
        author=other.author,
        date=other.date,
        matches=matches,
    )
    findings = Findings(collection=other.name, sources=[source] if matches else [])
    report = join(checked.subject, [findings], options)
    ours, theirs = distinct(shingles(checked.words)), distinct(shingles(words))
    either = len(distinct(np.concatenate((ours, theirs))))
    both = len(ours) + len(theirs) - either
    comparison = Comparison(
        **{**asdict(report), "collections": []},
        similarity=round(both / either, 6),
        containment=round(both / len(ours), 6),
    )
    if options.offsets == "utf16":
        return in_utf16(comparison, document.text, lambda _: other.text)
    return comparison
