"""One spelling for each URL, and the site and the shape that it belongs to."""

import re
from urllib.parse import unquote, urljoin

from xxhash import xxh3_64_intdigest
from yarl import URL

from base.errors import GontError

LONGEST_URL = 2000

_HOST = re.compile(r"(?=.{1,253}$)[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*|[0-9a-f.]*:[0-9a-f:.]+")
_ESCAPED_HOST = re.compile(r"https?://(?:[\w.-]*+%[89a-f][0-9a-f])++[\w.-]*+(?=[:/?]|$)", re.I)
_ROOTED = re.compile(r"/(?![\t\r\n]*/)").match
_PLAIN = re.compile(
    r"https?://[a-z0-9-]{1,40}(?:\.[a-z0-9-]{1,40}){0,4}(?::[1-5]?[1-9]\d{3})?"
    r"/[\w~/.,=&+-]*(?:\?[\w~/.,=&+-]+)?",
    re.ASCII,
).fullmatch
_SESSION_IN_PATH = re.compile(r";(jsessionid|phpsessid|sid)=[^/?]*|/\(S\(\w{24}\)\)", re.I)
# Short names such as `sid` also number articles, so they count only with a token for a value.
_SESSION = re.compile(
    r"(phpsessid|jsessionid|aspsessionid\w*|oscsid|zenid|cfid|cftoken)=.*"
    r"|(sid|sess|sessid|session_?id)=(?=.*[a-z])(?=.*\d)[\w-]{16,}",
    re.I,
)
_TOKEN = re.compile(r"(?<=[=/])(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{8,}(?=$|[&/?;])", re.I)
_TRACKING = re.compile(r"(utm_\w+|fbclid|gclid|yclid|ysclid|_openstat)=.*|", re.I)
_ESCAPED_AGAIN = re.compile(r"&(amp(;|%3B))+", re.I)
_VARIABLE = re.compile(r".*\d.*|.{33,}")
_EXTENSION = re.compile(r"\.[a-z]{2,5}$")
_DISPATCH = re.compile(r"(act|action|do|mod|module|option|r|route|task|view)=[a-z_/]{1,30}", re.I)
_DOCUMENT = re.compile(r"\.(pdf|docx?|rtf|odt|pptx?|epub|fb2|djvu?|zip|rar|7z)($|[?&])", re.I)
_SIGNED = re.compile(
    r"[?&](x-(amz|goog|oss)-(signature|expires)|signature|expires|sig|key-pair-id|hmac|hdnts"
    r"|temp_url_sig|(authentication|access|auth|download)[-_]?token|auth_key)=|[?&]token=[^&]{16}",
    re.I,
)
_NOT_TEXT_ENDINGS = (
    "jpg jpeg png gif webp avif svg ico bmp tif tiff psd css js woff woff2 ttf eot mp3 mp4 mpg m4a "
    "m4v mpeg avi mov mkv webm flv wmv wav ogg flac swf exe msi dmg apk deb rpm iso torrent "
    "tar tgz bz2 xz xls xlsx"
)
_NOT_TEXT = frozenset(_NOT_TEXT_ENDINGS.split())


def absolute_url(reference: str, base: str | None = None) -> str | None:
    """The ASCII http(s) URL that a reference means, without fragment and password, or None."""
    path, mark, query = reference.strip().partition("#")[0].partition("?")
    url = path.replace("\\", "/") + mark + query
    if base is not None and not url.startswith(("http://", "https://")):
        try:
            # yarl's own join decodes the escapes in the base's folders.
            url = origin_of(base) + url if _ROOTED(url) else urljoin(base, url)
        except ValueError:
            return None
    return url if is_plain(url) else respelt(url)


def verbatim_url(reference: str, base: str) -> str | None:
    """Like `absolute_url`, but the path and the query keep their escapes, which may be signed."""
    if (url := absolute_url(reference, base)) is None:
        return None
    path, mark, query = reference.partition("#")[0].partition("?")
    address = urljoin(base, path.replace("\\", "/")).split("/", 3)[3:]
    spelt = f"{origin_of(url)}/{''.join(address)}{mark}{query}"
    return spelt if path and len(spelt) <= LONGEST_URL and absolute_url(spelt) == url else url


def is_plain(url: str) -> bool:
    """Most links are spelt as `respelt` would spell them, which is ten times quicker to see."""
    return len(url) <= LONGEST_URL and "/." not in url and _PLAIN(url) is not None


