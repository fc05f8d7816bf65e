"""Rewritten and translated text. The passages are model-written, and none was trained on."""

import random

import msgspec
import pytest

from bench.paraphrase_samples import written
from documents.model import Document
from search.check import compare
from search.report.joining import join
from search.report.model import Findings, Options, Subject
from tests.command import Gont
from tests.indexer.texts import text as made_up
from tests.indexer.texts import write_corpus

SUBJECTS = {each["id"].removeprefix("written-"): each for each in written(held_out=True)}
BEES, FRESCO = SUBJECTS["bees"], SUBJECTS["fresco"]
OWN = {
    "ru": SUBJECTS["corrosion"]["honest"],
    "en": SUBJECTS["consensus"]["honest"],
}
CHINESE = (
    "蜜蜂冬天并不冬眠，而是聚成紧密的一团，靠收缩胸部肌肉互相取暖。表面的昆虫逐渐移到内部，"
    "把位置让给吃饱的、温暖的同伴。在寒冷的季节里，一个蜂群最多吃掉二十公斤蜂蜜，沿着蜂巢缓慢地"
    "从下向上移动。主要的威胁不是严寒，而是潮湿：水汽凝结在蜂箱的壁上，饲料就会变酸。"
    "因此，有经验的养蜂人会把上面的开口留一条缝。任何敲击都会惊扰蜂群，迫使它们消耗多余的储备。"
)
FRESCO_IN_CHINESE = (
    "画家必须在灰泥变干之前完成墙壁的每一部分，因此接缝显示出他一天完成了多少。每张脸都需要整整"
    "一次作画的时间，而天空只用宽阔的几笔就覆盖了。蓝色不能在潮湿时涂上，是后来用胶水添加的，"
    "这就解释了为什么长袍大部分已经剥落。十九世纪的修复者在表面涂上了蜡，希望使颜色更加明亮。"
    "结果它留住了湿气和烟灰，小教堂变得越来越暗。最近的清洗发现了一只两百年来没有人见过的小狗。"
)
BIBLIOGRAPHY = (
    "\n\nReferences\n\n"
    "1. Ivanov I. I. Wintering of bees. Moscow: Kolos, 2011. 240 p.\n"
    "2. Lamport L. The part-time parliament. ACM Transactions, 1998. P. 133-169.\n"
    "3. Smith J. Distributed systems. London: Wiley, 2015. 310 p."
)


def essay(passage, language):
    """The passage as a paragraph between two halves of an honest one."""
    cut = OWN[language].index(". ", 200) + 1
    return f"{OWN[language][:cut]}\n\n{passage}\n\n{OWN[language][cut + 1 :]}"


def marked(report, text):
    return " ".join(text[block.start : block.end] for block in report.blocks)


@pytest.fixture
def shelf(library):
    library.ids = {
        name: library.add(each["original"], name=name) for name, each in SUBJECTS.items()
    }
    return library


@pytest.mark.parametrize(
    ("name", "passage", "language", "closeness"),
    [
        ("bees", BEES["light"], "ru", "rewritten"),
        ("bees", BEES["retold"], "en", "translated"),
        ("fresco", FRESCO["retold"], "ru", "translated"),
        ("fresco", FRESCO["thorough"], "en", "rewritten"),
    ],
    ids=["light", "into English", "into Russian", "thorough"],
)
def test_a_passage_is_credited_to_its_source(shelf, name, passage, language, closeness):
    text = essay(passage, language)
    report = shelf.check(text)
    assert [source.name for source in report.sources] == [name] and report.complete
    assert marked(report, text) in passage and len(marked(report, text)) > 0.75 * len(passage)
    assert {block.closeness for block in report.blocks} == {closeness}
    assert getattr(report, closeness) == report.borrowed and report.copied == 0
    assert report.searched_for == ("copied", "rewritten", "translated")


@pytest.mark.parametrize(
    ("chinese", "original"),
    [(CHINESE, BEES["original"]), (FRESCO_IN_CHINESE, FRESCO["original"])],
    ids=["ru", "en"],
)
def test_chinese_is_traced_to_either_language_and_back(settings, chinese, original):
    pair = Document("one", chinese), Document("other", original)
    for ours, theirs in (pair, pair[::-1]):
        report = compare(ours, theirs, Options(), settings.check)
        assert report.translated > 0.75 and "zh" in report.sources[0].matches[0].languages


def test_a_translation_is_aligned_sentence_by_sentence(shelf):
    text = essay(FRESCO["retold"], "ru")
    [match] = shelf.check(text).sources[0].matches
    start, end, low, high = match.pieces[-1]
    assert match.languages == ("ru", "en")
    assert "собачка" in text[start:end] and FRESCO["original"][low:high].startswith("The recent")


@pytest.mark.parametrize("is_news", [False, True], ids=["one subject", "one event"])
def test_independent_texts_are_not_marked_in_either_language(shelf, is_news):
    texts = [
        subject[key]
        for subject in SUBJECTS.values()
        for key in ("honest", "honest_foreign")
        if key in subject and subject["is_news"] == is_news
    ]
    assert len(texts) >= 8
    assert [marked(shelf.check(text), text) for text in texts] == [""] * len(texts)


