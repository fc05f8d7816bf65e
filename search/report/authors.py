"""Whether two ways of writing authors name one same person."""

import re
from collections.abc import Iterator

_AND = re.compile(r"\s*[;、；，]\s*|,?\s+(?:и|and|&)\s+").split
_OTHERS = re.compile(r",?\s+(?:и\s+др|et\s+al)\b\.?").sub
_WORDS = re.compile(r"\w+").findall
_SURNAME = re.compile(r"\w+(?:[ое]ва?|ина?|[сц]к(?:ий|ая)|енко|[ую]к)").fullmatch
_PATRONYMIC = re.compile(r"\w+(?:ич|[вч]на)").fullmatch
_GIVEN_NAME = re.compile(r"\w*(?:[аиое]р|ал|ол|ст|нт|ами|[аи]н|ел|ьб|л)ина?|лев|ева|яков").fullmatch


def same_author(one: str | None, other: str | None, exactly: bool = False) -> bool:
    """Unless `exactly`, two initials also stand for the full names that they begin."""
    ours, theirs = _people(one or ""), _people(other or "")
    if exactly:
        return bool(ours & theirs)
    return bool(ours & {*theirs, *_shortened(theirs)} or theirs.intersection(_shortened(ours)))


def _shortened(people: set[tuple[str, ...]]) -> Iterator[tuple[str, ...]]:
    """Each name of three words as a surname with initials. A patronymic shows which is which."""
    for words in people:
        if len(words) == 3 and all(map(str.isalpha, words)):
            for at in range(3):
                surname, first, second = words[at:] + words[:at]
                if len(surname) > 1 and (_PATRONYMIC(second) or not any(map(_PATRONYMIC, words))):
                    yield _spelling(f"{surname} {first[0]} {second[0]}")


def _people(written: str) -> set[tuple[str, ...]]:
    lists = _AND(_OTHERS("", written.casefold().replace("ё", "е")))
    return {_spelling(name) for each in lists for name in _between_commas(each)} - {()}


def _between_commas(written: str) -> list[str]:
    """A comma parts two people, unless it parts a surname from what follows it."""
    names: list[str] = []
    awaits_given_names = False
    for piece in filter(None, map(str.strip, written.split(","))):
        is_initials = all(len(word) == 1 and word.isalpha() for word in _WORDS(piece))
        if names and (is_initials or (awaits_given_names and _may_be_given(piece))):
            names[-1] += f" {piece}"
            awaits_given_names = False
        else:
            names.append(piece)
            awaits_given_names = piece.replace("-", "").isalpha()
    return names


def _may_be_given(piece: str) -> bool:
    first = piece.split()[0]
    is_surname = _SURNAME(first) and not _GIVEN_NAME(first)
    return not is_surname and re.sub(r"[\s.-]", "", piece).isalpha()


def _spelling(name: str) -> tuple[str, ...]:
    """The surname may come first or last, but the given names and initials keep their order."""
    if " " not in name and not re.fullmatch(r"(?:[а-я]\.){1,2}[а-я]+", name):
        # An address or an account's id is taken as it stands.
        return (name,)
    words = _WORDS(name)
    return min((tuple(words[at:] + words[:at]) for at in range(min(len(words), 8))), default=())