def respelt(absolute: str) -> str | None:
    try:
        url = URL(_with_plain_host(absolute))
        host = (url.raw_host or "").lower().removesuffix(".")
        if url.scheme not in ("http", "https") or not _HOST.fullmatch(host) or not url.port:
            return None
        port = "" if url.is_default_port() else f":{url.port}"
    except (ValueError, IndexError):
        return None
    host = f"[{host}]" if ":" in host else host
    spelt = f"{url.scheme}://{host}{port}{url.raw_path_qs}"
    return spelt if len(spelt) <= LONGEST_URL else None


def _with_plain_host(url: str) -> str:
    """A host such as `пример.рф` may come with its letters escaped, as a path would."""
    found = _ESCAPED_HOST.match(url)
    return url if found is None else unquote(found[0]) + url[found.end() :]


def typed_url(typed: str) -> str:
    """The URL that a person means, who may have left out the scheme."""
    typed = typed.strip()
    has_scheme = re.match(r"[a-z][a-z0-9+-]*:(?!\d+(/|$))", typed, re.I)
    url = absolute_url(typed if has_scheme else f"http://{typed.removeprefix('//')}")
    if url is None:
        raise GontError("bad_url", f"{typed!r} is not a web address like https://example.org/.")
    return tidy(url)[0]


def tidy(url: str) -> tuple[str, str | None]:
    """The URL without what differs between visitors, and the name of the trap that this defuses."""
    if "?" not in url and ";" not in url and "(" not in url:
        return url, None
    path, _, query = url.partition("?")
    path, sessions = _SESSION_IN_PATH.subn("", path)
    query, escapes = _ESCAPED_AGAIN.subn("&", query)
    given = [pair for pair in query.split("&") if not _TRACKING.fullmatch(pair)]
    kept = [pair for pair in given if not _SESSION.fullmatch(pair)]
    trap = "session ids" if sessions or kept != given else "re-escaped &amp;" if escapes else None
    path += "/" if path.count("/") == 2 else ""
    return f"{path}?{'&'.join(kept)}" if kept else path, trap


def without_tokens(url: str) -> str:
    """Without the values that look random: they may name a session, but may name a document."""
    return _TOKEN.sub("", url)


def origin_of(url: str) -> str:
    return url[: url.index("/", 8)]


def site_of(url: str) -> str:
    """The host without `www.`, with its port if that is not the default."""
    return url.split("/", 3)[2].removeprefix("www.")


def host_of(url: str) -> str:
    return re.sub(r":\d+$", "", url.split("/", 3)[2]).strip("[]")


def url_id(url: str) -> int:
    """Equal for tidy URLs that differ only in scheme, `www.`, or parameters' order and repeats."""
    path, _, query = url.partition("://")[2].removeprefix("www.").partition("?")
    query = "&".join(sorted(set(query.split("&")))) if "&" in query else query
    return hash_id(f"{path}?{query}")


def hash_id(text: str) -> int:
    return xxh3_64_intdigest(text.encode("utf-8", "replace")) >> 1


def shape_of(url: str) -> str:
    """A pattern shared by the URLs that one template of a site is likely to have made."""
    path, _, query = url.split("/", 3)[3].partition("?")
    *folders, leaf = path.rstrip("/").split("/")
    parts = ["*" if _VARIABLE.fullmatch(folder) else folder for folder in folders[:2]]
    if len(folders) > 2:
        parts.append("**")
    elif query and not _VARIABLE.fullmatch(leaf):
        parts.append(leaf)
    else:
        extension = _EXTENSION.search(leaf[-6:])
        parts.append("*" + (extension[0] if extension else ""))
    shape = "/" + "/".join(parts)
    if not query:
        return shape
    pairs = set(query.split("&"))
    named = sorted(pair for pair in pairs if _DISPATCH.fullmatch(pair))[:2]
    keys = {pair.partition("=")[0] for pair in pairs.difference(named)}
    # Combinations of parameters share one shape, or ten facets would make a thousand.
    if len(keys) == 1 and not _VARIABLE.fullmatch(key := keys.pop()):
        named.append(f"{key}=*")
    elif len(pairs) > len(named):
        named.append("id=*&*" if "id" in keys else "*")
    return f"{shape}?{'&'.join(named)}"[:200]


def is_document(url: str) -> bool:
    return _DOCUMENT.search(url, url.index("/", 8)) is not None


def may_be_text(url: str) -> bool:
    path = url.partition("?")[0].lower()
    return path.rpartition(".")[2] not in _NOT_TEXT and not path.endswith(".tar.gz")


def is_signed(url: str) -> bool:
    """Whether it carries a signature or a token that expires."""
    return _SIGNED.search(url) is not None
