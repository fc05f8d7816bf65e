"""Links to a site's tools rather than its texts: edit, history, diff, sign-in and the like.

A link that is surely a tool is dropped. One that only may be waits behind everything else.
"""

import re
from urllib.parse import unquote

from base.urls import is_document

_SIGN_IN = "log-?_?in|log-?_?out|sign-?_?in|sign-?_?up|register|lost-?password|resendpwd"
_ON_A_PAGE = (
    r"edit|editor|history|info|diff|compare|revisions?|versions?|recall|revert|raw|source|blame"
    r"|backlinks?|print|printable|export\w*|delete|move|rename|watch|subscribe|purge|upload"
    r"|recent|reply|talk|discuss(?:ion)?|comments?|trackback|feed|embed"
)
_COMMANDS = r"action|do|act|op|mode|cmd|task|view|viewer|a"
_WIKI_SPECIAL = r"(?:special|служебная|спеціальна|特殊|spezial|spécial)(?::|%3a)"
_WIKI_INDEXES = r"allpages|categories|prefixindex|все_страницы|категории|所有页面"

_SURELY = re.compile(
    # A command beside the name of the page that it works on.
    rf"\?.+&(?:{_COMMANDS})=(?:{_ON_A_PAGE})(?:&|$)|\?(?:{_COMMANDS})=(?:{_ON_A_PAGE})&"
    rf"|[?&](?:{_COMMANDS})=(?:{_SIGN_IN}|edit|diff|revisions)(?:&|$)"
    r"|[?&](?:oldid|diff|replytocom|printable|veaction|redlink|curid|rest_route|difftype)="
    r"|[?&](?:rev|revision)=\d|[?&](?:share=\w+|feed=comments-\w+|feed=\w+&p=\d+|redirect=no)(?:&|$)"
    rf"|[/=]{_WIKI_SPECIAL}(?!{_WIKI_INDEXES})"
    r"|/(?:wp-login\.php|wp-admin/|wp-json\b|xmlrpc\.php|api\.php|comments/feed\b|comment/reply/)"
    rf"|/(?:users?|accounts?|auth)/(?:{_SIGN_IN}|password)\b|/(?:{_SIGN_IN})(?:\.\w+|/)?\?",
    re.I,
).search
_PERHAPS = re.compile(
    rf"[?&](?:{_COMMANDS})=(?:{_ON_A_PAGE}|index|media)(?:&|$)|[?&](?:idx|version)=|[/=]{_WIKI_SPECIAL}"
    rf"|/_?(?:{_SIGN_IN}|edit|diff|revisions|print|trackback)(?:\.\w+|/|$)"
    r"|/comment-page-\d|[?&]cpage=",
    re.I,
).search
_OF_A_REVISION = re.compile(r"(rev|oldid|diff)=.*|(do|action)=diff").fullmatch
_IS_SIGN_IN = re.compile(rf"[/=:-](?:{_SIGN_IN}|userlogin)\b", re.I).search
_TOOL_WORDS = re.compile(rf"_?(?:{_ON_A_PAGE})", re.I).fullmatch
_SEPARATORS = re.compile(r"[/?&=;]+").split
_COMMAND = re.compile(_COMMANDS, re.I).fullmatch
_NAMES_A_SECTION = ("history", "media", "source", "info", "talk", "discussion", "export", "print")


def is_tool(url: str) -> bool:
    address = url[url.index("/", 8) :]
    found = _SURELY(unquote(address) if "%" in address else address)
    return found is not None and not is_document(url)


def without_revision(url: str) -> str:
    """The page itself, for a wiki's feed, which links to the change that was made to it."""
    path, _, query = url.partition("?")
    kept = [pair for pair in query.split("&") if not _OF_A_REVISION(pair)]
    return f"{path}?{'&'.join(kept)}" if any(kept) else path


def may_be_tool(url: str) -> bool:
    return _PERHAPS(unquote(url[url.index("/", 8) :])) is not None


def is_sign_in(url: str) -> bool:
    return _IS_SIGN_IN(url, url.index("/", 8)) is not None


def ends_in_tool(url: str) -> bool:
    """Whether `tools_of` could have dropped it."""
    last = _SEPARATORS(url.rstrip("/"))[-1]
    return _TOOL_WORDS(last) is not None and last.lower() not in _NAMES_A_SECTION


def tools_of(page: str, urls: list[str]) -> set[str]:
    """Those of a page's links that are its own address plus a word such as `edit`.

    `/faculty/history` may be a text, so such words count only if the page has a plainer tool too.
    """
    own = _parts(page)
    if not own:
        return set()
    longest, found = max(own, key=len), {}
    for url in urls:
        if longest in url and own < (parts := _parts(url)):
            added = [part for part in parts - own if not (_COMMAND(part) or part.isdigit())]
            if len(added) == 1 and _TOOL_WORDS(added[0]):
                found[url] = added[0].lower()
    return set(found) if set(found.values()).difference(_NAMES_A_SECTION) else set()


def _parts(url: str) -> set[str]:
    return set(filter(None, _SEPARATORS(url[url.index("/", 8) :])))
