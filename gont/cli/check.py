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
from gont.cli.common import (
    Authors,
    Data,
    Json,
    Paths,
    print_failure,
    print_table,
    say,
    settings_for,
)

if TYPE_CHECKING:
    from documents.model import Failure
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
Quick = Annotated[bool, typer.Option("--quick", help="Look only for copies and light edits.")]
Offsets = Annotated[Unit, typer.Option(help="What offsets count.")]
_TARGET = "[SOURCE][@START-END]"
_SHOWN_SOURCES = 30


@app.command()
def check(
    paths: Paths,
    collection: Annotated[Names, typer.Option(help="Search this one; by default, all.")] = None,
    exclude_source: Annotated[Names, typer.Option(help="Ignore this id or name.")] = None,
    exclude_url: Annotated[Names, typer.Option(help="Ignore this page, folder or site.")] = None,
    keep_part: Kept = None,
    smallest_match: Smallest = None,
    quick: Quick = False,
    author: Annotated[str | None, typer.Option(help="Whose earlier work is `own`.")] = None,
    date: Annotated[str | None, typer.Option(help="Sources after this date are `later`.")] = None,
    as_of: Annotated[
        int | None, typer.Option(metavar="VERSION", help="Search the index as it was then.")
    ] = None,
    since: Annotated[
        int | None, typer.Option(metavar="VERSION", help="Show only sources added after it.")
    ] = None,
    all_or_nothing: Annotated[
        bool, typer.Option("--all-or-nothing", help="Fail if a collection cannot be searched.")
    ] = False,
    together: Annotated[
        bool, typer.Option("--together", help="Compare the documents with each other too.")
    ] = False,
    authors: Authors = None,
    template: Annotated[
        str | None, typer.Option(metavar="FILE", help="A form, whose text is left out.")
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the pairs that --together finds.")
    ] = None,
    pdf: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the certificate and the report.")
    ] = None,
    certificate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the certificate alone, as PDF.")
    ] = None,
    examiner: Annotated[str | None, typer.Option(help="Who checked; else your login.")] = None,
    html: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write a page; for more, FILE-2 and so on."),
    ] = None,
    language: Annotated[Language, typer.Option(help="Of the page and the PDF.")] = Language.en,
    offsets: Offsets = Unit.codepoints,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Report what is borrowed, and from where. Stores nothing in the index."""
    files = {"html": html, "pdf": pdf, "certificate": certificate}
    wanted = {kind: file for kind, file in files.items() if file}
    if wanted and offsets is Unit.utf16:
        raise typer.BadParameter("A page needs no --offsets. Ask for each in a run of its own.")
    if csv and not together:
        raise typer.BadParameter("--csv lists what --together finds. Give both.")

    from itertools import tee

    from msgspec.structs import replace

    from base.workers import WorkerPool
    from documents.decoding import decode_text
    from documents.inputs import read_paths
    from gont.actions.batch import check_papers, with_workers_starting
    from gont.actions.check import plan_check, run_here
    from gont.actions.classes import papers_of, template_text
    from indexer.access.opening import open_index

    settings = settings_for(data)
    options = replace(
        _options(keep_part, smallest_match, quick, offsets),
        collections=tuple(collection) if collection else None,
        exclude_sources=tuple(exclude_source or ()),
        exclude_urls=tuple(exclude_url or ()),
        author=author,
        date=date,
        as_of=as_of,
        since=since,
        together=together,
        all_or_nothing=all_or_nothing,
    )
    with WorkerPool(settings.workers) as pool:
        if template:
            form = template_text(read_paths([template], settings.reading, pool))
            options = replace(options, template=form)
        documents = with_workers_starting(read_paths(paths, settings.reading, pool), settings, pool)
        with open_index(settings) as index:
            plan = plan_check(index, _partners(settings), options)
            table = [decode_text(authors.read())] if authors else []
            papers = papers_of(documents, plan.options, table, settings, run_here(index))
            papers, again = tee(papers) if wanted or csv else (papers, iter(()))
            results = check_papers(papers, index, plan, settings, pool)
            if wanted or csv:
                from gont.report_files import ReportFiles

                writer = ReportFiles(wanted, csv, language, examiner, options, index, pool)
                results = writer.writing(again, results)
            _print_all(_noting_matches(results, settings), as_json)


@app.command()
def compare(
    paths: Annotated[Names, typer.Argument(metavar="[A B]", help="A text and its source.")] = None,
    pairs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Two tab-separated paths a line.")
    ] = None,
    keep_part: Kept = None,
    smallest_match: Smallest = None,
    quick: Quick = False,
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

    settings, options = settings_for(data), _options(keep_part, smallest_match, quick, offsets)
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
    undo: Annotated[list[int] | None, typer.Option(metavar="ID", help="Take an edit back.")] = None,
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
            if not (parts := re.fullmatch(r"([^@]+)?(?:@(\d{1,12})-(\d{1,12}))?", target)):
                raise GontError("bad_edit", f'Write "{target}" like 17 or 17@120-980.')
            fields = {"source": parts[1], "action": action, "start": parts[2], "end": parts[3]}
            edits.append(msgspec.convert(fields, Edit, strict=False))
    _print_all([edit_report(parse_report(decode_text(report.read())), edits, undo or ())], as_json)


def _options(
    kept: list[Part] | None, smallest_match: int | None, quick: bool, offsets: Unit
) -> "Options":
    from search.report.model import OPTIONAL_PARTS, Options

    return Options(
        exclude_parts=tuple(kind for kind in OPTIONAL_PARTS if kind not in (kept or ())),
        smallest_match=smallest_match,
        quick=quick,
        offsets="utf16" if offsets is Unit.utf16 else "codepoints",
    )


def _partners(settings: "Settings") -> "list[Partner]":
    if not _has_sql(settings):
        return []
    from database.connect import open_database
    from gont.actions.partners import list_partners

    return list_partners(open_database(settings))


def _has_sql(settings: "Settings") -> bool:
    """A data folder that has no SQL state is spared the time that SQLAlchemy takes to load."""
    return bool(settings.database.url or (settings.data / SQLITE_FILE).exists())


def _noting_matches(
    results: "Iterable[bytes | Failure]", settings: "Settings"
) -> "Iterator[bytes | Failure]":
    """Curators see how often checks match each site and each document."""
    import msgspec

    from search.report.model import Report

    matched, sign = [], b'"sources":[{' if _has_sql(settings) else b'"urls":["'
    for result in results:
        yield result
        if isinstance(result, bytes) and sign in result:
            from gont.actions.matches import Matched

            matched.append(Matched.among(msgspec.json.decode(result, type=Report).sources))
    if matched:
        from gont.actions.matches import count_matches

        count_matches(settings, matched)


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

    from search.report.model import Borrowing, Comparison

    shares = (
        f"{kind} {getattr(report, kind):.1%}" for kind in ("borrowed", "cited", "own", "original")
    )
    caveat = "" if report.complete else "INCOMPLETE, so more may be borrowed: "
    say(f"{report.name}: {caveat}{', '.join(shares)}")
    if parts := [f"{kind} {share:.1%}" for kind in Borrowing if (share := getattr(report, kind))]:
        say(f"Borrowed text is {', '.join(parts)}")
    say(f"Looked for text that is {', '.join(report.searched_for)}")
    if isinstance(report, Comparison):
        say(f"Similarity {report.similarity:.1%}, containment {report.containment:.1%}")
    if report.index_version is not None:
        since = f", new since {report.since}" if report.since else ""
        searched = ", ".join(report.collections) or "nothing"
        say(f"Searched {searched} at index version {report.index_version}{since}")
    if report.excluded:
        sizes = Counter[str]()
        for part in report.excluded:
            sizes[part.kind] += part.end - part.start
        say(f"Left out, in characters: {', '.join(f'{kind} {n}' for kind, n in sizes.items())}")
    if report.copied_by_later:
        say(f"Copied from this text by later sources: {report.copied_by_later:.1%}")
    if noted := sum(block.has_reference for block in report.blocks if block.kind == "borrowed"):
        say(f"Borrowed passages that have a reference: {noted}")
    if report.common_phrases:
        say(f"Common phrases, which count as original: {len(report.common_phrases)}")
    for peer in report.peers:
        say(f"Shares {peer.share:.1%} with {peer.name}")
    for edit in report.edits:
        stretch = f"@{edit.start}-{edit.end}" if edit.end else ""
        say(f"Edit {edit.id}: {edit.action} {edit.source or ''}{stretch}")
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
