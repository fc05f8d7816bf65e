"""How often checks matched each site. It tells a curator which sites people copy from."""

import logging
from collections import Counter
from collections.abc import Iterable

from sqlalchemy.exc import SQLAlchemyError

from base.errors import GontError
from base.urls import absolute_url, site_of
from database.connect import open_database, upsert, writing
from database.tables.topics import site_matches
from settings.load import Settings


def note_matches(settings: Settings, reports: Iterable[Iterable[str]]) -> None:
    """`reports` has the URLs of each report's sources. A failure here fails no check."""
    counts: Counter[str] = Counter()
    for urls in reports:
        counts.update({site_of(url) for url in map(absolute_url, urls) if url})
    if not counts:
        return
    try:
        with writing(open_database(settings)) as connection:
            new = upsert(connection, site_matches)
            more = {"checks": site_matches.c.checks + new.excluded.checks}
            rows = [{"name": name, "checks": count} for name, count in sorted(counts.items())]
            connection.execute(new.on_conflict_do_update(index_elements=["name"], set_=more), rows)
    except (SQLAlchemyError, GontError) as error:
        logging.getLogger(__name__).warning("The matched sites were not counted: %s", error)
