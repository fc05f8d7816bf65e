"""The places that a check leaves out: the withdrawn ones, and those that the caller names."""

from collections.abc import Hashable, Sequence

from base.errors import GontError
from base.url_keys import lies_under, url_key
from indexer.contract import Collection, Index, Place, StoredDocument
from search.report.model import Options
from search.report.works import work_key

_LONGEST_ID = 17


class Exclusions:
    """An id leaves out a work with its mirrors. A name or a URL leaves out only those places."""

    def __init__(self, index: Index, collections: Sequence[Collection], options: Options) -> None:
        """Raises `ambiguous_source` for digits that are one document's id and another's name."""
        self._index, self._urls = index, options.exclude_urls
        self._collections = {each.number: each for each in collections}
        self._documents: set[int] = set()
        self._works: set[tuple[int, Hashable]] = set()
        self._names: set[str] = set()
        for given in options.exclude_sources:
            prefix, _, rest = (text := str(given).strip()).partition(":")
            if isinstance(given, int) or (prefix == "id" and _is_id(rest)):
                self._exclude_id(int(rest or text))
            elif _is_id(text):
                self._exclude_digits(text)
            else:
                self._names.update((str(given), rest if prefix == "name" else text))

    def places_left(self, document: StoredDocument) -> list[Place]:
        is_excluded = not self._documents.isdisjoint((document.id, document.supplements))
        if document.withdrawn is not None or is_excluded:
            return []
        return [place for place in document.places if self._is_left(document, place)]

    def _is_left(self, document: StoredDocument, place: Place) -> bool:
        url = place.description.url
        return not (
            place.withdrawn is not None
            or place.description.name in self._names
            or (url and any(lies_under(url, prefix) for prefix in self._urls))
            or (self._works and not self._works.isdisjoint(self._keys(document, place)))
        )

    def _exclude_digits(self, digits: str) -> None:
        named = self._index.documents(
            self._index.documents_numbered(digits), self._index.version(), False
        )
        others = [each.id for each in named if self._is_seen(each) and each.id != int(digits)]
        if not self._exclude_id(int(digits)):
            self._names.add(digits)
        elif others:
            raise GontError(
                "ambiguous_source",
                f"{digits} is the id of one document, and the name of document {others[0]}. "
                f"Write id:{digits} or name:{digits}.",
            )

    def _exclude_id(self, number: int) -> bool:
        """Whether the check could have named it."""
        try:
            [document] = self._index.documents([number], self._index.version(), with_words=False)
        except GontError as error:
            if error.code != "unknown_document":
                raise
            return False
        if not self._is_seen(document):
            return False
        if number == document.id and not document.supplements:
            self._documents.add(number)
        for place in document.places:
            if place.id == number:
                self._works.update(self._keys(document, place))
        return True

    def _is_seen(self, document: StoredDocument) -> bool:
        return document.collection in self._collections and document.withdrawn is None

    def _keys(self, document: StoredDocument, place: Place) -> list[tuple[int, Hashable]]:
        has_gate, about = self._collections[document.collection].kind.has_gate, place.description
        keys = [work_key(document, place, has_gate)]
        if about.url and has_gate and not about.work and about.url == about.name:
            # It may be the first page, by which the other pages of its work know it.
            keys.append(url_key(about.url))
        return [(document.collection, key) for key in keys]


def _is_id(text: str) -> bool:
    return text.isascii() and text.isdecimal() and len(text) <= _LONGEST_ID
