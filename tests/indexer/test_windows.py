"""The index of windows against a count made the slow way."""

import random

import numpy as np
import pytest

from documents.text.tokeniser import split_words
from indexer.access.opening import open_index
from indexer.contract import WINDOW_STEP, CollectionKind, WindowQuery
from indexer.index import StoredIndex
from indexer.maintenance.verify import find_faults
from indexer.postings.manifest import read_manifest
from indexer.stores.leveldb import LevelStore
from indexer.stores.store import WINDOWS_KEY, segment_space
from indexer.windows import scoring
from indexer.windows.segments import OpenSegment
from settings.index import IndexSettings
from tests.indexer.texts import prose, submission, text, words

POINTS = 20


def query_for(*texts):
    bags = [np.unique(split_words(each).hashes) for each in texts]
    terms = np.concatenate(bags).view(np.int32)
    edges = np.cumsum([0, *map(len, bags)], dtype=np.int32)
    return WindowQuery(edges, terms, np.full_like(terms, POINTS), np.zeros_like(terms))


def ask(index, content, collections=(0,), after=0, version=None, without=()):
    version = index.version() if version is None else version
    return index.similar_windows(query_for(content), collections, after, version, without)


def best_points(content, document):
    wanted, hashes = set(split_words(content).hashes.tolist()), split_words(document).hashes
    starts = range(-WINDOW_STEP, len(hashes), WINDOW_STEP)
    windows = (hashes[max(start, 0) : start + 2 * WINDOW_STEP].tolist() for start in starts)
    return POINTS * max(len(wanted.intersection(window)) for window in windows)


@pytest.fixture
def stored(tmp_path):
    """Opens the index in one folder, with these settings."""
    opened = []

    def reopen(**settings):
        if opened:
            opened.pop().close()
        opened.append(StoredIndex(LevelStore(tmp_path / "store"), IndexSettings(**settings)))
        return opened[0]

    yield reopen
    opened.pop().close()


