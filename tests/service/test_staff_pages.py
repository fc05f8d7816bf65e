"""A curator's and an operator's day, in a browser, from an empty installation."""

import csv
import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from gont.demo.web import SmallWeb
from tests.command import Gont
from tests.crawler.web import LOOPBACK, Reply, Web, article
from tests.service.calls import check, ok, refusal
from tests.service.server import Server

TOPIC = "небо / <b>sky</b> & 100%"
NOT_ENGLISH = (
    r"https?://\S+|[\w.@-]+\.\w+|Disallow: \S+|key-\d+"
    r"|Gont|English|UTC|URL|CSV|GraphML|cron|main|sky|Europe/Moscow"
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    data = tmp_path_factory.mktemp("staff") / "data"
    with Server(Gont(data, WORKERS=1, CRAWL__DELAY=0, CRAWL__ALLOW_NETWORKS=LOOPBACK)) as running:
        yield running


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def look(page, name):
    """Nothing spills at any width, and the Russian page has no English."""
    other = page.context.new_page()
    for language in ("ru", "en"):
        address = page.url.partition("#")[0]
        other.goto(f"{address}{'&' if '?' in address else '?'}lang={language}")
        for width in (320, 800, 1280):
            other.set_viewport_size({"width": width, "height": 740})
            if folder := os.environ.get("TEST_SCREENSHOTS"):
                other.screenshot(path=f"{folder}/{name}-{language}-{width}.png", full_page=True)
            assert other.evaluate("document.documentElement.scrollWidth") == width, name
        if language == "ru":
            # Crawled titles and anchors are in their own language.
            other.locator("q, [target=_blank]").evaluate_all("all => all.forEach(e => e.remove())")
            text = re.sub(NOT_ENGLISH, "", other.inner_text("body"))
            assert not re.findall(r"[A-Za-z]{3,}|%D0", text), name
    other.close()


@pytest.mark.slow
def test_a_curators_day(open_page, server):
    key = server.key_to("main", role="curate")
    client = server.client(key)
    with SmallWeb() as web:
        page = open_page(key, "/topics")
        page.get_by_label("Name").fill(TOPIC)
        page.get_by_label("These are catalogs").check()
        page.get_by_label("Seeds").fill("htp:/typo")
        press(page, "Create the topic")
        expect(page.locator("[name=urls] + [role=alert]")).to_contain_text("not a web address")
        listed = f"Сайты\nназвание;адрес\nКаталог;{web.url('catalog')}\nНет;?\n".encode("cp1251")
        page.set_input_files("[type=file]", {"name": "a.csv", "mimeType": "", "buffer": listed})
        press(page, "Create the topic")
        expect(page.get_by_role("status")).to_contain_text("Not an address: 2")
        expect(page.locator(".catalog")).to_contain_text("not yet read")
        press(page, "Find sites")
        expect(page.locator("#activity progress")).to_be_visible()
        expect(page.locator(".catalog")).to_contain_text("sites: 2")
        look(page, "topic")
        with page.expect_download() as download:
            page.get_by_role("link", name="CSV").click()
        rows = csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines())
        assert {row["url"] for row in rows} == {web.url("comets"), web.url("mirror")}
        change_keywords(page, client)
        review(page, web)
        press(page, "Crawl now")
        expect(page.locator("#activity")).to_contain_text(re.compile(r"Crawl \d+ finished"))
        found = {url for source in check(client, web.essay)["sources"] for url in source["urls"]}
        assert found == {web.url("planets", "/mars.html"), web.url("stars", "/evolution.html")}
        manage_seeds(page, web)
    page.goto("/topics")
    page.get_by_label("Name").fill(TOPIC.upper())
    press(page, "Create the topic")
    page.get_by_role("alert").get_by_role("link").click()
    page.get_by_label("Name").fill("небо")
    press(page, "Rename")
    expect(page.locator("h1")).to_have_text("небо")
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Retire the topic")
    expect(page.get_by_role("button", name="Bring it back")).to_be_visible()


