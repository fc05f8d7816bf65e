"""All changes since release 0.1.0."""

import json
from collections import Counter
from typing import Any

import sqlalchemy as sa
import zstandard
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _labels_and_final_reports()
    _news()
    _erasures()
    _library()
    _works_and_bounds()
    _lasting_decisions()
    _jobs()


def _labels_and_final_reports() -> None:
    op.add_column("checks", sa.Column("external_id", sa.String(200)))
    op.add_column("checks", sa.Column("group", sa.String(200)))
    op.add_column(
        "checks", sa.Column("has_final", sa.Boolean, nullable=False, server_default=sa.false())
    )
    for name in ("external_id", "group"):
        op.create_index(f"ix_checks_api_key_{name}", "checks", ["api_key", name])
    for name in ("cited", "own", "original", "final_at"):
        op.add_column("reports", sa.Column(name, sa.Double))
    op.add_column("reports", sa.Column("stored", sa.BigInteger))
    op.create_index("ix_reports_stored", "reports", ["stored"])

    connection = op.get_bind()
    reports = sa.Table("reports", sa.MetaData(), autoload_with=connection)
    for number in connection.scalars(
        sa.select(reports.c.id).where(reports.c.error.is_(None))
    ).all():
        this = reports.c.id == number
        packed = connection.execute(sa.select(reports.c.report).where(this)).scalar_one()
        report = json.loads(zstandard.decompress(packed))
        shares = {name: report[name] for name in ("cited", "own", "original")}
        connection.execute(reports.update().where(this).values(**shares, stored=report["document"]))


