"""The endpoint, its keys, and collections that live on another Gont."""

from typing import TYPE_CHECKING, Annotated

import typer

from base.errors import GontError
from gont.actions.rights import EVERY_COLLECTION, Role
from gont.cli.common import Data, Json, print_json, print_result, print_table, say, settings_for
from gont.cli.index import collections

if TYPE_CHECKING:
    from gont.service.keys import Key
    from settings.load import Settings

app = typer.Typer()
keys = typer.Typer(help="Keys for the endpoint and the pages.", no_args_is_help=True)
app.add_typer(keys, name="keys")


Collections = Annotated[
    list[str] | None,
    typer.Option(
        "--collection",
        "--collections",
        help="A collection that it may use: repeat it, or list them with commas; '*' for all.",
    ),
]


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 for any free one.")] = 8000,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Run the endpoint, the pages and the schedules."""
    from gont.web.server import serve

    def announce(url: str) -> None:
        print_result(as_json, f"Gont is listening on {url}", {"url": url})

    serve(settings_for(data), host, port, announce)


@keys.command("add")
def add_key(
    name: str,
    role: Annotated[Role, typer.Option(case_sensitive=False)] = Role.CHECK,
    collection: Collections = None,
    no_text: Annotated[
        bool, typer.Option("--no-text", help="It sees matches, but never a source's words.")
    ] = False,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Make a key. By default it may check against main. It is shown this once."""
    from database.connect import open_database
    from gont.service.keys import add_key

    settings = settings_for(data)
    given = _known_collections(settings, collection) or ["main"]
    _print_secret(*add_key(open_database(settings), name, role, given, not no_text), as_json)


@keys.command("list")
def list_keys(data: Data = None, as_json: Json = False) -> None:
    """The keys, with their roles and collections."""
    from database.connect import open_database
    from gont.service.keys import list_keys

    _print_keys(list_keys(open_database(settings_for(data))), as_json)


@keys.command("set")
def set_key(
    name: str,
    role: Annotated[Role | None, typer.Option(case_sensitive=False)] = None,
    collection: Collections = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Change a key's role, or replace its collections."""
    from database.connect import open_database
    from gont.service.keys import change_key

    settings = settings_for(data)
    given = _known_collections(settings, collection)
    key = change_key(open_database(settings), name, role, given)
    _print_keys([key], as_json)


@keys.command("rotate")
def rotate_key(name: str, data: Data = None, as_json: Json = False) -> None:
    """Replace a key's secret. Its reports stay; its sessions and links end."""
    from database.connect import open_database
    from gont.service.keys import rotate_key

    _print_secret(*rotate_key(open_database(settings_for(data)), name), as_json)


@keys.command("revoke")
def revoke_key(name: str, data: Data = None, as_json: Json = False) -> None:
    """End a key at once, with its sessions and links."""
    from database.connect import open_database
    from gont.service.keys import revoke_key

    key = revoke_key(open_database(settings_for(data)), name)
    print_result(as_json, f"The key {name} is revoked.", _described(key))


@collections.command("connect")
def connect(
    name: str,
    url: Annotated[str, typer.Argument(help="Where the other Gont is served.")],
    key: Annotated[str, typer.Option(prompt=True, hide_input=True, help="A key made there.")],
    collection: Annotated[
        str | None, typer.Option(help="Its name there. By default, all of the key's.")
    ] = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Use a collection on another Gont. Checked texts are sent there; its own stay there."""
    from base.urls import typed_url
    from database.connect import open_database
    from gont.actions.partners import connect_partner
    from search.partners import Partner

    settings = settings_for(data)
    if name in _local_collections(settings):
        raise GontError("collection_exists", f"This index has a collection {name}.")
    partner = Partner(name, typed_url(url), key.strip(), collection)
    connect_partner(open_database(settings), partner)
    line = f"The collection {name} is at {partner.url}."
    print_result(as_json, line, {"name": name, "url": partner.url})


@collections.command("disconnect")
def disconnect(name: str, data: Data = None, as_json: Json = False) -> None:
    """Stop using a collection on another Gont."""
    from database.connect import open_database
    from gont.actions.partners import disconnect_partner

    disconnect_partner(open_database(settings_for(data)), name)
    print_result(as_json, f"The collection {name} is no longer asked.", {"name": name})


@collections.command("remote")
def remote(data: Data = None, as_json: Json = False) -> None:
    """The collections on other Gonts."""
    from database.connect import open_database
    from gont.actions.partners import list_partners

    found = list_partners(open_database(settings_for(data)))
    rows = [(each.name, each.url, each.collection) for each in found]
    if as_json:
        for row in rows:
            print_json(dict(zip(("name", "url", "collection"), row, strict=True)))
    else:
        print_table(("Collection", "URL", "Name there"), rows)


def _local_collections(settings: "Settings") -> set[str]:
    from indexer.access.opening import open_index

    with open_index(settings) as index:
        return {each.name for each in index.collections()}


def _known_collections(settings: "Settings", typed: list[str] | None) -> list[str]:
    """A misspelt name would quietly leave a collection out of every check."""
    names = [name for each in typed or () for name in each.replace(",", " ").split()]
    if names:
        from database.connect import open_database
        from gont.actions.partners import list_partners

        remote = {each.name for each in list_partners(open_database(settings))}
        for name in sorted({*names} - _local_collections(settings) - remote - {EVERY_COLLECTION}):
            message = f"There is no collection {name}. Make it with `gont collections add`."
            raise GontError("unknown_collection", message)
    return list(dict.fromkeys(names))


def _described(key: "Key") -> dict[str, object]:
    from base.times import spell_if_set

    return {
        "name": key.name,
        "role": key.role,
        "collections": key.collections,
        "shows_text": key.shows_text,
        "created_at": spell_if_set(key.created_at),
        "revoked_at": spell_if_set(key.revoked_at),
    }


def _print_keys(found: "list[Key]", as_json: bool) -> None:
    if as_json:
        for key in found:
            print_json(_described(key))
        return
    rows = (_described(key) | {"collections": ", ".join(key.collections)} for key in found)
    columns = ("Key", "Role", "Collections", "Sees sources", "Made", "Revoked")
    print_table(columns, (list(row.values()) for row in rows))


def _print_secret(key: "Key", secret: str, as_json: bool) -> None:
    if as_json:
        print_json({"key": secret, "webhook_secret": key.webhook_secret, **_described(key)})
        return
    say(f"{key.name} has the role {key.role} and may use: {', '.join(key.collections)}.")
    say("Copy the key now: only its hash is stored.")
    say()
    say(f"Key:             {secret}")
    say(f"Webhook secret:  {key.webhook_secret}")
