import pytest

from tests.command import Gont
from tests.durability.faults import SMALL_SEGMENTS
from tests.indexer.conftest import index_place, small_segments  # noqa: F401
from tests.indexer.texts import text, write_corpus


@pytest.fixture
def gont(tmp_path):
    return Gont(tmp_path / "data", **SMALL_SEGMENTS)


@pytest.fixture
def corpus(tmp_path):
    """A function that writes the texts with these seeds, each named by its seed."""

    def write(seeds):
        texts = {f"text-{seed}": text(seed) for seed in seeds}
        return write_corpus(tmp_path / f"corpus-{min(seeds)}.jsonl", texts)

    return write
