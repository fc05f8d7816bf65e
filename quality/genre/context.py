"""What a page's markup and its site's other pages add to the genre model's view of its text.

Both move the odds by a limited amount, so a text that is plainly good or plainly junk stays so.
They count half against spun text, because spam sites use the same engines and tags as good ones.
"""

from dataclasses import dataclass

import numpy as np

from quality.genre.features import Floats
from quality.genre.model import mask_of
from quality.page_signs import PageSigns
from settings.quality import Genre

# All in natural logarithms of odds.
_CITATION, _MANUAL, _ARTICLE, _DATELINE, _LONG_READ = 4.0, 3.0, 2.0, 1.5, 1.0
_PRODUCT, _CART, _FORUM, _LISTING = 1.5, 0.5, 2.0, 1.0
_PROSE, _GOOD_SITE = 1.5, 2.0
_MOST_CREDIT, _CLEAR_LESSON = 4.0, 2.0

_REMEMBERED_PAGES = 50
_DOUBT = 2
"""A site is taken to have shown this many more pages, half of them junk."""

_PROMOTION, _CHATTER, _LIST, _NON_TEXT = (
    mask_of(frozenset({genre})).astype(np.float32)
    for genre in (Genre.PROMOTION, Genre.CHATTER, Genre.LISTING, Genre.NON_TEXT)
)
_JUNK = _PROMOTION + _CHATTER + _LIST + _NON_TEXT / 2


@dataclass(frozen=True, slots=True)
class SiteHistory:
    """How many of a site's pages were judged, and how many looked good. Old pages fade."""

    pages: float = 0.0
    good: float = 0.0

    def after(self, looks_good: bool | None) -> "SiteHistory":
        """With one more page, given its `QualityVerdict.looks_good`."""
        if looks_good is None:
            return self
        left = min(1, (_REMEMBERED_PAGES - 1) / max(self.pages, 1))
        return SiteHistory(self.pages * left + 1, self.good * left + looks_good)

    @property
    def trust(self) -> float:
        """From 0 to 1. It is never below 0, because a shop's articles are copied from too."""
        return max(0, (2 * self.good - self.pages) / (self.pages + _DOUBT))


def shifts(signs: PageSigns | None, site: SiteHistory | None, taught: Floats | None) -> Floats:
    """What to add to the logit of each genre. `taught` is what curators' corrections add."""
    signs, trust = signs or PageSigns(), site.trust if site else 0
    # Publishers and essay banks sell texts, and a review declares the product that it is about.
    sells = not (signs.citation or signs.article or (signs.long_read and signs.prose))
    promotion = sells * (_PRODUCT * signs.product + _CART * signs.cart)
    # Posts, offers and teasers have dates too, and may stand on a good site.
    is_other = signs.forum or signs.listing or (sells and signs.product)
    credit = _CITATION * signs.citation + _MANUAL * signs.manual
    if not is_other:
        credit += _ARTICLE * signs.article + _DATELINE * signs.dateline
        credit += _LONG_READ * signs.long_read + _GOOD_SITE * trust
    blame = promotion * _PROMOTION + _FORUM * signs.forum * _CHATTER
    blame += (_LISTING if signs.listing else -_PROSE * (signs.prose and not is_other)) * _LIST
    blame -= min(credit, _MOST_CREDIT) * _JUNK
    if taught is not None:
        # Curators corrected whole pages like this one, so their word outweighs its markup.
        against, in_favour = taught[_JUNK > 0].max(), taught[_JUNK == 0].max()
        blame *= np.clip(1 - np.where(blame < 0, against, in_favour) / _CLEAR_LESSON, 0, 1)
        blame += taught
    return blame.astype(np.float32)


def described(signs: PageSigns | None, site: SiteHistory | None) -> str:
    """The end of a verdict's detail."""
    names = signs.names() if signs else []
    if site and site.trust:
        names.append(f"{site.good / site.pages:.0%} of its site's pages look good")
    return f" (signs: {', '.join(names)})" if names else ""
