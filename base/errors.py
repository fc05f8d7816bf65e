"""The one kind of error that is shown to users instead of a traceback."""

from importlib.util import find_spec


class GontError(Exception):
    """`code` is stable and for programs; `message` says what happened and what to do."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class DocumentError(GontError):
    """One document cannot be used; the others go on."""


def not_moved(setting: str, what: str) -> GontError:
    return GontError(
        "not_moved",
        f"{setting} is set, but this data folder has {what} that would be left behind. "
        "Run `gont move`, or use another data folder.",
    )


def require_cluster_extra() -> None:
    if not (find_spec("psycopg") and find_spec("redis")):
        message = "PostgreSQL and Kvrocks need the `cluster` extra: pip install '.[cluster]'."
        raise GontError("extra_missing", message)
