"""`add`, `collections` and `status`, through the installed command."""

import json

import pytest

from base.errors import GontError
from settings.load import load_settings
from tests.indexer.texts import prose, text, words


def test_each_document_gets_its_own_line_in_order(gont, tmp_path):
    texts = [text(1), "Too few words.", text(1), prose(words(1)[20:150]), text(2)]
    lines = [json.dumps({"id": f"n{at}", "text": each}) for at, each in enumerate(texts)]
    (tmp_path / "in.jsonl").write_text("\n".join([*lines[:4], "{broken", lines[4]]))
    # A module of the user's must not be taken for ours, in workers either.
    (tmp_path / "settings.py").write_text("raise SystemExit('shadowed')")
    (tmp_path / "page.html").write_text(f"<html><body><p>{text(3)}</p></body></html>")
    found = gont.json("add", "in.jsonl", "absent.txt", "page.html", status=1, cwd=tmp_path)
    errors = [line.pop("error")["code"] for line in found if "error" in line]
    assert errors == ["bad_record", "not_found"]
    assert found == [
        {"name": "n0", "outcome": "added", "id": 1},
        {"name": "n1", "outcome": "refused", "reason": "too_short"},
        {"name": "n2", "outcome": "duplicate", "duplicate_of": 1, "overlap": 1.0},
        {"name": "n3", "outcome": "duplicate", "duplicate_of": 1, "overlap": 1.0},
        {"name": "in.jsonl:5"},
        {"name": "n4", "outcome": "added", "id": 4},
        {"name": "absent.txt"},
        {"name": "page.html", "outcome": "added", "id": 5},
    ]
    assert gont.json("status")[0]["documents"] == 3


def test_collections_are_named_before_use_and_names_cannot_steer_a_terminal(gont, tmp_path):
    (tmp_path / "in.jsonl").write_text(json.dumps({"id": "a\x1b[2J[bold]", "text": text(1)}))
    adding = ("add", tmp_path / "in.jsonl", "--collection", "laws")
    assert gont.json(*adding, status=1)[0]["error"]["code"] == "unknown_collection"
    gont.run("collections", "add", "laws", "--kind", "citation", "--no-text")
    assert gont.run(*adding).stdout == "a�[2J[bold]: added as document 2\n"
    laws = gont.json("status")[0]["collections"][1]
    assert (laws["kind"], laws["keeps_text"], laws["documents"]) == ("citation", False, 1)


def test_variables_override_the_file_and_a_misspelt_key_is_named(tmp_path, monkeypatch):
    (tmp_path / "gont.toml").write_bytes(b"\xef\xbb\xbf[crawl]\r\ndelay = 5\r\ntimeout = 9\r\n")
    monkeypatch.setenv("GONT_CRAWL__DELAY", "7")
    crawl = load_settings(tmp_path).crawl
    assert (crawl.delay, crawl.timeout) == (7, 9)
    (tmp_path / "gont.toml").write_text("[crawl]\ndealy = 5\n")
    with pytest.raises(GontError, match=r"crawl\.dealy"):
        load_settings(tmp_path)
