"""What came of one URL, and what each kind of answer means for it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from base.errors import DocumentError
from base.urls import absolute_url, is_document, is_signed, site_of, tidy, url_id
from crawler.frontier.choice import Taken
from crawler.frontier.harvests import is_harvest
from crawler.frontier.priority import Lead, Link, lead_for
from crawler.frontier.queue import NO_VALIDATORS, UrlRow, unpack_metadata
from crawler.frontier.tool_links import is_sign_in
from crawler.manners.answers import MOST_REDIRECTS, Answer
from crawler.outcomes import FetchError, Outcome, Reason, Via
from documents.metadata import Metadata
from indexer.contract import GateOutcome

_OF_THE_SITE = (
    *(Reason.ROBOTS_UNREACHABLE, Reason.PRIVATE_ADDRESS, Reason.TLS, Reason.DNS),
    *(Reason.CHALLENGE, Reason.NO_CONTACT),
)
_NOT_NOW = (Reason.PAUSED, Reason.BLOCKED)
_GONE = (Reason.NOT_FOUND, Reason.SOFT_404, Reason.PARKED, Reason.SENT_AWAY)


@dataclass(frozen=True, slots=True)
class Visit:
    outcome: Outcome
    reason: str | None = None
    detail: str | None = None
    fetched: bool = False
    retry: bool = False
    """The cause may pass, so the URL is tried again soon."""
    leads: Sequence[Lead] = ()
    outlinks: Sequence[Link] = ()
    """One link to each other site that the page links to."""
    dropped: dict[tuple[str, str], int] = field(default_factory=dict)
    """Links that were not queued as they stood, by reason and trap."""
    gist: int | None = None
    stale: bool = False
    """Its text is much like that of another of its site's pages."""
    characters: int = 0
    kept_by: Sequence[str] = ()
    """The topics that want its text."""
    moved_to: str | None = None
    """Where a permanent redirect leads."""
    ends_harvest: bool = False
    columns: dict[str, Any] = field(default_factory=dict)
    """What else to store in the URL's row."""
    site_columns: dict[str, Any] = field(default_factory=dict)

    @property
    def is_gone(self) -> bool:
        return self.reason in _GONE

    @property
    def was_seen(self) -> bool:
        return "seen_at" in self.columns

    def after_gate(self, gate: GateOutcome) -> Self:
        outcome, detail = Outcome(gate.verdict), self.detail
        if outcome == Outcome.DUPLICATE:
            detail = f"{gate.overlap or 1:.0%} of it is in document {gate.id}."
        # A withdrawal may be undone, and the same text must then be offered again.
        columns = self.columns | (NO_VALIDATORS if gate.id is None else {"document": gate.id})
        verdict = {"outcome": outcome, "reason": gate.reason, "detail": detail}
        return replace(self, gist=gate.id, columns=columns, **verdict)  # type: ignore[arg-type]

    def with_vanishing(self) -> Self:
        forget = NO_VALIDATORS if self.is_gone else {}
        return replace(self, columns=self.columns | {"vanished": self.is_gone} | forget)

    def postpones(self, taken: Taken, has_answered: bool) -> bool:
        """Whether the whole site is to be left to a later run."""
        if self.fetched or site_of(taken.row.url) != taken.lease.name:
            return False
        return self.reason in _NOT_NOW or (self.reason in _OF_THE_SITE and not has_answered)


WRONG_GUESS = Visit(Outcome.SKIPPED, Reason.WRONG_GUESS, "There is no list of URLs here.")


class Arrival(NamedTuple):
    """What the frontier knew of a URL before it was read."""

    url: str
    """As it was asked for, before any redirect."""
    anchor: str = ""
    given: Metadata | None = None
    """By a landing page, a repository's record or the previous page of a work."""
    is_from_record: bool = False


def arrival(row: UrlRow) -> Arrival:
    given = None if row.metadata_from == row.id else unpack_metadata(row.metadata)
    return Arrival(row.url, row.anchor, given, row.via in (Via.OAI, Via.FULL_TEXT))


