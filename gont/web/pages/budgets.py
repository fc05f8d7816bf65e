"""A budget in a form: its three fields as they are typed, and as they are shown."""

import re
from typing import TYPE_CHECKING

from base.errors import GontError
from crawler.jobs.budget import Budget
from gont.web.pages.i18n import translations_for

if TYPE_CHECKING:
    from gont.web.pages.session import Form

_TIMES = {"h": 3600, "min": 60, "s": 1}
_SIZES = {"GB": 10**9, "GiB": 2**30, "MB": 10**6, "MiB": 2**20, "kB": 1000, "B": 1}


class BadLimit(GontError):
    def __init__(self, field: str, message: str) -> None:
        super().__init__("bad_budget", message)
        self.field = field


def typed_budget(form: "Form") -> Budget:
    if not re.fullmatch(r"[0-9]{0,15}", pages := "".join(form["pages"].split())):
        raise BadLimit("pages", f"{form['pages']!r} is not a number of pages.")
    budget = Budget()
    for field, typed in {
        "pages": (int(pages) if pages else None, None, None),
        "time": (None, form["time"] or None, None),
        "bytes": (None, None, form["bytes"] or None),
    }.items():
        try:
            budget = Budget.typed(*typed).over(budget)
            budget.require_positive()
        except GontError as error:
            raise BadLimit(field, error.message) from None
    return budget


def spelt_budget(language: str, budget: Budget) -> dict[str, str]:
    """`typed_budget` reads it back."""

    def spelt(amount: float | None, units: dict[str, int]) -> str:
        if amount is None:
            return ""
        unit = next((unit for unit, size in units.items() if amount % size == 0), list(units)[-1])
        number = f"{amount / units[unit]:f}".rstrip("0").rstrip(".")
        return f"{number} {translations_for(language).word(unit, 'unit')}"

    pages = "" if budget.pages is None else str(budget.pages)
    return {
        "pages": pages,
        "time": spelt(budget.seconds, _TIMES),
        "bytes": spelt(budget.bytes, _SIZES),
    }
