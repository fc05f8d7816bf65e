"""Requests that belong together, such as those for one catalog or for one site's sample."""

from collections.abc import Callable
from dataclasses import dataclass

from base.urls import url_id


@dataclass(frozen=True, slots=True)
class Step:
    """A URL that a group would like to have read."""

    url: str
    priority: int = 0


class RequestGroup:
    """The scheduler sends its steps one at a time, each after the links of the one before."""

    def __init__(self, first: Step) -> None:
        self.first = first
        self.seen: set[int] = set()
        self.on_end: Callable[[RequestGroup], None] = lambda group: None

    def is_new(self, url: str) -> bool:
        """From now on it is not."""
        known = len(self.seen)
        self.seen.add(url_id(url))
        return len(self.seen) > known

    def wants(self, step: Step) -> bool:
        """Asked when the step's turn has come, so that limits can count what was read by then."""
        raise NotImplementedError

    def end(self) -> None:
        """No step is left."""
        self.on_end(self)
