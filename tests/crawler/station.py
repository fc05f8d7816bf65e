"""A data folder that may crawl loopback, driven in this process or through the command."""

import asyncio
import os
import uuid
from contextlib import ExitStack
from unittest import mock

from sqlalchemy import create_engine, make_url

from crawler.frontier.membership import accept_site, ensure_topic
from crawler.jobs.budget import Budget
from crawler.jobs.crawl import crawl
from crawler.jobs.runs import start_run
from crawler.outcomes import FetchError
from crawler.reports.why import explain
from crawler.spiders.polite import run_job
from database.connect import open_database, writing
from database.tables.frontier import urls
from indexer.access.opening import open_index
from settings.load import load_settings
from tests.command import Gont
from tests.crawler.web import LOOPBACK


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

    def job(self, job):
        with start_run(self.settings, "test") as run:
            return run_job(run, job)

    def fetch(self, *wanted):
        """Ask for all at once in one run. Each gives an `Answer` or a `FetchError`."""

        async def one(fetcher, url):
            try:
                return await fetcher.get(url)
            except FetchError as error:
                return error

        async def job(fetcher):
            return await asyncio.gather(*(one(fetcher, url) for url in wanted))

        return self.job(job)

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
