"""The closed lists of words in which the frontier, the log and the summaries speak."""

from enum import StrEnum

from documents.decoding import storable


class State(StrEnum):
    QUEUED = "queued"
    TAKEN = "taken"
    DONE = "done"
    CUT = "cut"


class Via(StrEnum):
    """How a URL was found."""

    SEED = "seed"
    LINK = "link"
    REDIRECT = "redirect"
    ROBOTS = "robots.txt"
    GUESS = "guess"
    SITEMAP = "sitemap"
    FEED = "feed"
    OAI = "oai-pmh"
    FULL_TEXT = "full_text"
    SPIDER = "spider"
    """An operator's own spider yielded it."""


class Outcome(StrEnum):
    ADDED = "added"
    DUPLICATE = "duplicate"
    REFUSED = "refused"
    FAILED = "failed"
    UNCHANGED = "unchanged"
    FOLLOWED = "followed"
    """A redirect, or a list of URLs."""
    SKIPPED = "skipped"
    """No page was asked for, or none was expected."""


class Reason(StrEnum):
    """The crawler's own reasons. Readers, the judge and the index add theirs."""

    ROBOTS = "robots"
    ROBOTS_UNREACHABLE = "robots_unreachable"
    BLOCKED = "blocked"
    PRIVATE_ADDRESS = "private_address"
    PAUSED = "paused"
    TRAP = "trap"
    WRONG_GUESS = "wrong_guess"
    TOOL_LINK = "tool_link"
    OUT_OF_BOUNDS = "out_of_bounds"
    NO_CONTACT = "no_contact"

    DNS = "dns"
    TLS = "tls"
    TIMEOUT = "timeout"
    CONNECTION = "connection"
    INTERRUPTED = "interrupted"
    SERVER_ERROR = "server_error"
    RATE_LIMITED = "rate_limited"
    FORBIDDEN = "forbidden"
    NOT_FOUND = "not_found"
    BAD_ANSWER = "bad_answer"
    BAD_REDIRECT = "bad_redirect"
    UNREADABLE = "unreadable"
    OAI_ERROR = "oai_error"
    LIST_CUT = "list_cut"

    TOO_LARGE = "too_large"
    NOT_TEXT = "not_text"
    NOINDEX = "noindex"
    SOFT_404 = "soft_404"
    CHALLENGE = "bot_challenge"
    LOGIN_WALL = "login_wall"
    NEEDS_SCRIPTS = "needs_scripts"
    NEEDS_COOKIES = "needs_cookies"
    PARKED = "parked"
    LISTING = "listing"

    REDIRECT = "redirect"
    SENT_AWAY = "sent_away"
    """A temporary redirect to another site."""
    MOVED = "moved"
    URL_LIST = "url_list"


class Ending(StrEnum):
    FINISHED = "finished"
    PAGE_BUDGET = "page_budget"
    TIME_BUDGET = "time_budget"
    BYTE_BUDGET = "byte_budget"
    INTERRUPTED = "interrupted"
    ALREADY_RUNNING = "already_running"
    ERROR = "error"
    DIED = "died"


class FetchError(Exception):
    """A URL gave no answer, or was not asked for."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = clipped(detail)

    def __str__(self) -> str:
        return self.detail


def clipped(text: str, longest: int = 500) -> str:
    """A stranger's text as SQL can hold it, and short."""
    return storable(text[:longest])
