"""What a robots.txt means. Protego matches rules; this gives it the ones that RFC 9309 means."""

import codecs
import functools
import re
from collections.abc import Callable, Iterable
from urllib.parse import quote, unquote_to_bytes

from protego import Protego

from crawler.outcomes import clipped

PRODUCT_TOKEN = "gont"
LARGEST_BYTES = 1 << 20
LONGEST_DELAY = 7 * 86400

_LINE = re.compile(r"(user agent|crawl delay|request rate|[a-z-]+)\s*[:\s]\s*(.*)", re.I)
_AGENT = re.compile(r"user[- ]?agent")
_RULE = re.compile(r"allow|dis+al+[oa]w|diasllow")
_PACE = re.compile(r"crawl[- ]delay|request[- ]rate")
_HIGH_ESCAPES = re.compile(r"(?:%[89a-fA-F][0-9a-fA-F])+")
_is_plain_rule = re.compile(r"/[\w/.-]*(?<!/index\.html)", re.ASCII).fullmatch
_is_plain_url = re.compile(r"https?://[\w.:-]+/[\w/.-]*(\?[\w/.=&%+,-]*)?", re.ASCII).fullmatch
_STRAY_BYTE = re.compile(r"[\udc80-\udcff]")
# Bytes that are not UTF-8 do not say what they are, so a rule stands for each of these readings.
_LEGACY_ENCODINGS = ("cp1251", "koi8-r", "gb18030", "cp1252")

Directive = tuple[str, str]
"""A field in lower case, and its value."""


class Robots:
    def __init__(self, body: bytes, token: str = PRODUCT_TOKEN) -> None:
        self.body = body
        directives, self.sitemaps = _group_for(_decode(body), token.lower())
        self._directives = directives
        self._rules = _matcher(line for line in directives if _RULE.fullmatch(line[0]))
        paces = {line for line in directives if _PACE.fullmatch(line[0])}
        self.delay: float = min(max(map(_seconds, paces), default=0), LONGEST_DELAY)
        """Seconds between requests that the site asks for."""

        rules = [(field, value) for field, value in directives if _RULE.fullmatch(field) and value]
        self._forbidden = tuple(value for field, value in rules if field != "allow")
        self._has_only_prefixes = all(f != "allow" and _is_plain_rule(value) for f, value in rules)

    def __reduce__(self) -> tuple[Callable[[bytes], "Robots"], tuple[bytes]]:
        """A worker is sent the rules with every page, and parses them once."""
        return parse_robots, (self.body,)

    def allows(self, url: str) -> bool:
        if not self._forbidden:
            return True
        # Every link of every page is asked about, and most files and links are plain.
        if self._has_only_prefixes and _is_plain_url(url):
            address = url[url.index("/", 8) :]
            return address == "/robots.txt" or not address.startswith(self._forbidden)
        return self._rules.can_fetch(_keep_bytes_apart(url), PRODUCT_TOKEN)

    def deciding_rule(self, url: str) -> str | None:
        """The line that forbids the URL, if one does. Slow: for explaining, not for crawling."""
        if self.allows(url):
            return None
        rules = (line for line in self._directives if _RULE.fullmatch(line[0]))
        spelt = _keep_bytes_apart(url)
        against = [rule for rule in rules if not _matcher([rule]).can_fetch(spelt, PRODUCT_TOKEN)]
        return _spell(max(against, key=lambda rule: len(rule[1])))

    def lines(self) -> list[str]:
        """Those that apply to us."""
        return [_spell(directive) for directive in self._directives]


@functools.lru_cache(256)
def parse_robots(body: bytes) -> Robots:
    return Robots(body)


def _spell(directive: Directive) -> str:
    return clipped(f"{directive[0].capitalize()}: {directive[1]}")


def _matcher(rules: Iterable[Directive]) -> Protego:
    lines = [f"{field}: {spelling}" for field, value in rules for spelling in _spellings(value)]
    return Protego.parse("\n".join(["user-agent: *", *lines]))


def _seconds(pace: Directive) -> float:
    value = re.sub(r"^([\d.]+) *s[a-z]*$", r"\1", pace[1][:40].replace(",", ".").lower())
    parsed = Protego.parse(f"user-agent: *\n{pace[0]}: {re.sub(' */ *', '/', value)}")
    rate = parsed.request_rate(PRODUCT_TOKEN)
    return rate.seconds / rate.requests if rate else parsed.crawl_delay(PRODUCT_TOKEN) or 0


def _decode(body: bytes) -> str:
    if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return body.decode("utf-16", "replace")
    if len(body) >= LARGEST_BYTES:
        # Half a rule would match more than the whole one.
        body = body[: max(body.rfind(b"\n"), body.rfind(b"\r"), 0)]
    return re.sub(rb"^\xef(\xbb\xbf?)?", b"", body).decode("utf-8", "surrogateescape")


def _group_for(text: str, token: str) -> tuple[list[Directive], list[str]]:
    """The directives of the groups that name the token, or else of those for `*`; and sitemaps."""
    groups: dict[str, list[Directive]] = {}
    sitemaps = []
    ruled: set[str] = set()
    paced: set[str] = set()
    previous = ""
    for line in re.split(r"[\r\n]+", text):
        if not (found := _LINE.match(line.partition("#")[0].strip(" \t\xa0") + " ")):
            continue
        field, value = found[1].lower(), found[2].strip(" \t")
        if _AGENT.fullmatch(field):
            # Only a rule ends the list of names. A delay is meant for the names just above it.
            ruled = set() if _RULE.fullmatch(previous) else ruled
            paced = paced if _AGENT.fullmatch(previous) else set()
            for name in _names(value) & {token, "*"}:
                groups.setdefault(name, [])
                ruled.add(name)
                paced.add(name)
            previous = field
        elif _RULE.fullmatch(field):
            for name in ruled:
                groups[name].append((field, value))
            previous = field
        elif _PACE.fullmatch(field):
            for name in paced:
                groups[name].append((field, value))
            previous = previous if _RULE.fullmatch(previous) else field
        elif field in ("sitemap", "sitemaps", "site-map"):
            sitemaps.append(value)
    return groups.get(token, groups.get("*", [])), sitemaps


def _names(value: str) -> set[str]:
    """`Gont/1.0` names `gont`."""
    names = (re.match(r"\*(?!\S)|[a-z_-]+", part.strip()) for part in value.lower().split(","))
    return {name[0] for name in names if name}


def _spellings(pattern: str) -> set[str]:
    """A path outside ASCII is linked to in UTF-8 or in the site's old encoding: cover both."""
    if pattern.isascii():
        return {_keep_bytes_apart(pattern)}
    raw = pattern.encode("utf-8", "surrogateescape")
    forms = {raw}
    for encoding in _LEGACY_ENCODINGS:
        try:
            legacy = _STRAY_BYTE.search(pattern)
            forms.add(raw.decode(encoding).encode() if legacy else pattern.encode(encoding))
        except UnicodeError:
            continue
    return {_keep_bytes_apart(quote(form, safe=bytes(range(33, 127)))) for form in forms}


def _keep_bytes_apart(text: str) -> str:
    """Protego reads all bytes that are not UTF-8 as one letter: give each byte its own instead."""
    return _HIGH_ESCAPES.sub(lambda run: quote(unquote_to_bytes(run[0]).decode("latin-1")), text)
