"""A run's counts, kept in the same transactions as the pages that they count."""

import functools

from sqlalchemy import Connection, Executable

from database.connect import upsert
from database.tables.runs import run_counts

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


@functools.lru_cache(1)
def _add_counts(connection: Connection) -> Executable:
    new = upsert(connection, run_counts)
    sums = {name: run_counts.c[name] + new.excluded[name] for name in ("pages", "fetched")}
    return new.on_conflict_do_update(index_elements=list(run_counts.primary_key), set_=sums)
