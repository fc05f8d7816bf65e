"""Tokens that stand in for a key for a while: a browser's session, or a link to one report."""

import secrets
import time

from sqlalchemy import Engine, select

from database.connect import writing
from database.tables.service import tokens
from gont.service.keys import Key, digest_of, live_key


def issue_token(engine: Engine, key: Key, expires_at: float, report: str | None = None) -> str:
    token = secrets.token_urlsafe(32)
    with writing(engine) as connection:
        connection.execute(
            tokens.insert().values(
                digest=digest_of(token), api_key=key.id, report=report, expires_at=expires_at
            )
        )
    return token


def open_session(engine: Engine, token: str) -> Key | None:
    key, report = _open(engine, token)
    return None if report else key


def open_link(engine: Engine, token: str) -> tuple[Key, str] | None:
    """The report's owner and its id."""
    key, report = _open(engine, token)
    return (key, report) if key and report else None


def end_session(engine: Engine, token: str) -> None:
    with writing(engine) as connection:
        connection.execute(tokens.delete().where(tokens.c.digest == digest_of(token)))


def end_links(engine: Engine, report: str) -> None:
    with writing(engine) as connection:
        connection.execute(tokens.delete().where(tokens.c.report == report))


def _open(engine: Engine, token: str) -> tuple[Key | None, str | None]:
    valid = (tokens.c.digest == digest_of(token)) & (tokens.c.expires_at > time.time())
    with engine.connect() as connection:
        row = connection.execute(select(tokens).where(valid)).first()
        return (live_key(connection, row.api_key), row.report) if row else (None, None)