def follows_at_once(row: UrlRow, answer: Answer) -> bool:
    """Whether a redirect is part of fetching this URL. Others go through the frontier."""
    assert answer.location
    target = tidy(answer.location)[0]
    if url_id(target) == row.id:
        return True
    if site_of(target) == site_of(row.url):
        # A site may lead a new visitor in a circle to give it a cookie.
        is_detour = not answer.is_permanent or "set-cookie" in answer.headers
        return is_signed(target) or (is_detour and not is_sign_in(target))
    is_file = row.via == Via.FULL_TEXT or is_document(row.url) or is_document(target)
    return is_signed(target) or (is_file and not answer.is_permanent)


def visit_without_answer(error: FetchError) -> Visit:
    if error.reason == Reason.TOO_LARGE:
        return Visit(Outcome.REFUSED, error.reason, error.detail, fetched=True)
    if error.reason == Reason.ROBOTS:
        return Visit(Outcome.SKIPPED, error.reason, error.detail)
    outcome = Outcome.SKIPPED if error.reason in _NOT_NOW else Outcome.FAILED
    return Visit(outcome, error.reason, error.detail, retry=error.reason != Reason.BAD_REDIRECT)


def visit_unread(error: DocumentError) -> Visit:
    # A worker may be killed for reasons that are not the page's.
    retry = error.code == "crashed"
    return Visit(Outcome.FAILED, error.code, error.message, fetched=True, retry=retry)


def visit_by_status(taken: Taken | None, answer: Answer) -> Visit | None:
    """None if there is a page to read."""
    if taken and answer.spelt_location:
        return visit_redirected(taken, answer.spelt_location, answer.is_permanent)
    if answer.status == 304:
        return Visit(Outcome.UNCHANGED, fetched=True, columns={"seen_at": time.time()})
    if not answer.fault:
        return None
    if taken and taken.row.via == Via.GUESS and taken.row.seen_at is None:
        return WRONG_GUESS
    detail = f"The server answered {answer.status}."
    return Visit(Outcome.FAILED, answer.fault, detail, True, retry=answer.overloaded)


def visit_redirected(taken: Taken, location: str, is_permanent: bool) -> Visit:
    row, site = taken.row, taken.lease.name
    normal = absolute_url(location) or location
    url = tidy(normal)[0]
    if row.redirects >= MOST_REDIRECTS:
        return Visit(Outcome.FAILED, Reason.BAD_REDIRECT, "Too many redirects.", fetched=True)
    via = Via.GUESS if row.via == Via.GUESS else Via.REDIRECT
    if row.via in (Via.ROBOTS, Via.FULL_TEXT) or (is_document(url) and site_of(url) != site):
        via = Via.ROBOTS if row.via == Via.ROBOTS else Via.FULL_TEXT
    link = Link(url, row.anchor, via, metadata=arrival(row).given)
    lead = lead_for(link, site, row.priority)
    visit = Visit(Outcome.FOLLOWED, Reason.REDIRECT, url, True, outlinks=[Link(url)])
    if lead.site != site and not is_permanent and (row.depth == 0 or row.document):
        visit = replace(visit, reason=Reason.SENT_AWAY, detail=f"For now it leads to {url}")
    # Some servers redirect every other spelling to their own.
    leads = [lead._replace(url=location) if url == normal else lead]
    return replace(visit, leads=leads, moved_to=url if is_permanent else None)


def validators(answer: Answer) -> dict[str, str | None]:
    """What to send with the next request, to be told if the page has not changed."""
    found: dict[str, str | None] = {}
    for column in ("etag", "last_modified"):
        value = answer.headers.get(column.replace("_", "-"), "")
        usable = value.isascii() and value.isprintable() and not is_harvest(answer.url)
        found[column] = value if usable and 0 < len(value) < 200 else None
    return found
