"""Several papers at once: compared with each other, stored, and told of later ones."""

import csv
import io

import pytest
from playwright.sync_api import expect

from gont.service.keys import authenticate
from tests.documents import files
from tests.search.forms import filled_form
from tests.service.calls import add, check, ids, ok, refusal
from tests.service.receiver import Receiver
from tests.service.texts import essay, paragraph
from tests.waiting import wait_for

SHARED = paragraph("shared")
BLANK = filled_form("", [""] * 3)


def paper(number, last=None):
    answers = [paragraph(f"{number} {part}", 4) for part in range(2)]
    return filled_form(f"Студент {number}", [*answers, last or paragraph(f"{number} last")])


CLASS = {f"{n}.txt": paper(n, SHARED if n in (2, 5) else None).encode() for n in range(1, 7)}


@pytest.fixture
def shelf(server):
    return server.new_collection("submitted")


def send(client, members=CLASS, more=(), **fields):
    uploads = [("file", ("class.zip", files.zipped(members))), *more]
    return ok(client.post("/v1/checks", files=uploads, data=fields))


def peers(batch):
    return [[peer["position"] for peer in report["peers"]] for report in batch["results"]]


def codes(report):
    return [warning["code"] for warning in report["warnings"]]


def test_a_class_is_compared_and_nothing_is_stored(client):
    members = CLASS | {"=1+1.txt": CLASS["2.txt"]}
    batch = send(client, members, together="true")
    assert [sorted(each) for each in peers(batch)] == [[], [5, 7], [], [], [2, 7], [], [2, 5]]
    assert {report["borrowed"] for report in batch["results"]} == {0}
    assert (codes(batch), len(batch["pairs"])) == (["likely_template"], 3)
    assert ok(client.get("/v1/collections"))[0]["documents"] == 0
    table = client.get(f"/v1/checks/{batch['id']}/pairs.csv").content.decode("utf-8-sig")
    first = next(csv.DictReader(io.StringIO(table)))
    assert (first["first_name"], first["second_name"]) == ("class.zip/2.txt", "class.zip/=1+1.txt")

    apart = send(client)
    assert (apart["together"], codes(apart), peers(apart)) == (False, ["not_compared"], [[]] * 6)
    assert codes(apart["results"][0]) == ["not_compared"]


def test_a_stored_class_blames_nobody_by_order_and_has_no_one_author(client, shelf):
    batch = send(client, store=shelf, author="Иванов", authors=["5.txt = Петров"])
    reports = batch["results"]
    assert peers(batch) == [[], [5], [], [], [2], []]
    assert [(each["borrowed"], each["own"]) for each in reports] == [(0, 0)] * 6
    assert [each["author"] for each in reports] == [None] * 4 + ["Петров", None]
    assert "author_not_applied" in codes(batch)
    assert reports[1]["peers"][0]["document"] == reports[4]["document"]
    fresh = ok(client.post(f"/v1/reports/{reports[4]['id']}/refresh"))
    assert (fresh["sources"], fresh["peers"]) == ([], reports[4]["peers"])


def test_files_of_one_name_each_have_their_author_and_no_hidden_title(client, shelf):
    uploads = [("file", ("essay.pdf", files.pdf([paragraph(n)]))) for n in (1, 2)]
    data = {"store": shelf, "author": ["anna", "boris"]}
    ok(client.post("/v1/checks", files=uploads, data=data))
    [source] = check(client, paragraph(2))["sources"]
    assert (source["name"][:13], source["author"], source["title"]) == (
        "essay (2).pdf",
        "boris",
        None,
    )
    one_short = client.post("/v1/checks", files=uploads * 2, data=data)
    assert refusal(one_short) == (422, "bad_request")


def test_one_author_is_refused_for_an_added_class(client, shelf):
    upload = {"file": ("class.zip", files.zipped(CLASS))}
    answer = client.post("/v1/documents", files=upload, data={"collection": shelf, "author": "A"})
    assert refusal(answer) == (422, "one_author")
    assert ok(client.get("/v1/collections"))[0]["documents"] == 0


