"""Web servers on loopback that log what they are asked, and texts to put on them."""

import itertools
import random
import socket
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

LOOPBACK = '["127.0.0.0/8"]'
_SENTENCES = Path(__file__).with_name("sentences.txt").read_text().splitlines()


@dataclass
class Reply:
    body: str | bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    wait: float = 0
    hang_up: bool = False


@dataclass
class Hit:
    at: float
    path: str
    headers: dict


class Site:
    """`pages` maps a path with its query to HTML, bytes, a `Reply`, or a function of the `Hit`.

    The key `None` answers the paths that have no entry, apart from robots.txt and sitemap.xml.
    """

    def __init__(self, host, pages, tls=None):
        self.pages, self.hits = pages, []
        self._server = _Server((host, 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.name = f"{host}:{self.port}"
        self.url = f"{'https' if tls else 'http'}://{self.name}/"
        self._closed = False
        threading.Thread(target=self._serve, daemon=True).start()

    @property
    def paths(self):
        """What was asked for, in order, without robots.txt and sitemap.xml."""
        return [hit.path for hit in self.hits if hit.path not in ("/robots.txt", "/sitemap.xml")]

    def answer(self, hit):
        self.hits.append(hit)
        fallback = None if hit.path in ("/robots.txt", "/sitemap.xml") else self.pages.get(None)
        found = self.pages.get(hit.path, fallback)
        found = found(hit) if callable(found) else found
        if found is None:
            return Reply("Nothing here.", 404)
        return found if isinstance(found, Reply) else Reply(found)

    def close(self):
        self._closed = True
        with suppress(OSError):
            socket.socket.shutdown(self._server.socket, socket.SHUT_RDWR)
        self._server.server_close()

    def _serve(self):
        """Without polling, so that hundreds of idle sites cost nothing."""
        while not self._closed:
            with suppress(OSError):
                self._server.process_request(*self._server.get_request())


class Web(ExitStack):
    """Starts sites, each on a loopback address of its own unless one is named."""

    def __init__(self):
        super().__init__()
        self._hosts = (f"127.0.{1 + n // 250}.{1 + n % 250}" for n in itertools.count())

    def site(self, pages=None, host=None, tls=None):
        site = Site(host or next(self._hosts), {} if pages is None else pages, tls)
        self.callback(site.close)
        return site


def gaps(*sites):
    """Seconds between the requests that these sites saw."""
    times = sorted(hit.at for site in sites for hit in site.hits)
    return [later - earlier for earlier, later in itertools.pairwise(times)]


def redirect(location, status=302):
    return Reply(status=status, headers={"Location": location})


def prose(seed, sentences=14):
    """A text that reads like a reference work, and shares little with that of another seed."""
    choose = random.Random(seed)
    return " ".join(choose.sample(_SENTENCES, sentences))


def page(text="", links=(), title="Page", head=""):
    """`links` are URLs, or pairs of URL and anchor."""
    pairs = [(link, "more") if isinstance(link, str) else link for link in links]
    menu = "".join(f'<li><a href="{escape(u)}">{escape(a)}</a></li>' for u, a in pairs)
    body = "".join(f"<p>{escape(line)}</p>" for line in text.split("\n"))
    return (
        f"<!doctype html><html><head><meta charset='utf-8'><title>{escape(title)}</title>{head}"
        f"</head><body><article>{body}</article><nav><ul>{menu}</ul></nav></body></html>"
    )


def article(seed, links=(), **markup):
    return page(prose(seed), links, **markup)


def sitemap(dates, index=False):
    """`dates` maps each URL to its lastmod."""
    root, entry = ("sitemapindex", "sitemap") if index else ("urlset", "url")
    entries = "".join(
        f"<{entry}><loc>{escape(url)}</loc><lastmod>{date}</lastmod></{entry}>"
        for url, date in dates.items()
    )
    space = "http://www.sitemaps.org/schemas/sitemap/0.9"
    return f'<?xml version="1.0" encoding="UTF-8"?><{root} xmlns="{space}">{entries}</{root}>'


def feed(dates):
    items = "".join(
        f"<item><title>News</title><link>{escape(url)}</link><pubDate>{date}</pubDate></item>"
        for url, date in dates.items()
    )
    return f'<rss version="2.0"><channel><link>/</link>{items}</channel></rss>'


def oai_records(landing_pages, token=""):
    records = "".join(
        "<record><header><identifier>oai:1</identifier><datestamp>2020-01-01</datestamp></header>"
        '<metadata><dc xmlns="http://purl.org/dc/elements/1.1/"><title>A thesis</title>'
        f"<identifier>{escape(url)}</identifier></dc></metadata></record>"
        for url in landing_pages
    )
    return (
        f'<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><ListRecords>{records}'
        f"<resumptionToken>{escape(token)}</resumptionToken></ListRecords></OAI-PMH>"
    )


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def server_bind(self):
        # The usual one asks DNS for its own name.
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    def handle_error(self, *_):
        """A crawler may hang up at any time."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        hit = Hit(time.time(), self.path, {k.lower(): v for k, v in self.headers.items()})
        reply = self.server.site.answer(hit)
        time.sleep(reply.wait)
        if reply.hang_up:
            self.close_connection = True
            return
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        usual = {"Content-Type": "text/html", "Content-Length": len(body)}
        for name, value in (usual | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass
