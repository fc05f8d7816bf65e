"""Sites and how to behave towards them. Times are seconds since 1970."""

from sqlalchemy import (
    BigInteger,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    String,
    Table,
    Text,
    text,
)

from database.tables import metadata

NAME = String(270)
"""A host without `www.`, with its port if that is not the default."""

sites = Table(
    "sites",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", NAME, nullable=False, unique=True),
    Column("root", Text, nullable=False),
    # Pacing. One run at a time holds the lease, and only the holder sends requests.
    Column("leased_by", Integer),
    Column("leased_at", Double, nullable=False, default=0),
    Column("last_at", Double, nullable=False, default=0),
    Column("next_at", Double, nullable=False, default=0),
    Column("pause", Double, nullable=False, default=0),
    Column("failures", Integer, nullable=False, default=0),
    # Runs up to this one leave the site to a later run.
    Column("skipped_through", Integer, nullable=False, default=0),
    Column("trouble", String(40)),
    Column("trouble_detail", Text),
    Column("trouble_at", Double),
    # Focus. `rank` is that of the best queued URL, and null when none is queued.
    Column("rank", Double, index=True),
    Column("worth", Double, nullable=False, default=0.5),
    Column("barren", Integer, nullable=False, default=0),
    Column("fetched", BigInteger, nullable=False, default=0),
    Column("added", BigInteger, nullable=False, default=0),
    Column("added_characters", BigInteger, nullable=False, default=0),
    # How many of its latest pages were judged, and how many of those looked good.
    Column("judged", Double, nullable=False, server_default="0"),
    Column("judged_good", Double, nullable=False, server_default="0"),
    Index(
        None,
        "leased_by",
        sqlite_where=text("leased_by IS NOT NULL"),
        postgresql_where=text("leased_by IS NOT NULL"),
    ),
)

addresses = Table(
    "addresses",
    metadata,
    Column("address", String(64), primary_key=True),
    Column("next_at", Double, nullable=False),
)

robots_files = Table(
    "robots_files",
    metadata,
    Column("origin", String(290), primary_key=True),
    Column("site", ForeignKey("sites.id"), nullable=False, index=True),
    Column("body", LargeBinary, nullable=False),
    Column("fetched_at", Double, nullable=False),
)

blocks = Table(
    "blocks",
    metadata,
    Column("name", NAME, primary_key=True),
    Column("reason", Text, nullable=False),
    Column("blocked_at", Double, nullable=False),
)

site_links = Table(
    "site_links",
    metadata,
    # Names, not ids: most targets are never visited.
    Column("source", NAME, primary_key=True),
    Column("target", NAME, primary_key=True, index=True),
    Column("pages", Integer, nullable=False),
    # The first such link that was seen.
    Column("page", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("anchor", Text, nullable=False),
)
