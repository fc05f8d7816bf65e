import contextlib
import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from base.errors import GontError
from crawler.seeds.addresses import address_in
from crawler.seeds.files import read_entries

CYRILLIC = "http://xn--e1afmkfd.xn--p1ai/"
EXPECTED = ["https://one.example/a?b=1", "http://two.example/", CYRILLIC]
TABLE = [
    ["Сайты по астрономии, 2026 г."],
    [],
    ["№", "Название", "Адрес", "Заметка"],
    ["1", "Lenta.ru", "https://one.example/a?b=1", "статьи, обзоры; есть архив"],
    ["", "", "", ""],
    ["2", "Второй сайт", "Two.Example", "нашли на https://other.example/"],
    ["3", "Третий сайт", " пример.рф ", "большая библиотека научных работ"],
]


def urls(data):
    return [entry.url for entry in read_entries(data) if entry.url]


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_a_table_gives_its_column_of_addresses(separator, encoding):
    rows = (separator.join(f'"{c}"' if separator in c else c for c in row) for row in TABLE)
    entries = read_entries("\r\n".join(rows).encode(encoding))
    assert [(entry.row, entry.heading) for entry in entries] == [
        *[(1, True), (3, True)],
        *[(4, False), (6, False), (7, False)],
    ]
    assert [entry.url for entry in entries[2:]] == EXPECTED


def test_a_list_keeps_commas_in_urls_and_names_its_bad_lines():
    text = "# mine\nhttps://one.example/a,b\n\nне адрес\nwww.two.example\nftp://three.example/\n"
    assert [(e.row, e.url, e.heading) for e in read_entries(text.encode())] == [
        (1, None, True),
        (2, "https://one.example/a,b", False),
        (4, None, False),
        (5, "http://www.two.example/", False),
        (6, None, False),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "a.example, b.example, c.example",
        'x;"a.example\ny;b.example\nz;c.example\n',
        "a.example - first\nb.example\nc.example\n",
        "name\ta.example,b.example\nname\tc.example",
        "http://a.example/,http://b.example/\nhttp://c.example/\n",
        "a.example\rb.example\rc.example",
    ],
)
def test_no_address_is_lost_in_a_careless_list(text):
    assert urls(text.encode()) == [f"http://{name}.example/" for name in "abc"]


@pytest.mark.parametrize(
    "typo", ["htp://a.example", "http//a.example", "www.a", "a.exmple", "a,com", "пример.рфф"]
)
def test_a_mistyped_address_at_the_top_is_no_heading(typo):
    entries = read_entries(f"Мои сайты, 2026 г.\n{typo}\nb.example\nc.example\n".encode())
    assert [(e.heading, bool(e.url)) for e in entries[:3]] == [(1, 0), (0, 0), (0, 1)]


def test_a_workbook_gives_cells_links_and_link_formulas_of_every_sheet():
    book = openpyxl.Workbook()
    for row in TABLE:
        book.active.append(row)
    links = book.create_sheet()
    links["A1"], links["A2"] = "Сайт", '=HYPERLINK("https://formula.example/", "Ещё")'
    links["A1"].hyperlink = "https://link.example/"
    book.save(file := io.BytesIO())
    assert urls(file.getvalue()) == [*EXPECTED, "https://link.example/", "https://formula.example/"]
    with pytest.raises(GontError, match="damaged"):
        read_entries(file.getvalue()[:-40])


def test_bookmarks():
    targets = [
        "https://one.example/a?b=1",
        "javascript:go('http://x.example/')",
        "http://пример.рф",
    ]
    links = "".join(f'<DT><A HREF="{url}" ICON_URI="http://i.example/">x</A>' for url in targets)
    exported = (
        f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p><DT><H3>Папка</H3><DL>{links}</DL></DL>"
    )
    children = [{"name": "http://name.example/", "url": url} for url in targets]
    for text in (exported, json.dumps({"roots": {"bar": {"children": children}}})):
        assert [entry.url for entry in read_entries(text.encode())] == [EXPECTED[0], None, CYRILLIC]


@pytest.mark.parametrize(
    "cell", ["report.pdf", "12.5", "01.02.2026", "И.Иванов", "me@a.example", "url", "12:30", ""]
)
def test_other_cells_are_not_addresses(cell):
    assert address_in(cell) is None


@given(st.binary(max_size=200) | st.text('ab.ru:/,;"\t\n\r[{<#\0я ', max_size=60).map(str.encode))
def test_any_bytes_give_entries_or_a_clear_error(data):
    with contextlib.suppress(GontError):
        assert all(url.startswith("http") and url.isascii() for url in urls(data))
