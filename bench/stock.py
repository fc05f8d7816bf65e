"""False alarms with a table of stock phrases that has not seen the texts that it is scored on.

python -m bench.stock

Half of each set is indexed, and the other half is checked for copies and light edits.
"""

import random
import tempfile
from pathlib import Path
from unittest import mock

import msgspec
import numpy as np

from bench.corpus import records
from bench.detection_measures import false_alarms
from documents.model import Document
from documents.text.tokeniser import split_words
from indexer.access.opening import open_index
from indexer.submission import prepare
from search.check import check
from search.report.model import Options
from settings.load import load_settings
from training.alignment import stock_table


def figures(name: str) -> dict[str, float]:
    texts = [Document(each["id"], each["text"]) for each in records(name)]
    random.Random(0).shuffle(texts)
    usable = [(each, w) for each in texts if len((w := split_words(each.text)).hashes) >= 20]
    indexed, scored = usable[::2], usable[1::2]
    table = stock_table(unseen=[words for _, words in scored])
    with (
        tempfile.TemporaryDirectory() as folder,
        open_index(settings := load_settings(Path(folder))) as index,
        mock.patch("search.candidates.stock._common_shingles", lambda: table),
    ):
        index.add([prepare(*each) for each in indexed])
        reports = [check(each, index, Options(quick=True), settings.check) for each, _ in scored]
    with_phrases = float(np.mean([bool(report.common_phrases) for report in reports]))
    return {**false_alarms(msgspec.to_builtins(reports)), "with common phrases": with_phrases}


if __name__ == "__main__":
    for name in ("ru-papers", "en-papers", "zh-papers", "ru-official"):
        shown = ", ".join(f"{what} {value:.4f}" for what, value in figures(f"text/{name}").items())
        print(f"{name}: {shown}", flush=True)
