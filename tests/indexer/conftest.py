import pytest

from indexer.access.opening import open_index
from settings.load import load_settings


@pytest.fixture
def small_segments(monkeypatch, index_place):
    """Settings under which a few documents make runs and merges."""
    monkeypatch.setenv("GONT_INDEX__TAIL_POSTINGS", "500")
    monkeypatch.setenv("GONT_INDEX__MERGE_WIDTH", "3")
    return load_settings()


@pytest.fixture
def index_place(own_data_folder):
    """Where the index is kept: the data folder, unless the cluster's tests say otherwise."""


@pytest.fixture
def index(small_segments):
    with open_index(small_segments) as opened:
        yield opened
