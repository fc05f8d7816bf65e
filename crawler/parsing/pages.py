"""From an answer to its text and links. A parser may hang or crash: call this in a worker."""

import dataclasses
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lxml import html

from base.errors import DocumentError
from base.urls import tidy
from crawler.frontier.priority import Link
from crawler.manners.answers import Answer
from crawler.manners.robots import PRODUCT_TOKEN
from crawler.outcomes import Reason, clipped
from crawler.parsing.links import page_links, refresh_target
from crawler.parsing.lists import listed_links
from crawler.parsing.soft_errors import signs_of, wall_in
from documents.decoding import encoding_of
from documents.model import Document
from documents.readers import Format, checked, read_document, sniff
from documents.readers.html.page import parse_html, read_html
from settings.reading import ReadingSettings

_NOT_PROSE = re.compile(r"json|javascript|text/(css|csv|calendar|vcard)|bibtex|(?<!xhtml\+)xml")
_ADDRESSED = re.compile(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:(.*)")
_LEGACY_QUERY = re.compile(rb"""href=["']?[^"'>?\s]{0,300}\?[^"'>\s]{0,300}[\x80-\xff]""")


@dataclass(frozen=True, slots=True)
class Page:
    document: Document | None = None
    """The main text. None if there is none, or it may not be kept; `reason` says which."""
    reason: str | None = None
    detail: str | None = None
    links: Sequence[Link] = ()
    """A page that asks for none to be followed has `nofollow` on each."""
    link_density: float = 0
    refresh: str | None = None
    """Where the page sends a browser instead."""


def read_page(answer: Answer, settings: ReadingSettings) -> Page:
    """Read an answer whose status is 200."""
    if answer.cut_short == Reason.TOO_LARGE:
        return Page(reason=Reason.TOO_LARGE, detail=f"Over {len(answer.body)} bytes.")
    content_type = answer.headers.get("content-type", "").lower()
    if answer.cut_short:
        return Page(reason=Reason.NOT_TEXT, detail=clipped(content_type))
    if (links := listed_links(answer.body, answer.url)) is not None:
        return Page(reason=Reason.URL_LIST, detail=f"{len(links)} URLs.", links=links)
    url, kind = tidy(answer.url)[0], sniff(answer.body)
    wishes = _wishes(answer.headers.get("x-robots-tag", "").split("\n"))
    if kind == Format.HTML or (kind == Format.TXT and "html" in content_type):
        tree = parse_html(answer.body)
        wishes |= _wishes(_robots_tags(tree))
        page = _read_html(answer, url, tree, settings)
    elif kind in (Format.TXT, Format.JSONL) and _NOT_PROSE.search(content_type):
        return Page(reason=Reason.NOT_TEXT, detail=clipped(content_type))
    else:
        try:
            page = Page(dataclasses.replace(read_document(url, answer.body, settings), url=url))
        except DocumentError as error:
            page = Page(reason=error.code, detail=clipped(error.message))
    if wishes & {"nofollow", "none"}:
        page = dataclasses.replace(page, links=[a._replace(nofollow=True) for a in page.links])
    # A wall often says noindex too, and is the more useful thing to report.
    if wishes & {"noindex", "none"} and page.document:
        page = Page(None, Reason.NOINDEX, "The page asks not to be indexed.", page.links)
    return page


def _read_html(answer: Answer, url: str, tree: html.HtmlElement, settings: ReadingSettings) -> Page:
    encoding = encoding_of(answer.body) if _LEGACY_QUERY.search(answer.body) else "utf-8"
    links, signs = page_links(tree, answer.url, encoding), signs_of(tree)
    refresh = refresh_target(tree, answer.url)
    try:
        document = checked(read_html(url, tree, main_only=True), settings)
        density = document.link_share
        page = Page(dataclasses.replace(document, url=url), links=links, link_density=density)
    except DocumentError as error:
        page = Page(reason=error.code, detail=clipped(error.message), links=links)
    text = page.document.text if page.document else ""
    if wall := wall_in(signs, text):
        return Page(None, wall[0], clipped(wall[1]), links)
    if refresh and len(text) < 1000:
        return Page(reason=Reason.REDIRECT, links=links, refresh=refresh)
    return page


def _robots_tags(tree: html.HtmlElement) -> Iterable[str]:
    for meta in tree.iter("meta"):
        if meta.get("name", "").strip().lower() in ("robots", PRODUCT_TOKEN):
            yield meta.get("content", "")


def _wishes(lines: Iterable[str]) -> set[str]:
    """The directives for us or for all. In `otherbot: noindex, nofollow`, both are another's."""
    wishes = set()
    for line in lines:
        ours = True
        for part in line.lower().split(","):
            if addressed := _ADDRESSED.match(part):
                ours, part = addressed[1] in (PRODUCT_TOKEN, "robots"), addressed[2]
            if ours and ":" not in part:
                wishes.update(part.replace(";", " ").split())
    return wishes
