"""The links of a web page."""

import functools
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, unquote

from lxml import etree, html

from base.urls import absolute_url, is_document, origin_of, site_of, tidy
from crawler.frontier.priority import Link
from crawler.outcomes import Via, clipped
from crawler.parsing.link_noise import is_noise

MOST_LINKS = 50_000
LONGEST_ANCHOR = 200
LONGEST_REFERENCE = 4000
_TEXT_OF = functools.partial(etree.tostring, method="text", encoding=str, with_tail=False)
_REFRESH = re.compile(r"\s*(\d{1,9})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)
_LONGEST_REFRESH = 10
_FULL_TEXT = ("citation_pdf_url", "eprints.document_url", "bepress_citation_pdf_url")
_FEEDS = ("application/rss+xml", "application/atom+xml")
_VIEWER = re.compile(
    r"/(?:g?viewer?|pdf[\w.-]*)(?:\.\w+|/)?\?(?:[^#]*&)?(?:file|url)=([^&]+)", re.I
)
_OPENED_BY_SCRIPT = re.compile(
    r"""(?:getDocument|PDFViewerApplication\.open|PDFObject\.embed|DEFAULT_URL|pdf_?url)"""
    r"""[\s(={:]{1,9}(?:url\s?:\s?)?["']([^"'\s]{1,500}\.pdf[^"'\s]{0,500})["']""",
    re.I,
)
_OF_COMMENTS = re.compile(r"\bcomments\b|комментари|评论", re.I)
_SOURCES = {"frame": "src", "iframe": "src", "embed": "src", "object": "data"}


def make_link(reference: str, base: str, **facts: Any) -> Link | None:
    if (url := absolute_url(reference[:LONGEST_REFERENCE], base)) is None:
        return None
    url, trap = tidy(url)
    return Link(url, trap=trap, **facts)


def page_links(
    tree: html.HtmlElement, url: str, encoding: str, is_catalog: bool = False
) -> list[Link]:
    """Each URL once, in the page's order, with the longest of its anchors. Noise is left out."""
    named = tree.find("head/base[@href]")
    base = url if named is None else absolute_url(named.get("href", ""), url) or url
    found: dict[str, Link] = {}
    site = site_of(url)
    # A site that the page links to plainly is no counter, so its other links need no look.
    plain_sites = set() if is_catalog else {site}
    for element, link in _links(tree, base, encoding):
        if link is None:
            continue
        if (target := site_of(link.url)) not in plain_sites:
            if is_noise(element, link.url, url, site, is_catalog):
                continue
            if not is_catalog:
                plain_sites.add(target)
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


def _links(
    tree: html.HtmlElement, base: str, encoding: str
) -> Iterator[tuple[html.HtmlElement, Link | None]]:
    root = origin_of(base) + "/"
    for element in tree.iter("meta", "link", *_SOURCES):
        is_list, tag = False, str(element.tag)
        reference = element.get(_SOURCES.get(tag, "href"))
        if tag == "meta":
            yield from ((element, link) for link in _meta_links(element, base))
            continue
        if tag == "link":
            relations = element.get("rel", "").lower().split()
            is_list = element.get("type", "").lower() in _FEEDS or "sitemap" in relations
            if not (is_list or "next" in relations) or _is_comment_feed(element):
                continue
        if reference:
            link = make_link(_with_query_in(encoding, reference), base, is_list=is_list)
            yield element, link and _shown_file(link, is_embedded=tag != "link")
    # DSpace 7 names itself only in its root element, until its scripts have run.
    for application in tree.iter("ds-app"):
        yield application, make_link("/server/oai/request", base, via=Via.GUESS, is_list=True)
    for script in tree.iter("script"):
        if ".pdf" in (script.text or "") and (found := _OPENED_BY_SCRIPT.search(script.text or "")):
            yield script, make_link(found[1].replace("\\/", "/"), base, via=Via.FULL_TEXT)
    for element in tree.iter("a", "area"):
        reference = element.get("href")
        if not reference or reference.startswith(("#", "javascript:", "mailto:")):
            continue
        text = (_TEXT_OF(element) if len(element) else element.text) or ""
        anchor = text[: 4 * LONGEST_ANCHOR].strip() or element.get("title", "")[:LONGEST_ANCHOR]
        # Menus repeat on every page of a site, and most of their links do not depend on the page.
        against = root if reference.startswith(("/", "http://", "https://")) else base
        reference = _with_query_in(encoding, reference[:LONGEST_REFERENCE])
        yield element, _anchored_link(reference, against, anchor, element.get("rel"))


@functools.lru_cache(1 << 14)
def _anchored_link(reference: str, base: str, text: str, relations: str | None) -> Link | None:
    nofollow = relations is not None and "nofollow" in relations.lower()
    anchor = clipped(" ".join(text.split()), LONGEST_ANCHOR)
    link = make_link(reference, base, anchor=anchor, nofollow=nofollow)
    return link and _shown_file(link, is_embedded=False)


def _shown_file(link: Link, is_embedded: bool) -> Link | None:
    """The file itself in place of a viewer such as pdf.js. One that a page embeds is its text."""
    if viewed := _VIEWER.search(link.url):
        file = make_link(unquote(viewed[1]), link.url)
        if file is None:
            return None
        link = link._replace(url=file.url)
    return (
        link._replace(via=Via.FULL_TEXT)
        if is_embedded and (viewed or is_document(link.url))
        else link
    )


def _is_comment_feed(link: html.HtmlElement) -> bool:
    return _OF_COMMENTS.search(f"{link.get('href')} {link.get('title')}") is not None


def _meta_links(meta: html.HtmlElement, base: str) -> Iterator[Link | None]:
    name, content = meta.get("name", "").lower(), meta.get("content", "")
    if name in _FULL_TEXT:
        yield make_link(content, base, via=Via.FULL_TEXT)
    # The common repositories do not link to their OAI-PMH endpoint, but keep it in one place.
    endpoints = []
    if name == "generator" and content.startswith("DSpace"):
        version = re.search(r"\d{1,3}", content)
        endpoints += ["/oai/request"] * (not version or int(version[0]) < 7)
        endpoints += ["/server/oai/request"] * (not version or int(version[0]) >= 7)
    elif name == "generator" and content.startswith("Open Journal Systems"):
        endpoints += [f"{journal}/oai" for journal in re.findall(r".*/index\.php/[\w-]+", base)]
    elif name == "generator" and content.startswith("EPrints"):
        endpoints.append("/cgi/oai2")
    for endpoint in endpoints:
        yield make_link(endpoint, base, via=Via.GUESS, is_list=True)


def _with_query_in(encoding: str, reference: str) -> str:
    """Browsers send a link's query in the page's own encoding, and old sites rely on it."""
    if reference.isascii() or "?" not in reference:
        return reference
    path, mark, query = reference.partition("#")[0].partition("?")
    encoding = "utf-8" if encoding.startswith(("utf", "ascii")) else encoding
    raw = query.encode(encoding, "xmlcharrefreplace")
    return f"{path}{mark}{quote(raw, safe=bytes(range(33, 127)))}"
