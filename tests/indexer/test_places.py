"""A text and its places: what the gate keeps, and what a report then names."""

import json
import random

import pytest

from base.errors import GontError
from base.url_keys import lies_under, url_key
from documents.model import Document
from documents.readers.containers.jsonl import read_records
from indexer import queries
from indexer.contract import MOST_HOLDERS, CollectionKind, GateVerdict
from indexer.maintenance.export import exported
from tests.indexer.texts import prose, submission, text, words
from tests.search.conftest import Library

BOOK, CHAPTER = text("book", 1800), text("chapter", 90)
ARTICLE = text("article", 180)
DIGEST = f"{text('before', 270)} {ARTICLE} {text('after', 270)}"


@pytest.fixture
def library(index, small_segments):
    return Library(index, small_segments)


def named(report):
    return [(each.name, each.urls) for each in report.sources if each.share_in_report]


def test_a_second_edition_is_a_duplicate_whose_new_chapter_is_found(library):
    first = library.add(BOOK, name="first")
    for _ in range(2):
        [outcome] = library.index.add([submission(f"{BOOK} {CHAPTER}", "second")])
        assert (outcome.verdict, outcome.id) == (GateVerdict.DUPLICATE, first)
    assert (library.index.version(), library.index.status().documents) == (3, 1)
    report = library.check(CHAPTER)
    assert report.borrowed == 1 and named(report) == [("second", [])]
    assert library.index.text(report.sources[0].id) == CHAPTER


@pytest.mark.parametrize(("new_words", "texts"), [(0, 1), (12, 1), (20, 2)])
def test_only_a_passage_of_twenty_new_words_is_indexed(library, new_words, texts):
    old = words("book", 900)
    library.add(prose(old))
    library.add(prose(old[:400] + words("new", new_words) + old[400:]), url="http://b.test/")
    assert len(list(exported(library.index, None))) == texts


def test_a_page_that_grows_daily_costs_only_what_is_new(library):
    page, url = text("wiki", 540), "http://wiki.test/Roof"
    library.add(page, url=url)
    days = [text(day, 45) for day in range(20)]
    for paragraph in days:
        before, page = library.index.version(), f"{page} {paragraph}"
        assert library.add(page, url=url) == 1
        assert library.index.version() == before + 1
        assert library.index.text(before + 1) == paragraph
    report = library.check(page)
    assert report.borrowed > 0.99 and named(report) == [("source", [url])]
    for block in report.blocks:
        shown = library.index.text(block.document)[block.source_start : block.source_end]
        assert shown == page[block.start : block.end]


def test_other_figures_under_the_same_preface_are_no_duplicate(library):
    tables = [" ".join(map(str, random.Random(n).sample(range(999), 24))) for n in range(2)]
    ids = [library.add(f"{ARTICLE}\n{tables[at]}") for at in (0, 1, 0, 1)]
    assert ids == [1, 2, 1, 2]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("dates", [("2026", "2015"), (None, None)])
def test_an_article_is_named_before_its_digest_whichever_came_first(library, order, dates):
    digest = Document("digest", DIGEST, "http://digest.test/", date=dates[0])
    article = Document("article", ARTICLE, "http://a.test/", "Roofs", "Anna Lee", dates[1])
    library.add_all([digest, article][::order])
    for essay in (ARTICLE, f"{ARTICLE} {text('after', 270)[:400]}"):
        source = library.check(essay).sources[0]
        assert (source.name, source.title, source.date) == ("article", "Roofs", dates[1])
        assert source.urls[0] == "http://a.test/"
    assert library.check(ARTICLE, author="Anna Lee").own == 1
    assert library.check(DIGEST).borrowed > 0.99


def test_an_excerpt_takes_neither_the_book_nor_its_authors_own_words(library):
    library.add(BOOK, name="book", author="Anna Lee", date="2010")
    library.add(BOOK[:1500], name="forum", url="http://forum.test/")
    assert named(library.check(BOOK)) == [("book", ["http://forum.test/"])]
    assert library.check(BOOK[:1500], author="Anna Lee").borrowed == 0


def test_the_pages_of_a_work_are_one_source(library):
    urls = [f"http://thesis.test/{page}" for page in range(4)]
    pages = [text(url, 90 + 18 * at) for at, url in enumerate(urls)]
    for at, url in enumerate(urls):
        library.add(pages[at], name=url, url=url, work=urls[0] if at else None)
    report = library.check(" ".join(pages))
    [source] = report.sources
    assert source.urls == urls[::-1] and source.share_in_report > 0.99
    assert [block.url for block in report.blocks] == urls
    assert library.check(" ".join(pages), exclude_sources=(source.id,)).sources == []


