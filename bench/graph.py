"""Strongly connected components: of a graph of 10 million links, and of a real graph of blogs."""

import argparse
import csv
import json
import os
import random
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import fmean

import numpy as np

from bench import corpus
from crawler.graph.components import SiteGraph
from crawler.graph.edge_lists import TwoColumns
from tests.command import Gont

LINKS_A_SITE = 10
TRIALS = 200


def write_graph(file, links):
    """Sources are even, and a few targets get most of the links, as on the web."""
    chance, sites = np.random.default_rng(0), links // LINKS_A_SITE
    with file.open("w") as out:
        for size in map(len, np.array_split(np.empty(links, np.bool_), 100)):
            sources = chance.integers(sites, size=size).tolist()
            targets = (sites * chance.random(size) ** 3).astype(int).tolist()
            pairs = zip(sources, targets, strict=True)
            out.writelines(f"site-{a}.example\tsite-{b}.example\n" for a, b in pairs)


def large_graph(links):
    with tempfile.TemporaryDirectory() as folder:
        write_graph(file := Path(folder, "links.tsv"), links)
        started = time.perf_counter()
        child = Gont(folder).start("links", "components", file, "--json", stdout=subprocess.PIPE)
        found = json.loads(child.stdout.read())
        usage = os.wait4(child.pid, 0)[2]
        seconds = time.perf_counter() - started
    print(
        f"`gont links components`, {links} rows of host names: {seconds:.1f} s "
        f"({usage.ru_utime + usage.ru_stime:.1f} s of CPU), {usage.ru_maxrss / 2**20:.2f} GiB; "
        f"{found['sites']} sites, {found['components']} components, "
        f"the largest of {found['largest'][0]['size']}"
    )


def blogs(data):
    with (data / "graph/polblogs-nodes.tsv").open(encoding="utf-8") as rows:
        camps = {row["id"]: row["leaning"] for row in csv.DictReader(rows, delimiter="\t")}
    graph = SiteGraph.of(TwoColumns(data / "graph/polblogs-edges.tsv", numbered=True), camps)
    sizes = Counter(graph.component_sizes.tolist())
    largest, edges = next(graph.largest_components(1)), graph.edges()
    print(
        f"{len(camps)} blogs, {len(edges)} distinct links, "
        f"{fmean(camps[a] == camps[b] for a, b in edges):.0%} of them within a camp"
    )
    print("Components:", ", ".join(f"{n} of size {size}" for size, n in sorted(sizes.items())))
    print("The largest, by camp:", dict(Counter(camps[blog] for blog in largest)))
    chance = random.Random(0)
    for depth in (1, 2):
        found = []
        for _ in range(TRIALS):
            camp = chance.choice("01")
            seeds = chance.sample([blog for blog in largest if camps[blog] == camp], 3)
            community = graph.community_near(seeds, depth)
            found.append((len(community), fmean(camps[blog] == camp for blog in community)))
        size, purity = map(fmean, zip(*found, strict=True))
        print(f"3 seeds of a camp, depth {depth}: {size:.0f} members, {purity:.0%} of that camp")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=corpus.DATA)
    parser.add_argument("--links", type=int, default=10_000_000)
    options = parser.parse_args()
    blogs(options.data)
    large_graph(options.links)


if __name__ == "__main__":
    main()
