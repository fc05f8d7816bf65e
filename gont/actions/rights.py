"""What a caller may do. A key has rights of its own; the command line has them all."""

from dataclasses import dataclass
from enum import StrEnum

from base.errors import GontError

EVERY_COLLECTION = "*"


class Role(StrEnum):
    """Each may do all that the one before it may."""

    CHECK = "check"
    CURATE = "curate"
    OPERATE = "operate"


@dataclass(frozen=True, slots=True)
class Rights:
    role: Role
    collections: tuple[str, ...]
    shows_text: bool

    @property
    def sender(self) -> str | None:
        """The key's name. An author's id means something only together with it."""
        return None

    def has_role(self, role: str) -> bool:
        return list(Role).index(self.role) >= list(Role).index(Role(role))

    def sees(self, collection: str | None) -> bool:
        return EVERY_COLLECTION in self.collections or collection in self.collections

    def require_role(self, role: Role) -> None:
        if not self.has_role(role):
            raise GontError("forbidden", f"This needs a key with the role {role}.")

    def require_collection(self, collection: str) -> None:
        """The refusal is the same whether or not the collection exists."""
        if not self.sees(collection):
            raise GontError("forbidden", f'This key was not given the collection "{collection}".')


OPERATOR = Rights(Role.OPERATE, (EVERY_COLLECTION,), shows_text=True)
"""Whoever has the data folder."""
