"""Adding and withdrawing documents on a client's behalf."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Engine, select

from base.errors import GontError
from database.tables.service import submissions
from documents.dates import iso_date
from documents.decoding import storable
from documents.model import Document, Failure
from documents.readers import one_line
from gont.actions.add import Added, add_documents
from gont.service.admission import Turn
from gont.service.checking import Checker
from gont.service.keys import Key, Role
from gont.service.model import Upload
from indexer.contract import CollectionKind, GateVerdict, Index
from indexer.index import collection_named


@dataclass(frozen=True, slots=True)
class Library:
    engine: Engine
    index: Index
    checker: Checker

    def add(
        self,
        turn: Turn,
        key: Key,
        collection: str,
        uploads: Sequence[Upload],
        about: dict[str, str | None],
    ) -> list[Added | Failure]:
        """`about` replaces the documents' own `url`, `title`, `author` and `date`."""
        key.require_collection(collection)
        kind = collection_named(self.index.collections(), collection).kind
        if kind is not CollectionKind.SUBMITTED:
            key.require_role(Role.CURATE)
        given: dict[str, Any] = {name: one_line(value) for name, value in about.items() if value}
        if date := given.get("date"):
            given["date"] = iso_date(date)
        given |= {f"{name}_is_stated": True for name in ("author", "date") if name in given}
        documents = (
            dataclasses.replace(each, **given) if isinstance(each, Document) else each
            for each in self.checker.all_documents(turn, uploads)
        )
        results = list(add_documents(self.index, documents, collection, turn.pool))
        if kind is CollectionKind.SUBMITTED:
            for each in results:
                if isinstance(each, Added) and each.outcome.verdict is GateVerdict.ADDED:
                    self.checker.note_submitter(key, each.outcome.id or 0)
        return results

    def withdraw(self, key: Key, document: int, reason: str) -> None:
        """A key that only checks may take back what it handed in, and nothing else."""
        self._require_visible(key, document)
        mine = submissions.c.document == document, submissions.c.api_key == key.id
        with self.engine.connect() as connection:
            if connection.execute(select(submissions).where(*mine)).first() is None:
                key.require_role(Role.CURATE)
        self.index.withdraw(document, storable(reason))

    def reinstate(self, key: Key, document: int) -> None:
        key.require_role(Role.CURATE)
        self._require_visible(key, document)
        self.index.reinstate(document)

    def _require_visible(self, key: Key, document: int) -> None:
        names = {each.number: each.name for each in self.index.collections()}
        try:
            [stored] = self.index.documents([document], self.index.version())
            if key.sees(names.get(stored.collection)):
                return
        except GontError as error:
            if error.code != "unknown_document":
                raise
        raise GontError("not_found", f"There is no document {document} in this key's collections.")
