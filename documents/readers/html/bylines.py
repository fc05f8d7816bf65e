"""The author and the date that a page shows: microdata, microformats, `<time>` and bylines."""

import datetime
import functools
import re
from collections.abc import Iterable, Iterator
from enum import Flag, auto
from itertools import islice, takewhile

from lxml.etree import XPath
from lxml.html import HtmlElement

from documents.dates import date_if_clear
from documents.metadata import Metadata

_LONGEST_LINE = 300
_LONGEST_NAME = 120
_OPENING_LINES = 4
_MOST_SMALL_WORDS = 6
_SMALL_WORDS = re.compile(r"(?<!\S)[a-zа-яё]+").findall


class _Role(Flag):
    NONE = 0
    AUTHOR = auto()
    DATE = auto()
    PUBLISHED = auto()
    EDITED = auto()
    LINE = auto()
    """It may say either in words: "Posted on 5 May 2020 by Ann Lee"."""
    ELSEWHERE = auto()
    """What is inside belongs to a comment, or to another page."""


_NAMED = {
    role: re.compile(pattern).search
    for role, pattern in {
        _Role.AUTHOR: r"(?<![a-z])(author|avtor|byline|creator|createdby|submitted.?by"
        r"|posted.?by)s?(?![a-z]|.?(bio|desc|avatar|photo|image|box|info|posts|about|social|url))",
        _Role.DATE: r"(?<![a-z])(post|entry|article|news|pub)?date(time|line)?(?![a-z])|posted.?on",
        _Role.PUBLISHED: r"publish(ed|.?date|.?time)|pubdate|created(?!by)",
        _Role.EDITED: r"updated|modified|last.?(mod|edit|update)",
        _Role.LINE: r"(?<![a-z])(meta|info|details|submitted|docinfo|pageinfo|credits|byline)"
        r"(?![a-z])",
        _Role.ELSEWHERE: r"comment(?!ar)|related|recent|popular|sidebar|widget|teaser|recommend"
        r"|latest|reply|reference|bibliograph|citation|navigation|pager|pagination|menu",
    }.items()
}
_ANY_ROLE = re.compile(
    "a[uv]th?or|byline|creat|submit|post.?ed|date|publish|mod|edit|meta|info|details|credits"
).search
_DESCRIBED = XPath("//time | //*/@itemprop/.. | //a[@rel='author']")
_LINE_TAGS = (
    *("a", "abbr", "address", "b", "cite", "dd", "div", "em", "footer", "h2", "h3", "h4", "h5"),
    *("h6", "i", "li", "meta", "p", "section", "small", "span", "strong", "td", "time", "ul"),
)
_ELSEWHERE_TAGS = frozenset({"aside", "nav", "blockquote", "figure", "form", "ins", "del"})

_MONTH = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|янв|фев|мар|апр|ма[йя]|июн|июл|авг|сен|окт"
    r"|ноя|дек)[a-zа-я]{0,6}\.?"
)
_YEAR = r"(?:19|20)\d\d"
_DATE = re.compile(
    rf"(?<!\d)(?:{_YEAR} ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?|\d\d?[-/.]\d\d?[-/.]{_YEAR}"
    rf"|\d\d?(?:st|nd|rd|th)?[ -](?:of )?{_MONTH},?[ -]{_YEAR}"
    rf"|{_MONTH} \d\d?(?:st|nd|rd|th)?,? (?:at \d\d?:\d\d,? )?{_YEAR})(?!\d)",
    re.I,
)
_SAYS_EDITED = re.compile(
    r"updated|modified|edited|измен|редакт|обновл|правк|修改|更新|编辑", re.I
).search
_SAYS_PUBLISHED = re.compile(
    r"(published|posted|written|date|опубликован\w*|дата( публикации| добавления)?|добавлен\w*"
    r"|发布(时间|日期|于)|发表于|时间|日期)( on)?\W{0,3}$",
    re.I,
).search
_CAPITAL_WORD = r"[A-ZÀ-ÞА-ЯЁ][\w'’-]*+\.?+"
_NAME = (
    rf"{_CAPITAL_WORD}(?:(?:,? | and | и |(?<=\.)){_CAPITAL_WORD}){{1,11}}|[\u4e00-\u9fff]{{2,4}}"
)
_WHOLE_NAME = re.compile(
    rf"{_CAPITAL_WORD}(?:(?:,? |; | (?:and|и|&|van|von|de|der|da|la) |(?<=\.))"
    rf"{_CAPITAL_WORD}){{0,11}}"
    r"|[\u4e00-\u9fff]{2,4}(?:[ 、][\u4e00-\u9fff]{2,4})*|[a-zа-яё][a-zа-яё_.-]{2,20}\d*"
).fullmatch
_LABEL = (
    r"(?i:(?:(?:written|posted|published|submitted) )?by|authors?|автор(?:ы| статьи| работы)?"
    r"|опубликовал\w?|написал\w?|от)(?: ?: ?| )|作者 ?[:：]? ?"
)
_LABELLED_NAME = re.compile(rf"(?:^|(?<=\W))(?:{_LABEL})({_NAME})").search
_LEADING_LABEL = re.compile(rf"^(?:{_LABEL})").sub
_NAME_AFTER_DATE = re.compile(rf"(?:[ ,]+\d\d?:\d\d(?::\d\d)?)? (?:[—–|·-]|by) ({_NAME})$").match
_NEXT_LABEL = re.compile(
    r"[, ]+(?:Published|Posted|Updated|Date|On|In|Category|Tags|Опубликовано|Дата|Рубрика)\b.*"
).sub
_NOBODY = re.compile(
    r"admin\w*|administrator|админ\w*|user|super user|root|webmaster|anonymous|аноним\w*|unknown"
    r"|guest|гость|author|автор|editor|staff|редакция|пользователь|.*登录|https?:.*|www\..*|\W*|\S+@\S+",
    re.I,
).fullmatch


