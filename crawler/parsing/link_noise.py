"""Links that recommend nothing: counters, share buttons, social networks and a page's footer."""

import re
from itertools import islice
from typing import TYPE_CHECKING
from urllib.parse import unquote

from base.urls import absolute_url, host_of, site_of, tidy

if TYPE_CHECKING:
    from lxml.html import HtmlElement

_SOCIAL_NETWORKS = """
    vk.com vk.ru vkontakte.ru ok.ru odnoklassniki.ru my.mail.ru connect.mail.ru facebook.com fb.com
    twitter.com x.com instagram.com t.me telegram.me wa.me whatsapp.com viber.com youtube.com
    youtu.be rutube.ru tiktok.com pinterest.com linkedin.com reddit.com weibo.com connect.qq.com
    qzone.qq.com plus.google.com addthis.com addtoany.com sharethis.com pluso.ru share.yandex.ru
    share.yandex.net uptolike.com jiathis.com digg.com del.icio.us stumbleupon.com disqus.com
    myspace.com t.qq.com t.sina.com.cn itunes.apple.com apps.apple.com play.google.com
"""
_COUNTERS = """
    liveinternet.ru yadro.ru top100.rambler.ru counter.rambler.ru top.mail.ru top.list.ru
    top-fwz1.mail.ru metrika.yandex.ru metrika.yandex.com mc.yandex.ru webmaster.yandex.ru
    informer.yandex.ru hotlog.ru spylog.ru spylog.com openstat.ru openstat.com mycounter.ua
    top.bigmir.net statcounter.com histats.com sitemeter.com flagcounter.com clustrmaps.com
    google-analytics.com googletagmanager.com doubleclick.net cnzz.com tongji.baidu.com 51.la
    beian.miit.gov.cn beian.gov.cn validator.w3.org jigsaw.w3.org omniture.com adriver.ru
    adfox.ru marketgid.com
"""
_SERVICES = frozenset((_SOCIAL_NETWORKS + _COUNTERS).split())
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
_BUTTON_URL = re.compile(r"/(share|sharer|intent/tweet|counter|informer)(\.php)?/?\?", re.I).search
_BUTTON_TEXT = re.compile(
    r"(поделиться|share|tweet|分享)( (в|во|on|to|this|via)\b.*)?|мы во? \w+|follow us.*", re.I
).fullmatch
_BUTTON_NAME = re.compile(
    r"(?:^|\s)(?:(?:ya-)?share\d?|sharing|socials?|counters?|informers?)"
    r"(?:[-_]+(?:links?|buttons?|btn|icons?|block|bar|box|item))?(?:\s|$)",
    re.I,
).search
_FOOTER_NAME = re.compile(r"(?:^|\s)(?:(?:site|page)[-_])?footer(?:\s|$)", re.I).search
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


def is_service(url: str) -> bool:
    labels = host_of(url).split(".")
    hosts = (".".join(labels[start:]) for start in range(len(labels)))
    return not _SERVICES.isdisjoint(hosts) or _BUTTON_URL(url) is not None


def is_button(link: "HtmlElement", url: str, page: str) -> bool:
    """Going by how the link looks and where it stands, for services that no list knows."""
    text = " ".join(link.text_content().split())
    if _BUTTON_TEXT(text) or _BUTTON_TEXT(link.get("title", "")):
        return True
    if any(_BUTTON_NAME(_names(each)) for each in (link, *islice(link.iterancestors(), 3))):
        return True
    return not text and any(_is_counter(image, url, page) for image in link.iter("img"))


def in_footer(link: "HtmlElement") -> bool:
    """The footer of the page, not that of one of its entries."""
    found = False
    for ancestor in link.iterancestors():
        if ancestor.tag == "article" or (found and ancestor.tag == "li"):
            return False
        found = found or ancestor.tag == "footer" or _FOOTER_NAME(_names(ancestor)) is not None
    return found


def _is_counter(image: "HtmlElement", url: str, page: str) -> bool:
    """A counter is a small picture, or one that its own site serves so as to see the visit."""
    width, height = (image.get(side, "").removesuffix("px") for side in ("width", "height"))
    if re.fullmatch(r"[0-9]{1,4} [0-9]{1,4}", f"{width} {height}"):
        return int(width) * int(height) <= _COUNTER_PIXELS
    source = absolute_url(image.get("src", ""), page)
    return source is not None and site_of(source) == site_of(url) != site_of(page)


def _names(element: "HtmlElement") -> str:
    return f"{element.get('class', '')} {element.get('id', '')}"
