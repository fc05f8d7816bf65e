"""The index of descriptions. It is kept just as the windows are, with one block for each entry."""

from indexer.contract import Description
from indexer.library.terms import SLOT_MASK, description_terms
from indexer.log.entries import Alias, DocumentEntry, Entry
from indexer.stores.store import CATALOGUE_KEY
from indexer.windows.scoring import BLOCK_BITS
from indexer.windows.segments import Memtable
from indexer.windows.windows import Windows


class _Descriptions(Memtable):
    """An entry's tag is the document that it describes."""

    def append(self, entry: Entry) -> None:
        terms, document = set[int](), 0
        match entry:
            case DocumentEntry(description=about):
                terms, document = description_terms(about, entry.day), self.last + 1
            case Alias(document=document):
                about = entry.description or Description(entry.url or "", entry.url)
                terms = description_terms(about, entry.day)
        postings, block = self._room_for(len(terms))
        postings[:] = [(term & SLOT_MASK) << BLOCK_BITS | block for term in terms]
        self._close_entry(len(terms), block + 1, document)


class Catalogue(Windows):
    _KEY, _NUMBERS, _MEMTABLE = CATALOGUE_KEY, 3 << 28, _Descriptions
    _SHRINKING = 32
