"""Writes reach the writer through a table, so no process needs to know another's address."""

import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sqlalchemy import Engine, func, select

from database.tables.cluster import index_calls as calls
from indexer.access.cluster.election import CHANNEL, coordinating

_ORPHAN_SECONDS = 24 * 3600


@contextmanager
def posted(engine: Engine, call: bytes) -> Iterator[Callable[[], bytes | None]]:
    """Post a call for as long as the block lasts, which gets a function to look for the answer."""
    name = uuid.uuid4().hex

    def answer() -> bytes | None:
        with coordinating(engine) as connection:
            found: bytes | None = connection.scalar(select(calls.c.answer).filter_by(id=name))
        return found

    with coordinating(engine) as connection:
        connection.execute(calls.insert().values(id=name, made=time.time(), call=call))
        connection.execute(select(func.pg_notify(CHANNEL, "")))
    try:
        yield answer
    finally:
        with coordinating(engine) as connection:
            connection.execute(calls.delete().where(calls.c.id == name))


def answer_oldest(engine: Engine, answer: Callable[[bytes], bytes]) -> bool:
    """Whether there was a call. One whose writer dies here is answered by the next writer."""
    waiting = calls.c.answer.is_(None)
    with coordinating(engine) as connection:
        oldest = select(calls.c.id, calls.c.call).where(waiting).order_by(calls.c.made).limit(1)
        if (row := connection.execute(oldest).first()) is None:
            return False
        done = calls.update().where(waiting, calls.c.id == row.id)
        connection.execute(done.values(answer=answer(row.call), call=b""))
    return True


def drop_orphans(engine: Engine) -> None:
    with coordinating(engine) as connection:
        connection.execute(calls.delete().where(calls.c.made < time.time() - _ORPHAN_SECONDS))
