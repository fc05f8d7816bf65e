"""A report as a PDF to hand in: the certificate, and after it the marked text. Workers run this."""

import re
from collections.abc import Iterator
from typing import Any

from reportlab.platypus import KeepTogether, PageBreak, Spacer

from documents.model import Document
from gont.service.model import SHARES, CheckReport
from gont.web.pages.i18n import readable_url, translations_for
from gont.web.pages.marking import flowing_text, source_numbers
from gont.web.pages.report_view import listed_edits
from gont.web.pages.typesetting import (
    CELL,
    FIGURE,
    GREY,
    HEADING,
    LABEL,
    NOTE,
    SHARE,
    TITLE,
    paragraph,
    plain,
    table,
    typeset,
)
from search.report.model import Block, Borrowing, Edit, Kind, Part, Source

_TINTS = {
    Kind.BORROWED: "#ffd9b3",
    Kind.CITED: "#c9ecd4",
    Kind.OWN: "#d3e2fb",
    Kind.LATER: "#e8dcf5",
}
_LEFT_OUT = '<font color="#8a929e">{}</font>'
_IN_CERTIFICATE = 10
"""Sources. The full report lists all."""
_LONGEST_CELL = 600
_PARAGRAPHS = re.compile(r"\S(?:[^\n]{0,1500}(?=\s|\Z)|[^\n]{0,1500})").finditer
"""ReportLab's time grows with the square of a paragraph's length."""


def report_pdf(
    report: CheckReport, document: Document, language: str, is_full: bool, server: str = ""
) -> bytes:
    """Offsets must be code points. `server` is the address at which a final report is verified."""
    writer = _Writer(report, document, language)
    story = [*writer.certificate(server, is_full), *(writer.marked_text() if is_full else ())]
    footer = f"Gont · {writer.say('number')} {report.id}"
    return typeset(story, f"{writer.say('title')}: {report.name}", footer)


