"""Erasing students' papers, for the command line and the API."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Engine

from base.errors import GontError
from gont.actions.rights import OPERATOR, Rights, Role
from gont.actions.withdraw import require_visible
from gont.service.erasing import Eraser
from gont.service.keys import Key, list_keys
from gont.service.submitters import handed_in
from indexer.access.generations import set_aside
from indexer.contract import Cause, CollectionKind, Description, Index, StoredDocument
from search.report.provenance import Paper

_READ_AT_ONCE = 256


@dataclass(frozen=True, slots=True)
class Author:
    name: str
    sender: str | None = None
    """The key whose id this is; None for any."""

    def wrote(self, author: str | None, sender: str | None) -> bool:
        about = Description("", author=author, sender=sender)
        return Paper(self.name, None, self.sender).is_by_author_of(about, exactly=True)


def papers_numbered(
    index: Index, ids: Sequence[int], rights: Rights = OPERATOR
) -> list[StoredDocument]:
    require_visible(index, ids, rights)
    papers = index.documents(ids, index.version(), with_words=False)
    submitted = _submitted(index, rights)
    for paper in papers:
        if paper.collection not in submitted:
            message = f"Document {paper.id} is not submitted work, so it can only be withdrawn."
            raise GontError("not_submitted", message)
    return list({paper.id: paper for paper in papers}.values())


def papers_by(index: Index, author: Author, rights: Rights = OPERATOR) -> list[StoredDocument]:
    """Withdrawn ones too. Refuses an id that is two people's."""
    ids = [n for collection in _submitted(index, rights) for n in index.documents_in(collection)]
    papers = [
        paper
        for at in range(0, len(ids), _READ_AT_ONCE)
        for paper in index.documents(ids[at : at + _READ_AT_ONCE], index.version(), False)
        if any(author.wrote(p.description.author, p.description.sender) for p in paper.places)
    ]
    senders = sorted({sender for paper in papers if (sender := paper.description.sender)})
    if senders[1:] and not Author(author.name, senders[0]).wrote(author.name, senders[1]):
        message = f"The keys {', '.join(senders)} each have an author {author.name}. Name the key."
        raise GontError("ambiguous_author", message)
    return papers


def erase(
    index: Index,
    engine: Engine,
    papers: Sequence[StoredDocument],
    rights: Rights = OPERATOR,
    author: Author | None = None,
) -> int:
    """With `author`, also the reports of what was checked and not stored; returns how many.

    A key that only checks may erase what it handed in, and nothing else.
    """
    ids = [paper.id for paper in papers if paper.cause is not Cause.ERASED]
    if isinstance(rights, Key) and handed_in(engine, rights, ids) != set(ids):
        rights.require_role(Role.CURATE)
    eraser, count = Eraser(engine, index), 0
    if author:
        sender = author.sender or next(filter(None, (p.description.sender for p in papers)), None)
        keys = [rights] if isinstance(rights, Key) else list_keys(engine)
        names, person = {key.id: key.name for key in keys}, Author(author.name, sender)
        count = eraser.erase_unstored(
            lambda written, key: person.wrote(written, names[key]), names.keys()
        )
        # Also with none left, as the run that erased them may have been killed before this.
        if not ids and (count or rights is OPERATOR):
            eraser.vacuum()
    if ids:
        index.erase(ids, rights.sender or "")
    eraser.finish()
    return count


def copies_left(data: Path) -> list[Path]:
    """What repairs, moves and unfinished rebuilds have set aside. Erasing does not reach it."""
    return [*set_aside(data), *sorted(data.glob("*.moved"))]


def _submitted(index: Index, rights: Rights) -> list[int]:
    return [
        each.number
        for each in index.collections()
        if each.kind is CollectionKind.SUBMITTED and rights.sees(each.name)
    ]
