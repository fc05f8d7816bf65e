import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from base.errors import GontError
from indexer.access.opening import worker_index
from indexer.contract import MOST_HOLDERS, CollectionKind, Description, GateVerdict, Place
from tests.indexer.model import PlainIndex, finds
from tests.indexer.texts import prose, submission, text, words

FIRST, SECOND = words("first", 1000), words("second", 1000)


def outcome_of(index, content, collection="main", **about):
    return index.add([submission(content, **about)], collection)[0]


@pytest.mark.parametrize(
    ("newcomer", "verdict"),
    [
        (prose(FIRST), GateVerdict.DUPLICATE),
        (prose(FIRST).upper().replace(" ", "\r\n"), GateVerdict.DUPLICATE),
        (prose(FIRST[300:340]), GateVerdict.DUPLICATE),
        (prose(FIRST[:950] + words("new", 50)), GateVerdict.DUPLICATE),
        (prose(FIRST[:830] + words("new", 170)), GateVerdict.ADDED),
        (prose(FIRST[:500] + SECOND[500:]), GateVerdict.ADDED),
        (prose(FIRST + words("new", 1000)), GateVerdict.ADDED),
    ],
    ids=["copy", "cleaned", "excerpt", "95%", "83%", "collage", "longer edition"],
)
def test_the_gate_is_containment(index, newcomer, verdict):
    first, _ = index.add([submission(prose(FIRST)), submission(prose(SECOND))])
    outcome = outcome_of(index, newcomer)
    assert outcome.verdict == verdict
    assert (outcome.id == first.id) == (verdict == GateVerdict.DUPLICATE)


@pytest.mark.parametrize(
    ("kept", "verdict"), [(92, GateVerdict.DUPLICATE), (91, GateVerdict.ADDED)]
)
def test_exactly_ninety_percent_is_a_duplicate(index, kept, verdict):
    outcome_of(index, prose(FIRST))
    assert outcome_of(index, prose(FIRST[:kept] + words("new", 102 - kept))).verdict == verdict


@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_a_brute_force_gate(index, seed):
    rng, plain, sent = random.Random(seed), PlainIndex(), [words(seed, 150)]
    for _ in range(12):
        group = []
        for _ in range(rng.randint(1, 12)):
            base = rng.choice(sent)[rng.choice([0, 0, 10]) :]
            fresh = int(len(base) * rng.choice([0, 0.03, 0.08, 0.1, 0.12, 0.3, 1]))
            sent.append(base[: len(base) - fresh] + words(rng.random(), fresh + 2))
            group.append(prose(sent[-1]))
        for content, outcome in zip(group, index.add([*map(submission, group)]), strict=True):
            overlaps = plain.overlaps(content)
            if max(overlaps.values(), default=0) >= 0.9:
                assert outcome.verdict == GateVerdict.DUPLICATE
                assert outcome.overlap == overlaps[outcome.id] == max(overlaps.values())
            else:
                assert outcome.verdict == GateVerdict.ADDED
                plain.keep(outcome.id, content)
    assert 20 < len(plain.documents) < len(sent) - 10


def test_a_duplicate_is_found_among_many_pages_of_one_template(index):
    pages = [FIRST[:170] + words(page, 30) for page in range(MOST_HOLDERS + 40)]
    added = index.add([submission(prose(page)) for page in pages])
    assert {outcome.verdict for outcome in added} == {GateVerdict.ADDED}
    for at in (0, 70, -1):
        outcome = outcome_of(index, prose(pages[at] + words("more", 3)))
        assert (outcome.verdict, outcome.id) == (GateVerdict.DUPLICATE, added[at].id)


def test_mirrors_that_arrive_together_are_indexed_once(index, small_segments):
    mirrors = [submission(text(1), url=f"http://mirror{n}.test/") for n in range(8)]
    with ThreadPoolExecutor(8) as threads:
        outcomes = list(
            threads.map(lambda one: worker_index(small_segments).add([one])[0], mirrors)
        )
    assert [outcome.verdict for outcome in outcomes].count(GateVerdict.ADDED) == 1
    [document] = index.documents([outcomes[0].id], index.version())
    assert len(document.places) == 8


def test_an_alias_has_only_the_ranges_that_it_holds(index):
    whole = prose(FIRST)
    number = outcome_of(index, whole, url="http://a.test/").id
    before = index.version()
    for _ in range(2):
        outcome_of(index, prose(FIRST[90:180]), url="http://b.test/part")
        outcome_of(index, whole, url="http://a.test/")
    assert index.version() == before + 1
    own, part = index.documents([number], index.version())[0].places
    [(start, end)] = part.ranges
    assert (own.ranges, whole[start:end] + ".") == (None, prose(FIRST[90:180]))
    assert index.documents([number], before)[0].places == (own,)
    assert index.documents_at("http://b.test/part") == [number]


def test_no_alias_is_lost_however_many_there_are(index):
    urls = [f"http://mirror.test/{n}" for n in range(3 * MOST_HOLDERS)]
    for at in range(0, len(urls), 100):
        index.add([submission(text(1), url=url) for url in urls[at : at + 100]])
        outcome_of(index, text(at + 2, 600))
    assert [
        each.description.url for each in index.documents([1], index.version())[0].places
    ] == urls


def test_a_vanished_page_keeps_its_document(index):
    number = outcome_of(index, text(1), url="http://a.test/").id
    for last_seen in ("2026-05-01", None):
        index.note_vanished("http://a.test/", last_seen)
        [document] = index.documents([number], index.version())
        about = Description("document", "http://a.test/")
        assert document.places == (Place(number, about, document.first_seen, None, last_seen),)
        assert finds(index, text(1)) == [number]


def test_submitted_work_has_no_gate_and_collections_are_apart(index):
    index.add_collection("essays", CollectionKind.SUBMITTED, keeps_text=False)
    outcomes = [
        outcome_of(index, text(1), "essays", author="one"),
        outcome_of(index, text(1), "essays", author="other"),
        outcome_of(index, text(1), "main"),
        outcome_of(index, text(1), "essays", author="one"),
    ]
    assert [each.verdict for each in outcomes] == [GateVerdict.ADDED] * 3 + [GateVerdict.DUPLICATE]
    assert [index.text(each.id) for each in outcomes[:3]] == [None, None, text(1)]
    with pytest.raises(GontError, match="no collection nowhere"):
        outcome_of(index, text(1), "nowhere")
    with pytest.raises(GontError, match="cannot be changed"):
        index.add_collection("essays", CollectionKind.GATED, keeps_text=False)


def test_a_submission_sent_again_after_a_lost_answer_gets_that_answer(index):
    once = submission(text(1))
    assert index.add([once]) == index.add([once])
    assert index.status().documents == 1


def test_withdrawing_hides_a_document_and_refuses_its_urls(index):
    number = outcome_of(index, text(1), url="http://a.test/").id
    outcome_of(index, text(1), url="http://alias.test/")
    index.withdraw(number, "the author asked")
    assert (finds(index, text(1)), index.text(number)) == ([], None)
    assert index.documents([number], number)[0].withdrawn == "the author asked"
    for url in ("http://a.test/", "http://alias.test/", None):
        assert outcome_of(index, text(1), url=url).reason == "withdrawn"
    elsewhere = outcome_of(index, text(1), name="other", url="http://other.test/")
    assert elsewhere.verdict == GateVerdict.ADDED
    index.reinstate(number)
    assert finds(index, text(1)) == [number, elsewhere.id]
    assert (index.status().documents, index.status().withdrawn) == (2, 0)
