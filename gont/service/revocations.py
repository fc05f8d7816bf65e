"""What was revoked, noted beside `state.sqlite`, so that an old copy of that revives nothing."""

import hashlib
import os
import secrets
import time
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from sqlalchemy import ColumnElement, Connection, Engine, select

from base.folder import REVOKED_FILE, sync
from database.connect import writing
from database.tables.service import api_keys, tokens

_DELETED_AT_ONCE = 500


def key_mark(webhook_secret: str) -> str:
    """It stands for a key through all its secrets."""
    return hashlib.sha256(webhook_secret.encode()).hexdigest()


def note_revoked(engine: Engine, digests: Iterable[str]) -> None:
    """Before the change in SQL is committed. Each is a key's mark, or a secret's digest."""
    if file := _file_of(engine):
        note_revoked_in(file.parent, digests)


def note_revoked_in(data: Path, digests: Iterable[str]) -> None:
    if lines := "".join(f"\n{each}" for each in digests):
        with (data / REVOKED_FILE).open("a") as out:
            out.write(lines)
            out.flush()
            os.fsync(out.fileno())
        sync(data)


def end_tokens(connection: Connection, which: ColumnElement[bool]) -> None:
    ended = connection.scalars(tokens.delete().where(which).returning(tokens.c.digest))
    note_revoked(connection.engine, ended.all())


def apply_revocations(engine: Engine) -> None:
    if not (file := _file_of(engine)):
        return
    noted = set(file.read_text(errors="replace").split()) if file.exists() else set()
    with writing(engine) as connection:
        for key in connection.execute(select(api_keys)).all():
            mark, this = key_mark(key.webhook_secret), api_keys.c.id == key.id
            if key.revoked_at is not None:
                # Release 0.1.0 noted nothing.
                note_revoked(engine, {mark} - noted)
            elif mark in noted:
                connection.execute(api_keys.update().where(this).values(revoked_at=time.time()))
            elif key.digest in noted:
                # The secret that replaced it is lost, so none works until it is rotated again.
                connection.execute(
                    api_keys.update().where(this).values(digest=secrets.token_hex(32))
                )
        revived = iter(noted.intersection(connection.scalars(select(tokens.c.digest))))
        while some := list(islice(revived, _DELETED_AT_ONCE)):
            connection.execute(tokens.delete().where(tokens.c.digest.in_(some)))


def _file_of(engine: Engine) -> Path | None:
    is_file = engine.dialect.name == "sqlite" and engine.url.database
    return Path(engine.url.database or "").with_name(REVOKED_FILE) if is_file else None
