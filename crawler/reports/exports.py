"""The review queue for a spreadsheet, and the site graph for Gephi, yEd or networkx."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from base.csv_files import csv_file
from crawler.topics.review import Picture, Site

_COLUMNS = (
    *("url", "score", "content_score", "status", "reason", "in_community", "seed", "keywords"),
    *("pages", "titles", "in_links", "linked_from", "trouble"),
    *("fetched", "added", "added_characters", "matched_checks"),
)
_ATTRIBUTES = {
    **dict.fromkeys(("url", "status", "reason"), "string"),
    **dict.fromkeys(("seed", "in_community"), "boolean"),
    **dict.fromkeys(("in_links", "added", "added_characters", "matched_checks"), "long"),
    **dict.fromkeys(("score", "content_score"), "double"),
}


def sites_csv(sites: Iterable[Site]) -> bytes:
    return csv_file(_COLUMNS, map(_cells, sites))


def _cells(site: Site) -> list[str]:
    lists = {
        "keywords": ", ".join(site.keywords),
        "pages": " ".join(page.url for page in site.pages),
        "titles": " | ".join(page.title for page in site.pages),
        "linked_from": " ".join(site.linked_from),
    }
    return [lists[name] if name in lists else _spelt(getattr(site, name)) for name in _COLUMNS]


def graphml(picture: Picture) -> bytes:
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for name, kind in _ATTRIBUTES.items():
        SubElement(root, "key", {"id": name, "for": "node", "attr.name": name, "attr.type": kind})
    graph = SubElement(root, "graph", edgedefault="directed")
    for site in picture.sites:
        node = SubElement(graph, "node", id=site.site)
        for name in _ATTRIBUTES:
            if (value := getattr(site, name)) is not None:
                SubElement(node, "data", key=name).text = _spelt(value)
    for source, target in picture.links:
        SubElement(graph, "edge", source=source, target=target)
    indent(root)
    written: bytes = tostring(root, "utf-8", xml_declaration=True)
    return written + b"\n"


def _spelt(value: object) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
