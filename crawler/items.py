"""The item that spiders yield to have a page indexed."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from crawler.frontier.choice import Taken
    from crawler.frontier.queue import UrlRow
    from crawler.frontier.visits import Visit
    from crawler.manners.answers import Answer
    from crawler.manners.robots import Robots
    from crawler.parsing.appraisal import Appraisal
    from crawler.parsing.pages import Page


@dataclass(slots=True)
class Trail:
    """What each stage hands to the next. It is not exported."""

    taken: "Taken | None" = None
    """The stored URL that was asked for. An operator's own spider has none."""
    answer: "Answer | None" = None
    robots: "Robots | None" = None
    page: "Page | None" = None
    appraisal: "Appraisal | None" = None
    visit: "Visit | None" = None
    """Set by the stage that settles the outcome."""

    @property
    def row(self) -> "UrlRow | None":
        return self.taken.row if self.taken else None


@dataclass
class PageItem:
    """A page. With the URL of the response alone, Gont reads the rest from that response.

    What a spider fills in is used instead of what Gont would read.
    """

    url: str
    text: str | None = None
    title: str | None = None
    author: str | None = None
    """Several are joined by semicolons."""
    date: str | None = None
    work: str | None = None
    """Any name, best an address, that the pages of one work share."""

    # The pipelines fill in these.
    outcome: str | None = None
    reason: str | None = None
    detail: str | None = None
    document: int | None = None

    def __post_init__(self) -> None:
        self.trail = Trail()
