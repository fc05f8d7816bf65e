"""What the page parser makes of the markup that real engines write."""

import json
from html import escape

import pytest

from crawler.frontier.tool_links import is_tool, may_be_tool
from crawler.frontier.visits import Arrival
from crawler.manners.answers import Answer
from crawler.outcomes import Reason, Via
from crawler.parsing.pages import read_page
from documents.metadata import Metadata
from settings.reading import ReadingSettings
from tests.crawler.web import prose

SITE = "http://a.test"
MENU = '<nav><a href="/">Home</a> <a href="/about">About</a></nav>'


def read(path, body, head="", body_class="", arrival=None, headers=None):
    markup = f'<html><head>{head}</head><body class="{body_class}">{MENU}{body}</body></html>'
    answer = Answer(
        SITE + path, 200, {"content-type": "text/html"} | (headers or {}), markup.encode()
    )
    return read_page(answer, ReadingSettings(), arrival)


def post(seed=1, above="", below="", heading="<h1>Oak shingles of the north</h1>"):
    return f"<article>{heading}{above}<p>{prose(seed)}</p>{below}</article>"


def entry(number, sentences=14, box="article"):
    headline = f'<h2><a href="/2020/05/post-{number}/">Post {number}</a></h2>'
    inside = f"{headline}<p>{prose(number, sentences)}</p>"
    return f"<{box}>{inside}</{box}>" if box else inside


def json_ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def meta(**tags):
    return "".join(f'<meta name="{name}" content="{value}">' for name, value in tags.items())


LISTINGS = {
    "full texts": ("/x", entry(1) + entry(2)),
    "excerpts": ("/x", "".join(entry(n, 2, "div") for n in range(5))),
    "entries without boxes": ("/x", "<main>" + "".join(entry(n, 3, "") for n in range(4))),
    "a tag with one post": ("/tag/oak/", entry(1)),
    "a month": ("/2020/05/", entry(1)),
    "an author's page": ("/author/ann.html", entry(1)),
    "a front page with one post": ("/", entry(1)),
    "a front page with a welcome": ("/", f"<p>{prose(1, 4)}</p>"),
    "a category's description": ("/category/roofs", f"<p>{prose(1, 4)}</p>"),
    "a post and teasers": ("/page/2/", entry(1) + "<ol><li>" + entry(2, 1) + "</ol>"),
}
TEXTS = {
    "a plain article": ("/x", post()),
    "a title that links to itself": ("/x", post(heading='<h1><a href="/x">Oak</a></h1>')),
    "related posts": ("/x", post() + "".join(entry(n, 2) for n in range(2, 6))),
    "a rubric above the title": ("/x", post(heading='<h2><a href="/r">Roofs</a></h2><h1>Oak</h1>')),
    "the site's name above it": ("/x", f'<h1><a href="/">Roofs</a></h1><p>{prose(1)}</p>'),
    "an essay as the front page": ("/", post()),
    "an article in an archive": ("/archive/1998/oak.html", post()),
    "a poem under its author": ("/author/ann/poem", post()),
}


@pytest.mark.parametrize("case", LISTINGS)
def test_listings_are_known_by_their_structure(case):
    assert read(*LISTINGS[case]).reason == Reason.LISTING


@pytest.mark.parametrize("case", TEXTS)
def test_articles_are_not_taken_for_listings(case):
    page = read(*TEXTS[case])
    assert page.reason is None and prose(1) in page.document.text


GRAPH = [
    {"@type": "Article", "author": {"@id": "#ann"}, "datePublished": "2015-06-01T10:00:00+03:00"},
    {"@type": "Person", "@id": "#ann", "name": "Ann Lee"},
]
COMMENT = '<div class="comments"><b class="author">Bob Roe</b><time datetime="2023-01-01"></div>'
BYLINES = {
    "citation tags": ("", meta(citation_author="Ann Lee", citation_date="2015/06/01")),
    "JSON-LD": ("", json_ld({"@graph": GRAPH})),
    "microdata": (
        '<span itemprop="author"><span itemprop="name">Ann Lee</span></span>'
        '<meta itemprop="datePublished" content="2015-06-01">',
    ),
    "microformats": (
        '<a class="p-author h-card" href="/ann">Ann Lee</a> <time class="dt-updated" '
        'datetime="2020-01-01">x</time> <time class="dt-published" datetime="2015-06-01">x</time>',
    ),
    "hAtom": (
        '<footer class="post-info"><abbr class="published" title="2015-06-01T00:00:00">Mon</abbr>'
        '<address class="vcard author">By <a class="url fn" href="/a">Ann Lee</a></address>',
    ),
    "a line of details": ('<div class="post-meta">Posted on June 1st, 2015 by Ann Lee</div>',),
    "a line under the heading": ("<p>By Ann Lee | 1 June 2015</p>",),
    "two lines under the heading": ("<p>Author: Ann Lee</p><p>Published: 01.06.2015</p>",),
    "a byline against the site's owner": (
        '<span class="byline">by Ann Lee</span><time datetime="2015-06-01"></time>',
        meta(author="Roofs Ltd"),
    ),
}


