import random
import textwrap

import msgspec
import pytest

from documents.model import Document, Note
from search.paper.parts import find_parts
from tests.documents import files
from tests.search import texts, thesis
from tests.search.forms import filled_form

RUSSIAN_ENTRIES = (
    "1. Иванов И. И. Деревянное зодчество. — М.: Наука, 1998. — 320 с.\n"
    "2. Петрова А. С. Кровли Севера // Вестник архитектуры. 2005. № 4. С. 12–19.\n"
    "3. Гонт [Электронный ресурс]. URL: https://example.org/gont (дата обращения: 01.02.2020).\n"
    "4. Лесной кодекс Российской Федерации."
)
ENGLISH_ENTRIES = (
    "Adams, J. (1998). Timber roofs of the north. Harbour Press.\n"
    "Brown, K., & Cole, M. (2005). Splitting oak. Journal of Carpentry, 12(3), 45-67.\n"
    "Dunn, P. (2019). Shingles. Retrieved from https://example.org/shingles"
)
CHINESE_ENTRIES = (
    "[1] 王明. 中国木构建筑[M]. 北京: 建筑出版社, 1998.\n"
    "[2] 李华. 山区屋顶研究[J]. 建筑学报, 2005(4): 12-19."
)
TITLE_PAGES = (
    "Министерство науки и высшего образования\nСеверный государственный университет\n"
    "Кафедра архитектуры\n\nКУРСОВАЯ РАБОТА\nна тему: «Деревянные кровли»\n\n"
    "Выполнил: студент 2 курса Иванов И. И.\nПроверил: доцент Петров П. П.\n\nАрхангельск, 2024",
    "Northern University\nDepartment of History\n\nLighthouses and Their Keepers\n\n"
    "A thesis submitted for the degree of Master of Arts\nSupervisor: Dr. J. Adams\nMay 2024",
    "北方大学\n本科毕业论文\n题目：木瓦屋顶研究\n姓名：王明\n指导教师：李华\n2024年5月",
)
CONTENTS = (
    "СОДЕРЖАНИЕ\nВведение ........ 3\n1. История гонта ........ 5\nЗаключение ........ 20\n"
    "Список литературы ........ 22",
    "Table of Contents\nIntroduction\t1\nThe Lamp\t4\nConclusion\t19\nReferences\t21",
    "Contents\nIntroduction\nThe Lamp\nConclusion\nReferences",
    "目 录\n引言……1\n第一章 木瓦的历史……3\n结论……18\n参考文献……20",
)


def parts_of(text):
    return [
        (part.kind, text[part.start : part.end].strip())
        for part in find_parts(Document("paper", text))
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("heading", "entries", "prose"),
    [
        ("7. СПИСОК ЛИТЕРАТУРЫ", RUSSIAN_ENTRIES, texts.RUSSIAN),
        ("Список использованных источников:", RUSSIAN_ENTRIES, texts.RUSSIAN),
        ("Библиографический список", RUSSIAN_ENTRIES, texts.RUSSIAN.replace(". ", ".\n")),
        ("Bibliography:-", ENGLISH_ENTRIES, texts.ENGLISH),
        ("VI. REFERENCES", ENGLISH_ENTRIES, texts.ENGLISH.replace(". ", ".\n")),
        ("Works Cited", ENGLISH_ENTRIES, texts.ENGLISH),
        ("【参考文献】", CHINESE_ENTRIES, texts.CHINESE),
    ],
    ids=range(7),
)
def test_a_bibliography_ends_where_prose_begins(heading, entries, prose, line_end):
    part = f"{heading}\n{entries}".replace("\n", line_end)
    assert parts_of(line_end.join((prose, part, prose))) == [("bibliography", part)]


@pytest.mark.parametrize("heading", ["References", "Список литературы", "Contents", "目录"])
@pytest.mark.parametrize("prose", [texts.ENGLISH, texts.RUSSIAN, texts.CHINESE], ids=range(3))
def test_a_heading_hides_no_prose(heading, prose):
    for body in (prose, prose.replace(". ", ".\n").replace("。", "。\n")):
        assert parts_of(f"{prose}\n{heading}\n{body}") == []