def test_agrees_with_brute_force_across_flushes_merges_and_reopening(small_segments):
    chance, texts = random.Random(0), {}
    for turn in range(3):
        with open_index(small_segments) as index:
            for at in range(12):
                content = text(f"{turn} {at}", chance.randrange(25, 300), vocabulary=300)
                texts[index.add([submission(content)])[0].id] = content
            for version in (index.version(), index.version() // 2):
                wanted = text(f"query {turn} {version}", 60, vocabulary=300)
                found = ask(index, wanted, version=version)
                expected = {n: best_points(wanted, texts[n]) for n in texts if n <= version}
                assert found.is_complete and found.points[0] == max(expected.values())
                for number in set(found.documents.tolist()):
                    assert found.points[found.documents == number][0] == expected[number]
                unlisted = expected.keys() - set(found.documents.tolist())
                assert all(expected[number] <= found.points[-1] for number in unlisted)


def test_a_window_across_the_edge_of_a_chunk_is_scored_once():
    """Scores are summed for one chunk of windows at a time."""
    edge = scoring._CHUNK
    blocks = np.array([edge - 1, edge, edge, edge + 1, edge - 1, edge, edge + 9], np.uint32)
    lists = scoring.Lists(blocks, np.array([0, 4, 5]), np.array([4, 5, 7]))
    for terms, expected in (([0], 200), ([0, 1], 400), ([1, 2], 400)):
        best, numbers = scoring.Best.empty(1, 1), np.array(terms, np.int32)
        asked = np.array([0, len(terms)], np.int32), numbers, np.full_like(numbers, 200)
        scoring.score_windows(*asked, lists, np.array([2 * edge]), np.zeros(1, np.int32), 1, best)
        assert best.points[0, 0, 0] == expected


def test_it_says_where_in_the_document_the_words_are(index):
    some = words("long", 1000)
    index.add([submission(prose(some))])
    shuffled = random.Random(1).sample(some[600:660], 60)
    assert abs(ask(index, prose(shuffled)).centres[0] - 630) <= WINDOW_STEP


def test_only_what_the_asker_may_see_answers(index):
    index.add_collection("papers", CollectionKind.SUBMITTED, False)
    common = text("common", 40)
    first, second, hidden = (
        index.add([submission(f"{text(n, 400)} {common}")])[0].id for n in range(3)
    )
    [paper] = index.add([submission(common)], "papers")
    index.withdraw(hidden, "asked")

    def answering(**scope):
        return set(ask(index, common, **scope).documents.tolist())

    assert answering() == {first, second}
    assert answering(collections=(1,)) == {paper.id}
    assert answering(collections=(0, 1), after=first) == {second, paper.id}
    assert answering(version=first) == answering(without=[second]) == {first}


@pytest.mark.parametrize("postings", [300, 1_000_000])
def test_an_erased_document_leaves_no_postings(stored, postings):
    index = stored(tail_postings=postings)
    index.add_collection("papers", CollectionKind.SUBMITTED, True)
    outcomes = index.add([submission(text(n, 200), f"paper {n}") for n in range(3)], "papers")
    index.erase([outcomes[1].id], "a test")
    index = stored()
    slots = [
        postings >> scoring.BLOCK_BITS
        for segment in read_manifest(index.store, WINDOWS_KEY).segments
        for opened in [OpenSegment(index.store, segment)]
        for postings in opened.slices(opened.cuts())
    ]
    kept = np.concatenate([split_words(text(n, 200)).hashes for n in (0, 2)])
    assert set(np.concatenate(slots).tolist()) == set(scoring.slots_of(kept).tolist())
    assert ask(index, text(2, 60), (1,)).documents.tolist() == [outcomes[2].id]


def test_an_older_index_gains_windows_by_itself_and_goes_on_after_a_stop(stored, monkeypatch):
    index = stored()
    index.add([submission(text(n, 30)) for n in range(900)])
    # No segment was written, so it is as an older Gont would have left it.
    assert not read_manifest(index.store, WINDOWS_KEY).segments
    covered = []
    # Without the thread, each start has time for one stretch of the log, like a short command.
    monkeypatch.setattr("indexer.windows.windows.Windows._derive_the_rest", lambda _: None)
    for _ in range(2):
        index = stored(tail_postings=1000, window_seconds=0)
        found = ask(index, text(899, 30))
        assert not found.is_complete and 900 not in found.documents
        index.settle()
        covered.append(read_manifest(index.store, WINDOWS_KEY).covered)
    assert 0 < covered[0] < covered[1] < 900
    monkeypatch.undo()
    index = stored(tail_postings=1000, window_seconds=0)
    index.load()
    index.settle()
    found = ask(index, text(899, 30))
    assert found.is_complete and found.documents.tolist() == [900]


def test_a_follower_sees_what_the_writer_adds_flushes_and_merges(stored):
    settings = {"tail_postings": 500, "merge_width": 2}
    writer = stored(**settings)
    follower = StoredIndex(writer.store, IndexSettings(**settings), writes=False)
    for number in range(1, 12):
        writer.add([submission(text(number, 200))])
        for wanted in (1, number):
            found = ask(follower, text(wanted, 60))
            assert found.is_complete and found.documents.tolist() == [wanted]


def test_a_damaged_page_is_an_error_and_a_fault(stored):
    index = stored(tail_postings=100)
    index.add([submission(text("one", 300))])
    index = stored()
    [segment] = read_manifest(index.store, WINDOWS_KEY).segments
    key = (segment.number << 34).to_bytes(8)
    index.store.write(segment_space(segment.number), [(key, b"damaged" * 600)])
    with pytest.raises(Exception, match="fails its checksum"):
        ask(index, text("one", 60))
    [fault] = find_faults(index.store, index.version(), lambda *_: None)
    assert str(segment.number) in fault.message
    index.rederive_postings()
    assert ask(index, text("one", 60)).documents.tolist() == [1]
