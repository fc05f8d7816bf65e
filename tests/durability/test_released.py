import json
import tarfile
from operator import itemgetter

import pytest
from sqlalchemy import select

from base.folder import FORMAT
from crawler.jobs.schedules import list_schedules
from database.connect import open_database
from database.tables.frontier import urls
from documents.model import Document
from gont.actions.verify import faults_in
from gont.service.keys import list_keys
from indexer.access.opening import open_index
from search.check import check
from search.report.model import Options
from tests.command import Gont
from tests.durability.released import KEPT, RUSSIAN
from tests.indexer.texts import submission, text
from tests.service.calls import ids, ok
from tests.service.server import Server


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_folder_of_each_released_format_opens_whole(number, settings, tmp_path):
    with tarfile.open(KEPT / f"{number}.tar.xz") as kept:
        kept.extractall(tmp_path, filter="data")
    assert list(faults_in(settings, lambda *_: None)) == []
    with open_index(settings) as index:
        essay = Document("essay", "\n\n".join((RUSSIAN, text(1), text(2, 50), text(3, 50))))
        report = check(essay, index, Options(), settings.check)
        assert {source.name: source.id for source in report.sources} == {
            "ru": 1,
            "long": 2,
            "law": 7,
        }
        assert report.cited > 0 and index.text(1) == RUSSIAN and index.text(7) is None
        first, second, hidden = index.documents([1, 2, 4], index.version())
        assert (first.description.author, first.description.date) == ("Автор", "2020-02-03")
        assert [place.description.url for place in second.places][1:] == ["http://two.test/part"]
        assert hidden.withdrawn == "asked to"
        again = [submission(RUSSIAN, "ru"), submission(text(9))]
        version = index.version()
        assert [each.id for each in index.add(again)] == [1, version + 1]
        assert index.documents_at("https://www.two.test/part/") == [2]
        if number > 1:
            edition = Document("essay", f"{text(5, 400)} {text(6, 27)} {text(7, 50)}")
            sources = check(edition, index, Options(), settings.check).sources
            assert [(each.id, each.urls) for each in sources] == [(8, ["http://two.test/2"])]
            assert [each.id for each in index.erasures()] == [13]
    engine = open_database(settings)
    assert [key.name for key in list_keys(engine)] == ["moodle"]
    with engine.connect() as connection:
        assert "http://one.test/" in connection.scalars(select(urls.c.url)).all()
        assert [each.cron for each in list_schedules(connection)] == ["0 3 * * *"]


def test_a_backup_of_format_1_restores_and_is_brought_up_to_date(gont, corpus, tmp_path):
    with tarfile.open(KEPT / "1-backup.tar.xz") as kept:
        kept.extractall(tmp_path, filter="data")
    gont.run("restore", tmp_path / "backup")
    [report] = gont.json("check", corpus([1]))
    assert report["sources"][0]["urls"] == ["http://one.test/long", "http://two.test/part"]
    assert gont.json("backup", tmp_path / "backup")[0]["entries_copied"] == 0
    assert (gont.data / "FORMAT").read_text() == f"{FORMAT}\n"


def test_a_report_of_format_1_keeps_its_edits_its_key_and_its_link(tmp_path):
    """`answers.json` holds what the server of that release answered."""
    with tarfile.open(KEPT / "1-served.tar.xz") as kept:
        kept.extractall(tmp_path, filter="data")
    old = json.loads((tmp_path / "answers.json").read_text())
    shares = itemgetter("borrowed", "cited", "own", "original")
    path = f"/v1/reports/{old['report']['id']}"
    with Server(Gont(tmp_path / "data", WORKERS=1, SERVICE__RETENTION_DAYS=36500)) as server:
        client = server.client(old["key"])
        report = ok(client.get(path))
        assert (shares(report), ids(report)) == (shares(old["report"]), ids(old["report"]))
        assert [edit["action"] for edit in report["edits"]] == ["off", "cited"]
        page = server.client().get(old["link"], follow_redirects=True).text
        assert "Bob Roe" in page and "Ann Lee" not in page
        assert client.get(f"{path}/pdf").content.startswith(b"%PDF")
        again = ok(client.post(f"{path}/refresh"))
        assert shares(again) == pytest.approx(shares(report), abs=0.005)
        assert ok(client.patch(path, json={"reset": True}))["borrowed"] > 0.7
