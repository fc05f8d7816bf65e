"""The part of a site that is crawled: all of it, some folders, or what patterns let through."""

import re
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from sqlalchemy import Connection, select

from base.urls import host_of
from crawler.outcomes import Via
from database.tables.topics import is_active, seed_urls, topic_sites

WHOLE_SITE = "/"
KEPT_SECONDS = 2
"""A running crawl sees a curator's change this soon."""
_EXEMPT = (Via.SEED, Via.ROBOTS, Via.GUESS, Via.FULL_TEXT)
_HOME_FOLDER = re.compile(r"/(?:[\w-]+/)?~[^/?]+").match
_SHARED_HOSTS = {
    host: re.compile(folder).match
    for folder, hosts in {
        r"/(?:site|view|[^/?]+\.\w+|a/[^/?]+)/[^/?]+": "sites.google.com",
        r"/users/[^/?]+": "liveinternet.ru",
        r"/[^/?]+/[^/?]+": "angelfire.com",
        r"/[^/?]+": "github.com gitlab.com medium.com teletype.in blog.csdn.net cnblogs.com "
        "members.tripod.com geocities.ws oocities.org reocities.com",
    }.items()
    for host in hosts.split()
}


def folder_of(url: str) -> str:
    """The folder that a curator means by a URL. A last part without an ending is a folder too."""
    path = _address(url).partition("?")[0]
    folder, _, leaf = path.rpartition("/")
    is_file = not leaf or (re.search(r"\.\w{2,5}$", leaf) and not leaf.startswith("~"))
    return f"{folder}/" if is_file else f"{path}/"


def automatic_folder(url: str) -> str:
    """One person's folder, where the URL is on a host that many share."""
    match = _SHARED_HOSTS.get(host_of(url).removeprefix("www."), _HOME_FOLDER)
    return f"{found[0]}/" if (found := match(_address(url))) else WHOLE_SITE


def start_of(url: str) -> str:
    """The front page of what is crawled if the URL's site is accepted."""
    parts = url.partition("?")[0].split("/")
    return "/".join(parts[: 2 + automatic_folder(url).count("/")]) + "/"


def matches(pattern: str, address: str) -> bool:
    """`*` is any text, and a final `$` is the end. Without a first `/`, it matches anywhere."""
    first, *others = (pattern if pattern.startswith("/") else f"*{pattern}").split("*")
    if not others:
        return address == first[:-1] if first.endswith("$") else address.startswith(first)
    at = len(first) if address.startswith(first) else -1
    for piece in others[:-1]:
        if at < 0 or (at := address.find(piece, at)) < 0:
            return False
        at += len(piece)
    last = others[-1]
    return at >= 0 and (
        address[at:].endswith(last[:-1]) if last[-1:] == "$" else last in address[at:]
    )


@dataclass(frozen=True, slots=True)
class Bounds:
    """What one topic wants of a site."""

    folders: tuple[str, ...] = (WHOLE_SITE,)
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()

    def holds(self, url: str) -> bool:
        address = _address(url)
        if any(matches(pattern, address) for pattern in self.exclude):
            return False
        if any(matches(pattern, address) for pattern in self.include):
            return True
        if WHOLE_SITE in self.folders:
            return not self.include
        return (address.partition("?")[0] + "/").startswith(self.folders)


class SiteBounds:
    """What any of a site's topics wants of it."""

    def __init__(self, by_topic: Sequence[Bounds]) -> None:
        self._by_topic = by_topic
        self.is_whole = not by_topic or Bounds() in by_topic

    def holds(self, url: str, via: str = Via.LINK, is_list: bool = False) -> bool:
        """Seeds, lists of URLs and the files of landing pages may lie anywhere."""
        if self.is_whole or is_list or via in _EXEMPT:
            return True
        return any(bounds.holds(url) for bounds in self._by_topic)


def site_bounds(connection: Connection, site: int) -> SiteBounds:
    return SiteBounds(list(bounds_by_topic(connection, site).values()))


def recent_bounds(connection: Connection, site: int) -> SiteBounds:
    """Kept for a moment on the connection, as a crawl asks for every page."""
    now = time.monotonic()
    if connection.info.get("bounds_until", 0) < now:
        connection.info.update(bounds={}, bounds_until=now + KEPT_SECONDS)
    known: dict[int, SiteBounds] = connection.info["bounds"]
    if site not in known:
        known[site] = site_bounds(connection, site)
    return known[site]


def bounds_by_topic(connection: Connection, site: int) -> dict[int, Bounds]:
    accepting = select(topic_sites).filter_by(site=site, status="accepted")
    accepting = accepting.where(is_active(topic_sites.c.topic))
    members, folders = connection.execute(accepting).all(), defaultdict(set)
    for seed in connection.execute(select(seed_urls).filter_by(site=site)):
        folders[seed.topic].add(seed.folder or automatic_folder(seed.url))
    found = {}
    for member in members:
        named = folders[member.topic] or {automatic_folder(member.url)}
        narrowed = (WHOLE_SITE,) if WHOLE_SITE in named else tuple(sorted(named))
        found[member.topic] = Bounds(narrowed, *map(tuple, (member.include, member.exclude)))
    return found


def _address(url: str) -> str:
    """The path and the query, as a person would type them."""
    return unquote(url[url.index("/", 8) :])
