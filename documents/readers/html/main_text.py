"""Which paragraphs of a crawled page are its own text, and which are the site's furniture?

Trafilatura decides, but its cost grows with the tree, so it is shown an outline of the page: the
boxes that hold text, with their ids and classes, and the first lines of each. Long prose that it
leaves out is then put back, because lost text is a missed source.
"""

import re
import warnings
from dataclasses import dataclass
from itertools import groupby

from lxml import etree
from lxml.html import HtmlElement, HTMLParser

from documents.readers.html.blocks import Block

# Trafilatura's downloader, which we never use, warns of a missing SOCKS library.
with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "SOCKS support")
    from trafilatura import bare_extraction
    from trafilatura.settings import Extractor

_MOSTLY_LINKS = 0.6
_PROSE = 120
"""Characters outside links that make a paragraph prose."""
_SHORTEST_RUN = 60
"""Characters; anything shorter is kept only between or just before longer text."""
_RESCUED = 500
"""Characters of prose in one box that are kept whatever trafilatura thinks."""
_SLIVER = 0.25
"""Kept text that is less than this share of what is left out is doubted."""
_SAMPLE = 400

_BOXES = frozenset({"article", "aside", "div", "footer", "main", "nav", "section", "td"})
_FURNITURE_TAGS = frozenset({"button", "dialog", "footer", "nav", "noscript"})
_FURNITURE = re.compile(
    "comment(?!ar)|disqus|footer|cookie|consent|related|teaser|sidebar|widget|modal|popup",
    re.IGNORECASE,
).search
_UNFIT_FOR_XML = re.compile("[\0-\x1f\ufffe\uffff]")
_LABEL = re.compile(r"§(\d+)§")
_OPTIONS = Extractor(output_format="txt", fast=True, recall=True, comments=False)
_PARSER = HTMLParser()
_PARSER.set_element_class_lookup(etree.ElementDefaultClassLookup(element=HtmlElement))


@dataclass(slots=True)
class _Run:
    """Neighbouring paragraphs in one box."""

    box: HtmlElement
    blocks: list[Block]
    size: int
    prose: int


def main_blocks(blocks: list[Block]) -> list[Block]:
    runs = _runs([block for block in blocks if not _is_menu(block)])
    judged = [at for at, run in enumerate(runs) if run.size >= _SHORTEST_RUN]
    kept = _chosen_by_trafilatura(runs, judged)
    kept |= _rescued(runs, kept)
    kept |= _overlooked(runs, judged, kept)
    if not kept:
        return [block for run in runs for block in run.blocks]
    kept |= _headings_and_cells(runs, judged, kept)
    return [block for at, run in enumerate(runs) if at in kept for block in run.blocks]


def _is_menu(block: Block) -> bool:
    linked = block.link_size > _MOSTLY_LINKS * block.size and block.size - block.link_size < _PROSE
    return linked or block.owner.tag in ("button", "noscript")


def _runs(blocks: list[Block]) -> list[_Run]:
    runs = []
    for box, group in groupby(blocks, _box):
        members = list(group)
        sizes = [block.size - block.link_size for block in members]
        runs.append(_Run(box, members, sum(sizes), sum(size for size in sizes if size >= _PROSE)))
    return runs


def _box(block: Block) -> HtmlElement:
    """The nearest element around a paragraph that has a part in the page's layout."""
    element = block.owner
    while (parent := element.getparent()) is not None:
        is_plain = element.tag in ("div", "td") and not (element.get("class") or element.get("id"))
        if element.tag in _BOXES and not is_plain:
            break
        element = parent
    return element


def _chosen_by_trafilatura(runs: list[_Run], judged: list[int]) -> set[int]:
    page = _PARSER.makeelement("html")
    body = etree.SubElement(page, "body")
    copies: dict[HtmlElement, HtmlElement] = {}
    for at in judged:
        parent = body
        for element in reversed([runs[at].box, *runs[at].box.iterancestors(*_BOXES)]):
            if element not in copies:
                names = {
                    key: _UNFIT_FOR_XML.sub(" ", value)
                    for key in ("id", "class", "role", "itemprop")
                    if (value := element.get(key))
                }
                tag = element.tag if element.tag in _BOXES and element.tag != "td" else "div"
                copies[element] = (
                    etree.SubElement(parent, tag, names) if names or tag != "div" else parent
                )
            parent = copies[element]
        for block in sorted(runs[at].blocks, key=lambda block: -block.size)[:3]:
            text = "".join(piece for piece in block.pieces if isinstance(piece, str)).strip()
            etree.SubElement(parent, "p").text = f"§{at}§ {_UNFIT_FOR_XML.sub(' ', text[:_SAMPLE])}"
    found = bare_extraction(page, options=_OPTIONS) if judged else None
    if found is None or isinstance(found, dict):
        return set()
    return {int(label) for label in _LABEL.findall("".join(found.body.itertext()))} & set(judged)


def _rescued(runs: list[_Run], kept: set[int]) -> set[int]:
    """Prose in a second article, in a twin of a kept box, or in any box that is not furniture."""
    kept_boxes = _boxes_around(runs, kept)
    twins = {_kind(runs[at].box) for at in kept if runs[at].prose}
    left: dict[tuple[object, ...], list[int]] = {}
    for at, run in enumerate(runs):
        if run.prose and at not in kept and not _is_in_furniture(run, kept_boxes):
            left.setdefault(_kind(run.box), []).append(at)
    return {
        at
        for kind, places in left.items()
        if kind in twins or max(runs[at].prose for at in places) >= _RESCUED
        for at in places
    }


def _overlooked(runs: list[_Run], judged: list[int], kept: set[int]) -> set[int]:
    """If the choice is a sliver of the page, it was a banner, or the text lies in many cards."""
    chosen = sum(runs[at].size for at in kept)
    left = [at for at in judged if at not in kept]
    if chosen > _SLIVER * sum(runs[at].size for at in left):
        return set()
    kept_boxes = _boxes_around(runs, kept)
    return {at for at in left if not _is_in_furniture(runs[at], kept_boxes)}


def _boxes_around(runs: list[_Run], kept: set[int]) -> set[HtmlElement]:
    return {around for at in kept for around in (runs[at].box, *runs[at].box.iterancestors())}


def _is_in_furniture(run: _Run, kept_boxes: set[HtmlElement]) -> bool:
    """A box that also holds kept text is no furniture, whatever it is called."""
    return any(
        box.tag in _FURNITURE_TAGS or _FURNITURE(box.get("class", "") + box.get("id", ""))
        for box in (run.box, *run.box.iterancestors())
        if box not in kept_boxes
    )


def _kind(box: HtmlElement) -> tuple[object, ...]:
    return box.tag, box.get("class")


def _headings_and_cells(runs: list[_Run], judged: list[int], kept: set[int]) -> set[int]:
    """Short runs between two kept ones, or in a box like theirs, and the heading above them."""
    short: set[int] = set()
    for before, after in zip([-1, *judged], [*judged, len(runs)], strict=True):
        between = range(before + 1, after)
        if before in kept and after in kept:
            short.update(between)
            continue
        kinds = {_kind(runs[at].box) for at in (before, after) if at in kept}
        short.update(at for at in between if _kind(runs[at].box) in kinds)
        if after in kept:
            short.update(at for at in between if any(b.owner.tag == "h1" for b in runs[at].blocks))
    return short
