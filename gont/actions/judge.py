"""Judging users' files as the crawler judges pages, and finding what a correction names."""

from collections.abc import Iterator, Sequence

from base.urls import typed_url
from base.workers import WorkerPool
from crawler.topics.corrections import (
    Subject,
    crawled_document,
    stored_corrections,
    text_key,
    url_key,
)
from documents.inputs import read_paths
from documents.model import Document, Failure
from documents.text.tokeniser import split_words
from quality.judge import Policy, QualityVerdict, judge
from quality.sample import take_sample
from quality.verdict import Correction
from quality.web_page import WebPage, read_with_signs
from settings.load import Settings
from settings.quality import Genre

_MOST_TAUGHT = 3000
"""The latest corrections that retraining uses. Each slows every verdict a little."""
_SCHEMES = ("http://", "https://")


def judge_paths(
    paths: Sequence[str], policy: Policy, settings: Settings
) -> Iterator[tuple[str, QualityVerdict] | Failure]:
    for document in _documents(paths, settings):
        if isinstance(document, Failure):
            yield document
        else:
            words = split_words(document.text)
            signs = document.signs if isinstance(document, WebPage) else None
            yield document.name, judge(document, words, policy, document.link_share, signs)


def subjects_of(named: Sequence[str], settings: Settings) -> Iterator[Subject | Failure]:
    """Each is a URL or a path."""
    urls = {one: typed_url(one) for one in named if one.strip().lower().startswith(_SCHEMES)}
    for url in urls.values():
        yield Subject(url_key(url), url)
    for document in _documents([one for one in named if one not in urls], settings):
        if isinstance(document, Failure):
            yield document
            continue
        words = split_words(document.text)
        if len(words.hashes):
            yield Subject(text_key(words), document.name, take_sample(document.text, words).text)
        else:
            yield Failure(document.name, "too_short", "The text has no words to know it by.")


def teaching_texts(settings: Settings) -> tuple[list[Correction], list[str]]:
    """The corrections whose text is to be had, and the URLs of the others."""
    from indexer.access.opening import open_index

    rows = stored_corrections(settings)[-_MOST_TAUGHT:]
    texts = {row.key: row.sample for row in rows}
    if None in texts.values():
        with open_index(settings) as index:
            for row in rows:
                if row.sample is None:
                    ids = [*index.documents_at(row.name), crawled_document(settings, row.key)]
                    if known := [number for number in ids if number is not None]:
                        texts[row.key] = index.text(known[-1])
    taught = [
        Correction(texts[row.key], row.keep, row.genre and Genre(row.genre))
        for row in rows
        if texts[row.key]
    ]
    return taught, [row.name for row in rows if not texts[row.key]]


def _documents(paths: Sequence[str], settings: Settings) -> Iterator[Document | Failure]:
    with WorkerPool(settings.workers) as pool:
        yield from read_paths(paths, settings.reading, pool, main_only=True, read=read_with_signs)
