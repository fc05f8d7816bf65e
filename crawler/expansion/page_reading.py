"""What curation wants of a page. It runs in a worker, where a parser may hang."""

from base.urls import absolute_url, may_be_text, site_of, tidy
from crawler.expansion.looking import Look
from crawler.manners.answers import Answer
from crawler.outcomes import Reason
from crawler.parsing.link_noise import hidden_target, in_footer, is_button, is_paging, is_service
from crawler.parsing.links import make_link
from crawler.parsing.pages import read_page
from crawler.topics.samples import sample_page
from documents.readers import Format, sniff
from documents.readers.html.page import parse_html
from settings.reading import ReadingSettings

_WALLS = (Reason.SOFT_404, Reason.CHALLENGE, Reason.LOGIN_WALL)


def look_at(answer: Answer, settings: ReadingSettings, is_catalog: bool) -> Look:
    page, url = read_page(answer, settings), tidy(answer.url)[0]
    if page.refresh:
        return Look(url, moved_to=tidy(page.refresh)[0])
    if page.reason in _WALLS:
        return Look(url, fault=page.reason, detail=f"{page.reason}: {page.detail}")
    site = site_of(url)
    # A catalog's own links may lead to other sites too.
    judged = {link.url for link in page.links if is_catalog or site_of(link.url) != site}
    furniture = {
        link for link in judged if is_service(hidden_target(link) or link) or is_service(link)
    }
    if judged > furniture and sniff(answer.body) in (Format.HTML, Format.TXT):
        furniture |= _buttons(answer, judged - furniture, is_catalog)
    links = [a for a in page.links if a.url not in furniture and may_be_text(a.url)]
    if (document := page.document) is None:
        return Look(url, links=links, detail=f"{page.reason}: {page.detail}")
    return Look(url, sample_page(url, document.title, document.text, page.link_density), links)


def _buttons(answer: Answer, urls: set[str], footer_too: bool) -> set[str]:
    """Those of the URLs that the page gives only as buttons."""
    tree = parse_html(answer.body)
    named = tree.find("head/base[@href]")
    base = None if named is None else absolute_url(named.get("href", ""), answer.url)
    buttons, plain = set(), set()
    for element in tree.iter("a", "area", "iframe", "embed", "object"):
        reference = element.get("href") or element.get("src") or element.get("data")
        link = make_link(reference, base or answer.url) if reference else None
        if not link or link.url not in urls:
            continue
        is_foreign = site_of(link.url) != site_of(answer.url)
        # A footer may hold the catalog's page numbers.
        is_credit = footer_too and in_footer(element) and not is_paging(element.text_content())
        is_widget = element.get("href") is None and is_foreign
        if is_credit or is_widget or is_button(element, link.url, answer.url):
            buttons.add(link.url)
        else:
            plain.add(link.url)
    return buttons - plain
