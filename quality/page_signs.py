"""What a page's markup says of its genre, which its main text no longer shows."""

import re
from dataclasses import dataclass, fields, replace
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement

# In characters. Chinese says the same in fewer of them.
_FULL_PARAGRAPH, _LONG_READ, _MOST_TEXT = 200, 6000, 30_000
_HAN_SCALE = 0.3


@dataclass(frozen=True, slots=True)
class PageSigns:
    citation: bool = False
    """It has the tags by which libraries and Google Scholar know a paper."""
    article: bool = False
    """It declares itself an article, or lives in a folder such as `/blog/` or `/news/`."""
    manual: bool = False
    """A wiki engine or a documentation generator made it."""
    dateline: bool = False
    """It declares a date of publication, or shows a date or a byline beside its headline."""
    product: bool = False
    """It declares a product or a price."""
    cart: bool = False
    """It has a form or a button that puts something in a shopping cart."""
    forum: bool = False
    """It declares a discussion, or a forum engine made it."""
    listing: bool = False
    """It declares itself a collection of other pages."""
    prose: bool = False
    """Most of its main text is full paragraphs. `with_text` sets this sign and the next."""
    long_read: bool = False
    """Those paragraphs would fill two printed pages or more."""

    def with_text(self, main_text: str, language: str) -> "PageSigns":
        scale = _HAN_SCALE if language == "zh" else 1
        lines = list(map(len, main_text[:_MOST_TEXT].split("\n")))
        full = sum(size for size in lines if size >= _FULL_PARAGRAPH * scale)
        return replace(self, prose=2 * full > sum(lines), long_read=full >= _LONG_READ * scale)

    def names(self) -> list[str]:
        return [field.name for field in fields(self) if getattr(self, field.name)]


# Types of schema.org and OpenGraph. OpenGraph's "article" is absent: engines give it to any page.
_TYPES = {
    "citation": "scholarlyarticle medicalscholarlyarticle thesis",
    "article": """article newsarticle reportagenewsarticle analysisnewsarticle opinionnewsarticle
        blogposting liveblogposting techarticle report chapter howto recipe""",
    "product": "product productgroup someproducts product.item product.group og:product",
    "forum": "discussionforumposting qapage",
    "listing": "collectionpage searchresultspage offercatalog",
}
_META_NAMES = {
    "citation": "citation_title eprints.title bepress_citation_title prism.publicationname",
    "dateline": """article:published_time datepublished pubdate publishdate publish_date
        dc.date.issued dcterms.issued""",
    "product": "product:price:amount og:price:amount price",
}
_SIGN_OF_TYPE, _SIGN_OF_META = (
    {word: sign for sign, words in table.items() for word in words.split()}
    for table in (_TYPES, _META_NAMES)
)
_GENERATOR = re.compile(
    "(?P<manual>wiki|docbook|docutils|sphinx|mkdocs|docusaurus|vitepress|gitbook|asciidoc|antora"
    "|doxygen|rustdoc|javadoc|texinfo|latex2html|publican)"
    r"|(?P<forum>discourse|vbulletin|phpbb|xenforo|discuz|ubb\.threads|mybb)"
).search
_FOLDER = re.compile(
    r"/(?:(?P<forum>forums?|threads|viewtopic\.php|showthread\.php)\b"
    r"|(?P<article>(?:\w+-)?(?:blogs?|news|articles?|guides?|tutorials?|novosti|stat[iy]+)"
    r"/(?!page/|tags?/|category/|author/)[^/?#]))"
).search
_CART = re.compile(r"add.?(?:to|2).?(?:cart|bag|basket)|cart/add|в корзину|加入购物车").search
_JSON_TYPES = re.compile(r'"@type"\s*:\s*\[?\s*"(?:https?:[^"]{0,20}/)?(\w+)').findall
_MONTH = (
    "(?:янв|фев|мар|апр|ма[яй]|июн|июл|авг|сен|окт|ноя|дек"
    r"|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w{0,6}\.?"
)
_DATELINE = re.compile(
    r"20\d\d ?[-/.年] ?\d\d? ?[-/.月] ?\d|\b\d\d?[./-]\d\d?[./-](?:20)?\d\d\b"
    rf"|\b\d\d?(?:st|nd|rd|th)? {_MONTH},? (?:20)?\d\d|\b{_MONTH} \d\d?(?:st|nd|rd|th)?,? 20\d\d"
    r"|(?:сегодня|вчера|today|yesterday),? (?:в |at )?\d\d?:\d\d"
    r"|\n(?:written by|автор:|作者[:：]|来源[:：]|來源[:：])"
).search
_ITEM_TYPES = etree.XPath("descendant-or-self::*/@itemtype", smart_strings=False)

