"""Runs, what they asked of whom, and when they start. Times are seconds since 1970."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    String,
    Table,
    Text,
    false,
)

from database.tables import metadata

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("kind", String(20), nullable=False),
    Column("topic", String(200)),
    Column("agent", Text, nullable=False),
    Column("machine", Text, nullable=False),
    Column("lock_file", Text, nullable=False),
    Column("started_at", Double, nullable=False),
    Column("alive_until", Double, nullable=False),
    Column("ended_at", Double, index=True),
    Column("ending", String(20)),
    Column("note", Text),
    Column("bytes", BigInteger, nullable=False, default=0),
    Column("job", Integer, index=True),
    Column("stop_asked", Boolean, nullable=False, server_default=false()),
    sqlite_autoincrement=True,
)

run_counts = Table(
    "run_counts",
    metadata,
    Column("run", ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("site", Integer, primary_key=True),
    Column("outcome", String(20), primary_key=True),
    Column("reason", String(40), primary_key=True),
    Column("trap", String(200), primary_key=True),
    Column("pages", BigInteger, nullable=False),
    Column("fetched", BigInteger, nullable=False),
)

# The URLs behind the counts.
run_urls = Table(
    "run_urls",
    metadata,
    Column("run", ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("site", Integer, nullable=False),
    Column("url", Text, nullable=False),
    Column("outcome", String(20), nullable=False),
    Column("reason", String(40), nullable=False),
    Column("fetched", Boolean, nullable=False),
    # If not 0, the row stands for this many links that were dropped as the page was read.
    Column("links", Integer, nullable=False),
    sqlite_with_rowid=False,
)

request_log = Table(
    "request_log",
    metadata,
    Column("site", Integer, nullable=False),
    Column("at", Double, nullable=False, index=True),
    Column("run", Integer, nullable=False),
    Column("url", Text, nullable=False),
    Column("address", String(64), nullable=False),
    Column("status", Integer),
    Column("error", String(40)),
    Column("bytes", BigInteger, nullable=False),
    Column("seconds", Double, nullable=False),
    Index(None, "site", "at"),
)

schedules = Table(
    "schedules",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("topic", ForeignKey("topics.id", ondelete="CASCADE"), nullable=False),
    Column("cron", Text, nullable=False),
    Column("zone", Text, nullable=False),
    Column("expand", Boolean, nullable=False),
    Column("max_pages", BigInteger),
    Column("max_seconds", Double),
    Column("max_bytes", BigInteger),
    Column("next_at", Double, nullable=False),
    Column("last_at", Double),
    Column("last_result", Text),
    sqlite_autoincrement=True,
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("topic", ForeignKey("topics.id", ondelete="CASCADE"), nullable=False, index=True),
    # Null if a curator asked for it.
    Column("schedule", Integer),
    Column("expand", Boolean, nullable=False),
    Column("crawl", Boolean, nullable=False),
    Column("max_pages", BigInteger),
    Column("max_seconds", Double),
    Column("max_bytes", BigInteger),
    Column("asked_at", Double, nullable=False),
    # The server that is running it, which renews the time.
    Column("holder", String(32)),
    Column("held_until", Double, nullable=False, default=0),
    Column("stop_asked", Boolean, nullable=False, default=False),
    Column("ended_at", Double, index=True),
    Column("error", String(40)),
    Column("result", Text),
    sqlite_autoincrement=True,
)

# One row, once the operator has set them.
curator_limits = Table(
    "curator_limits",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("max_pages", BigInteger),
    Column("max_seconds", Double),
    Column("max_bytes", BigInteger),
)
