import json

import pytest

from tests.search import texts
from tests.search.forms import filled_form
from tests.search.texts import prose


def write_jsonl(file, records):
    file.write_text("".join(json.dumps(record) + "\n" for record in records))
    return file


@pytest.fixture
def essay(tmp_path):
    file = tmp_path / "essay.txt"
    file.write_bytes(f"{texts.RUSSIAN_HONEST}\r\n{texts.RUSSIAN}".encode("cp1251"))
    return file


def test_a_report_is_printed_edited_and_written_as_a_page(library, gont, essay, tmp_path):
    source = library.add(texts.RUSSIAN, name="[red]\x1b[2J", url="https://example.org/a")
    short, page = tmp_path / "short.txt", tmp_path / "report.html"
    short.write_text("Too short.")
    report, failure = gont.json("check", essay, short, "--html", page, status=1)
    assert (report["name"], failure["error"]["code"]) == (str(essay), "too_short")
    assert report["blocks"][0]["start"] == len(texts.RUSSIAN_HONEST) + 2
    assert "серебристый оттенок" in page.read_text()
    assert library.index.status().documents == 1

    shown = gont.run("edit", "-", "--cited", source, input=json.dumps(report)).stdout
    assert f"borrowed 0.0%, cited {report['borrowed']:.1%}" in shown
    assert "[red]" in shown
    assert "\x1b" not in shown
    report["complete"] = False
    assert "INCOMPLETE" in gont.run("edit", "-", input=json.dumps(report)).stdout


def test_workers_give_the_same_reports_in_order(library, gont, tmp_path):
    library.add(prose(1))
    essays = [{"id": f"e{n}", "text": f"{prose(n + 2, 300)} {prose(1, n % 9)}"} for n in range(120)]
    essays[70]["text"] = "Too short."
    reports = gont.json("check", write_jsonl(tmp_path / "essays.jsonl", essays), status=1)
    assert [report["name"] for report in reports] == [each["id"] for each in essays]
    assert reports.pop(70)["error"]["code"] == "too_short"
    del essays[70]
    assert [r["borrowed"] for r in reports] == [library.check(e["text"]).borrowed for e in essays]


def test_a_class_is_compared_with_its_template_and_authors(library, gont, tmp_path):
    (folder := tmp_path / "class").mkdir()
    for name, seeds in {"a": (1, 2, 3), "b": (4, 2, 5), "c": (6, 7, 8)}.items():
        (folder / f"{name}.txt").write_text(filled_form(name, map(prose, seeds)))
    (form := tmp_path / "form.txt").write_text(filled_form("", [""] * 3))
    (authors := tmp_path / "authors.csv").write_text("Файл;Автор\nb.txt;Петров", "cp1251")
    files = ("--csv", tmp_path / "pairs.csv", "--html", tmp_path / "r.html")
    options = ("--together", "--template", form, "--authors", authors, *files)
    a, b, c = gont.json("check", folder, *options)
    assert [[peer["author"] for peer in each["peers"]] for each in (a, b, c)] == [
        ["Петров"],
        [None],
        [],
    ]
    assert a["peers"][0]["share"] == pytest.approx(1 / 3, abs=0.05)
    assert len((tmp_path / "pairs.csv").read_text().splitlines()) == 2
    assert (tmp_path / "r-pairs.html").read_text().count(prose(2)) == 2
    assert library.index.status().documents == 0


def test_pairs_are_compared_in_order_and_a_bad_one_costs_only_itself(gont, essay, tmp_path):
    (tmp_path / "source.txt").write_text(texts.RUSSIAN)
    lines = (
        "source.txt\tessay.txt",
        "",
        "lonely.txt",
        "essay.txt\tgone.txt",
        "essay.txt\tsource.txt",
    )
    (tmp_path / "pairs.tsv").write_text("\r\n".join(lines), "utf-16", newline="")
    first, lonely, gone, last = gont.json("compare", "--pairs", tmp_path / "pairs.tsv", status=1)
    assert (first["containment"], first["borrowed"]) == (1, 1)
    assert first["similarity"] == last["similarity"] == last["containment"]
    assert lonely["error"]["code"] == "bad_pair"
    assert gone["name"].endswith("gone.txt")
    assert not (gont.data / "index.lock").exists()


def test_a_class_is_added_with_each_files_author(gont, tmp_path):
    for number, name in enumerate("ab"):
        (tmp_path / f"{name}.txt").write_text(prose(number))
    (authors := tmp_path / "authors.csv").write_text("a.txt;Иванов\nb.txt;Петров", "utf-16")
    gont.run("add", tmp_path / "b.txt", tmp_path / "a.txt", "--authors", authors)
    assert [each["author"] for each in gont.json("export")] == ["Петров", "Иванов"]
