"""What the gate knows of the documents that it has met, and the entries that it has staged."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from indexer.contract import Place
from indexer.fingerprints.hashes import shingles
from indexer.gate.figures import number_pairs
from indexer.gate.overlap import ShingleTable
from indexer.log import log
from indexer.log.entries import DocumentEntry, Entry, Head, PlaceMark, Withdrawal
from indexer.log.log import Record
from indexer.log.records import unpack_words
from indexer.log.texts import unpack_text
from indexer.places import Places, apply_mark, keyed
from indexer.postings.derive import Filing, filing
from indexer.queries import Reader

_MOST_KEYWORDS = 4_000_000
"""In shingle tables, at 24 bytes each."""
_KEYWORDS_A_PAIR = 8
_MOST_DOCUMENTS = 2000


@dataclass(slots=True)
class Held:
    family: int
    """Its own id or, for a supplement, that of the document that it supplements."""
    places: Places


@dataclass(slots=True)
class Memory:
    """Kept between groups, so that a book is read once for all its pages.

    Any write that does not pass the gate must start a new one.
    """

    documents: dict[int, Held] = field(default_factory=dict)
    supplements: dict[int, dict[int, int]] = field(default_factory=dict)
    """For each family: from a shingle to the last supplement that has it."""
    tables: dict[int, ShingleTable] = field(default_factory=dict)
    numbers: dict[int, set[tuple[str, str]]] = field(default_factory=dict)
    size: int = 0
    """Of those two, roughly in keywords."""


class Holdings:
    """The log as it will be once `staged` is committed."""

    def __init__(self, reader: Reader, head: Head, memory: Memory) -> None:
        self.head, self.postings, self.hidden = head, reader.postings, head.hidden
        self.staged: list[Record] = []
        self._reader, self._memory = reader, memory
        # Only between groups, as staged marks cannot be read again.
        if len(memory.documents) > _MOST_DOCUMENTS:
            memory.documents.clear()
            memory.supplements.clear()

    def entries(self, numbers: Sequence[int]) -> dict[int, Entry]:
        ordered, committed = sorted(numbers), self.head.version
        if not ordered:
            return {}
        stored = log.read_entries(self._reader.store, [n for n in ordered if n <= committed])
        staged = [self.staged[n - committed - 1].entry for n in ordered if n > committed]
        return dict(zip(ordered, stored + staged, strict=True))

    def document(self, number: int) -> Held:
        if number not in self._memory.documents:
            if number <= self.head.version:
                [stored] = self._reader.documents([number], self.head.version, self.head, False)
                held = Held(stored.supplements or number, keyed(stored.places))
            else:
                entry = self.document_entry(number)
                place = Place(number, entry.description, entry.day)
                held = Held(entry.supplements or number, keyed([place]))
            self._memory.documents[number] = held
        return self._memory.documents[number]

    def document_entry(self, number: int) -> DocumentEntry:
        entry = self.entries([number])[number]
        assert isinstance(entry, DocumentEntry)
        return entry

    def can_hold(self, number: int, collection: int) -> bool:
        """Whether a report would name this document for a newcomer's text."""
        if number in self.hidden or number in self.head.outdated.get(collection, ()):
            return False
        places = self.document(number).places.values()
        return any(place.withdrawn is None and not place.retired for place in places)

    def table(self, number: int) -> ShingleTable:
        memory = self._memory
        if number not in memory.tables:
            words = unpack_words(self.document_entry(number).words)
            self._make_room(len(words.hashes))
            memory.tables[number] = ShingleTable.of(words)
        return memory.tables[number]

    def numbers(self, number: int) -> set[tuple[str, str]]:
        """The `number_pairs` of its text."""
        if number not in self._memory.numbers:
            if number > self.head.version:
                text = self.staged[number - self.head.version - 1].text
            else:
                text = log.read_records(self._reader.store, [number])[0].text
            pairs = number_pairs(unpack_text(text) if text else "")
            self._make_room(_KEYWORDS_A_PAIR * len(pairs) + 1)
            self._memory.numbers[number] = pairs
        return self._memory.numbers[number]

    def supplements(self, family: int) -> dict[int, int]:
        if family not in self._memory.supplements:
            self._memory.supplements[family] = {
                shingle: number
                for number, entry in self._reader.supplements_of(family, self.head).items()
                for shingle in shingles(unpack_words(entry.words)).tolist()
            }
        return self._memory.supplements[family]

    def stage(self, record: Record, filed: Filing | None = None) -> int:
        entry, number = record.entry, self.head.version + len(self.staged) + 1
        filed = filed or filing(entry)
        if isinstance(entry, DocumentEntry):
            if entry.supplements:
                supplied = dict.fromkeys(filed.shingles.tolist(), number)
                self.supplements(entry.supplements).update(supplied)
        elif isinstance(entry, PlaceMark):
            apply_mark(self.document(entry.document).places, number, entry)
        elif isinstance(entry, Withdrawal):
            self.hidden.add(entry.document)
        self.staged.append(record)
        self.postings.append(filed)
        return number

    def _make_room(self, size: int) -> None:
        memory = self._memory
        if memory.size > _MOST_KEYWORDS:
            memory.tables, memory.numbers, memory.size = {}, {}, 0
        memory.size += size
