"""Keys, checks, reports and webhooks. Times are seconds since 1970."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    String,
    Table,
    Text,
    UniqueConstraint,
    false,
    text,
)

from database.tables import metadata

_LIVE = text("revoked_at IS NULL")

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", String(100), nullable=False),
    Column("digest", String(64), nullable=False, unique=True),
    Column("role", String(10), nullable=False),
    # A JSON list of names.
    Column("collections", Text, nullable=False),
    Column("shows_text", Boolean, nullable=False),
    Column("webhook_secret", String(100), nullable=False),
    Column("created_at", Double, nullable=False),
    Column("revoked_at", Double),
    Index(None, "name", unique=True, sqlite_where=_LIVE, postgresql_where=_LIVE),
    sqlite_autoincrement=True,
)

checks = Table(
    "checks",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("api_key", ForeignKey("api_keys.id"), nullable=False),
    Column("status", String(10), nullable=False),
    Column("name", Text, nullable=False),
    Column("options", Text, nullable=False),
    Column("idempotency", String(64)),
    Column("fingerprint", String(64)),
    Column("bytes", BigInteger, nullable=False, default=0),
    Column("large", Boolean, nullable=False, default=False),
    Column("attempts", Integer, nullable=False, default=0),
    Column("holder", String(32)),
    # When it may be taken: after a pause, or once its holder's lease has run out.
    Column("due_at", Double, nullable=False, default=0),
    Column("created_at", Double, nullable=False),
    Column("finished_at", Double),
    Column("error", Text),
    Column("external_id", String(200)),
    Column("group", String(200)),
    # One of its reports is final, so it does not expire.
    Column("has_final", Boolean, nullable=False, server_default=false()),
    UniqueConstraint("api_key", "idempotency"),
    Index(None, "api_key", "external_id"),
    Index(None, "api_key", "group"),
    Index(None, "finished_at", "large", "created_at"),
    Index(None, "api_key", "created_at"),
)

uploads = Table(
    "uploads",
    metadata,
    Column("check_id", ForeignKey("checks.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("is_text", Boolean, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

reports = Table(
    "reports",
    metadata,
    Column("id", String(40), primary_key=True),
    Column("check_id", ForeignKey("checks.id", ondelete="CASCADE"), nullable=False),
    Column("position", Integer, nullable=False),
    Column("name", Text, nullable=False),
    Column("error", Text),
    Column("borrowed", Double),
    Column("cited", Double),
    Column("own", Double),
    Column("original", Double),
    # The paper's id in the index, if it was stored.
    Column("stored", BigInteger, index=True),
    Column("final_at", Double),
    Column("revision", Integer, nullable=False, default=0),
    # Both are JSON compressed with zstd.
    Column("report", LargeBinary),
    Column("document", LargeBinary),
    Index(None, "check_id", "position"),
)

# Apart from `reports`, whose rows are written anew at each edit.
report_pdfs = Table(
    "report_pdfs",
    metadata,
    Column("report", ForeignKey("reports.id", ondelete="CASCADE"), primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

webhooks = Table(
    "webhooks",
    metadata,
    Column("id", String(80), primary_key=True),
    Column("check_id", ForeignKey("checks.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("api_key", ForeignKey("api_keys.id"), nullable=False),
    Column("url", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("attempts", Integer, nullable=False, default=0),
    # Empty once it is delivered or given up.
    Column("due_at", Double, index=True),
    Column("last_result", Text),
)

# A signed-in browser's cookie or, with a report, a read-only link.
tokens = Table(
    "passes",
    metadata,
    Column("digest", String(64), primary_key=True),
    Column("api_key", ForeignKey("api_keys.id"), nullable=False),
    Column("report", ForeignKey("reports.id", ondelete="CASCADE"), index=True),
    Column("expires_at", Double, nullable=False, index=True),
    # Empty for a link that release 0.1.0 made.
    Column("created_at", Double),
    # Other students' names and words.
    Column("shows_papers", Boolean, nullable=False, server_default=false()),
)

submissions = Table(
    "submissions",
    metadata,
    Column("document", BigInteger, primary_key=True, autoincrement=False),
    Column("api_key", ForeignKey("api_keys.id"), nullable=False),
)

# The erasures of the index that have been carried over to the reports.
erasures = Table(
    "erasures",
    metadata,
    Column("document", BigInteger, primary_key=True, autoincrement=False),
    Column("at", Double, nullable=False, index=True),
    # A check that was running meanwhile asks for it to be done again.
    Column("asked", Integer, nullable=False),
    Column("done", Integer, nullable=False),
)

# The stored paper `later` matches the stored paper `document`.
news = Table(
    "news",
    metadata,
    Column("document", BigInteger, primary_key=True, autoincrement=False),
    Column("later", BigInteger, primary_key=True, autoincrement=False),
    Column("collection", Text, nullable=False),
    Column("at", Double, nullable=False, index=True),
)

# How many checks had a document among their sources. It outlasts their reports.
document_matches = Table(
    "document_matches",
    metadata,
    Column("document", BigInteger, primary_key=True, autoincrement=False),
    Column("checks", BigInteger, nullable=False),
)

partners = Table(
    "partners",
    metadata,
    Column("name", String(64), primary_key=True),
    Column("url", Text, nullable=False),
    Column("secret", Text, nullable=False),
    Column("collection", Text),
)
