"""A crawler on another machine, which reaches the index through the service."""

from indexer.access import wire
from indexer.access.client import Client
from indexer.access.http import METHODS, RemoteIndex
from tests.command import Gont
from tests.crawler.web import LOOPBACK, Web, article
from tests.service.server import Server


def test_each_client_has_the_calls_that_it_can_make_and_no_others():
    assert wire.METHODS.issubset(dir(Client))
    assert wire.METHODS.intersection(dir(RemoteIndex)) == METHODS - {"greet"}


def test_a_remote_crawler_runs_again_on_a_topic_that_was_never_expanded(gont, tmp_path):
    with Web() as web, Server(gont) as server:
        remote = Gont(
            tmp_path / "remote",
            INDEX__URL=server.url,
            INDEX__KEY=server.key_to("main", role="curate"),
            CRAWL__DELAY=0,
            CRAWL__ALLOW_NETWORKS=LOOPBACK,
            WORKERS=1,
        )
        remote.run("seeds", "add", "roofs", web.site({"/": article(1)}).url)
        for _ in range(2):
            remote.run("crawl")
        assert gont.json("status")[0]["documents"] == 1
        assert remote.json("export", status=1)[-1]["error"]["code"] == "crawler_only"
