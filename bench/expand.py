"""How well `gont expand` ranks sites, and what link thinning saves and loses.

Each site on loopback holds two real papers of one discipline, and half of its links lead to other
disciplines. An expansion starts from three sites of one discipline, without keywords.

The shipped lexicon was fitted to these papers, so it is refitted without any of them first.
"""

import argparse
import random
import tempfile
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

from base.urls import site_of
from bench import corpus
from crawler.expand import expand as expand_topic
from crawler.expansion.thinning import thin
from crawler.parsing.links import page_links
from crawler.seeds.seeds import add_seeds
from documents.readers.html.page import parse_html
from settings.crawl import CrawlSettings
from settings.expand import ExpandSettings
from settings.load import load_settings
from tests.crawler.web import Web, page
from training.topic import Refitting

SEEDS = 3
EVERY_PAGE = {"site_pages": 10**6, "seed_pages": 10**6}
THINNINGS = {
    "Every link, every page": {"link_limit": 10**6, **EVERY_PAGE},
    "Thinned links, every page that they lead to": EVERY_PAGE,
    "Thinned links, 8 pages a site (the default)": {},
}


def papers_by_discipline():
    papers = defaultdict(list)
    for record in corpus.records("text/ru-papers"):
        papers[record["label"]].append(record["text"])
    return dict(sorted(papers.items()))


def open_sites(web, papers, chance):
    """Each site's discipline."""
    sites = {}
    for discipline, texts in papers.items():
        texts = chance.sample(texts, len(texts))
        for first, second in zip(texts[::2], texts[1::2], strict=False):
            sites[web.site({"/1.html": page(first), "/2.html": page(second)})] = discipline
    return sites


def neighbours(site, sites, links, chance):
    alike = [other for other in sites if other is not site and sites[other] == sites[site]]
    unlike = [other for other in sites if sites[other] != sites[site]]
    return chance.sample(alike, links // 2) + chance.sample(unlike, links // 2)


def draw_seeds(sites, discipline, chance):
    """The seeds, and the URLs of the discipline's other sites."""
    alike = [site for site in sites if sites[site] == discipline]
    seeds = chance.sample(alike, SEEDS)
    return seeds, {site.url for site in alike if site not in seeds}


def means(trials):
    return ", ".join(f"{name} {fmean(one[name] for one in trials):.2f}" for name in trials[0])


def expand(seeds, **limits):
    """In this process, as `gont expand` does it, so that the lexicon can be replaced."""
    crawl = CrawlSettings(delay=0, allow_networks=["127.0.0.0/8"])
    with tempfile.TemporaryDirectory() as data:
        changes = {"crawl": crawl, "expand": ExpandSettings(**limits)}
        settings = load_settings(Path(data)).model_copy(update=changes)
        add_seeds(settings, "topic", [seed.url for seed in seeds])
        return [asdict(site) for site in expand_topic(settings, "topic").sites]


def share(found, wanted):
    return len({row["url"] for row in found} & wanted) / max(len(found), 1)


def measures(found, wanted):
    accepted = [row for row in found if row["status"] == "accepted"]
    unrejected = [row for row in found if row["status"] != "rejected"]
    return {
        "R-precision": share(found[: len(wanted)], wanted),
        "reached": share(found, wanted) * len(found) / len(wanted),
        "component precision": share([row for row in found if row["in_community"]], wanted),
        "accepted precision": share(accepted, wanted),
        "accepted recall": share(accepted, wanted) * len(accepted) / len(wanted),
        "with the queue": share(unrejected, wanted) * len(unrejected) / len(wanted),
        "queue": len(unrejected) - len(accepted),
        "sites visited": len(found),
        "community": sum(row["in_community"] for row in found),
    }


def ranking(papers, links, seed):
    """R counts every site of the discipline but the seeds, reached or not."""
    trials = []
    for discipline in papers:
        chance = random.Random(f"{seed} {discipline} {links}")
        with Web() as web:
            sites = open_sites(web, papers, chance)
            for site in sites:
                others = [other.url for other in neighbours(site, sites, links, chance)]
                site.pages["/"] = page(links=["/1.html", "/2.html", *others])
            seeds, wanted = draw_seeds(sites, discipline, chance)
            trials.append(measures(expand(seeds), wanted))
    print(f"{len(sites)} sites, {links} links each: {means(trials)}", flush=True)


def deepen(sites, papers, chance):
    """Cut each site's papers into 30 pages. Half of its six links go on one of those at random.

    A link stands for 1, 5 or 30 links to pages of the other site.
    """
    texts = {discipline: iter(texts) for discipline, texts in papers.items()}
    for site, discipline in sites.items():
        whole = next(texts[discipline]) + next(texts[discipline])
        size = len(whole) // 30
        parts = {f"/{n}.html": whole[n * size : (n + 1) * size] for n in range(30)}
        links = defaultdict(list, {"/": list(parts)})
        for other in neighbours(site, sites, 6, chance):
            holder = "/" if chance.random() < 0.5 else chance.choice(list(parts))
            deep = chance.sample(list(parts), chance.choice((1, 1, 5, 30)))
            links[holder] += [other.url + path[1:] for path in deep]
        site.pages = {path: page(parts.get(path, ""), links[path]) for path in ("/", *parts)}


def thinning_on_loopback(papers, seed):
    trials = defaultdict(list)
    for discipline in list(papers)[::2]:
        chance = random.Random(f"{seed} {discipline}")
        with Web() as web:
            sites = open_sites(web, papers, chance)
            deepen(sites, papers, chance)
            seeds, wanted = draw_seeds(sites, discipline, chance)
            for name, settings in THINNINGS.items():
                for site in sites:
                    site.hits.clear()
                found = expand(seeds, **settings)
                requests = sum(len(site.hits) for site in sites)
                trials[name].append({"requests": requests} | measures(found, wanted))
    for name, measured in trials.items():
        print(f"{name}: {means(measured)}", flush=True)


def thinning_on_real_pages():
    """The pages are only parsed: none of their links is asked for."""
    before = after = linked = still_linked = 0
    pages = corpus.records("pages/news")
    for number, record in enumerate(pages):
        url = f"http://{record['id'].split('_')[1]}/{number}"
        links = [link.url for link in page_links(parse_html(record["html"].encode()), url, "utf-8")]
        kept = thin(url, links, ExpandSettings().link_limit)
        before, after = before + len(links), after + len(kept)
        linked += len(set(map(site_of, links)))
        still_linked += len(set(map(site_of, kept)))
    print(
        f"{len(pages)} real news pages: thinning keeps {after} of {before} links "
        f"({after / before:.0%}), and {still_linked} of {linked} links from a page to a site"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=corpus.DATA)
    parser.add_argument("--links", type=int, nargs="*", default=[8, 6, 4], help="for each site")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-thinning", action="store_true", help="only measure the ranking")
    options = parser.parse_args()
    corpus.DATA = options.data
    papers = papers_by_discipline()
    with Refitting().taught([]):
        for links in options.links:
            ranking(papers, links, options.seed)
        if not options.no_thinning:
            thinning_on_real_pages()
            thinning_on_loopback(papers, options.seed)


if __name__ == "__main__":
    main()
