"""The part of adding that needs no index, and so runs in any process."""

import secrets

from documents.model import Document, Sighting
from documents.text.words import Words
from indexer.contract import Description, Place, Submission
from indexer.log.records import pack_words
from indexer.log.texts import pack_text
from indexer.places import united


def prepare(document: Document, words: Words, packed_text: bytes | None = None) -> Submission:
    """Raises `DocumentError` for a text that is too short."""
    words.require_enough()
    # A file's name may hold bytes that are not UTF-8.
    name = document.name.encode(errors="backslashreplace").decode()
    return Submission(
        _description(name, document),
        pack_words(words),
        packed_text or pack_text(document.text),
        secrets.randbits(63),
        document.first_seen,
        tuple(_place(each) for each in document.sightings if each.url or each.name),
    )


def _description(name: str, of: Document | Sighting) -> Description:
    return Description(name, of.url, of.title, of.author, of.date, of.date_is_edit, of.work)


def _place(seen: Sighting) -> Place:
    about = _description(seen.name or seen.url or "", seen)
    ranges, is_described = united(seen.ranges) or None, seen.name is not None
    return Place(
        0, about, seen.first_seen, ranges, seen.last_seen, seen.retired, None, is_described
    )
