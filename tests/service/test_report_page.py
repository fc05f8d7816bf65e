"""A teacher's tasks, in a browser."""

import re

import pypdfium2
import pytest
from playwright.sync_api import expect

from tests.documents import files
from tests.documents.essay import PARAGRAPHS
from tests.service.calls import add, check, ok
from tests.service.texts import essay, paragraph
from tests.waiting import wait_for

COPIED, QUOTED, DRAFT, OWN = (paragraph(seed, 3) for seed in ("copied", "quoted", "draft", "own"))
CONTEXT = paragraph("context", 1)
NOTE = "[1] Adams, J. (1998). Sayings. Harbour Press."
ESSAY = essay(
    OWN, COPIED, paragraph(1), f"As it was put, “{QUOTED}” [1].", paragraph(2), DRAFT, NOTE
)
PHONE = {"width": 360, "height": 740}


@pytest.fixture
def key(server, shelf, curator):
    url = f"https://example.org/{shelf}"
    add(curator, shelf, essay(CONTEXT, COPIED), title="Roofs", url=url)
    add(curator, shelf, essay(QUOTED, paragraph(3)), title="Sayings")
    add(curator, shelf, essay(DRAFT, paragraph(4)), title="First draft", author="Ann Lee")
    with server.index() as index:
        index.note_vanished(url, "2025-06-01", shelf)
    return server.key_to(shelf)


@pytest.fixture
def report(server, key):
    return check(server.client(key), ESSAY, author="Ann Lee", name="essay")


def score(page, kind="borrowed"):
    return page.locator(f"#{kind}")


def test_a_pasted_text_is_read_beside_its_sources(open_page, key):
    page = open_page(key)
    page.get_by_label("Text", exact=True).fill(ESSAY)
    page.get_by_text("More options").click()
    page.get_by_label("Author", exact=False).first.fill("Ann Lee")
    page.get_by_role("button", name="Run the check").click()
    expect(page.locator("#searched")).to_contain_text("documents: 3, latest added 20")
    assert page.locator("#text").text_content() == ESSAY
    marks = [page.locator(f"mark.{kind}") for kind in ("borrowed", "cited", "own")]
    assert [mark.text_content().strip("“”") for mark in marks] == [COPIED, QUOTED, DRAFT]
    lines = {mark.evaluate("e => getComputedStyle(e).textDecorationStyle") for mark in marks}
    assert len(lines) == 3, "they differ by more than colour"

    marks[0].click()
    expect(page.locator("#beside .same")).to_have_text(COPIED)
    expect(page.locator("#beside")).to_contain_text(CONTEXT)
    expect(page.locator("#beside")).to_contain_text("page gone, last seen 2025-06-01")
    page.get_by_label("Next passage").click()
    expect(page.locator("#beside h3")).to_have_text("Sayings")
    marks[2].press("Enter")
    expect(page.locator("#beside h3")).to_have_text("First draft")


def test_switches_recompute_the_score(open_page, server, key, report):
    page = open_page(key, f"/reports/{report['id']}")
    before = f"{report['borrowed']:.1%}"
    expect(score(page)).to_have_text(before)
    switch = page.locator("#sources tr", has_text="Roofs").get_by_role("switch")
    switch.click()
    expect(score(page)).to_have_text("0%")
    expect(page.locator("mark.borrowed")).to_have_count(0)
    assert ok(server.client(key).get(f"/v1/reports/{report['id']}"))["borrowed"] == 0
    switch.click()
    expect(score(page)).to_have_text(before)

    page.locator("mark.borrowed").click()
    page.get_by_role("button", name="Leave this passage out").click()
    expect(score(page)).to_have_text("0%")
    page.get_by_role("button", name="Count it again").click()
    page.locator("mark.borrowed").click()
    page.get_by_role("button", name="Count as cited").click()
    expect(page.locator("mark.cited")).to_have_count(2)
    page.reload()
    expect(page.locator("#searched")).to_contain_text("examiner’s edits")
    page.get_by_role("button", name="Undo all").click()
    expect(score(page)).to_have_text(before)


