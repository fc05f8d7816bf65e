from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from base.urls import absolute_url
from crawler.expansion.catalogs import Section
from crawler.frontier.services import is_service
from crawler.manners.answers import Answer
from crawler.parsing.link_noise import hidden_target
from crawler.parsing.pages import read_page
from crawler.reports.topics import describe_topic
from crawler.seeds.seeds import add_seeds
from crawler.topics.policy import learnt_keywords
from crawler.topics.review import decide, list_sites
from settings.reading import ReadingSettings
from tests.command import Gont
from tests.crawler.web import LOOPBACK, Reply, Web, page, redirect
from tests.curation.texts import fill


def test_a_crawl_reads_a_catalog_and_its_listed_sites_become_seeds(settings):
    gont = Gont(settings.data, CRAWL__DELAY=0, CRAWL__ALLOW_NETWORKS=LOOPBACK, WORKERS=1)
    with Web() as web:
        listed = [web.site() for _ in range(7)]
        direct, second, go, embedded, refreshed, carded, behind_card = listed
        strangers = counter, social, credit, cars, banned, forbidden = [
            web.site() for _ in range(6)
        ]
        fill(direct, ["mars", "jupiter"])
        furniture = (
            f'<a href="{counter.url}"><img src="{counter.url}hit"></a><footer><a href='
            f'"{credit.url}">Design</a></footer><div class="share"><a href="{social.url}">S</a>'
        )
        links = [direct.url, banned.url, ("/list?page=2", "2"), "/go/1", "/secret/1", "/site/7"]
        links += [f"/secret/go?url={quote(embedded.url, safe='')}", "/out.php?id=5", "/site/8"]
        catalog = web.site(
            {
                "/robots.txt": "User-agent: *\nDisallow: /secret/",
                "/topics/sky/": page(links=[*links, "/topics/cars2/", "/"]) + furniture,
                "/go/1": redirect(go.url),
                "/secret/1": redirect(forbidden.url),
                "/out.php?id=5": page(
                    head=f'<meta http-equiv=refresh content="0;{refreshed.url}">'
                ),
                "/site/7": page(links=[carded.url]),
                "/site/8": page(links=["/go/8"]),
                "/go/8": redirect(behind_card.url),
                "/topics/cars2/": page(links=[cars.url]),
                "/": page(links=[cars.url]),
            }
        )
        catalog.pages["/list?page=2"] = page(links=[second.url, "/topics/sky/", "/topics/sky/d1"])
        catalog.pages[None] = lambda hit: page(links=[f"d{int(hit.path[13:]) + 1}"])
        down = web.site({"/": Reply(status=404)})
        add_seeds(settings, "sky", [f"{catalog.url}topics/sky/", down.url], catalog=True)
        decide(settings, "sky", [banned.url], accept=False)
        summary = gont.json("crawl", "sky")[-1]

    seeds = {site.url: site for site in list_sites(settings, "sky", "accepted")}
    assert seeds.keys() == {site.url for site in listed}
    assert seeds[second.url].listed_on == f"{catalog.url}list?page=2"
    assert not any(site.hits for site in strangers)
    assert len(catalog.paths) == len(set(catalog.paths))
    assert len(catalog.paths) < 100, "the endless calendar was not left"
    assert not any(path.startswith("/secret") for path in catalog.paths)
    assert (summary["added"], seeds[direct.url].added) == (2, 2)
    assert f"{down.url} answers 404" in summary["note"]
    assert [bool(one.read) for one in describe_topic(settings, "sky").catalogs] == [True, False]
    # No expansion has sampled the seeds, so the topic is learnt from what was crawled.
    assert "планета" in learnt_keywords(settings, "sky")


@pytest.mark.parametrize(
    ("catalog", "inside", "outside"),
    [
        ("/", "/any/thing?x=1", None),
        ("/links.html", "/more.html", None),
        ("/science/physics", "/science/physics/optics/", "/science/physics-shops/"),
        ("/science/index.php", "/science/more.php", "/cars/"),
        ("/science/page/2", "/science/page/1", "/cars/page/2"),
        ("/index.php?cat=5&page=2", "/index.php?page=3&cat=5", "/index.php?cat=6"),
    ],
)
def test_a_catalog_is_the_section_that_its_address_names(catalog, inside, outside):
    section = Section(f"http://a.example{catalog}")
    assert section.holds(f"http://a.example{inside}")
    assert outside is None or not section.holds(f"http://a.example{outside}")


@pytest.mark.parametrize(
    ("path", "target"),
    [
        ("/go?url=http://b.example/x&from=1", "http://b.example/x"),
        ("/away.php?id=3&to=https%3A%2F%2Fb.example%2F%3Fa%3D1", "https://b.example/?a=1"),
        ("/redirect/?http://b.example", "http://b.example/"),
        ("/bitrix/redirect.php?event1=a&goto=http%3A//b.example/", "http://b.example/"),
        ("/go?url=javascript:alert(1)", None),
        ("/login?next=http://b.example/", None),
    ],
)
def test_a_go_link_that_spells_its_target_needs_no_request(path, target):
    assert hidden_target(f"http://a.example{path}") == target


def test_counters_and_social_networks_are_known_by_name():
    assert is_service("https://www.liveinternet.ru/click") and is_service("https://m.vk.com/club1")
    assert not is_service("https://physics.mail.ru/") and not is_service("https://box.com/")


PIECES = st.sampled_from(
    [
        *('<a href="', '">', "</a>", "<img ", 'src="', 'width="88" ', 'height="²" ', "<footer>"),
        *("/go?url=", "http://", "http%3A%2F%2F", "b.example", "[", "%", "я", "&", '<base href="'),
    ]
)


@given(st.lists(PIECES, max_size=25))
def test_any_markup_gives_only_web_addresses(pieces):
    answer = Answer(
        "http://a.example/", 200, {"content-type": "text/html"}, "".join(pieces).encode()
    )
    for link in read_page(answer, ReadingSettings(), is_catalog=True).links:
        assert absolute_url(hidden_target(link.url) or link.url)