@pytest.mark.parametrize("contents", CONTENTS, ids=range(4))
def test_a_line_of_the_contents_is_no_heading(contents):
    assert parts_of(f"{contents}\n\nIntroduction\n{texts.ENGLISH}") == [("contents", contents)]


@pytest.mark.parametrize("page", TITLE_PAGES, ids=range(3))
def test_title_pages(page):
    assert parts_of(f"{page}\n\n{texts.RUSSIAN}") == [("title_page", page)]


def test_parts_are_left_out_of_the_score_unless_kept(library):
    frame = f"{TITLE_PAGES[0]}\n{CONTENTS[0]}\n{{}}\nСписок литературы\n{RUSSIAN_ENTRIES}"
    library.add(frame.format(texts.RUSSIAN))
    honest = library.check(frame.format(texts.RUSSIAN_HONEST))
    assert [part.kind for part in honest.excluded] == ["title_page", "contents", "bibliography"]
    assert honest.sources == []
    assert library.check(frame.format(texts.RUSSIAN)).borrowed > 0.99
    assert library.check(frame.format(texts.RUSSIAN_HONEST), exclude_parts=()).borrowed > 0.3


def test_prose_after_a_bibliography_is_checked(library):
    library.add(texts.ENGLISH)
    text = f"{texts.ENGLISH_HONEST}\nReferences\n{ENGLISH_ENTRIES}\n{texts.ENGLISH}"
    [block] = library.check(text).blocks
    assert text[block.start : block.end] == texts.ENGLISH


FULL_NAMES = (
    "John Adams and Mary Cole. 1998. Timber roofs of the north and the slow decline of their\n"
    "makers in the age of cheap metal. Harbour Press, Leeds.\n"
    "Brown, Karen. 2005. Splitting oak by hand: a field study of four villages. Journal of\n"
    "Carpentry, 12(3):45-67.\n"
    "Peter van Dunn, Alice Marsh, and Wei Li. 2019. Shingles. In Proceedings of the Fourth\n"
    "Meeting on Wooden Architecture."
)


@pytest.mark.parametrize("heading", ["", "References\n"])
@pytest.mark.parametrize("entries", [FULL_NAMES, ENGLISH_ENTRIES, RUSSIAN_ENTRIES], ids=range(3))
def test_a_list_of_references_needs_no_heading(heading, entries):
    assert parts_of(f"{texts.ENGLISH}\n\n{heading}{entries}") == [
        ("bibliography", heading + entries)
    ]


def test_a_short_assignment_sheet_and_a_declaration_without_a_heading():
    sheet = (
        "Задание\nна выпускную квалификационную работу\nСтудент: Иванов И. И.\n"
        "Исходные данные: материалы практики.\nСрок сдачи: 1 июня 2026 г."
    )
    oath = (
        "Выпускная квалификационная работа выполнена мной самостоятельно. Все материалы из "
        "опубликованной литературы имеют ссылки на них."
    )
    found = parts_of(f"{sheet}\n\nВВЕДЕНИЕ\n{texts.RUSSIAN}\n\n{oath}")
    assert found == [("assignment", sheet), ("declaration", oath)]


def test_sentences_that_begin_with_authors_are_no_list():
    lines = (f"Adams and Cole ({2000 + n}) describe wooden roofs in the north." for n in range(5))
    assert parts_of("\n".join((texts.ENGLISH, *lines))) == []


@pytest.mark.parametrize("prose", [texts.ENGLISH, texts.RUSSIAN], ids=range(2))
@pytest.mark.parametrize(
    ("above", "line", "below"),
    [
        ("Contents", "{}", "Conclusion"),
        ("Содержание", "{} ..... 7", ""),
        ("References\n" + ENGLISH_ENTRIES, "{} // Vol. 4, 2001.", ""),
        ("Northern University\nA thesis\nMay", "{}", "Supervisor: J. Adams\n2024"),
        ("\n".join(thesis.ASSIGNMENT[7:13]), "{}", "\n".join(thesis.ASSIGNMENT[13:])),
        ("\n".join(thesis.DECLARATION[:3]), "{}", ""),
    ],
    ids=["contents", "page numbers", "bibliography", "title page", "assignment", "declaration"],
)
def test_prose_in_a_left_out_part_counts(library, prose, above, line, below):
    library.add(prose)
    hidden = "\n".join(map(line.format, textwrap.wrap(prose, 45)))
    report = library.check(f"{above}\n{hidden}\n{below}\n\n{texts.prose(1)}")
    assert sum(block.end - block.start for block in report.blocks) > 0.85 * len(prose)


