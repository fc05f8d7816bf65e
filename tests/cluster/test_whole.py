"""PostgreSQL, three Kvrocks nodes, two servers and three crawlers, with each killed in turn."""

import subprocess
from contextlib import ExitStack

import pytest
from sqlalchemy import select

from database.connect import make_engine
from database.tables.frontier import urls
from database.tables.runs import run_counts
from tests.command import Gont
from tests.crawler.web import LOOPBACK, Web, article, gaps, prose
from tests.service.server import Server
from tests.waiting import wait_for

DELAY, SITES, PAGES = 0.5, 3, 50


def mirrored_sites(web):
    """Each site twice. A page links to the next two, so the work lasts."""
    sites = []
    for number in range(SITES):
        pages = {
            f"/{page or ''}": article(
                f"{number} {page}", [f"/{page + 1}", f"/{page + 2}"][: PAGES - page - 1]
            )
            for page in range(PAGES)
        }
        sites += [web.site(pages), web.site(pages)]
    return sites


def runs_with_pages(cluster):
    engine = make_engine(cluster.database_url)
    with engine.connect() as connection:
        runs = set(connection.scalars(select(run_counts.c.run).where(run_counts.c.fetched > 0)))
    engine.dispose()
    return len(runs)


@pytest.mark.timeout(900)
def test_killing_a_crawler_the_writer_and_a_node_loses_nothing(cluster, tmp_path):
    with ExitStack() as stack:
        sites, office = mirrored_sites(stack.enter_context(Web())), cluster.machine("office")
        office.run("seeds", "add", "roofs", *(site.url for site in sites))
        key = office.json("keys", "add", "crawlers", "--role", "curate")[0]["key"]
        small_segments = {"INDEX__TAIL_POSTINGS": 2000, "INDEX__MERGE_WIDTH": 3}
        machines = [cluster.machine(name, **small_segments) for name in ("first", "second")]
        first, second = (stack.enter_context(Server(machine)) for machine in machines)

        def crawler(name):
            machine = cluster.machine(
                name,
                INDEX__URL=f"{first.url},{second.url}",
                INDEX__KEY=key,
                CRAWL__DELAY=DELAY,
                CRAWL__ALLOW_NETWORKS=LOOPBACK,
                CRAWL__CONNECTIONS=2,
                CRAWL__LEASE_SECONDS=6,
            )
            process = stack.enter_context(machine.start("crawl", stdout=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        def wait_for_more():
            """Asked of the server that does not write, at first."""
            before = documents()
            wait_for(lambda: documents() >= before + 8, seconds=200)

        def documents():
            return client.get("/v1/collections").raise_for_status().json()[0]["documents"]

        crawlers, client = [crawler(f"crawler-{n}") for n in range(3)], second.client(key)
        # A crawler that is killed before it holds a site would show nothing.
        wait_for(lambda: runs_with_pages(cluster) == 3, seconds=200)
        crawlers[0].kill()
        wait_for_more()
        first.kill()
        wait_for_more()
        cluster.kvrocks.nodes[1].kill()
        answer = client.post("/v1/checks", json={"text": prose("0 0")})
        assert answer.status_code == 503 or answer.json()["complete"] is False
        cluster.kvrocks.start()
        assert documents() < SITES * PAGES, "the crawl ended before the last kill"
        assert [process.wait(400) for process in crawlers[1:]] == [0, 0]

        assert documents() == SITES * PAGES
        report = client.post("/v1/checks", json={"text": prose("2 7")}).json()
        assert sorted(report["sources"][0]["urls"]) == sorted(f"{s.url}7" for s in sites[4:])

    assert min(gap for site in sites for gap in gaps(site)) >= DELAY
    assert office.json("verify")[-1]["ok"]
    held = office.json("export")
    addresses = {address["url"]: each["document"] for each in held for address in each["addresses"]}
    with make_engine(cluster.database_url).connect() as connection:
        done = connection.execute(select(urls.c.url, urls.c.document).where(urls.c.document > 0))
        assert dict(done.all()) == addresses and len(addresses) == 2 * SITES * PAGES
    assert len({run["run"] for run in office.json("runs") if run["fetched"]}) == 3


def test_a_crawlers_key_reaches_only_what_it_was_given(gont, corpus, tmp_path):
    gont.run("collections", "add", "private")
    with Server(gont) as server:

        def refusal(key, *arguments):
            remote = Gont(tmp_path / "remote", INDEX__URL=server.url, INDEX__KEY=key)
            return remote.json(*arguments, status=1)[-1]["error"]["code"]

        file, curator = corpus([1]), server.new_key("crawler", "--role", "curate")
        assert refusal("wrong", "add", file) == "service_refused"
        assert refusal(server.new_key("checker"), "add", file) == "service_refused"
        assert refusal(curator, "add", file, "--collection", "private") == "unknown_collection"
        assert refusal(curator, "export") == "crawler_only"
        remote = Gont(tmp_path / "remote", INDEX__URL=server.url, INDEX__KEY=curator)
        assert remote.json("add", file)[0]["outcome"] == "added"
