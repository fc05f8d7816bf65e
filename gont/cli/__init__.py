"""The `gont` command. Each module beside this one has an `app` with the commands of one area."""

import atexit
import errno
import gc
import importlib
import io
import os
import pkgutil
import sys

import typer

from base.errors import GontError
from gont.cli.common import Data, print_json, warn


def _global_options(data: Data = None) -> None:
    """Crawl the part of the web that people copy from, and check texts against it."""
    if data is not None:
        os.environ["GONT_DATA"] = str(data)


def build_app() -> typer.Typer:
    app = typer.Typer(
        callback=_global_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        if commands := getattr(importlib.import_module(module.name), "app", None):
            app.add_typer(commands)
    return app


def main() -> None:
    # Nothing here gains from BLAS threads, and starting them costs time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many lasting objects, which the collector would walk again and again.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        build_app()(prog_name="gont")
    except GontError as error:
        _fail(error.code, error.message)
    except OSError as error:
        _fail("disk_full" if error.errno == errno.ENOSPC else "system_error", str(error))
    except Exception as error:
        # Imported only now: most commands never load it.
        from sqlalchemy.exc import OperationalError

        if not isinstance(error, OperationalError):
            raise
        _fail("database_failed", f"The SQL database failed: {error.orig}")


def _fail(code: str, message: str) -> None:
    if "--json" in sys.argv:
        print_json({"error": {"code": code, "message": message}})
    warn(f"gont: {message}")
    sys.exit(1)