def test_a_template_file_is_left_out_and_not_cited(client, shelf):
    check(client, paper(1), store=shelf, name="classmate")
    assert check(client, paper(2))["borrowed"] > 0.15
    template = ("template", ("form.docx", files.docx(BLANK.split("\n"))))
    [report] = send(client, {"2.txt": paper(2)}, [template])["results"]
    assert (report["borrowed"], report["cited"], report["sources"]) == (0, 0, [])
    assert {part["kind"] for part in report["excluded"]} == {"template"}
    assert ok(client.post(f"/v1/reports/{report['id']}/refresh"))["borrowed"] == 0
    assert check(client, paper(1), template=BLANK)["borrowed"] > 0.97


def test_an_earlier_report_gets_news_and_is_not_accused_by_it(server, shelf, open_page):
    key = server.key_to(shelf)
    client, text = server.client(key), essay(paragraph(1), paragraph(2))
    with Receiver() as receiver:
        first = check(client, text, store=shelf, author="A", webhook=receiver.url, external_id="7")
        unstored, other = check(client, text, exclude_sources=[first["document"]]), paragraph(3)
        bystander = check(client, other, store=shelf, author="C")
        check(client, essay(other, paragraph(4)), store=shelf, author="C")
        copier = server.client(server.key_to(shelf))
        copy = check(copier, text, store=shelf, author="B")
        wait_for(lambda: len(receiver.calls) == 2)
        events = receiver.events(authenticate(server.engine, key).webhook_secret)
        [event] = (each for each in events if each["type"] == "report.news")
    assert (event["id"], event["external_id"], event["document"]) == (
        first["id"],
        "7",
        copy["document"],
    )
    for address in (event["location"], f"/v1/checks/{first['id']}"):
        assert [each["document"] for each in ok(client.get(address))["news"]] == [copy["document"]]
    assert ok(client.get(f"/v1/reports/{bystander['id']}"))["news"] == []

    page = open_page(key, f"/reports/{first['id']}")
    expect(page.locator("#news")).to_contain_text("match this one: 1")
    page.get_by_role("button", name="Check again").click()
    expect(page.locator("#later")).to_contain_text("100%")
    expect(page.locator("#news")).to_have_count(0)
    expect(page.locator("#borrowed")).to_have_text("0%")
    assert ok(client.post(f"/v1/reports/{unstored['id']}/refresh"))["borrowed"] == 0
    assert ok(copier.post(f"/v1/reports/{copy['id']}/refresh"))["borrowed"] > 0.99


def test_a_page_that_is_only_seen_later_still_accuses(server, shelf):
    pages = server.new_collection()
    client = server.client(server.key_to(shelf, pages, role="curate"))
    report = check(client, paragraph(1), store=shelf)
    source = add(client, pages, paragraph(1))
    fresh = ok(client.post(f"/v1/reports/{report['id']}/refresh"))
    assert (ids(fresh), fresh["borrowed"]) == ([source], 1)


def test_a_teacher_compares_a_class_on_the_page(open_page, server, shelf):
    page = open_page(server.key_to(shelf))
    chosen = [{"name": k, "mimeType": "text/plain", "buffer": v} for k, v in CLASS.items()]
    page.set_input_files("[name=file]", chosen)
    page.get_by_role("button", name="Run the check").click()
    expect(page.locator("#pairs tbody tr")).to_have_count(1)
    expect(page.locator("#template")).to_contain_text("Критерии оценивания")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as CSV").click()
    assert "2.txt,5.txt" in download.value.path().read_text()
    page.get_by_role("link", name="Side by side").click()
    expect(page.locator(".sides .same")).to_have_count(2)
    assert page.locator(".sides .same").all_text_contents() == [SHARED, SHARED]
    page.go_back()
    page.get_by_role("link", name="5.txt").click()
    page.locator("#peers").get_by_role("link", name="2.txt").click()
    expect(page.locator(".sides h2")).to_have_text(["2.txt", "5.txt"])


def test_checking_again_searches_new_collections_but_not_unticked_ones(server, shelf):
    curator, unticked = server.client(server.key_to("*", role="curate")), server.new_collection()
    add(curator, unticked, paragraph("again 1"))
    text = essay(paragraph("again 1"), paragraph("again 2"))
    sent = curator.post("/", data={"text": text, "collections": shelf})
    source = add(curator, server.new_collection(), paragraph("again 2"))
    assert ids(ok(curator.post(f"/v1{sent.headers['location']}/refresh"))) == [source]
