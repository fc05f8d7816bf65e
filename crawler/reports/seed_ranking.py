"""Which seeds matter: the community that each would find alone, and what it adds to the others."""

from dataclasses import dataclass
from statistics import fmean

from crawler.frontier.membership import find_topic
from crawler.topics.members import graph_of, members_of
from crawler.topics.review import list_sites
from database.connect import open_database
from settings.load import Settings


@dataclass(frozen=True, slots=True)
class SeedRank:
    url: str
    in_links: int
    community: int
    """The size of its component among the sites that an expansion from it alone would reach."""
    share: float
    """That size over the size of the community of all the seeds."""
    mean_score: float | None
    merit: float | None
    """The share times the mean score."""
    cumulative: int
    """The size of the community of this seed together with those before it."""
    fetched: int
    added: int
    added_characters: int
    matched_checks: int


def rank_seeds(settings: Settings, topic: str) -> list[SeedRank]:
    """In order of in-links, from the links that are known. Nothing is fetched."""
    sites = {site.site: site for site in list_sites(settings, topic)}
    with open_database(settings).connect() as connection:
        graph = graph_of(connection, members_of(connection, find_topic(connection, topic)))
    seeds = [name for name, site in sites.items() if site.seed and name in graph.numbers]
    seeds.sort(key=lambda name: (-sites[name].in_links, name))
    depth, ranks = settings.expand.depth, []
    whole = len(graph.community_near(seeds, depth))
    for count, name in enumerate(seeds, 1):
        seed, alone = sites[name], graph.community_near([name], depth)
        share, together = len(alone) / whole, len(graph.community_near(seeds[:count], depth))
        scores = [
            s for one in alone if one in sites and (s := sites[one].content_score) is not None
        ]
        mean = fmean(scores) if scores else None
        merits = round(share, 4), mean and round(mean, 4), mean and round(share * mean, 4)
        yields = seed.fetched, seed.added, seed.added_characters, seed.matched_checks
        ranks.append(SeedRank(seed.url, seed.in_links, len(alone), *merits, together, *yields))
    return ranks
