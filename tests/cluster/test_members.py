"""Several processes around one Kvrocks index."""

import shutil
import signal
import threading
from contextlib import closing

import pytest

from base.errors import GontError
from gont.actions.verify import faults_in
from indexer.access.opening import open_index
from indexer.contract import CollectionKind, LibraryQuery
from indexer.stores.kvrocks import KvrocksStore
from indexer.stores.store import Space
from tests.durability.faults import SMALL_SEGMENTS, Running
from tests.indexer.model import finds
from tests.indexer.texts import submission, text


def test_a_follower_sees_each_document_at_once_through_flushes_and_merges(cluster, small_segments):
    with open_index(small_segments) as writer, open_index(cluster.settings("other")) as follower:
        known, wrong, stop = [writer.add([submission(text(0))])[0].id], [], threading.Event()

        def look():
            while not stop.is_set():
                seed = len(known) - 1
                try:
                    assert finds(follower, text(seed)) == [known[seed]]
                except Exception as error:
                    wrong.append(error)

        lookers = [threading.Thread(target=look) for _ in range(2)]
        for looker in lookers:
            looker.start()
        try:
            for seed in range(1, 40):
                # Every other write is forwarded.
                known.append((writer, follower)[seed % 2].add([submission(text(seed))])[0].id)
        finally:
            stop.set()
        for looker in lookers:
            looker.join()
        assert not wrong and known == list(range(1, 41))
        follower.rederive_postings()
        assert [finds(follower, text(seed)) for seed in range(40)] == [[n] for n in known]


def test_a_former_writer_can_change_nothing(cluster):
    former, present = (KvrocksStore(cluster.kvrocks.url, lambda _: 0) for _ in range(2))
    keys = [number.to_bytes(5) for number in range(500)]
    with closing(former), closing(present):
        for store, value in ((former, b"former"), (present, b"present")):
            store.raise_fence()
            store.write(Space.LOG, [(key, value) for key in keys])
        assert present.holds_fence() and not former.holds_fence()
        with pytest.raises(GontError, match="Another process"):
            former.write(Space.LOG, [(key, b"late") for key in keys])
        with pytest.raises(GontError, match="Another process"):
            former.drop(Space.LOG, [keys])
        assert set(present.read(Space.LOG, keys)) == {b"present"}
    assert all(node.client.keys("*l*") for node in cluster.kvrocks.nodes)


def test_a_paused_writer_is_replaced_and_goes_on_harmlessly(cluster, corpus):
    first, second = (
        cluster.machine(name, INDEX__WRITER_SECONDS=2, **SMALL_SEGMENTS)
        for name in ("first", "second")
    )
    paused = Running(first, "add", corpus(range(3000)))
    paused.spoke.wait(200)
    paused.process.send_signal(signal.SIGSTOP)
    try:
        assert len(paused.lines) < 3000, "the writer had finished before it was paused"
        lines = second.json("add", corpus(range(2900, 3100)))
    finally:
        paused.process.send_signal(signal.SIGCONT)
    assert paused.wait() == 0
    numbers = [line["id"] for line in lines + paused.lines if line["outcome"] == "added"]
    assert sorted(numbers) == list(range(1, 3101))
    assert second.json("verify")[-1]["ok"]


def test_a_node_that_is_down_or_empty_is_an_error_never_a_lower_score(cluster, small_segments):
    with open_index(small_segments) as index:
        index.add([submission(text(seed, 3000)) for seed in range(30)])
    with open_index(small_segments) as index:
        for node in cluster.kvrocks.nodes:
            assert finds(index, text(7, 3000)) == [8]
            node.kill()
            for use in (
                lambda: finds(index, text(7, 3000)),
                lambda: index.add([submission(text(1))]),
            ):
                with pytest.raises(GontError, match="cannot be reached"):
                    use()
            cluster.kvrocks.start()
        assert index.add([submission(text("after"))])[0].id == 31
    assert list(faults_in(small_segments, lambda *_: None)) == []
    for node in cluster.kvrocks.nodes:
        node.kill()
        shutil.rmtree(node.folder)
        cluster.kvrocks.start()
        with open_index(small_segments) as index, pytest.raises(GontError, match="damaged"):
            finds(index, text(7, 3000))


def test_a_node_that_does_not_sync_is_refused(cluster, index):
    index.add([submission(text(1))])
    node = cluster.kvrocks.nodes[1]
    node.kill()
    node.start(sync="no")
    try:
        with pytest.raises(GontError, match=r"write_options\.sync yes"):
            index.add([submission(text(2))])
    finally:
        node.kill()


def test_a_follower_searches_the_library_and_forgets_an_erased_paper(cluster, small_segments):
    def found(index, typed):
        return [each.document.id for each in index.library(LibraryQuery((1,), typed)).found]

    with open_index(cluster.settings("a")) as writer, open_index(cluster.settings("b")) as follower:
        writer.add_collection("papers", CollectionKind.SUBMITTED, keeps_text=True)
        for name in ("Walrus", "Narwhal"):
            [added] = writer.add([submission(text(name), "essay", author=name)], "papers")
            assert (
                found(follower, name) == found(follower, text(name).partition(".")[0]) == [added.id]
            )
        follower.erase([added.id], by="")
        assert found(follower, "narwhal") == found(writer, "narwhal") == []
        assert len(found(follower, "essay")) == 1
