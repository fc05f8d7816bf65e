"""A crawler on another machine, which reaches the index through the service."""

from contextlib import closing

from indexer.access import wire
from indexer.access.client import Client
from indexer.access.http import METHODS, RemoteIndex
from settings.index import IndexSettings
from tests.command import Gont
from tests.crawler.web import LOOPBACK, Web, article
from tests.indexer.texts import submission, text, write_corpus
from tests.service.server import Server


def test_each_client_has_the_calls_that_it_can_make_and_no_others():
    assert wire.METHODS.issubset(dir(Client))
    assert wire.METHODS.intersection(dir(RemoteIndex)) == METHODS - {"greet"}


def test_settings_and_places_reach_an_index_that_the_service_owns(gont, tmp_path):
    near = write_corpus(
        tmp_path / "near.jsonl", {"a": text(1, 400), "b": f"{text(1, 400)} {text(2, 9)}"}
    )
    with Server(gont) as server:
        strict = Gont(gont.data, INDEX__DUPLICATE_SHARE=1)
        assert [line["outcome"] for line in strict.json("add", near)] == ["added", "added"]
        settings = IndexSettings(url=server.url, key=server.key_to("main", role="curate"))
        with closing(RemoteIndex(settings)) as remote, server.index() as index:
            [page] = remote.add([submission(text(3), url="http://a.test/", work="w")])
            remote.retire_place("https://a.test")
            [place] = index.documents([page.id], index.version())[0].places
        assert place.retired and place.description.work == "w"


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
