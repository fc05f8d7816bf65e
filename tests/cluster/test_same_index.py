"""The store's and the index's own tests, on Kvrocks."""

from contextlib import closing

import pytest

from database.connect import make_engine
from indexer.access.cluster.election import witness_in
from indexer.stores.kvrocks import KvrocksStore
from tests.durability.test_findable import *  # noqa: F403
from tests.indexer.test_erasing import *  # noqa: F403
from tests.indexer.test_gate import *  # noqa: F403
from tests.indexer.test_library import *  # noqa: F403
from tests.indexer.test_places import *  # noqa: F403
from tests.indexer.test_postings import *  # noqa: F403
from tests.indexer.test_store import *  # noqa: F403


@pytest.fixture
def store(cluster):
    witness = witness_in(make_engine(cluster.database_url))
    with closing(KvrocksStore(cluster.kvrocks.url, witness)) as opened:
        opened.raise_fence()
        yield opened
