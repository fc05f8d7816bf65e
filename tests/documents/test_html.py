"""Web pages, whole and as a crawl takes them."""

import pytest

from documents.readers.html.page import parse_html, read_html
from tests.documents.essay import ENGLISH, ESSAY, PARAGRAPHS
from tests.documents.files import read

MENU = "<nav>" + "".join(f'<a href="/{n}">Раздел номер {n}</a> ' for n in range(20)) + "</nav>"
FOOTER = f"<footer><p>{'Все права защищены, перепечатка запрещена. ' * 4}</p></footer>"
COMMENTS = f'<div class="comments"><p>{"Спасибо автору, очень интересная заметка! " * 4}</p></div>'


def paragraphs(texts, tag="p"):
    return "".join(f"<{tag}>{text}</{tag}>" for text in texts)


def site(content):
    return f"<html><body>{MENU}{content}{COMMENTS}{FOOTER}</body></html>".encode()


def main_text(page):
    return read_html("page", parse_html(page), main_only=True).text


FIRST, REST = paragraphs(PARAGRAPHS[:2]), paragraphs(PARAGRAPHS[2:])
LAYOUTS = {
    "article": f"<article>{FIRST}{REST}</article>",
    "two articles": f"<article>{FIRST}</article><article>{REST}</article>",
    "two boxes": f'<div class="post-content">{FIRST}</div><div class="post-content">{REST}</div>',
    "divs after p": f"<main>{FIRST}{paragraphs(PARAGRAPHS[2:], 'div')}</main>",
    "line breaks": f"<table><tr><td>{'<br><br>'.join(PARAGRAPHS)}</td></tr></table>",
    "pre": f"<pre>{ESSAY}</pre>",
    "textarea": f"<textarea>{ESSAY}</textarea>",
    "spoiler": f'<article>{FIRST}<div style="display:none">{REST}</div></article>',
    "cards": "".join(f'<div class="c{n}"><p>{text}</p></div>' for n, text in enumerate(PARAGRAPHS)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_crawl_takes_all_of_the_essay_and_none_of_the_furniture(layout):
    assert main_text(site(LAYOUTS[layout])).split() == ESSAY.split()


def test_an_article_is_told_from_prose_in_boxes_that_no_rule_names():
    """Only trafilatura knows these: our own rules would keep every box."""
    advert = "Подпишитесь на рассылку и получите скидку в магазине нашего партнёра."
    boxes = "".join(f'<div class="{name}"><p>{advert}</p></div>' for name in ("share", "byline"))
    page = f'{boxes}<div class="entry-content">{PARAGRAPHS[0]}</div><aside><p>{advert}</p></aside>'
    assert main_text(site(page)) == PARAGRAPHS[0]


def test_an_article_of_short_lines_is_kept_beside_a_long_box():
    """Our own rules would keep only the box."""
    lines = [f"{sentence}." for text in PARAGRAPHS for sentence in text[:100].split(". ")]
    page = f'<article>{paragraphs(lines)}</article><div class="about"><p>{ENGLISH * 3}</p></div>'
    assert " ".join(lines) in " ".join(main_text(site(page)).split())


def test_an_upload_is_read_whole():
    text = read(site(LAYOUTS["article"])).text
    assert all(part in text for part in (ESSAY, "Раздел номер 7", "Все права", "Спасибо автору"))


@pytest.mark.parametrize("tag", ["font", "div", "blockquote"])
def test_thousands_of_unclosed_tags_lose_nothing(tag):
    page = "<html><body>" + "".join(f"<{tag}>Абзац {n}. " for n in range(3000))
    assert read(page.encode()).text.count("Абзац") == 3000


def test_scripts_are_left_out_and_text_after_the_end_is_kept():
    page = "<html><body><script>var a</script><p>до<style>p{}</style></p></body></html><p>после"
    assert read(page.encode()).text == "до\n\nпосле"


def test_citation_tags_come_first():
    tags = [("citation_title", "Кровля"), ("citation_publication_date", "2020/05/17")]
    tags += [("citation_author", "Первый"), ("citation_author", "Второй"), ("author", "Сайт")]
    head = "".join(f'<meta name="{name}" content="{content}">' for name, content in tags)
    document = read(f"<html><head><title>Журнал</title>{head}</head>{FIRST}".encode())
    assert (document.title, document.date) == ("Кровля", "2020-05-17")
    assert document.author == "Первый; Второй"


def test_the_share_of_links():
    assert read(b'<p>one<p><a href="/">a long link</a> and-so').link_share == 11 / 20
