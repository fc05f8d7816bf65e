import pytest

from base.errors import GontError
from indexer.access.opening import open_index
from indexer.contract import MOST_HOLDERS, CollectionKind
from indexer.fingerprints.hashes import HASH_BITS
from indexer.log import log
from indexer.maintenance.export import exported
from indexer.maintenance.verify import find_faults
from indexer.postings import postings
from indexer.postings.manifest import read_manifest
from indexer.postings.segments import read_postings
from tests.indexer.model import finds, fingerprints
from tests.indexer.texts import submission, text
from tests.search.conftest import Library


def hand_in(index, texts):
    index.add_collection("essays", CollectionKind.SUBMITTED, True)
    return [index.add([submission(each, author="Anna Lee")], "essays")[0].id for each in texts]


def stored_fingerprints(index):
    segments = read_manifest(index).segments
    return {
        h
        for each in segments
        for h in read_postings(index, each, range(1 << HASH_BITS))[0].tolist()
    }


def assert_sound(index):
    assert list(find_faults(index, index.version(), lambda *_: None)) == []


def test_an_erased_paper_leaves_only_that_it_was_erased(index):
    ids = hand_in(index, map(text, range(9)))
    index.withdraw(ids[3], "Anna Lee asked")
    assert fingerprints(text(3)) <= stored_fingerprints(index)
    for _ in range(2):
        index.erase([ids[3], ids[8]], "registrar")
    assert not (fingerprints(text(3)) | fingerprints(text(8))) & stored_fingerprints(index)
    assert repr(log.read_records(index, range(1, index.version() + 1))).count("Anna Lee") == 7
    assert [(each.id, each.by) for each in index.erasures()] == [
        (5, "registrar"),
        (10, "registrar"),
    ]
    [gone] = index.documents([ids[3]], index.version())
    assert (gone.description.name, gone.words, index.text(ids[3])) == ("an erased paper", b"", None)
    index.reinstate(ids[3])
    assert (index.status().documents, index.status().withdrawn) == (7, 0)
    assert len(list(exported(index, None))) == 7 and finds(index, text(4)) == [ids[4]]
    assert_sound(index)
    hand_in(index, map(text, range(3, 30)))
    assert finds(index, text(3)) not in ([], [ids[3]])
    assert_sound(index)


def test_only_submitted_work_is_erased(index):
    [paper], [page] = hand_in(index, [text(1)]), index.add([submission(text(2))])
    with pytest.raises(GontError, match="can only be withdrawn"):
        index.erase([paper, page.id], "")
    assert index.text(paper) == text(1)


def test_erasing_from_a_full_list_hides_no_later_holder(index, small_segments):
    index.add_collection("essays", CollectionKind.SUBMITTED, True)
    papers = [submission(f"{text(n, 27)} {text('shared', 45)}") for n in range(MOST_HOLDERS + 2)]
    ids = [outcome.id for outcome in index.add(papers, "essays")]
    index.erase(ids[:-1], "")
    assert_sound(index)
    report = Library(index, small_segments).check(text("shared", 45))
    assert [source.id for source in report.sources] == ids[-1:]


@pytest.mark.parametrize(
    ("module", "step"),
    [(postings, "write_segment"), (postings, "delete_segment"), (log, "overwrite_erased")],
)
def test_an_interrupted_erasure_is_finished_by_the_next(small_segments, monkeypatch, module, step):
    def fail(*_):
        raise KeyboardInterrupt

    with open_index(small_segments) as index:
        ids = hand_in(index, [text(seed, 600) for seed in range(2)])
    with open_index(small_segments) as index, monkeypatch.context() as patch:
        patch.setattr(module, step, fail)
        with pytest.raises(KeyboardInterrupt):
            index.erase(ids[:1], "")
    with open_index(small_segments) as index:
        assert finds(index, text(0, 600)) == [] and index.text(ids[0]) is None
        assert_sound(index)
        index.erase([], "")
        assert not fingerprints(text(0, 600)) & stored_fingerprints(index)
        assert not read_manifest(index).unused and not log.read_head(index).erasing
        assert_sound(index)
