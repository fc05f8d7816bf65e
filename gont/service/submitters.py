"""Which key handed in which paper, so that it may take the paper back."""

from collections.abc import Iterable

from sqlalchemy import Engine, select

from database.connect import upsert, writing
from database.tables.service import submissions
from gont.service.keys import Key


def note_submitter(engine: Engine, key: Key, documents: Iterable[int]) -> None:
    if rows := [{"document": number, "api_key": key.id} for number in documents]:
        with writing(engine) as connection:
            connection.execute(upsert(connection, submissions).on_conflict_do_nothing(), rows)


def handed_in(engine: Engine, key: Key, documents: Iterable[int]) -> set[int]:
    mine = submissions.c.document.in_(documents), submissions.c.api_key == key.id
    with engine.connect() as connection:
        return set(connection.scalars(select(submissions.c.document).where(*mine)))
