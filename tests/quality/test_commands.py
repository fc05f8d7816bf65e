import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from crawler.topics import corrections
from quality.genre.model import Neighbours
from quality.genre.retraining import retrain
from quality.judge import DropReason
from quality.verdict import Correction
from settings.quality import Genre
from tests.command import Gont
from tests.crawler.web import LOOPBACK, Web, page
from tests.quality.texts import GOOD, JUNK, POLICY, verdict

pytestmark = pytest.mark.slow

SHOP = JUNK["ru_shop"]
ANOTHER_SHOP = SHOP.replace("25%", "30%").replace("в городе", "в области").partition("! ")[2]


@pytest.fixture
def texts(tmp_path):
    file = tmp_path / "texts.jsonl"
    named = {"paper": GOOD["ru_chemistry"], "law": GOOD["ru_law"], "shop": ANOTHER_SHOP}
    file.write_text("\n".join(json.dumps({"id": id, "text": text}) for id, text in named.items()))
    return file


def reasons(lines):
    return [line["reason"] for line in lines]


def test_judge_goes_on_after_a_failure(gont, texts):
    failure, paper, _, shop = gont.json("judge", "missing.txt", texts, status=1)
    assert failure["error"]["code"] == "not_found"
    expected = {"name": "paper", "language": "ru", "genre": "scholarly", "topic_score": None}
    assert paper.items() >= {**expected, "keep": True}.items()
    assert (shop["keep"], shop["genre"], shop["reason"]) == (False, "promotion", "genre")


def test_judge_follows_a_topic(gont, texts):
    gont.run("seeds", "add", "химия", "http://127.0.0.1:9/")
    gont.run("topics", "set", "химия", "--keywords", "катализаторы, сточные воды")
    paper, law, _ = gont.json("judge", texts, "--topic", "химия")
    assert (paper["keep"], law["reason"]) == (True, "off_topic")
    assert paper["topic_score"] > law["topic_score"]


def test_a_retrained_model_is_scored_first_and_takes_effect_when_applied(gont, settings, tmp_path):
    def reason(text):
        return verdict(text, corrections.base_policy(settings)).reason

    (file := tmp_path / "shop.txt").write_bytes(SHOP.encode("cp1251"))
    gont.run("overrule", file, "--genre", "Reference")
    assert gont.json("overrule") == [{"name": str(file), "keep": True, "genre": "reference"}]
    assert reason(SHOP) == DropReason.KEPT_BY_CURATOR
    [trial] = gont.json("retrain")
    assert [trial[model]["corrections_followed"] for model in ("current", "retrained")] == [0, 1]
    assert reason(ANOTHER_SHOP) == DropReason.GENRE
    gont.run("retrain", "--apply")
    assert (reason(ANOTHER_SHOP), reason(JUNK["ru_forum"])) == (
        DropReason.ACCEPTED,
        DropReason.GENRE,
    )
    gont.run("retrain", "--undo")
    assert reason(ANOTHER_SHOP) == DropReason.GENRE


def test_a_retraining_made_by_the_first_release_still_teaches():
    """There, `SHOP` was corrected to a reference text."""
    with np.load(Path(__file__).with_name("retraining-0.1.0.npz")) as arrays:
        stored = Neighbours(arrays["points"], arrays["weights"], float(arrays["sharpness"]))
    policy = replace(POLICY, retrained=stored)
    assert not verdict(ANOTHER_SHOP).keep
    assert verdict(ANOTHER_SHOP, policy).keep
    assert not verdict(JUNK["ru_forum"], policy).keep


def test_an_overruled_page_is_fetched_again_and_added(tmp_path):
    gont = Gont(tmp_path / "data", CRAWL__DELAY=0, CRAWL__ALLOW_NETWORKS=LOOPBACK)
    with Web() as web:
        site = web.site({"/": page(SHOP)})
        gont.run("seeds", "add", "windows", site.url)
        assert gont.json("crawl")[-1]["refused"] == 1
        gont.run("overrule", site.url.replace("http:", "HTTPS:") + "?utm_source=mail", "--keep")
        assert gont.json("crawl")[-1]["added"] == 1
    assert gont.json("retrain")[0]["corrections"] == 1


def test_a_correction_can_be_forgotten(settings):
    subject = corrections.Subject(corrections.url_key("http://example.org/"), "http://example.org/")
    corrections.overrule(settings, subject, False, None)
    assert corrections.base_policy(settings).overruled
    assert [corrections.forget(settings, subject) for _ in range(2)] == [True, False]
    assert corrections.base_policy(settings).overruled is None


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["a.txt"], "bad_usage"),
        (["a.txt", "--keep", "--drop"], "bad_usage"),
        (["a.txt", "--genre", "poems"], "bad_genre"),
    ],
)
def test_an_unclear_correction_is_refused(gont, arguments, code):
    assert gont.json("overrule", *arguments, status=1)[0]["error"]["code"] == code


def test_one_correction_does_little_harm_elsewhere():
    result = retrain([Correction(GOOD["ru_news"], False, Genre.PROMOTION)], POLICY)
    assert result.retrained.corrections_followed == 1
    assert result.retrained.good_kept > result.current.good_kept - 0.02