class _Writer:
    def __init__(self, report: CheckReport, document: Document, language: str) -> None:
        self._report, self._text = report, flowing_text(document)
        self._words, self._numbers = translations_for(language), source_numbers(report)

    def say(self, code: str, **values: object) -> str:
        return self._words.word(code, "pdf").format(**values)

    def certificate(self, server: str, is_full: bool) -> Iterator[Any]:
        report, words = self._report, self._words
        yield paragraph(plain(self.say("title")), TITLE)
        facts = [[_cell(self.say(name), LABEL), _cell(fact)] for name, fact in self._facts(server)]
        yield table(facts, (0.24, 0.76))
        yield Spacer(0, 8)
        shares = [
            [_cell(words.word(kind, "kind"), LABEL), _cell(words.percent(share), SHARE)]
            for kind, share in zip(SHARES, report.shares.values(), strict=True)
        ]
        yield table([shares], [0.25] * 4)
        yield Spacer(0, 6)
        yield from (paragraph(plain(notice)) for notice in self._notices())
        yield from self._sources(len(report.sources) if is_full else _IN_CERTIFICATE)
        if report.peers:
            yield paragraph(plain(self.say("peers")), HEADING)
            peers = [[_cell(p.name), _cell(words.percent(p.share), FIGURE)] for p in report.peers]
            yield table(peers, (0.85, 0.15))
        yield paragraph(plain(self.say("edits")), HEADING)
        for line in list(map(self._edit, listed_edits(report))) or [self.say("no_edits")]:
            yield _cell(line)
        line = "_" * 24
        signature = f"{self.say('examiner')}: {line} / {report.examiner or line} /"
        signed = [_cell(signature), _cell(f"{self.say('day')}: {line[:14]}", FIGURE)]
        caveat = paragraph(plain(self.say("caveat")), NOTE)
        yield KeepTogether(
            [Spacer(0, 8), caveat, Spacer(0, 24), table([signed], (0.7, 0.3), False)]
        )

    def marked_text(self) -> Iterator[Any]:
        report, text = self._report, self._text
        yield PageBreak()
        yield paragraph(plain(self.say("text")), TITLE)
        samples = [_tinted(kind, plain(self._words.word(kind, "kind"))) for kind in Kind]
        samples.append(_LEFT_OUT.format(plain(self.say("left_out"))))
        yield paragraph(f"{' · '.join(samples)}. {plain(self.say('legend'))}", CELL)
        yield Spacer(0, 10)
        marks: list[Block | Part] = [*report.blocks, *report.later_blocks, *report.excluded]
        waiting = sorted(marks, key=lambda mark: mark.start, reverse=True)
        for line in _PARAGRAPHS(text):
            pieces, at = [], line.start()
            while waiting and waiting[-1].start < line.end():
                mark = waiting[-1]
                start, end = max(mark.start, at), max(min(mark.end, line.end()), at)
                pieces += [plain(text[at:start]), self._marked(mark, start, end)]
                at = end
                if mark.end > line.end():
                    break
                waiting.pop()
            yield paragraph("".join(pieces) + plain(text[at : line.end()]))

    def _marked(self, mark: Block | Part, start: int, end: int) -> str:
        words = plain(self._text[start:end])
        if isinstance(mark, Part) or not words.strip():
            return _LEFT_OUT.format(words)
        is_first = not self._text[mark.start : start].strip()
        sign = "*" * (mark.has_reference and mark.kind is Kind.BORROWED)
        label = f'<font size="7"><b>&lt;{self._numbers[mark.source]}{sign}&gt;</b></font> '
        return label * is_first + _tinted(mark.kind, words)

    def _facts(self, server: str) -> Iterator[tuple[str, str]]:
        report, words = self._report, self._words
        fresh = {
            each.name: self.say("documents", count=words.number(each.documents))
            for each in report.freshness
        }
        searched = (
            f"{name} ({fresh.get(name, self.say('partner'))})" for name in report.collections
        )
        kinds = dict.fromkeys(part.kind for part in report.excluded)
        status = self.say("draft" if server else "unkept")
        if report.final_at:
            address = f"{server}verify/{report.id}"
            status = self.say("final", moment=words.date(report.final_at), address=address)
        facts = {
            "number": report.id,
            "document": report.name,
            "author": report.author or self.say("not_stated"),
            "group": report.group,
            "examiner": report.examiner,
            "checked": words.date(report.checked_at),
            "length": words.number(report.length),
            "checksum": report.checksum,
            "searched": ", ".join([*searched, *[self.say("batch")] * report.together]),
            "searched_for": ", ".join(
                words.word(kind, "borrowing") for kind in report.searched_for
            ),
            "borrowed_as": ", ".join(
                f"{words.word(kind, 'borrowing')} {words.percent(share)}"
                for kind in Borrowing
                if (share := getattr(report, kind))
            ),
            "missing": ", ".join(report.missing_collections),
            "version": report.index_version,
            "since": report.since,
            "ignored": ", ".join(report.ignored),
            "left_out": ", ".join(words.word(kind, "part") for kind in kinds).capitalize(),
            "status": status,
        }
        return ((name, fact) for name, fact in facts.items() if fact)

    def _notices(self) -> Iterator[str]:
        report, words = self._report, self._words
        if not report.complete:
            yield self.say("incomplete")
        if report.news:
            yield self.say("news")
        if report.copied_by_later:
            yield self.say("copied_by_later", share=words.percent(report.copied_by_later))
        if report.common_phrases:
            yield self.say("common_phrases", count=len(report.common_phrases))
        if kinds := dict.fromkeys(flag.kind for flag in report.flags):
            yield self.say("flags", kinds=", ".join(words.word(kind, "flag") for kind in kinds))
        yield from (words.word(each.code, "problem", each.message) for each in report.warnings)

    def _sources(self, most: int) -> Iterator[Any]:
        sources, percent = self._report.sources, self._words.percent
        yield paragraph(plain(self.say("sources")), HEADING)
        if not sources:
            yield _cell(self.say("no_sources"))
            return
        rows = [[_cell(self.say(name), LABEL) for name in ("no", "source")]]
        rows[0] += [_cell(self.say(name), FIGURE) for name in ("in_report", "in_text")]
        for source in sorted(sources[:most], key=lambda each: self._numbers[each.id]):
            shares = (percent(source.share_in_report), percent(source.share_in_text))
            about = [_cell(self._numbers[source.id]), self._described(source)]
            rows.append(about + [_cell(share, FIGURE) for share in shares])
        yield table(rows, (0.06, 0.7, 0.12, 0.12), has_head=True)
        if len(sources) > most:
            yield paragraph(plain(self.say("more_sources", count=len(sources) - most)), NOTE)

    def _described(self, source: Source) -> list[Any]:
        about = [source.author, source.date and self._words.date(source.date), source.collection]
        about += [self.say(state) for state in ("later", "off") if getattr(source, state)]
        name = plain((source.title or readable_url(source.name))[:_LONGEST_CELL])
        rest = plain(" · ".join(filter(None, about))[:_LONGEST_CELL])
        urls = (url for url in source.urls[:2] if source.title or url != source.name)
        return [
            paragraph(f'{name} <font color="{GREY}">· {rest}</font>', CELL),
            *(_cell(readable_url(url), LABEL) for url in urls),
        ]

    def _edit(self, edit: Edit) -> str:
        what = f"{self.say('source').lower()} {self._numbers.get(edit.source or '', edit.source)}"
        if edit.end:
            words = " ".join(self._text[edit.start : edit.end].split())
            what = f"«{words[:90]}{'…' * (len(words) > 90)}»"
        return f"{self._words.word(edit.action, 'decision')}: {what}"


def _cell(text: object, style: Any = CELL) -> Any:
    return paragraph(plain(str(text)[:_LONGEST_CELL]), style)


def _tinted(kind: Kind, markup: str) -> str:
    """Borrowed text is underlined too, for a printer without colour."""
    tinted = f'<font backColor="{_TINTS[kind]}">{markup}</font>'
    return f"<u>{tinted}</u>" if kind is Kind.BORROWED else tinted
