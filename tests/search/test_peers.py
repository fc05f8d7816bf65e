import random

import pytest

from base.errors import GontError
from documents.model import Document, Failure
from gont.actions.authors import with_authors
from search.check import preparer
from search.peers import compare_papers
from search.report.model import Options
from tests.search.forms import filled_form
from tests.search.texts import prose


@pytest.fixture
def compare(library):
    def compared(texts, **options):
        documents = [Document(name, text) for name, text in texts.items()]
        prepare = preparer(library.index, Options(**options), library.settings)
        return dict(zip(texts, compare_papers(documents, prepare, library.settings), strict=True))

    return compared


def shares(results):
    return {name: {peer.name: peer.share for peer in each.peers} for name, each in results.items()}


def a_class(size):
    answers = {n: [prose(f"{n} {part}", 4) for part in range(3)] for n in range(size)}
    answers[1][2] = answers[0][0]
    return {f"p{n}": filled_form(f"Студент {n}", each) for n, each in answers.items()}


def test_both_papers_of_a_pair_show_the_match_in_any_order(compare):
    texts = {"a": f"{prose(1)} {prose(2)}", "b": f"{prose(3, 30)} {prose(1)}", "c": prose(4)}
    texts |= {"short": "Too short.", "d": f"{prose(5)} {prose(2)}"}
    results = compare(texts)
    assert shares(results) == {
        "a": {"b": pytest.approx(0.5, abs=0.05), "d": pytest.approx(0.5, abs=0.05)},
        "b": {"a": pytest.approx(0.25, abs=0.05)},
        "c": {},
        "short": {},
        "d": {"a": pytest.approx(0.5, abs=0.05)},
    }
    [passage] = results["b"].peers[0].passages
    assert texts["b"][passage.start : passage.end] == prose(1)
    assert texts["a"][passage.source_start : passage.source_end] == prose(1)
    for seed in range(3):
        shuffled = dict(random.Random(seed).sample(sorted(texts.items()), len(texts)))
        assert shares(compare(shuffled)) == shares(results)


def test_a_form_is_pointed_out_and_makes_no_pairs(compare):
    texts = a_class(20)
    results = compare(texts)
    assert {name: set(peers) for name, peers in shares(results).items() if peers} == {
        "p0": {"p1"},
        "p1": {"p0"},
    }
    assert [warning.code for warning in results["p7"].warnings] == ["likely_template"]
    pointed = "".join(texts["p7"][start:end] for start, end in results["p7"].likely_template)
    assert "Критерии оценивания" in pointed
    assert not any(letter.isascii() and letter.isalpha() for letter in pointed)


def test_with_the_template_a_small_class_has_no_false_pairs(compare):
    results = compare(a_class(3), template=filled_form("", [""] * 3))
    assert [len(each.peers) for each in results.values()] == [1, 1, 0]
    assert not any(each.warnings for each in results.values())


def test_a_class_that_hands_in_one_paper_is_no_form_and_no_square(compare):
    results = compare({f"p{n}": prose(1) for n in range(80)})
    assert all(10 < len(each.peers) < 25 for each in results.values())
    assert all(each.peers[0].share == 1 for each in results.values())
    assert "peers_capped" in [warning.code for warning in results["p0"].warnings]


FILES = [
    Document("c.zip/1/essay.docx", ""),
    Document("c.zip/2/essay.docx", ""),
    Document("й.pdf", ""),
]


@pytest.mark.parametrize(
    "table",
    [
        "1/essay.docx = Иванов, А. Б.\nЙ.PDF=Петров",
        "Группа 41\n\nФайл;Автор\n1/essay.docx;Иванов, А. Б.;\n;;\nи\u0306.pdf;Петров;",
        '1\\essay.docx,"Иванов, А. Б."\r\nй.pdf,Петров\r\n',
        "1/essay.docx\tИванов, А. Б.\nй.pdf\tПетров",
        "sep=;\n№;ФИО;Файл;Оценка\n1;Иванов, А. Б.;1/essay.docx;5\n2;Петров;й.pdf;4",
        ',Author,File\n,"Иванов, А. Б.",1/essay.docx\n,Петров,й.pdf',
        '{"1/essay.docx": "Иванов, А. Б.", "й.pdf": "Петров"}',
    ],
)
def test_authors_are_read_as_people_write_them(table):
    *papers, _ = with_authors([*FILES, Failure("bad.doc", "damaged", "")], [table])
    assert [each.author for each in papers] == ["Иванов, А. Б.", None, "Петров"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("essay.docx = A", "Several files"),
        ("esay.docx = A", "no such file"),
        ("Ivanov", "like"),
        ("й.pdf;A;41", "wider table"),
    ],
)
def test_a_doubtful_list_of_authors_is_refused(table, cause):
    with pytest.raises(GontError, match=cause):
        list(with_authors(FILES, [table]))
