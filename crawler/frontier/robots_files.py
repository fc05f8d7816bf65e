"""The stored robots.txt files."""

from sqlalchemy import Connection, bindparam, select, update

from crawler.frontier.queue import NO_VALIDATORS, of_site, requeue
from crawler.manners.pacing import ensure_site
from crawler.manners.robots import Robots, parse_robots
from crawler.outcomes import Reason
from database.connect import upsert
from database.tables.frontier import urls
from database.tables.sites import robots_files

_STORED = select(robots_files.c.fetched_at, robots_files.c.body).where(
    robots_files.c.origin == bindparam("origin")
)


def stored_robots(connection: Connection, origin: str) -> tuple[float, Robots]:
    """When the file was fetched, and its rules. Without one, 0 and no rules."""
    fetched_at, body = connection.execute(_STORED, {"origin": origin}).first() or (0, b"")
    return fetched_at, parse_robots(body)


def store_robots(connection: Connection, origin: str, body: bytes, fetched_at: float) -> None:
    site = ensure_site(connection, origin + "/")
    if not set(stored_robots(connection, origin)[1].lines()) <= set(parse_robots(body).lines()):
        # Links that a lifted rule forbade were dropped. Only a whole page brings them again.
        connection.execute(update(urls).where(of_site(site)).values(NO_VALIDATORS))
        requeue(connection, of_site(site) & (urls.c.reason == Reason.ROBOTS))
    new = {"body": body, "fetched_at": fetched_at}
    statement = upsert(connection, robots_files).values(origin=origin, site=site, **new)
    connection.execute(statement.on_conflict_do_update(index_elements=["origin"], set_=new))
