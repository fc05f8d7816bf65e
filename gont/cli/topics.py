"""`topics`: what each topic is about, and what it keeps."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from gont.cli.common import Data, Json, print_json, print_result, print_table, say, settings_for
from gont.cli.seeds import Topic, rounded

if TYPE_CHECKING:
    from collections.abc import Sequence

    from crawler.topics.definition import Definition
    from crawler.topics.tuning import Effect
    from settings.load import Settings

group = typer.Typer(help="Show and tune topics.", no_args_is_help=True)
app = typer.Typer()
app.add_typer(group, name="topics")

Items = list[str] | None
_COUNTS = ("seeds", "accepted", "pending", "rejected")
_SHOWN_CHANGES = 50


@group.command("list")
def list_all(data: Data = None, as_json: Json = False) -> None:
    """List the topics, with the numbers of their sites."""
    from crawler.reports.topics import list_topics

    found = list_topics(settings_for(data))
    if as_json:
        for topic in found:
            print_json(asdict(topic))
        return
    rows = (
        (
            t.name + " (retired)" * bool(t.retired),
            *(getattr(t, name) for name in _COUNTS),
            ", ".join(t.keywords),
        )
        for t in found
    )
    print_table(("topic", *_COUNTS, "keywords"), rows)


@group.command()
def show(topic: Topic, data: Data = None, as_json: Json = False) -> None:
    """Show a topic's keywords, given and learnt, its genres, languages and catalogs."""
    from crawler.reports.topics import describe_topic
    from crawler.topics.policy import learnt_keywords

    settings = settings_for(data)
    found, learnt = describe_topic(settings, topic), learnt_keywords(settings, topic)
    if as_json:
        print_json(asdict(found) | {"learnt_keywords": learnt})
        return
    say(f"{found.name}: {', '.join(f'{getattr(found, name)} {name}' for name in _COUNTS)}")
    _print_definition(found, learnt, settings)
    if found.catalogs:
        rows = ((c.url, c.read or "not yet", c.listed, c.trouble) for c in found.catalogs)
        print_table(("catalog", "read", "sites", "trouble"), rows)


@group.command("set")
def set_fields(
    topic: Topic,
    keywords: Annotated[Items, typer.Option(help='Words and phrases: "a, b c".')] = None,
    negative: Annotated[
        Items, typer.Option("--negative", "--negative-keywords", help="Words that count against.")
    ] = None,
    genres: Annotated[Items, typer.Option(help='The genres to keep: "scholarly, legal".')] = None,
    languages: Annotated[Items, typer.Option(help='The languages to keep: "ru, en".')] = None,
    preview: Annotated[
        bool, typer.Option("--preview", help="Only show what would be accepted or dropped.")
    ] = False,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Replace a topic's keywords, genres or languages. An empty value clears them."""
    typed = [
        ",".join(items) if items else None for items in (keywords, negative, genres, languages)
    ]
    if all(items is None for items in typed):
        raise typer.BadParameter("Give --keywords, --negative, --genres or --languages.")
    from crawler.topics.definition import Change
    from crawler.topics.tuning import change_topic

    settings = settings_for(data)
    effect = change_topic(settings, topic, Change(*typed), preview)
    if as_json:
        print_json(asdict(effect) | {"preview": preview})
        return
    _print_definition(effect.definition, effect.learnt_keywords, settings)
    _print_effect(effect, preview)


@group.command()
def rename(topic: Topic, name: str, data: Data = None, as_json: Json = False) -> None:
    """Give a topic another name. Its sites, schedules and runs stay with it."""
    from crawler.topics.lifecycle import rename_topic
    from database.connect import open_database, writing

    with writing(open_database(settings_for(data))) as connection:
        name = rename_topic(connection, topic, name)
    print_result(as_json, f"{topic} is now {name}.", {"name": name})


@group.command()
def retire(
    topic: Topic,
    undo: Annotated[bool, typer.Option("--undo", help="Bring it back.")] = False,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Stop crawling a topic. Its documents, decisions and schedules are kept."""
    from crawler.topics.lifecycle import retire_topic
    from database.connect import open_database, writing

    with writing(open_database(settings_for(data))) as connection:
        retire_topic(connection, topic, not undo)
    line = f"{topic} is {'crawled again' if undo else 'retired'}."
    print_result(as_json, line, {"name": topic, "retired": not undo})


def _print_definition(said: "Definition", learnt: "Sequence[str]", settings: "Settings") -> None:
    say(f"Keywords: {', '.join(said.keywords) or 'none, so no page is dropped as off topic'}")
    say(f"Negative keywords: {', '.join(said.negative_keywords) or 'none'}")
    say(
        f"Learnt keywords: {', '.join(learnt) or 'none until an expand or a crawl reads the seeds'}"
    )
    say(f"Genres: {', '.join(said.genres or sorted(settings.quality.genres))}")
    say(f"Languages: {', '.join(said.languages or sorted(settings.quality.languages)) or 'all'}")


def _print_effect(effect: "Effect", preview: bool) -> None:
    if effect.sites:
        sites = (
            (s.url, s.status_before, s.status, rounded(s.score_before), rounded(s.score))
            for s in effect.sites[:_SHOWN_CHANGES]
        )
        print_table(("site", "was", "becomes", "old score", "score"), sites)
    if effect.pages:
        shown = effect.pages[:_SHOWN_CHANGES]
        pages = (
            ("keep" if p.keep else "drop", p.url, p.detail, ", ".join(p.kept_by)) for p in shown
        )
        print_table(("now", "page", "why", "kept anyway by"), pages)
    if max(len(effect.sites), len(effect.pages)) > _SHOWN_CHANGES:
        say("--json lists every change.")
    kept = sum(page.keep for page in effect.pages)
    say(
        f"{len(effect.sites)} sites {'would change' if preview else 'changed'} status. Of "
        f"{effect.sampled_pages} pages sampled on accepted sites, {kept} more "
        f"{'would be' if preview else 'are'} kept and {len(effect.pages) - kept} more dropped."
    )
    say("Nothing was changed." if preview else "Indexed documents stay as they are.")
