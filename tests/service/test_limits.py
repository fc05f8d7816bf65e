"""A small server on a full disk, which also asks the usual one as a partner."""

import http.client
import json
import socket
import ssl
from contextlib import ExitStack, closing

import pytest
import trustme

from gont.actions.partners import connect_partner
from search.partners import Partner, ask_partners
from search.report.model import Options
from tests.command import Gont
from tests.crawler.web import Web
from tests.service.calls import LATER, add, check, ids, ok, refusal
from tests.service.server import Server
from tests.service.texts import essay, paragraph
from tests.waiting import wait_for

LOCAL, REMOTE = paragraph("local"), paragraph("remote")
LIMIT, LARGE = 200_000, 50_000


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    (folder / "local.txt").write_text(LOCAL)
    Gont(folder / "data").run("add", folder / "local.txt")
    gont = Gont(
        folder / "data",
        WORKERS=1,
        INDEX__RESERVE_MIB=10**12,
        SERVICE__MAX_BODY_BYTES=LIMIT,
        SERVICE__LARGE_BYTES=LARGE,
        SERVICE__SMALL_PLACES=4,
        SERVICE__LARGE_PLACES=1,
    )
    with Server(gont) as running:
        yield running


def begin(server, key, size):
    """A request whose body has not come yet, so that it holds its place."""
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=120)
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    connection.request("POST", "/v1/checks", headers=headers | {"Content-Length": str(size)})
    return closing(connection)


def wait_until_in_hand(server, tier, count):
    wait_for(lambda: f"gont_{tier}_requests {count}." in server.client().get("/metrics").text)


def test_a_body_is_refused_before_it_has_come(small):
    key = small.key_to("main")
    with begin(small, key, LIMIT + 1) as connection:
        assert connection.getresponse().status == 413
    endless = (b" " * 10_000 for _ in range(LIMIT // 10_000 + 1))
    headers = {"Content-Type": "application/json"}
    answer = small.client(key).post("/v1/checks", content=endless, headers=headers)
    assert refusal(answer) == (413, "body_too_large")


def test_overload_is_refused_and_passes(small):
    greedy, other = small.key_to("main"), small.key_to("main")

    def refused(key):
        answer = small.client(key).post("/v1/checks", json={"text": LOCAL})
        assert int(answer.headers["retry-after"]) > 0
        return refusal(answer)

    with ExitStack() as stalled:
        for _ in range(3):
            stalled.enter_context(begin(small, greedy, 100))
        wait_until_in_hand(small, "small", 3)
        assert refused(greedy) == (429, "too_many_requests")
        assert ids(check(small.client(other), LOCAL)) == [1]
        stalled.enter_context(begin(small, other, 100))
        wait_until_in_hand(small, "small", 4)
        assert refused(other) == (503, "overloaded")
        ok(small.client().get("/healthz"))
    wait_until_in_hand(small, "small", 0)
    assert ids(check(small.client(greedy), LOCAL)) == [1]


def test_large_documents_leave_room_for_small_ones(small):
    client = small.client(small.key_to("main"))
    with begin(small, small.key_to("main"), LARGE + 1):
        wait_until_in_hand(small, "large", 1)
        large = client.post("/v1/checks", json={"text": LOCAL + " " * LARGE})
        assert refusal(large) == (503, "overloaded")
        assert ids(check(client, LOCAL)) == [1]
    wait_until_in_hand(small, "large", 0)


def test_a_full_disk_still_answers_checks_and_promises_nothing(small):
    client = small.client(small.key_to("main"))
    report = ok(client.post("/v1/checks", json={"text": LOCAL}, headers={"Idempotency-Key": "1"}))
    assert (ids(report), report["id"]) == ([1], None)
    assert refusal(client.post("/v1/checks", json={"text": LOCAL}, headers=LATER)) == (
        503,
        "disk_full",
    )
    page = client.post("/", data={"text": LOCAL, "collections": "main"}).text
    assert "is not kept" in page
    assert '<template id="beside-1-0">' in page


def test_a_partners_collection_is_joined_like_any_other(small, server, curator, shelf, tmp_path):
    theirs = add(curator, shelf, essay(REMOTE, paragraph("private")), name="Thesis")
    small.gont.run("collections", "connect", "partner", server.url, "--key", server.key_to(shelf))
    report = check(small.client(small.key_to("main", "partner")), essay(LOCAL, REMOTE))
    assert [block["source"] for block in report["blocks"]] == [1, f"partner:{theirs}"]
    assert (report["complete"], report["collections"]) == (True, ["main", "partner"])
    assert paragraph("private")[:40] not in json.dumps(report)
    assert ids(check(small.client(small.key_to("main")), essay(LOCAL, REMOTE))) == [1]
    (file := tmp_path / "essay.txt").write_text(essay(LOCAL, REMOTE))
    [printed] = small.gont.json("check", file, "--collection", "main", "--collection", "partner")
    assert printed["blocks"] == report["blocks"]
    assert "partner" in small.gont.json("check", file)[0]["collections"]


def test_a_partner_that_refuses_makes_the_report_incomplete(small, server):
    connect_partner(small.engine, Partner("refusing", server.url, "gont_wrong", None))
    client = small.client(small.key_to("main", "refusing"))
    report = check(client, LOCAL)
    assert (ids(report), report["complete"], report["missing_collections"]) == (
        [1],
        False,
        ["refusing"],
    )
    strict = client.post("/v1/checks", json={"text": LOCAL, "all_or_nothing": True})
    assert refusal(strict) == (503, "incomplete")


def test_silent_partners_are_given_up_at_the_deadline():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        asked = [Partner(name, url, "key", None) for name in "ab"]
        findings = ask_partners(asked, LOCAL, Options(), seconds=0.2)()
    assert [(each.collection, each.error.code) for each in findings] == [
        ("a", "late"),
        ("b", "late"),
    ]


def test_a_partners_own_authority_is_trusted_only_when_it_is_named(tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.3.1").configure_cert(context)
    authority.cert_pem.write_to_path(named := tmp_path / "ca.pem")
    with Web() as web:
        asked = [Partner("a", web.site(host="127.0.3.1", tls=context).url, "key", None)]
        answers = [ask_partners(asked, "text", Options(), 60, each)() for each in (None, named)]
    assert [findings.error.code for [findings] in answers] == ["unreachable", "refused"]
