import re

import pytest
from playwright.sync_api import expect

from gont.web.app import ROUTERS
from tests.service.calls import refusal


@pytest.fixture
def signed_in(server):
    client = server.client()
    answer = client.post("/sign-in", data={"key": server.key_to("main", role="operate")})
    assert re.search("HttpOnly.*SameSite=lax", answer.headers["set-cookie"])
    return client


def page_routes(method):
    for route in (route for router in ROUTERS for route in router.routes):
        if method in route.methods and route.endpoint.__module__.startswith("gont.web.pages"):
            yield re.sub(r"{\w+}", "1", route.path)


def test_signing_in_and_out_and_changing_the_language(open_page, server):
    page = open_page(path="/topics")
    page.fill("[name=key]", "gont_wrong")
    page.get_by_role("button").click()
    expect(page.get_by_role("alert")).to_contain_text("wrong")
    page.fill("[name=key]", f" {server.key_to('main', role='curate')} ")
    page.get_by_role("button").click()
    expect(page.locator("h1")).to_have_text("Topics")
    expect(page.get_by_role("link", name="Operations")).to_have_count(0)
    page.get_by_role("link", name="Русский").click()
    page.get_by_role("link", name="Проверка").click()
    expect(page.locator("h1")).to_have_text("Проверка текста")
    [session] = [each for each in page.context.cookies() if each["name"] == "gont_session"]
    page.get_by_role("button", name="Выйти").click()
    expect(page.locator("h1")).to_have_text("Вход")
    old = {"Cookie": f"gont_session={session['value']}"}
    assert server.client().get("/", headers=old).status_code == 401


def test_every_page_needs_a_key(server):
    paths = [
        each for each in page_routes("GET") if not re.match("/(sign-in|static|shared|verify)", each)
    ]
    assert len(paths) > 10
    assert {server.client().get(path).status_code for path in paths} == {401}


def test_every_form_refuses_a_post_from_another_site(signed_in):
    token = re.search(r'name="token" value="(\w+)"', signed_in.get("/").text)[1]
    paths = list(page_routes("POST"))
    assert len(paths) > 10
    for path in paths:
        for elsewhere in ({"Origin": "http://127.0.0.2"}, {"Sec-Fetch-Site": "same-site"}):
            answer = signed_in.post(path, data={"token": token}, headers=elsewhere)
            assert refusal(answer) == (403, "cross_site"), path
        if path not in ("/sign-in", "/sign-out"):
            assert refusal(signed_in.post(path, data={"token": "я"})) == (403, "cross_site"), path
    assert refusal(signed_in.get("/v1/checks")) == (401, "unauthorized")


@pytest.mark.parametrize("back", ["//127.0.0.2/", "/\\127.0.0.2", "http://127.0.0.2/", "/\t/a"])
def test_signing_in_leads_only_to_our_own_pages(server, back):
    answer = server.client().post("/sign-in", data={"key": server.key_to("main"), "back": back})
    assert answer.headers["location"] == "/"


def test_no_page_lives_at_an_address_that_only_takes_posts(signed_in):
    for path in page_routes("POST"):
        assert signed_in.get(path, follow_redirects=True).status_code != 405, path


def test_signing_in_ends_the_former_token_and_an_old_tab_can_sign_out(open_page, server):
    key = server.key_to("main")
    old_tab = open_page(key)

    def cookie():
        return {"Cookie": f"gont_session={old_tab.context.cookies()[0]['value']}"}

    first, tab = cookie(), old_tab.context.new_page()
    tab.goto("/sign-in")
    tab.fill("[name=key]", key)
    tab.press("[name=key]", "Enter")
    tab.wait_for_selector(".top nav")
    second = cookie()
    assert [server.client().get("/", headers=h).status_code for h in (first, second)] == [401, 200]
    old_tab.get_by_role("button", name="Sign out").click()
    expect(old_tab.locator("h1")).to_have_text("Sign in")
    assert server.client().get("/", headers=second).status_code == 401


def test_a_form_outlives_its_error_and_its_session(open_page, server):
    key = server.key_to("main", role="curate")
    page = open_page(key, "/topics")
    page.get_by_label("Name").fill(" ")
    page.get_by_label("Seeds").fill("http://127.0.0.2:1/")
    page.get_by_role("button", name="Create the topic").click()
    expect(page.locator("[name=name]")).to_have_attribute("aria-invalid", "true")
    expect(page.locator("[name=name] + [role=alert]")).to_be_visible()
    page.context.clear_cookies()
    page.get_by_label("Name").fill("outlived")
    page.get_by_role("button", name="Create the topic").click()
    expect(page.get_by_role("dialog")).to_contain_text("session has ended")
    page.fill("[name=key]", key)
    page.press("[name=key]", "Enter")
    expect(page.locator("main h1")).to_have_text("outlived")
