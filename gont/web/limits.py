"""Every request's body is limited in size and in pace while it streams."""

import asyncio

from fastapi import Request
from starlette.types import Message, Receive

from base.errors import GontError
from settings.section import MIB
from settings.service import ServiceSettings

SMALL_BODY = MIB
"""The limit on all that is not a document."""
_PROGRESS = 1 << 16


def limited(request: Request, receive: Receive, limits: ServiceSettings) -> Receive:
    """Only a request that has a ticket before its body is read may be large."""
    size, deadline, is_whole = 0, 0.0, False

    async def receive_within_limits() -> Message:
        nonlocal size, deadline, is_whole
        if is_whole:
            return await receive()
        ticket = getattr(request.state, "ticket", None)
        limit = limits.max_body_bytes if ticket else SMALL_BODY
        declared_size(request, limit)
        clock = asyncio.get_running_loop().time
        deadline = deadline or clock() + limits.body_seconds
        try:
            async with asyncio.timeout_at(deadline):
                message = await receive()
        except TimeoutError:
            raise GontError("body_timeout", "The request's body came too slowly.") from None
        before, size = size, size + len(message.get("body", b""))
        is_whole = not message.get("more_body")
        if size // _PROGRESS > before // _PROGRESS:
            deadline = 0
        if size > limit:
            raise too_large(limit)
        if ticket:
            ticket.weigh(size)
        return message

    return receive_within_limits


def declared_size(request: Request, limit: int) -> int:
    size = int(request.headers.get("content-length", 0))
    if size > limit:
        raise too_large(limit)
    return size


def too_large(limit: int) -> GontError:
    return GontError("body_too_large", f"This request may hold at most {limit:,} bytes.")
