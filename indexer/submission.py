"""The part of adding that needs no index, and so runs in any process."""

import secrets

from documents.model import Document
from documents.text.words import Words
from indexer.contract import Description, Submission
from indexer.log.records import pack_words
from indexer.log.texts import pack_text


def prepare(document: Document, words: Words, packed_text: bytes | None = None) -> Submission:
    """Raises `DocumentError` for a text that is too short."""
    words.require_enough()
    # A file's name may hold bytes that are not UTF-8.
    name = document.name.encode(errors="backslashreplace").decode()
    description = Description(name, document.url, document.title, document.author, document.date)
    return Submission(
        description,
        pack_words(words),
        packed_text or pack_text(document.text),
        secrets.randbits(63),
    )
