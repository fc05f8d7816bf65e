"""Topics, their sites and catalogs, and what is known for judging them."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    String,
    Table,
    Text,
    select,
)

from database.tables import metadata
from database.tables.sites import NAME

topics = Table(
    "topics",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", String(200), nullable=False, unique=True),
    Column("created_at", Double, nullable=False),
    # Lists of strings. Without genres or languages, those of the settings hold.
    Column("keywords", JSON, nullable=False, default=[]),
    Column("negative_keywords", JSON, nullable=False, default=[]),
    Column("genres", JSON, nullable=False, default=[]),
    Column("languages", JSON, nullable=False, default=[]),
    # What was last learnt, and a hash of what it was learnt from.
    Column("model", LargeBinary),
    Column("basis", String(16), nullable=False, default=""),
    Column("retired_at", Double),
)


def is_active(topic: ColumnElement[int]) -> ColumnElement[bool]:
    retired = select(topics.c.id).where(topics.c.retired_at.is_not(None))
    return topic.not_in(retired.correlate(None))


topic_sites = Table(
    "topic_sites",
    metadata,
    Column("topic", ForeignKey("topics.id"), primary_key=True),
    Column("site", ForeignKey("sites.id"), primary_key=True, index=True),
    Column("status", String(20), nullable=False),
    Column("reason", String(20), nullable=False),
    Column("seed", Boolean, nullable=False),
    Column("url", Text, nullable=False),
    Column("added_at", Double, nullable=False),
    Column("decided_at", Double),
    # The columns that the last decision changed, as they were. Empty if it made the row.
    Column("before", JSON(none_as_null=True)),
    # The documents that the site has given, and that this topic wanted.
    Column("added", BigInteger, nullable=False, server_default="0"),
    Column("added_characters", BigInteger, nullable=False, server_default="0"),
    # Patterns for the addresses that are crawled, and for those that are not.
    Column("include", JSON, nullable=False, server_default="[]"),
    Column("exclude", JSON, nullable=False, server_default="[]"),
    # The catalog page that listed it.
    Column("listed_on", Text),
    # As last scored: by its pages alone, and with its neighbours' say.
    Column("content_score", Double),
    Column("score", Double),
    Column("in_community", Boolean, nullable=False, default=False),
    Column("keywords", JSON, nullable=False, default=[]),
    Column("pages", JSON, nullable=False, default=[]),
)

seed_urls = Table(
    "seed_urls",
    metadata,
    Column("topic", ForeignKey("topics.id"), primary_key=True),
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("site", ForeignKey("sites.id"), nullable=False, index=True),
    Column("url", Text, nullable=False),
    # The path of the folder that is crawled. If null, the URL decides.
    Column("folder", Text),
)

# No catalog makes these sites seeds again.
removed_seeds = Table(
    "removed_seeds",
    metadata,
    Column("topic", ForeignKey("topics.id"), primary_key=True),
    Column("site", ForeignKey("sites.id"), primary_key=True),
)

catalogs = Table(
    "catalogs",
    metadata,
    Column("topic", ForeignKey("topics.id"), primary_key=True),
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("url", Text, nullable=False),
    # Null until it has been read to the end.
    Column("read_at", Double),
    Column("tries", Integer, nullable=False, default=0),
    Column("listed", Integer, nullable=False, default=0),
    Column("trouble", Text),
)

# The last time that an expansion visited a site, for whichever topic.
samplings = Table(
    "samplings",
    metadata,
    Column("site", ForeignKey("sites.id"), primary_key=True),
    Column("sampled_at", Double, nullable=False),
    # Why no text was read. The pages of an earlier visit are then kept.
    Column("trouble", Text),
)

sample_pages = Table(
    "sample_pages",
    metadata,
    Column("site", ForeignKey("sites.id"), primary_key=True),
    Column("place", Integer, primary_key=True, autoincrement=False),
    Column("url", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("link_density", Double, nullable=False),
)

imported_links = Table(
    "imported_links",
    metadata,
    Column("source", NAME, primary_key=True),
    Column("target", NAME, primary_key=True, index=True),
)

site_matches = Table(
    "site_matches",
    metadata,
    Column("name", NAME, primary_key=True),
    Column("checks", BigInteger, nullable=False),
)
