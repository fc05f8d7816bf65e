"""The pages behind a proxy that ends TLS, and that tells Gont nothing about it."""

import ssl
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme
from playwright.sync_api import expect

from tests.service.texts import paragraph


@pytest.fixture
def proxy(server):
    class Forwarding(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            # As nginx does by default, it sends the upstream's name as the host.
            headers = {name: value for name, value in self.headers.items() if name != "Host"}
            upstream = HTTPConnection(server.url.removeprefix("http://"))
            upstream.request(self.command, self.path, body, headers)
            answer = upstream.getresponse()
            self.send_response_only(answer.status)
            for header in answer.getheaders():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(answer.read())
            upstream.close()

        do_POST = do_GET

    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    with ThreadingHTTPServer(("127.0.0.1", 0), Forwarding) as listener:
        listener.socket = tls.wrap_socket(listener.socket, True, do_handshake_on_connect=False)
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        yield f"https://127.0.0.1:{listener.server_port}"
        listener.shutdown()


def test_signing_in_checking_and_signing_out(browser, server, proxy):
    with browser.new_context(base_url=proxy, ignore_https_errors=True) as context:
        page = context.new_page()
        page.goto("/")
        page.fill("[name=key]", server.key_to("main"))
        page.press("[name=key]", "Enter")
        page.fill("[name=text]", paragraph(1))
        assert [(each["secure"], each["httpOnly"]) for each in context.cookies()] == [(True, True)]
        page.get_by_role("button", name="Run the check").click()
        page.wait_for_url(f"{proxy}/reports/*")
        page.get_by_role("button", name="Sign out").click()
        expect(page.locator("h1")).to_have_text("Sign in")
        assert (page.url, context.cookies()) == (f"{proxy}/sign-in", [])
