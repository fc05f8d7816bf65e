"""`gont text`: what the readers make of a file."""

import sys

import typer

from gont.cli.common import Data, Json, Paths, print_failure, print_json, settings_for, warn

app = typer.Typer()

# Each is replaced by one character, so offsets hold on a terminal too.
_STEERING = dict.fromkeys({*range(32), *range(127, 160)} - {9, 10, 13}, "�")


@app.command()
def text(paths: Paths, data: Data = None, as_json: Json = False) -> None:
    """Print the extracted text that a report's offsets refer to."""
    from dataclasses import asdict

    from base.workers import WorkerPool
    from documents.inputs import read_paths
    from documents.model import Failure
    from documents.text.disguises import find_disguises
    from documents.unread import unread_warnings

    settings = settings_for(data)
    failed, printed = False, False
    with WorkerPool(settings.workers) as pool:
        for document in read_paths(paths, settings.reading, pool):
            if isinstance(document, Failure):
                failed = True
                print_failure(document, as_json)
            elif as_json:
                fields = ("name", "url", "title", "author", "date", "text", "unread_pages")
                flags = [asdict(flag) for flag in find_disguises(document)]
                line = {key: getattr(document, key) for key in fields} | {"flags": flags}
                for key in ("unread_parts", "headings", "block_quotes", "notes"):
                    line[key] = list(map(asdict, getattr(document, key)))
                print_json(line)
            else:
                if printed:
                    sys.stdout.write("\n\f\n")
                printed = True
                on_terminal = sys.stdout.isatty()
                shown = f"{document.text.translate(_STEERING)}\n" if on_terminal else document.text
                print(shown, end="", flush=True)
                for message in unread_warnings(
                    document.unread_pages, document.unread_parts
                ).values():
                    warn(f"{document.name}: {message}")
    if failed:
        raise typer.Exit(1)
