"""Who may state a fact, and what one key can do to another's collections."""

import json
import shutil

import pytest

from tests.service.calls import add, check, ids, ok, refusal
from tests.service.server import Server
from tests.service.texts import essay, paragraph

PAPER = essay(paragraph("trust 1"), paragraph("trust 2"))
CLAIMS = {"text": PAPER, "author": "Writer", "date": "1999-01-01", "url": "http://a.test/"}


@pytest.fixture
def shelf(server):
    return server.new_collection("submitted")


def facts(source):
    return source["author"], source["urls"], source["date"] == "1999-01-01"


@pytest.mark.parametrize("name", ["essay.txt", "essay.jsonl"])
@pytest.mark.parametrize(("route", "field"), [("checks", "store"), ("documents", "collection")])
def test_an_upload_supplies_no_author_date_or_url(client, shelf, name, route, field):
    upload = {"file": (name, json.dumps(CLAIMS).encode())}
    ok(client.post(f"/v1/{route}", data={field: shelf}, files=upload))
    [source] = check(client, PAPER, name="other")["sources"]
    assert facts(source) == (None, [], False)


def test_json_named_as_a_paper_states_nothing_on_the_command_line(gont, tmp_path):
    (paper := tmp_path / "essay.txt").write_text(json.dumps(CLAIMS))
    (other := tmp_path / "other.txt").write_text(json.dumps({**CLAIMS, "url": None}))
    gont.run("collections", "add", "essays", "--kind", "submitted")
    gont.run("add", paper, "--collection", "essays")
    [report] = gont.json("check", other)
    assert (report["author"], report["date"]) == (None, None)
    assert facts(report["sources"][0]) == (None, [], False)


def test_an_authors_id_is_one_person_only_for_one_key(server, client, shelf):
    other = server.client(server.key_to(shelf))
    for author, own_elsewhere in (("17", 0), ("Иванов И.И.", 1), ("anna@uni.test", 1)):
        text = paragraph(author)
        check(client, text, store=shelf, author=author)
        assert check(client, text, author=author)["own"] == 1
        assert check(other, text, author=author)["own"] == own_elsewhere


def test_a_paper_sent_twice_is_not_its_own_source(server, client, shelf):
    first, again = (check(client, PAPER, store=shelf, name="essay.docx") for _ in range(2))
    assert (again["document"], again["borrowed"]) == (first["document"], 0)
    for report in (again, check(client, PAPER, name="essay.docx")):
        assert "same_paper" in [each["code"] for each in report["warnings"]] and not ids(report)
    assert check(client, PAPER, name="copy.docx")["borrowed"] == 1
    assert check(server.client(server.key_to(shelf)), PAPER, name="essay.docx")["borrowed"] == 1


def test_equal_papers_with_other_external_ids_are_two_papers(client, shelf):
    reports = [check(client, PAPER, store=shelf, external_id=each) for each in "112"]
    assert [each["borrowed"] for each in reports] == [0, 0, 1]


def test_a_paper_that_was_taken_back_can_be_handed_in_again(client, shelf):
    first = check(client, PAPER, store=shelf)["document"]
    ok(client.delete(f"/v1/documents/{first}"), 204)
    assert check(client, PAPER, store=shelf)["document"] > first


def test_a_stored_check_that_fails_keeps_no_paper(server, shelf):
    server.gont.run("collections", "connect", f"{shelf}-away", "http://127.0.0.1:1", "--key", "k")
    client = server.client(server.key_to(shelf, f"{shelf}-away"))
    order = {"text": PAPER, "store": shelf, "author": "17"}
    failed = client.post("/v1/checks", json={**order, "all_or_nothing": True})
    server.gont.run("collections", "disconnect", f"{shelf}-away")
    assert refusal(failed) == (422, "incomplete")
    assert ok(client.get("/v1/collections"))[0]["documents"] == 0
    assert ok(client.post("/v1/checks", json=order))["original"] == 1


def test_seeds_need_the_collection_that_they_fill(server, shelf):
    key = server.key_to(shelf, role="curate")
    seeding = server.client(key).post("/v1/topics/roofs/seeds", json={"urls": ["http://a.test/"]})
    assert refusal(seeding) == (403, "forbidden")


def test_a_link_hides_other_students_unless_asked(client, shelf):
    secret = paragraph("only hers")
    paper = add(client, shelf, essay(PAPER, secret), author="Мария Белова", name="belova.docx")
    report = check(client, PAPER, author="Петров")

    def shown(**wanted):
        url = ok(client.post(f"/v1/reports/{report['id']}/links", json=wanted), 201)["url"]
        passage = client.get(f"{url}/passage", params={"source": paper, "start": 0})
        pages = client.get(url).raise_for_status().text + passage.raise_for_status().text
        return [each in pages for each in ("Белова", "belova", secret[:40])]

    assert (shown(), shown(show_papers=True)) == ([False] * 3, [True] * 3)
    ok(client.delete(f"/v1/documents/{paper}"), 204)
    assert shown(show_papers=True) == [False] * 3


def test_an_old_database_revives_no_key_secret_or_link(gont, tmp_path):
    secrets = [gont.json("keys", "add", name)[0]["key"] for name in ("kept", "gone", "rotated")]
    with Server(gont) as server:
        client = server.client(secrets[0])
        links = [f"/v1/reports/{check(client, PAPER)['id']}/links" for _ in range(2)]
        paths = [ok(client.post(each), 201)["url"].removeprefix(server.url) for each in links]
        gont.run("backup", tmp_path / "backup")
        ok(client.delete(links[1]), 204)
        gont.run("keys", "revoke", "gone")
        gont.run("keys", "rotate", "rotated")
    for file in gont.data.glob("state.sqlite*"):
        file.unlink()
    shutil.copy(tmp_path / "backup/state.sqlite", gont.data)
    with Server(gont) as server:
        statuses = [server.client(each).get("/v1/collections").status_code for each in secrets]
        statuses += [server.client().get(path).status_code for path in paths]
    assert statuses == [200, 401, 401, 200, 404]
