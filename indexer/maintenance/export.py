"""Documents and their metadata as the JSON objects that `add` reads."""

from collections.abc import Iterator

from indexer.access.wire import OwnedIndex
from indexer.index import collection_named
from indexer.log import log
from indexer.log.entries import DocumentEntry
from indexer.log.texts import unpack_text


def exported(index: OwnedIndex, only: str | None) -> Iterator[dict[str, object]]:
    """Each document that is not withdrawn, oldest first; `text` is None where none is kept."""
    version, collections = index.version(), index.collections()
    wanted = collection_named(collections, only).number if only else None
    for numbers in log.stretches(1, version):
        texts = {
            number: text
            for number, (entry, text) in zip(numbers, log.read_records(index, numbers), strict=True)
            if isinstance(entry, DocumentEntry) and wanted in (None, entry.collection)
        }
        for document in index.documents(list(texts), version):
            if document.withdrawn is None:
                about, text = document.description, texts[document.id]
                yield {
                    "id": about.name,
                    "url": about.url,
                    "title": about.title,
                    "author": about.author,
                    "date": about.date,
                    "document": document.id,
                    "collection": collections[document.collection].name,
                    "first_seen": document.first_seen,
                    "addresses": document.addresses,
                    "text": text and unpack_text(text),
                }
