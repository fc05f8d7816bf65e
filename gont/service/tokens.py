"""Tokens that stand in for a key for a while: a browser's session, or a link to one report."""

import secrets
import time
from dataclasses import dataclass

from sqlalchemy import Engine, func, select

from database.connect import writing
from database.tables.service import tokens
from gont.service.keys import Key, digest_of, live_key
from gont.service.revocations import end_tokens

_ID_LENGTH = 16


@dataclass(frozen=True, slots=True)
class SharedLink:
    id: str
    """The start of its digest, which opens nothing."""
    created_at: float | None
    expires_at: float
    shows_papers: bool


def issue_token(
    engine: Engine,
    key: Key,
    expires_at: float,
    report: str | None = None,
    shows_papers: bool = False,
) -> str:
    token = secrets.token_urlsafe(32)
    with writing(engine) as connection:
        connection.execute(
            tokens.insert().values(
                digest=digest_of(token),
                api_key=key.id,
                report=report,
                created_at=time.time(),
                expires_at=expires_at,
                shows_papers=shows_papers,
            )
        )
    return token


def open_session(engine: Engine, token: str) -> Key | None:
    key, report, _ = _open(engine, token)
    return None if report else key


def open_link(engine: Engine, token: str) -> tuple[Key, str, bool] | None:
    """The report's owner, its id, and whether the link shows other students' papers."""
    key, report, shows_papers = _open(engine, token)
    return (key, report, shows_papers) if key and report else None


def end_session(engine: Engine, token: str) -> None:
    with writing(engine) as connection:
        end_tokens(connection, tokens.c.digest == digest_of(token))


def link_id(token: str) -> str:
    return digest_of(token)[:_ID_LENGTH]


def list_links(engine: Engine, report: str) -> list[SharedLink]:
    """Those that still work, newest first."""
    query = select(tokens).where(tokens.c.report == report, tokens.c.expires_at > time.time())
    with engine.connect() as connection:
        rows = connection.execute(query.order_by(tokens.c.created_at.desc().nulls_last()))
        return [
            SharedLink(row.digest[:_ID_LENGTH], row.created_at, row.expires_at, row.shows_papers)
            for row in rows
        ]


def end_links(engine: Engine, report: str, link: str | None = None) -> bool:
    """All of the report's links, or one. Returns whether there was any."""
    which = tokens.c.report == report
    if link is not None:
        which &= func.substr(tokens.c.digest, 1, _ID_LENGTH) == link
    with writing(engine) as connection:
        exists = connection.execute(select(tokens.c.digest).where(which)).first() is not None
        end_tokens(connection, which)
    return exists


def _open(engine: Engine, token: str) -> tuple[Key | None, str | None, bool]:
    valid = (tokens.c.digest == digest_of(token)) & (tokens.c.expires_at > time.time())
    with engine.connect() as connection:
        row = connection.execute(select(tokens).where(valid)).first()
        if row is None:
            return None, None, False
        return live_key(connection, row.api_key), row.report, row.shows_papers