def test_a_quick_check_looks_only_for_copies(shelf):
    text = essay(BEES["retold"], "en") + "\n\n" + FRESCO["original"]
    quick, full = shelf.check(text, quick=True), shelf.check(text)
    assert quick.searched_for == ("copied",) and quick.complete
    assert quick.borrowed == quick.copied == full.copied > 0
    assert full.translated > 0 == quick.translated
    assert full.borrowed == pytest.approx(full.copied + full.translated, abs=1e-5)


def test_a_retelling_with_a_reference_is_cited_and_a_copy_is_not(shelf):
    def shares(passage, mark):
        report = shelf.check(essay(f"{passage[:-1]}{mark}.", "en") + BIBLIOGRAPHY)
        return report.borrowed > 0, report.cited > 0

    assert shares(BEES["retold"], " [1]") == shares(FRESCO["thorough"], " [1]") == (False, True)
    assert shares(BEES["retold"], " [9]") == shares(FRESCO["original"], " [1]") == (True, False)


def test_it_needs_no_text_and_honours_versions_withdrawal_and_exclusion(library):
    library.collection("hashes", "gated", keeps_text=False)
    library.add(FRESCO["original"])
    before, number = library.index.version(), library.add(BEES["original"], "hashes", "bees")
    text = essay(BEES["retold"], "en")
    assert library.check(text).translated > 0.3
    assert library.check(text, since=before).translated > 0.3
    for options in ({"as_of": before}, {"since": number}, {"collections": ("main",)}):
        assert library.check(text, **options).sources == []
    assert library.check(text, exclude_sources=("bees",)).sources == []
    assert library.check(text, smallest_match=200).sources == []
    library.index.withdraw(number, "asked")
    assert library.check(text).sources == []


def test_excluded_copies_do_not_crowd_out_a_source(library):
    library.collection("papers", "submitted")
    drafts = [Document(f"draft {n}", BEES["original"]) for n in range(12)]
    *excluded, kept = library.add_all(drafts, "papers")
    report = library.check(essay(BEES["retold"], "en"), exclude_sources=tuple(excluded))
    assert [source.id for source in report.sources] == [kept]


def test_the_authors_own_draft_launders_no_translation(shelf):
    text = essay(BEES["retold"], "en")
    shelf.add(text, name="draft", author="Ann Lee")
    report = shelf.check(text, author="Ann Lee")
    assert report.translated > 0.3 and report.own > 0.3


def test_a_collection_without_windows_makes_the_report_incomplete():
    subject, findings = Subject(name="essay", length=2000), [Findings(collection="old")]
    report = join(subject, findings, Options())
    assert not report.complete and [w.code for w in report.warnings] == ["paraphrases_incomplete"]
    assert join(subject, findings, Options(quick=True)).complete


@pytest.mark.parametrize("seed", range(6))
def test_any_mixture_gives_a_sound_report(shelf, seed):
    chance = random.Random(seed)
    sentences = [
        f"{sentence}{chance.choice(['. ', '.', ', ', ' '])}"
        for subject in chance.sample(list(SUBJECTS.values()), 3)
        for key in chance.choices(["original", "retold", "light", "thorough", "honest"], k=5)
        for sentence in subject.get(key, "").split(". ")
        if chance.random() < 0.8
    ]
    text = "".join(sentences)
    for source in shelf.check(text).sources:
        edges = [edge for match in source.matches for edge in (match.start, match.end)]
        assert edges == sorted(edges) and edges[-1] <= len(text)
        for match in source.matches:
            edges = [edge for piece in match.pieces for edge in piece[:2]]
            assert [match.start, *edges, match.end] == sorted([match.start, *edges, match.end])


def test_the_command_shows_a_translation_side_by_side(tmp_path):
    gont, page = Gont(tmp_path / "data"), tmp_path / "report.html"
    gont.run("add", write_corpus(tmp_path / "corpus.jsonl", {"fresco": FRESCO["original"]}))
    (file := tmp_path / "essay.txt").write_text(essay(FRESCO["retold"], "ru"))
    printed = gont.run("check", file, "--html", page).stdout
    assert "Borrowed text is translated" in printed
    rows = page.read_text().split('<tr><td lang="ru">')[1:]
    assert len(rows) >= 3 and "собачка" in rows[-1].split('<td lang="en">')[0]
    assert rows[-1].split('<td lang="en">')[1].startswith("The recent cleaning")
    quick = msgspec.json.decode(gont.run("check", file, "--quick", "--json").stdout)
    assert quick["sources"] == [] and quick["searched_for"] == ["copied"]


def test_a_summary_has_the_whole_of_a_short_source_and_an_excerpt_has_not(library):
    source = made_up("article", 180)
    sentences = [f"{each.strip()}." for each in source.split(".")[:-1]]
    library.add(source)
    [summary] = library.check(" ".join(sentences[3:16:3])).blocks
    [excerpt] = library.check(" ".join(sentences[3:8])).blocks
    assert (summary.source_start, summary.source_end) == (0, len(source))
    assert source[excerpt.source_start : excerpt.source_end] == " ".join(sentences[3:8])
