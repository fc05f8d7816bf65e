"""Is this page a text of its own, or does it list others? A listing is followed, never indexed.

Taking an article for a listing loses it, so an address or a class name is never enough alone.
"""

import re
from collections import Counter
from copy import copy
from urllib.parse import unquote

from lxml.html import HtmlElement

from base.urls import absolute_url, site_of, url_id
from documents.readers.html.metadata import Tags, is_record, is_work, json_ld_nodes, types_of

ENTRY_CHARACTERS = 60
"""Text beside a headline, outside links, that makes it an entry rather than a line of a menu."""
OWN_CHARACTERS = 1000
"""Text outside its entries that a listing may have: a welcome, or a category's description."""
MOST_HEADLINES = 300

_ADDRESS = re.compile(
    r"/(categor(y|ies)|tags?|authors?|archives?|labels?|rubrics?|rubriki?|taxonomy/term|series)"
    r"(/[^/]*){0,4}$|/(categories|tags|authors|archives?)\.html$|/page[/-]?\d+/?$|/index\d+\.html$"
    r"|/(19|20)\d\d(/\d\d?){0,2}/?(index\.html)?$|[?&](cat|tag|author|m|s|paged|category\w*)="
    r"|[/=](category|категория|分类|special|служебная):",
    re.I,
).search
_FRONT = re.compile(r"(/~[^/]+)?/(\w\w/)?((index|default|home)\.\w+)?").fullmatch
_BODY_CLASSES = frozenset(
    [
        "archive",
        "category",
        "tag",
        "author",
        "blog",
        "search",
        "search-results",
        "date",
        "paged",
        "list",
        "ns-14",
        "ns-special",
        "home-template",
        "tag-template",
        "author-template",
        "page-taxonomy-term",
    ]
)
_SURE_BODY_CLASSES = frozenset({"ns-14", "ns-special", "tag-template", "author-template"})
_LISTING_TYPES = frozenset({"CollectionPage", "ProfilePage", "SearchResultsPage", "Blog"})
_MARGINS = frozenset({"aside", "nav", "footer"})
_HEADINGS = ("h1", "h2", "h3", "h4")


def why_listing(
    tree: HtmlElement, tags: Tags, url: str, asked: str, text: str, has_links: bool
) -> str | None:
    """`asked` is the URL before redirects, and `has_links` is about links within the site."""
    if is_record(tags) or not has_links:
        return None
    body = tree.find("body")
    classes = set() if body is None else set(body.get("class", "").split())
    is_front = any(_FRONT(_address(one)) for one in (url, asked)) or "home" in classes
    is_named = bool(_ADDRESS(_address(url)) or classes & _BODY_CLASSES)
    is_named |= any(_LISTING_TYPES.intersection(types_of(node)) for node in json_ld_nodes(tree))
    if classes & _SURE_BODY_CLASSES or ("archive" in classes and classes & {"category", "tag"}):
        return "Its markup calls it a category or a list of tags."
    groups = _entries(tree, url)
    # Themes call their front pages articles too, so this counts only when nothing speaks against.
    is_article = declares_article(tree, tags)
    if is_front or is_named:
        entries = [entry for group in groups for entry in group]
        own = len(text) - sum(_characters_in(entries, text))
        is_bare = own < OWN_CHARACTERS and (is_front or not (is_article or _has_byline(tree)))
        if 2 * own < len(text) or is_bare:
            return "It is a front page." if is_front else _lists(entries)
        return None
    # A box of links in the middle of an article cuts it into what looks like two entries.
    alike = (group for group in groups if len(group) > (1 if group[0].tag == "article" else 2))
    entries = [entry for group in alike for entry in group]
    *others, largest = sorted([0, *_characters_in(entries, text)])
    listed = largest + sum(others)
    own = len(text) - listed
    # One long box beside short ones is an article with its teasers.
    if sum(others) < largest / 8 or not listed:
        return None
    is_mostly_entries = not is_article and own < min(OWN_CHARACTERS, listed / 3)
    return _lists(entries) if is_mostly_entries or own < ENTRY_CHARACTERS * 3 else None


