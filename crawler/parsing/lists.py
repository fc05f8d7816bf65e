"""Lists of URLs: sitemaps, RSS and Atom feeds, and the records of an OAI-PMH repository."""

import io
import itertools
import re
import zlib
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from urllib.parse import quote

from lxml import etree

from base.urls import LONGEST_URL, origin_of, records_url
from crawler.frontier.priority import Link
from crawler.outcomes import Via, clipped
from crawler.parsing.links import LONGEST_ANCHOR, MOST_LINKS, make_link

LARGEST_SITEMAP = 52_428_800
"""The protocol's own limit, after decompression."""

_ROOT = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:(?><\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\])?\s*>)\s*)*+"
    rb"<(?:\w+:)?(urlset|sitemapindex|rss|feed|RDF|OAI-PMH)[\s>]",
    re.S,
)
_ONLY_URLS = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:https?://\S++\s*+)++")
_HANDLE = re.compile(r"https?://hdl\.handle\.net/(.+)")
_ENTRIES = ("url", "sitemap", "item", "entry", "record", "resumptionToken")


def listed_links(body: bytes, url: str) -> list[Link] | None:
    """None if this is not a list of URLs."""
    if body.startswith(b"\x1f\x8b"):
        try:
            body = zlib.decompressobj(wbits=31).decompress(body, LARGEST_SITEMAP)
        except zlib.error:
            return None
    links: Iterator[Link | None]
    if root := _ROOT.match(body[:4096]):
        is_oai = root[1] == b"OAI-PMH"
        read = _oai_links if is_oai else _entry_links
        links = (link for entry in _entries(body) for link in read(entry, url))
        if is_oai and "verb=ListRecords" not in url:
            links = itertools.chain(links, [Link(records_url(url), via=Via.OAI, is_list=True)])
    elif _ONLY_URLS.fullmatch(body):
        lines = (line.decode("utf-8-sig", "replace") for line in io.BytesIO(body))
        links = (make_link(line, url, via=Via.SITEMAP) for line in lines if line.strip())
    else:
        return None
    return list(itertools.islice(filter(None, links), MOST_LINKS))


def _entries(body: bytes) -> Iterator[etree._Element]:
    stream = io.BytesIO(body.removeprefix(b"\xef\xbb\xbf").lstrip())
    tags = [f"{{*}}{name}" for name in _ENTRIES]
    try:
        for _, entry in etree.iterparse(stream, tag=tags, recover=True, resolve_entities=False):
            yield entry
            entry.clear()
    except etree.XMLSyntaxError:
        return


def _entry_links(entry: etree._Element, url: str) -> Iterator[Link | None]:
    if location := entry.findtext("{*}loc"):
        is_list = str(entry.tag).endswith("sitemap")
        modified_at = _moment(entry.findtext("{*}lastmod"))
        yield make_link(location, url, via=Via.SITEMAP, modified_at=modified_at, is_list=is_list)
    facts: dict[str, object] = {"via": Via.FEED, "anchor": _title(entry)}
    facts["modified_at"] = _moment(entry.findtext("{*}updated") or entry.findtext("{*}pubDate"))
    for link in entry.iterchildren("{*}link", "{*}enclosure", "{*}guid"):
        reference = link.get("href") or link.get("url") or (link.text or "").strip()
        is_name = str(link.tag).endswith("guid") and entry.find("{*}link") is not None
        if reference and not is_name and link.get("rel", "alternate") in ("alternate", "enclosure"):
            yield make_link(reference, url, **facts)


def _oai_links(entry: etree._Element, url: str) -> Iterator[Link | None]:
    if str(entry.tag).endswith("resumptionToken"):
        if token := (entry.text or "").strip():
            following = records_url(url, f"resumptionToken={quote(token, safe='')}")
            yield Link(following, via=Via.OAI, is_list=True) if len(token) < LONGEST_URL else None
        return
    facts: dict[str, object] = {"via": Via.OAI, "anchor": _title(entry)}
    facts["modified_at"] = _moment(entry.findtext("{*}header/{*}datestamp"))
    for field in entry.iterfind("{*}metadata//{*}*"):
        reference = (field.text or "").strip()
        if str(field.tag).endswith(("identifier", "relation")) and reference.startswith("http"):
            if handle := _HANDLE.fullmatch(reference):
                reference = f"{origin_of(url)}/handle/{handle[1]}"
            yield make_link(reference, url, **facts)


def _title(entry: etree._Element) -> str:
    return clipped(" ".join((entry.findtext(".//{*}title") or "").split()), LONGEST_ANCHOR)


def _moment(text: str | None) -> float | None:
    parsers: list[Callable[[str], datetime]] = [datetime.fromisoformat, parsedate_to_datetime]
    for parse in parsers if text else ():
        try:
            moment = parse((text or "").strip())
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        except (ValueError, OverflowError):
            continue
    return None
