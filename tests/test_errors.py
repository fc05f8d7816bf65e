"""Every error code has its HTTP status, and says whether to try again."""

import ast
import tomllib
from pathlib import Path

import pytest

from base.errors import CODES, GontError
from gont.web.problems import problem_of

ROOT = Path(__file__).parents[1]
PACKAGES = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["mypy"]["packages"]
PLACE_OF_CODE = {"GontError": 0, "DocumentError": 0, "over_limit": 0, "_fail": 0, "Failure": 1}


def raised_codes():
    trees = [ast.parse(f.read_text()) for name in PACKAGES for f in (ROOT / name).rglob("*.py")]
    constants = {
        ast.unparse(node.targets[0]): node.value.value
        for tree in trees
        for node in tree.body
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)
    }
    for call in (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)):
        place = PLACE_OF_CODE.get(ast.unparse(call.func).rpartition(".")[2])
        if place is not None and len(call.args) > place:
            code = call.args[place]
            for each in (code.body, code.orelse) if isinstance(code, ast.IfExp) else (code,):
                if isinstance(each, ast.Constant):
                    yield each.value
                elif isinstance(each, ast.Name) and each.id in constants:
                    yield constants[each.id]


def test_every_raised_code_is_in_the_table():
    raised = set(raised_codes())
    assert raised >= {"too_short", "disk_full", "system_error", "not_found"}
    assert raised - set(CODES) == set()


@pytest.mark.parametrize("code", ["recipe_changed", "postings_behind", "no_space"])
def test_the_servers_own_troubles_are_tried_again(code):
    error = GontError(code, "Why.")
    problem, headers = problem_of(error)
    assert (problem.status, error.handling.try_again, "Retry-After" in headers) == (503, True, True)
