"""Linked files, and the landing pages that describe them."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar

from base.errors import DocumentError
from base.urls import is_document, site_of
from base.workers import WorkerPool
from crawler.frontier.priority import Link
from crawler.frontier.visits import Arrival
from crawler.outcomes import Via
from documents.inputs import read_upload
from documents.metadata import Metadata
from documents.model import Document
from documents.readers import Format, checked, read_document, sniff
from documents.readers.html.bylines import person_names
from settings.reading import ReadingSettings

Result = TypeVar("Result")

LANDING_CHARACTERS = 3000
"""A page with more text than this is an article that cites a file, not the file's own page."""
MOST_FILES = 8
"""Of one record: a thesis, its summary and its reviews."""
_FILE_NAME = re.compile(
    r"microsoft (word|powerpoint) - .*|.*\.(docx?|rtf|pdf|odt|indd|dvi|tex|pptx?|cdr|pmd)"
    r"|untitled.*|без (имени|названия).*|document ?\d*|\(anonymous\)",
    re.I,
).fullmatch
_SAYS_DOWNLOAD = re.compile(
    r"download|скачать|загрузить|pdf|full.?text|полный текст|下载", re.I
).match
_SAYS_MORE = 15


class _InThisProcess(WorkerPool):
    """For `read_upload` inside a worker, which has a deadline already."""

    def submit(self, function: Callable[..., Result], *args: Any, seconds: float) -> Future[Result]:
        done: Future[Result] = Future()
        try:
            done.set_result(function(*args))
        except DocumentError as error:
            done.set_exception(error)
        return done


def read_file(
    url: str, body: bytes, content_type: str, settings: ReadingSettings, arrival: Arrival
) -> Document:
    """Its own properties say who saved it and when, so a landing page's word comes first."""
    if sniff(body) in (Format.ARCHIVE, Format.COMPRESSED):
        document = _joined(url, body, settings)
    else:
        document = read_document(url, body, settings, content_type=content_type)
    is_telling = len(arrival.anchor) > _SAYS_MORE and not _SAYS_DOWNLOAD(arrival.anchor)
    title = None if _FILE_NAME(document.title or "untitled") else document.title
    own = Metadata(title or (arrival.anchor if is_telling else None))
    if arrival.given is None or not (arrival.given.author or arrival.given.date):
        # A file may have been saved, or scanned, long after its text was written.
        author = person_names([document.author or ""])
        own = own._replace(author=author, date=document.date, date_is_edit=bool(document.date))
    return (arrival.given or Metadata()).completed_by(own).put_on(document)


def _joined(url: str, body: bytes, settings: ReadingSettings) -> Document:
    """An archive has one address, so its files become one document, described by the longest."""
    documents, size, failure = [], 0, None
    with _InThisProcess(1) as pool:
        for member in read_upload(url, body, settings, pool):
            if not isinstance(member, Document):
                failure = failure or DocumentError(member.code, member.message)
                continue
            documents.append(member)
            if (size := size + len(member.text)) > settings.max_characters:
                break
    if not documents:
        raise failure or DocumentError("empty", "There are no files in this archive.")
    joined = Document(url, "\n\n".join(document.text for document in documents))
    longest = max(documents, key=lambda document: len(document.text))
    return checked(Metadata.of(longest).put_on(joined), settings)


def files_of(url: str, links: Sequence[Link], is_record: bool, characters: int) -> set[str]:
    """The links that lead to the full text of the work that this page describes."""
    named = {link.url for link in links if link.via == Via.FULL_TEXT}
    if named or (characters > LANDING_CHARACTERS and not is_record):
        return named
    files = {
        link.url
        for link in links
        if (is_document(link.url) and site_of(link.url) == site_of(url))
        or (_SAYS_DOWNLOAD(link.anchor) and (is_record or is_document(link.url)))
    }
    if is_record:
        return files if len(files) <= MOST_FILES and characters <= 2 * LANDING_CHARACTERS else set()
    # Any page may link to one file. Its own page says "download", not the title of another work.
    anchors = [link.anchor for link in links if link.url in files]
    return files if len(files) == 1 and _SAYS_DOWNLOAD(anchors[0]) else set()
