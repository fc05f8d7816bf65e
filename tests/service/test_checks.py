import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.documents import files
from tests.service.calls import LATER, add, check, finished, ids, ok, refusal
from tests.service.texts import essay, paragraph

COPIED, OTHER, OWN = paragraph("copied"), paragraph("other"), paragraph("own")
ESSAY = essay(OWN, COPIED)


@pytest.fixture
def source(curator, shelf):
    return add(curator, shelf, essay(OTHER, COPIED), name="Roofs", url="https://example.org/a")


def test_a_check_gives_the_commands_report_and_stores_nothing(
    server, client, shelf, source, tmp_path
):
    report = check(client, ESSAY)
    [block] = report["blocks"]
    assert (block["source"], block["kind"]) == (source, "borrowed")
    assert ESSAY[block["start"] : block["end"]] == COPIED
    assert [each["documents"] for each in ok(client.get("/v1/collections"))] == [1]
    (file := tmp_path / "essay.txt").write_text(ESSAY)
    [printed] = server.gont.json("check", file, "--collection", shelf)
    assert {name: report[name] for name in printed} == printed | {"name": "text"}


@pytest.mark.parametrize("name", ["docx", "pdf", "txt"])
def test_a_file_scores_as_its_text_does(client, source, name):
    upload = {"file": (f"эссе.{name}", getattr(files, name)([OWN, COPIED]))}
    report = ok(client.post("/v1/checks", files=upload))
    assert (report["name"], ids(report)) == (f"эссе.{name}", [source])
    assert report["borrowed"] == pytest.approx(check(client, ESSAY)["borrowed"], abs=0.02)


def test_a_files_own_date_and_author_are_not_believed(client, source):
    report = ok(client.post("/v1/checks", files={"file": ("a.pdf", files.pdf([OWN, COPIED]))}))
    assert (report["author"], report["date"], report["sources"][0]["later"]) == (None, None, False)


def test_an_archive_gives_a_result_for_each_member(client, source):
    members = {"a.txt": ESSAY.encode(), "b.txt": b"Too short.", "c.txt": OWN.encode()}
    batch = ok(client.post("/v1/checks", files={"file": ("group.zip", files.zipped(members))}))
    copied, short, original = batch["results"]
    assert (ids(copied), short["error"]["code"], ids(original)) == ([source], "too_short", [])
    assert ok(client.get(f"/v1/reports/{copied['id']}")) == copied
    assert ok(client.get(f"/v1/checks/{batch['id']}")) == batch


def test_a_queued_check_ends_as_one_answered_at_once(client, source):
    accepted = client.post("/v1/checks", json={"text": ESSAY}, headers=LATER)
    assert accepted.status_code == 202
    report = ok(finished(client, accepted.headers["location"]))
    assert report["blocks"] == check(client, ESSAY)["blocks"] != []
    failed = client.post("/v1/checks", json={"text": "Too short."}, headers=LATER)
    assert refusal(finished(client, failed.headers["location"])) == (422, "too_short")
    assert [each["status"] for each in ok(client.get("/v1/checks"))] == ["failed", "done", "done"]


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ({"json": {"text": "Too short."}}, (422, "too_short")),
        ({"json": {"text": ""}}, (422, "empty")),
        ({"json": {}}, (422, "bad_request")),
        ({"json": {"text": 5}}, (422, "bad_request")),
        ({"json": {"text": ESSAY, "colections": []}}, (422, "bad_request")),
        ({"json": {"text": ESSAY, "date": "01/02/2024"}}, (422, "ambiguous_date")),
        ({"json": {"text": ESSAY, "as_of": 10**9}}, (422, "unknown_version")),
        (
            {"content": b'{"text": ', "headers": {"content-type": "application/json"}},
            (400, "bad_json"),
        ),
        ({"content": b"x", "headers": {"content-type": "multipart/form-data"}}, (400, "bad_form")),
        ({"content": ESSAY}, (415, "unsupported_media_type")),
        ({"files": {"file": ("a.pdf", b"%PDF-1.4\n1 0 obj")}}, (422, "damaged")),
    ],
)
def test_bad_input_gets_a_problem_document(client, request_, expected):
    assert refusal(client.post("/v1/checks", **request_)) == expected


@pytest.mark.parametrize("media_type", ["application/json", "application/x-www-form-urlencoded"])
def test_small_bodies_are_json_under_any_media_type(client, source, media_type):
    address, headers = f"/v1/reports/{check(client, ESSAY)['id']}", {"content-type": media_type}

    def send(body):
        return client.patch(address, content=body, headers=headers)

    assert ok(send(b""))["borrowed"] > 0
    assert ok(send(json.dumps({"edits": [{"source": source, "action": "off"}]})))["borrowed"] == 0
    for body in (b"{", b"\xff{}"):
        assert refusal(send(body)) == (400, "bad_json")
    for body in (b'{"edit": []}', b'{"edits": [{"source": 1, "action": "drop"}]}'):
        assert refusal(send(body)) == (422, "bad_request")
    assert refusal(send(iter([b" " * 2**20, b"{}"]))) == (413, "body_too_large")