def test_the_first_column_of_an_article_is_no_title_page(library):
    library.add(texts.ENGLISH)
    head = "Lamps and Their Keepers\nJ. Adams\nDepartment of History\nNorthern University"
    column = textwrap.fill(f"{texts.ENGLISH} This thesis was written in 1998.", 38)
    report = library.check(f"{head}\n{column}\n{texts.prose(1)}")
    assert sum(block.end - block.start for block in report.blocks) > 0.95 * len(texts.ENGLISH)


def test_left_out_parts_are_searched(library):
    library.add(f"{texts.RUSSIAN}\nСписок литературы\n{RUSSIAN_ENTRIES}")
    report = library.check(
        f"{TITLE_PAGES[0]}\n{texts.prose(1)}\nСписок литературы\n{RUSSIAN_ENTRIES}"
    )
    assert ([round(part.matched) for part in report.excluded], report.sources) == ([0, 1], [])


def test_only_footnotes_that_just_describe_a_source_are_left_out():
    text, notes = texts.ENGLISH, []
    written = (thesis.ENTRIES[2], "Там же. С. 47.", f"{texts.RUSSIAN[:300]} См.: М., 2001. С. 4.")
    for note in written:
        notes.append(Note(100, len(text) + 2, len(text := f"{text}\n\n{note}")))
    [part] = find_parts(Document("paper", text, notes=tuple(notes)))
    assert (part.kind, part.start, part.end) == ("footnotes", notes[0].start, notes[1].end)


def test_a_table_of_figures_is_said_not_to_be_compared(library):
    chance = random.Random(0)
    rows = (f"{year}\t{chance.random():.2f}\t{chance.randrange(999)}" for year in range(1990, 2000))
    table = "\n".join(rows)
    report = library.check(text := f"{texts.prose(1)}\n{table}\n{texts.prose(2)}")
    assert [(part.kind, text[part.start : part.end]) for part in report.excluded] == [
        ("figures", table)
    ]
    assert [warning.code for warning in report.warnings] == ["figures_not_compared"]


def test_a_template_collection_is_left_out_and_hides_no_answer(library):
    library.collection("forms", "template")
    library.add(filled_form("", [""] * 3), "forms")
    source = library.add(filled_form("Котов", [texts.prose(n) for n in (1, 2, 3)]))
    text = filled_form("Лапина", [texts.prose(n) for n in (4, 2, 5)])
    report = library.check(text)
    assert [(b.source, text[b.start : b.end].strip()) for b in report.blocks] == [
        (source, texts.prose(2))
    ]
    assert (report.borrowed, report.cited) == (pytest.approx(1 / 3, abs=0.05), 0)


def test_a_thesis_is_accused_of_what_it_copied_and_of_nothing_else(library):
    def written(author, seed):
        own = (texts.prose(f"{seed} {n}", 4) for n in range(999))
        sources = [texts.sentences(f"{seed} source {n}", 7) for n in range(40)]
        library.add_all([Document("source", " ".join(each)) for each in sources])
        return thesis.write_thesis(author, own, iter(sources))

    library.add(". ".join(thesis.LAWS))
    library.add(files.read(written("Котов Д. Д.", 1).docx).text)
    paper = written("Лапина О. В.", 2)
    report = library.check(document := files.read(paper.docx))
    false, found = thesis.accuracy(paper, document.text, msgspec.to_builtins(report.blocks))
    assert false <= 0.01
    assert found >= 0.95
    assert [part.kind for part in report.excluded] == [
        *("title_page", "assignment", "contents", "bibliography", "declaration", "footnotes")
    ]
