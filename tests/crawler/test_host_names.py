"""Crawls over https, with `www` and Cyrillic host names. Every name leads to loopback."""

import ssl

import pytest
import trustme

from base import address_guard
from crawler.seeds.seeds import add_seeds
from crawler.topics.review import list_sites
from tests.crawler.web import article, redirect

ADDRESS = "127.0.3.2"


@pytest.mark.parametrize("name", ["roofs.test", "кровля.рф"])
def test_a_site_is_one_under_each_spelling_of_its_name(station, web, tmp_path, monkeypatch, name):
    monkeypatch.setattr(address_guard, "look_up", lambda host: [ADDRESS])
    encoded, authority = name.encode("idna").decode(), trustme.CA()
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(encoded, f"www.{encoded}").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    station.set(certificates=tmp_path / "ca.pem")

    def answer(hit):
        if not hit.headers["host"].startswith("www."):
            return redirect(f"https://www.{encoded}:{site.port}{hit.path}", 301)
        spellings = (name, f"www.{name}", encoded.upper())
        links = [f"https://{host}:{site.port}/гонт" for host in spellings]
        return article(hit.path, [*links, "/тайна"])

    site = web.site({None: answer, "/robots.txt": "User-agent: *\nDisallow: /тайна"}, ADDRESS, tls)
    add_seeds(station.settings, "roofs", [f"https://{name}:{site.port}/"])
    summary = station.crawl()
    assert (summary.added, summary.duplicates, summary.failed) == (2, 0, 0)
    root, leaf = f"https://www.{encoded}:{site.port}/", "%D0%B3%D0%BE%D0%BD%D1%82"
    assert {each.description.url for each in station.documents()} == {root, root + leaf}
    assert set(site.paths) == {"/", f"/{leaf}"}
    [seed] = list_sites(station.settings, "roofs")
    assert (seed.site, seed.added) == (f"{encoded}:{site.port}", 2)
    assert station.why(f"{name}:{site.port}/гонт").outcome == "added"
