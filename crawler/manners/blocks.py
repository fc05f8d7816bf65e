"""Hosts that must not be asked for anything, whatever the topic."""

import time

from sqlalchemy import (
    ColumnElement,
    Connection,
    bindparam,
    delete,
    exists,
    func,
    literal,
    or_,
    select,
)

from base.errors import GontError
from base.suffixes import is_zone
from base.urls import site_of, typed_url
from crawler.outcomes import FetchError, Reason, clipped
from database.connect import upsert
from database.tables.sites import blocks


def covers(block: ColumnElement[str], site: ColumnElement[str]) -> ColumnElement[bool]:
    """A block covers its subdomains and, unless it names a port, every port."""
    dotted = literal(".").concat(site)
    ending = literal("%.").concat(func.replace(block, "_", "!_"))
    return or_(dotted.like(ending, escape="!"), dotted.like(ending.concat(":%"), escape="!"))


def is_blocked(site: ColumnElement[str]) -> ColumnElement[bool]:
    return exists().where(covers(blocks.c.name, site))


_BLOCKED = select(is_blocked(bindparam("name", type_=blocks.c.name.type)))


def require_unblocked(connection: Connection, site: str) -> None:
    if connection.scalar(_BLOCKED, {"name": site}):
        raise FetchError(Reason.BLOCKED, f"{site} is blocked by the operator.")


def block(connection: Connection, host: str, reason: str = "", whole_zone: bool = False) -> str:
    """Blocking again changes only the reason."""
    name = _name(host)
    if is_zone(name) and not whole_zone:
        message = f"{name} is a whole zone. Confirm that every site in it is to be blocked."
        raise GontError("not_confirmed", message)
    why = {"reason": clipped(reason)}
    statement = upsert(connection, blocks).values(name=name, blocked_at=time.time(), **why)
    connection.execute(statement.on_conflict_do_update(index_elements=["name"], set_=why))
    return name


def unblock(connection: Connection, host: str) -> str:
    name = _name(host)
    lifted = connection.execute(delete(blocks).where(blocks.c.name == name)).rowcount
    if wider := blocks_on(connection, name):
        raise GontError("still_blocked", f"{name} is under the block on {wider[0]}. Lift that.")
    if not lifted:
        raise GontError("not_blocked", f"{name} is not blocked. `gont sites` lists the blocks.")
    return name


def blocks_on(connection: Connection, site: str) -> list[str]:
    covering = select(blocks.c.name).where(covers(blocks.c.name, literal(site)))
    return list(connection.scalars(covering))


def _name(host: str) -> str:
    return site_of(typed_url(host.strip().lstrip("*.")))
