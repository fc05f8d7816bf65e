from dataclasses import replace

import pytest

from documents.text.tokeniser import split_words
from quality.judge import DropReason
from quality.topic.model import CLEAR, DOUBTFUL, TopicModel, can_match, learn_topic
from tests.quality.texts import GOOD, POLICY, TOPIC, verdict

EXAMPLES = [TOPIC["chemistry"], TOPIC["polymers"]]
PAPER = GOOD["ru_chemistry"]


def score(model, text):
    return model.score(split_words(text))


def test_examples_alone_teach_a_topic():
    model = learn_topic(EXAMPLES)
    assert score(model, PAPER) >= CLEAR
    assert max(score(model, text) for text in (GOOD["ru_law"], TOPIC["football"])) < DOUBTFUL
    assert {"реакция", "концентрация"} <= set(model.learnt_terms)


def test_russian_examples_rank_english_texts():
    model = learn_topic(EXAMPLES)
    assert score(model, GOOD["en_chemistry"]) > 3 * score(model, GOOD["ru_news"])


def test_keywords_match_by_lemma_and_phrases_in_order():
    model = learn_topic([], ["Сточная вода", "катализаторы", "водород пероксида", "арендатор"])
    assert model.matches(split_words(PAPER)) == ["Сточная вода", "катализаторы"]
    assert score(model, PAPER) >= CLEAR > DOUBTFUL > score(model, TOPIC["football"])


@pytest.mark.parametrize(
    ("keyword", "name"), [("catalysts", "en_chemistry"), ("赋役制度", "zh_history")]
)
def test_keywords_in_other_languages(keyword, name):
    assert learn_topic([], [keyword]).matches(split_words(GOOD[name])) == [keyword]


def test_a_negative_keyword_puts_a_text_off_the_topic():
    model = learn_topic(EXAMPLES, negative_keywords=["сточные воды", "фенолы"])
    assert score(model, PAPER) < DOUBTFUL
    assert verdict(PAPER, replace(POLICY, topic=model)).reason == DropReason.OFF_TOPIC


def test_rejected_texts_lower_their_like():
    mixed = [*EXAMPLES, GOOD["ru_law"]]
    taught = learn_topic(mixed, counter_examples=[GOOD["ru_law"]])
    assert score(taught, GOOD["ru_law"]) < score(learn_topic(mixed), GOOD["ru_law"])


def test_only_a_topic_with_keywords_drops_a_page():
    without, named = (
        replace(POLICY, topic=learn_topic(EXAMPLES, words)) for words in ([], ["химия"])
    )
    assert verdict(GOOD["ru_law"], without).keep
    assert verdict(GOOD["ru_law"], named).reason == DropReason.OFF_TOPIC
    assert verdict(PAPER, named).keep


def test_links_are_scored_by_anchor_and_address():
    model = learn_topic(EXAMPLES, ["катализ"], ["вакансии"])
    site = "https://example.org/"
    by_anchor, by_address, plain, negative = model.score_links(
        [
            ("Синтез полимеров", site + "1"),
            ("", site + "%D0%BA%D0%B0%D1%82%D0%B0%D0%BB%D0%B8%D0%B7"),
            ("Контакты", site + "2"),
            ("Вакансии: синтез", site + "3"),
        ]
    )
    assert min(by_anchor, by_address) > 0.5 > 0.2 > plain >= negative == 0


def test_a_stored_model_scores_alike():
    model = learn_topic(EXAMPLES, ["катализ"], ["футбол"], [GOOD["ru_law"]])
    stored = TopicModel.from_bytes(model.to_bytes())
    for text in (PAPER, GOOD["ru_law"], f"{PAPER} футбол"):
        assert score(stored, text) == score(model, text)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_nothing_to_learn_from_scores_nothing():
    assert not can_match("и в 2020")
    model = learn_topic(["", "и на"], ["и в 2020"], [], [""])
    assert score(model, PAPER) == score(learn_topic(EXAMPLES), "") == 0
    assert model.score_links([("химия", "https://example.org/")]) == [0]
