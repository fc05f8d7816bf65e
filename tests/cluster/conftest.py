from dataclasses import dataclass

import pytest

from settings.load import load_settings
from tests.cluster.servers import Kvrocks, running
from tests.command import Gont
from tests.durability.conftest import corpus  # noqa: F401
from tests.indexer.conftest import index, small_segments  # noqa: F401


@dataclass
class Cluster:
    kvrocks: Kvrocks
    database_url: str
    folder: object

    def machine(self, name, **settings):
        """The `gont` command on another machine: a data folder of its own."""
        urls = {"INDEX__URL": self.kvrocks.url, "DATABASE__URL": self.database_url}
        return Gont(self.folder / name, **{**urls, "WORKERS": 1, **settings})

    def settings(self, name):
        """The same within this process, for a test that uses `index_place`."""
        return load_settings(self.folder / name)


@pytest.fixture(scope="session")
def servers():
    with running() as started:
        yield started


@pytest.fixture
def cluster(servers, tmp_path):
    postgres, kvrocks = servers
    kvrocks.empty()
    return Cluster(kvrocks, postgres.new_database(), tmp_path)


@pytest.fixture
def index_place(own_data_folder, cluster, monkeypatch):
    monkeypatch.setenv("GONT_INDEX__URL", cluster.kvrocks.url)
    monkeypatch.setenv("GONT_DATABASE__URL", cluster.database_url)
