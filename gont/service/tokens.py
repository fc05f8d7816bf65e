"""Tokens that stand in for a key for a while: a browser's session, or a link to one report."""

import secrets
import time

from sqlalchemy import Engine, select

from database.connect import writing
from database.tables.service import tokens
from gont.service.keys import Key, digest_of, live_key
from gont.service.revocations import end_tokens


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


def end_links(engine: Engine, report: str) -> None:
    with writing(engine) as connection:
        end_tokens(connection, tokens.c.report == report)


def _open(engine: Engine, token: str) -> tuple[Key | None, str | None, bool]:
    valid = (tokens.c.digest == digest_of(token)) & (tokens.c.expires_at > time.time())
    with engine.connect() as connection:
        row = connection.execute(select(tokens).where(valid)).first()
        if row is None:
            return None, None, False
        return live_key(connection, row.api_key), row.report, row.shows_papers
