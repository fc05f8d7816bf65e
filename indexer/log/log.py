"""The log of entries in a store: the truth from which all else is derived."""

import uuid
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from base.errors import GontError
from base.folder import FORMAT, require_known_format
from indexer.contract import IndexDamaged
from indexer.log.entries import Alias, DocumentEntry, Entry, Head, Tombstone
from indexer.stores.store import Readable, Space, Store, seal, unseal

HEAD_KEY = b"head"
ENTRIES_A_READ = 256

_encode = msgspec.msgpack.encode
_decode_entry = msgspec.msgpack.Decoder(Entry).decode
_decode_head = msgspec.msgpack.Decoder(Head).decode


class Record(NamedTuple):
    """An entry and, for a document that keeps it, the compressed text."""

    entry: Entry
    text: bytes | None = None

    def size(self) -> int:
        """Bytes, roughly."""
        return len(self.text or b"") + len(getattr(self.entry, "words", b""))


def new_head(recipe: dict[str, str]) -> Head:
    return Head(FORMAT, uuid.uuid4().hex, recipe)


def read_head(store: Readable) -> Head | None:
    [sealed] = store.read(Space.LOG, [HEAD_KEY])
    if sealed is None:
        return None
    value = unseal(HEAD_KEY, sealed, "the log's head")
    require_known_format(msgspec.msgpack.decode(value)["format"], "The index")
    return _decode_head(value)


def whole_head(store: Store) -> Head | None:
    """The head, unless the engine has silently dropped entries that were acknowledged."""
    acknowledged, head = store.witness(), read_head(store)
    version = head.version if head else 0
    if version < acknowledged:
        raise IndexDamaged(
            f"entries {version + 1} to {acknowledged} were acknowledged and are missing"
        )
    return head


def append(store: Store, head: Head, records: Sequence[Record]) -> Head:
    """Commit the records after `head`, and return the new head."""
    head = _decode_head(_encode(head))
    head.format = FORMAT
    items = []
    for entry, text in records:
        head.count(entry)
        items.append(seal(entry_key(head.version), _encode(entry)))
        if text is not None:
            items.append(seal(text_key(head.version), text))
    store.write(Space.LOG, [*items, seal(HEAD_KEY, _encode(head))])
    store.witness(head.version)
    return head


def overwrite_erased(store: Store, head: Head) -> Head:
    """Put tombstones in place of the entries that are being erased, and return the new head."""
    if not head.erasing:
        return head
    items = []
    for number in sorted(head.erasing):
        [entry] = read_entries(store, [number])
        collection = entry.collection if isinstance(entry, DocumentEntry | Tombstone) else None
        items += [
            seal(text_key(number), b""),
            seal(entry_key(number), _encode(Tombstone("", collection))),
        ]
    store.overwrite(Space.LOG, items)
    return append(store, msgspec.structs.replace(head, erasing=set()), [])


def read_entries(store: Readable, numbers: Sequence[int]) -> list[Entry]:
    keys = [entry_key(number) for number in numbers]
    values = zip(numbers, keys, store.read(Space.LOG, keys), strict=True)
    return [_decode_entry(unseal(key, value, f"entry {number}")) for number, key, value in values]


def read_documents(
    store: Readable, ids: Sequence[int], version: int
) -> list[tuple[int, DocumentEntry | Tombstone]]:
    """Each with its id. The id of a place gives the document that it is a place of."""
    known = [number for number in ids if 1 <= number <= version]
    entries = dict(zip(known, read_entries(store, known), strict=True))
    documents: list[tuple[int, DocumentEntry | Tombstone]] = []
    for number in ids:
        match entries.get(number):
            case DocumentEntry() | Tombstone(collection=int()) as entry:
                documents.append((number, entry))
            case Alias(document=document):
                documents += read_documents(store, [document], version)
            case _:
                raise GontError("unknown_document", f"There is no document {number}.")
    return documents


def read_texts(store: Readable, numbers: Sequence[int]) -> list[bytes]:
    keys = [text_key(number) for number in numbers]
    values = zip(numbers, keys, store.read(Space.LOG, keys), strict=True)
    return [unseal(key, value, f"the text of document {number}") for number, key, value in values]


def read_records(store: Readable, numbers: Sequence[int]) -> list[Record]:
    entries = dict(zip(numbers, read_entries(store, numbers), strict=True))
    with_text = [n for n, e in entries.items() if isinstance(e, DocumentEntry) and e.has_text]
    texts = dict(zip(with_text, read_texts(store, with_text), strict=True))
    return [Record(entry, texts.get(number)) for number, entry in entries.items()]


def stretches(first: int, last: int) -> Iterator[range]:
    """The numbers from `first` to `last`, in pieces that are worth one read."""
    for start in range(first, last + 1, ENTRIES_A_READ):
        yield range(start, min(start + ENTRIES_A_READ, last + 1))


def entry_key(number: int) -> bytes:
    return b"e" + number.to_bytes(5)


def text_key(number: int) -> bytes:
    return entry_key(number) + b"t"
