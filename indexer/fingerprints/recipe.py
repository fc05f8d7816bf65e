"""The recipe: everything that decides which hashes a text gets. An index knows only one."""

import functools
from importlib.metadata import version

from xxhash import xxh3_64

from base.errors import GontError
from base.folder import FORMAT

REVISION = 1
"""Raise it with any change to the tokeniser, the stop words or the fingerprints."""
_LIBRARIES = ("pymorphy3", "pymorphy3-dicts-ru", "pystemmer", "rjieba")

SAMPLES = {
    "russian": "Ёжики, как писал А. С. Иванов в 1999 г., стали строить гнёзда из осенних листьев. "
    "Заимство-\nванные нейросетевые методы не помо́гут их иccледoвать!",
    "english": "The ﬁrst studies were running generously ahead of naïve, well-known predictions.",
    "chinese": "我们在北京大学研究自然语言处理。历史文献的数字化需要长期保存和准确检索。",
}


@functools.cache
def versions() -> dict[str, str]:
    return {"revision": str(REVISION), **{name: version(name) for name in _LIBRARIES}}


@functools.cache
def current_recipe() -> dict[str, str]:
    """The versions, and the samples' hashes, which catch a change that no version shows."""
    from documents.text.tokeniser import split_words
    from indexer.fingerprints.hashes import sentence_fingerprints, shingles
    from indexer.log.records import pack_words

    recipe = dict(versions())
    for language, text in SAMPLES.items():
        words = split_words(text)
        parts = pack_words(words), shingles(words).data, sentence_fingerprints(words).data
        recipe[f"{language} sample"] = xxh3_64(b"".join(parts)).hexdigest()
    return recipe


def greeting() -> dict[str, str]:
    """What a client must have in common with the index's owner."""
    return {**versions(), "format": str(FORMAT)}


def require_versions(theirs: dict[str, str]) -> None:
    if theirs != greeting():
        message = "The index is served by another version of Gont. Run one version on both sides."
        raise GontError("other_version_running", message)


def require_recipe(recorded: dict[str, str]) -> None:
    current = current_recipe()
    if recorded != current:
        changes = ", ".join(
            f"{name} was {recorded.get(name)} and is {current.get(name)}"
            for name in {**recorded, **current}
            if recorded.get(name) != current.get(name)
        )
        raise GontError(
            "recipe_changed",
            f"The index was built with another recipe ({changes}), so its hashes would not match. "
            "Run `gont rebuild`, or go back to the versions that built it.",
        )
