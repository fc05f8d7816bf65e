import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from base.workers import WorkerPool
from documents.text import tokeniser
from documents.text.normal_forms import normal_form
from documents.text.tokeniser import split_batches, split_words
from documents.text.word_codes import keyword_hash
from indexer.fingerprints.hashes import sentence_fingerprints, shingles

SAMPLE = (
    "Ёжики строят новые гнёзда из осенних листьев. Мой край хранит старинные обычаи! "
    "The students were reading ancient chronicles. 我们在北京大学研究自然语言处理。"
)


def meaning(text):
    words = split_words(text)
    return words.hashes.tolist(), words.forms.tolist(), words.sentence_bounds.tolist()


def spans(text, starts, ends):
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def test_keywords_are_normal_forms_with_their_spans():
    text = "В 1999 году 😀 ёжики were running к 北京大学."
    words = split_words(text)
    assert spans(text, words.starts, words.ends) == ["году", "ёжики", "running", "北京大学"]
    assert words.hashes.tolist() == [keyword_hash(w) for w in ("год", "ежик", "run", "北京大学")]
    assert words.word_count == 7


@pytest.mark.parametrize(
    "disguise",
    [
        str.upper,
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("ё", "е").replace("Ё", "Е"),
        lambda text: text.replace(" ", "\r\n"),
        lambda text: text.replace(" ", "\u2009").replace("\u2009", "\u3164", 3),
        lambda text: "\u200b".join(text),
        lambda text: text.replace("о", "о\u0301").replace("н", "н\u00ad"),
        lambda text: text.replace("стари", "стари-\r\n  ").replace("北京", "北\n京"),
        lambda text: text.translate(str.maketrans("аеорсху", "aeopcxy")),
        lambda text: text.translate(str.maketrans("aeopcis", "аеорсіѕ")),
        lambda text: text.translate(str.maketrans("орoМT", "οροΜΤ")),
        lambda text: text.upper().translate(str.maketrans("АВЕКМНОРСТХ", "ABEKMHOPCTX")),
        lambda text: text.replace("st", "ﬆ").replace("The", "Ｔｈｅ"),
    ],
)
def test_every_way_of_writing_a_text_gives_the_same_words(disguise):
    assert disguise(SAMPLE) != SAMPLE
    assert meaning(disguise(SAMPLE)) == meaning(SAMPLE)


@pytest.mark.parametrize(
    "forms",
    [
        "человек людьми",
        "время времени",
        "нейросетевой нейросетевыми",
        "studies studied",
        "научно-технический научнотехнического",
    ],
)
def test_forms_of_one_word_hash_alike(forms):
    one, other = split_words(forms).hashes
    assert one == other


def test_different_words_do_not():
    assert len({normal_form(w) for w in ("бой", "бои", "стол", "столб", "car", "care")}) == 5


def test_sentences_end_where_a_reader_would_end_them():
    sentences = [
        "А. С. Пушкин родился в 1799 г. в Москве.",
        "«Неужели дом сохранился?»",
        "Заголовок без точки",
        "См. рис. 2 и\nтабл. 3.5 ниже!",
        "我们研究历史。",
        "“很好”他说",
    ]
    text = " ".join(sentences[:3]) + "\n \n" + " ".join(sentences[3:5]) + sentences[5]
    words = split_words(text)
    assert spans(text, words.sentence_starts, words.sentence_ends) == sentences


def test_a_shuffled_sentence_keeps_its_fingerprint_and_loses_its_shingles():
    one = split_words("Древние летописи хранят память народа.")
    other = split_words("Память народа, да, память летопись древняя хранит.")
    assert sentence_fingerprints(one).tolist() == sentence_fingerprints(other).tolist() != [0]
    assert not set(shingles(one)) & set(shingles(other))


def test_hashes_do_not_depend_on_what_was_cached(monkeypatch):
    warm = meaning(SAMPLE)
    monkeypatch.setattr(tokeniser, "_VOCABULARY_SLOTS", 16)
    monkeypatch.setattr(tokeniser, "_shared", tokeniser._Vocabulary())
    for other in (SAMPLE.upper()[::-1], SAMPLE[20:], SAMPLE[::2], SAMPLE[::3]):
        split_words(other)
        assert meaning(SAMPLE) == warm


def test_batches_give_the_same_words_as_single_texts(monkeypatch):
    monkeypatch.setattr(tokeniser, "_VOCABULARY_SLOTS", 64)
    monkeypatch.setattr(tokeniser, "_WORTH_A_WORKER", 60)
    batches = [[SAMPLE[::2], SAMPLE], [], ["", SAMPLE[9:]], [SAMPLE[::-1]], [SAMPLE[:30]]]
    with WorkerPool(1) as pool:
        split = [[each.hashes.tolist() for each in b] for b in split_batches(batches, pool)]
    assert split == [[meaning(text)[0] for text in batch] for batch in batches]


@given(st.lists(st.text() | st.sampled_from([*"яa研.。-\n \u00ad\u0306\u200b1»", "слово"])))
def test_any_text_gives_ordered_spans_inside_it(pieces):
    text = "".join(pieces)
    words = split_words(text)
    edges = [
        0,
        *(e for span in zip(words.starts, words.ends, strict=True) for e in span),
        len(text),
    ]
    assert edges == sorted(edges)
    assert words.sentence_bounds[-1] == len(words.hashes)
    previous = 0
    for at, (first, last) in enumerate(pairwise(words.sentence_bounds)):
        assert previous <= words.sentence_starts[at] <= words.starts[first]
        previous = words.sentence_ends[at]
        assert words.ends[last - 1] <= previous <= len(text)
