"""Curators' corrections of the judge: storing them, and the policy that they make."""

import dataclasses
import io
import logging
import time
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, Row, select
from xxhash import xxh3_128_hexdigest

from base.urls import absolute_url, tidy, url_id
from crawler.frontier.membership import judge_again_where
from crawler.outcomes import clipped
from database.connect import open_database, upsert, writing
from database.tables.corrections import corrections, retrained_models
from database.tables.frontier import urls
from settings.load import Settings
from settings.quality import Genre

if TYPE_CHECKING:
    from documents.model import Document
    from documents.text.words import Words
    from quality.genre.model import Neighbours
    from quality.judge import Policy

_LONGEST_NAME = 2000


@dataclasses.dataclass(frozen=True, slots=True)
class Subject:
    """What a verdict is about: whatever is at a URL, or one text wherever it is."""

    key: str
    name: str
    sample: str | None = None
    """None for a URL."""


def url_key(url: str) -> str:
    return str(url_id(url))


def text_key(words: "Words") -> str:
    """The same for a text in any format or encoding."""
    return xxh3_128_hexdigest(words.hashes.tobytes())


@dataclasses.dataclass(frozen=True, slots=True)
class _Verdicts:
    keeps: Mapping[str, bool]

    def __call__(self, document: "Document", words: "Words") -> bool | None:
        url = absolute_url(document.url or document.name)
        by_url = self.keeps.get(url_key(tidy(url)[0])) if url else None
        return self.keeps.get(text_key(words)) if by_url is None else by_url


def base_policy(settings: Settings) -> "Policy":
    """The settings' policy with the curators' corrections. Each topic's policy starts from it."""
    from quality.judge import Policy

    with open_database(settings).connect() as connection:
        verdicts = connection.execute(select(corrections.c.key, corrections.c.keep))
        keeps = {row.key: row.keep for row in verdicts}
        stored = connection.execute(select(retrained_models)).first()
    return dataclasses.replace(
        Policy.default(settings),
        overruled=_Verdicts(keeps) if keeps else None,
        retrained=_unpacked(stored) if stored else None,
    )


def overrule(settings: Settings, subject: Subject, keep: bool, genre: Genre | None) -> None:
    """The next crawl fetches again a refused URL that is now to be kept."""
    sample = subject.sample and clipped(subject.sample, len(subject.sample))
    name = clipped(subject.name, _LONGEST_NAME)
    row = {"name": name, "keep": keep, "genre": genre, "sample": sample, "made_at": time.time()}
    with writing(open_database(settings)) as connection:
        statement = upsert(connection, corrections).values(key=subject.key, **row)
        connection.execute(statement.on_conflict_do_update(index_elements=["key"], set_=row))
        if keep:
            _fetch_again(connection, subject)


def forget(settings: Settings, subject: Subject) -> bool:
    """Whether there was a correction to forget."""
    with writing(open_database(settings)) as connection:
        deleted = connection.execute(corrections.delete().where(corrections.c.key == subject.key))
        if deleted.rowcount:
            _fetch_again(connection, subject)
        return deleted.rowcount > 0


def stored_corrections(settings: Settings) -> Sequence[Row[Any]]:
    with open_database(settings).connect() as connection:
        return connection.execute(select(corrections).order_by(corrections.c.made_at)).all()


def crawled_document(settings: Settings, key: str) -> int | None:
    """The id of what a crawl last indexed at the URL with this key."""
    with open_database(settings).connect() as connection:
        number: int | None = connection.scalar(select(urls.c.document).filter_by(id=int(key)))
        return number


def put_in_effect(settings: Settings, model: "Neighbours | None") -> None:
    """None goes back to the shipped model. Pages refused for their genre are fetched again."""
    import numpy as np

    with writing(open_database(settings)) as connection:
        connection.execute(retrained_models.delete())
        if model is not None:
            packed = io.BytesIO()
            np.savez(packed, **dataclasses.asdict(model))
            row = {"shipped_model": _shipped_model(), "arrays": packed.getvalue()}
            connection.execute(retrained_models.insert().values(made_at=time.time(), **row))
        judge_again_where(connection, urls.c.reason == "genre")


def _fetch_again(connection: Connection, subject: Subject) -> None:
    if subject.sample is None:
        judge_again_where(connection, urls.c.id == int(subject.key))


def _unpacked(stored: Row[Any]) -> "Neighbours | None":
    import numpy as np

    from quality.genre.model import Neighbours

    if stored.shipped_model != _shipped_model():
        logging.getLogger(__name__).warning(
            "The genre model is new, so its retraining is not in effect. Run `gont retrain`."
        )
        return None
    with np.load(io.BytesIO(stored.arrays)) as arrays:
        return Neighbours(arrays["points"], arrays["weights"], float(arrays["sharpness"]))


def _shipped_model() -> str:
    from quality.genre.model import POINT_SPACE

    return POINT_SPACE