def test_adding_again_heals_a_description_and_is_otherwise_free(library):
    url = "http://a.test/thesis"
    library.add(ARTICLE, url=url, title="diplom_final2.doc", author="User")
    for _ in range(2):
        library.add(ARTICLE, url="https://www.a.test/thesis", title="Roofs", date="2015")
    assert library.index.version() == 2
    [source] = library.check(ARTICLE).sources
    assert (source.urls, source.title, source.author, source.date) == ([url], "Roofs", None, "2015")
    assert library.check(ARTICLE, as_of=1).sources[0].author == "User"


def test_a_retired_listing_gives_way_and_keeps_what_only_it_holds(library):
    index, listing = library.index, "http://blog.test/tag/roofs"
    library.add(DIGEST, name="listing", url=listing)
    for url in (listing, listing, "http://unknown.test/"):
        index.retire_place(url)
    assert index.version() == 2
    assert library.add(ARTICLE, name="article", url="http://blog.test/post") == 3
    assert [each.name for each in library.check(ARTICLE).sources] == ["article"]
    assert named(library.check(text("after", 270))) == [("listing", [listing])]
    left = next(exported(index, None))["text"]
    assert text("after", 270) in left and ARTICLE[200:400] not in left
    library.add_all([Document(seed, text(seed, 270)) for seed in ("before", "after")])
    assert [each["id"] for each in exported(index, None)] == ["article", "before", "after"]
    assert library.add(DIGEST, name="listing", url=listing) == 1
    assert "listing" in [each.name for each in library.check(ARTICLE).sources]


def test_a_url_withdraws_its_place_and_an_id_the_work(library):
    index, excerpt = library.index, BOOK[:1500]
    library.add(BOOK, name="book", url="http://a.test/")
    library.add(excerpt, name="blog", url="http://blog.test/")
    library.add(f"{BOOK} {CHAPTER}", name="edition", url="http://b.test/")
    index.withdraw_place("https://blog.test", "asked")
    assert named(library.check(excerpt)) == [("book", ["http://a.test/", "http://b.test/"])]
    assert library.add(text("other"), url="http://blog.test/") is None
    index.reinstate_place("blog.test")
    for url in ("a.test", "b.test"):
        index.withdraw_place(url, "asked")
    assert named(library.check(f"{BOOK} {CHAPTER}")) == [("blog", ["http://blog.test/"])]
    assert excerpt[:1400] in index.text(1) and BOOK[2000:2100] not in index.text(1)
    assert [each["id"] for each in exported(index, None)] == ["blog"]
    index.reinstate_place("b.test")
    assert library.check(f"{BOOK} {CHAPTER}").borrowed > 0.99
    index.withdraw(1, "a court's order")
    assert library.check(f"{BOOK} {CHAPTER}").sources == []
    assert library.add(BOOK, url="http://b.test/") is None
    assert library.add(text("other"), url="http://blog.test/") is not None
    index.reinstate(1)
    assert {url for _, urls in named(library.check(CHAPTER)) for url in urls} == {"http://b.test/"}


def test_withdrawing_the_id_that_a_report_gives_an_excerpt_leaves_the_book(library):
    library.add(BOOK, name="book")
    library.add(BOOK[:1500], name="blog", url="http://blog.test/")
    library.index.withdraw(library.check(BOOK[:1500]).sources[0].id, "asked")
    assert named(library.check(BOOK[:1500])) == [("book", [])]


def test_a_document_whose_last_place_is_withdrawn_counts_as_withdrawn(library):
    index = library.index
    library.add(ARTICLE, url="http://a.test/")
    for undo in (lambda: index.reinstate(1), lambda: index.reinstate_place("a.test")):
        index.withdraw_place("a.test", "asked")
        assert (index.status().documents, index.status().withdrawn, index.text(1)) == (0, 1, None)
        undo()
        assert library.check(ARTICLE).borrowed == 1 == index.status().documents


def test_excluding_a_place_leaves_the_others(library):
    library.add(ARTICLE, name="blog", url="http://student.test/essay")
    library.add(ARTICLE, name="journal", url="http://journal.test/1")
    for options in ({"exclude_urls": ("student.test",)}, {"exclude_sources": ("blog",)}):
        assert named(library.check(ARTICLE, **options)) == [("journal", ["http://journal.test/1"])]
    assert library.check(ARTICLE, exclude_sources=(1,)).sources == []


