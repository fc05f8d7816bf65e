"""When a site or an address may be asked again. All of it is in SQL, so it binds every run."""

import time
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any

from sqlalchemy import Connection, Row, bindparam, case, insert, select, update

from base.urls import origin_of, site_of
from crawler.manners.blocks import require_unblocked
from crawler.manners.robots import LONGEST_DELAY
from database.connect import upsert
from database.tables.runs import request_log
from database.tables.sites import addresses, sites
from settings.crawl import CrawlSettings

SLOW_FACTOR = 2
"""A server that took `t` seconds to answer rests at least this many times `t`."""
LONGEST_SLOW_PAUSE = 30
QUICK_TRIES = 6
"""Failures in a row after which the pauses grow from seconds to minutes and hours."""
LONGEST_BACKOFF = 6 * 3600

LEASE_COLUMNS = (sites.c.id, sites.c.name, sites.c.last_at, sites.c.next_at, sites.c.failures)
UPDATE_SITE = update(sites).where(sites.c.id == bindparam("site_id"))
_UPDATE_LEASED = UPDATE_SITE.where(sites.c.leased_by == bindparam("run"))
_LOCK_SITE = select(sites.c.id).filter_by(name=bindparam("name")).with_for_update(key_share=True)
_LOG = insert(request_log)
_PUSH_ADDRESS = update(addresses).where(
    addresses.c.address == bindparam("ip"), addresses.c.next_at <= bindparam("latest")
)


@dataclass(slots=True)
class Lease:
    """A site that this run alone may ask, and its pacing as stored."""

    site: int
    name: str
    last_at: float
    next_at: float
    failures: int

    @classmethod
    def of(cls, row: Row[*tuple[Any, ...]]) -> "Lease":
        return cls(*row[: len(LEASE_COLUMNS)])


def address_delay(settings: CrawlSettings) -> float:
    return settings.delay if settings.address_delay is None else settings.address_delay


def pause_after(settings: CrawlSettings, asked: float, latency: float, failures: int) -> float:
    """Seconds of rest after an answer. `asked` is what robots.txt or Retry-After wants."""
    pause = max(settings.delay, asked)
    if settings.delay:
        pause = max(pause, min(SLOW_FACTOR * latency, LONGEST_SLOW_PAUSE))
    if failures:
        backoff = max(settings.delay, 0.25) * 2 ** min(failures, 20)
        backoff *= 8 if failures > QUICK_TRIES else 1
        pause = max(pause, min(backoff, LONGEST_BACKOFF))
    return pause


def retry_after(headers: dict[str, str]) -> float:
    """The seconds that a Retry-After header asks for, as a number or as a date."""
    values = headers.get("retry-after", "").split("\n")
    return max(_seconds_asked(value.strip(), headers.get("date", "")) for value in values)


def _seconds_asked(value: str, server_date: str) -> float:
    if value.isascii() and value.replace(".", "", 1).isdigit():
        return min(float(value), LONGEST_DELAY)
    if (until := _http_date(value)) is None:
        return 0
    # The server's clock may be behind ours or ahead of it; the longer wait satisfies both.
    now = min(time.time(), _http_date(server_date) or until)
    return min(max(until - now, 0), LONGEST_DELAY)


def _http_date(value: str) -> float | None:
    try:
        moment = parsedate_to_datetime(value)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None


def ensure_site(connection: Connection, url: str) -> int:
    """The id of the URL's site, whose row is made if it is new, and locked."""
    name = site_of(url)
    # Asking first, since PostgreSQL spends an id on each insert that conflicts.
    while (number := connection.scalar(_LOCK_SITE, {"name": name})) is None:
        row = {"name": name, "root": origin_of(url) + "/"}
        connection.execute(upsert(connection, sites).on_conflict_do_nothing(), row)
    return int(number)


def lease_site(connection: Connection, run: int, url: str) -> Lease | None:
    """None while another request to the site is under way, in this run or any other."""
    free = (sites.c.id == ensure_site(connection, url)) & sites.c.leased_by.is_(None)
    taken = update(sites).where(free).values(leased_by=run, leased_at=time.time())
    row = connection.execute(taken.returning(*LEASE_COLUMNS)).first()
    return Lease.of(row) if row else None


def claim_address(connection: Connection, site: str, address: str, delay: float) -> float:
    """0 if the request may go now, else the seconds until it is worth asking again."""
    require_unblocked(connection, site)
    now = time.time()
    row = {"ip": address, "latest": now, "next_at": now + delay}
    if not delay or connection.execute(_PUSH_ADDRESS, row).rowcount:
        return 0
    first = upsert(connection, addresses).on_conflict_do_nothing().returning(addresses.c.address)
    if connection.scalar(first, {"address": address, "next_at": now + delay}):
        return 0
    stored = select(addresses.c.next_at).where(addresses.c.address == address)
    return max(float(connection.execute(stored).scalar_one()) - now, 0.001)


def note_request(
    connection: Connection, entry: dict[str, Any], pacing: dict[str, Any], address_next_at: float
) -> None:
    """Log a request, and store when its site and its address may be asked again."""
    update_lease(connection, entry["run"], entry["site"], pacing)
    connection.execute(_LOG, entry)
    if address_next_at:
        row = {"ip": entry["address"], "latest": address_next_at, "next_at": address_next_at}
        connection.execute(_PUSH_ADDRESS, row)


def update_lease(connection: Connection, run: int, site: int, values: dict[str, Any]) -> None:
    connection.execute(_UPDATE_LEASED, {"site_id": site, "run": run, **values})


def release_all(connection: Connection, run: int, delay: float) -> None:
    """Free the sites of a run that is over. Its last request may have gone out just now."""
    pause = case((sites.c.pause > delay, sites.c.pause), else_=delay)
    rested = pause + time.time()
    next_at = case((sites.c.next_at > rested, sites.c.next_at), else_=rested)
    held = sites.c.leased_by == run
    connection.execute(update(sites).where(held).values(leased_by=None, next_at=next_at))
