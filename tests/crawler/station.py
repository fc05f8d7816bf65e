"""A data folder that may crawl loopback, driven in this process or through the command."""

import os
import uuid
from contextlib import ExitStack
from typing import ClassVar
from unittest import mock

import scrapy
from sqlalchemy import create_engine, make_url

from crawler.crawl import crawl
from crawler.frontier.membership import accept_site, ensure_topic
from crawler.jobs.budget import Budget
from crawler.middlewares.messages import answer_of, fetch_error
from crawler.reports.why import explain
from crawler.runner import run_spider
from database.connect import open_database, writing
from database.tables.frontier import urls
from indexer.access.opening import open_index
from settings.load import load_settings
from tests.command import Gont
from tests.crawler.web import LOOPBACK


class Fetching(scrapy.Spider):
    """A plain spider, which knows nothing of our manners."""

    name = "fetching"
    custom_settings: ClassVar = {"RETRY_ENABLED": False, "HTTPERROR_ALLOW_ALL": True}

    async def start(self):
        for place, url in enumerate(self.urls):
            yield scrapy.Request(url, errback=self.failed, meta={"place": place}, dont_filter=True)

    def parse(self, response):
        self.results[response.meta["place"]] = answer_of(response)

    def failed(self, failure):
        self.results[failure.request.meta["place"]] = fetch_error(failure.value) or failure.value


class Station(ExitStack):
    def __init__(self, folder, **settings):
        super().__init__()
        usual = {"CRAWL__DELAY": 0, "CRAWL__ALLOW_NETWORKS": LOOPBACK, "WORKERS": 1}
        if server := os.environ.get("TEST_DATABASE_URL"):
            usual["DATABASE__URL"] = self._new_database(server)
        self.gont = Gont(folder, **usual | settings)
        self.engine = open_database(self.settings)
        self.callback(self.engine.dispose)

    @property
    def settings(self):
        with mock.patch.dict(os.environ, self.gont.environment):
            return load_settings()

    def set(self, **crawl_settings):
        for name, value in crawl_settings.items():
            self.gont.settings[f"CRAWL__{name.upper()}"] = value

    def sql(self, function, *args):
        with writing(self.engine) as connection:
            return function(connection, *args)

    def execute(self, statement):
        with writing(self.engine) as connection:
            result = connection.execute(statement)
            return result.all() if result.returns_rows else result.rowcount

    def seed(self, *roots, topic="roofs"):
        number = self.sql(ensure_topic, topic)
        return [self.sql(accept_site, number, url) for url in roots]

    def crawl(self, topic=None, revisit=False, **budget):
        return crawl(self.settings, topic, Budget(**budget), revisit)

    def fetch(self, *wanted):
        """Ask for all at once in one run. Each gives an `Answer` or a `FetchError`."""
        spider = run_spider(Fetching, self.settings, urls=wanted, results={})
        return [spider.results[place] for place in range(len(wanted))]

    def why(self, url):
        return explain(self.settings, url)

    def documents(self):
        with open_index(self.settings) as index:
            version = index.version()
            ids = {n for row in self.execute(urls.select()) for n in index.documents_at(row.url)}
            found = index.documents(sorted(ids), version)
            assert len(found) == index.status().documents
            return found

    def _new_database(self, server):
        url = make_url(server).set(drivername="postgresql+psycopg")
        engine, name = create_engine(url, isolation_level="AUTOCOMMIT"), f"t{uuid.uuid4().hex}"
        self.callback(engine.dispose)
        connection = self.enter_context(engine.connect())
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        self.callback(connection.exec_driver_sql, f"DROP DATABASE {name} WITH (FORCE)")
        return url.set(database=name).render_as_string(hide_password=False)
