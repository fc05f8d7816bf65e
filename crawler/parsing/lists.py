"""Lists of URLs: sitemaps, RSS and Atom feeds, and the records of an OAI-PMH repository."""

import io
import re
import zlib
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from lxml import etree

from crawler.frontier.harvests import is_harvest, records_url
from crawler.frontier.priority import Link
from crawler.frontier.tool_links import without_revision
from crawler.outcomes import Reason, Via, clipped
from crawler.parsing import oai
from crawler.parsing.links import LONGEST_ANCHOR, make_link

LARGEST_SITEMAP = 200 << 20
"""After decompression: four times the protocol's limit, which sites do not always keep."""

_ROOT = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:(?><\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\])?\s*>)\s*)*+"
    rb"<(?:\w+:)?(urlset|sitemapindex|rss|feed|RDF|OAI-PMH)[\s>]",
    re.S,
)
_ONLY_URLS = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:https?://\S++\s*+)++")
_ENTRIES = ("url", "sitemap", "item", "entry", "record", "resumptionToken", "error")


class UrlList(NamedTuple):
    reason: Reason
    detail: str
    links: list[Link]


def read_list(body: bytes, url: str) -> UrlList | None:
    """None if this is not a list of URLs."""
    is_cut = False
    if body.startswith(b"\x1f\x8b"):
        try:
            body = (stream := zlib.decompressobj(wbits=31)).decompress(body, LARGEST_SITEMAP)
        except zlib.error:
            return None
        is_cut = not stream.eof
    links: Iterator[Link | None]
    if (root := _ROOT.match(body[:4096])) and root[1] == b"OAI-PMH":
        return _read_records(body, url)
    if root:
        links = (link for entry in _entries(body) for link in _entry_links(entry, url))
    elif _ONLY_URLS.fullmatch(body):
        lines = (line.decode("utf-8-sig", "replace") for line in io.BytesIO(body))
        links = (make_link(line, url, via=Via.SITEMAP) for line in lines if line.strip())
    else:
        return None
    found = list(filter(None, links))
    if is_cut:
        detail = f"It is cut short or over {LARGEST_SITEMAP} bytes. {len(found)} URLs were read."
        return UrlList(Reason.LIST_CUT, detail, found)
    return UrlList(Reason.URL_LIST, f"{len(found)} URLs.", found)


def _read_records(body: bytes, url: str) -> UrlList:
    if not is_harvest(url):
        return UrlList(
            Reason.URL_LIST, "1 URL.", [Link(records_url(url), "", Via.OAI, is_list=True)]
        )
    links: list[Link] = []
    for entry in _entries(body):
        if str(entry.tag).endswith("record"):
            modified_at = _moment(entry.findtext("{*}header/{*}datestamp"))
            links += oai.record_links(entry, url, modified_at)
        elif str(entry.tag).endswith("resumptionToken"):
            links += filter(None, [oai.resumption_link(entry, url)])
        elif str(entry.tag).endswith("error") and (error := oai.error_in(entry)):
            return UrlList(Reason.OAI_ERROR, error, links)
    if not re.search(rb"OAI-PMH\s*>", body[-2000:]):
        return UrlList(Reason.OAI_ERROR, "The page of records is cut short.", links)
    return UrlList(Reason.URL_LIST, f"{len(links)} URLs.", links)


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
            yield make_link(without_revision(reference), url, **facts)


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