def change_keywords(page, client):
    page.fill("[name=keywords]", "планета; звезда")
    press(page, "Preview")
    expect(page.get_by_role("status")).to_contain_text("nothing is saved")
    [topic] = ok(client.get("/v1/topics"))
    assert topic["keywords"] == []


def review(page, web):
    sites = page.locator(".site")
    page.locator(".site", has=page.locator("h3", has_text=web.hosts["mirror"])).get_by_role(
        "button", name="Reject"
    ).focus()
    page.evaluate("scrollTo(0, 150)")
    page.keyboard.press("r")
    expect(sites).to_have_count(1)
    expect(sites.get_by_role("button", name="Reject")).to_be_focused()
    assert page.evaluate("scrollY") == 150
    page.keyboard.press("u")
    expect(sites).to_have_count(2)
    page.click(f"[id='reject-{web.hosts['mirror']}']")
    expect(sites).to_have_count(1)
    page.keyboard.press("a")
    expect(sites).to_have_count(0)
    # The previewed words are still in their form.
    press(page, "Save")
    expect(page.get_by_role("status")).to_contain_text("Saved")
    page.reload()
    expect(page.locator("[name=keywords]")).to_have_value("планета, звезда")


def manage_seeds(page, web):
    page.get_by_role("link", name="Accepted").click()
    expect(page.locator(".site").first).to_contain_text(re.compile("for this topic: [1-9]"))
    look(page, "accepted")
    page.get_by_role("link", name="Seeds").click()
    page.get_by_label("Address or keyword").fill(web.hosts["stars"])
    press(page, "Show the sites")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_text("Patterns").click()
    page.get_by_label("Never crawl").fill("/архив/*")
    press(page, "Save")
    expect(page.locator(".tag", has_text="/архив/*")).to_be_visible()
    look(page, "seeds")
    press(page, "Remove")
    expect(page.get_by_text("No sites.")).to_be_visible()


@pytest.mark.slow
def test_an_operators_day(open_page, server):
    key = server.key_to("main", role="operate")
    client = server.client(key)
    with Web() as web:
        pages = {
            "/robots.txt": "User-agent: *\nDisallow: /%D0%B0",
            "/": article(0, ["/а", "/б"]),
            None: lambda hit: Reply(
                article(hit.path, [f"{hit.path}/1", f"{hit.path}/2"]), wait=0.3
            ),
        }
        site, closed = web.site(pages), web.site({None: Reply(status=403)})
        ok(client.post("/v1/topics/кровли/seeds", json={"urls": [site.url, closed.url]}))
        page = open_page(key, "/operations")
        plan(page)
        press(page, "Run now")
        expect(page.get_by_role("button", name="Run now")).to_be_disabled()
        expect(
            page.locator("#runs tr", has_text="кровли").locator("[data-label=Added] a")
        ).to_be_visible()
        expect(page.locator("#schedules").get_by_role("link", name="Run")).to_be_visible()
        page.locator("#schedules").get_by_role("link", name="Run").click()
        expect(page.locator("#funnel-added .end")).to_have_text(re.compile(r"[3-9]|\d\d"))
        press(page, "Stop")
        expect(page.locator(".facts")).to_contain_text("interrupted")
    look(page, "run")
    added = int(page.inner_text("#funnel-added .end"))
    page.click("#funnel-added .end a")
    expect(page.locator("#urls tbody tr")).to_have_count(added)
    look(page, "urls")
    page.get_by_role("link", name=f"{site.url}б", exact=True).click()
    expect(page.locator("#story")).not_to_contain_text("unwanted")
    document = ok(client.get("/v1/why", params={"url": f"{site.url}б"}))["document"]
    assert client.get(page.get_attribute("#story a[href^='/library']", "href")).is_success
    server.gont.run("withdraw", document, "--reason", "жалоба")
    page.reload()
    expect(page.locator("#story")).to_contain_text("is withdrawn")
    look(page, "why")
    page.get_by_label("URL").fill(f"{site.url}а")
    press(page, "Why this URL?")
    expect(page.locator("#story")).to_contain_text("No request for it has been sent")
    look(page, "why-robots")
    block(page)
    assert [each["running"] for each in ok(client.get("/v1/schedules"))] == [False]