def test_a_repeated_idempotency_key_gives_the_first_result(server, client, shelf, source):
    def send(sender, text):
        return sender.post("/v1/checks", json={"text": text}, headers={"Idempotency-Key": "17"})

    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(lambda _: ok(send(client, ESSAY)), range(4)))
    assert answers == answers[:1] * 4
    assert refusal(send(client, OWN)) == (409, "idempotency_conflict")
    assert len(ok(client.get("/v1/checks"))) == 1
    assert ok(send(server.client(server.key_to(shelf)), OWN))["id"] != answers[0]["id"]


def test_a_repeated_upload_is_the_same_whatever_its_boundary(client):
    upload = {"files": {"file": ("a.txt", OWN.encode())}, "headers": {"Idempotency-Key": "a"}}
    assert ok(client.post("/v1/checks", **upload)) == ok(client.post("/v1/checks", **upload))


def test_options_narrow_a_check(client, curator, shelf, source):
    before = check(client, ESSAY)["index_version"]
    newer = add(curator, shelf, essay(OWN, paragraph("more")))
    assert sorted(ids(check(client, ESSAY))) == [source, newer]
    assert ids(check(client, ESSAY, as_of=before)) == [source]
    assert ids(check(client, ESSAY, since=before)) == [newer]
    assert ids(check(client, ESSAY, exclude_sources=[source])) == [newer]
    assert ids(check(client, ESSAY, exclude_urls=["example.org"])) == [newer]
    assert ids(check(client, ESSAY, smallest_match=100)) == []
    form = {"data": {"exclude_sources": [source]}, "files": {"file": ("a.txt", ESSAY.encode())}}
    assert ids(ok(client.post("/v1/checks", **form))) == [newer]


def test_offsets_can_count_as_javascript_does(client, source):
    text = "🙂🙂 " + ESSAY
    report = ok(client.post("/v1/checks?offsets=utf16", json={"text": text}))
    [block] = report["blocks"]
    assert text.encode("utf-16-le")[2 * block["start"] : 2 * block["end"]] == COPIED.encode(
        "utf-16-le"
    )
    address = f"/v1/reports/{report['id']}"
    assert (
        ok(client.get(f"{address}?offsets=codepoints"))["blocks"][0]["start"] == block["start"] - 2
    )
    edit = {"source": source, "action": "cited", "start": block["start"], "end": block["end"]}
    assert ok(client.patch(address, json={"edits": [edit]}))["blocks"] == [
        block | {"kind": "cited"}
    ]


def test_an_edit_lasts_and_can_be_undone(client, source):
    report = check(client, ESSAY)
    address = f"/v1/reports/{report['id']}"
    edited = ok(client.patch(address, json={"edits": [{"source": source, "action": "off"}]}))
    assert (edited["borrowed"], edited["sources"][0]["off"]) == (0, True)
    assert ok(client.post(f"{address}/refresh"))["borrowed"] == 0
    assert ok(client.get("/v1/checks"))[0]["borrowed"] == 0
    unknown = {"edits": [{"source": 0, "action": "off"}]}
    assert refusal(client.patch(address, json=unknown)) == (422, "unknown_source")
    assert ok(client.patch(address, json={"reset": True}))["borrowed"] == report["borrowed"]
    assert client.get(f"{address}/text").text == ESSAY
    ok(client.delete(f"/v1/checks/{report['id']}"), 204)
    assert refusal(client.get(address)) == (404, "not_found")


def test_a_withdrawn_document_leaves_old_reports_source_views(client, curator, source):
    view = f"/v1/reports/{check(client, ESSAY)['id']}/sources/{source}"
    assert [each["text"] for each in ok(client.get(view))["passages"]] == [COPIED]
    assert refusal(client.delete(f"/v1/documents/{source}")) == (403, "forbidden")
    ok(curator.delete(f"/v1/documents/{source}?reason=Asked"), 204)
    assert ok(client.get(view)) == {"source": source, "hidden": "withdrawn", "passages": []}
    assert ids(check(client, ESSAY)) == []
    ok(curator.post(f"/v1/documents/{source}/reinstate"), 204)
    assert ids(check(client, ESSAY)) == [source]


def test_documents_are_added_through_the_gate(curator, shelf, source):
    lines = [{"id": "copy", "text": COPIED}, {"id": "new", "text": OWN}, {"id": "x", "text": "No."}]
    upload = {"file": ("more.jsonl", "\n".join(map(json.dumps, lines)).encode())}
    added = ok(curator.post("/v1/documents", data={"collection": shelf}, files=upload))["results"]
    assert [each["outcome"] for each in added] == ["duplicate", "added", "refused"]
    assert added[0]["duplicate_of"] == source
