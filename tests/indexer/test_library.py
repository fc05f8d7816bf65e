"""The library's search against a search made the slow way."""

import random

import pytest

from base.errors import GontError
from documents.text.tokeniser import split_words
from gont.actions.library import Search, find_documents
from gont.actions.rights import Rights, Role
from indexer.access.opening import open_index
from indexer.contract import CollectionKind, LibraryQuery
from indexer.index import StoredIndex
from indexer.library import ranking, search
from indexer.library.terms import SLOT_MASK, word_terms
from indexer.maintenance.verify import find_faults
from indexer.postings.manifest import read_manifest
from indexer.stores.leveldb import LevelStore
from indexer.stores.store import CATALOGUE_KEY, WINDOWS_KEY, Space
from indexer.windows.scoring import slots_of
from indexer.windows.segments import OpenSegment
from settings.index import IndexSettings
from tests.indexer.texts import prose, submission, text, word, words


def put(index, content, name="document", collection="main", **about):
    return index.add([submission(content, name, **about)], collection)[0].id


def found(index, typed="", count=1000, **filters):
    lines, cursor = [], ""
    while cursor is not None:
        page = find_documents(index, Search(typed, **filters), count, cursor)
        assert page.complete
        lines, cursor = lines + page.documents, page.next
    return [line.id for line in lines]


def test_agrees_with_brute_force_across_merges_reopening_and_pages(small_segments, monkeypatch):
    monkeypatch.setattr(search, "_REGRADED", 5)
    chance, held = random.Random(1), {}
    for turn in range(3):
        with open_index(small_segments) as index:
            for seed in range(25 * turn, 25 * turn + 25):
                body = words(seed, chance.choice([20, 33, 150]), vocabulary=900)
                title, site = words(-seed - 1, 3, vocabulary=900), chance.choice("ab") + ".example"
                date = f"{chance.choice([1850, 2020, 2021])}-{chance.randint(1, 12):02}-15"
                about = {"title": " ".join(title), "url": f"https://{site}/{seed}", "date": date}
                held[put(index, prose(body), **about)] = {*body, *title}, site, date
            gone = chance.choice(sorted(held))
            index.withdraw(gone, "asked")
            del held[gone]
            for attempt in range(25):
                # With no room, all words but the rarest are checked in the documents.
                monkeypatch.setattr(ranking, "_MOST_POSTINGS", attempt % 2 * 10_000)
                asked = chance.sample(sorted(chance.choice([*held.values()])[0]), attempt % 3)
                site = chance.choice(["", "", "a.example", "example"])
                since, until = chance.choice([("", ""), ("2020-06", ""), ("1800", "2020")])
                expected = [
                    number
                    for number, (has, host, date) in held.items()
                    if has >= {*asked} and host.endswith(site) and since <= date <= f"{until}~"
                ]
                ids = found(index, " ".join(asked), 3, site=site, since=since, until=until)
                assert sorted(ids) == expected, (asked, site, since, until)
                assert asked or ids == expected[::-1]
            assert not list(find_faults(index, index.version(), lambda *_: None))


def test_finds_any_inflection_and_each_field(index):
    url = "https://www.xn--e1afmkfd.xn--p1ai/%D0%B4%D0%BE%D0%BC/7"
    about = {"title": "Люди и крыши", "author": "Шестакова А.Б.", "url": url}
    wanted = put(index, f"{text(1)} Ёжики шли по ГОСТ 7032. {text(2)}", "essay-7.docx", **about)
    other = put(index, text(3), "essay-17.docx", title="To be", url="https://other.example/8")
    for typed in (
        *("ежиками", "ИДТИ ёжик", "человек", "крышах ежика", "Шестаковой", "А.Б. Шестакова"),
        *("essay-7.docx", "essay-7", "пример.рф", "http://пример.рф/дом/7/", url, "ГОСТ 7032"),
    ):
        assert found(index, typed) == [wanted], typed
    assert found(index, "to be") == found(index, "17") == [other]
    assert found(index, site="ПРИМЕР.рф") == found(index, site=url) == [wanted]
    for typed in ("ежик жираф", "ГОСТ 703", "?!"):
        assert found(index, typed) == [], typed
    [line] = find_documents(index, Search("ежик идти"), 5).documents
    assert [line.snippet[start:end] for start, end in line.marks] == ["Ёжики", "шли"]
    assert line.snippet[0] == line.snippet[-1] == "…"


def sharing_a_slot(slot_of):
    seen = {}
    for number in range(100_000):
        if (other := seen.setdefault(slot_of(word(number)), number)) != number:
            return word(other), word(number)
    raise AssertionError("No two words share a slot.")


