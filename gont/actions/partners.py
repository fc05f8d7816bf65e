"""Which collections live on other Gonts."""

import re

from sqlalchemy import Engine, select

from base.errors import GontError
from database.connect import upsert, writing
from database.tables.service import partners
from search.partners import Partner

_ALL = select(partners).order_by(partners.c.name)


def connect_partner(engine: Engine, partner: Partner) -> None:
    if not re.fullmatch(r"\w[\w.-]{0,63}", partner.name):
        message = "A collection's name is up to 64 letters, digits, dots, dashes and underscores."
        raise GontError("bad_name", message)
    if not re.fullmatch(r"[!-~]+", partner.secret):
        raise GontError("bad_key", "Give the key as `gont keys add` printed it there.")
    values = {"url": partner.url, "secret": partner.secret, "collection": partner.collection}
    with writing(engine) as connection:
        insert = upsert(connection, partners).values(name=partner.name, **values)
        connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_=values))


def disconnect_partner(engine: Engine, name: str) -> None:
    with writing(engine) as connection:
        if not connection.execute(partners.delete().where(partners.c.name == name)).rowcount:
            raise GontError("unknown_collection", f"There is no remote collection {name}.")


def list_partners(engine: Engine) -> list[Partner]:
    with engine.connect() as connection:
        return [Partner(*row) for row in connection.execute(_ALL)]
