"""A rebuilt index is a new *generation*, made beside the old one. One file names the current."""

from pathlib import Path

from base.errors import GontError
from base.folder import write_whole
from indexer.contract import IndexDamaged
from indexer.fingerprints.recipe import current_recipe, require_recipe
from indexer.log import log
from indexer.stores.store import Store

INDEX_FOLDER = "index"
_CURRENT = "GENERATION"


def generation_folder(data: Path, generation: int) -> Path:
    return data / INDEX_FOLDER / str(generation)


def current_generation(data: Path) -> int:
    pointer = data / INDEX_FOLDER / _CURRENT
    if not pointer.exists():
        if any(folder.name != "1" for folder in pointer.parent.glob("[0-9]*")):
            raise IndexDamaged(f"{pointer} is missing; it holds the name of the folder in use")
        pointer.parent.mkdir(exist_ok=True, mode=0o700)
        generation_folder(data, 1).mkdir(exist_ok=True, mode=0o700)
        switch_to(data, 1)
    name = pointer.read_text(errors="replace").strip()
    if not (name.isdecimal() and generation_folder(data, int(name)).is_dir()):
        raise IndexDamaged(f"{pointer} does not name a folder beside it")
    return int(name)


def set_aside(data: Path) -> list[Path]:
    """The folders of the index that are not in use."""
    folders = sorted(each for each in (data / INDEX_FOLDER).glob("*") if each.is_dir())
    in_use = generation_folder(data, current_generation(data)) if folders else None
    return [each for each in folders if each != in_use]


def switch_to(data: Path, generation: int) -> None:
    write_whole(data / INDEX_FOLDER / _CURRENT, f"{generation}\n")


def catch_up_and_switch(data: Path, old: Store, new: Store, generation: int) -> Store:
    """Copy what arrived while `new` was being built, and make it current."""
    try:
        source, built = log.whole_head(old), log.read_head(new)
        if source is None or built is None or source.identity != built.identity:
            raise GontError("not_rebuilt", "The rebuilt index is not a copy of this one.")
        require_recipe(built.recipe)
        if source.version > built.version and source.recipe != current_recipe():
            raise GontError("not_rebuilt", "The index grew meanwhile. Run `gont rebuild` again.")
        for numbers in log.stretches(built.version + 1, source.version):
            built = log.append(new, built, log.read_records(old, numbers))
        switch_to(data, generation)
    except BaseException:
        new.close()
        raise
    return new
