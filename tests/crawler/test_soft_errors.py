"""Pages that stand in for the page are told from articles about such pages."""

import pytest

from crawler.manners.answers import Answer
from crawler.outcomes import Reason
from crawler.parsing.pages import read_page
from settings.reading import ReadingSettings
from tests.crawler.web import page, prose

PASSWORD = '<form><input type="password"></form>'
LONG, FILLER = prose(1, 30), prose(2, 5)


def reason_for(title, heading, text, form=""):
    markup = page(text, title=title).replace("<article>", f"<article><h1>{heading}</h1>") + form
    return read_page(Answer("http://a.test/x", 200, {}, markup.encode()), ReadingSettings()).reason


@pytest.mark.parametrize(
    ("reason", "title", "heading", "text", "form"),
    [
        (Reason.SOFT_404, "404 Not Found", "", LONG, ""),
        (Reason.SOFT_404, "Library", "Sorry, the page you requested could not be found.", LONG, ""),
        (Reason.SOFT_404, "Library", "Oops! That page can’t be found.", LONG, ""),
        (Reason.SOFT_404, "Library", "Oops", f"We couldn't find the page you wanted. {FILLER}", ""),
        (Reason.SOFT_404, "Библиотека", "К сожалению, такой страницы не существует", LONG, ""),
        (Reason.SOFT_404, "Библиотека", "Ошибка 404. Страница не найдена", LONG, ""),
        (Reason.SOFT_404, "Библиотека", "Ошибка", "Запрошенная вами страница не найдена.", ""),
        (Reason.SOFT_404, "图书馆", "抱歉，您访问的页面不存在", LONG, ""),
        (Reason.CHALLENGE, "Attention Required! | Cloudflare", "", LONG, ""),
        (Reason.CHALLENGE, "", "Checking your browser before accessing a-b.test", LONG, ""),
        (Reason.CHALLENGE, "Library", "", f"Please verify you are a human. {FILLER}", ""),
        (Reason.CHALLENGE, "Ой!", "Подтвердите, что запросы отправляли вы, а не робот", LONG, ""),
        (Reason.LOGIN_WALL, "Library", "Sign in to continue reading", LONG, PASSWORD),
        (Reason.LOGIN_WALL, "Library", "Please log in to view this article", LONG, PASSWORD),
        (Reason.LOGIN_WALL, "Sign in to your account", "", LONG, PASSWORD),
        (Reason.LOGIN_WALL, "Вход — Библиотека", "", LONG, PASSWORD),
        (Reason.LOGIN_WALL, "Статья", "", "Для просмотра статьи необходимо войти.", ""),
        (None, "Why a 404 page not found error harms a library's visitors", "", LONG, ""),
        (None, "Shingles", "Shingles", LONG, PASSWORD),
        (None, "Авторизация", "Авторизация", LONG, ""),
        (None, "Are you a robot? How captchas came to rule the web", "", LONG, ""),
        (None, "Errors", "", f"Page not found is a common message. {LONG}", ""),
        (None, "Глава 404", "", LONG, ""),
    ],
    ids=lambda value: str(value)[:24],
)  # fmt: skip
def test_walls(reason, title, heading, text, form):
    assert reason_for(title, heading, text, form) == reason
