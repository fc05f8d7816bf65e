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
        if path != "/sign-in":
            assert refusal(signed_in.post(path, data={"token": "я"})) == (403, "cross_site"), path
    assert refusal(signed_in.get("/v1/checks")) == (401, "unauthorized")


@pytest.mark.parametrize("back", ["//127.0.0.2/", "/\\127.0.0.2", "http://127.0.0.2/", "/\t/a"])
def test_signing_in_leads_only_to_our_own_pages(server, back):
    answer = server.client().post("/sign-in", data={"key": server.key_to("main"), "back": back})
    assert answer.headers["location"] == "/"
