"""Collections that live on another Gont. The checked text goes there; only matches come back."""

import functools
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from base.errors import GontError
from base.tls import trusted_authorities
from search.report.joining import from_elsewhere
from search.report.model import OPTIONAL_PARTS, Findings, Options, Problem
from settings.section import MIB

if TYPE_CHECKING:
    import httpx

_LARGEST_ANSWER = 64 * MIB


@dataclass(frozen=True, slots=True)
class Partner:
    name: str
    url: str
    secret: str
    collection: str | None
    """Its name there; None for all that the key was given."""


def ask_partners(
    asked: Sequence[Partner],
    text: str,
    options: Options,
    seconds: float,
    certificates: Path | None = None,
) -> Callable[[], list[Findings]]:
    """Ask all at once. The function returned waits for them, at most `seconds` from now."""
    deadline = time.monotonic() + seconds
    threads = ThreadPoolExecutor(len(asked) or 1, "partner")
    answers = [threads.submit(_ask, each, text, options, deadline, certificates) for each in asked]
    threads.shutdown(wait=False)
    return lambda: [_awaited(*each, deadline) for each in zip(asked, answers, strict=True)]


def _awaited(partner: Partner, answer: Future[Findings], deadline: float) -> Findings:
    try:
        return answer.result(max(deadline - time.monotonic(), 0))
    except TimeoutError:
        problem = Problem("late", "It did not answer in time.")
    except GontError as error:
        problem = Problem(error.code, error.message)
    return Findings(collection=partner.name, error=problem)


def _ask(
    partner: Partner, text: str, options: Options, deadline: float, certificates: Path | None
) -> Findings:
    if options.as_of is not None or options.since is not None:
        raise GontError("remote_version", "It is on another Gont, whose versions are its own.")
    question = {
        "text": text,
        "collections": [partner.collection] if partner.collection else None,
        "exclude_urls": options.exclude_urls,
        "exclude_parts": [kind for kind in options.exclude_parts if kind in OPTIONAL_PARTS],
        "smallest_match": options.smallest_match,
        "author": options.author,
        "date": options.date,
        # Left out otherwise, because release 0.1.0 refuses an option that it does not know.
        **({"quick": True} if options.quick else {}),
    }
    try:
        answer = _post(_client(certificates), partner, question, deadline)
        findings = msgspec.json.decode(answer, type=list[Findings])
    except msgspec.DecodeError:
        findings = []
    matches = (match for each in findings for source in each.sources for match in source.matches)
    if not findings or not all(0 <= match.start < match.end <= len(text) for match in matches):
        raise GontError("bad_answer", "Its answer is not that of a Gont.")
    return from_elsewhere(findings, partner.name)


def _post(client: "httpx.Client", partner: Partner, question: object, deadline: float) -> bytearray:
    import httpx

    headers = {"Authorization": f"Bearer {partner.secret}", "Content-Type": "application/json"}
    body, url = bytearray(), f"{partner.url.rstrip('/')}/v1/findings"
    try:
        with client.stream(
            "POST",
            url,
            content=msgspec.json.encode(question),
            headers=headers,
            timeout=max(deadline - time.monotonic(), 0.001),
        ) as response:
            if response.status_code != 200:
                raise GontError("refused", f"It answered with status {response.status_code}.")
            for chunk in response.iter_bytes():
                body += chunk
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(body) > _LARGEST_ANSWER:
                    raise GontError("bad_answer", "Its answer is too large.")
    except httpx.TimeoutException:
        raise TimeoutError from None
    except httpx.HTTPError as error:
        raise GontError("unreachable", f"It cannot be reached ({type(error).__name__}).") from None
    return body


@functools.cache
def _client(certificates: Path | None) -> "httpx.Client":
    import httpx

    # A kept connection that the partner closes meanwhile would cost a report its collection.
    limits = httpx.Limits(max_keepalive_connections=0)
    return httpx.Client(limits=limits, verify=trusted_authorities(certificates))
