"""Certificates, final reports, and what a learning management system needs."""

import hashlib

import pypdfium2
import pytest
from playwright.sync_api import expect

from tests.documents import files
from tests.search import texts
from tests.service.calls import add, check, ok, refusal
from tests.service.texts import essay, paragraph

URL = "https://xn--e1afmkfd.example/%D0%B3%D0%BE%D0%BD%D1%82?a=1&b=2"
TITLE = "Кровли <b>Севера</b> &amp; 木瓦"
ESSAY = essay(texts.RUSSIAN_HONEST, texts.RUSSIAN, paragraph(1), "The <i>very</i> last words.")


@pytest.fixture
def source(curator, shelf):
    return add(curator, shelf, texts.RUSSIAN, title=TITLE, url=URL)


def words_of(pdf):
    pages = pypdfium2.PdfDocument(pdf)
    return " ".join(" ".join(page.get_textpage().get_text_range().split()) for page in pages)


def test_the_certificate_says_all_that_a_committee_asks(client, shelf, source):
    file = files.docx(ESSAY.split("\n\n"))
    fields = {"author": "Лапина О. В.", "examiner": "Белова Е. С."}
    report = ok(client.post("/v1/checks", files={"file": ("вкр.docx", file)}, data=fields))
    address = f"/v1/reports/{report['id']}"
    start = report["blocks"][0]["start"]
    edit = {"action": "cited", "start": start, "end": start + 80}
    report = ok(client.patch(address, json={"edits": [edit]}))
    certificate, full = (
        words_of(client.get(f"{address}/{kind}?language=ru").content)
        for kind in ("certificate", "pdf")
    )
    wanted = (
        *("Справка", report["id"], "вкр.docx", *fields.values(), hashlib.sha256(file).hexdigest()),
        *(shelf, f"{report['borrowed']:.1%}".replace(".", ","), TITLE[:-3], "____"),
        *("https://пример.example/гонт?a=1&b=2", "«Деревянную черепицу"),
    )
    assert [each for each in wanted if each not in certificate or each not in full] == []
    assert "<i>very</i> last" in full
    assert "very" not in certificate
    assert "Certificate" in words_of(client.get(f"{address}/certificate").content)
    page = client.get(f"{address}/html")
    assert page.text.count("серебристый оттенок") == 2, "in the text, and in the source beside it"


def test_the_command_writes_the_same_pdf(server, shelf, source, tmp_path):
    (file := tmp_path / "essay.txt").write_text(ESSAY)
    options = ("--collection", shelf, "--pdf", tmp_path / "r.pdf", "--examiner", "E. Belova")
    [report] = server.gont.json("check", file, *options)
    words = words_of(tmp_path / "r.pdf")
    wanted = (
        hashlib.sha256(file.read_bytes()).hexdigest(),
        f"{report['borrowed']:.1%}",
        "E. Belova",
    )
    assert [each for each in (*wanted, "last words") if each not in words] == []


def test_a_final_report_cannot_change_and_is_verified_by_anyone(server, shelf, source, open_page):
    key = server.key_to(shelf)
    client, anyone = server.client(key), server.client()
    number = check(client, ESSAY, author="Лапина")["id"]
    assert refusal(anyone.get(f"/verify/{number}")) == (404, "not_found")
    page = open_page(key, f"/reports/{number}")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Make final").click()
    expect(page.locator("#final")).to_contain_text(number)
    expect(page.get_by_role("switch")).to_have_count(0)
    with page.expect_download() as download:
        page.get_by_role("link", name="Certificate, PDF").click()
    assert f"{server.url}/verify/{number}" in words_of(download.value.path())

    address = f"/v1/reports/{number}"
    final = ok(client.get(address))
    for change in (
        client.patch(address, json={"edits": [{"source": source, "action": "off"}]}),
        client.post(f"{address}/refresh"),
        client.delete(f"/v1/checks/{number}"),
    ):
        assert refusal(change) == (409, "report_final")
    assert ok(client.post(f"{address}/final", json={"examiner": "Another"})) == final
    verified = ok(anyone.get(f"/verify/{number}"))
    assert verified == {name: final[name] for name in verified}
    assert "Лапина" not in str(verified)
    stranger = open_page(path="/verify")
    stranger.get_by_label("Report number").fill(f" {number.upper()} ")
    stranger.get_by_role("button", name="Verify").click()
    expect(stranger.locator("#borrowed")).to_have_text(f"{final['borrowed']:.1%}")


def test_the_list_has_labels_shares_and_filters(client, source):
    first = check(client, ESSAY, external_id="42", group="М-41")
    second = check(client, paragraph(2), group="М-42")

    def listed(**filters):
        return [each["id"] for each in ok(client.get("/v1/checks", params=filters))]

    assert listed(external_id="42") == listed(group="М-41") == [first["id"]]
    assert listed(status="done", created_after="2001-01-01") == [second["id"], first["id"]]
    assert listed(status="failed") == listed(created_before="2001-01-01T10:00:00Z") == []
    row = ok(client.get("/v1/checks"))[1]
    names = ("external_id", "group", "borrowed", "cited", "own", "original")
    assert [row[name] for name in names] == [first[name] for name in names]


def test_only_a_report_may_be_framed_and_only_by_listed_sites(client, source):
    number = check(client, ESSAY)["id"]
    link = ok(client.post(f"/v1/reports/{number}/links"), 201)["url"]

    def ancestors(address):
        return client.get(address).headers["content-security-policy"].split("frame-ancestors ")[1]

    assert ancestors(link) == ancestors(f"/v1/reports/{number}/html") == "https://lms.example"
    assert ancestors("/") == ancestors("/sign-in") == "'none'"


def test_webhooks_are_described(server):
    webhooks = ok(server.client().get("/openapi.json"))["webhooks"]
    assert set(webhooks) == {"check.finished", "report.news"}