@pytest.mark.parametrize("case", BYLINES)
def test_the_author_and_the_date_come_from_the_page(case):
    above, *head = BYLINES[case]
    sidebar = (
        '<aside><span class="author">Cy Poe</span><span class="date">2022-02-02</span></aside>'
    )
    found = read("/x", sidebar + post(above=above) + COMMENT, *head).document
    assert (found.author, found.date, found.date_is_edit) == ("Ann Lee", "2015-06-01", False)


@pytest.mark.parametrize(
    ("line", "author", "date", "is_edit"),
    [
        (
            "Автор: Иванова М.А., Петров С.Б. Опубликовано 1 июня 2015 г.",
            "Иванова М.А., Петров С.Б.",
            "2015-06-01",
            False,
        ),
        ("作者：王小明 发布时间：2015年6月1日", "王小明", "2015-06-01", False),
        (
            "Последнее изменение: 2015/06/01 13:00 — Иванова Мария",
            "Иванова Мария",
            "2015-06-01",
            True,
        ),
        ("This page was last edited on 1 June 2015, at 13:00.", None, "2015-06-01", True),
        ("Posted by admin", None, None, False),
    ],
)
def test_bylines_in_three_languages(line, author, date, is_edit):
    found = read("/x", post(below=f'<div class="page-info">{line}</div>')).document
    assert (found.author, found.date, found.date_is_edit) == (author, date, is_edit)


def test_nothing_is_guessed_from_the_text_or_the_comments():
    opening = "<p>On 9 May 1945 the war ended, as a book by Ann Lee tells at great length.</p>"
    found = read("/x", post(above=opening) + COMMENT).document
    assert (found.author, found.date) == (None, None)


@pytest.mark.parametrize(
    ("path", "canonical", "cited"),
    [
        ("/index.php?title=Oak", "/wiki/Oak", "/wiki/Oak"),
        ("/oak/amp/", "/oak/", "/oak/"),
        ("/oak?from=feed", "/oak", "/oak"),
        ("/oak", "/", "/oak"),
        ("/news/7", "/news/", "/news/7"),
        ("/view.php?id=5", "/view.php", "/view.php?id=5"),
        ("/oak", "http://b.test/oak", "/oak"),
    ],
)
def test_canonical_names_the_page_unless_it_is_plainly_wrong(path, canonical, cited):
    by_tag = read(path, post(), f'<link rel="canonical" href="{canonical}">')
    by_header = read(path, post(), headers={"link": f'<{canonical}>; rel="canonical"'})
    assert by_tag.document.url == by_header.document.url == SITE + cited


def links(*pairs):
    return "".join(f'<a href="{escape(url)}">{anchor}</a> ' for url, anchor in pairs)


def with_pager(paths):
    numbered = [(path, number) for number, path in enumerate(paths, 1)]
    return [read(path, post(below=links(*(p for p in numbered if p[0] != path)))) for path in paths]


def chained(paths, titles=None, extra="", head=lambda n: ""):
    pages = []
    for n, path in enumerate(paths):
        around = (("prev", paths[n - 1 : n] * (n > 0)), ("next", paths[n + 1 : n + 2]))
        tags = "".join(f'<link rel="{rel}" href="{escape(u)}">' for rel, to in around for u in to)
        title = f"<title>{titles[n] if titles else 'A thesis'}</title>"
        pages.append(read(path, post(n, below=extra, heading=""), title + tags + head(n)))
    return pages


WORKS = {
    "page numbers in the path": lambda w: with_pager([f"/{w}/", f"/{w}/2/", f"/{w}/3/"]),
    "page numbers in the query": lambda w: with_pager(
        [f"/read.php?id={w}", f"/read.php?id={w}&page=2", f"/read.php?id={w}&page=3"]
    ),
    "numbered files": lambda w: with_pager([f"/r/{w}-1.html", f"/r/{w}-2.html", f"/r/{w}-3.html"]),
    "rel=next": lambda w: chained([f"/d/{w}/intro", f"/d/{w}/methods", f"/d/{w}/results"]),
    "rel=next and numbers": lambda w: chained([f"/{w}?p=1", f"/{w}?p=2", f"/{w}?p=3"]),
    "rel=next and numbered files": lambda w: chained([f"/{w}_{n}.html" for n in (1, 2, 3)]),
    "chapters": lambda w: [
        read(
            f"/b/{w}/{name}.html",
            post(below=links((f"/b/{w}/", "Оглавление"))),
            f"<title>Глава {n}. {name}</title>",
        )
        for n, name in enumerate(["oak", "ash", "elm"], 1)
    ],
    "a manual": lambda w: chained(
        [f"/{w}/a.html", f"/{w}/part/b.html", f"/{w}/part/c.html"],
        ["Oak", "Ash", "Elm"],
        head=lambda n: (
            f'<link rel="up" href="/{w}/up.html"><link rel="home" href="/{w}/index.html">'
        ),
    ),
}


