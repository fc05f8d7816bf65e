"""Checking and comparing documents, and editing their reports."""

import re
import sys
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from base.errors import GontError
from base.folder import SQLITE_FILE
from gont.cli.common import Data, Json, Paths, print_failure, print_table, say, settings_for, warn

if TYPE_CHECKING:
    from base.workers import WorkerPool
    from documents.model import Document, Failure
    from indexer.contract import Index
    from search.partners import Partner
    from search.report.model import Options, Report
    from settings.load import Settings

app = typer.Typer()


class Part(StrEnum):
    title_page = "title_page"
    contents = "contents"
    bibliography = "bibliography"


class Unit(StrEnum):
    codepoints = "codepoints"
    utf16 = "utf16"


class Language(StrEnum):
    en = "en"
    ru = "ru"


Names = list[str] | None
Kept = Annotated[list[Part] | None, typer.Option("--keep-part", help="Score this part too.")]
Smallest = Annotated[int | None, typer.Option(min=0, help="Drop matches of fewer words.")]
Offsets = Annotated[Unit, typer.Option(help="What offsets count.")]
_TARGET = "SOURCE[@START-END]"
_SHOWN_SOURCES = 30


@app.command()
def check(
    paths: Paths,
    collection: Annotated[Names, typer.Option(help="Search this one; by default, all.")] = None,
    exclude_source: Annotated[Names, typer.Option(help="Ignore this id or name.")] = None,
    exclude_url: Annotated[Names, typer.Option(help="Ignore this page, folder or site.")] = None,
    keep_part: Kept = None,
    smallest_match: Smallest = None,
    author: Annotated[str | None, typer.Option(help="Whose earlier work is `own`.")] = None,
    date: Annotated[str | None, typer.Option(help="Label sources after this date.")] = None,
    as_of: Annotated[
        int | None, typer.Option(metavar="VERSION", help="Search the index as it was then.")
    ] = None,
    since: Annotated[
        int | None, typer.Option(metavar="VERSION", help="Show only sources added after it.")
    ] = None,
    all_or_nothing: Annotated[
        bool, typer.Option("--all-or-nothing", help="Fail if a collection cannot be searched.")
    ] = False,
    html: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write a page; for more, FILE-2 and so on."),
    ] = None,
    language: Annotated[Language, typer.Option(help="The page's language.")] = Language.en,
    offsets: Offsets = Unit.codepoints,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Report what is borrowed, and from where. Stores nothing in the index."""
    if html and offsets is Unit.utf16:
        raise typer.BadParameter("A page needs no --offsets. Ask for each in a run of its own.")

    from itertools import tee

    from msgspec.structs import replace

    from base.workers import WorkerPool
    from documents.inputs import read_paths
    from gont.actions.batch import Batch
    from gont.actions.check import plan_check
    from indexer.access.opening import open_index

    settings = settings_for(data)
    options = replace(
        _options(keep_part, smallest_match, offsets),
        collections=tuple(collection) if collection else None,
        exclude_sources=tuple(exclude_source or ()),
        exclude_urls=tuple(exclude_url or ()),
        author=author,
        date=date,
        as_of=as_of,
        since=since,
        all_or_nothing=all_or_nothing,
    )
    with WorkerPool(settings.workers) as pool:
        documents = read_paths(paths, settings.reading, pool)
        documents, again = tee(documents) if html else (documents, iter(()))
        batch = Batch(documents, settings, pool)
        with open_index(settings) as index:
            results = batch.reports(index, plan_check(index, _partners(settings), options))
            if html:
                results = _with_pages(zip(again, results, strict=True), html, language, index, pool)
            _print_all(_noting_sites(results, settings), as_json)


@app.command()
def compare(
    paths: Annotated[Names, typer.Argument(metavar="[A B]", help="A text and its source.")] = None,
    pairs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Two tab-separated paths a line.")
    ] = None,
    keep_part: Kept = None,
    smallest_match: Smallest = None,
    offsets: Offsets = Unit.codepoints,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Report what A takes from B. Needs no index."""
    paths = paths or []
    if len(paths) != (0 if pairs else 2):
        raise typer.BadParameter("Give either two paths or --pairs FILE.")

    from base.workers import WorkerPool
    from search.pairs import compare_pairs, read_pairs

    settings, options = settings_for(data), _options(keep_part, smallest_match, offsets)
    wanted = read_pairs(pairs) if pairs else [(paths[0], paths[1])]
    with WorkerPool(settings.workers) as pool:
        _print_all(compare_pairs(wanted, options, settings, pool), as_json)


