"""When two URLs name one page. The index files places under these keys: see its format."""

import functools
import re
import unicodedata
from urllib.parse import unquote

_PARTS = re.compile(r"(?:https?:)?(?://)?(?:[^/?#]*@)?([^/?#]*)([^?#]*)\??([^#]*)(.*)", re.I | re.S)
_OTHER_SCHEME = re.compile(r"(?!https?:)[a-z][a-z0-9+-]*:(?!\d+([/?#]|$))", re.I)
_USUAL_PORT = re.compile(r"\.?(:80|:443)?$")
_TRACKING = re.compile(r"(utm_\w+|fbclid|gclid|yclid|ysclid)=.*|", re.I)


@functools.lru_cache(1024)
def url_key(url: str) -> str:
    """The URL as a browser shows it: without scheme and `www.`, and with its letters decoded.

    A last slash, an anchor, tracking parameters and the order of parameters make no difference.
    """
    url = url.strip()
    if _OTHER_SCHEME.match(url) or not (parts := _PARTS.fullmatch(url)):
        return url
    host, path, query, anchor = parts.groups()
    key = _shown_host(host) + _decoded(path).rstrip("/")
    if pairs := sorted({_decoded(p) for p in query.split("&") if not _TRACKING.fullmatch(p)}):
        key += "?" + "&".join(pairs)
    # In an application of one page, such an anchor is the address.
    return key + _decoded(anchor) if anchor.startswith(("#/", "#!")) else key


def lies_under(url: str, prefix: str) -> bool:
    """Whether the URL is this page, or is in this folder or site, in any letter case."""
    url, prefix = url_key(url).casefold(), url_key(prefix.strip().rstrip("/*")).casefold()
    following = url[len(prefix) : len(prefix) + 1]
    return bool(prefix) and url.startswith(prefix) and following in "/?#:&"


def _shown_host(host: str) -> str:
    host = _USUAL_PORT.sub("", _decoded(host).lower(), count=1).removeprefix("www.")
    name, colon, port = host.partition(":")
    return ".".join(map(_shown_label, name.split("."))) + colon + port if "xn--" in host else host


def _shown_label(label: str) -> str:
    try:
        return label[4:].encode("ascii").decode("punycode") if label.startswith("xn--") else label
    except UnicodeError:
        return label


def _decoded(part: str) -> str:
    # Escapes that are not UTF-8 stay distinct.
    return unicodedata.normalize("NFC", unquote(part, errors="backslashreplace"))
