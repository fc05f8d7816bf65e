"""Hiding documents and showing them again, for the command line and the API."""

from collections.abc import Container, Sequence

from base.errors import GontError
from documents.decoding import storable
from gont.actions.rights import OPERATOR, Rights, Role
from indexer.contract import Index


def withdraw(
    index: Index,
    ids: Sequence[int],
    reason: str,
    rights: Rights = OPERATOR,
    handed_in: Container[int] = (),
) -> None:
    """A key that only checks may take back what it `handed_in`, and nothing else."""
    _require_visible(index, ids, rights)
    if not all(number in handed_in for number in ids):
        rights.require_role(Role.CURATE)
    for number in ids:
        index.withdraw(number, storable(reason))


def reinstate(index: Index, ids: Sequence[int], rights: Rights = OPERATOR) -> None:
    rights.require_role(Role.CURATE)
    _require_visible(index, ids, rights)
    for number in ids:
        index.reinstate(number)


def _require_visible(index: Index, ids: Sequence[int], rights: Rights) -> None:
    """Before any is changed. A key cannot tell another collection's document from none."""
    names = {each.number: each.name for each in index.collections()}
    for number in ids:
        try:
            [stored] = index.documents([number], index.version())
            if rights.sees(names.get(stored.collection)):
                continue
        except GontError as error:
            if error.code != "unknown_document" or rights is OPERATOR:
                raise
        raise GontError("not_found", f"There is no document {number} in this key's collections.")
