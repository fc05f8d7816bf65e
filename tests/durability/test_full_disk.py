import os
import subprocess
from contextlib import closing

import pytest

from base.errors import GontError
from gont.actions.verify import faults_in
from indexer.access.opening import open_index
from indexer.stores.leveldb import LevelStore
from indexer.stores.store import Space
from settings.load import load_settings
from tests.command import Gont
from tests.indexer.model import finds
from tests.indexer.texts import submission, text

pytestmark = pytest.mark.slow


@pytest.fixture
def disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", folder]).returncode:
        pytest.skip("mounting a small tmpfs needs root")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk, leaving=0):
    with (disk / "filler").open("ab") as filler:
        free = os.statvfs(disk)
        os.posix_fallocate(filler.fileno(), filler.tell(), free.f_bavail * free.f_frsize - leaving)
    return disk / "filler"


def test_adding_stops_before_the_disk_is_full_and_resumes(disk, corpus):
    gont = Gont(disk / "data")
    gont.run("add", corpus(range(5)))
    filler = fill(disk, leaving=2 << 20)
    assert gont.json("add", corpus(range(5, 10)), status=1)[-1]["error"]["code"] == "disk_full"
    [report] = gont.json("check", corpus([3]))
    assert report["complete"] and report["sources"][0]["name"] == "text-3"
    filler.unlink()
    assert [line["id"] for line in gont.json("add", corpus(range(5, 10)))] == [6, 7, 8, 9, 10]


def test_a_running_owner_answers_on_a_disk_with_no_byte_left(disk, small_segments):
    settings = load_settings(disk / "data")
    with open_index(settings) as index:
        index.add([submission(text(seed)) for seed in range(10)])
        filler = fill(disk)
        with pytest.raises(GontError, match="nearly full"):
            index.add([submission(text("late"))])
        assert finds(index, text(3)) == [4]
        filler.unlink()
        assert index.add([submission(text("late"))])[0].id == 11
    assert list(faults_in(settings, lambda *_: None)) == []


def test_a_write_that_fails_anyway_loses_nothing_acknowledged_after_it(
    disk, small_segments, monkeypatch
):
    """As when another program fills the disk between our look and our write."""
    monkeypatch.setattr(LevelStore, "has_room", lambda *_: True)
    settings, acknowledged = load_settings(disk / "data"), {}
    with open_index(settings) as index:
        for attempt in range(3):
            filler, failures = fill(disk, leaving=150_000), 0
            for seed in range(attempt * 1000, attempt * 1000 + 300):
                try:
                    acknowledged[index.add([submission(text(seed))])[0].id] = text(seed)
                except GontError as error:
                    assert error.code == "write_failed"
                    if (failures := failures + 1) == 2:
                        break
            assert failures == 2
            filler.unlink()
            for seed in range(attempt * 1000 + 500, attempt * 1000 + 520):
                acknowledged[index.add([submission(text(seed))])[0].id] = text(seed)
    with open_index(settings) as index:
        assert all(finds(index, content) == [number] for number, content in acknowledged.items())
    assert list(faults_in(settings, lambda *_: None)) == []


def test_the_store_takes_nothing_after_a_failure_until_it_is_reopened(disk):
    with closing(LevelStore(disk / "store")) as store:
        store.write(Space.LOG, [(b"first", b"1")])
        filler = fill(disk)
        for _ in range(2):
            with pytest.raises(GontError, match="No space"):
                store.write(Space.LOG, [(b"second", bytes(100_000))])
            filler.unlink(missing_ok=True)
        store.reopen()
        store.write(Space.LOG, [(b"third", b"3")])
        assert store.read(Space.LOG, [b"first", b"second", b"third"]) == [b"1", None, b"3"]
