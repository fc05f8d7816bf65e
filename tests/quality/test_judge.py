import random
import re
import unicodedata
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quality.genre.model import GENRES, unwantedness
from quality.judge import DropReason
from quality.lexicon import MODELS
from quality.tokens import tokens_of
from settings.quality import JUNK_GENRES, Genre
from tests.quality.texts import GOOD, JUNK, LANGUAGES, POLICY, verdict

RUSSIAN = " ".join(text for name, text in GOOD.items() if name.startswith("ru"))


def shuffled(text):
    words = text.split() * 2
    random.Random(0).shuffle(words)
    return " ".join(words)


@pytest.mark.parametrize(
    ("name", "genre"),
    [
        ("ru_chemistry", Genre.SCHOLARLY),
        ("ru_law", Genre.LEGAL),
        ("ru_news", Genre.NEWS),
        ("en_chemistry", Genre.SCHOLARLY),
        ("zh_history", Genre.SCHOLARLY),
    ],
)
def test_what_people_copy_from_is_kept(name, genre):
    found = verdict(GOOD[name])
    assert (found.keep, found.language, found.genre) == (True, name[:2], genre)


@pytest.mark.parametrize("name", JUNK)
def test_shops_and_chatter_are_dropped(name):
    found = verdict(JUNK[name])
    assert found.reason == DropReason.GENRE
    assert found.genre == (Genre.CHATTER if "forum" in name else Genre.PROMOTION)
    value, limit = map(float, re.findall(r"\d\.\d+", found.detail))
    assert value > limit


