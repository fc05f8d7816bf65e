"""Seeds, topics and edge lists, without fetching anything."""

import pytest

from base.errors import GontError
from crawler.expansion.catalogs import make_seeds
from crawler.frontier.membership import find_topic
from crawler.graph.importing import import_links
from crawler.graph.links import links_at
from crawler.reports.topics import list_topics
from crawler.seeds.seeds import SeedOptions, add_seeds, import_seeds, remove_seeds
from crawler.topics.definition import Change, Definition
from crawler.topics.review import Order, decide, list_sites, search_sites, undo
from crawler.topics.tuning import change_topic
from database.connect import open_database, writing
from settings.load import load_settings


def test_each_row_of_a_file_gets_a_verdict(gont, tmp_path):
    rows = (
        "Мои сайты\n\nНазвание;Адрес\nА;a.example\nБ;пример.test\nВ;нет\nГ;https://www.a.example\n"
    )
    (file := tmp_path / "seeds.csv").write_bytes(rows.encode("cp1251"))
    found = [(row["row"], row["verdict"]) for row in gont.json("seeds", "import", "t", file)]
    verdicts = "heading heading added added invalid known"
    assert found == list(zip((1, 3, 4, 5, 6, 7), verdicts.split(), strict=True))
    seeds = [row["url"] for row in gont.json("seeds", "list", "t")]
    assert seeds == ["http://a.example/", "http://xn--e1afmkfd.test/"]


def test_refused_input_changes_nothing(settings):
    for call, code in (
        (lambda: add_seeds(settings, "t", ["file:///x"]), "bad_url"),
        (
            lambda: add_seeds(settings, "t", ["a.test"], False, SeedOptions(None, ["^"])),
            "bad_pattern",
        ),
        (lambda: add_seeds(settings, " ", ["a.example"]), "bad_topic"),
        (lambda: import_seeds(settings, "t", b"no address here"), "no_seeds"),
        (lambda: change_topic(settings, "t", Change(genres="poems")), "bad_genre"),
        (lambda: change_topic(settings, "t", Change(languages="russian")), "bad_language"),
        (lambda: change_topic(settings, "t", Change(keywords="звезда, и")), "bad_keyword"),
        (lambda: change_topic(settings, "t", Change("Марс", "марс")), "bad_keyword"),
        (lambda: change_topic(settings, "t", Change("Марс"), preview=True), "unknown_topic"),
        (lambda: decide(settings, "t", ["a.example"], True), "unknown_topic"),
    ):
        with pytest.raises(GontError) as refusal:
            call()
        assert refusal.value.code == code
    assert list_topics(settings) == []


def test_a_change_replaces_only_what_it_names():
    first = Definition().after(Change(" «чёрная  дыра»; star,Star，宇宙\n", genres="News legal"))
    assert first == Definition(("чёрная дыра", "Star", "宇宙"), (), ("news", "legal"), ())
    assert first.after(Change(genres="")) == Definition(first.keywords)


def standing(settings):
    return [(site.site, site.status, site.seed) for site in list_sites(settings, "t")]


def test_one_bad_line_costs_only_itself(settings):
    typed = ["a.example,b.example", "htp:/c.example", "", "Мой https://d.example/x,y e.exmple"]
    assert [(row.row, row.url, row.verdict) for row in add_seeds(settings, "t", typed)] == [
        (1, "http://a.example/", "added"),
        (1, "http://b.example/", "added"),
        (2, None, "invalid"),
        (4, "https://d.example/x,y", "added"),
        (4, None, "invalid"),
    ]
    with pytest.raises(GontError, match="already a topic “t”"):
        add_seeds(settings, "T", ["a.example"])


def test_decisions_outlast_lists_and_catalogs(settings):
    add_seeds(settings, "t", ["a.example", "b.example/papers/"], options=SeedOptions(folder=True))
    assert remove_seeds(settings, "t", ["www.a.example/page"]) == ["a.example"]
    decide(settings, "t", ["b.example"], False)
    assert [row.verdict for row in import_seeds(settings, "t", b"b.example")] == ["rejected"]
    with writing(open_database(settings)) as connection:
        listed = ["http://a.example/", "http://b.example/new"]
        make_seeds(connection, find_topic(connection, "t"), listed, "http://catalog.example/")
    assert standing(settings) == [("b.example", "rejected", False)]
    [again] = decide(settings, "t", ["b.example"], True)
    assert (again.seed, again.reason, again.folders) == (True, "seed", ["/papers/"])
    assert [row.verdict for row in add_seeds(settings, "t", ["a.example"])] == ["added"]


def test_a_decision_is_undone_once(settings):
    add_seeds(settings, "t", ["a.example"])
    for _ in range(2):
        decide(settings, "t", ["a.example", "stranger.example"], False)
    undo(settings, "t", ["a.example", "stranger.example"])
    assert standing(settings) == [("a.example", "accepted", True)]
    with pytest.raises(GontError, match="no decision"):
        undo(settings, "t", ["a.example"])


@pytest.mark.parametrize(("catalog", "left"), [(True, (1, 0)), (False, (0, 1)), (None, (0, 1))])
def test_a_url_that_is_both_loses_what_is_named(settings, catalog, left):
    for is_catalog in (True, False):
        add_seeds(settings, "t", ["a.example"], is_catalog)
    remove_seeds(settings, "t", ["a.example"], catalog)
    assert [(topic.seeds, len(topic.catalogs)) for topic in list_topics(settings)] == [left]


def test_two_curators_changes_are_merged():
    seen = Definition(("star", "moon", "comet"))
    first = seen.after(Change("star, moon, planet", was=seen))
    assert first.after(Change("star, comet, nebula", was=seen)).keywords == (
        "star",
        "nebula",
        "planet",
    )


def test_sites_are_found_by_their_names_in_letters(settings):
    add_seeds(settings, "t", ["яма.test", "пример.test", "z.test"])
    found = list_sites(settings, "t")
    for words in ("ПРИМ", "https://пример.test/a", "xn--e1a"):
        assert [site.site for site in search_sites(found, words)] == ["xn--e1afmkfd.test"]
    assert [s.site[:7] for s in search_sites(found, "", Order.SITE)][:2] == ["z.test", "xn--e1a"]


def test_of_a_long_edge_list_the_links_around_the_seeds_are_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("GONT_EXPAND__MAX_IMPORTED_LINKS", "10")
    settings = load_settings()
    far = "".join(f"a{n}.example b{n}.example\n" for n in range(5000))
    (file := tmp_path / "links").write_text(
        f"fan.example seed.example\n{far}seed.example x.example"
    )
    with pytest.raises(GontError, match="Add seeds first"):
        import_links(settings, [file])
    add_seeds(settings, "t", ["seed.example"])
    done = import_links(settings, [file])
    assert (done.read, done.kept, done.only_around_sites) == (5002, 2, True)
    with open_database(settings).connect() as connection:
        found = links_at(connection, "source", ["fan.example", "seed.example", "a1.example"])
        assert {link[1] for link in found} == {"seed.example", "x.example"}


def test_components_of_a_file(gont, tmp_path):
    (file := tmp_path / "links.tsv").write_text("source\ttarget\n1\t2\n2\t3\n3\t1\n3\t4\n4\t4\n")
    assert gont.json("links", "components", file, "--limit", "1") == [
        {"sites": 4, "links": 4, "components": 2, "largest": [{"size": 3, "some": ["1", "2", "3"]}]}
    ]
