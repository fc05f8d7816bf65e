"""Who may do what. A key is a client: it owns its reports and sees only its collections."""

import base64
import hashlib
import json
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Engine, Row, bindparam, select

from base.errors import GontError
from database.connect import writing
from database.tables.service import api_keys, tokens
from gont.actions.rights import Rights, Role
from gont.service.revocations import apply_revocations, end_tokens, key_mark, note_revoked

_LIVE = api_keys.c.revoked_at.is_(None)
_BY_DIGEST = select(api_keys).where(_LIVE, api_keys.c.digest == bindparam("digest"))


@dataclass(frozen=True, slots=True)
class Key(Rights):
    id: int
    name: str
    webhook_secret: str
    created_at: float
    revoked_at: float | None

    @property
    def sender(self) -> str:
        return self.name


def digest_of(secret: str) -> str:
    """Secrets are long and random, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def add_key(
    engine: Engine, name: str, role: Role, collections: Sequence[str], shows_text: bool = True
) -> tuple[Key, str]:
    """The key and its secret, which is not stored."""
    if not (name.strip() and len(name) <= 100 and name.isprintable()):
        raise GontError("bad_name", "A key's name is 1 to 100 printable characters.")
    secret = _new_secret()
    with writing(engine) as connection:
        if _find(connection, api_keys.c.name == name):
            message = f"There is a key named {name}. `gont keys rotate` gives it a new secret."
            raise GontError("key_exists", message)
        added = api_keys.insert().values(
            name=name,
            digest=digest_of(secret),
            role=role.value,
            collections=json.dumps(list(collections)),
            shows_text=shows_text,
            webhook_secret="whsec_" + base64.b64encode(secrets.token_bytes(32)).decode(),
            created_at=time.time(),
        )
        return _key(connection.execute(added.returning(api_keys)).one()), secret


def change_key(engine: Engine, name: str, role: Role | None, collections: Sequence[str]) -> Key:
    changes = {"role": role.value} if role else {}
    if collections:
        changes["collections"] = json.dumps(list(collections))
    return _update(engine, name, **changes)


def rotate_key(engine: Engine, name: str) -> tuple[Key, str]:
    """A new secret for the same client, which keeps its reports."""
    secret = _new_secret()
    return _update(engine, name, digest=digest_of(secret)), secret


def revoke_key(engine: Engine, name: str) -> Key:
    return _update(engine, name, revoked_at=time.time())


def list_keys(engine: Engine) -> list[Key]:
    apply_revocations(engine)
    with engine.connect() as connection:
        return [_key(row) for row in connection.execute(select(api_keys).order_by(api_keys.c.id))]


def authenticate(engine: Engine, secret: str) -> Key | None:
    with engine.connect() as connection:
        row = connection.execute(_BY_DIGEST, {"digest": digest_of(secret)}).first()
    return _key(row) if row else None


def live_key(connection: Connection, number: int) -> Key | None:
    return _find(connection, api_keys.c.id == number)


def _update(engine: Engine, name: str, **changes: object) -> Key:
    apply_revocations(engine)
    with writing(engine) as connection:
        if (key := _find(connection, api_keys.c.name == name)) is None:
            raise GontError("unknown_key", f"There is no key named {name}. See `gont keys list`.")
        if "digest" in changes:
            # Whoever stole the old secret may have signed in with it, or made links.
            end_tokens(connection, tokens.c.api_key == key.id)
            note_revoked(engine, connection.scalars(select(api_keys.c.digest).filter_by(id=key.id)))
        if "revoked_at" in changes:
            note_revoked(engine, [key_mark(key.webhook_secret)])
        update = api_keys.update().where(api_keys.c.id == key.id).values(name=name, **changes)
        return _key(connection.execute(update.returning(api_keys)).one())


def _find(connection: Connection, condition: ColumnElement[bool]) -> Key | None:
    row = connection.execute(select(api_keys).where(_LIVE, condition)).first()
    return _key(row) if row else None


def _key(row: Row[Any]) -> Key:
    return Key(
        Role(row.role),
        tuple(json.loads(row.collections)),
        row.shows_text,
        row.id,
        row.name,
        row.webhook_secret,
        row.created_at,
        row.revoked_at,
    )


def _new_secret() -> str:
    return "gont_" + secrets.token_urlsafe(32)
