"""An examiner's day, in a browser."""

import pytest
from playwright.sync_api import expect

from gont.service.tokens import end_session
from gont.web.pages.session import SESSION_COOKIE
from tests.documents import files
from tests.service.calls import add, check, ok, refusal
from tests.service.texts import essay, paragraph
from tests.waiting import wait_for

COPIED = [paragraph(f"examined {at}", 3) for at in range(3)]
ESSAY = essay(*(part for at, each in enumerate(COPIED) for part in (paragraph(40 + at), each)))


@pytest.fixture
def key(server, shelf, curator):
    for at, each in enumerate(COPIED):
        add(curator, shelf, essay(each, paragraph(50 + at, 9)), title=f"Source {at}")
    return server.key_to(shelf)


def upload(name, data):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def run(page):
    page.get_by_role("button", name="Run the check").click()


def test_options_stay_in_view_after_back_and_delete_says_what_stays(open_page, server):
    papers = server.new_collection("submitted")
    page = open_page(server.key_to(papers))
    page.fill("[name=text]", ESSAY)
    page.fill("[name=author]", "Ivanov")
    page.get_by_text("More options").click()
    page.select_option("[name=store]", papers)
    page.get_by_text("More options").click()
    expect(page.locator("#in-force")).to_have_text(f"Keep the text in: {papers}")
    run(page)
    expect(page.locator("#stored")).to_contain_text(f"stored in the collection {papers}")
    paper = page.get_by_role("link", name="Open it in the Library").get_attribute("href")
    page.go_back()
    expect(page.locator("[name=store]")).to_have_value(papers)
    expect(page.locator("[name=store]")).to_be_visible()
    expect(page.locator("[name=author]")).to_be_visible()

    page.goto("/")
    questions = []
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.accept()))
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("Your checks")).to_have_count(0)
    assert f"stays in the collection {papers}" in questions[0]
    page.goto(paper)
    expect(page.get_by_role("button", name="Erase")).to_be_visible()


def test_an_ended_session_and_a_bad_date_lose_nothing(open_page, server, key):
    page = open_page(key)

    def end_the_session():
        [cookie] = (each for each in page.context.cookies() if each["name"] == SESSION_COOKIE)
        end_session(server.engine, cookie["value"])

    def sign_in_again():
        expect(page.locator("dialog")).to_contain_text("session has ended")
        page.fill("dialog [name=key]", key)
        page.press("dialog [name=key]", "Enter")

    page.set_input_files("[name=file]", upload("essay.txt", ESSAY.encode()))
    page.get_by_text("More options").click()
    page.fill("[name=date]", "last spring")
    run(page)
    expect(page.locator("[name=date] + .field-error")).to_contain_text("not a date")
    page.fill("[name=date]", "")
    end_the_session()
    run(page)
    page.press("dialog [name=key]", "Escape")
    expect(page.locator("#check")).to_contain_text("session has ended")
    run(page)
    sign_in_again()
    expect(page.locator("main h1")).to_have_text("essay.txt")
    end_the_session()
    page.locator("mark").first.click()
    sign_in_again()
    page.get_by_role("button", name="Count as cited").click()
    expect(page.locator("mark.cited")).to_have_count(1)


def test_a_passage_is_edited_by_keyboard_and_on_a_phone(open_page, server, key):
    address = f"/reports/{check(server.client(key), ESSAY, quick=True)['id']}"
    page = open_page(key, address, viewport={"width": 320, "height": 568})
    page.locator("mark").first.press("Enter")
    for button in ("Leave this passage out", "Count as cited", "Count as own"):
        expect(page.get_by_role("button", name=button)).to_be_in_viewport(ratio=1)
    page.keyboard.press("Tab")
    expect(page.locator(":focus")).to_have_text("Leave this passage out")
    page.keyboard.press("Enter")
    expect(page.locator("mark:focus")).to_have_text(COPIED[1])
    page.keyboard.press("Enter")
    expect(page.locator("#beside h3")).to_have_text("Source 1")
    page.keyboard.press("Escape")
    expect(page.locator("mark:focus")).to_have_text(COPIED[1])
    page.get_by_role("button", name="Count it again").press("Enter")
    expect(page.locator("mark:focus")).to_have_text(COPIED[0])


def test_printing_waits_for_every_page_and_left_out_parts_are_grey(open_page, server, key):
    entries = [f"{n}. Adams, J. ({1990 + n}). Roofs. London: Harbour Press." for n in range(1, 5)]
    pdf = files.pdf([*ESSAY.split("\n\n"), "References", *entries], lines_a_page=3)
    report = ok(server.client(key).post("/v1/checks?quick=true", files={"file": ("a.pdf", pdf)}))
    page = open_page(key)
    failures = [1]
    page.route(
        "**/pages/7.png",
        lambda ask: ask.abort() if failures and failures.pop() else ask.continue_(),
    )
    page.goto(f"/reports/{report['id']}?view=pages")
    page.evaluate("""() => {
        window.print = () => (window.printed = all(".page img").map((e) => e.naturalWidth > 0));
    }""")
    page.keyboard.press("Control+p")
    printed = wait_for(lambda: page.evaluate("window.printed"))
    assert len(printed) > 7 and all(printed) and not failures
    page.locator(".page img").first.evaluate("e => (e.src = 'data:,')")
    wait_for(lambda: not page.locator(".page img").first.evaluate("e => e.naturalWidth"))
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    expect(page.locator(".page svg").first).to_be_hidden()
    expect(page.locator(".page").last.locator(".left-out")).to_be_visible()
    expect(page.locator(".page").first.locator(".left-out")).to_have_count(0)


def test_a_batch_tells_of_its_failures_and_its_papers_lead_back(open_page, key):
    page = open_page(key)
    page.set_input_files("[name=file]", [upload("a.txt", b""), upload("b.txt", b"Short.")])
    run(page)
    expect(page.get_by_role("alert")).to_contain_text("None of these files")
    page.goto("/")
    page.get_by_label("Compare several papers").uncheck()
    page.set_input_files("[name=file]", [upload("c.txt", ESSAY.encode()), upload("d.txt", b"")])
    run(page)
    page.get_by_role("link", name="c.txt", exact=True).click()
    page.get_by_role("link", name="Back to the batch").click()
    expect(page.locator("tr", has_text="d.txt")).to_be_visible()
    page.goto("/")
    expect(page.locator(".rows .tag")).to_have_text(["Failed: 1 of 2", "Failed"])
    expect(page.locator(".tag.done")).to_have_count(0)


def test_links_are_listed_and_ended_one_by_one(open_page, server, key, shelf):
    client = server.client(key)
    home = f"/reports/{check(client, ESSAY, quick=True)['id']}"
    older, newer = (ok(client.post(f"/v1{home}/links"), 201) for _ in range(2))
    reader, owner = open_page(path=newer["url"]), open_page(key, home)
    owner.get_by_role("link", name="Links: 2").click()
    owner.get_by_role("button", name="End this link").first.click()
    expect(owner.locator("#links tbody tr")).to_have_count(1)
    reader.locator("mark").first.click()
    expect(reader.locator("#passage")).to_contain_text("This link was ended")
    assert [each["id"] for each in ok(client.get(f"/v1{home}/links"))] == [older["id"]]
    stranger, one = server.client(server.key_to(shelf)), f"/v1{home}/links/{older['id']}"
    assert refusal(stranger.delete(one)) == (404, "not_found")
    assert server.client().get(older["url"]).is_success
    ok(client.delete(one), 204)
    assert refusal(client.delete(one)) == (404, "not_found")
    assert server.client().get(older["url"]).status_code == 404
