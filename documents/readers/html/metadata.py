"""A page's title, authors and date: what it declares for programs, then what it shows to people.

Nothing is guessed from the running text, where a date or a name could be anybody's.
"""

from collections.abc import Iterator
from typing import Any

import msgspec
from lxml.html import HtmlElement

from documents.dates import date_if_clear
from documents.metadata import Metadata
from documents.readers.html.bylines import looks_like_name, person_names, shown_metadata

_RECORD_TITLES = ("citation_title", "bepress_citation_title", "eprints.title")
_TITLES = (*_RECORD_TITLES, "dc.title", "dcterms.title")
_AUTHORS = (
    *("citation_author", "citation_authors", "bepress_citation_author", "eprints.creators_name"),
    *("dc.creator", "dc.creator.personalname", "dcterms.creator"),
)
_DATES = (
    *("citation_publication_date", "citation_date", "citation_online_date", "citation_year"),
    *("bepress_citation_date", "eprints.date", "dc.date.issued", "dcterms.issued", "dc.date"),
    *("article:published_time", "og:article:published_time", "datepublished", "pubdate"),
)
_EDITS = ("article:modified_time", "og:updated_time", "datemodified", "dcterms.modified")
_WORK_TYPES = ("Article", "Posting", "Thesis", "Book", "Chapter", "Report", "CreativeWork")

Tags = dict[str, list[str]]
Node = dict[str, Any]


def page_metadata(tree: HtmlElement) -> Metadata:
    tags = meta_tags(tree)
    found = Metadata(_first(tags, _TITLES), _names(tags, _AUTHORS), _date(tags, _DATES))
    found = found.completed_by(_linked_data(tree))
    if not (found.author and found.date and not found.date_is_edit):
        found = found.completed_by(shown_metadata(tree))
    # These often name the site's owner, and the day on which the page was made.
    title = _first(tags, ("og:title",)) or _title(tree)
    named = [name for key in ("article:author", "author") for name in tags.get(key, ())[:20]]
    loose = Metadata(title, person_names(filter(looks_like_name, named)), _date(tags, ("date",)))
    found = found.completed_by(loose._replace(date=None))
    edited = _date(tags, _EDITS)
    return (
        found
        if found.date
        else found._replace(date=loose.date or edited, date_is_edit=not loose.date and bool(edited))
    )


def is_record(tags: Tags) -> bool:
    """Whether the page describes one publication, as a repository's or a journal's page does."""
    is_described = all(_first(tags, names) for names in (_TITLES, _AUTHORS))
    return is_described or _first(tags, _RECORD_TITLES) is not None


def meta_tags(tree: HtmlElement) -> Tags:
    tags: Tags = {}
    for meta in tree.iter("meta"):
        key = meta.get("name") or meta.get("property") or meta.get("itemprop")
        if key and (content := meta.get("content", "").strip()):
            tags.setdefault(key.lower(), []).append(content)
    return tags


def json_ld_nodes(tree: HtmlElement) -> Iterator[Node]:
    """The outermost things that the page describes in JSON-LD."""
    for script in tree.iter("script"):
        if script.get("type", "").lower().startswith("application/ld+json"):
            for node in _listed(parse_json(script.text)):
                if isinstance(node, dict):
                    inner = [node, *_listed(node.get("@graph")), *_listed(node.get("mainEntity"))]
                    yield from (one for one in inner if isinstance(one, dict))


def parse_json(text: str | None) -> Any:
    """None if it is not JSON. Templates leave line breaks inside strings, which browsers allow."""
    try:
        return msgspec.json.decode(" ".join((text or "").splitlines()).replace("\t", " "))
    except (msgspec.DecodeError, RecursionError):
        return None


def types_of(node: Node) -> list[str]:
    return [kind for kind in _listed(node.get("@type")) if isinstance(kind, str)]


def is_work(node: Node) -> bool:
    return any(kind.endswith(_WORK_TYPES) for kind in types_of(node))


def _linked_data(tree: HtmlElement) -> Metadata:
    nodes, found = list(json_ld_nodes(tree)), Metadata()
    names = {str(node["@id"]): node.get("name") for node in nodes if "@id" in node}
    for node in sorted(nodes, key=is_work, reverse=True):
        if not (is_work(node) or "datePublished" in node):
            continue
        people = (
            one.get("name") or names.get(str(one.get("@id"))) if isinstance(one, dict) else one
            for one in _listed(node.get("author") or node.get("creator"))
        )
        author = person_names(name for name in people if isinstance(name, str))
        published, edited = (_text(node, key) for key in ("datePublished", "dateModified"))
        date = date_if_clear(published or edited)
        title = _text(node, "headline") or _text(node, "name") if is_work(node) else None
        found = found.completed_by(Metadata(title, author, date, bool(date and not published)))
    return found


def _title(tree: HtmlElement) -> str | None:
    """The main heading, if `<title>` only adds the site's name to it."""
    title = " ".join((tree.findtext(".//title") or "").split())
    headings = (
        " ".join(h1.text_content().split()) for h1 in tree.iter("h1") if h1.find("a") is None
    )
    return next((one for one in headings if len(one) > 10 and title.startswith(one)), title) or None


def _first(tags: Tags, keys: tuple[str, ...]) -> str | None:
    return next((tags[key][0] for key in keys if key in tags), None)


def _names(tags: Tags, keys: tuple[str, ...]) -> str | None:
    return next(filter(None, (person_names(tags[key]) for key in keys if key in tags)), None)


def _date(tags: Tags, keys: tuple[str, ...]) -> str | None:
    return next(filter(None, (date_if_clear(tags[key][0]) for key in keys if key in tags)), None)


def _text(node: Node, key: str) -> str | None:
    return value if isinstance(value := node.get(key), str) else None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
