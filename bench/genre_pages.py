"""Whole web pages, judged by a model that has seen neither of their sets. See `bench.genre`."""

import time
from collections import defaultdict
from dataclasses import dataclass
from unittest import mock

import numpy as np

from base.errors import DocumentError
from bench.corpus import records
from documents.model import Document
from documents.readers.html.page import parse_html, read_html
from documents.text.tokeniser import split_words
from documents.text.words import Words
from quality.judge import SiteHistory, judge
from quality.page_signs import PageSigns, page_signs
from training.sets import PAGE_TYPES, site_of_news

MADE_FROM_THESE_SETS = {
    "news", "news-pages", "link-lists", "headlines", "page-texts",
    *(f"pages-{kind}" for kind in PAGE_TYPES)
}  # fmt: skip
GOOD_SITE = SiteHistory(50, 50)


@dataclass(frozen=True)
class Page:
    site: str
    document: Document
    words: Words
    signs: PageSigns


def read_pages():
    """By kind, as a crawl reads them. A page without text counts too."""
    named = [(one["label"], one["id"].split("/")[2], one) for one in records("pages/page-types")]
    named += [(f"news, {x['language']}", site_of_news(x), x) for x in records("pages/news")]
    pages, times = defaultdict(list), []
    for kind, site, record in named:
        tree = parse_html(record["html"].encode())
        start = time.thread_time()
        signs = page_signs(tree)
        times.append(1000 * (time.thread_time() - start))
        try:
            document = read_html("", tree, main_only=True)
        except DocumentError:
            document = Document("", "")
        pages[kind].append(Page(site, document, split_words(document.text), signs))
    print(f"Milliseconds of CPU to find a page's signs: mean {np.mean(times):.2f}")
    return pages


def report_pages(pages, model, policy):
    def verdict(page, *context):
        return judge(page.document, page.words, policy, page.document.link_share, *context)

    def in_turn(some):
        """Each page knows only the pages of its site that came before it."""
        sites = defaultdict(SiteHistory)
        for page in some:
            yield (found := verdict(page, page.signs, sites[page.site]))
            sites[page.site] = sites[page.site].after(found.looks_good)

    print("Pages kept: by text, with signs, with their site too, and if it were a wholly good site")
    with mock.patch("quality.judge.genre_model", lambda: model):
        for kind, some in pages.items():
            ways = (
                [verdict(page) for page in some],
                [verdict(page, page.signs) for page in some],
                in_turn(some),
                [verdict(page, page.signs, GOOD_SITE) for page in some],
            )
            shares = (f"{np.mean([one.keep for one in way]):.1%}" for way in ways)
            print(f"  {kind}: {', '.join(shares)} of {len(some)}")