def test_digits_that_are_an_id_and_a_name_are_refused(library):
    library.add_all([Document(name, text(name)) for name in ("2", "x", "3", "9")])
    essay = " ".join(map(text, ("2", "x", "3", "9")))

    def dropped(given):
        left = library.check(essay, exclude_sources=(given,)).sources
        return {"2", "x", "3", "9"} - {each.name for each in left}

    assert [*map(dropped, ("id:2", 2, "name:2", "3", "9"))] == [{"x"}, {"x"}, {"2"}, {"3"}, {"9"}]
    with pytest.raises(GontError, match="id:2 or name:2"):
        dropped("2")


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        ("http://xn--e1afmkfd.xn--p1ai/%D0%93%d0%be%D0%BD%D1%82", "https://Пример.рф/Гонт"),
        ("https://www.a.test:443/a%20b/?y=1&x=%D1%8F", "a.test/a b?x=я&y=1&utm_source=z#top"),
        ("http://xn--e1afmkfd.xn--p1ai:8080/", "пример.рф:8080"),
    ],
)
def test_urls_are_compared_as_a_browser_shows_them(stored, typed):
    assert url_key(stored) == url_key(typed) and lies_under(stored, typed)


def test_other_pages_have_other_keys():
    urls = ["a.test/x", "a.test/X", "a.test:81/x", "a.test/x?p=1", "a.test/#/1", "a.test/#/2"]
    urls += ["a.test/%E0", "a.test/%E1", "urn:a:1", "urn:a:2"]
    assert len({*map(url_key, urls)}) == len(urls)
    assert not any(lies_under("http://a.test/paper", p) for p in ("a.tes", "a.test/pa", "", "/"))


def test_export_then_add_keeps_every_place_and_day(library, small_segments, tmp_path):
    index = library.index
    library.add(DIGEST, name="digest", url="http://d.test/", first_seen="2020-01-02", work="w")
    library.add(ARTICLE, name="a", url="http://a.test/", date="2015", date_is_edit=True)
    library.add(DIGEST, name="file.txt", author="Anna Lee")
    index.note_vanished("http://a.test/", "2021-03-04")
    before = list(exported(index, None))
    assert [len(before[0][field]) for field in ("addresses", "copies")] == [2, 1]
    (tmp_path / "all.jsonl").write_text("".join(json.dumps(each) + "\n" for each in before))
    library.collection("again", "gated")
    for _ in range(2):
        with (tmp_path / "all.jsonl").open("rb") as file:
            library.add_all(read_records("all", file, b"{", small_segments.reading), "again")
    [after] = exported(index, "again")
    assert {**after, "collection": "main", "document": 1} == before[0]


def test_a_collections_own_duplicate_share_goes_before_the_callers(index):
    index.add_collection("strict", CollectionKind.GATED, True, 1)
    near = [submission(BOOK), submission(f"{BOOK} {CHAPTER}")]
    assert index.add(near, "strict", 0.8)[1].verdict is GateVerdict.ADDED
    assert index.add(near, "main", 1)[1].verdict is GateVerdict.ADDED


@pytest.mark.parametrize("kind", ["gated", "submitted"])
def test_holders_past_a_full_list_are_found_or_the_report_is_capped(library, kind, monkeypatch):
    library.collection("class", kind)
    shared, sentence = text("source", 45), text("sentence", 27)
    papers = [
        Document(f"s{n}", f"{text(n, 27)} {shared} {text(n + 1000, 27)} {sentence}")
        for n in range(200)
    ]
    ids = library.add_all(papers, "class")
    early = tuple(ids[: MOST_HOLDERS + 40])
    for options in ({"since": early[-1]}, {"exclude_sources": early}):
        report = library.check(shared, **options)
        assert report.complete and report.borrowed == 1 and report.sources[0].id > early[-1]
        # It is short, and the papers of a gated collection are independent works.
        report = library.check(sentence, **options)
        assert (report.borrowed, len(report.common_phrases)) == (
            (0, 1) if kind == "gated" else (1, 0)
        )
    monkeypatch.setattr(queries, "_MOST_SCANNED_BYTES", 1)
    report = library.check(shared, exclude_sources=early)
    assert report.capped and not report.complete


def test_a_paper_is_not_its_own_source(library):
    library.collection("essays", "submitted")
    library.add(ARTICLE, "essays", name="essay")
    report = library.check(ARTICLE)
    assert report.sources == [] and [each.code for each in report.warnings] == ["same_paper"]
    assert library.check(Document("another", ARTICLE)).borrowed == 1
