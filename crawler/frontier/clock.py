"""Undoing what a clock that ran ahead has stored. No site should rest for a year because of it."""

import time

from sqlalchemy import Connection, func, select, update

from database.tables.frontier import shapes, urls
from database.tables.runs import runs
from database.tables.sites import addresses, sites
from database.tables.topics import catalogs, samplings

TOLERANCE_SECONDS = 600
"""The clocks of a cluster's machines may differ by this much."""


def mend_future_times(connection: Connection) -> None:
    """What is said to have happened in the future is taken to have happened now."""
    now = time.time()
    future = now + TOLERANCE_SECONDS
    latest = select(func.max(sites.c.last_at)), select(func.max(runs.c.started_at))
    if all((connection.scalar(moment) or 0) <= future for moment in latest):
        return
    ahead = sites.c.last_at - now
    rested = {"last_at": now, "next_at": sites.c.next_at - ahead}
    visited = {"visited_at": now, "due_at": urls.c.due_at - (urls.c.visited_at - now)}
    for column, values in (
        (sites.c.last_at, rested),
        (sites.c.trouble_at, {}),
        (addresses.c.next_at, {}),
        (urls.c.visited_at, visited),
        (urls.c.seen_at, {}),
        (urls.c.modified_at, {}),
        (shapes.c.cut_at, {}),
        (samplings.c.sampled_at, {}),
        (catalogs.c.read_at, {}),
        (
            runs.c.started_at,
            {
                "started_at": now,
                "alive_until": now,
                "ended_at": runs.c.ended_at - runs.c.started_at + now,
            },
        ),
    ):
        change = update(column.table).where(column > future)
        connection.execute(change.values(values or {column.name: now}))
