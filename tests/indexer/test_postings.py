import random
import threading

import pytest

from base.errors import GontError
from indexer.access.opening import open_index
from indexer.contract import MOST_HOLDERS, CollectionKind
from indexer.maintenance.verify import find_faults
from indexer.postings import segments
from indexer.postings.manifest import Segment, read_manifest
from indexer.postings.merging import due_for_merging
from tests.indexer.model import PlainIndex, finds, fingerprints, holders
from tests.indexer.texts import submission, text


@pytest.mark.parametrize("filter_mib", [0, 64])
def test_agrees_with_brute_force_across_flushes_merges_and_reopening(
    small_segments, monkeypatch, filter_mib
):
    monkeypatch.setattr(segments, "_SLICE_POSTINGS", 700)
    small_segments = small_segments.model_copy(
        update={
            "index": small_segments.index.model_copy(
                update={"filter_mib": filter_mib, "cache_mib": filter_mib}
            )
        }
    )
    rng, plain = random.Random(filter_mib), PlainIndex()
    for _ in range(5):
        with open_index(small_segments, finish_merges=rng.random() < 0.5) as index:
            names = ["one", "two"]
            numbers = [
                index.add_collection(n, CollectionKind.SUBMITTED, True).number for n in names
            ]
            for _ in range(14):
                which = rng.random() < 0.3
                # So few words that some shingles have more holders than are listed.
                texts = [text(rng.random(), 60, rng.choice([2, 3, 400])) for _ in range(12)]
                outcomes = index.add([*map(submission, texts)], names[which])
                for content, outcome in zip(texts, outcomes, strict=True):
                    plain.keep(outcome.id, content, numbers[which])
                asked = [*fingerprints(texts[0]), *fingerprints(texts[0]), 0, (1 << 46) - 2]
                rng.shuffle(asked)
                version = rng.choice([index.version(), rng.randint(0, index.version())])
                assert holders(index, asked, version) == plain.holders(asked, version)
    with open_index(small_segments) as index:
        assert any(run.dropped_digest and run.slice_bits for run in read_manifest(index).segments)
        assert list(find_faults(index, index.version(), lambda *_: None)) == []
        common = min(fingerprints(text(1, 60, 3)))
        assert [row[2] for row in holders(index, [common])].count(numbers[0]) == MOST_HOLDERS


def test_look_ups_stay_whole_while_runs_are_merged_and_deleted(index):
    index.add([submission(text("first"))])
    stop, answers = threading.Event(), []

    def look():
        while not stop.is_set():
            try:
                answers.append(finds(index, text("first")))
            except GontError as error:
                answers.append(error)

    reader = threading.Thread(target=look)
    reader.start()
    for seed in range(30):
        index.add([submission(text(seed, 500))])
    stop.set()
    reader.join()
    assert len(answers) > 1 and all(answer == [1] for answer in answers)
    assert any(segment.postings > 1500 for segment in read_manifest(index).segments), "no merge"


def test_merged_runs_leave_no_keys_behind(small_segments):
    with open_index(small_segments) as index:
        for seed in range(20):
            index.add([submission(text(seed, 500))])
    with open_index(small_segments) as index:
        manifest = read_manifest(index)
        assert len(manifest.segments) < 7 and not manifest.unused
        live = {run.number for run in manifest.segments}
        for number in set(range(manifest.next_number - 20, manifest.next_number)) - live:
            assert index.read(f"runs/{number}", [(number << 34).to_bytes(8)]) == [None]


@pytest.mark.parametrize("seed", range(3))
def test_runs_stay_few_and_are_rarely_rewritten(seed):
    rng, held, added, rewritten = random.Random(seed), [], 0, 0
    for _ in range(1500):
        held.append(Segment(0, len(held), 0, 0, 0, 0, postings=rng.choice([70, 300, 1000, 1000])))
        added += held[-1].postings
        while due := due_for_merging(held, 6):
            start, size = held.index(due[0]), sum(run.postings for run in due)
            held[start : start + len(due)] = [Segment(0, start, 0, 0, 0, 0, postings=size)]
            rewritten += size
        assert len(held) < 30
    assert rewritten < 5 * added


def test_an_unknown_version_or_document_is_an_error(index):
    index.add([submission(text(1))])
    with pytest.raises(GontError, match="no version 2"):
        holders(index, [1], 2)
    with pytest.raises(GontError, match="no document 7"):
        index.documents([1, 7], 1)
