"""A link as the frontier stores it, and how promising it is."""

import functools
import re
from typing import NamedTuple

from base.urls import hash_id, is_document, shape_of, site_of, url_id
from crawler.frontier.harvests import is_resumption
from crawler.frontier.tool_links import may_be_tool
from crawler.outcomes import Via
from documents.metadata import Metadata

_PRIORITY_BY_ORIGIN = {Via.SEED: 100.0, Via.ROBOTS: 5.0, Via.GUESS: 0.02}
_LIST_PRIORITY = 1.0
_RESUMPTION_PRIORITY = 50.0
"""A repository's token expires, so a harvest goes on before its records are fetched."""
_TOOL_PROMISE = 0.001
LIST_SHAPE = "lists at "
_HEADLINE_CHARACTERS = 24
_WORDS = re.compile(r"\w+").findall
_SELDOM_NEW = {
    *("cart", "basket", "share", "search", "tag", "tags", "calendar"),
    *("sort", "order", "orderby", "filter"),
}


class Link(NamedTuple):
    url: str
    """Absolute and tidy."""
    anchor: str = ""
    via: Via = Via.LINK
    nofollow: bool = False
    modified_at: float | None = None
    is_list: bool = False
    """It is said to lead to a sitemap, a feed or a repository's records."""
    trap: str | None = None
    """What tidying the URL defused."""
    is_tool: bool = False
    """Going by the page that links, it edits that page or shows its history."""
    metadata: Metadata | None = None
    """What the linking page or record says of the work behind the link."""


class Lead(NamedTuple):
    id: int
    url: str
    site: str
    """The site whose queue it joins."""
    shape_id: int
    shape: str
    priority: float
    anchor: str
    via: Via
    modified_at: float | None
    metadata: Metadata | None = None
    is_forbidden: bool = False


def lead_for(link: Link, found_on: str, priority: float) -> Lead:
    """`found_on` is the site that gave the link."""
    site, shape = site_of(link.url), shape_of(link.url)
    # A site may keep its sitemaps and its files on another host, such as a CDN.
    if link.via in (Via.ROBOTS, Via.FULL_TEXT) or (link.is_list and link.via == Via.SITEMAP):
        site = found_on
    if link.is_list:
        shape = f"{LIST_SHAPE}{shape}"[:200]
    shape_id = hash_id(f"{site} {shape}")
    found_as = link.anchor, link.via, link.modified_at, link.metadata
    return Lead(url_id(link.url), link.url, site, shape_id, shape, priority, *found_as)


def plain_lead(link: Link, found_on: str) -> Lead:
    """For a link that comes with no page to judge it by."""
    return lead_for(link, found_on, promise(link, 0, None, None))


def promise(link: Link, depth: int, link_score: float | None, page_score: float | None) -> float:
    """How much new, wanted text a link is likely to bring, before its shape's and site's yield.

    The scores are the topic's, of the anchor with the URL, and of the page that links.
    """
    if link.via in _PRIORITY_BY_ORIGIN:
        return _PRIORITY_BY_ORIGIN[link.via]
    if link.is_list:
        return _RESUMPTION_PRIORITY if is_resumption(link.url) else _LIST_PRIORITY
    is_headline = len(link.anchor) >= _HEADLINE_CHARACTERS
    if link_score is None:
        worth = 0.625 if is_headline else 0.5
    else:
        # A headline speaks for its target. Behind "more", the linking page has to.
        by_page = 0.15 + (page_score or 0)
        worth = 3 * link_score + by_page * (0.5 if is_headline else 1)
    if link.via == Via.FULL_TEXT:
        worth *= 3
    return float(worth * _url_promise(link.url) * 0.9 ** min(depth, 8))


@functools.lru_cache(1 << 15)
def _url_promise(url: str) -> float:
    if is_document(url):
        return 1.5
    if may_be_tool(url):
        return _TOOL_PROMISE
    path = url.split("/", 3)[3]
    return (1 if _SELDOM_NEW.isdisjoint(_WORDS(path.lower())) else 0.5) / (
        1 + 0.5 * path.count("&")
    )
