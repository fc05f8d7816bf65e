"""What a route may ask to be given: the service, the caller's key, a ticket to the workers."""

from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import Depends, Path, Request

from gont.actions.rights import Role
from gont.service.admission import Ticket
from gont.service.keys import Key
from gont.service.running import Service
from gont.web.limits import declared_size


async def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _caller(request: Request) -> Key:
    key: Key = request.state.key
    return key


Serving = Annotated[Service, Depends(service_of)]
Caller = Annotated[Key, Depends(_caller)]
Id = Annotated[str, Path(pattern=r"^[\w-]{1,40}$", examples=["5f0c3a9be1d24c7780a1b6e3"])]


async def _ticket(request: Request, service: Serving, key: Caller) -> AsyncIterator[Ticket]:
    size = declared_size(request, service.settings.service.max_body_bytes)
    with service.admission.admit(key.id, size) as ticket:
        request.state.ticket = ticket
        yield ticket


Admitted = Annotated[Ticket, Depends(_ticket, scope="function")]


def needs_collection(name: str) -> Any:
    async def require(key: Caller) -> None:
        key.require_collection(name)

    return Depends(require)


def needs(role: Role) -> Any:
    """For a router's `dependencies`."""

    async def require(key: Caller) -> None:
        key.require_role(role)

    return Depends(require)
