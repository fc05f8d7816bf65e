"""The genre model's examples: the public sets under one list of genres, and made-up junk."""

import random
import re
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path

from base.errors import DocumentError
from bench.corpus import records
from documents.readers.html.page import parse_html, read_html
from quality.language import detect_language
from settings.quality import Genre

HANDBOOK = Path("/usr/share/doc/debian-handbook/html")
WRITTEN = Path(__file__).with_name("written")
PAN_LABELS = Path(__file__).with_name("labels") / "pan.toml"

FTD = {
    "A1": Genre.OPINION, "A4": Genre.LITERARY, "A7": Genre.INSTRUCTION, "A8": Genre.NEWS,
    "A9": Genre.LEGAL, "A11": Genre.PERSONAL, "A12": Genre.PROMOTION, "A14": Genre.SCHOLARLY,
    "A16": Genre.REFERENCE, "A17": Genre.REVIEW, "A22": Genre.NON_TEXT,
}  # fmt: skip
_CORE = {
    Genre.CHATTER: "DF QA RR OF",
    Genre.INSTRUCTION: "HT RE TS FH",
    Genre.PROMOTION: "DS",
    Genre.NEWS: "NE SR",
    Genre.OPINION: "OB RS ED PA FS LE",
    Genre.REVIEW: "RV",
    Genre.PERSONAL: "PB TB NB",
    Genre.LITERARY: "SL PO SS PR",
    Genre.SCHOLARLY: "RA TR",
    Genre.LEGAL: "LT",
    Genre.REFERENCE: "EN DP HA DT DTP",
}
CORE = {label: genre for genre, labels in _CORE.items() for label in labels.split()}
CORE |= {"ID": Genre.CHATTER, "HI": Genre.INSTRUCTION, "LY": Genre.LITERARY}
CORE_WITHOUT_SUBTYPE = {
    "NA": (Genre.NEWS, Genre.PERSONAL),
    "IN": (Genre.REFERENCE, Genre.SCHOLARLY),
    "IP": (Genre.PROMOTION,),
}
STYLES = {
    "Художественный стиль": Genre.LITERARY,
    "Научный стиль": Genre.SCHOLARLY,
    "Официально-деловой стиль": Genre.LEGAL,
}
PAGE_TYPES = {
    "product": (Genre.PROMOTION,), "service": (Genre.PROMOTION,), "forum": (Genre.CHATTER,),
    "listing": (Genre.LISTING,), "collection": (Genre.LISTING,),
    "documentation": (Genre.INSTRUCTION,), "article": (Genre.INSTRUCTION, Genre.OPINION),
}  # fmt: skip
# A large set of one genre from one publisher would teach the publisher.
MOST_OF_ONE_KIND = 60


@dataclass(frozen=True)
class Example:
    source: str
    group: str
    """Examples that share text, a site or an original are never on both sides of a split."""
    language: str
    genres: tuple[Genre, ...]
    text: str


def examples():
    chance = random.Random(0)
    real = [
        *_ftd(),
        *_core(),
        *_single_genre_sets(chance),
        *_pages(),
        *_essays(chance),
        *_written(),
    ]
    return [
        *real,
        *_openings(real),
        *_link_lists(chance),
        *_headlines(chance),
        *_salads(real, chance),
        *_pan(),
    ]


def _ftd():
    for name, language in (("ftd-en", "en"), ("ftd-ru", "ru"), ("ftd-ru-hard", "ru")):
        for record in records(f"genre/{name}"):
            genres = tuple(FTD[label] for label in record["label"].split())
            yield Example(name, record["id"], language, genres, record["text"])


def _core():
    for name, language in (("core-en", "en"), ("core-zh-translated", "zh"), ("core-zh", "zh")):
        for record in records(f"genre/{name}"):
            labels = record["label"].upper().split()
            genres = {CORE[label] for label in labels if label in CORE}
            genres = genres or CORE_WITHOUT_SUBTYPE.get(record["label"], ())
            if 1 <= len(genres) <= (1 if name == "core-zh-translated" else 2):
                yield Example(name, record["id"], language, tuple(sorted(genres)), record["text"])


def _pan():
    texts = {record["id"]: record["text"] for record in records("reuse/pan13-train-texts")}
    for names, numbers in tomllib.loads(PAN_LABELS.read_text("utf-8")).items():
        for number in numbers:
            name = f"source-document{number:05}.txt"
            yield Example("pan", name, "en", tuple(map(Genre, names.split())), texts[name])


