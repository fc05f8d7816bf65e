"""How many checks have matched each document, and each site."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Engine, select
from sqlalchemy.exc import SQLAlchemyError

from base.errors import GontError
from crawler.topics.matches import note_matches
from database.connect import open_database, upsert, writing
from database.tables.service import document_matches
from search.report.model import Source
from settings.load import Settings


class Matched(NamedTuple):
    """By one check."""

    urls: list[str]
    documents: set[int]

    @classmethod
    def among(cls, sources: Sequence[Source]) -> "Matched":
        own = [source for source in sources if isinstance(source.id, int)]
        pages = {match.document or int(source.id) for source in own for match in source.matches}
        urls = [url for source in sources for url in source.urls]
        return cls(urls, pages.union(int(source.id) for source in own))


def count_matches(settings: Settings, checks: Iterable[Matched]) -> None:
    """A failure here fails no check."""
    checks = list(checks)
    note_matches(settings, [each.urls for each in checks])
    if not (counts := Counter(number for each in checks for number in each.documents)):
        return
    try:
        with writing(open_database(settings)) as connection:
            new = upsert(connection, document_matches)
            more = {"checks": document_matches.c.checks + new.excluded.checks}
            rows = [{"document": number, "checks": n} for number, n in sorted(counts.items())]
            adding = new.on_conflict_do_update(index_elements=["document"], set_=more)
            connection.execute(adding, rows)
    except (SQLAlchemyError, GontError) as error:
        logging.getLogger(__name__).warning("The matched documents were not counted: %s", error)


def checks_matching(engine: Engine, document: int) -> int:
    with engine.connect() as connection:
        query = select(document_matches.c.checks).filter_by(document=document)
        return connection.scalar(query) or 0
