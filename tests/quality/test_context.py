from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from documents.readers.html.page import parse_html
from quality.genre.retraining import retrain
from quality.judge import DropReason, PageSigns, SiteHistory
from quality.page_signs import page_signs
from quality.verdict import Correction
from settings.quality import Genre
from tests.quality.texts import DOUBTFUL, GOOD, JUNK, POLICY, unwanted, verdict

ARTICLE = PageSigns(article=True, dateline=True)
GOOD_SITE = SiteHistory(30, 30)
ADVICE = DOUBTFUL["en_advice"]


def json_ld(inside):
    return f'<script type="application/ld+json">{inside}</script>'


def canonical(path):
    return f'<link rel="canonical" href="https://example.org{path}">'


@pytest.mark.parametrize(
    ("markup", "names"),
    [
        ('<meta name="Citation_Title" content="On roofs">', "citation"),
        (json_ld('{"@graph": [{"@type": "Person"}, {"@type": ["BlogPosting"]}]}'), "article"),
        (json_ld('{"@type" : "https://schema.org/NewsArticle", broken'), "article"),
        ('<div itemscope itemtype="http://schema.org/Article"></div>', "article"),
        (canonical("/blog/cedar-roofs/"), "article"),
        ('<body class="single single-post">', "article"),
        (canonical("/blog/"), ""),
        (canonical("/blog/page/2/"), ""),
        ('<meta property="og:type" content="article">', ""),
        ('<meta name="generator" content="MediaWiki 1.39">', "manual"),
        ('<meta name="generator" content="WordPress 6.1">', ""),
        ('<meta property="article:published_time" content="2020-01-02">', "dateline"),
        ("<h1>Roofs</h1><p><time>Monday</time></p>", "dateline"),
        ("<h1>Крыши</h1><div><span>17 января 2012</span></div>", "dateline"),
        ("<p>Сегодня, 13:12</p><h1>Крыши</h1>", "dateline"),
        ("<div><h1>屋顶</h1></div><div>2012年01月17日</div>", "dateline"),
        ("<title>Roofs</title><h1>Site</h1>" + "<i>x</i>" * 60 + "<h2>Roofs</h2>May 3, 2020",
         "dateline"),
        ("<h1>Roofs</h1>" + "<p>Text</p>" * 60 + "<footer>03.05.2020</footer>", ""),
        ('<meta property="og:type" content="product">', "product"),
        ('<meta property="product:price:amount" content="5">', "product"),
        ('<form action="/cart/add"></form>', "cart"),
        ("<button>В корзину</button>", "cart"),
        ('<html itemtype="https://schema.org/QAPage">', "forum"),
        (canonical("/viewtopic.php?t=1"), "forum"),
        (json_ld('{"@type": "CollectionPage"}'), "listing"),
        ("", ""),
    ],
)  # fmt: skip
def test_signs_are_read_from_the_markup(markup, names):
    tree = parse_html(markup.encode())
    before = etree.tostring(tree)
    assert page_signs(tree).names() == names.split()
    assert etree.tostring(tree) == before


@pytest.mark.parametrize(
    ("text", "language", "names"),
    [
        ("A headline\n" * 900, "en", []),
        (("word " * 50 + "\n") * 3, "en", ["prose"]),
        (("word " * 50 + "\n") * 30, "en", ["prose", "long_read"]),
        (("字" * 70 + "\n") * 30, "zh", ["prose", "long_read"]),
    ],
)
def test_paragraphs_are_signs_too(text, language, names):
    assert PageSigns().with_text(text, language).names() == names


@pytest.mark.parametrize("name", DOUBTFUL)
@pytest.mark.parametrize(
    "context",
    [
        {"signs": ARTICLE},
        {"signs": PageSigns(citation=True, product=True, cart=True)},
        {"signs": PageSigns(manual=True)},
        {"site": GOOD_SITE},
    ],
)
def test_context_saves_an_article_that_sounds_like_advertising(name, context):
    assert verdict(DOUBTFUL[name]).reason == DropReason.GENRE
    assert verdict(DOUBTFUL[name], **context).keep


