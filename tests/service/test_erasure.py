"""An erased paper leaves no byte of its text, name or author in a folder."""

import re

import pytest
import zstandard

from tests.service.calls import add, check, ok, refusal
from tests.service.server import Server
from tests.service.texts import essay, paragraph

SHARED, PRIVATE = paragraph("shared"), paragraph("private")
TRACES = ["Белова", "belova", PRIVATE[:60]]


def traces_in(folder, pattern="*"):
    """Also inside compressed values, whether or not a database still refers to them."""
    found = set()
    for file in (each for each in folder.rglob(pattern) if each.is_file()):
        content = file.read_bytes()
        views = [content]
        for frame in re.finditer(re.escape(zstandard.FRAME_HEADER), content):
            try:
                views.append(
                    zstandard.ZstdDecompressor()
                    .decompressobj()
                    .decompress(content[frame.start() :])
                )
            except zstandard.ZstdError:
                continue
        found |= {trace for trace in TRACES for view in views if trace.encode() in view}
    return found


def hand_in_a_class(client):
    """Her report, her copier's and her classmate's."""
    files = [
        ("file", ("belova.txt", essay(SHARED, PRIVATE))),
        ("file", ("b.txt", essay(SHARED, paragraph(1)))),
    ]
    data = {"store": "essays", "authors": ["belova.txt = Белова М.", "b.txt = Сидоров"]}
    hers, classmate = ok(client.post("/v1/checks", data=data, files=files))["results"]
    check(client, PRIVATE, author="М. Белова", name="draft")
    copier = check(client, SHARED, author="Петров")
    ok(client.post(f"/v1/reports/{copier['id']}/final"))
    return hers, copier, classmate


def test_an_erased_author_is_gone_from_the_folder_the_reports_and_the_backup(gont, tmp_path):
    gont.run("collections", "add", "essays", "--kind", "submitted")
    backup = tmp_path / "backup"
    with Server(gont) as server:
        client = server.client(server.key_to("essays"))
        hers, copier, classmate = hand_in_a_class(client)
        gont.run("withdraw", hers["document"], "--reason", "Белова asked")
        gont.run("backup", backup)
        assert traces_in(gont.data) == traces_in(backup) == {*TRACES}
        refused = gont.json("erase", "--author", "Белова М.", status=1, input="")
        assert refused[-1]["error"]["code"] == "not_confirmed"
        [line] = gont.json("erase", "--author", "Белова М.", "--yes")
        assert (line["id"], line["key"]) == (hers["document"], None)
        assert traces_in(gont.data) == set()
        after = ok(client.get(f"/v1/reports/{copier['id']}"))
        assert after["borrowed"] == copier["borrowed"]
        assert {each["name"] for each in after["sources"]} >= {"an erased paper"}
        [peer] = ok(client.get(f"/v1/reports/{classmate['id']}"))["peers"]
        assert (peer["name"], peer["author"]) == ("an erased paper", None)
        assert refusal(client.get(f"/v1/reports/{hers['id']}")) == (404, "not_found")
        batch = ok(client.get(f"/v1/checks/{hers['id'].partition('-')[0]}"))
        assert batch["results"][0]["error"]["code"] == "erased"
    gont.run("backup", backup)
    assert traces_in(backup) == set() and gont.json("erase") == [line]
    assert gont.json("verify")[-1]["ok"]


@pytest.fixture
def shelf(server):
    return server.new_collection("submitted")


def test_a_key_erases_only_its_own_papers_and_its_own_authors(server, client, curator, shelf):
    other, stranger = server.client(server.key_to(shelf)), server.client(server.key_to("main"))
    ours, theirs = (
        add(each, shelf, paragraph(n), author="17") for n, each in enumerate((client, other))
    )

    def erase(caller, **body):
        return caller.post("/v1/erasures", json=body)

    assert refusal(erase(client, ids=[theirs])) == (403, "forbidden")
    assert refusal(erase(stranger, ids=[theirs])) == (404, "not_found")
    assert (
        refusal(erase(client))
        == refusal(erase(client, ids=[1], author="17"))
        == (422, "bad_request")
    )
    assert ok(erase(client, author="17"))["erased"] == [ours]
    assert ok(erase(client, ids=[ours]))["erased"] == [ours]
    assert [check(client, paragraph(n), name="new")["borrowed"] for n in range(2)] == [0, 1]
    assert ok(erase(curator, ids=[theirs]))["erased"] == [theirs]