def person_names(names: Iterable[str]) -> str | None:
    """Joined by semicolons, without those that name nobody, such as "admin"."""
    tidy = (" ".join(name.split()) for name in names)
    return "; ".join(dict.fromkeys(name for name in tidy if not _NOBODY(name))) or None


def looks_like_name(text: str) -> bool:
    """Of people or of a firm, or a nickname. A box called "author" may hold anything."""
    return len(text) <= _LONGEST_NAME and _WHOLE_NAME(text) is not None


def shown_metadata(tree: HtmlElement) -> Metadata:
    heading = _main_heading(tree)
    around = set() if heading is None else {heading, *heading.iterancestors()}
    marked = [found for found in _marked(tree) if not _is_elsewhere(found[0], around)]
    # The nearer to the heading, the likelier it is the article's own.
    marked.sort(key=lambda found: -_depth_in(found[0], around))
    found = Metadata(author=next(filter(None, _authors(marked)), None))
    for element, role in sorted(marked, key=lambda one: _Role.PUBLISHED not in one[1]):
        found = found.completed_by(_read_marked(element, role))
        if found.author and found.date and not found.date_is_edit:
            return found
    for element in _opening_lines(heading):
        found = found.completed_by(_read_line(_text(element), is_marked=False))
    return found


def _main_heading(tree: HtmlElement) -> HtmlElement | None:
    """Not the site's name, which many themes put in an `<h1>` that links to the front page."""
    for tag in ("h1", "h2"):
        headings = [one for one in tree.iter(tag) if one.text_content().strip()]
        title = tree.findtext(".//title") or ""
        titled = [one for one in headings if one.text_content().strip()[:40] in title]
        if chosen := [one for one in titled if one.find(".//a") is None] or titled[1:]:
            return chosen[0]
    return next(tree.iter("h1"), None)


def _marked(tree: HtmlElement) -> Iterator[tuple[HtmlElement, _Role]]:
    """Every element of a page passes here, so most must cost only a look at a cache."""
    described = set(_DESCRIBED(tree))
    for element in tree.iter(*_LINE_TAGS):
        get = element.get
        if (
            ((names := get("class")) and _may_have_role(names))
            or ((names := get("id")) and _may_have_role(names))
            or element in described
        ) and (role := _role_of(element)) & ~_Role.ELSEWHERE:
            yield element, role


@functools.lru_cache(1 << 15)
def _may_have_role(names: str) -> bool:
    return _ANY_ROLE(names.lower()) is not None


def _role_of(element: HtmlElement) -> _Role:
    get = element.get
    return _named_role(str(element.tag), get("class"), get("id"), get("itemprop"), get("rel"))


@functools.lru_cache(1 << 14)
def _named_role(tag: str, *names: str | None) -> _Role:
    role = _Role.DATE if tag == "time" else _Role.NONE
    if tag not in ("html", "body", "article"):
        spelt = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", " ".join(filter(None, names))[:300]).lower()
        for kind, is_named in _NAMED.items():
            if is_named(spelt):
                role |= kind
    return role


def _is_elsewhere(element: HtmlElement, around: set[HtmlElement]) -> bool:
    """A box that holds the heading is the article's, whatever it is called."""
    has_own_article = any(box.tag == "article" for box in around)
    for box in (element, *element.iterancestors()):
        if box in around:
            return False
        is_another = box.tag in _ELSEWHERE_TAGS or (box.tag == "article" and has_own_article)
        if is_another or _Role.ELSEWHERE in _role_of(box):
            return True
    return False


