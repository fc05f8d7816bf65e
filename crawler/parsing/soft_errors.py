"""Pages that answer 200 but stand in for the page: "not found", a bot challenge, a login form.

An article may well be about such things, or have a login form in its margin. So a heading counts
only if it says nothing else, and the body only if it is short and opens with the phrase.
"""

import re
from dataclasses import dataclass

from lxml import html

from crawler.outcomes import Reason

SHORT_CHARACTERS = 1200
OPENING_CHARACTERS = 300
NOTICE_CHARACTERS = 600
EMPTY_CHARACTERS = 100
SPARE_CHARACTERS = 16
"""What a heading may hold besides the phrase, as in "Oops! Page not found"."""

_PHRASES = {
    Reason.CHALLENGE: (
        r"just a moment\W*$|attention required|checking (if the site connection|your browser)"
        r"( before accessing \S+)?|verify(ing)? (that )?you are (a )?human|are you a (robot|human)"
        r"|(making sure )?(you are|you.re|i am|i.m) not a (ro)?bot"
        r"|enable javascript and cookies|ddos-guard"
        r"|^(security|bot|browser) check$|^captcha$|^access denied$|unusual traffic from your"
        r"|провер\w+ (ваш\w* )?браузер\w*|(вы|я) не робот|подтвердите, что (вы человек|запросы.*)"
        r"|^доступ (запрещ[её]н|ограничен)$|^проверка безопасности$"
        r"|人机验证|^安全验证$|访问验证|正在检查您的浏览器|请完成(安全)?验证"
    ),
    Reason.SOFT_404: (
        r"^(error |ошибка )?404( error)?$|(error |ошибка )?404\W+(page |file )?not found"
        r"|^not found$"
        r"|(page|article|document|file|content|post)( you [\w' ]{5,25}?)? (was |is )?(not found"
        r"|(does not|doesn.t|no longer) exists?|(could ?n.t|can ?n.t|can.t) be found"
        r"|is no longer available)|^nothing (was )?found$|no such (page|article)"
        r"|(could ?n.t|can ?n.t|can.t) find (that|the|this) page"
        r"|((ошибка )?404\W+)?(запрашиваемая |запрошенная |такая )?"
        r"(страница|статья|документ|материал|файл|запись|новость)(, которую [\w ]{5,25},)? "
        r"(не найден[ао]?|не существует|удал[её]н[ао]?)"
        r"|такой страницы (нет|не существует)|нет такой страницы|^(ничего )?не найдено$"
        r"|(页面|网页|文章|頁面)(不存在|未找到|没有找到|已删除)|找不到(该|此)?(页面|网页|頁面)"
    ),
    Reason.LOGIN_WALL: (
        r"^(please )?(log|sign) ?(in|on)( to your account)?$|(please )?(log|sign) ?in (or \w+ )?"
        r"(to (continue|read|view|access)( \w+){0,3}|required)"
        r"|must (be (logged|signed)|log|sign) ?in to (continue|read|view|access|see)"
        r"|authentication required|^(members|subscribers) only$"
        r"|^вход( в систему| на сайт| в личный кабинет)?$|^войти$|^авторизация$"
        r"|(требуется|необходима) авторизация|(войдите|авторизуйтесь)[\w, ]{0,30}? чтобы "
        r"(продолжить|читать|прочитать|увидеть|просмотреть|получить)"
        r"|для (просмотра|чтения|доступа)[\w, ]{0,50}? (войти|войдите|авториз\w+)"
        r"|только (для )?зарегистрированны\w+ пользовател\w+$|请先?登录|^(用户)?登录$"
    ),
}
_NOTICES = {
    Reason.PARKED: (
        r"(this |the )?domain( name)?( \S+)? (is|may be|might be) (for sale|parked|available for)"
        r"|buy this domain|(this |the )?domain( name| registration)?( \S+)? has expired"
        r"|^domain (for sale|parking)|(this )?(web ?)?(page|site) is parked"
        r"|(этот )?домен(ное имя)?( \S+)? (прода[её]тся|припаркован\w*|выставлен\w* на продажу)"
        r"|купить этот домен"
        r"|срок (регистрации|делегирования) домена( \S+)? (истек|истёк|закончился)"
        r"|域名(正在)?(出售|转让|已过期|已到期)"
    ),
    Reason.NEEDS_COOKIES: (
        r"(enable|allow|turn on) cookies (in your|to |and )|cookies (are|must be) "
        r"(disabled|required|enabled|blocked)|requires cookies"
        r"|browser (does not|doesn.t) (accept|support) cookies"
        r"|(включите|разрешите)( \w+){0,3} (cookies?|куки)|(cookies?|куки) (отключены|выключены)"
        r"|(启用|开启) ?cookie"
    ),
    Reason.NEEDS_SCRIPTS: (
        r"(enable|turn on) javascript|javascript (is |must be )(disabled|required|enabled)"
        r"|(requires|without) javascript|(включите|включить|требуется)( \w+)? javascript"
        r"|(启用|开启) ?javascript"
    ),
}
"""Pages about these things abound, so a notice counts only on a page that says little else."""
SOFT_ERRORS = (*_PHRASES, *_NOTICES)
_NOTICE_PATTERNS = {reason: re.compile(phrases, re.M) for reason, phrases in _NOTICES.items()}
_PATTERNS = {reason: re.compile(phrases, re.M) for reason, phrases in _PHRASES.items()}
_ADVICE = {Reason.NEEDS_SCRIPTS: " To run its scripts, name the site in crawl.render_sites."}
_TITLE_PARTS = re.compile(r"\s+[-–—|:·•»/]+\s+|[|_]|:\s")
_CHALLENGE_IDS = ("challenge-form", "challenge-running", "cf-challenge-running", "ddg-captcha")


