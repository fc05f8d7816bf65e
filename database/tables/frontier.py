"""Every URL that is known, and what became of it. Times are seconds since 1970."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    String,
    Table,
    Text,
    text,
)

from database.tables import metadata


def _index_where_set(*columns: str) -> Index:
    is_set = text(f"{columns[-1]} IS NOT NULL")
    return Index(None, *columns, sqlite_where=is_set, postgresql_where=is_set)


shapes = Table(
    "shapes",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("site", Integer, nullable=False),
    Column("shape", Text, nullable=False),
    # That of the best queued URL of this shape, and null when none is queued.
    Column("rank", Double),
    Column("worth", Double, nullable=False, default=0.5),
    Column("fruitful", Integer, nullable=False, default=0),
    Column("barren", Integer, nullable=False, default=0),
    Column("cut_at", Double),
    Index(None, "site", "rank"),
    _index_where_set("cut_at"),
)

urls = Table(
    "urls",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("url", Text, nullable=False),
    Column("site", Integer, nullable=False),
    Column("shape", BigInteger, nullable=False),
    Column("state", String(10), nullable=False),
    Column("priority", Double, nullable=False),
    Column("taken_by", Integer),
    Column("due_at", Double),
    # How it was found.
    Column("found_at", Double, nullable=False),
    Column("via", String(20), nullable=False),
    Column("referrer", BigInteger),
    Column("anchor", Text, nullable=False),
    Column("depth", Integer, nullable=False),
    Column("redirects", Integer, nullable=False),
    Column("vouched", Boolean, nullable=False),
    # The ids of the last few shapes on the route here, which share the credit for new text.
    Column("lineage", Text, nullable=False),
    Column("modified_at", Double),
    # Title, author, date and work in JSON, and the URL whose page gave them.
    Column("metadata", Text),
    Column("metadata_from", BigInteger),
    # The last visit.
    Column("visited_at", Double),
    Column("seen_at", Double),
    Column("failures", Integer, nullable=False, server_default="0"),
    Column("outcome", String(20)),
    Column("reason", String(40)),
    Column("detail", Text),
    Column("topic_score", Double),
    Column("document", BigInteger),
    Column("vanished", Boolean),
    # Equal for pages with the same text.
    Column("gist", BigInteger),
    # For the next visit.
    Column("revisit_seconds", Double),
    Column("digest", BigInteger),
    Column("etag", Text),
    Column("last_modified", Text),
    # For the first page of an OAI-PMH harvest: when the last whole harvest began.
    Column("harvested_at", Double),
    Index(None, "shape", "state", "priority"),
    _index_where_set("taken_by"),
    _index_where_set("due_at"),
    _index_where_set("site", "gist"),
)
