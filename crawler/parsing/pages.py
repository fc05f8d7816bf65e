"""From an answer to its text and links. A parser may hang or crash: call this in a worker."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import msgspec
from lxml.html import HtmlElement

from base.errors import DocumentError
from base.urls import is_signed, site_of, tidy, url_id
from crawler.frontier.priority import Link
from crawler.frontier.tool_links import tools_of
from crawler.frontier.visits import Arrival
from crawler.manners.answers import Answer
from crawler.manners.robots import PRODUCT_TOKEN
from crawler.outcomes import Reason, Via, clipped
from crawler.parsing.embedded import embedded_markup
from crawler.parsing.files import files_of, read_file
from crawler.parsing.links import page_links, refresh_target
from crawler.parsing.listings import declares_article, why_listing
from crawler.parsing.lists import read_list
from crawler.parsing.soft_errors import signs_of, soft_error_in
from crawler.parsing.works import canonical_url, work_of
from documents.decoding import decode_page
from documents.metadata import Metadata
from documents.model import Document
from documents.readers import Format, checked, sniff
from documents.readers.html.metadata import is_record, meta_tags, page_metadata
from documents.readers.html.page import parse_html, read_html
from quality.page_signs import PageSigns, page_signs
from settings.reading import ReadingSettings

SHOWN_ENOUGH = 2000
"""Characters. A page that shows less may keep the rest of its text for a script."""
_NOT_PROSE = re.compile(r"json|javascript|text/(css|csv|calendar|vcard)|bibtex|(?<!xhtml\+)xml")
_ADDRESSED = re.compile(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:(.*)")
_TEXTUAL = (Format.TXT, Format.JSONL, Format.MARKUP)
_unpack_links = msgspec.msgpack.Decoder(list[Link]).decode


@dataclass(frozen=True, slots=True)
class Page:
    url: str
    """The address to cite."""
    document: Document | None = None
    """The main text. None if there is none, or it may not be kept."""
    reason: str | None = None
    """Why it is not to be indexed. A listing has a reason and a document."""
    detail: str | None = None
    refresh: str | None = None
    """Where the page sends a browser instead."""
    signs: PageSigns | None = None
    packed_links: bytes = b"\x90"
    """They pass between processes several times, and this way costs a tenth of pickling."""

    @property
    def links(self) -> list[Link]:
        """Without counters and social buttons. If none may be followed, each has `nofollow`."""
        return _unpack_links(self.packed_links)

    def with_links(self, links: Sequence[Link]) -> Self:
        return replace(self, packed_links=msgspec.msgpack.encode(links))


def may_need_ocr(body: bytes) -> bool:
    """Any file but a web page may hold scans."""
    return not body[:200].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")


def read_page(
    answer: Answer,
    settings: ReadingSettings,
    arrival: Arrival | None = None,
    is_catalog: bool = False,
) -> Page:
    """Read an answer whose status is 200."""
    url, arrival = tidy(answer.url)[0], arrival or Arrival(answer.url)
    content_type = answer.headers.get("content-type", "").lower()
    if answer.is_media:
        return Page(url, reason=Reason.NOT_TEXT, detail=clipped(content_type))
    if listed := read_list(answer.body, answer.url):
        return Page(url, reason=listed.reason, detail=listed.detail).with_links(listed.links)
    kind, links = sniff(answer.body), []
    wishes = _wishes(answer.headers.get("x-robots-tag", "").split("\n"))
    if kind == Format.HTML or (kind in _TEXTUAL and "html" in content_type):
        markup, encoding = decode_page(answer.body, content_type)
        tree = parse_html(markup)
        wishes |= _wishes(_robots_tags(tree))
        links = page_links(tree, answer.url, encoding, is_catalog)
        url = _stable_url(url, arrival, is_file=False)
        page, links = _read_html(answer, url, tree, links, settings, arrival)
    elif kind in _TEXTUAL and _NOT_PROSE.search(content_type):
        return Page(url, reason=Reason.NOT_TEXT, detail=clipped(content_type))
    else:
        url = _stable_url(url, arrival, is_file=True)
        try:
            document = read_file(url, answer.body, content_type, settings.for_sources(), arrival)
            page = Page(url, replace(document, url=url, word_boxes=b""))
        except DocumentError as error:
            page = Page(url, reason=error.code, detail=clipped(error.message))
    if wishes & {"nofollow", "none"}:
        links = [link._replace(nofollow=True) for link in links]
    # A soft error often says noindex too, and is the more useful thing to report.
    if wishes & {"noindex", "none"} and page.document:
        page = Page(page.url, None, Reason.NOINDEX, "The page asks not to be indexed.")
    return page.with_links(links)


def with_spiders_fields(page: Page, text: str | None, stated: Metadata) -> Page:
    """An operator's spider knows its site better than we do, but the site's `noindex` stands."""
    if text is not None and page.reason != Reason.NOINDEX:
        read = Metadata.of(page.document) if page.document else Metadata()
        document = read.put_on(Document(page.url, clipped(text, len(text)), url=page.url))
        page = replace(page, document=document, reason=None, detail=None)
    if page.document is None:
        return (
            page if page.reason else replace(page, reason="empty", detail="The item has no text.")
        )
    if not any(stated):
        return page
    described = stated.completed_by(Metadata.of(page.document))
    return replace(page, document=described.put_on(page.document))


def _stable_url(url: str, arrival: Arrival, is_file: bool) -> str:
    """A link that expires is no use in a report. Behind a temporary redirect, a file's may."""
    asked = tidy(arrival.url)[0]
    if url_id(asked) != url_id(url) and (is_file or is_signed(url)):
        url = asked
    landing = arrival.given and arrival.is_from_record and arrival.given.work
    return landing if landing and is_signed(url) else url