@pytest.mark.parametrize("other", ["product", "forum", "listing"])
def test_a_date_and_a_good_site_do_not_save_other_kinds_of_page(other):
    signs = PageSigns(dateline=True, **{other: True})
    assert not verdict(ADVICE, signs=signs, site=GOOD_SITE).keep


def test_context_does_not_overturn_a_plain_text():
    assert not verdict(JUNK["ru_shop"], signs=ARTICLE, site=GOOD_SITE).keep
    shop = PageSigns(product=True, cart=True)
    assert verdict(GOOD["ru_chemistry"], signs=shop, site=SiteHistory(50, 0)).keep


def test_a_shop_counts_against_a_doubtful_text():
    assert unwanted(ADVICE, signs=PageSigns(product=True)) > unwanted(ADVICE, signs=PageSigns())


def test_an_essay_for_sale_is_not_taken_for_a_product():
    essay = f"{ADVICE}\n" + "\n".join([GOOD["en_chemistry"], ADVICE] * 5)
    on_sale = verdict(essay, signs=PageSigns(product=True, cart=True))
    assert on_sale.detail.replace("product, cart, ", "") == verdict(essay, signs=PageSigns()).detail


def test_signs_do_not_bring_in_a_genre_that_the_topic_leaves_out():
    papers = replace(POLICY, genres=frozenset({Genre.SCHOLARLY}))
    assert not verdict(GOOD["ru_news"], papers, signs=ARTICLE, site=GOOD_SITE).keep


def test_a_curators_lesson_outweighs_the_signs():
    lesson = retrain([Correction(ADVICE, False, Genre.PROMOTION)], POLICY).model
    alike = ADVICE.replace("eight years", "ten years")
    assert verdict(alike, signs=ARTICLE, site=GOOD_SITE).keep
    assert not verdict(alike, replace(POLICY, retrained=lesson), signs=ARTICLE, site=GOOD_SITE).keep


def test_a_verdict_names_what_it_leant_on():
    detail = verdict(ADVICE, signs=ARTICLE, site=SiteHistory(10, 9)).detail
    assert detail.endswith("(signs: article, dateline, prose, 90% of its site's pages look good)")


def test_a_site_loses_trust_though_its_trust_keeps_its_pages():
    site, kept = GOOD_SITE, []
    for _ in range(40):
        found = verdict(ADVICE, site=site)
        site = site.after(found.looks_good)
        kept.append(found.keep)
    assert (kept[0], kept[-1], site.trust) == (True, False, 0)


def test_what_a_page_says_of_its_site_does_not_depend_on_the_topic():
    narrow = replace(POLICY, genres=frozenset({Genre.LEGAL}), languages=frozenset({"en"}))
    texts = (GOOD["ru_news"], JUNK["ru_shop"], "Страница не найдена.")
    for policy in (POLICY, narrow):
        assert [verdict(text, policy).looks_good for text in texts] == [True, False, None]


@given(st.lists(st.sampled_from([True, False, None]), max_size=200))
def test_a_history_stays_small_and_follows_a_site_that_changes(votes):
    site = SiteHistory()
    for vote in votes:
        site = site.after(vote)
    assert 0 <= site.good <= site.pages <= 50.001
    for _ in range(100):
        site = site.after(True)
    assert 0.6 < site.trust < 1


def test_the_command_reads_the_signs_of_a_saved_page(gont, tmp_path):
    heads = {"plain": "", "post": json_ld('{"@type": "BlogPosting"}')}
    for name, head in heads.items():
        markup = f"<html><head>{head}</head><body><p>{ADVICE}</p></body></html>"
        (tmp_path / f"{name}.html").write_text(markup)
    plain, post = gont.json("judge", tmp_path / "plain.html", tmp_path / "post.html")
    assert (plain["keep"], post["keep"]) == (False, True)
    assert set(post) == {"name", "language", "genre", "keep", "reason", "detail", "topic_score"}
