"""An expansion from start to end: catalogs, the walk, the components, and the content filter."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from crawler.expansion.walk import WalkProgress
from crawler.frontier.membership import Status, find_topic
from crawler.outcomes import Ending
from crawler.runner import run_spider
from crawler.seeds.seeds import Catalog
from crawler.spiders.expand import ExpandSpider
from crawler.topics.members import graph_of, members_of
from crawler.topics.review import Site, list_sites
from database.connect import open_database
from settings.load import Settings

_NAMED_SITES = 10


@dataclass(slots=True)
class Expansion:
    progress: WalkProgress
    catalogs: Sequence[Catalog] = ()
    """Those that this run read."""
    sites: Sequence[Site] = ()
    """All but the seeds, best first."""
    new: set[str] = field(default_factory=set)
    """The sites that the topic had not met before."""
    notes: Sequence[str] = ()
    headline: str = ""
    ending: Ending = Ending.FINISHED


def expand(
    settings: Settings,
    topic: str,
    revisit: bool = False,
    show: Callable[[WalkProgress], None] | None = None,
    seconds: float | None = None,
) -> Expansion:
    """With `revisit`, catalogs and sites are read again however recent their last visit."""
    with open_database(settings).connect() as connection:
        number = find_topic(connection, topic)
        members = members_of(connection, number)
    options = {"revisit": revisit, "show": show, "seconds": seconds}
    spider = run_spider(ExpandSpider, settings, topic=topic, **options)
    result = Expansion(spider.walk.progress, spider.catalogs, ending=spider.job.run.ending)
    if result.ending != Ending.FINISHED:
        result.headline = "Interrupted. The next expansion goes on from the sites already read."
        return result
    found = list_sites(settings, topic)
    seeds = [site for site in found if site.seed]
    result.sites = [site for site in found if not site.seed]
    result.new = {site.site for site in result.sites} - {member.name for member in members}
    result.notes = list(_notes(settings, number, result, seeds, spider.is_learnt))
    result.headline = _headline(result, len(seeds))
    return result


def _notes(
    settings: Settings, topic: int, result: Expansion, seeds: Sequence[Site], is_learnt: bool
) -> Iterator[str]:
    yield from (catalog.summary for catalog in result.catalogs)
    if not seeds:
        yield "The topic has no seeds. Add some with `gont seeds add TOPIC URL`."
        return
    unread = [seed for seed in seeds if seed.trouble]
    for seed in unread[:_NAMED_SITES]:
        yield f"No text was read from the seed {seed.url}: {seed.trouble}"
    if len(unread) > _NAMED_SITES:
        yield f"Nor from {len(unread) - _NAMED_SITES} more seeds, which `gont sites list` shows."
    with open_database(settings).connect() as connection:
        graph = graph_of(connection, members_of(connection, topic))
    if alone := [seed.url for seed in seeds if not seed.trouble and graph.is_alone(seed.site)]:
        more = f" and {len(alone) - _NAMED_SITES} more" * (len(alone) > _NAMED_SITES)
        yield (
            f"Nobody links back to {', '.join(alone[:_NAMED_SITES])}{more}. "
            "Such a seed has no community, but is still crawled."
        )
    if not is_learnt:
        yield "There was nothing to learn the topic from, so no site is scored. Give it keywords."
    if left_out := len(result.progress.left_out):
        yield f"{left_out} more sites were within reach; expand.max_sites left them out."


def _headline(result: Expansion, seeds: int) -> str:
    accepted, pending, rejected = (
        sum(site.status == status for site in result.sites) for status in Status
    )
    inside = sum(site.in_community for site in result.sites)
    return (
        f"{len(result.sites)} sites found from {seeds} seeds ({len(result.new)} new, {inside} in "
        f"the community): {accepted} accepted, {pending} to review, {rejected} rejected. "
        f"{result.progress.fetched} pages fetched, {result.progress.thinned} links thinned out."
    )
