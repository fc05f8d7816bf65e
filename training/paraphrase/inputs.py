"""Where the lexicon's inputs are, and a cache for the steps that take minutes."""

import importlib.util
import pickle
import subprocess
import tomllib
from pathlib import Path

import platformdirs
from xxhash import xxh3_64_hexdigest

from bench.corpus import records

SOURCES = Path(__file__).with_name("sources.toml")
CACHE = platformdirs.user_cache_path("gont") / "training"


def read_sources():
    return tomllib.loads(SOURCES.read_text(encoding="utf-8"))


def locate(path):
    """`debian:PACKAGE/file` is downloaded, `pypi:MODULE/file` is installed, others lie here."""
    kind, _, rest = path.partition(":")
    package, _, inside = rest.partition("/")
    if kind == "pypi":
        return Path(importlib.util.find_spec(package).origin).parent / inside
    if kind != "debian":
        return SOURCES.parent / path
    folder = CACHE / package
    if not (folder / inside).exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", "-qq", package], cwd=folder, check=True)
        subprocess.run(["dpkg", "-x", max(folder.glob("*.deb")), folder], check=True)
    return folder / inside


def texts_of(name):
    """A public set by its name, or a folder of UTF-8 text files."""
    if (folder := locate(name)).is_dir():
        return [file.read_text(encoding="utf-8") for file in sorted(folder.rglob("*.txt"))]
    return [record["text"] for record in records(name)]


def cached(step, *arguments):
    """The step's result, remembered by its name and arguments."""
    file = CACHE / f"{step.__name__}-{xxh3_64_hexdigest(repr(arguments).encode())}.pickle"
    if not file.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        file.with_suffix(".part").write_bytes(pickle.dumps(step(*arguments)))
        file.with_suffix(".part").rename(file)
    return pickle.loads(file.read_bytes())
