import re

import pytest
from sqlalchemy import select

from database.tables.service import api_keys
from tests.service.calls import add, check, ids, ok, refusal
from tests.service.texts import essay, paragraph

SECRET, OPEN = paragraph("secret"), paragraph("open")


def operations(server):
    for path, methods in ok(server.client().get("/openapi.json"))["paths"].items():
        for method in methods:
            yield method, path


def test_a_key_is_made_rotated_and_revoked_by_the_command(server):
    gont = server.gont
    [made] = gont.json("keys", "add", "journal")
    assert (made["role"], made["collections"]) == ("check", ["main"])
    with server.engine.connect() as connection:
        assert made["key"][5:] not in str(connection.execute(select(api_keys)).all())
    address = f"/v1/reports/{check(server.client(made['key']), OPEN)['id']}"
    link = ok(server.client(made["key"]).post(f"{address}/links"), 201)["url"]
    rotated = server.client(gont.json("keys", "rotate", "journal")[0]["key"])
    assert (
        server.client(made["key"]).get(address).status_code,
        rotated.get(address).status_code,
    ) == (401, 200)
    assert server.client().get(link).status_code == 404
    gont.run("keys", "revoke", "journal")
    assert refusal(rotated.get(address)) == (401, "unauthorized")
    [misspelt] = gont.json("keys", "add", "journal", "--collection", "mian", status=1)
    assert misspelt["error"]["code"] == "unknown_collection"


@pytest.mark.parametrize("key", [None, "gont_wrong"])
def test_all_under_v1_needs_a_key(server, key):
    stranger = server.client(key)
    for method, path in [*operations(server), ("get", "/v1/no-such-route")]:
        if path.startswith("/v1/"):
            answer = stranger.request(method, re.sub(r"{\w+}", "1", path))
            assert refusal(answer) == (401, "unauthorized")
            assert answer.headers["www-authenticate"] == "Bearer"


def test_roles_add_up(server, shelf):
    def statuses(role):
        client = server.client(server.key_to(shelf, "main", role=role))
        added = client.post("/v1/documents", json={"collection": shelf, "text": OPEN})
        seen = (client.get(path) for path in ("/", "/v1/topics", "/topics", "/operations"))
        return [each.status_code for each in (added, *seen)]

    assert statuses("check") == [403, 200, 403, 403, 403]
    assert statuses("curate") == [200, 200, 200, 200, 403]
    assert statuses("operate") == [200] * 5


def test_no_route_shows_or_changes_another_clients_report(server, client, curator, shelf):
    source = add(curator, shelf, SECRET)
    report = check(client, SECRET)
    other = server.client(server.key_to("*", role="operate"))
    pages = [
        ("get", "/reports/{id}"),
        ("get", "/checks/{id}"),
        ("get", "/reports/{id}/pages/1.png"),
        ("get", "/reports/{id}/report.pdf"),
        ("get", "/checks/{id}/pairs.csv"),
    ]
    pages += [
        ("post", f"/reports/{{id}}/{each}") for each in ("edits", "refresh", "links", "final")
    ]
    pages += [
        ("get", "/reports/{id}/passage?source={source}&start=0"),
        ("post", "/checks/{id}/delete"),
    ]
    for method, path in [*operations(server), *pages]:
        if "{id}" in path:
            answer = other.request(
                method, path.format(id=report["id"], source=source, link="a" * 16)
            )
            assert refusal(answer) == (404, "not_found"), path
    assert ok(other.get("/v1/checks")) == []
    assert ok(client.get(f"/v1/reports/{report['id']}")) == report


def test_a_collection_that_was_not_given_does_not_show(server, curator, shelf):
    hidden = add(curator, shelf, SECRET)
    own = server.new_collection()
    other = server.client(server.key_to(own, role="curate"))
    report = check(other, essay(SECRET, OPEN))
    assert (ids(report), report["collections"]) == ([], [own])
    assert shelf not in str(report) + other.get("/v1/collections").text + other.get("/").text
    for name in (shelf, "no-such-collection"):
        for path, field in (
            ("checks", {"collections": [name]}),
            ("findings", {"collections": [name]}),
            ("checks", {"store": name}),
            ("documents", {"collection": name}),
        ):
            assert refusal(other.post(f"/v1/{path}", json={"text": SECRET, **field})) == (
                403,
                "forbidden",
            )
    for document in (hidden, 10**9):
        assert refusal(other.delete(f"/v1/documents/{document}")) == (404, "not_found")
    assert add(other, own, SECRET) > hidden, "it is new there, not a duplicate"


def test_a_key_may_see_matches_without_the_sources_words(server, curator, shelf):
    source = add(curator, shelf, essay(SECRET, OPEN))
    client = server.client(server.key_to(shelf, shows_text=False))
    address = f"/reports/{check(client, OPEN)['id']}"
    assert ok(client.get(f"/v1{address}/sources/{source}"))["hidden"] == "forbidden"
    passage = client.get(f"{address}/passage?source={source}&start=0").text
    assert "may not see" in passage
    assert SECRET[-40:] not in passage + client.get(f"/v1{address}/html").text
    assert SECRET[-40:] in curator.get(f"/v1/reports/{check(curator, OPEN)['id']}/html").text
