import pytest

from documents.model import Document
from search.paper.parts import find_parts
from tests.search import texts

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
