"""Where things go in the two pictures: a topic's community, and the index's growth."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from crawler.topics.review import Picture, Site

_MOST_SITES = 50
_ROW, _HALF_WIDTH, _LEAST_HALF_HEIGHT = 24, 170, 130
_ARROW_GAP = 11
_DAYS = 30


@dataclass(frozen=True, slots=True)
class Node:
    site: Site
    x: float
    y: float


@dataclass(frozen=True, slots=True)
class Community:
    """The origin is at the centre."""

    nodes: list[Node]
    links: list[tuple[str, bool]]
    """An SVG path, and whether both its ends are in the community."""
    half_height: float


@dataclass(frozen=True, slots=True)
class Day:
    day: str
    added: int
    total: int


def community(picture: Picture) -> Community:
    """The leading sites around an oval, a row each, so that no two names overlap."""
    sites = sorted(picture.sites, key=lambda site: (not site.in_community, not site.seed))
    sites = sites[:_MOST_SITES]
    rows = math.ceil(len(sites) / 2)
    half_height = max(rows * _ROW / 2, _LEAST_HALF_HEIGHT if rows > 1 else _ROW)
    nodes = {}
    for at, site in enumerate(sites):
        level = (2 * (at // 2) + 1) / rows - 1
        across = (1 if at % 2 else -1) * _HALF_WIDTH * math.sqrt(1 - 0.9 * level**2)
        nodes[site.site] = Node(site, round(across, 1), round(level * half_height, 1))
    ends = [(nodes[a], nodes[b]) for a, b in picture.links if a in nodes and b in nodes and a != b]
    links = [(_arc(a, b), a.site.in_community and b.site.in_community) for a, b in ends]
    return Community(list(nodes.values()), sorted(links, key=lambda link: link[1]), half_height)


def growth(added_by_day: Mapping[str, int], today: date) -> list[Day]:
    days = [(today - timedelta(back)).isoformat() for back in reversed(range(_DAYS))]
    total, found = sum(count for day, count in added_by_day.items() if day < days[0]), []
    for day in days:
        total += added_by_day.get(day, 0)
        found.append(Day(day, added_by_day.get(day, 0), total))
    return found


def _arc(source: Node, target: Node) -> str:
    """Bent towards the centre, and ending short of the target to leave room for the arrow."""
    x, y = (source.x + target.x) * 0.2, (source.y + target.y) * 0.35
    short = _ARROW_GAP / max(math.hypot(x - target.x, y - target.y), 1)
    end_x, end_y = target.x + (x - target.x) * short, target.y + (y - target.y) * short
    return f"M{source.x} {source.y}Q{x:.1f} {y:.1f} {end_x:.1f} {end_y:.1f}"
