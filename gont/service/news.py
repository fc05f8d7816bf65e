"""Tells the report of a stored paper that a later paper matches it."""

import time

from sqlalchemy import Connection, Engine, select

from base.times import spell_time
from database.connect import upsert
from database.tables.service import checks, news, reports
from gont.service.keys import Key, live_key
from gont.service.model import CheckReport, News, Result, options_of
from gont.service.webhooks import announce


def spread_news(connection: Connection, result: Result, collection: str) -> None:
    """It is noted by document, so it also reaches a report that is still being made."""
    later = {"later": result.stored, "collection": collection, "at": time.time()}
    rows = [later | {"document": number} for number in result.matched_papers]
    connection.execute(upsert(connection, news).on_conflict_do_nothing(), rows)
    earlier = select(reports.c.id, reports.c.check_id, checks.c.api_key, checks.c.options).join(
        checks
    )
    is_open = reports.c.stored.in_(result.matched_papers), reports.c.final_at.is_(None)
    for row in connection.execute(earlier.where(*is_open)).all():
        order = options_of(row.options)
        if order.webhook and (key := live_key(connection, row.api_key)) and key.sees(collection):
            event = {"type": "report.news", "id": row.id, "location": f"/v1/reports/{row.id}"}
            number = f"{row.id}-news-{result.stored}"
            announce(
                connection, number, row.check_id, key.id, order, event | {"document": result.stored}
            )


def news_of(engine: Engine, key: Key, report: CheckReport) -> list[News]:
    """The papers that came after its last search, in collections that its key was given."""
    if report.document is None or report.final_at:
        return []
    searched = max(int(report.index_version or 0), report.document)
    query = select(news).where(news.c.document == report.document, news.c.later > searched)
    with engine.connect() as connection:
        rows = connection.execute(query.order_by(news.c.later))
        return [News(row.later, spell_time(row.at)) for row in rows if key.sees(row.collection)]
