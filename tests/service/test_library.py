"""The library through the API, the command line and a browser."""

import io
import zipfile

import pytest
from playwright.sync_api import expect

from tests.service.calls import add, check, ok, refusal
from tests.service.texts import essay, paragraph

WALRUS = "Моржи лежали на льдине."


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return packed.getvalue()


def listed(client, **query):
    return [each["id"] for each in ok(client.get("/v1/documents", params=query))["documents"]]


@pytest.fixture
def text(shelf):
    return essay(paragraph(f"{shelf} 1", 3), WALRUS, paragraph(f"{shelf} 2", 3))


def test_documents_are_listed_searched_and_shown(server, shelf, curator, client, text, tmp_path):
    first = add(
        curator, shelf, text, name="walruses", url=f"https://a.example/{shelf}", date="2019"
    )
    second = add(curator, shelf, paragraph(shelf, 4), title="О морже")
    assert listed(client) == listed(client, q="моржами") == [second, first]
    assert listed(client, site="a.example") == listed(client, until="2019") == [first]
    page = ok(client.get("/v1/documents", params={"limit": 1}))
    add(curator, shelf, paragraph(f"{shelf} 3", 4))
    assert listed(client, cursor=page["next"]) == [first]

    check(client, text)
    (file := tmp_path / "essay.txt").write_text(text)
    server.gont.json("check", file, "--collection", shelf, "--quick")
    record = ok(client.get(f"/v1/documents/{first}"))
    assert (record["text"], record["checks"], record["date"]) == (text, 2, "2019")
    assert server.gont.json("documents", "show", first) == [record]
    [line] = server.gont.json("documents", "search", "льдины", "морж", "--collection", shelf)
    assert (line["id"], line["name"]) == (first, "walruses") and WALRUS in line["snippet"]

    for query, code in (({"since": "soon"}, "bad_date"), ({"cursor": "x"}, "bad_request")):
        assert refusal(client.get("/v1/documents", params=query)) == (422, code)


def test_a_key_reads_only_what_it_was_given(server, shelf, curator, text):
    number, papers = add(curator, shelf, text), server.new_collection("submitted")
    stranger = server.client(server.key_to(papers))
    assert listed(stranger, q="морж") == []
    assert refusal(stranger.get(f"/v1/documents/{number}")) == (404, "not_found")
    assert refusal(stranger.get("/v1/documents?withdrawn=true")) == (403, "forbidden")
    assert refusal(stranger.post("/v1/collections", json={"name": papers})) == (403, "forbidden")
    blind = server.client(server.key_to(shelf, shows_text=False))
    for path in (f"/v1/documents/{number}", "/v1/documents?q=морж", f"/library/documents/{number}"):
        assert blind.get(path).is_success and "льдине" not in blind.get(path).text
    paper = add(stranger, papers, text)
    assert ok(stranger.get(f"/v1/documents/{paper}"))["text"] == text
    colleague = server.client(server.key_to(papers))
    assert ok(colleague.get(f"/v1/documents/{paper}"))["hidden"] == "forbidden"


def test_a_curator_drops_files_finds_one_withdraws_it_and_undoes_that(
    open_page, server, shelf, curator, text
):
    page = open_page(server.key_to(shelf, role="curate"))
    page.get_by_role("link", name="Library").click()
    expect(page.locator("#found")).to_contain_text("The library is empty")
    page.get_by_role("link", name="Add documents").click()
    archive = zipped({"copy.txt": text, "short.txt": "Too short.", "empty.txt": ""})
    files = {"<i>морж.txt": text.encode(), "more.zip": archive}
    chosen = [{"name": k, "mimeType": "text/plain", "buffer": v} for k, v in files.items()]
    page.set_input_files("[name=file]", chosen)
    page.fill("[name=date]", "soon")
    page.get_by_role("button", name="Add to the collection").click()
    expect(page.locator("[name=date] + .field-error")).to_be_visible()
    page.fill("[name=date]", "31.03.2020")
    page.get_by_role("button", name="Add to the collection").click()
    expect(page.locator("#done")).to_have_text("2 / 2")
    verdicts = page.locator("#verdicts tbody .tag").all_text_contents()
    assert verdicts == ["Added", "Duplicate", "Refused", "Not read"]

    page.goto("/library")
    page.fill("[name=q]", "льдинами")
    page.fill("[name=until]", "2019")
    page.fill("[name=since]", "2021")
    page.press("[name=q]", "Enter")
    expect(page.locator("[name=until] + .field-error")).to_be_visible()
    page.fill("[name=since]", "")
    page.fill("[name=until]", "2020")
    page.press("[name=q]", "Enter")
    expect(page.locator(".snippet b")).to_have_text("льдине")
    page.get_by_role("link", name="<i>морж.txt").click()
    assert page.text_content("#text") == text

    page.get_by_role("button", name="Withdraw").click()
    expect(page.locator("[name=reason] + .field-error")).to_be_visible()
    page.select_option("[name=place]", index=1)
    page.fill("[name=reason]", "One place")
    page.get_by_role("button", name="Withdraw").click()
    expect(page.locator("#places .tag.failed")).to_have_count(1)
    assert [each["name"] for each in check(curator, text)["sources"]] == ["more.zip/copy.txt"]
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#places .tag.failed")).to_have_count(0)
    page.fill("[name=reason]", "The author asked")
    page.get_by_role("button", name="Withdraw").click()
    expect(page.get_by_role("status")).to_contain_text("The author asked")
    assert check(curator, text)["sources"] == listed(curator) == []
    page.goto("/library?withdrawn=1")
    page.locator("#found h3 a").click()
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#checks")).to_have_text("1")
    expect(page.locator("#text")).to_contain_text(WALRUS)


def test_an_operator_makes_a_collection_and_erases_a_paper_on_a_phone(open_page, server, text):
    name = f"работы-{server.new_collection()}"
    key = server.key_to(name, role="operate")
    page = open_page(key, "/library/add", locale="ru-RU", viewport={"width": 320, "height": 600})
    page.fill("[name=name]", name)
    page.select_option("[name=kind]", "submitted")
    page.get_by_role("button", name="Создать коллекцию").click()
    paper = {"name": "реферат.txt", "mimeType": "text/plain", "buffer": text.encode()}
    page.set_input_files("[name=file]", [paper, paper])
    page.fill("[name=author]", "Моржова Анна")
    page.get_by_role("button", name="Добавить в коллекцию").click()
    expect(page.locator("[name=author] + .field-error")).to_contain_text("Одного автора")
    page.set_input_files("[name=file]", paper)
    page.get_by_role("button", name="Добавить в коллекцию").click()
    page.get_by_role("link", name="реферат.txt").click()
    expect(page.locator(".facts")).to_contain_text("Моржова Анна")
    address = page.url
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Стереть").click()
    expect(page.get_by_role("status")).to_contain_text("стёрт")
    assert page.goto(address).status == 410
    assert listed(server.client(key), q="Моржова") == []
