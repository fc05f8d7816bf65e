"""Hosts that everybody links to, and that hold no texts: social networks and counters."""

import re

from base.urls import host_of

_SOCIAL_NETWORKS = """
    vk.com vk.ru vkontakte.ru ok.ru odnoklassniki.ru my.mail.ru connect.mail.ru facebook.com fb.com
    twitter.com x.com instagram.com t.me telegram.me wa.me whatsapp.com viber.com youtube.com
    youtu.be rutube.ru tiktok.com pinterest.com linkedin.com reddit.com weibo.com connect.qq.com
    qzone.qq.com plus.google.com addthis.com addtoany.com sharethis.com pluso.ru share.yandex.ru
    share.yandex.net uptolike.com jiathis.com digg.com del.icio.us stumbleupon.com disqus.com
    myspace.com t.qq.com t.sina.com.cn itunes.apple.com apps.apple.com play.google.com
"""
_COUNTERS = """
    liveinternet.ru yadro.ru top100.rambler.ru counter.rambler.ru top.mail.ru top.list.ru
    top-fwz1.mail.ru metrika.yandex.ru metrika.yandex.com mc.yandex.ru webmaster.yandex.ru
    informer.yandex.ru hotlog.ru spylog.ru spylog.com openstat.ru openstat.com mycounter.ua
    top.bigmir.net statcounter.com histats.com sitemeter.com flagcounter.com clustrmaps.com
    google-analytics.com googletagmanager.com doubleclick.net cnzz.com tongji.baidu.com 51.la
    beian.miit.gov.cn beian.gov.cn validator.w3.org jigsaw.w3.org omniture.com adriver.ru
    adfox.ru marketgid.com
"""
_SERVICES = frozenset((_SOCIAL_NETWORKS + _COUNTERS).split())
_BUTTON_URL = re.compile(r"/(share|sharer|intent/tweet|counter|informer)(\.php)?/?\?", re.I).search


def is_service(url: str) -> bool:
    labels = host_of(url).split(".")
    hosts = (".".join(labels[start:]) for start in range(len(labels)))
    return not _SERVICES.isdisjoint(hosts) or _BUTTON_URL(url) is not None
