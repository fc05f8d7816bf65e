"""How much borrowed text is found, and how much honest text is marked.

python -m bench.detection                through the installed command
python -m bench.detection --folds 3      each text by a scorer that was trained without it
"""

import argparse
import json
import random
import resource
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from bench import corpus
from bench.corpus import path_of, records
from bench.detection_measures import false_alarms, marked, plagdet
from bench.detection_samples import SOURCES, answer, essay_passages, planted, reword, sentences_of
from bench.generated import write_jsonl
from bench.paraphrase_split import essays as essays_of
from tests.command import Gont


class Command:
    """Checks and compares as a user does."""

    def check(self, data, texts, *options):
        with tempfile.TemporaryDirectory() as folder:
            return self._lines(data, "check", _written(Path(folder), texts), *options)

    def compare(self, pairs, texts):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for file, text in texts.items():
                (folder / file).write_text(text, newline="")
            (folder / "pairs").write_text("".join(f"{p['susp']}\t{p['src']}\n" for p in pairs))
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            reports = self._lines(folder / "data", "compare", "--pairs", folder / "pairs")
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        print(f"{len(pairs)} pairs took {seconds:.1f} CPU seconds")
        return reports

    def _lines(self, data, *arguments):
        # Some sets hold texts that are too short to check, so the status may be 1.
        with Gont(data).start(*arguments, "--json", stdout=subprocess.PIPE) as process:
            return [json.loads(line) for line in process.stdout]


def paraplag_figures(data, checker=None):
    """For a data folder that holds both files of ParaPlag's sources, among whatever else."""
    checker, essays = checker or Command(), records("reuse/paraplag-essays")
    alarms = false_alarms(checker.check(data, records("text/ru-papers")))
    return marked(essays, checker.check(data, essays)) | alarms


def paraplag(folder, checker):
    data = folder / "paraplag"
    if not data.exists():
        # One source is garbled, and is refused, so the status is 1.
        Gont(data).run("add", *map(path_of, SOURCES), status=1)
    yield "ParaPlag essays; ru-papers", paraplag_figures(data, checker)

    unseen = essays_of(held_out=True)
    yield "  those held out from the lexicon", marked(unseen, checker.check(data, unseen))

    chance, essays = random.Random(1), records("reuse/paraplag-essays")
    hosts = [sentences_of(paper["text"]) for paper in records("text/ru-papers")]
    hosts = [host for host in hosts if len(host) > 40]
    mixed = [
        planted(essay["id"], chance.choice(hosts), essay_passages(essay, chance), chance)
        for essay in essays * 3
    ]
    yield "A few of their sentences in an honest paper", marked(mixed, checker.check(data, mixed))

    sources = chance.sample(records(SOURCES[0]), 200)
    for label, texts in (("copied", sources), ("reworded by people", essays * 5)):
        answers = [answer(text, chance) for text in texts]
        answers = [each for each in answers if each["cases"] or label == "copied"]
        yield f"Answers of 100 words, {label}", _answers(checker.check(data, answers))


def pan(_folder, checker):
    pairs = records("reuse/pan13-train-pairs")
    texts = {text["id"]: text["text"] for text in records("reuse/pan13-train-texts")}
    reports, classes = checker.compare(pairs, texts), defaultdict(list)
    yield "PAN13", plagdet(pairs, reports)
    for pair, report in zip(pairs, reports, strict=True):
        classes[pair["class"]].append((pair, report))
    clean = classes.pop("no-plagiarism")
    for name, own in classes.items():
        yield f"  {name}", plagdet(*zip(*own, strict=True))
    yield "  no-plagiarism", false_alarms([report for _, report in clean])


def chinese(folder, checker):
    data, sources, hosts = _halves(folder, "text/zh-papers")
    chance, texts = random.Random(2), []
    split = [(source["id"], sentences_of(source["text"])) for source in sources]
    split = [(name, sentences) for name, sentences in split if len(sentences) > 20]
    held = {sentence for _, sentences in split for sentence in sentences if len(sentence) > 30}
    for host in hosts:
        # A host must borrow only what is put into it: no catalogue header, and no paper's twin.
        own, passages = sentences_of(host["text"])[5:65], []
        if held.intersection(own):
            continue
        for name, sentences in chance.sample(split, 3):
            first = chance.randrange(len(sentences) - 8)
            taken = sentences[first : first + chance.randint(2, 8)]
            passages.append((name, "".join(reword(sentence, chance) for sentence in taken)))
        texts.append(planted(host["id"], own, passages, chance))
    yield "Chinese, reordered and thinned", marked(texts, checker.check(data, texts))


def one_topic(folder, checker):
    for name in ("ru-official", "ru-papers", "en-papers", "zh-papers"):
        data, _, texts = _halves(folder, f"text/{name}")
        yield f"Half of {name} against the other", false_alarms(checker.check(data, texts))
        if "papers" in name and "zh" not in name:
            chance = random.Random(3)
            answers = [answer(text, chance) for text in texts * 3]
            yield "  answers of 100 words from it", _answers(checker.check(data, answers))


def _answers(reports):
    shares = [1 - report["original"] for report in reports if "error" not in report]
    return {
        "marked at all": sum(share > 0 for share in shares) / len(shares),
        "over half marked": sum(share > 0.5 for share in shares) / len(shares),
    }


def _halves(folder, name):
    data, texts = folder / Path(name).name, records(name)
    random.Random(0).shuffle(texts)
    if not data.exists():
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        Gont(data).start("add", _written(folder, texts[::2]), **quiet).wait()
    return data, texts[::2], texts[1::2]


def _written(folder, texts):
    return write_jsonl(folder / "texts.jsonl", ((text["id"], text["text"]) for text in texts))


BENCHES = {bench.__name__: bench for bench in (paraplag, pan, chinese, one_topic)}


def print_figures(folder, checker, names):
    for name in names:
        for title, figures in BENCHES[name](folder, checker):
            shown = ", ".join(f"{measure} {value:.4f}" for measure, value in figures.items())
            print(f"{title}: {shown}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=corpus.DATA)
    parser.add_argument("--only", nargs="+", choices=BENCHES, default=BENCHES)
    parser.add_argument("--folds", type=int, help="Cross-validate the scorer.")
    arguments = parser.parse_args()
    corpus.DATA, checker = arguments.data, Command()
    if arguments.folds:
        from bench.detection_folds import CrossValidation

        checker = CrossValidation.trained(arguments.folds)
    with tempfile.TemporaryDirectory() as folder:
        print_figures(Path(folder), checker, arguments.only)


if __name__ == "__main__":
    main()
