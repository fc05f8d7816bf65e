"""A page of an OAI-PMH repository's records."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from lxml import etree

from base.urls import LONGEST_URL, is_document, origin_of, site_of
from crawler.frontier.harvests import records_url
from crawler.frontier.priority import Link
from crawler.outcomes import Via, clipped
from crawler.parsing.links import LONGEST_ANCHOR, make_link
from documents.dates import date_if_clear
from documents.metadata import Metadata
from documents.readers import one_line
from documents.readers.html.bylines import person_names

_HANDLE = re.compile(r"https?://hdl\.handle\.net/(.+)")


def error_in(entry: etree._Element) -> str | None:
    """That nothing has changed is no error."""
    if (code := entry.get("code", "")) == "noRecordsMatch":
        return None
    return clipped(f"The repository says {code}: {' '.join((entry.text or '').split())}")


def resumption_link(entry: etree._Element, url: str) -> Link | None:
    token = (entry.text or "").strip()
    following = records_url(url, f"resumptionToken={quote(token, safe='')}")
    return Link(following, via=Via.OAI, is_list=True) if 0 < len(token) < LONGEST_URL else None


def record_links(record: etree._Element, url: str, modified_at: float | None) -> Iterator[Link]:
    """The record's landing pages and files, each with the record's description."""

    def values(name: str) -> list[str]:
        found = record.iterfind(f"{{*}}metadata//{{*}}{name}")
        return [text for field in found if (text := (field.text or "").strip())]

    def links(name: str) -> list[Link]:
        handles = ((text, _HANDLE.fullmatch(text)) for text in values(name) if text[:4] == "http")
        local = (
            f"{origin_of(url)}/handle/{found[1]}" if found else text for text, found in handles
        )
        return [link for text in local if (link := make_link(text, url, via=Via.OAI))]

    own, related = links("identifier"), links("relation")
    title = one_line(next(iter(values("title")), None))
    # DSpace also lists the days on which the work was deposited.
    date = min(filter(None, map(date_if_clear, values("date"))), default=None)
    pages = [a.url for a in own if site_of(a.url) == site_of(url) and not is_document(a.url)]
    work = next(iter(pages or [link.url for link in own]), None)
    metadata = Metadata(title, one_line(person_names(values("creator"))), date, work=work)
    for link in (*own, *related):
        # A relation may be the work's file, or the journal that it is in.
        is_same = link in own or is_document(link.url) or link.url.startswith(f"{work}/")
        via = Via.FULL_TEXT if link in own and is_document(link.url) else Via.OAI
        anchor = (title or "")[:LONGEST_ANCHOR]
        described = metadata if is_same else None
        yield link._replace(anchor=anchor, via=via, modified_at=modified_at, metadata=described)
