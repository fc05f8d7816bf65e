"""Templates and the two static files. Everything that is put into a template is escaped."""

import base64
import functools
import hashlib
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from base.times import spell_if_set
from gont.web.pages.budgets import spelt_budget
from gont.web.pages.i18n import LANGUAGES, readable_url, translations_for
from gont.web.pages.sentences import retold

_HERE = Path(__file__).parent
MEDIA_TYPES = {"gont.css": "text/css", "gont.js": "text/javascript"}


def render(language: str, template: str, /, **values: object) -> str:
    return environment(language).get_template(template).render(values)


@functools.cache
def asset(name: str) -> str:
    """The named file, and after it the others of its kind."""
    first = _HERE / "static" / name
    others = sorted(set(first.parent.glob(f"*{first.suffix}")) - {first})
    return "".join(each.read_text("utf-8") for each in (first, *others))


@functools.cache
def asset_digest(name: str) -> str:
    return base64.b64encode(hashlib.sha256(asset(name).encode()).digest()).decode()


@functools.cache
def environment(language: str) -> Environment:
    translations = translations_for(language)
    templates: Any = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        extensions=["jinja2.ext.i18n"],
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.install_gettext_callables(translations.text, None, newstyle=True)
    templates.filters |= {
        "word": translations.word,
        "number": translations.number,
        "percent": translations.percent,
        "date": translations.date,
        "readable": readable_url,
        "retold": functools.partial(retold, language),
        "budget": functools.partial(spelt_budget, language),
        "moment": lambda seconds: translations.date(spell_if_set(seconds)),
    }
    # A document's URL is whatever its sender wrote, and `javascript:` must not become a link.
    templates.tests["web_address"] = lambda url: url.lower().startswith(("http://", "https://"))
    templates.globals |= {
        "language": language,
        "languages": LANGUAGES,
        "asset": asset,
        "asset_digest": asset_digest,
    }
    made: Environment = templates
    return made
