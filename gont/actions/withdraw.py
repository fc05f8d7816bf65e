"""Hiding documents and showing them again, for the command line and the API."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

from base.errors import GontError
from base.url_keys import url_key
from documents.decoding import storable
from gont.actions.rights import OPERATOR, Rights, Role
from indexer.contract import Cause, Index, Place, StoredDocument
from indexer.places import keyed


@dataclass(frozen=True, slots=True)
class Standing:
    """Whether a work, or one place of it, is withdrawn."""

    id: int
    name: str
    place: str | None
    """Its URL, or else its name; None for the whole work."""
    reason: str | None

    def __str__(self) -> str:
        what = f"Document {self.id} ({self.name})"
        what += f" at {self.place}" if self.place not in (None, self.name) else ""
        return f"{what} is shown" if self.reason is None else f"{what} is withdrawn: {self.reason}"

    def as_json(self) -> dict[str, object]:
        line = {"id": self.id, "name": self.name, "withdrawn": self.reason is not None}
        return {**line, "reason": self.reason, **({"place": self.place} if self.place else {})}


def withdraw(
    index: Index,
    ids: Sequence[int],
    reason: str,
    rights: Rights = OPERATOR,
    handed_in: Container[int] = (),
) -> None:
    """A key that only checks may take back what it `handed_in`, and nothing else."""
    require_visible(index, ids, rights)
    if not all(number in handed_in for number in ids):
        rights.require_role(Role.CURATE)
    for number in ids:
        index.withdraw(number, storable(reason))


def reinstate(index: Index, ids: Sequence[int], rights: Rights = OPERATOR) -> None:
    rights.require_role(Role.CURATE)
    require_visible(index, ids, rights)
    for number in ids:
        index.reinstate(number)


def withdraw_place(
    index: Index, document: int, place: int, reason: str | None, rights: Rights = OPERATOR
) -> None:
    """One place of one document, in its own collection only. No reason undoes it."""
    rights.require_role(Role.CURATE)
    require_visible(index, [document], rights)
    index.withdraw_place_of(document, place, reason and storable(reason))


def withdraw_named(index: Index, named: Sequence[str], reason: str | None) -> list[Standing]:
    """For the operator: ids withdraw works, and URLs withdraw places. No reason undoes it.

    Nothing is changed unless all are known.
    """
    targets = [int(each) if _is_id(each) else each.strip() for each in named]
    require_visible(index, [each for each in targets if isinstance(each, int)], OPERATOR)
    for url in targets:
        if isinstance(url, str) and not index.documents_at(url):
            message = f"No document was seen at {url}. Give an id or a URL."
            raise GontError("unknown_document", message)
    for target in targets:
        if isinstance(target, int):
            reinstate(index, [target]) if reason is None else withdraw(index, [target], reason)
        elif reason is None:
            index.reinstate_place(target)
        else:
            index.withdraw_place(target, storable(reason))
    return [standing for target in targets for standing in _standings(index, target)]


def withdrawn(index: Index) -> list[Standing]:
    """The works that are withdrawn, and the places of the others."""
    found = []
    for document in index.documents(index.withdrawn(), index.version(), with_words=False):
        if document.cause is Cause.WORK:
            found.append(Standing(document.id, document.description.name, None, document.withdrawn))
        elif not document.supplements:
            found += [_of_place(document, p) for p in document.places if p.withdrawn is not None]
    return found


def _standings(index: Index, target: int | str) -> list[Standing]:
    ids = [target] if isinstance(target, int) else index.documents_at(target)
    documents = index.documents(ids, index.version(), with_words=False)
    if isinstance(target, str):
        works = {document.supplements or document.id: document for document in documents[::-1]}
        return [_of_place(d, keyed(d.places)[url_key(target)]) for _, d in sorted(works.items())]
    [document] = documents
    if target == document.id and not document.supplements:
        return [Standing(target, document.description.name, None, document.withdrawn)]
    return [_of_place(document, place) for place in document.places if place.id == target]


def _of_place(document: StoredDocument, place: Place) -> Standing:
    reason = document.withdrawn if place.withdrawn is None else place.withdrawn
    about = place.description
    return Standing(document.id, about.name, about.url or about.name, reason)


def _is_id(named: str) -> bool:
    return named.strip().isdecimal() and len(named) < 18


def require_visible(index: Index, ids: Sequence[int], rights: Rights) -> None:
    """Before any is changed. A key cannot tell another collection's document from none."""
    names = {each.number: each.name for each in index.collections()}
    for number in ids:
        try:
            [stored] = index.documents([number], index.version(), with_words=False)
            if rights.sees(names.get(stored.collection)):
                continue
        except GontError as error:
            if error.code != "unknown_document" or rights is OPERATOR:
                raise
        raise GontError("not_found", f"There is no document {number} in this key's collections.")