BROKEN = {
    "UTF-8 as cp1251": (RUSSIAN.encode().decode("cp1251", "replace"), DropReason.MOJIBAKE),
    "UTF-8 as Latin-1": (RUSSIAN.encode().decode("latin-1"), DropReason.MOJIBAKE),
    "cp1251 as Latin-1": (RUSSIAN.encode("cp1251").decode("latin-1"), DropReason.MOJIBAKE),
    "cp1251 as KOI8": (RUSSIAN.encode("cp1251").decode("koi8-r"), DropReason.MOJIBAKE),
    "cp1251 as UTF-8": (RUSSIAN.encode("cp1251").decode("utf-8", "replace"), DropReason.MOJIBAKE),
    "question marks": (RUSSIAN.encode("ascii", "replace").decode(), DropReason.MOJIBAKE),
    "UTF-8 as GBK": (GOOD["zh_history"].encode().decode("gbk", "replace"), DropReason.MOJIBAKE),
    "stuffing": (
        " ".join(f"купить диплом недорого {word}" for word in RUSSIAN.split()[:60]),
        DropReason.KEYWORD_STUFFING,
    ),
    "stuffing with ten words": (
        shuffled("купить диплом недорого москва срочно заказать аттестат цена доставка вуз " * 9),
        DropReason.KEYWORD_STUFFING,
    ),
    "a list of words": (
        " ".join(dict.fromkeys(re.findall("[а-я]{4,}", RUSSIAN.lower()))),
        DropReason.WORD_SALAD,
    ),
    "Russian salad": (shuffled(RUSSIAN), DropReason.WORD_SALAD),
    "addresses": (
        "\n".join(f"site {n} https://example.org/pages/{n}/index.html" for n in range(60)),
        DropReason.LINK_LIST,
    ),
    "numbers": (" ".join(f"{n * 37 % 1000},{n}" for n in range(400)), DropReason.NOT_TEXT),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_rule_names_its_value_and_its_limit(name):
    text, reason = BROKEN[name]
    found = verdict(text)
    assert found.reason == reason
    setting = re.fullmatch(r"\d+% .+, limit \d+% \(quality\.(\w+)\)", found.detail)[1]
    assert hasattr(POLICY.limits, setting)


@pytest.mark.parametrize("name", ["en_chemistry", "ru_news", "zh_history"])
def test_shuffled_words_are_dropped(name):
    text = " ".join(GOOD[name]) if name.startswith("zh") else GOOD[name]
    found = verdict(shuffled(text).replace(" ", "" if name.startswith("zh") else " "))
    assert (found.keep, found.genre) == (False, Genre.NON_TEXT)


def test_a_page_of_links_is_dropped_and_a_linked_article_is_not():
    assert verdict(RUSSIAN, link_density=0.9).reason == DropReason.LINK_LIST
    assert verdict(RUSSIAN, link_density=0.4).keep


def test_a_caption_is_too_short():
    assert verdict("Страница не найдена.").detail == "3 words, limit 30 (quality.min_words)"


@pytest.mark.parametrize("language", LANGUAGES)
def test_any_language_is_named_and_kept(language):
    found = verdict(LANGUAGES[language])
    assert (found.language, found.keep) == (language, True)


def test_an_english_opening_does_not_make_a_russian_text_english():
    assert verdict(GOOD["en_chemistry"] * 3 + RUSSIAN * 8).language == "ru"


@pytest.mark.parametrize("language", ["de", "hi"])
def test_a_half_translated_page_is_not_judged_as_bad_english(language):
    found = verdict(f"{GOOD['en_chemistry'][:300]} {LANGUAGES[language]}")
    assert (found.keep, found.genre) == (True, None)


def test_short_and_long_texts_need_more_evidence_to_be_dropped():
    text = RUSSIAN * 40
    details = [verdict(text[:length]).detail for length in (900, 2000, 16_000, 60_000)]
    assert [detail.rpartition("limit ")[2] for detail in details] == [
        "0.40",
        "0.10",
        "0.35",
        "0.70",
    ]


def test_a_thesis_with_a_long_table_of_contents_is_kept():
    sentences = RUSSIAN.split(". ") * 2
    contents = "".join(f"{one[:30]} {'.' * 200} {n * 9}\n" for n, one in enumerate(sentences))
    assert verdict(contents).reason != DropReason.NOT_TEXT
    assert verdict(contents + RUSSIAN * 400).keep


def test_a_long_text_is_not_judged_by_its_beginning_alone():
    assert verdict(GOOD["en_chemistry"] * 20 + RUSSIAN * 40).language == "ru"


def test_losing_a_paper_costs_more_than_losing_a_review():
    def against_promotion(genre):
        chances = np.array([0.5 * (one in (genre, Genre.PROMOTION)) for one in GENRES], np.float32)
        return unwantedness(chances, POLICY.genres)

    assert against_promotion(Genre.SCHOLARLY) == pytest.approx(1 / 4)
    assert against_promotion(Genre.REVIEW) == pytest.approx(2 / 3)


def test_a_policy_chooses_genres_and_languages():
    english = replace(POLICY, languages=frozenset({"en"}))
    assert verdict(GOOD["ru_law"], english).reason == DropReason.LANGUAGE
    assert verdict(GOOD["en_chemistry"], english).keep
    papers = replace(POLICY, genres=frozenset({Genre.SCHOLARLY}))
    assert verdict(GOOD["ru_news"], papers).reason == DropReason.GENRE
    assert verdict(GOOD["ru_chemistry"], papers).keep
    assert verdict(JUNK["ru_shop"], replace(POLICY, genres=POLICY.genres | JUNK_GENRES)).keep


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: re.sub(r"([.,!?])", r" \1", text),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace("ё", "е").replace("о", "о\u00ad"),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: "\ufeff<p>" + text.replace(". ", ".\r\n\r\n"),
    ],
)
def test_typesetting_leaves_no_trace(retype):
    assert np.array_equal(tokens_of(retype(RUSSIAN)).letters, tokens_of(RUSSIAN).letters)


@given(st.text("abZяЖ 07.,\n中文"))
def test_tokens_agree_with_a_regular_expression(text):
    expected = re.findall(r"[中文]|[abZяЖ]+|0|\S", re.sub(r"\d+", "0", text))
    tokens = tokens_of(text)
    assert tokens.lengths.tolist() == [len(token) for token in expected]
    assert tokens.is_word.tolist() == [token.isalpha() for token in expected]
    assert tokens.capitals.tolist() == [sum(map(str.isupper, token)) for token in expected]
    assert tokens.hashes.tolist() == [tokens_of(token.lower()).hashes[0] for token in expected]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(
    st.lists(st.text(st.characters()) | st.sampled_from(["the ", "мы ", "中"])), st.integers(1, 99)
)
def test_any_text_gets_a_verdict_with_a_reason(pieces, repeats):
    found = verdict("".join(pieces) * repeats)
    assert found.detail
    assert "nan" not in found.detail


def test_the_models_are_small_plain_arrays():
    files = list(MODELS.glob("*.npz"))
    assert 0 < sum(file.stat().st_size for file in files) < 6_500_000
    for file in files:
        with np.load(file, allow_pickle=False) as arrays:
            assert all(array.dtype.kind in "iuf" for array in arrays.values())
