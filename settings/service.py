"""The HTTP endpoint and the pages."""

from typing import Annotated

from pydantic import Field

from settings.section import MIB, Section

Origin = Annotated[str, Field(pattern=r"^https?://(\*\.)?[A-Za-z0-9.-]+(:\d+)?/?$")]


class ServiceSettings(Section):
    """The `[service]` section."""

    max_body_bytes: int = Field(default=128 * MIB, ge=1)
    """Bytes in one request: the largest document that is read, with room to spare."""

    max_characters: int = Field(default=200_000_000, ge=1)
    """Characters in all documents of one request; about a thousand theses."""

    body_seconds: float = Field(default=30, gt=0)
    """Seconds in which a request must bring another 64 KiB, so a stalled client frees its place."""

    large_bytes: int = Field(default=MIB, ge=1)
    large_characters: int = Field(default=300_000, ge=1)
    large_seconds: float = Field(default=10, gt=0)
    """Work past any of these three moves to workers of its own, and leaves the rest to essays."""

    small_places: int = Field(default=128, ge=1)
    large_places: int = Field(default=48, ge=1)
    """Requests in hand at once; the next gets 503. Bodies are held in memory, so a large request
    takes a place for each 16 MiB."""

    key_share: float = Field(default=0.75, gt=0, le=1)
    """Share of the places, and of the queue, that one key may take; past it comes 429."""

    queue_checks: int = Field(default=10_000, ge=1)
    queue_bytes: int = Field(default=4096 * MIB, ge=1)
    """Checks, and bytes of their uploads, that may wait in the database: an exam day's worth."""

    lease_seconds: float = Field(default=10, gt=0)
    """Seconds after a server's death at which its queued checks pass to the next."""

    retention_days: float = Field(default=30, gt=0)
    """Days for which a finished check's reports, texts and uploads are kept."""

    link_days: float = Field(default=7, gt=0)
    """Days for which a read-only link to a report works."""

    frame_ancestors: tuple[Origin, ...] = ()
    """Sites that may show a report in a frame, such as `https://moodle.example.edu`."""

    session_hours: float = Field(default=12, gt=0)
    """Hours after which the pages ask for the key again: a working day."""

    webhooks: bool = True
    """Whether a check may name an address to call when it is done."""

    webhook_seconds: float = Field(default=10, gt=0)
    """Seconds in which a webhook's receiver must answer."""

    webhook_pause: float = Field(default=2, gt=0)
    """Seconds before the first retry of a webhook. It doubles each time, up to an hour."""

    webhook_attempts: int = Field(default=80, ge=1)
    """Attempts at one webhook: about three days, so an outage over a weekend loses none."""

    partner_seconds: float = Field(default=20, gt=0)
    """Seconds to wait for a collection on another Gont before reporting without it."""

    stop_seconds: int = Field(default=20, ge=0)
    """Seconds that requests in hand get after SIGTERM; supervisors usually kill at 30."""
