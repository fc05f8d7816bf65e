"""An expansion from start to end: catalogs, the walk, the components, and the content filter."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from base.errors import GontError
from base.locks import try_lock
from crawler.expansion.catalogs import read_catalogs, reopen_catalogs
from crawler.expansion.walk import Progress, Walk
from crawler.frontier.membership import Status, find_topic
from crawler.jobs.runs import Run, lock_folder, start_run
from crawler.outcomes import Ending
from crawler.seeds.seeds import Catalog
from crawler.topics.members import Assessor, graph_of, members_of, store_assessments
from crawler.topics.policy import topic_policy
from crawler.topics.review import Site, list_sites
from database.connect import open_database, writing
from settings.load import Settings

if TYPE_CHECKING:
    from crawler.manners.fetcher import Fetcher

_NAMED_SITES = 10


@dataclass(slots=True)
class Expansion:
    progress: Progress
    catalogs: Sequence[Catalog] = ()
    """Those that this run read."""
    sites: Sequence[Site] = ()
    """All but the seeds, best first."""
    new: set[str] = field(default_factory=set)
    """The sites that the topic had not met before."""
    notes: Sequence[str] = ()
    headline: str = ""
    interrupted: bool = False


def expand(
    settings: Settings,
    topic: str,
    revisit: bool = False,
    show: Callable[[Progress], None] = lambda progress: None,
) -> Expansion:
    """With `revisit`, catalogs and sites are read again however recent their last visit."""
    with start_expansion(settings, topic, revisit, show) as job:
        from crawler.spiders.polite import run_job

        run_job(job.run, job)
    return job.result


class ExpansionJob:
    def __init__(self, run: Run, topic: str, number: int, walk: Walk) -> None:
        self.run, self._topic, self._number, self._walk = run, topic, number, walk
        self.result = Expansion(walk.progress)
        self.is_learnt = False

    async def __call__(self, fetcher: "Fetcher") -> None:
        settings = self.run.settings
        self.result.catalogs = await read_catalogs(fetcher, self._topic)
        await self._walk.from_seeds(fetcher)
        policy = await asyncio.to_thread(topic_policy, settings, self._topic)
        self.is_learnt = policy.topic is not None
        assessor = Assessor(settings, self._number, policy)
        found = await asyncio.to_thread(assessor.assess)
        for _ in range(settings.expand.member_steps):
            # Only those that this walk met, or every expansion would reach further than the last.
            accepted = {one.member.name for one in found if one.status == Status.ACCEPTED}
            if not await self._walk.step_from(fetcher, accepted & self._walk.met):
                break
            found = await asyncio.to_thread(assessor.assess)
        await asyncio.to_thread(store_assessments, settings, self._number, found)


@contextmanager
def start_expansion(
    settings: Settings,
    topic: str,
    revisit: bool = False,
    show: Callable[[Progress], None] = lambda progress: None,
) -> Iterator[ExpansionJob]:
    """The job's `result` is complete once the block, which runs the job, has ended."""
    with open_database(settings).connect() as connection:
        number = find_topic(connection, topic)
        members = members_of(connection, number)
    with try_lock(lock_folder(settings) / f"expand-{number}") as alone:
        if not alone:
            raise GontError("already_running", "An expansion of this topic is already running.")
        with writing(open_database(settings)) as connection:
            reopen_catalogs(connection, number, 0 if revisit else settings.expand.sample_days)
        with start_run(settings, "expand", topic) as run:
            job = ExpansionJob(run, topic, number, Walk(number, revisit, show))
            yield job
    result = job.result
    if run.ending == Ending.INTERRUPTED:
        result.interrupted = True
        result.headline = "Interrupted. The next expansion goes on from the sites already read."
        return
    found = list_sites(settings, topic)
    seeds = [site for site in found if site.seed]
    result.sites = [site for site in found if not site.seed]
    result.new = {site.site for site in result.sites} - {member.name for member in members}
    result.notes = list(_notes(settings, number, result, seeds, job.is_learnt))
    result.headline = _headline(result, len(seeds))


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
