"""The links of a web page."""

import functools
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from lxml import etree, html

from base.urls import absolute_url, origin_of, tidy
from crawler.frontier.priority import Link
from crawler.outcomes import Via, clipped

MOST_LINKS = 50_000
LONGEST_ANCHOR = 200
LONGEST_REFERENCE = 4000
_TEXT_OF = functools.partial(etree.tostring, method="text", encoding=str, with_tail=False)
_REFRESH = re.compile(r"\s*(\d{1,9})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)
_LONGEST_REFRESH = 10
_FULL_TEXT = ("citation_pdf_url", "eprints.document_url", "bepress_citation_pdf_url")
_FEEDS = ("application/rss+xml", "application/atom+xml")
_SOURCES = {"frame": "src", "iframe": "src", "embed": "src", "object": "data"}


def make_link(reference: str, base: str, **facts: Any) -> Link | None:
    if (url := absolute_url(reference[:LONGEST_REFERENCE], base)) is None:
        return None
    url, trap = tidy(url)
    return Link(url, trap=trap, **facts)


def page_links(tree: html.HtmlElement, url: str, encoding: str) -> list[Link]:
    """Each URL once, in the page's order, with the longest of its anchors."""
    named = tree.find("head/base[@href]")
    base = url if named is None else absolute_url(named.get("href", ""), url) or url
    found: dict[str, Link] = {}
    for link in filter(None, _links(tree, base, encoding)):
        if (known := found.setdefault(link.url, link)) is not link:
            anchor = max(known.anchor, link.anchor, key=len)
            first = link if known.via == Via.LINK else known
            found[link.url] = first._replace(anchor=anchor, nofollow=known.nofollow & link.nofollow)
        if len(found) == MOST_LINKS:
            break
    return list(found.values())


def refresh_target(tree: html.HtmlElement, url: str) -> str | None:
    """Where a `<meta http-equiv=refresh>` soon takes a browser."""
    for meta in tree.iter("meta"):
        if meta.get("http-equiv", "").lower() != "refresh":
            continue
        found = _REFRESH.match(meta.get("content", ""))
        unless_scripted = next(meta.iterancestors("noscript"), None) is not None
        if found and int(found[1]) <= _LONGEST_REFRESH and not unless_scripted:
            target = absolute_url(found[2], url)
            return target if target != url else None
    return None


def _links(tree: html.HtmlElement, base: str, encoding: str) -> Iterator[Link | None]:
    root = origin_of(base) + "/"
    for element in tree.iter("meta", "link", *_SOURCES):
        via, is_list, tag = Via.LINK, False, str(element.tag)
        reference = element.get(_SOURCES.get(tag, "href"))
        if tag == "meta":
            reference, via, is_list = _meta_link(element, base)
        elif tag == "link":
            relations = element.get("rel", "").lower().split()
            is_list = element.get("type", "").lower() in _FEEDS or "sitemap" in relations
            if not (is_list or "next" in relations) or "comments" in (reference or ""):
                continue
        if reference:
            yield make_link(_with_query_in(encoding, reference), base, via=via, is_list=is_list)
    for element in tree.iter("a", "area"):
        reference = element.get("href")
        if not reference or reference.startswith(("#", "javascript:", "mailto:")):
            continue
        text = (_TEXT_OF(element) if len(element) else element.text) or ""
        anchor = text[: 4 * LONGEST_ANCHOR].strip() or element.get("title", "")[:LONGEST_ANCHOR]
        # Menus repeat on every page of a site, and most of their links do not depend on the page.
        against = root if reference.startswith(("/", "http://", "https://")) else base
        reference = _with_query_in(encoding, reference[:LONGEST_REFERENCE])
        yield _anchored_link(reference, against, anchor, element.get("rel"))


@functools.lru_cache(1 << 14)
def _anchored_link(reference: str, base: str, text: str, relations: str | None) -> Link | None:
    nofollow = relations is not None and "nofollow" in relations.lower()
    anchor = clipped(" ".join(text.split()), LONGEST_ANCHOR)
    return make_link(reference, base, anchor=anchor, nofollow=nofollow)


def _meta_link(meta: html.HtmlElement, base: str) -> tuple[str | None, Via, bool]:
    name, content = meta.get("name", "").lower(), meta.get("content", "")
    if name in _FULL_TEXT:
        return content, Via.FULL_TEXT, False
    # The common repositories do not link to their OAI-PMH endpoint, but keep it in one place.
    if name == "generator" and content.startswith("DSpace"):
        return "/oai/request", Via.GUESS, True
    is_journal = name == "generator" and content.startswith("Open Journal Systems")
    journal = re.match(r".*/index\.php/[\w-]+", base) if is_journal else None
    return journal and f"{journal[0]}/oai", Via.GUESS, True


def _with_query_in(encoding: str, reference: str) -> str:
    """Browsers send a link's query in the page's own encoding, and old sites rely on it."""
    if reference.isascii() or "?" not in reference:
        return reference
    path, mark, query = reference.partition("#")[0].partition("?")
    encoding = "utf-8" if encoding.startswith(("utf", "ascii")) else encoding
    raw = query.encode(encoding, "xmlcharrefreplace")
    return f"{path}{mark}{quote(raw, safe=bytes(range(33, 127)))}"