@dataclass(frozen=True, slots=True)
class Signs:
    """What the markup shows, taken before extracting the text spoils it."""

    title: str
    heading: str
    asks_password: bool
    has_challenge: bool
    has_scripts: bool


def signs_of(tree: html.HtmlElement) -> Signs:
    heading = next(tree.iter("h1"), None)
    return Signs(
        title=(tree.findtext(".//title") or "")[:300],
        heading="" if heading is None else heading.text_content()[:300],
        asks_password=any(e.get("type", "").lower() == "password" for e in tree.iter("input")),
        has_challenge=any(e.get("id") in _CHALLENGE_IDS for e in tree.iter("form", "h2")),
        has_scripts=any("json" not in script.get("type", "") for script in tree.iter("script")),
    )


def soft_error_in(signs: Signs, text: str, links: int = 0) -> tuple[Reason, str] | None:
    """Its kind, and the words that show it. `links` is the number that the page has."""
    if signs.has_challenge:
        return Reason.CHALLENGE, "The page holds a challenge form."
    headings = [*_TITLE_PARTS.split(signs.title), signs.heading]
    opening = text[:OPENING_CHARACTERS].lower() if len(text) < SHORT_CHARACTERS else ""
    for reason, pattern in _PATTERNS.items():
        for heading in headings:
            heading = " ".join(heading.lower().split()).strip(".!…?")
            found = pattern.search(heading)
            if not found or len(heading) - len(found[0]) > SPARE_CHARACTERS:
                continue
            # "Авторизация" also heads a chapter of a manual, which asks for no password.
            if reason != Reason.LOGIN_WALL or signs.asks_password or len(text) < SHORT_CHARACTERS:
                return reason, f"The heading says “{heading}”."
        if found := pattern.search(opening):
            return reason, f"The text is short and says “{found[0]}”."
    for reason, pattern in _NOTICE_PATTERNS.items():
        # Parking pages fill the rest with advertisements.
        most = SHORT_CHARACTERS if reason == Reason.PARKED else NOTICE_CHARACTERS
        if len(text) < most and (found := pattern.search(f"{signs.title.lower()}\n{opening}")):
            return reason, f"The text is short and says “{found[0]}”." + _ADVICE.get(reason, "")
    if signs.has_scripts and len(text) < EMPTY_CHARACTERS and links < 3:
        return Reason.NEEDS_SCRIPTS, "It has scripts and no text." + _ADVICE[Reason.NEEDS_SCRIPTS]
    return None