def test_words_that_share_a_slot_are_told_apart(index):
    titled = sharing_a_slot(lambda each: word_terms(each)[0] & SLOT_MASK)
    written = sharing_a_slot(lambda each: int(slots_of(split_words(each).hashes)[0]))
    filler = prose([word(10**6 + at) for at in range(30)])
    number = put(index, f"{filler} {written[0]}.", title=titled[0])
    assert found(index, titled[0]) == found(index, written[0]) == [number]
    assert found(index, titled[1]) == found(index, written[1]) == []


def test_the_best_come_first(index):
    titled = put(index, text(1), title="On cedar shingles")
    exact = put(index, text(2), title="Cedar shingles")
    phrase = put(index, f"{text(3)} Cedar shingles last. {text(4)}")
    near = put(index, f"{text(5)} Shingles are split from cedars. {text(6)}")
    apart = put(index, f"Cedar. {text(7)} {text(8)} Shingle.")
    assert found(index, "cedar shingles") == [exact, phrase, titled, near, apart]
    often = put(index, " Larch. ".join(text(seed, 40) for seed in range(10, 15)))
    once = put(index, f"Larch. {text(9)}")
    assert found(index, "larches") == [often, once]


def test_each_place_is_found_until_it_is_withdrawn(index):
    first, second = "https://first.example/a", "https://second.example/b"
    number = put(index, text(1, 400), url=first, date="2015")
    put(index, f"{text(1, 400)} {text(2, 25)} Walrus.", url=second, author="Copyist", date="2026")
    assert found(index) == found(index, "copyist") == found(index, since="2026") == [number]
    [line] = find_documents(index, Search("walrus"), 5).documents
    assert line.url == second and "Walrus" in line.snippet
    assert found(index, "copyist", site="first.example") == []
    index.withdraw_place(second, "asked")
    assert found(index, "copyist") == found(index, "walrus") == found(index, second) == []
    assert found(index, first) == found(index, "copyist", withdrawn=True) == [number]


def test_a_key_learns_nothing_outside_its_collections(index):
    index.add_collection("theirs", CollectionKind.GATED, keeps_text=False)
    ours = put(index, f"{text(1)} Walrus.")
    theirs = put(index, f"{text(2)} Walrus.", collection="theirs")
    assert found(index, "walrus", collections=("theirs",)) == [theirs]
    rights = Rights(Role.CHECK, ("main",), shows_text=False)
    page = find_documents(index, Search("walrus"), 1, rights=rights)
    assert [(line.id, line.snippet) for line in page.documents] == [(ours, None)]
    assert page.next is None
    for asked in (Search(collections=("theirs",)), Search(collections=("none",))):
        with pytest.raises(GontError, match="was not given"):
            find_documents(index, asked, 1, rights=rights)


def test_an_erased_paper_leaves_no_posting(index):
    index.add_collection("papers", CollectionKind.SUBMITTED, keeps_text=True)
    ids = [put(index, text(n), f"{n}", "papers", author=word(10**6 + n)) for n in range(12)]

    def filed():
        segments = [OpenSegment(index, s) for s in read_manifest(index, CATALOGUE_KEY).segments]
        return {
            int(p) >> 32 for each in segments for part in each.slices(each.cuts()) for p in part
        }

    slots = [word_terms(word(10**6 + n))[0] & SLOT_MASK for n in range(12)]
    assert slots[2] in filed()
    index.erase([ids[2], ids[-1]], by="")
    assert filed() & {*slots} == {*slots} - {slots[2], slots[-1]}
    assert found(index, word(10**6 + 2)) == found(index, withdrawn=True) == []
    assert found(index, word(10**6 + 3)) == [ids[3]]


def test_an_index_without_a_catalogue_gains_one(tmp_path):
    index = StoredIndex(LevelStore(tmp_path / "store"), IndexSettings(tail_postings=5000))
    index.add([submission(text(n, 30), f"paper {word(n)}") for n in range(600)])
    index.settle()
    assert read_manifest(index.store, CATALOGUE_KEY).segments
    index.store.clear_segments()
    assert index.store.read(Space.SEGMENTS, [CATALOGUE_KEY, WINDOWS_KEY]) == [None, None]
    index.close()
    index = StoredIndex(LevelStore(tmp_path / "store"), IndexSettings(window_seconds=0))
    query = LibraryQuery((0,), f"paper {word(599)}")
    first = index.library(query)
    index.settle()
    page = index.library(query)
    index.close()
    assert page.is_complete and page.found[0].document.id == 600
    assert first == page or not first.is_complete
