"""The ways in: check a document against an index, or compare it with one other."""

import dataclasses
from collections.abc import Callable
from functools import partial

import numpy as np
from msgspec.structs import asdict, replace

from base.errors import DocumentError
from documents.model import Document
from documents.text.tokeniser import split_words
from indexer.contract import Collection, CollectionKind, Index
from indexer.fingerprints.hashes import distinct, shingles
from search.alignment.aligner import Aligner
from search.alignment.summaries import with_summaries
from search.findings import search_collections
from search.paper.subject import Checked, keywords_in, match_of, prepare
from search.paper.templates import held_by_collections
from search.report.joining import in_utf16, join
from search.report.model import Comparison, Findings, Options, PartKind, Report, Source, Subject
from search.report.stretches import Stretches
from search.scope import scope_of
from settings.check import CheckSettings

_NOT_SEARCHED = (PartKind.TEMPLATE, PartKind.FIGURES)
_SOURCES_OF_PARTS = 4


def find(
    document: Document, index: Index, options: Options, settings: CheckSettings
) -> tuple[Subject, list[Findings]]:
    """What `join` needs, for a caller that has other findings to add."""
    collections, version = scope_of(index, options)
    templates = _templates_among(collections)
    checked = _preparer(index, templates, version, options, settings)(document)
    collections = [each for each in collections if each not in templates]
    findings = search_collections(checked, index, collections, version) if collections else []
    if collections and not any(each.error for each in findings):
        _search_left_out_parts(checked, index, collections, version)
    findings += [
        Findings(collection=each.name, index_version=str(version), has_paraphrases=True)
        for each in templates
    ]
    return checked.subject, findings


def preparer(
    index: Index, options: Options, settings: CheckSettings
) -> Callable[[Document], Checked]:
    """A function that makes documents ready as `find` does, with this index's templates."""
    collections, version = scope_of(index, options)
    return _preparer(index, _templates_among(collections), version, options, settings)


def _templates_among(collections: list[Collection]) -> list[Collection]:
    return [each for each in collections if each.kind is CollectionKind.TEMPLATE]


def _preparer(
    index: Index,
    templates: list[Collection],
    version: int,
    options: Options,
    settings: CheckSettings,
) -> Callable[[Document], Checked]:
    held = partial(held_by_collections, index=index, templates=templates, version=version)
    return lambda document: prepare(document, options, settings, held if templates else None)


def _search_left_out_parts(
    checked: Checked, index: Index, collections: list[Collection], version: int
) -> None:
    """Notes how much of each part the sources hold: a copied bibliography is worth knowing of.

    They are searched apart, so that a shared title page makes nothing a source of the prose.
    """
    parts = [part for part in checked.subject.excluded if part.kind not in _NOT_SEARCHED]
    if not parts:
        return
    skipped = ~keywords_in(parts, checked.words)
    settings = checked.settings.model_copy(update={"most_sources": _SOURCES_OF_PARTS})
    aligner = Aligner(checked.words, skipped)
    quick = replace(checked.options, quick=True)
    inside = dataclasses.replace(
        checked, skipped=skipped, aligner=aligner, settings=settings, options=quick
    )
    findings = search_collections(inside, index, collections, version)
    held = Stretches((m.start, m.end) for each in findings for s in each.sources for m in s.matches)
    for part in parts:
        part.matched = round(held.size_inside(part.start, part.end) / (part.end - part.start), 3)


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
    passages, common = checked.weigh(words, checked.stock)
    if options.quick:
        matches = list(map(match_of, passages))
    else:
        from search.paraphrase.finder import matches_in

        matches = matches_in(checked, words, passages, common)
    source = Source(
        id=1,
        name=other.name,
        urls=[other.url] if other.url else [],
        title=other.title,
        author=other.author,
        date=other.date,
        matches=with_summaries(matches, words.length),
    )
    findings = Findings(
        collection=other.name,
        sources=[source] if matches else [],
        common_phrases=[(each.start, each.end) for each in common],
        has_paraphrases=True,
    )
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