def _erasures() -> None:
    op.create_table(
        "erasures",
        sa.Column("document", sa.BigInteger, autoincrement=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("asked", sa.Integer, nullable=False),
        sa.Column("done", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("document", name="pk_erasures"),
    )
    op.create_index("ix_erasures_at", "erasures", ["at"])
    op.add_column(
        "passes", sa.Column("shows_papers", sa.Boolean, nullable=False, server_default=sa.false())
    )


def _library() -> None:
    op.add_column("passes", sa.Column("created_at", sa.Double))
    matches = op.create_table(
        "document_matches",
        sa.Column("document", sa.BigInteger, autoincrement=False),
        sa.Column("checks", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("document", name="pk_document_matches"),
    )
    connection, counts = op.get_bind(), Counter[int]()
    one = sa.text("SELECT report FROM reports WHERE id = :id")
    for number in connection.scalars(sa.text("SELECT id FROM reports WHERE error IS NULL")).all():
        report = json.loads(zstandard.decompress(connection.scalar(one, {"id": number})))
        counts.update({each["id"] for each in report["sources"] if isinstance(each["id"], int)})
    op.bulk_insert(matches, [{"document": number, "checks": n} for number, n in counts.items()])


def _news() -> None:
    op.create_table(
        "news",
        sa.Column("document", sa.BigInteger, autoincrement=False),
        sa.Column("later", sa.BigInteger, autoincrement=False),
        sa.Column("collection", sa.Text, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("document", "later", name="pk_news"),
    )
    op.create_index("ix_news_at", "news", ["at"])
    # A check may now have several webhooks.
    op.add_column("webhooks", sa.Column("id", sa.String(80)))
    op.execute("UPDATE webhooks SET id = check_id")
    with op.batch_alter_table("webhooks") as webhooks:
        webhooks.alter_column("id", nullable=False)
        webhooks.drop_constraint("pk_webhooks", type_="primary")
        webhooks.create_primary_key("pk_webhooks", ["id"])
        webhooks.create_index("ix_webhooks_check_id", ["check_id"])


def _works_and_bounds() -> None:
    op.add_column("seed_urls", sa.Column("folder", sa.Text))
    op.create_index("ix_seed_urls_site", "seed_urls", ["site"])
    for name in ("include", "exclude"):
        op.add_column("topic_sites", sa.Column(name, sa.JSON, server_default="[]", nullable=False))
    for name in ("judged", "judged_good"):
        op.add_column("sites", sa.Column(name, sa.Double, server_default="0", nullable=False))
    op.add_column("urls", sa.Column("metadata", sa.Text))
    op.add_column("urls", sa.Column("metadata_from", sa.BigInteger))
    op.add_column("urls", sa.Column("harvested_at", sa.Double))
    # The next visit must read each page whole, to learn its author, its date and its work.
    op.execute(
        "UPDATE urls SET digest = NULL, etag = NULL, last_modified = NULL WHERE digest IS NOT NULL"
    )


def _lasting_decisions() -> None:
    op.add_column("topics", sa.Column("retired_at", sa.Double))
    op.add_column("topic_sites", sa.Column("before", sa.JSON))
    for name in ("added", "added_characters"):
        op.add_column(
            "topic_sites", sa.Column(name, sa.BigInteger, server_default="0", nullable=False)
        )
        # Which topic wanted a document was not recorded.
        of_site = f"SELECT sites.{name} FROM sites WHERE sites.id = topic_sites.site"
        op.execute(f"UPDATE topic_sites SET {name} = ({of_site}) WHERE status = 'accepted'")
    op.create_table(
        "removed_seeds",
        sa.Column("topic", sa.Integer, sa.ForeignKey("topics.id")),
        sa.Column("site", sa.Integer, sa.ForeignKey("sites.id")),
        sa.PrimaryKeyConstraint("topic", "site", name="pk_removed_seeds"),
    )


def _jobs() -> None:
    op.add_column("runs", sa.Column("job", sa.Integer))
    op.create_index("ix_runs_job", "runs", ["job"])
    op.add_column(
        "runs", sa.Column("stop_asked", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.create_table(
        "run_urls",
        sa.Column("run", sa.Integer, sa.ForeignKey("runs.id", ondelete="CASCADE")),
        sa.Column("id", sa.BigInteger, autoincrement=False),
        sa.Column("site", sa.Integer, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("outcome", sa.String(20), nullable=False),
        sa.Column("reason", sa.String(40), nullable=False),
        sa.Column("fetched", sa.Boolean, nullable=False),
        sa.Column("links", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("run", "id", name="pk_run_urls"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.Integer),
        sa.Column(
            "topic", sa.Integer, sa.ForeignKey("topics.id", ondelete="CASCADE"), nullable=False
        ),
        sa.Column("schedule", sa.Integer),
        sa.Column("expand", sa.Boolean, nullable=False),
        sa.Column("crawl", sa.Boolean, nullable=False),
        *_budget_columns(),
        sa.Column("asked_at", sa.Double, nullable=False),
        sa.Column("holder", sa.String(32)),
        sa.Column("held_until", sa.Double, nullable=False),
        sa.Column("stop_asked", sa.Boolean, nullable=False),
        sa.Column("ended_at", sa.Double),
        sa.Column("error", sa.String(40)),
        sa.Column("result", sa.Text),
        sa.PrimaryKeyConstraint("id", name="pk_jobs"),
        sqlite_autoincrement=True,
    )
    for name in ("topic", "ended_at"):
        op.create_index(f"ix_jobs_{name}", "jobs", [name])
    op.create_table(
        "curator_limits",
        sa.Column("id", sa.Integer, autoincrement=False),
        *_budget_columns(),
        sa.PrimaryKeyConstraint("id", name="pk_curator_limits"),
    )
    # A schedule whose run was cut short is due again.
    op.execute("UPDATE schedules SET next_at = last_at WHERE holder IS NOT NULL")
    for name in ("holder", "held_until"):
        op.drop_column("schedules", name)


def _budget_columns() -> list[sa.Column[Any]]:
    return [
        sa.Column("max_pages", sa.BigInteger),
        sa.Column("max_seconds", sa.Double),
        sa.Column("max_bytes", sa.BigInteger),
    ]
