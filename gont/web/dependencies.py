"""What a route may ask to be given: the service, the caller's key, a turn at the workers."""

from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import Depends, Path, Request

from gont.service.admission import Turn
from gont.service.keys import Key, Role
from gont.service.running import Service
from gont.web.bodies import declared_size


async def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _caller(request: Request) -> Key:
    key: Key = request.state.key
    return key


Serving = Annotated[Service, Depends(service_of)]
Caller = Annotated[Key, Depends(_caller)]
Id = Annotated[str, Path(pattern=r"^[\w-]{1,40}$", examples=["5f0c3a9be1d24c7780a1b6e3"])]


async def _turn(request: Request, service: Serving, key: Caller) -> AsyncIterator[Turn]:
    size = declared_size(request, service.settings.service.max_body_bytes)
    with service.lanes.admit(key.id, size) as turn:
        yield turn


Admitted = Annotated[Turn, Depends(_turn, scope="function")]


def needs(role: Role) -> Any:
    """For a router's `dependencies`."""

    async def require(key: Caller) -> None:
        key.require_role(role)

    return Depends(require)
