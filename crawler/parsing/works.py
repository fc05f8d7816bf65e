"""Which work is this page a part of, and under which address should it be cited?

Each page names its work by what it shows itself, so the order in which they come does not matter.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lxml.etree import XPath
from lxml.html import HtmlElement

from base.urls import absolute_url, hash_id, site_of, tidy, url_id
from crawler.frontier.priority import Link
from documents.metadata import Metadata

_PAGE_WORDS = r"page|pages|pagen_\d|pg|p|str|stranica|list|start|limitstart|offset"
_PART_WORDS = r"chapter|chap|ch|glava|part|chast|section|sect|razdel"
_NUMBER = re.compile(
    rf"(?:[?&](?P<key>{_PAGE_WORDS}|{_PART_WORDS})=|[/_,.-]?(?P<word>{_PAGE_WORDS}|{_PART_WORDS})[/_-]?"
    r"|[/_,-]|(?<=[a-z]))(?P<number>\d{1,4})(?=/?(?:\.[a-z]{2,5})?/?(?:[?&]|$))",
    re.I,
)
_ENDING = re.compile(r"(?:/index)?(?:\.[a-z]{2,5})?/?(?=\?|$)")
_NEIGHBOUR = re.compile(
    r"\W*(next|prev(ious)?|далее|дальше|назад|впер[её]д|след(\.|ующ\w+)|пред(\.|ыдущ\w+)|[上下]一)"
    r" ?(?P<what>page|chapter|part|section|страница|глава|часть|раздел|[页章节])?\W*",
    re.I,
).fullmatch
_CONTENTS = re.compile(
    r"\W*((к |back to |table of )?(contents|оглавлени\w|содержани\w)( книги| работы)?|目录)\W*",
    re.I,
).fullmatch
_NUMBERED_TITLE = re.compile(
    r"\b(page|chapter|part|стр(аница|\.)?|глава|часть|раздел) ?[\dIVX]+\b|第.{1,4}[章页节]", re.I
)
_PART_NAMES = frozenset({"chapter", "part", "section", "глава", "часть", "раздел", "章", "节"})
_OTHER_POST = re.compile(
    r"(next|prev(ious)?|older|newer) (post|article|story|entry)"
    r"|ая (запись|статья|новость)|[上下]一篇",
    re.I,
).search
_BOOK_RELATIONS = {"next", "prev", "previous", "up", "home", "start", "index", "search", "contents"}
_WITH_RELATION = XPath("//*/@rel[. != 'nofollow' and . != 'stylesheet']/parent::*[@href]")
_ID_IN_QUERY = re.compile(r"(?:^|&)(?:\w*id|p|page|article|item|doc|title|name)=", re.I).search
_VIEWS = re.compile(r"(?:amp|print|embed|comment-page-\d+)/?").fullmatch


class Work(NamedTuple):
    name: str
    pages: frozenset[str]
    """The links to its other pages."""

    def holds(self, url: str) -> bool:
        return url in self.pages or _stems(url)[-1] == self.name


def canonical_url(tree: HtmlElement, link_header: str, url: str) -> str | None:
    """The address that `rel=canonical` names, unless it is plainly set wrong."""
    tags = (tag for tag in tree.iter("link") if "canonical" in _relations(tag))
    in_header = re.findall(r"<([^>]*)>[^<]*rel=\"?canonical", link_header, re.I)
    named = next(filter(None, (*in_header, *(tag.get("href") for tag in tags))), None)
    # Another site could be named by anybody, to put words in its mouth.
    if not (found := named and absolute_url(named, url)) or site_of(found) != site_of(url):
        return None
    found = tidy(found)[0]
    (path, _, query), (own_path, _, own_query) = (
        one.split("/", 3)[3].partition("?") for one in (found, url)
    )
    # Templates often name the front page, the section, or the script without its parameters.
    if not query and path == own_path and _ID_IN_QUERY(own_query):
        return None
    folder = f"{path.rstrip('/')}/".lstrip("/")
    is_above = (
        not query and own_path.startswith(folder) and own_path.rstrip("/") != path.rstrip("/")
    )
    rest = own_path.removeprefix(folder)
    return None if is_above and not (_VIEWS(rest) or rest.startswith("index.")) else found


def work_of(
    tree: HtmlElement, url: str, links: Sequence[Link], metadata: Metadata, is_post: bool
) -> Work | None:
    """`is_post` says that the page calls itself an article, whose `rel=next` may be another."""
    site = site_of(url)
    own = [link for link in links if site_of(link.url) == site and link.url != url]
    related = _related(tree, url)
    neighbours = {link.url: found for link in own if (found := _NEIGHBOUR(link.anchor))}
    chain = {*related.get("next", ()), *related.get("prev", ()), *neighbours}
    numbered = [link for link in own if link.anchor.strip("[]() ").isdecimal()]
    if pages := _paged(url, numbered, chain, metadata):
        return pages
    if not chain:
        return _chapter(url, own, metadata)
    # Blogs and journals link their articles in the same way, but those differ in date or author.
    described = metadata.author, None if metadata.date_is_edit else metadata.date
    signature = f"#{hash_id(str(described)):x}" if any(described) else ""
    named = {(found["what"] or "").lower() for found in neighbours.values()}
    whole = (*related.get("contents", ()), *(link.url for link in own if _CONTENTS(link.anchor)))
    is_book = whole or named & _PART_NAMES or "up" in related
    if manual := _manual(related):
        return Work(manual + signature, frozenset(chain))
    if is_book or _NUMBERED_TITLE.search(metadata.title or ""):
        return Work(_book(url, whole) + signature, frozenset(chain))
    if any(link.url in chain and _OTHER_POST(link.anchor) for link in own):
        return None
    name = _shared_stem(url, chain) or _folder(url)
    if is_post or not related.keys() & {"next", "prev"}:
        headings = [heading.text_content().strip() for heading in tree.iter("h1")]
        return Work(f"{name}#{hash_id(f'{metadata[:3]}{headings}'):x}", frozenset())
    return Work(name + signature, frozenset(chain))


def _paged(url: str, numbered: list[Link], chain: set[str], metadata: Metadata) -> Work | None:
    """By links that differ from the page's own address only in a page number."""
    stems = _stems(url)
    for stem in stems:
        pages = {
            link.url
            for link in numbered
            if stem in _stems(link.url) and _has_number(link.url, link.anchor.strip("[]() "), stem)
        }
        titled = _NUMBERED_TITLE.search(metadata.title or "") is not None
        pages |= {
            other
            for other in chain
            if stem in _stems(other) and (titled or _counts_pages(url, other, stem))
        }
        if pages and (not stem.endswith("/") or stem.count("/") > 3 or titled or numbered):
            return Work(stem, frozenset(pages))
    return None


