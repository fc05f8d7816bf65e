"""What a check is asked and what it answers. All of it goes to JSON and back with msgspec.

Offsets are half-open, in code points of the checked text unless `Report.offsets` says otherwise.
"""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

from documents.model import Flag, UnreadPart

SourceId = int | str
"""A document's id; one on another Gont is `collection:id`."""


class Kind(StrEnum):
    BORROWED = "borrowed"
    CITED = "cited"
    OWN = "own"
    LATER = "later"
    """Only a later source holds it. Such blocks are listed apart, and count as original."""


class Closeness(StrEnum):
    VERBATIM = "verbatim"
    EDITED = "edited"
    REWRITTEN = "rewritten"
    TRANSLATED = "translated"


class Borrowing(StrEnum):
    """The kinds of borrowing that a check can search for, and that a report tells apart."""

    COPIED = "copied"
    """Verbatim or lightly edited."""
    REWRITTEN = "rewritten"
    TRANSLATED = "translated"


class PartKind(StrEnum):
    TITLE_PAGE = "title_page"
    CONTENTS = "contents"
    BIBLIOGRAPHY = "bibliography"
    ASSIGNMENT = "assignment"
    DECLARATION = "declaration"
    FOOTNOTES = "footnotes"
    """Those that only describe a source."""
    TEMPLATE = "template"
    FIGURES = "figures"
    """Rows of numbers, which are not compared."""


OPTIONAL_PARTS = (PartKind.TITLE_PAGE, PartKind.CONTENTS, PartKind.BIBLIOGRAPHY)
"""The bound-in forms go with the title page, and footnotes with the bibliography."""