def declares_article(tree: HtmlElement, tags: Tags) -> bool:
    return tags.get("og:type") == ["article"] or sum(map(is_work, json_ld_nodes(tree))) == 1


def _lists(entries: list[HtmlElement]) -> str:
    return f"It shows {len(entries)} other pages." if entries else "It is a list of links."


def _has_byline(tree: HtmlElement) -> bool:
    return len(tree.findall(".//article")) == 1 and tree.find(".//article//time") is not None


def _entries(tree: HtmlElement, url: str) -> list[list[HtmlElement]]:
    """The boxes that each hold a headline which links to another page, and some text.

    They come in groups that one template is likely to have made.
    """
    headlines = [heading for heading in tree.iter(*_HEADINGS) if _leads_away(heading, url)]
    headlines = headlines[:MOST_HEADLINES]
    counts = Counter(box for headline in headlines for box in headline.iterancestors())
    groups: dict[tuple[object, ...], list[HtmlElement]] = {}
    for headline in headlines:
        boxes = list(headline.iterancestors())
        if any(box.tag in _MARGINS for box in boxes):
            continue
        own = [box for box in boxes if counts[box] == 1 and box.tag not in ("body", "html")]
        entry = next((box for box in own if box.tag in ("article", "li")), own[-1] if own else None)
        if entry is None:
            entry = _following(headline)
        elif not _is_headed_by(entry, headline):
            continue
        if _unlinked(entry) >= ENTRY_CHARACTERS:
            template = headline.tag, headline.get("class"), len(boxes)
            groups.setdefault(template, []).append(entry)
    return list(groups.values())


def _leads_away(heading: HtmlElement, url: str) -> bool:
    link = heading.find(".//a[@href]")
    link = next(heading.iterancestors("a"), None) if link is None else link
    if link is None or 2 * len(link.text_content().strip()) <= len(heading.text_content().strip()):
        return False
    target = absolute_url(link.get("href", ""), url)
    is_other = target and site_of(target) == site_of(url) and url_id(target) != url_id(url)
    # A site's or a section's name above an article leads up, not to an entry.
    return bool(is_other and target and not url.startswith(target.removesuffix("index.html")))


def _is_headed_by(entry: HtmlElement, headline: HtmlElement) -> bool:
    """Not so if a rubric's name links to the rubric, beside the article's own heading."""
    headings = list(entry.iter(*_HEADINGS))
    place = headings.index(headline)
    # A full text has its own headings, but those follow its first lines.
    near = headings[: place + 1] if entry.tag in ("article", "li") else headings
    is_outranked = any(str(heading.tag) < str(headline.tag) for heading in near[place:])
    following = headline.getnext()
    return not is_outranked and (following is None or following.tag != "h1")


def _following(headline: HtmlElement) -> HtmlElement:
    """For entries that have no box, and simply follow each other. They are copied into one."""
    entry = headline.makeelement("div")
    for sibling in headline.itersiblings():
        if any(str(heading.tag) <= str(headline.tag) for heading in sibling.iter(*_HEADINGS)):
            break
        entry.append(copy(sibling))
    return entry


def _characters_in(entries: list[HtmlElement], text: str) -> list[int]:
    """How much of the main text lies in each entry."""
    held = ["".join(entry.text_content().split()) for entry in entries]
    sizes, at = [0] * len(entries), 0
    for line in filter(None, text.split("\n")) if entries else ():
        letters = "".join(line.split())
        # The lines come in the entries' order, so the last one's entry is tried first.
        places = (*range(at, len(held)), *range(at))
        if (found := next((place for place in places if letters in held[place]), None)) is not None:
            at = found
            sizes[at] += len(line) + 1
    return sizes


def _unlinked(box: HtmlElement) -> int:
    linked = sum(len("".join(link.text_content().split())) for link in box.iter("a"))
    return len("".join(box.text_content().split())) - linked


def _address(url: str) -> str:
    return unquote(url[url.index("/", 8) :])