@pytest.mark.parametrize("case", WORKS)
def test_the_pages_of_a_work_share_a_name_and_another_work_has_another(case):
    first, second = ({page.document.work for page in WORKS[case](w)} for w in ("oak", "ash"))
    assert len(first) == len(second) == 1 and first != second and None not in first


def test_a_later_page_keeps_its_own_address_though_it_names_the_first_as_canonical():
    pager = links(("/oak", 1), ("/oak?page=3", 3))
    page = read("/oak?page=2", post(below=pager), '<link rel="canonical" href="/oak">')
    assert page.url == f"{SITE}/oak?page=2"


@pytest.mark.parametrize(
    "posts",
    [
        lambda: chained(["/p/7", "/p/8"], head=lambda n: meta(date=f"2020-01-0{n + 1}")),
        lambda: chained(
            ["/a", "/b"],
            ["Oak", "Ash"],
            head=lambda n: '<meta property="og:type" content="article">',
        ),
        lambda: [
            read(a, post(below=f'<a rel="next" href="{b}">Next post</a>'))
            for a, b in (("/a", "/b"), ("/b", "/c"))
        ],
        lambda: [
            read(
                f"/news/{n}", post(below=links((f"/news/{n + 1}", "Next")), heading=f"<h1>{n}</h1>")
            )
            for n in (70512, 70513)
        ],
    ],
    ids=["dated", "articles", "next post", "numbered news"],
)
def test_neighbouring_posts_are_not_one_work(posts):
    first, second = (page.document.work for page in posts())
    assert first is None or first != second


def test_a_later_page_takes_the_first_ones_author_but_another_post_does_not():
    given = Arrival(f"{SITE}/x", given=Metadata("Oak", "Ann Lee", "2015-06-01", work="w"))
    bare = read("/x", post(), arrival=given).document
    dated = read("/x", post(), meta(citation_date="2016-01-01"), arrival=given).document
    assert (bare.author, bare.work, dated.author, dated.work) == ("Ann Lee", "w", None, None)


@pytest.mark.parametrize(
    "body",
    [
        '<iframe src="/pdfjs/web/viewer.html?file=%2Ffiles%2Foak.pdf"></iframe>',
        '<embed src="/files/oak.pdf">',
        '<script>pdfjsLib.getDocument("/files/oak.pdf")</script>',
        '<a href="/files/oak.pdf">Скачать</a>',
    ],
)
def test_a_landing_page_describes_its_file(body):
    page = read("/item/1", post(above="<p>By Ann Lee</p>", below=body))
    [link] = [link for link in page.links if link.via == Via.FULL_TEXT]
    assert (link.url, link.metadata.author) == (f"{SITE}/files/oak.pdf", "Ann Lee")
    assert link.metadata.work == page.document.work == f"{SITE}/item/1"


def test_an_article_does_not_claim_the_file_that_it_cites():
    page = read("/x", post(above="<p>By Ann Lee</p>", below=links(("/r.pdf", "Bob Roe's report"))))
    assert [link.metadata for link in page.links if link.url.endswith(".pdf")] == [None]


@pytest.mark.parametrize(
    "data",
    [
        json_ld({"@type": "NewsArticle", "articleBody": prose(1)}),
        '<script id="__NEXT_DATA__" type="application/json">'
        + json.dumps({"props": {"post": {"html": f"<p>{prose(1)}</p>"}, "related": [prose(2)]}})
        + "</script>",
    ],
)
def test_text_that_is_kept_for_a_script_is_read(data):
    assert read("/x", f'<div id="root">Loading</div>{data}').document.text.strip() == prose(1)


def test_tools_are_told_from_texts():
    tools = """/index.php?title=Oak&action=history /w?oldid=5 /doku.php?id=a&do=diff /?replytocom=4
    /wiki/Special:RecentChanges /wp-login.php /comments/feed/ /Oak?action=edit /user/login"""
    texts = """/history/ /?p=12 /index.php?action=history /view.php?id=3&view=article /wiki/Edit
    /login-security-explained /a.pdf?rev=3 /wiki/Special_relativity /news/edition"""
    assert all(is_tool(SITE + path) for path in tools.split())
    assert not any(is_tool(SITE + path) for path in texts.split())
    assert may_be_tool(f"{SITE}/login") and not may_be_tool(f"{SITE}/history/")


def test_a_pages_own_address_with_a_tools_name_is_a_tool():
    def dropped(*paths):
        page = read("/wiki/Oak", post(below=links(*((path, "x") for path in paths))))
        return [link.url.removeprefix(SITE) for link in page.links if link.is_tool]

    tools = ["/_edit/wiki/Oak", "/wiki/Oak/history", "/wiki/Oak?viewer=diff"]
    assert dropped(*tools, "/wiki/Oak/bark") == tools
    assert dropped("/wiki/Oak/history") == []


def test_the_crawl_drops_buttons_as_an_expansion_does():
    buttons = (
        '<div class="share"><a href="http://b.test/">B</a></div><a href="https://vk.com/x">V</a>'
    )
    page = read("/x", post(below=buttons + links(("http://c.test/", "A friend"))))
    assert [link.url for link in page.links if "a.test" not in link.url] == ["http://c.test/"]