@app.command()
def edit(
    report: Annotated[
        typer.FileBinaryRead,
        typer.Argument(help="One report from `check --json`, or - for a pipe."),
    ],
    off: Annotated[Names, typer.Option(metavar=_TARGET, help="Switch it off.")] = None,
    on: Annotated[Names, typer.Option(metavar=_TARGET, help="Switch it on again.")] = None,
    borrowed: Annotated[Names, typer.Option(metavar=_TARGET, help="Call it borrowed.")] = None,
    cited: Annotated[Names, typer.Option(metavar=_TARGET, help="Call it cited.")] = None,
    own: Annotated[Names, typer.Option(metavar=_TARGET, help="Call it the author's own.")] = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Edit a report's sources or blocks, and print it with new shares. Needs no index."""
    import msgspec

    from documents.decoding import decode_text
    from search.report.joining import edit_report, parse_report
    from search.report.model import Edit

    actions = {"off": off, "on": on, "borrowed": borrowed, "cited": cited, "own": own}
    edits = []
    for action, targets in actions.items():
        for target in targets or ():
            if not (parts := re.fullmatch(r"([^@]+)(?:@(\d{1,12})-(\d{1,12}))?", target)):
                raise GontError("bad_edit", f'Write "{target}" like 17 or 17@120-980.')
            fields = {"source": parts[1], "action": action, "start": parts[2], "end": parts[3]}
            edits.append(msgspec.convert(fields, Edit, strict=False))
    _print_all([edit_report(parse_report(decode_text(report.read())), edits)], as_json)


def _options(kept: list[Part] | None, smallest_match: int | None, offsets: Unit) -> "Options":
    from search.report.model import OPTIONAL_PARTS, Options

    return Options(
        exclude_parts=tuple(kind for kind in OPTIONAL_PARTS if kind not in (kept or ())),
        smallest_match=smallest_match,
        offsets="utf16" if offsets is Unit.utf16 else "codepoints",
    )


def _partners(settings: "Settings") -> "list[Partner]":
    """A data folder that has no SQL state is spared the time that SQLAlchemy takes to load."""
    if not (settings.database.url or (settings.data / SQLITE_FILE).exists()):
        return []
    from database.connect import open_database
    from gont.actions.partners import list_partners

    return list_partners(open_database(settings))


def _with_pages(
    results: "Iterable[tuple[Document | Failure, bytes | Failure]]",
    first: Path,
    language: str,
    index: "Index",
    pool: "WorkerPool",
) -> "Iterator[bytes | Failure]":
    from dataclasses import replace

    from documents.model import Document
    from gont.web.pages.standalone import write_report
    from search.report.joining import parse_report

    for number, (document, result) in enumerate(results, 1):
        yield result
        if isinstance(document, Document) and isinstance(result, bytes):
            file = first if number == 1 else first.with_stem(f"{first.stem}-{number}")
            try:
                if document.word_boxes and Path(document.name).is_file():
                    document = replace(document, pdf=Path(document.name).read_bytes())
                write_report(file, parse_report(result), document, index, pool, language)
            except OSError as error:
                raise GontError("unwritable", f"The page cannot be written: {error}") from None
            warn(f"The page of {document.name} is {file}.")


def _noting_sites(
    results: "Iterable[bytes | Failure]", settings: "Settings"
) -> "Iterator[bytes | Failure]":
    """Curators rank sites by how often checks match them."""
    import msgspec

    from search.report.model import Report

    matched = []
    for result in results:
        yield result
        if isinstance(result, bytes) and b'"urls":["' in result:
            sources = msgspec.json.decode(result, type=Report).sources
            matched.append([url for source in sources for url in source.urls])
    if matched:
        from crawler.topics.matches import note_matches

        note_matches(settings, matched)


def _print_all(results: "Iterable[Report | bytes | Failure]", as_json: bool) -> None:
    import msgspec

    from documents.model import Failure
    from search.report.model import Report

    failed = False
    for result in results:
        if isinstance(result, Failure):
            failed = True
            print_failure(result, as_json)
        elif as_json:
            sys.stdout.buffer.write(
                result if isinstance(result, bytes) else msgspec.json.encode(result)
            )
            print(flush=True)
        else:
            _describe(
                msgspec.json.decode(result, type=Report) if isinstance(result, bytes) else result
            )
    if failed:
        raise typer.Exit(1)


def _describe(report: "Report") -> None:
    from collections import Counter

    from search.report.model import Comparison

    shares = (
        f"{kind} {getattr(report, kind):.1%}" for kind in ("borrowed", "cited", "own", "original")
    )
    caveat = "" if report.complete else "INCOMPLETE, so more may be borrowed: "
    say(f"{report.name}: {caveat}{', '.join(shares)}")
    if isinstance(report, Comparison):
        say(f"Similarity {report.similarity:.1%}, containment {report.containment:.1%}")
    if report.index_version is not None:
        since = f", new since {report.since}" if report.since else ""
        searched = ", ".join(report.collections) or "nothing"
        say(f"Searched {searched} at index version {report.index_version}{since}")
    if report.excluded:
        say(f"Left out: {', '.join(f'{p.kind} {p.start}-{p.end}' for p in report.excluded)}")
    if flags := Counter(flag.kind for flag in report.flags):
        say(f"Disguises: {', '.join(f'{kind} ({count})' for kind, count in flags.items())}")
    for warning in report.warnings:
        say(warning.message)
    blocks = Counter(block.source for block in report.blocks)
    rows = [
        (
            source.id,
            f"{source.share_in_report:.1%}",
            f"{source.share_in_text:.1%}",
            blocks[source.id],
            "off" if source.off else source.kind,
            f"{source.date or source.first_seen or ''}{' (later)' * source.later}",
            source.name,
        )
        for source in report.sources[:_SHOWN_SOURCES]
    ]
    if rows:
        print_table(("Id", "In report", "In text", "Blocks", "Kind", "Date", "Source"), rows)
    if len(report.sources) > len(rows):
        say(f"And {len(report.sources) - len(rows)} smaller sources, which --json shows.")
    say()
