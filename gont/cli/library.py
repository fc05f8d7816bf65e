"""`documents list`, `show` and `search`: what the index holds."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from base.errors import GontError
from gont.cli.common import Data, Json, print_json, print_table, say, settings_for, warn

if TYPE_CHECKING:
    from gont.actions.library import DocumentLine, Search

app, group = typer.Typer(), typer.Typer(no_args_is_help=True, help="See what the index holds.")
app.add_typer(group, name="documents")

Collections = Annotated[
    list[str] | None, typer.Option("--collection", help="Only this collection. May be repeated.")
]
Site = Annotated[str, typer.Option(help="Only this host and its subdomains.")]
Since = Annotated[str, typer.Option(help="Only from this day, month or year on.")]
Until = Annotated[str, typer.Option(help="Only up to the end of this day, month or year.")]
Withdrawn = Annotated[bool, typer.Option("--withdrawn", help="Only what is withdrawn.")]
Limit = Annotated[int, typer.Option(min=0, help="How many to show; 0 for all.")]
_PAGE = 500


@group.command("list")
def list_documents(
    collections: Collections = None,
    site: Site = "",
    since: Since = "",
    until: Until = "",
    withdrawn: Withdrawn = False,
    limit: Limit = 100,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """The documents, newest first."""
    from gont.actions.library import Search

    asked = Search("", tuple(collections or ()), site, since, until, withdrawn)
    _print_found(data, asked, limit, as_json)


@group.command()
def search(
    words: Annotated[list[str], typer.Argument(help="Of a text, title, author, name or URL.")],
    collections: Collections = None,
    site: Site = "",
    since: Since = "",
    until: Until = "",
    withdrawn: Withdrawn = False,
    limit: Limit = 20,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """The documents that hold all these words, in any inflection, best first."""
    from gont.actions.library import Search

    if not (typed := " ".join(words).strip()):
        raise GontError("bad_usage", "Give some words, or run `gont documents list`.")
    asked = Search(typed, tuple(collections or ()), site, since, until, withdrawn)
    _print_found(data, asked, limit, as_json)


@group.command()
def show(
    number: Annotated[int, typer.Argument(metavar="ID", min=0, max=2**62)],
    data: Data = None,
    as_json: Json = False,
) -> None:
    """A document's places, dates and text, and how many checks matched it."""
    import msgspec

    from database.connect import open_database
    from gont.actions.library import open_document, record_of
    from gont.actions.matches import checks_matching
    from indexer.access.opening import open_index

    settings = settings_for(data)
    with open_index(settings) as index:
        document = open_document(index, number)
        record = record_of(index, document, checks_matching(open_database(settings), document.id))
    if as_json:
        print_json(msgspec.to_builtins(record))
        return
    for name in ("id", "name", "title", "author", "date", "collection", "withdrawn", "supplements"):
        if (value := getattr(record, name)) is not None:
            say(f"{name.capitalize():13}{value}")
    say(f"{'Checks':13}{record.checks} matched it")
    say()
    print_table(
        ("Place", "Where", "Author", "Date", "First seen", "Gone after", "Withdrawn"),
        (
            (p.id, p.url or p.name, p.author, p.date, p.first_seen, p.last_seen, p.withdrawn)
            for p in record.places
        ),
    )
    say()
    why = "is withdrawn" if record.hidden == "withdrawn" else "is not kept in this collection"
    for line in (record.text or f"The text {why}.").splitlines():
        say(line)


def _print_found(data: Path | None, asked: "Search", limit: int, as_json: bool) -> None:
    import msgspec

    from gont.actions.library import find_documents
    from indexer.access.opening import open_index

    shown, cursor, is_complete = 0, "", True
    with open_index(settings_for(data)) as index:
        while True:
            page = find_documents(
                index, asked, min(limit - shown if limit else _PAGE, _PAGE), cursor
            )
            for line in page.documents:
                print_json(msgspec.to_builtins(line)) if as_json else _say_line(line)
            shown, cursor = shown + len(page.documents), page.next or ""
            is_complete &= page.complete
            if not cursor or 0 < limit <= shown:
                break
        if not is_complete:
            warn("The search index is still being made, so some may be missing. Run this again.")
    if cursor:
        warn(f"These are the first {shown}. Add --limit 0 for all.")
    elif not shown:
        warn("No document was found.")


def _say_line(line: "DocumentLine") -> None:
    name = line.name if line.name != line.url else None
    facts = (line.title and name, line.author, line.date, line.collection, line.url)
    say(f"{line.id}  {line.title or line.name}")
    say("    " + " · ".join(filter(None, facts)))
    if line.withdrawn is not None:
        say(f"    Withdrawn: {line.withdrawn}")
    if line.snippet:
        say(f"    {line.snippet}")