def _depth_in(element: HtmlElement, around: set[HtmlElement]) -> int:
    return sum(box in around for box in element.iterancestors())


def _authors(marked: list[tuple[HtmlElement, _Role]]) -> Iterator[str | None]:
    """The innermost marked elements name people, and those of one parent share the work."""
    named = [element for element, role in marked if _Role.AUTHOR in role]
    outer = {box for element in named for box in element.iterancestors()}
    innermost = [element for element in named if element not in outer]
    for element in innermost:
        group = [one for one in innermost if one.getparent() is element.getparent()]
        yield person_names(name for one in group for name in _names_in(one))


def _names_in(element: HtmlElement) -> list[str]:
    if len(_text(element)) > _LONGEST_LINE:
        return []
    inner = element.xpath(".//*[@itemprop='name' or contains(@class, 'p-name') or @class='fn']")
    parts = inner or [link for link in element.iter("a") if not _DATE.search(_text(link))]
    texts = [part.get("content") or _text(part) for part in parts or [element]]
    cut = (_NEXT_LABEL("", _LEADING_LABEL("", re.split(r" ?[|·•]", t)[0])) for t in texts if t)
    names = [name.strip(" ,:;") for name in cut]
    # A name may be followed by other links. Many links that are not all names are a menu.
    leading = list(takewhile(looks_like_name, names))
    return leading if len(leading) == len(names) or len(names) <= 3 else []


def _read_marked(element: HtmlElement, role: _Role) -> Metadata:
    text = _text(element)
    found = _read_line(text, is_marked=True)
    if not role & (_Role.DATE | _Role.PUBLISHED | _Role.EDITED):
        return found
    stated = (element.get(name) for name in ("datetime", "content", "title"))
    date = next(filter(None, map(_whole_date, stated)), found.date)
    parent = element.getparent()
    label = "" if parent is None else _text(parent).partition(text or "\0")[0][-40:]
    is_edit = _Role.EDITED in role or found.date_is_edit or _SAYS_EDITED(label) is not None
    is_published = _Role.PUBLISHED in role and not _SAYS_EDITED(label)
    # Many sites show today's date above every page.
    if date and not (is_published or is_edit) and _is_today(date):
        date = None
    return found._replace(date=date, date_is_edit=bool(date and is_edit and not is_published))


def _read_line(text: str, is_marked: bool) -> Metadata:
    """Unless its markup sets it apart, a line must label its date, or consist of little else."""
    is_prose = not is_marked and len(_SMALL_WORDS(text)) > _MOST_SMALL_WORDS
    if not text or len(text) > _LONGEST_LINE or is_prose:
        return Metadata()
    named, found = _LABELLED_NAME(text), Metadata()
    if named and not (is_marked or named.start() == 0 or _DATE.search(text[: named.start()])):
        named = None
    for date in _DATE.finditer(text):
        before = text[: date.start()]
        is_edit = _SAYS_EDITED(before[-60:]) is not None
        is_bare = len(text) - len(date[0]) < 25
        if is_edit or named or _SAYS_PUBLISHED(before) or is_bare or is_marked:
            day = date_if_clear(re.sub(r" at \d+:\d+", "", date[0]))
            if day and (is_edit or _SAYS_PUBLISHED(before) or not _is_today(day)):
                found = found.completed_by(Metadata(date=day, date_is_edit=is_edit))
                named = named or _NAME_AFTER_DATE(text[date.end() :])
    return found._replace(author=named and person_names([_NEXT_LABEL("", named[1])]))


def _opening_lines(heading: HtmlElement | None) -> Iterator[HtmlElement]:
    """What stands just below the heading."""
    for box in () if heading is None else islice((heading, *heading.iterancestors()), 2):
        for sibling in islice(box.itersiblings(), _OPENING_LINES):
            yield sibling
            yield from islice(sibling.iterchildren("p", "div", "span", "address"), 2)


def _whole_date(stated: str | None) -> str | None:
    found = _DATE.search(stated or "")
    return found and date_if_clear(found[0])


def _is_today(date: str) -> bool:
    """In any time zone."""
    today = datetime.date.today()
    return str(today - datetime.timedelta(1)) <= date


def _text(element: HtmlElement) -> str:
    """Its first few hundred characters: an element may hold the whole page."""
    pieces, size = [], 0
    for piece in element.itertext():
        if words := piece.split():
            pieces.append(" ".join(words))
            if (size := size + len(pieces[-1])) > _LONGEST_LINE:
                break
    return " ".join(pieces).replace(" ,", ",").replace(" :", ":")
