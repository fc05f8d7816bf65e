"""What all commands share. Commands import their work inside the function, to start quickly."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from documents.model import Failure
    from settings.load import Settings

Data = Annotated[Path | None, typer.Option("--data", help="The data folder, instead of GONT_DATA.")]
Authors = Annotated[
    typer.FileBinaryRead | None,
    typer.Option(metavar="FILE", help="A table of file names and their authors."),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Paths = Annotated[
    list[str],
    typer.Argument(metavar="PATH...", help="Files, folders, archives, WARC or .jsonl[.gz]."),
]

_CONTROLS = dict.fromkeys((*range(32), *range(127, 160)), "�") | {9: " ", 10: " ", 13: " "}


def settings_for(data: Path | None) -> "Settings":
    from settings.load import load_settings

    return load_settings(data)


def print_json(record: Mapping[str, object]) -> None:
    print(json.dumps(record, ensure_ascii=False), flush=True)


def plain(value: object) -> str:
    """One line of text that cannot steer a terminal."""
    return "" if value is None else str(value).translate(_CONTROLS)


def say(line: str = "") -> None:
    print(plain(line), flush=True)


def warn(line: str) -> None:
    print(plain(line), file=sys.stderr, flush=True)


def print_result(as_json: bool, line: str, record: Mapping[str, object]) -> None:
    """One result: `line` for people, `record` for programs."""
    if as_json:
        print_json(record)
    else:
        say(line)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int | None], None]]:
    """A function to tell how much is done, and of how much. Only a terminal is shown a bar."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    shares_terminal = sys.stdout.isatty()
    console = Console(stderr=True, soft_wrap=True)
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=shares_terminal
    ) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    from rich.console import Console
    from rich.table import Column, Table

    heads = (Column(name, overflow="fold") for name in columns)
    table = Table(*heads, title=plain(title) or None, title_justify="left", box=None)
    for row in rows:
        table.add_row(*map(plain, row))
    # A pipe has no width, and a folded URL cannot be searched for.
    width = None if sys.stdout.isatty() else 10_000
    lines = Console(markup=False, emoji=False, highlight=False, width=width)
    with lines.capture() as captured:
        lines.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()), flush=True)


def print_failure(failure: "Failure", as_json: bool) -> None:
    if as_json:
        error = {"code": failure.code, "message": failure.message}
        print_json({"name": failure.name, "error": error})
    else:
        warn(f"{failure.name}: {failure.message}")
