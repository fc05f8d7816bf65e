"""Flipped bytes and missing files: named by `verify`, never a low score, and mended."""

import random
import shutil

import pytest

from base.errors import GontError
from gont.actions.backup import back_up
from gont.actions.verify import faults_in, repair
from indexer.access.opening import open_index
from indexer.contract import IndexDamaged
from settings.load import load_settings
from tests.indexer.model import finds
from tests.indexer.texts import submission, text

pytestmark = pytest.mark.slow

SEEDS = range(40)


def quiet(*_):
    pass


@pytest.fixture
def filled(small_segments, tmp_path):
    """Settings of a folder whose first documents are in tables, and the last in the journal."""
    for seeds in (SEEDS[:20], SEEDS[20:]):
        with open_index(small_segments) as index:
            for seed in seeds:
                index.add([submission(text(seed), f"text-{seed}")])
            back_up(index, small_segments, tmp_path / "backup", quiet)
    return small_segments


def flip(file, share):
    content = bytearray(file.read_bytes())
    content[int(len(content) * share)] ^= 0x10
    file.write_bytes(content)


def files(settings, pattern):
    return sorted(file for file in settings.data.glob(f"index/1/{pattern}") if file.stat().st_size)


def assert_right_or_refused(settings):
    with open_index(settings) as index:
        for seed in SEEDS:
            try:
                assert finds(index, text(seed)) == [seed + 1]
                assert index.text(seed + 1) == text(seed)
            except IndexDamaged:
                continue


def assert_whole(settings):
    assert list(faults_in(settings, quiet)) == []
    with open_index(settings) as index:
        assert [finds(index, text(seed)) for seed in SEEDS] == [[seed + 1] for seed in SEEDS]
        assert [index.text(seed + 1) for seed in SEEDS] == [text(seed) for seed in SEEDS]


def test_any_damaged_file_is_harmless_or_named_and_a_backup_mends_it(filled, tmp_path):
    rng, noticed = random.Random(0), 0
    stored = [f for f in files(filled, "*/**/*") if f.is_file() and not f.name.startswith("LOG")]
    harms = [
        lambda file: flip(file, rng.random()),
        lambda file: file.write_bytes(file.read_bytes()[: rng.randrange(file.stat().st_size)]),
        lambda file: file.unlink(),
    ]
    for number, (file, harm) in enumerate((file, harm) for file in stored for harm in harms):
        settings = load_settings(
            shutil.copytree(
                filled.data, tmp_path / str(number), ignore=shutil.ignore_patterns("*.socket")
            )
        )
        harm(settings.data / file.relative_to(filled.data))
        assert_right_or_refused(settings)
        if faults := list(faults_in(settings, quiet)):
            noticed += 1
            repair(settings, faults, tmp_path / "backup", False, quiet)
        assert_whole(settings)
    assert noticed >= len(stored)


def test_damaged_postings_fail_a_check_and_are_repaired_from_the_documents(filled, gont, corpus):
    with open_index(filled) as index:
        finds(index, text(0))
    for file in files(filled, "runs/[0-9]*/*.ldb"):
        for tenth in range(1, 8):
            flip(file, tenth / 10)
    lines = gont.json("check", corpus(SEEDS), status=1)
    assert {line["error"]["code"] for line in lines} == {"index_damaged"}
    *named, verdict = gont.json("verify", status=1)
    assert {line["part"] for line in named} == {"postings"} and not verdict["ok"]
    assert gont.json("verify", "--repair")[-1]["ok"]
    assert_whole(filled)


def test_a_document_beyond_repair_is_given_up_only_when_asked(filled):
    flip(max(files(filled, "log/*.ldb"), key=lambda file: file.stat().st_size), 0.3)
    faults = list(faults_in(filled, quiet))
    [damaged] = [fault.id for fault in faults]
    with pytest.raises(GontError, match="Nothing was changed"):
        repair(filled, faults, None, False, quiet)
    assert list(faults_in(filled, quiet)) == faults
    mended = repair(filled, faults, None, True, quiet)
    assert mended.lost_entries + mended.lost_texts == [damaged] and mended.damaged_copy.is_dir()
    assert list(faults_in(filled, quiet)) == []
    with open_index(filled) as index:
        others = [seed for seed in SEEDS if seed + 1 != damaged]
        assert [finds(index, text(seed)) for seed in others] == [[seed + 1] for seed in others]
