"""Harvesting a repository over OAI-PMH: the first time whole, then only what has changed."""

import re
import time

from sqlalchemy import Connection, update

from base.times import spell_time
from base.urls import url_id
from database.tables.frontier import urls

OVERLAP_SECONDS = 86400
"""A repository's clock and time zone are not ours, so a harvest starts a day before the last."""
_ENDPOINT = re.compile(r"/(oai2?|oai-?pmh|oai/request|oai2?\.(php|cgi))/?$", re.I)


def is_oai_endpoint(url: str) -> bool:
    return _ENDPOINT.search(url) is not None


def records_url(endpoint: str, arguments: str = "metadataPrefix=oai_dc") -> str:
    """A page of a repository's records; by default the first."""
    return f"{endpoint.partition('?')[0]}?verb=ListRecords&{arguments}"


def is_harvest(url: str) -> bool:
    return "verb=ListRecords" in url


def is_resumption(url: str) -> bool:
    return "resumptionToken=" in url


def since_last_harvest(url: str, harvested_at: float | None) -> str:
    """What to ask for in place of a harvest's first page."""
    if harvested_at is None or harvested_at > time.time() or "from=" in url:
        return url
    return f"{url}&from={spell_time(harvested_at - OVERLAP_SECONDS)[:10]}"


def note_end(connection: Connection, url: str) -> None:
    """The harvest that this page belongs to is whole. Call it after recording the page."""
    first = url_id(records_url(url) if is_resumption(url) else url)
    connection.execute(update(urls).filter_by(id=first).values(harvested_at=urls.c.visited_at))
