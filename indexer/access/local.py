"""The index in the data folder's own LevelDB. Open it only while holding the owner's lock."""

import shutil
from contextlib import closing
from pathlib import Path

from indexer.access.generations import (
    INDEX_FOLDER,
    catch_up_and_switch,
    current_generation,
    generation_folder,
)
from indexer.contract import IndexDamaged
from indexer.index import StoredIndex
from indexer.log import log
from indexer.stores.leveldb import LevelStore
from indexer.stores.store import Space
from settings.load import Settings


class LocalIndex(StoredIndex):
    def __init__(self, settings: Settings) -> None:
        self._data, self._settings = settings.data, settings.index
        super().__init__(self._open_generation(current_generation(self._data)), settings.index)

    def adopt(self, generation: int) -> None:
        with self._lock:
            before = current_generation(self._data)
            if generation != before:
                new = self._open_generation(generation)
                self.replace_store(
                    lambda old: catch_up_and_switch(self._data, old, new, generation)
                )
                shutil.rmtree(generation_folder(self._data, before))
                self._finish_erasures()

    def _open_generation(self, generation: int) -> LevelStore:
        return LevelStore(generation_folder(self._data, generation), self._settings)


def holds_documents(data: Path) -> bool:
    for log_folder in data.glob(f"{INDEX_FOLDER}/*/{Space.LOG}"):
        with closing(LevelStore(log_folder.parent)) as store:
            try:
                if log.whole_head(store):
                    return True
            except IndexDamaged:
                return True
    return False
