from contextlib import closing

import pytest

from indexer.stores.leveldb import LevelStore
from indexer.stores.store import Space, segment_space


@pytest.fixture
def store(tmp_path):
    with closing(LevelStore(tmp_path / "store")) as opened:
        yield opened


def test_reads_give_each_key_its_value_in_order(store):
    items = [(number.to_bytes(8), bytes([number % 256]) * (number % 700)) for number in range(3000)]
    store.write(Space.SEGMENTS, items)
    store.reopen()
    keys = [b"absent", *(key for key, _ in reversed(items))]
    assert store.read(Space.SEGMENTS, keys) == [None, *(value for _, value in reversed(items))]
    assert store.read(Space.SEGMENTS, []) == []


def test_spaces_are_apart_and_runs_can_be_dropped(store):
    def held():
        return [store.read(space, [key])[0] for space, key in keys.items()]

    keys = {
        Space.LOG: b"a",
        Space.SEGMENTS: b"a",
        segment_space(1): b"one",
        segment_space(12): b"twelve",
    }
    for space, key in keys.items():
        store.write(space, [(key, space.encode())])
    store.drop(segment_space(1), [[b"one"]])
    assert held() == [b"log", b"runs", None, b"runs/12"]
    store.clear_segments()
    assert held() == [b"log", None, None, None]


def test_the_witness_outlives_reopening(store):
    assert store.witness() == 0
    store.witness(41)
    store.reopen()
    assert store.witness() == 41
