"""A run's counts, kept in the same transactions as the pages that they count."""

import functools
from collections.abc import Sequence

from sqlalchemy import Connection, Executable

from base.urls import hash_id
from crawler.outcomes import Outcome
from database.connect import upsert
from database.tables.runs import run_counts, run_urls

RETRYING = "retrying"
"""Beside the outcomes: the failed pages that will be tried again."""


def count(
    connection: Connection,
    run: int,
    site: int,
    outcome: str,
    reason: str | None,
    trap: str = "",
    pages: int = 1,
    fetched: int = 0,
) -> None:
    row = {"run": run, "site": site, "outcome": outcome, "reason": reason or "", "trap": trap}
    connection.execute(_add_counts(connection), row | {"pages": pages, "fetched": fetched})


def list_url(
    connection: Connection,
    run: int,
    site: int,
    url: str,
    outcome: str,
    reason: str | None,
    fetched: bool = False,
    links: int = 0,
) -> None:
    """Note a URL's last outcome in a run or, with `links`, how many were dropped from its page."""
    row = {"run": run, "id": hash_id(f"{reason} {url}" if links else url), "site": site, "url": url}
    row |= {"outcome": outcome, "reason": reason or "", "fetched": fetched, "links": links}
    connection.execute(_add_url(connection), row)


def list_skipped(
    connection: Connection, run: int, site: int, skipped: Sequence[str], reason: str
) -> None:
    """Note the URLs that have left the queue without a request."""
    same = {"run": run, "site": site, "outcome": Outcome.SKIPPED, "reason": reason}
    same |= {"fetched": False, "links": 0}
    if rows := [same | {"id": hash_id(url), "url": url} for url in skipped]:
        connection.execute(_add_url(connection), rows)


@functools.lru_cache(1)
def _add_url(connection: Connection) -> Executable:
    new = upsert(connection, run_urls)
    last = {name: new.excluded[name] for name in ("outcome", "reason", "fetched", "links")}
    return new.on_conflict_do_update(index_elements=["run", "id"], set_=last)


@functools.lru_cache(1)
def _add_counts(connection: Connection) -> Executable:
    new = upsert(connection, run_counts)
    sums = {name: run_counts.c[name] + new.excluded[name] for name in ("pages", "fetched")}
    return new.on_conflict_do_update(index_elements=list(run_counts.primary_key), set_=sums)