class Options(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    collections: tuple[str, ...] | None = None
    """None for all. No other collection shows in the report or sways it."""
    exclude_collections: tuple[str, ...] = ()
    """All but these: unlike a list in `collections`, it takes in those that are added later."""
    exclude_sources: tuple[SourceId, ...] = ()
    """Ids or names of documents. `id:2` and `name:2` say which, where both exist."""
    exclude_urls: tuple[str, ...] = ()
    """Pages, or whole sites and folders."""
    exclude_parts: tuple[PartKind, ...] = OPTIONAL_PARTS
    template: str | None = None
    """The text of a form, which is left out of the score."""
    smallest_match: int | None = None
    """In words; None for the setting."""
    author: str | None = None
    date: str | None = None
    """These two replace the document's own."""
    sender: str | None = None
    """The name of the key that asks. An author's id means nothing to other keys."""
    as_of: int | None = None
    since: int | None = None
    """Index versions: search as it was then, or only what came after."""
    together: bool = False
    """Compare the documents of a batch with each other too."""
    all_or_nothing: bool = False
    quick: bool = False
    """Look only for copies and light edits."""
    offsets: Literal["codepoints", "utf16"] = "codepoints"


class Match(Struct, gc=False, omit_defaults=True):
    """A passage that one source holds, whoever is credited with it."""

    start: int
    end: int
    source_start: int
    source_end: int
    closeness: Closeness
    similarity: float
    """From 0 to 1; it decides between sources that hold the same passage."""
    pieces: list[tuple[int, int, int, int]] = []
    """The four offsets again for each sentence or run, unless it is all one run."""
    document: int | None = None
    url: str | None = None
    """In a source of several pages: the one whose text the source offsets count in."""
    second_hand: bool = False
    """Another source holds it too, and is older or is the article that this page contains."""
    languages: tuple[str, str] | None = None
    """For a translation, the codes of the text's language and of the source's."""


class Source(Struct, kw_only=True):
    id: SourceId
    name: str
    urls: list[str] = []
    """Those that hold some of the matches, best first. The rest of this describes the first."""
    vanished: dict[str, str] = {}
    """For each of the URLs that is gone, the day it was last seen."""
    collection: str | None = None
    title: str | None = None
    author: str | None = None
    date: str | None = None
    """Of publication."""
    date_is_edit: bool = False
    """The date is that of the last edit, so the text may be much older."""
    first_seen: str | None = None
    is_submitted: bool = False
    """It is somebody's handed-in paper, which a shared link does not name."""
    later: bool = False
    """Its date is known, and is after the checked document's."""
    kind: Kind = Kind.BORROWED
    """What its matches are, before quotations and edits."""
    off: bool = False
    share_in_report: float = 0.0
    share_in_text: float = 0.0
    matches: list[Match] = []


class Block(Struct, gc=False):
    source: SourceId
    kind: Kind
    start: int
    end: int
    source_start: int
    source_end: int
    closeness: Closeness
    has_reference: bool = False
    """One of its sentences refers to the bibliography or to a footnote."""
    document: int | None = None
    """As in `Match`; None for the source's own id."""
    url: str | None = None
    """The page that it is from."""


class Part(Struct, gc=False):
    kind: PartKind
    start: int
    end: int
    matched: float = 0.0
    """The share of it that some source holds. It is in no score."""


class Reference(Struct, gc=False):
    """A mark that leads to an entry of the bibliography or to a footnote, and its sentence."""

    start: int
    end: int
    sentence_start: int
    sentence_end: int


class Peer(Struct, kw_only=True):
    """Another paper of the batch that shares text with this one. Nobody knows who copied."""

    name: str
    share: float
    """Of this paper's scored text."""
    position: int
    """Its place among the batch's results, from 1."""
    author: str | None = None
    document: int | None = None
    """Its id in the index, if the batch was stored."""
    passages: list[Match] = []
    """The source offsets are in the other paper's text."""


class Quotation(Struct, gc=False):
    """Quoted words that have a reference, marks included, and the sentence around them."""

    start: int
    end: int
    sentence_start: int
    sentence_end: int


class Edit(Struct, frozen=True, forbid_unknown_fields=True):
    """An examiner's decision on a source or, with `start` and `end`, on a stretch of the text."""

    source: SourceId | None
    action: Literal["off", "on", "borrowed", "cited", "own"]
    start: int | None = None
    end: int | None = None
    id: int | None = None
    """Given by Gont, to undo it by."""
    stretches: tuple[tuple[int, int], ...] = ()
    """Given by Gont: the text that the source held when it was relabelled as a whole."""


class Problem(Struct, frozen=True):
    code: str
    message: str


class Findings(Struct, kw_only=True):
    """What one collection holds of a text."""

    collection: str
    index_version: str | None = None
    sources: list[Source] = []
    capped: bool = False
    outdated: bool = False
    """Some documents have the hashes of an earlier recipe, and may have been missed."""
    common_phrases: list[tuple[int, int]] = []
    same_paper: bool = False
    """The checked paper itself is stored here, and was not taken for a source."""
    error: Problem | None = None
    """Set when the collection failed or was late."""
    has_paraphrases: bool = False
    """All its documents were searched for rewritten and translated text."""


class BatchFindings(Struct, kw_only=True):
    """What a report says about the other papers of its batch."""

    together: bool = False
    peers: list[Peer] = []
    likely_template: list[tuple[int, int]] = []
    warnings: list[Problem] = []


class Subject(Struct, kw_only=True):
    """What a report needs to know of the checked document itself."""

    name: str
    length: int
    author: str | None = None
    date: str | None = None
    flags: list[Flag] = []
    excluded: list[Part] = []
    quotations: list[Quotation] = []
    references: list[Reference] = []
    most_quoted: int | None = None
    """Characters that quotations can make cited, all together."""
    unread_pages: list[int] = []
    unread_parts: list[UnreadPart] = []


class Report(Subject, kw_only=True):
    index_version: str | None = None
    complete: bool = True
    """False if a collection is missing, a page was not read, or the sources were capped."""
    borrowed: float = 0.0
    cited: float = 0.0
    own: float = 0.0
    original: float = 1.0
    """Shares of the text outside `excluded`."""
    copied: float = 0.0
    rewritten: float = 0.0
    translated: float = 0.0
    """The three parts of `borrowed`."""
    searched_for: tuple[Borrowing, ...] = (Borrowing.COPIED,)
    sources: list[Source] = []
    blocks: list[Block] = []
    copied_by_later: float = 0.0
    later_blocks: list[Block] = []
    """Text that only later sources hold, and its share, which is a part of `original`."""
    together: bool = False
    """Whether it was compared with the other papers of a batch."""
    peers: list[Peer] = []
    likely_template: list[tuple[int, int]] = []
    """Text that most papers of the batch share."""
    common_phrases: list[tuple[int, int]] = []
    """Text that sources hold too, but that is short and common among independent works."""
    collections: list[str] = []
    """Those that were searched."""
    missing_collections: list[str] = []
    capped: bool = False
    since: str | None = None
    warnings: list[Problem] = []
    edits: list[Edit] = []
    idle_edits: list[Edit] = []
    """Kept, but without effect for now: their text is unmatched, or a later edit covers it."""
    offsets: Literal["codepoints", "utf16"] = "codepoints"


class Comparison(Report, kw_only=True):
    similarity: float = 0.0
    """Jaccard's index of the two texts' shingles."""
    containment: float = 0.0
    """The share of the first text's shingles that the second holds."""