def _read_html(
    answer: Answer,
    url: str,
    tree: HtmlElement,
    links: list[Link],
    settings: ReadingSettings,
    arrival: Arrival,
) -> tuple[Page, list[Link]]:
    try:
        page = Page(url, checked(_main_text(url, tree), settings), signs=page_signs(tree))
    except DocumentError as error:
        page = Page(url, reason=error.code, detail=clipped(error.message))
    text = page.document.text if page.document else ""
    if (refresh := refresh_target(tree, answer.url)) and len(text) < 1000:
        page = Page(url, reason=Reason.REDIRECT, refresh=refresh)
    soft_error = soft_error_in(signs_of(tree), text, len(links))
    if soft_error and not (refresh and soft_error[0] == Reason.NEEDS_SCRIPTS):
        return Page(url, None, soft_error[0], clipped(soft_error[1])), links
    if page.refresh:
        return page, links
    tools = tools_of(url, [link.url for link in links])
    links = [link._replace(is_tool=True) if link.url in tools else link for link in links]
    tags, site = meta_tags(tree), site_of(url)
    has_links = any(site_of(link.url) == site and link.url != url for link in links)
    if why := page.document and why_listing(tree, tags, url, arrival.url, text, has_links):
        return replace(page, reason=Reason.LISTING, detail=why), links

    own = Metadata.of(page.document) if page.document else page_metadata(tree)
    metadata = _with_given(own, arrival, is_record(tags))
    canonical = canonical_url(tree, answer.headers.get("link", ""), url)
    work = work_of(tree, url, links, own, is_post=declares_article(tree, tags))
    # Later pages often name the first as canonical, and must keep their own addresses.
    if canonical and not (work and work.holds(canonical) and url_id(canonical) != url_id(url)):
        links += [Link(canonical)] * (canonical != url)
        url = canonical
    files = files_of(url, links, is_record(tags) or arrival.is_from_record, len(text))
    name = metadata.work or (work.name if work else url if files else None)
    metadata = metadata._replace(work=name)
    is_worth_passing = work and (metadata.author or metadata.date)
    described = dict.fromkeys(work.pages if work and is_worth_passing else (), Via.LINK)
    described |= dict.fromkeys(files, Via.FULL_TEXT)
    links = [
        link._replace(metadata=metadata, via=described[link.url]) if link.url in described else link
        for link in links
    ]
    document = page.document and replace(metadata.put_on(page.document), name=url, url=url)
    return replace(page, url=url, document=document), links


def _main_text(url: str, tree: HtmlElement) -> Document:
    try:
        shown = read_html(url, tree, main_only=True)
    except DocumentError:
        shown = page_metadata(tree).put_on(Document(url, ""))
    if len(shown.text) < SHOWN_ENOUGH and (markup := embedded_markup(tree)):
        held = read_html(url, parse_html(markup), main_only=False)
        if len(held.text) > 1.5 * len(shown.text) and len(held.text) > SHOWN_ENOUGH / 10:
            return Metadata.of(shown).put_on(held)
    return shown


def _with_given(own: Metadata, arrival: Arrival, is_record: bool) -> Metadata:
    """Add what a repository's record or the work's previous page has said of this page."""
    if (given := arrival.given) is None:
        return own
    if arrival.is_from_record:
        return own.completed_by(given) if is_record else given.completed_by(own)
    is_another = any(
        mine and mine != theirs for mine, theirs in zip(own[1:3], given[1:3], strict=True)
    )
    return own if is_another else own.completed_by(given)


def _robots_tags(tree: HtmlElement) -> Iterable[str]:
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
