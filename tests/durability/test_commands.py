"""An operator's commands, through the installed `gont`."""

import json
import shutil

import pytest

from base.errors import GontError
from base.workers import WorkerPool
from indexer.access.opening import open_index
from indexer.contract import CollectionKind
from indexer.fingerprints import recipe
from indexer.maintenance import rebuild
from tests.command import Gont
from tests.durability.faults import SMALL_SEGMENTS, Running
from tests.indexer.model import finds
from tests.indexer.texts import submission, text
from tests.search.conftest import Library


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_backup_is_incremental_and_restores_the_same_reports(gont, corpus, tmp_path):
    gont.run("add", corpus(range(20)))
    (gont.data / "gont.toml").write_text("[crawl]\ndelay = 7\n")
    gont.run("keys", "add", "moodle")
    assert gont.json("backup", tmp_path / "backup")[0]["entries_copied"] == 20
    gont.run("add", corpus(range(20, 23)))
    assert gont.json("backup", tmp_path / "backup")[0]["entries_copied"] == 3

    copy, before = Gont(tmp_path / "copy"), contents(tmp_path / "backup")
    copy.run("restore", tmp_path / "backup")
    assert contents(tmp_path / "backup") == before
    essays = corpus([2, 21, 99])
    assert copy.json("check", essays) == gont.json("check", essays)
    assert copy.json("keys", "list") == gont.json("keys", "list")
    assert "delay = 7" in (copy.data / "gont.toml").read_text()

    [refusal] = gont.json("restore", tmp_path / "backup", status=1)
    assert refusal["error"]["code"] == "folder_has_data"
    assert gont.json("status")[0]["documents"] == 23


def test_a_backup_never_overwrites_something_else(gont, corpus, tmp_path):
    other = Gont(tmp_path / "other")
    for each in (gont, other):
        each.run("add", corpus([1]))
    other.run("backup", tmp_path / "backup")
    for folder, code in (("backup", "other_index"), ("other", "bad_folder")):
        assert gont.json("backup", tmp_path / folder, status=1)[0]["error"]["code"] == code


def test_commands_run_together_in_any_order(gont, corpus, tmp_path):
    gont.run("add", corpus([0]))
    commands = [
        ("status",),
        ("add", corpus(range(1, 400))),
        ("check", corpus([0])),
        ("backup", tmp_path / "backup"),
        ("add", corpus(range(200, 600))),
        ("verify",),
    ]
    running = [Running(gont, *command) for command in commands]
    assert [each.wait() for each in running] == [0] * len(commands)
    assert running[2].lines[0]["sources"][0]["id"] == 1
    assert gont.json("status")[0]["documents"] == 600


def test_withdrawing_hides_at_once_frees_the_gate_and_can_be_undone(gont, tmp_path):
    def page(host):
        file = tmp_path / f"{host}.jsonl"
        file.write_text(json.dumps({"id": host, "url": f"http://{host}/a", "text": text(1)}))
        return file

    gont.run("add", page("one"))
    assert gont.json("withdraw", "1", status=1)[0]["error"]["code"] == "no_reason"
    gont.run("withdraw", "http://one/a", "--reason", "a court order")
    assert gont.json("withdraw")[0]["reason"] == "a court order"
    assert gont.json("check", page("one"), "--as-of", "1")[0]["sources"] == []
    own, other = gont.json("add", page("one"), page("two"))
    assert (own["reason"], other["outcome"]) == ("withdrawn", "added")
    gont.run("withdraw", "1", "--undo")
    assert gont.json("check", page("one"), "--as-of", "1")[0]["sources"][0]["id"] == 1


def test_add_reads_an_export_back(gont, tmp_path):
    about = {"url": "http://a/б", "title": "=1+1", "author": "Автор", "date": "2020-02-03"}
    lines = [
        {"id": "один", "text": text(1) + "\r\n\u2028😀", **about},
        {"id": "b", "text": text(2)},
    ]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    gont.run("add", tmp_path / "in.jsonl")
    gont.run("export", tmp_path / "out.jsonl.gz")
    copy = Gont(tmp_path / "copy")
    copy.run("add", tmp_path / "out.jsonl.gz")
    again = copy.json("export")
    assert [
        {key: got[key] for key in line} for got, line in zip(again, lines, strict=True)
    ] == lines
    assert gont.json("export", tmp_path / "in.jsonl", status=1)[0]["error"]["code"] == "file_exists"


def test_a_folder_from_a_newer_version_is_refused_untouched(gont, corpus, tmp_path):
    gont.run("add", corpus([1]))
    (gont.data / "FORMAT").write_text("999\n")
    before = contents(gont.data)
    for command in (["status"], ["add", corpus([2])], ["keys", "add", "a"], ["verify", "--repair"]):
        assert gont.json(*command, status=1)[-1]["error"]["code"] == "unknown_format"
    assert contents(gont.data) == before


def test_rebuilding_moves_to_the_new_recipe_resumes_and_keeps_ids(small_segments, monkeypatch):
    old_recipe = {**recipe.current_recipe(), "revision": "0"}
    with monkeypatch.context() as earlier, open_index(small_segments) as index:
        earlier.setattr("indexer.index.current_recipe", lambda: old_recipe)
        index.add_collection("bare", CollectionKind.GATED, keeps_text=False)
        # Hashes that today's recipe would not give for these texts.
        stale = [submission(text(-seed)) for seed in range(1, 301)]
        for seed, each in enumerate(stale, 1):
            object.__setattr__(each, "text", submission(text(f"kept {seed}")).text)
        index.add(stale)
        index.add([submission(text("bare"))], "bare")

    def interrupt(done, _total):
        raise KeyboardInterrupt

    with open_index(small_segments) as index, WorkerPool(1) as pool:
        with pytest.raises(KeyboardInterrupt):
            rebuild.rebuild(index, small_segments, pool, interrupt)
        with pytest.raises(GontError, match="gont rebuild"):
            finds(index, text("kept 1"))
        steps = []
        rebuilt = rebuild.rebuild(index, small_segments, pool, lambda done, _: steps.append(done))
        assert steps == [302] and rebuilt.hashes_only == {"bare": 1}
        assert [finds(index, text(f"kept {seed}")) for seed in (1, 300)] == [[2], [301]]
        assert finds(index, text(-1)) == [] and finds(index, text("bare")) == [302]
        library = Library(index, small_segments)
        report = library.check(text("kept 1"))
        assert not report.complete and report.warnings[0].code == "outdated_hashes"
        assert library.check(text("kept 1"), collections=("main",)).complete
        assert index.add([submission(text("bare"))], "bare")[0].id == 304
        assert library.check(text("bare")).complete and index.status().documents == 301


def test_a_rebuild_beside_adding_loses_nothing(corpus, tmp_path):
    gont = Gont(tmp_path / ("deep" * 30) / "data", **SMALL_SEGMENTS)
    gont.run("add", corpus(range(300)))
    both = Running(gont, "rebuild"), Running(gont, "add", corpus(range(300, 2000)))
    assert [each.wait() for each in both] == [0, 0]
    assert gont.json("status")[0]["documents"] == 2000 and gont.json("verify")[-1]["ok"]
    shutil.rmtree(gont.data)
