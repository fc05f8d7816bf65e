"""`scrapy crawl catalog [-a topic=T]` reads the unread catalogs. Their sites become seeds."""

from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Any

from scrapy import Request

from crawler.expansion.catalogs import CatalogReader, finish_catalog, make_seeds, unread_catalogs
from crawler.frontier.membership import start_urls
from crawler.graph.links import batches
from crawler.jobs.runs import Run, start_run
from crawler.manners.contact import require_contact
from crawler.seeds.seeds import Catalog
from crawler.spiders.base import Download, GontSpider, request_of
from database.connect import open_database
from settings.load import Settings

_SEEDS_A_COMMIT = 100


class CatalogSpider(GontSpider):
    """The other spiders begin as this one, so a new catalog needs no command of its own."""

    name = "catalog"
    topic: str | None = None

    def __init__(self, *args: Any, **arguments: Any) -> None:
        super().__init__(*args, **arguments)
        self.catalogs: list[Catalog] = []
        """Those that this run has read."""

    @contextmanager
    def open_run(self, settings: Settings) -> Iterator[Run]:
        self.require_ready(settings)
        with start_run(settings, "catalog", self.topic) as run:
            yield run
            run.note = " ".join(catalog.summary for catalog in self.catalogs) or run.note

    def require_ready(self, settings: Settings) -> None:
        """Refuse an unknown topic, or a crawl of strangers' sites that names no contact."""
        with open_database(settings).connect() as connection:
            require_contact(settings.crawl, start_urls(connection, self.topic))

    async def start(self) -> AsyncIterator[Request]:
        most = self.job.settings.expand.catalog_pages
        unread = await self.job.run.sql.call(unread_catalogs, self.topic)
        readers = deque(CatalogReader(row, most) for row in unread)
        async for request in self.explore(readers, self.parse_catalog, self._finish):
            yield request

    async def parse_catalog(self, download: Download) -> AsyncIterator[Request]:
        meta = request_of(download).meta
        reader: CatalogReader = meta["group"]
        found = reader.take(meta["step"], await self.look(download, is_catalog=True))
        for seeds in batches(found.seeds, _SEEDS_A_COMMIT):
            await self.job.run.sql.call(make_seeds, reader.row.topic, seeds, found.listed_on)
        for step in found.steps:
            yield self.request_in(reader, step, self.parse_catalog)
        self.scheduler.release(reader)

    async def _finish(self, reader: CatalogReader) -> None:
        self.catalogs.append(await self.job.run.sql.call(finish_catalog, reader))
