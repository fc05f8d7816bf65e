"""Links that recommend nothing: counters, share buttons, social networks and a page's footer."""

import functools
import re
from urllib.parse import unquote

from lxml.html import HtmlElement

from base.urls import absolute_url, is_document, site_of, tidy
from crawler.frontier.services import is_service

_EXIT = (
    r"/(?:go|goto|away|out|exit|jump|link|click|redir|redirect|rd|r|url|visit)"
    r"(?:\.\w{2,4})?(?=[/?])"
)
_IS_EXIT = re.compile(_EXIT + r"|[?&](?:\w+=)?(?:go|goto|out|jump|redirect|visit)\b", re.I).search
_SPELT_TARGET = re.compile(
    _EXIT + r"(?:/|/?\?(?:[^#]*?&)??(?:\w+=)?)(https?(?:://[^&]+|%3A(?:%2F|/){2}[^&]+))", re.I
).search
_PAGING = re.compile(
    r"\d{1,4}|[»›>→]{1,2}|下一页"
    r"|(next|далее|дальше|впер[её]д|след(\.|ующ\w+))( page| страница)?\W*",
    re.I,
).fullmatch
_BUTTON_TEXT = re.compile(
    r"(поделиться|share|tweet|分享)( (в|во|on|to|this|via)\b.*)?|мы во? \w+|follow us.*", re.I
).fullmatch
_BUTTON_NAME = re.compile(
    r"(?:^|\s)(?:(?:ya-)?share\d?|sharing|socials?|counters?|informers?)"
    r"(?:[-_]+(?:links?|buttons?|btn|icons?|block|bar|box|item))?(?:\s|$)",
    re.I,
).search
_FOOTER_NAME = re.compile(r"(?:^|\s)(?:(?:site|page)[-_])?footer(?:\s|$)", re.I).search
_LONGEST_LABEL = 100
_COUNTER_PIXELS = 88 * 31


def hidden_target(url: str) -> str | None:
    """Where a link such as `/go?url=https://example.org/` leads, which takes no request to see."""
    found = _SPELT_TARGET(url, url.index("/", 8))
    target = found and absolute_url(unquote(found[1]))
    return tidy(target)[0] if target else None


def is_exit(url: str) -> bool:
    """Whether it looks like a site's own link that sends the visitor to another site."""
    return _IS_EXIT(url, url.index("/", 8)) is not None


def is_paging(anchor: str) -> bool:
    return _PAGING(anchor.strip()) is not None


def is_noise(element: HtmlElement, url: str, page: str, site: str, is_catalog: bool) -> bool:
    """`site` is the page's. A catalog's own links may lead to other sites too."""
    is_foreign = site_of(url) != site
    if element.tag in ("meta", "link", "script"):
        return False
    if _leads_to_service(url):
        return True
    if element.get("href") is None:
        return is_foreign and not is_document(url) and element.tag != "frame"
    # A footer may hold the catalog's page numbers.
    is_credit = is_catalog and _in_footer(element) and not is_paging(element.text_content())
    return is_credit or _is_button(element, url, page)


@functools.lru_cache(1 << 14)
def _leads_to_service(url: str) -> bool:
    return is_service(url) or is_service(hidden_target(url) or url)


def _is_button(link: HtmlElement, url: str, page: str) -> bool:
    """Going by how the link looks and where it stands, for services that no list knows."""
    text = (link.text_content() if len(link) else link.text or "").strip()
    if _says_button(text[:_LONGEST_LABEL]) or _says_button(link.get("title", "")[:_LONGEST_LABEL]):
        return True
    box: HtmlElement | None = link
    for _ in range(4):
        if box is None:
            break
        if _is_named_button(box.get("class"), box.get("id")):
            return True
        box = box.getparent()
    return not text and any(_is_counter(image, url, page) for image in link.iter("img"))


@functools.lru_cache(1 << 14)
def _says_button(label: str) -> bool:
    return _BUTTON_TEXT(" ".join(label.split())) is not None


@functools.lru_cache(1 << 14)
def _is_named_button(classes: str | None, name: str | None) -> bool:
    return _BUTTON_NAME(f"{classes or ''} {name or ''}") is not None


def _in_footer(link: HtmlElement) -> bool:
    """The footer of the page, not that of one of its entries."""
    found = False
    for ancestor in link.iterancestors():
        if ancestor.tag == "article" or (found and ancestor.tag == "li"):
            return False
        found = found or ancestor.tag == "footer" or _FOOTER_NAME(_names(ancestor)) is not None
    return found


def _is_counter(image: HtmlElement, url: str, page: str) -> bool:
    """A counter is a small picture, or one that its own site serves so as to see the visit."""
    width, height = (image.get(side, "").removesuffix("px") for side in ("width", "height"))
    if re.fullmatch(r"[0-9]{1,4} [0-9]{1,4}", f"{width} {height}"):
        return int(width) * int(height) <= _COUNTER_PIXELS
    source = absolute_url(image.get("src", ""), page)
    return source is not None and site_of(source) == site_of(url) != site_of(page)


def _names(element: HtmlElement) -> str:
    return f"{element.get('class', '')} {element.get('id', '')}"
