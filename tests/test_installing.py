"""What a machine may lack, and what Gont then says."""

import sqlite3
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from base import jit
from base.errors import GontError
from database.connect import sqlite_engine

ROOT = Path(__file__).parent.parent


def test_an_old_sqlite_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(GontError, match=r"needs 3\.35 or later"):
        sqlite_engine(tmp_path / "state.sqlite")


def test_a_loop_is_compiled_even_where_it_cannot_be_cached(capsys):
    # numba finds no cache folder for a function without a file, as for one on a read-only disk.
    names = {}
    exec(compile("def double(x): return 2 * x", "<nowhere>", "exec"), names)
    assert jit.kernel(names["double"])(21) == 42
    assert "NUMBA_CACHE_DIR" in capsys.readouterr().err


def test_each_dependency_is_bounded_around_its_tested_version():
    lines = (ROOT / "requirements.lock").read_text().splitlines()
    locked = dict(line.partition(" ")[0].split("==") for line in lines if "==" in line)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for requirement in map(Requirement, project["dependencies"]):
        assert locked[requirement.name] in requirement.specifier
        # Time zone data has no interface to break.
        assert "9999" not in requirement.specifier or requirement.name == "tzdata", requirement


def test_listing_the_commands_loads_no_heavy_library():
    program = "import sys, gont.cli; gont.cli.build_app(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"lxml", "numpy", "pydantic", "reportlab", "sqlalchemy"}.intersection(loaded)
