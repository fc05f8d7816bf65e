import pytest

from gont.actions.move import move
from settings.load import load_settings
from tests.command import Gont
from tests.service.calls import ok
from tests.service.server import Server
from tests.service.test_erasure import TRACES, hand_in_a_class, traces_in


def test_a_moved_folder_gives_the_same_reports(cluster, corpus, tmp_path):
    alone, moved, other = Gont(tmp_path / "one"), cluster.machine("one"), cluster.machine("two")
    alone.run("add", corpus(range(600)))
    alone.run("withdraw", "3", "--reason", "asked to")
    alone.run("keys", "add", "moodle")
    alone.run("seeds", "add", "roofs", "http://127.0.0.1:1/")
    essays = corpus([1, 2, 599, 1000])
    reports, keys = alone.json("check", essays), alone.json("keys", "list")
    assert moved.json("status", status=1)[0]["error"]["code"] == "not_moved"

    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        for name, value in moved.environment.items():
            patch.setenv(name, value)
        move(load_settings(), interrupt)
    assert other.json("status", status=1)[0]["error"]["code"] == "index_damaged"

    assert moved.json("move") == [{"documents": 599, "state": True}]
    assert moved.json("move") == [{"documents": 0, "state": False}]
    assert other.json("check", essays) == moved.json("check", essays) == reports
    assert other.json("keys", "list") == keys
    other.run("keys", "add", "journal")
    assert other.json("add", corpus([1000]))[0]["id"] == 602

    # And back: a backup of the cluster restores to one machine.
    other.run("backup", tmp_path / "backup")
    (back := Gont(tmp_path / "back")).run("restore", tmp_path / "backup")
    assert back.json("check", essays) == other.json("check", essays)
    assert back.json("keys", "list") == other.json("keys", "list")


def test_an_erasure_reaches_every_machine_and_the_nodes_tables(cluster, tmp_path):
    first, second = cluster.machine("one"), cluster.machine("two")
    first.run("collections", "add", "essays", "--kind", "submitted")
    with Server(first) as server:
        client = server.client(server.key_to("essays"))
        hers, copier, _ = hand_in_a_class(client)
        for node in cluster.kvrocks.nodes:
            node.client.execute_command("FLUSHMEMTABLE")
        assert traces_in_tables(cluster) == {*TRACES}
        assert second.json("erase", "--author", "Белова М.", "--yes")[0]["id"] == hers["document"]
        after = ok(client.get(f"/v1/reports/{copier['id']}"))
        assert "an erased paper" in [each["name"] for each in after["sources"]]
    assert traces_in_tables(cluster) == set() and second.json("verify")[-1]["ok"]


def traces_in_tables(cluster):
    return {t for node in cluster.kvrocks.nodes for t in traces_in(node.folder, "*.sst")}


def test_moving_never_mixes_two_indexes(cluster, corpus, tmp_path):
    cluster.machine("other").run("add", corpus([1]))
    alone = Gont(tmp_path / "one")
    alone.run("add", corpus([2]))
    assert cluster.machine("one").json("move", status=1)[0]["error"]["code"] == "other_index"
    assert alone.json("status")[0]["documents"] == 1