def plan(page):
    form = page.locator("#new-schedule")
    form.get_by_label("Cron line").fill('"30 2 29 2 *"')
    form.get_by_label("Time zone").fill("Europe/Moscow")
    form.get_by_label("Time limit").fill("0")
    form.get_by_label("Look for new sites").uncheck()
    press(page, "Add the schedule")
    expect(form.locator("[name=time] + [role=alert]")).to_contain_text("limit of 0")
    form.get_by_label("Time limit").fill("2h")
    press(page, "Add the schedule")
    expect(page.locator("#schedules")).to_contain_text("02-29 02:30")
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Page limit").fill("500")
    look(page, "schedule")
    press(page, "Save")
    expect(page.locator("#schedules")).to_contain_text("pages: 500, 2 h")
    page.get_by_text("Limits for curators").click()
    page.locator("#limits").get_by_label("Page limit").fill("700")
    press(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Saved.")


def block(page):
    page.goto("/operations")
    page.get_by_text("Block a site").click()
    page.locator("#trouble").get_by_label("Site").fill("рф")
    press(page, "Stop all requests to it")
    expect(page.get_by_role("alert")).to_contain_text("whole zone")
    assert page.url.endswith("/operations")
    press(page, "Block the whole zone")
    expect(page.locator("#trouble tr", has_text="рф")).to_contain_text("blocked")
    look(page, "operations")
    press(page, "Unblock")
    expect(page.locator("#trouble tr", has_text="рф")).to_have_count(0)


def test_topics_and_seeds_are_managed_through_the_endpoint(server):
    curator = server.client(server.key_to("main", role="curate"))
    address, first, second = "/v1/topics/roofs%2Fwood", "http://127.0.0.2:1/", "http://127.0.0.3:1/"
    assert refusal(curator.get(address)) == (404, "unknown_topic")
    assert refusal(curator.post(f"{address}/seeds", json={"urls": ["?"]})) == (422, "bad_url")
    rows = ok(curator.post(f"{address}/seeds", json={"urls": [first, second, first]}))
    assert [row["verdict"] for row in rows] == ["added", "added", "known"]
    ok(curator.patch(address, json={"keywords": ["shingle", "aspen roof"]}))
    ok(curator.patch(f"{address}?preview=true", json={"keywords": []}))
    ok(curator.post(f"{address}/sites", json={"sites": [second], "status": "rejected"}))
    assert [each["url"] for each in ok(curator.get(f"{address}/sites?status=rejected"))] == [second]
    ok(curator.delete(f"{address}/seeds", params={"url": first}), 204)
    topic = ok(curator.get(address))
    assert (topic["keywords"], topic["seeds"]) == (["shingle", "aspen roof"], 0)
    assert topic in ok(curator.get("/v1/topics"))
    assert ok(curator.post(f"{address}/sites/undo", json={"sites": [second]}))[0]["seed"]
    bounds = ok(curator.put(f"{address}/patterns", json={"site": second, "exclude": ["/a*"]}))
    assert bounds["exclude"] == ["/a*"]
    assert refusal(curator.post("/v1/topics", json={"name": "ROOFS/wood"})) == (409, "topic_exists")
    ok(curator.post(f"{address}/retirement"), 204)
    assert refusal(curator.post(f"{address}/job", json={"crawl": True})) == (422, "topic_retired")
    assert refusal(curator.post("/v1/runs/stop")) == (403, "forbidden")