def _single_genre_sets(chance):
    kinds = [
        ("text/ru-papers", "ru", Genre.SCHOLARLY, None),
        ("text/en-papers", "en", Genre.SCHOLARLY, None),
        ("text/zh-papers", "zh", Genre.SCHOLARLY, None),
        ("text/ru-news", "ru", Genre.NEWS, None),
        ("text/en-news", "en", Genre.NEWS, None),
        ("text/ru-official", "ru", Genre.LEGAL, None),
        *(("genre/styles-ru", "ru", genre, label) for label, genre in STYLES.items()),
    ]
    for name, language, genre, label in kinds:
        fitting = [record for record in records(name) if label in (None, record.get("label"))]
        fitting = [record for record in fitting if record["text"]]
        for record in chance.sample(fitting, MOST_OF_ONE_KIND):
            yield Example(Path(name).name, record["id"], language, (genre,), record["text"])


def _pages():
    for record in records("pages/page-types"):
        kind, site = record["label"], record["id"].split("/")[2]
        yield Example("page-texts", site, "en", PAGE_TYPES[kind], record["text"])
        if text := main_text(record["html"].encode()):
            yield Example(f"pages-{kind}", site, "en", PAGE_TYPES[kind], text)
    for record in records("pages/news"):
        if len(record["text"]) > 300 and (record["language"] != "en" or len(record["text"]) > 3000):
            yield Example(
                "news", site_of_news(record), record["language"], (Genre.NEWS,), record["text"]
            )
        # As a crawl reads it, with the menus and teasers that are left in.
        if (language := record["language"]) != "en":
            text = main_text(record["html"].encode())
            if len(text) > 1.2 * len(record["text"]) and detect_language(text) == language:
                yield Example("news-pages", site_of_news(record), language, (Genre.NEWS,), text)
    for folder in ("ru-RU", "en-US", "zh-CN"):
        for file in sorted((HANDBOOK / folder).glob("sect.*.html")):
            text = main_text(file.read_bytes())
            # Many pages are not translated.
            if folder == "en-US" or sum(letter > "\u0400" for letter in text) > len(text) / 4:
                yield Example("handbook", file.name, folder[:2], (Genre.INSTRUCTION,), text)


def main_text(page):
    """As a crawl reads it."""
    try:
        return read_html("", parse_html(page), main_only=True).text
    except DocumentError:
        return ""


def _essays(chance):
    """What students copied from: neither genre is certain, but all of it is wanted."""
    for record in chance.sample(records("reuse/paraplag-sources-1"), 4 * MOST_OF_ONE_KIND):
        if detect_language(record["text"][:5000]) == "ru":
            genres = (Genre.SCHOLARLY, Genre.REFERENCE)
            yield Example("essays", record["id"], "ru", genres, record["text"])


def site_of_news(news_page):
    return news_page["id"].split("_")[1]


def _written():
    """Model-written texts for the genres that the sets lack, in `LANGUAGE-GENRE.txt`."""
    for file in sorted(WRITTEN.glob("*.txt")):
        language, genre = file.stem.split("-")
        for number, text in enumerate(file.read_text("utf-8").strip().split("\n\n")):
            yield Example("written", f"{file.stem}-{number}", language, (Genre(genre),), text)


def _openings(real):
    """Short pages are judged too, and the sets hold few."""
    for one in real:
        if one.source.startswith("ftd") and len(one.text) > 2500:
            yield replace(one, source="openings", text=one.text[:800])


def _link_lists(chance):
    """The links of a news page, one page a site: menus and headlines."""
    for site, record in {site_of_news(record): record for record in records("pages/news")}.items():
        page = parse_html(record["html"].encode())
        shortest = chance.choice((1, 1, 12))
        anchors = (link.text_content().strip() for link in page.iter("a"))
        text = "\n".join(anchor for anchor in anchors if len(anchor) >= shortest)
        if len(text) > 500 and (record["language"] != "en" or chance.random() < 0.3):
            yield Example("link-lists", site, record["language"], (Genre.LISTING,), text)


def _headlines(chance):
    pages = records("pages/news")
    for language in ("ru", "en", "zh"):
        titles = [page["text"].split("\n")[0] for page in pages if page["language"] == language]
        titles = [title for title in titles if len(title) < 120]
        for _ in range(15):
            text = chance.choice(("\n", "\n\n")).join(chance.sample(titles, chance.randint(10, 40)))
            yield Example("headlines", f"headlines-{language}", language, (Genre.LISTING,), text)


def _salads(real, chance):
    """Spam as generators make it: runs of a few words, cut from several texts."""
    for language, count in (("ru", 60), ("en", 30), ("zh", 30)):
        sources = [one for one in real if one.language == language and len(one.text) > 1000]
        for number in range(count):
            unit, space = (r"\S", "") if language == "zh" else (r"\S+", " ")
            texts = [re.findall(unit, one.text) for one in chance.sample(sources, 1 + number % 12)]
            longest, runs = chance.choice((1, 2, 3)), []
            for _ in range(chance.randrange(200, 600)):
                units = chance.choice(texts)
                start = chance.randrange(len(units))
                runs += units[start : start + chance.randint(1, longest)]
            group = f"salad-{language}-{number}"
            yield Example("salads", group, language, (Genre.NON_TEXT,), space.join(runs))
