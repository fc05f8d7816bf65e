"""What the pages are made of, without a server."""

import re
from datetime import date
from pathlib import Path

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler import outcomes
from crawler.frontier import membership
from crawler.seeds.seeds import Verdict
from documents.model import Document, Flag
from gont.service.evidence import Hidden
from gont.service.model import Status
from gont.web.pages.charts import growth
from gont.web.pages.i18n import preferred_language, readable_url, translations_for
from gont.web.pages.marking import marked_text
from gont.web.pages.rendering import environment
from gont.web.pages.report_view import report_values
from gont.web.pages.sentences import BLANK, retold
from quality.verdict import DropReason
from search.report.model import Block, Closeness, Edit, Kind, PartKind, Report, Source
from settings.quality import Genre

SIZE = 30_000
spans = (
    st.lists(st.integers(0, SIZE), unique=True)
    .map(sorted)
    .map(lambda edges: list(zip(edges[::2], edges[1::2], strict=False)))
)


@given(st.text("aя中🙂 \n.<&\"'", min_size=1), spans, spans)
def test_marks_cover_exactly_their_spans(pattern, blocks, flags):
    text = (pattern * (SIZE // len(pattern) + 1))[:SIZE]
    report = Report(
        name="essay",
        length=SIZE,
        sources=[Source(id='a:"<', name="source")],
        blocks=[Block('a:"<', Kind.BORROWED, *span, 0, 0, Closeness.EDITED) for span in blocks],
        flags=[Flag("odd_spaces", *span) for span in flags],
    )
    page = lxml.html.fromstring(f"<pre>{marked_text(report, Document('essay', text), 'en')}</pre>")
    assert page.text_content() == text
    for path, wanted in (("//mark", blocks), ("//span[@class='flag']", flags)):
        marked = "".join(each.text_content() for each in page.xpath(path))
        assert marked == "".join(text[start:end] for start, end in wanted)
    assert len(page.xpath("//mark[@data-number]")) == len(blocks)


def test_only_edits_that_still_hold_are_listed():
    block, label = Edit(1, "off", 0, 9), Edit(1, "cited", 20, 30)
    other = Edit(2, "off", 10, 19)
    report = Report(name="a", length=40, edits=[block, label, other, Edit(1, "off"), Edit(1, "on")])
    listed = report_values(report, Document("a", ""))["decisions"]
    assert [(edit.id, edit.start) for edit in listed] == [(1, 0), (2, 20), (3, 10)]


def test_russian_has_every_sentence_of_the_templates_and_no_other():
    templates, russian = environment("en"), translations_for("ru").tables["text"]
    english = {
        message if isinstance(message, str) else message[0]
        for name in templates.list_templates()
        for *_, message in templates.extract_translations(
            templates.loader.get_source(templates, name)[0]
        )
    }
    assert english == set(russian)
    for sentence in english:
        blanks = (set(re.findall(r"%\(\w+\)s", each)) for each in (sentence, russian[sentence]))
        assert next(blanks) == next(blanks)


@pytest.mark.parametrize(
    ("table", "codes"),
    {
        "kind": Kind,
        "closeness": Closeness,
        "part": PartKind,
        "hidden": Hidden,
        "status": Status,
        "site": membership.Status,
        "ground": membership.Ground,
        "seed": Verdict,
        "genre": Genre,
        "ending": outcomes.Ending,
        "outcome": outcomes.Outcome,
        "state": outcomes.State,
        "via": outcomes.Via,
        "reason": [*outcomes.Reason, *DropReason],
    }.items(),
)
def test_russian_spells_every_code(table, codes):
    assert set(codes) - set(translations_for("ru").tables[table]) == set()


def test_numbers_and_dates_are_written_as_the_reader_would():
    russian = translations_for(preferred_language("uk-UA,ru;q=0.9,en;q=0.8"))
    shares = [russian.percent(share) for share in (0, 0.0001, 0.3149, 0.9999, 1)]
    assert shares == ["0%", "<0,1%", "31,5%", "99,9%", "100%"]
    assert (russian.number(1234567), russian.date("2024-03-31")) == (
        "1\xa0234\xa0567",
        "31.03.2024",
    )


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("http://xn--e1afmkfd.xn--p1ai/%D0%97%20a%2F?q=%d0%b7", "http://пример.рф/З%20a%2F?q=з"),
        ("See xn--e1afmkfd.xn--p1ai:81.", "See пример.рф:81."),
        ("http://a.ru/%C7%E0%EA", None),
        ("http://a.ru/%E2%80%AEfdp", None),
        ("xn--pple-43d.com", None),
        ("xn--a.ru", None),
    ],
)
def test_addresses_are_shown_as_letters_where_that_is_safe(address, shown):
    assert readable_url(address) == (shown or address)


def test_the_crawlers_record_is_retold_in_russian():
    english = "http://xn--e1afmkfd.test/: The server answered 503. Some news. Found at 2024-03-31."
    assert retold("ru", english) == "Сервер ответил кодом 503. Найден 31.03.2024."
    assert retold("en", english).startswith("http://пример.test/: The server")


def test_each_retold_sentence_is_still_in_the_source():
    folders = ("base", "crawler", "documents", "gont", "quality")
    root = Path(__file__).parents[2]
    source = "".join(file.read_text() for each in folders for file in (root / each).rglob("*.py"))
    for sentence in translations_for("ru").tables["sentence"]:
        assert all(piece.strip("%: ") in source for piece in BLANK.split(sentence)[::2]), sentence


def test_growth_starts_from_what_came_before_the_chart():
    days = growth({"2020-01-01": 100, "2024-03-30": 5, "2024-03-31": 2}, date(2024, 3, 31))
    assert [(each.added, each.total) for each in days[-3:]] == [(0, 100), (5, 105), (2, 107)]