_MOST_OF_A_TAG = 200
_NEAR_HEADLINE = 40
"""Elements on each side of the headline in which a dateline is looked for."""
_LONGEST_DATELINE = 120


def page_signs(tree: HtmlElement) -> PageSigns:
    """The signs of a whole page. The tree is left as it is."""
    signs = {*_declared(tree), *_in_meta_tags(tree)}
    body = tree.find("body")
    # WordPress says it nowhere else.
    if body is not None and "single-post" in body.get("class", "").split():
        signs.add("article")
    if _has_cart(tree):
        signs.add("cart")
    if "dateline" not in signs and _shows_dateline(tree):
        signs.add("dateline")
    return PageSigns(**dict.fromkeys(filter(None, signs), True))


def _declared(tree: HtmlElement) -> list[str | None]:
    """By microdata and JSON-LD. The latter is often invalid, so it is not parsed."""
    types = [address.rpartition("/")[2] for address in _ITEM_TYPES(tree)]
    for script in tree.iter("script"):
        if script.get("type") == "application/ld+json":
            types += _JSON_TYPES(script.text or "")
    return [_SIGN_OF_TYPE.get(name.strip().lower()) for name in set(types)]


def _in_meta_tags(tree: HtmlElement) -> list[str | None]:
    signs = []
    for tag in islice(tree.iter("meta", "link"), 2 * _MOST_OF_A_TAG):
        name = tag.get("name") or tag.get("property") or tag.get("rel") or tag.get("itemprop")
        name = (name or "").lower()
        signs.append(_SIGN_OF_META.get(name))
        if name in ("og:type", "generator", "og:url", "canonical"):
            value = (tag.get("content") or tag.get("href") or "")[:500].strip().lower()
            if name == "og:type":
                signs.append(None if value == "article" else _SIGN_OF_TYPE.get(value))
            elif found := (_GENERATOR if name == "generator" else _FOLDER)(value):
                signs.append(found.lastgroup)
    return signs


def _has_cart(tree: HtmlElement) -> bool:
    controls = islice(tree.iter("form", "button"), _MOST_OF_A_TAG)
    labels = (f"{one.get('action')} {one.get('class')} {one.text}"[:300] for one in controls)
    return bool(_CART("\n".join(labels).lower()))


def _shows_dateline(tree: HtmlElement) -> bool:
    if (headline := _headline(tree)) is None:
        return False
    pieces = []
    for element in _around(headline):
        if element.tag == "time" or element.get("rel") == "author":
            return True
        if element.tag not in ("script", "style"):
            pieces += [element.text, element.tail]
    lines = (" ".join(piece.split()) for piece in pieces if piece and len(piece) < 500)
    return bool(
        _DATELINE("".join(f"\n{x}" for x in lines if 0 < len(x) < _LONGEST_DATELINE).lower())
    )


def _headline(tree: HtmlElement) -> HtmlElement | None:
    """The heading that the title repeats: the first `h1` is often the site's name."""
    title = " ".join(next((one.text or "" for one in tree.iter("title")), "").split())
    longest, found = 0, None
    for heading in islice(tree.iter("h1", "h2"), 12):
        text = " ".join(heading.text_content()[:300].split())
        if len(text) > longest and text[:30] in title:
            longest, found = len(text), heading
    return next(tree.iter("h1"), None) if found is None else found


def _around(headline: HtmlElement) -> list[HtmlElement]:
    """The elements that follow it, and those just before it in its own box."""
    near = list(islice(headline.iter(), _NEAR_HEADLINE))
    for box in (headline, *headline.iterancestors()):
        for sibling in box.itersiblings():
            near += islice(sibling.iter(), _NEAR_HEADLINE - len(near))
            if len(near) >= _NEAR_HEADLINE:
                break
    for sibling in islice(headline.itersiblings(preceding=True), 3):
        near += islice(sibling.iter(), _NEAR_HEADLINE // 4)
    return near
