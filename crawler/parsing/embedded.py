"""Text that a page holds as data, for its scripts to show."""

from collections.abc import Iterator
from html import escape
from typing import Any

from lxml.html import HtmlElement

from documents.readers.html.metadata import json_ld_nodes, parse_json

_STATE_SCRIPTS = ("__NEXT_DATA__", "__NUXT_DATA__")
_PROSE_CHARACTERS = 80
_TEXT_KEYS = ("body", "content", "text", "html", "markdown", "paragraphs", "children", "value")
_NOT_THE_TEXT = ("related", "comments", "recommended", "messages", "translations", "i18n", "menu")


def embedded_markup(tree: HtmlElement) -> str:
    """As HTML: JSON-LD's `articleBody`, or else the prose in a framework's state."""
    bodies = [node.get("articleBody") for node in json_ld_nodes(tree)]
    texts = [max((body for body in bodies if isinstance(body, str)), key=len, default="")]
    for script in tree.iter("script"):
        if script.get("id") in _STATE_SCRIPTS:
            texts.append("".join(map(_as_markup, dict.fromkeys(_prose(parse_json(script.text))))))
    return max(_as_markup(texts[0]), *texts[1:], "", key=len)


def _prose(data: Any) -> Iterator[str]:
    """In their order: the strings that read as sentences, and the short ones among them."""
    waiting: list[tuple[str, Any]] = [("", data)]
    while waiting:
        key, value = waiting.pop()
        if isinstance(value, dict):
            inner = [(k.lower(), v) for k, v in value.items()]
            waiting += [one for one in reversed(inner) if not one[0].startswith(_NOT_THE_TEXT)]
        elif isinstance(value, list):
            waiting += [(key, item) for item in reversed(value)]
        elif isinstance(value, str):
            is_telling = len(value) >= _PROSE_CHARACTERS or key.endswith(_TEXT_KEYS)
            if is_telling and _reads_as_words(value):
                yield value


def _reads_as_words(text: str) -> bool:
    sample = text[:500]
    has_gaps = sample.count(" ") > len(sample) / 25 or "。" in sample
    return has_gaps and not sample.lstrip().startswith(("{", "function", "/*", "<svg", "@media"))


def _as_markup(text: str) -> str:
    if "</" in text or "<br" in text:
        return f"<div>{text}</div>"
    return "".join(f"<p>{escape(line)}</p>" for line in text.splitlines() if line.strip())