def test_a_dropped_pdf_is_marked_on_its_pages_in_russian_on_a_phone(open_page, key, curator, shelf):
    add(curator, shelf, essay(*PARAGRAPHS[1:3]), title="Кровли")
    disguised = PARAGRAPHS[1].translate(str.maketrans("ое", "oe"))
    pdf = files.pdf([PARAGRAPHS[0], disguised, PARAGRAPHS[4]], lines_a_page=8)
    page = open_page(key, locale="ru-RU", viewport=PHONE)
    dragged = page.evaluate_handle(
        """bytes => {
            const dragged = new DataTransfer();
            dragged.items.add(new File([new Uint8Array(bytes)], "эссе.pdf"));
            return dragged;
        }""",
        list(pdf),
    )
    page.dispatch_event("[name=text]", "drop", {"dataTransfer": dragged})
    expect(page.locator(".drop")).to_contain_text("эссе.pdf")
    page.get_by_role("button", name="Проверить").click()
    expect(page.locator("#flags")).to_contain_text("буквы другого алфавита")
    expect(page.locator("#text .flag").first).to_contain_text("дoщeчку")
    page.get_by_role("link", name="Страницы оригинала").click()
    first = page.locator(".page").first
    first.scroll_into_view_if_needed()
    wait_for(lambda: first.locator("img").evaluate("e => e.complete && e.naturalWidth"))
    first.locator("g.borrowed .area").click()
    expect(page.locator("#beside .same")).to_contain_text("Каждую дощечку")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_several_files_are_listed_and_a_bad_text_is_kept_in_the_form(open_page, key):
    page = open_page(key)
    page.fill("[name=text]", "Too short.")
    page.get_by_role("button", name="Run the check").click()
    expect(page.get_by_role("alert")).to_contain_text("20 words")
    expect(page.locator("[name=text]")).to_have_value("Too short.")
    page.fill("[name=text]", "")
    texts = {"a.txt": ESSAY + " " * 3_000_000, "b.txt": ""}
    chosen = [{"name": k, "mimeType": "text/plain", "buffer": v.encode()} for k, v in texts.items()]
    page.set_input_files("[name=file]", chosen)
    page.get_by_role("button", name="Run the check").click()
    expect(page.locator("tr", has_text="b.txt")).to_contain_text("no text in it")
    expect(page.locator("tr", has_text="a.txt").get_by_role("link")).to_be_visible()
    page.goto("/")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("Your checks")).to_have_count(0)


def test_a_link_shows_the_report_read_only_until_it_ends(open_page, server, key, report):
    owner = open_page(key, f"/reports/{report['id']}")
    owner.get_by_role("button", name="Share").click()
    link = owner.input_value("#link")
    reader = open_page(path=link)
    reader.locator("mark.borrowed").click()
    expect(reader.locator("#beside .same")).to_have_text(COPIED)
    expect(reader.locator("form, [form]")).to_have_count(0)
    as_session = {"Cookie": f"gont_session={link.rpartition('/')[2]}"}
    assert server.client().get("/", headers=as_session).status_code == 401
    owner.get_by_role("button", name="End all links").click()
    expect(owner.locator(".notice")).to_be_visible()
    assert reader.reload().status == 404

    brief = server.client(key).post(f"/v1/reports/{report['id']}/links", json={"seconds": 0.2})
    wait_for(lambda: server.client().get(ok(brief, 201)["url"]).status_code == 404)


def test_the_printed_report_is_whole_and_has_no_controls(open_page, server, key):
    text = essay(*(paragraph(seed, 12) for seed in range(10, 30)), COPIED, "The very last words.")
    page = open_page(key, f"/reports/{check(server.client(key), text)['id']}")
    printed = " ".join(
        " ".join(sheet.get_textpage().get_text_range().split())
        for sheet in pypdfium2.PdfDocument(page.pdf())
    )
    assert re.search("Borrowed.*Searched.*Roofs.*The very last words", printed)
    assert "Sign out" not in printed
    assert "Check again" not in printed


def test_check_html_writes_the_same_report_as_one_file(open_page, server, key, shelf, tmp_path):
    (pdf := tmp_path / "essay.pdf").write_bytes(files.pdf([OWN, COPIED]))
    file = tmp_path / "report.html"
    [report] = server.gont.json("check", pdf, "--collection", shelf, "--html", file)
    page = open_page(path=file.as_uri(), offline=True)
    expect(score(page)).to_have_text(f"{report['borrowed']:.1%}")
    page.get_by_role("button", name="Roofs").click()
    expect(page.locator("#beside .same")).to_have_text(COPIED)
    page.get_by_role("link", name="Original pages").click()
    expect(page.locator("g.borrowed")).to_be_visible()
    wait_for(lambda: page.locator(".page img").evaluate("e => e.naturalWidth"))


def test_markup_in_texts_and_names_stays_text(open_page, server, key, curator, shelf):
    markup = '</textarea></template><i id="stray">\'%(x)s {{ 7 }} &amp;'
    text = f"{paragraph(7, 2)} {markup} {paragraph(8, 2)}"
    about = dict.fromkeys(("name", "title", "author"), markup)
    add(curator, shelf, text, url="javascript:void(0)", **about)
    number = check(server.client(key), text, name=markup, author=f"{markup}x")["id"]
    page = open_page(key, f"/reports/{number}")
    page.locator("mark").first.click()
    expect(page.locator("#beside blockquote")).to_have_text(text)
    shown = [page.text_content(each) for each in ("h1", "#beside h3", "#text")]
    assert shown == [markup, markup, text]
    expect(page.locator("#stray, [href^=javascript]")).to_have_count(0)
    page.goto("/")
    expect(page.get_by_role("link", name=markup)).to_be_visible()