def _stems(url: str) -> list[str]:
    """The address without what may be its page number, then as it is."""
    start = url.index("/", 8)
    cut = [url[: found.start()] + url[found.end() :] for found in _NUMBER.finditer(url, start)]
    return [_normal(one, start) for one in (*reversed(cut), url)]


def _normal(url: str, start: int) -> str:
    address = url[start:]
    address = address.replace("&", "?", 1) if "?" not in address else address
    return url[:start] + (_ENDING.sub("", address, 1) or "/")


def _has_number(url: str, anchor: str, stem: str) -> bool:
    """The link is called 3 and its address says 3, or it is called 1 and says nothing."""
    if _stems(url)[-1] == stem:
        return anchor == "1"
    numbers = list(_NUMBER.finditer(url, url.index("/", 8)))
    return any(
        one["key"] or int(one["number"]) in (int(anchor), int(anchor) - 1) for one in numbers
    )


def _counts_pages(url: str, other: str, stem: str) -> bool:
    """`/post/7` and `/post/8` may be two posts, but `/post` and `/post/2` are not."""
    if stem in (_stems(url)[-1], _stems(other)[-1]):
        return True
    found = _NUMBER.search(other, other.index("/", 8))
    named = found and (found["key"] or found["word"] or "").lower()
    return bool(named and (named != "p" or "&" in other or not stem.endswith("/")))


def _chapter(url: str, own: list[Link], metadata: Metadata) -> Work | None:
    """Without links to its neighbours: by its title and a link to the table of contents."""
    if not _NUMBERED_TITLE.search(metadata.title or ""):
        return None
    contents = [link.url for link in own if _CONTENTS(link.anchor)]
    found = _NUMBER.search(url, url.index("/", 8))
    is_numbered = found and (found["key"] or found["word"])
    return Work(_book(url, contents), frozenset()) if contents or is_numbered else None


def _manual(related: dict[str, list[str]]) -> str | None:
    """DocBook, Texinfo and Sphinx name the front page or the index, which lie in the top folder."""
    tops = [url for relation in ("home", "start", "index") for url in related.get(relation, ())]
    return _folder(tops[0]) if tops and related.keys() & {"up", "search"} else None


def _book(url: str, contents: Sequence[str]) -> str:
    """A book's table of contents, or else its folder."""
    if contents:
        return _stems(contents[0])[-1]
    return _stems(url)[0] if "?" in url else _folder(url)


def _shared_stem(url: str, others: set[str]) -> str | None:
    return next((stem for stem in _stems(url) if any(stem in _stems(o) for o in others)), None)


def _folder(url: str) -> str:
    start = url.index("/", 8)
    return (
        _normal(url.partition("?")[0].rstrip("/").rpartition("/")[0] + "/", start)
        if url.count("/") > 3
        else url[: start + 1]
    )


def _related(tree: HtmlElement, url: str) -> dict[str, list[str]]:
    related: dict[str, list[str]] = {}
    for tag in _WITH_RELATION(tree):
        for relation in _relations(tag) & _BOOK_RELATIONS:
            target = absolute_url(tag.get("href"), url)
            is_step = relation in ("next", "prev") and target and url_id(target) == url_id(url)
            if target and site_of(target) == site_of(url) and not is_step:
                related.setdefault(relation.replace("previous", "prev"), []).append(tidy(target)[0])
    return related


def _relations(tag: HtmlElement) -> set[str]:
    return set(tag.get("rel", "").lower().split())
