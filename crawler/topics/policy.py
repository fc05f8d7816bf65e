"""What a topic keeps. Its model is stored, and learnt again when its basis has changed."""

from dataclasses import replace
from typing import TYPE_CHECKING

from sqlalchemy import Connection, select

from crawler.frontier.membership import find_topic
from crawler.topics.definition import Definition
from crawler.topics.learning import basis_of, learn, store_model
from database.connect import open_database
from database.tables.topics import topics
from settings.load import Settings
from settings.quality import Genre

if TYPE_CHECKING:
    from quality.judge import Policy


def topic_policy(settings: Settings, topic: str) -> "Policy":
    """With all that is known now. It may take seconds."""
    with open_database(settings).connect() as connection:
        number = find_topic(connection, topic)
        definition = Definition.stored(connection, number)
        basis = basis_of(connection, number, definition, settings)
        is_current = basis == connection.scalar(select(topics.c.basis).filter_by(id=number))
    if is_current:
        return stored_policy(settings, topic)
    policy = trial_policy(settings, number, definition)
    store_model(settings, number, policy.topic, basis)
    return policy


def stored_policy(settings: Settings, topic: str) -> "Policy":
    """As last learnt, so that all of a crawl's workers have the same."""
    from quality.topic.model import TopicModel

    with open_database(settings).connect() as connection:
        number = find_topic(connection, topic)
        definition = Definition.stored(connection, number)
        model = connection.scalar(select(topics.c.model).filter_by(id=number))
    policy = _without_model(settings, definition)
    return replace(policy, topic=TopicModel.from_bytes(model)) if model else policy


def crawl_policy(settings: Settings, topic: str) -> "Policy":
    """The stored one. Without a topic, that of the settings."""
    from crawler.topics.corrections import base_policy

    return stored_policy(settings, topic) if topic else base_policy(settings)


def trial_policy(settings: Settings, topic: int, definition: Definition) -> "Policy":
    """What the policy would be with this definition. Nothing is stored."""
    policy = _without_model(settings, definition)
    return replace(policy, topic=learn(settings, topic, definition, policy))


def learnt_keywords(settings: Settings, topic: str) -> list[str]:
    model = topic_policy(settings, topic).topic
    return list(model.learnt_terms) if model else []


def outdated_topics(connection: Connection, settings: Settings) -> list[str]:
    rows = connection.execute(select(topics.c.id, topics.c.name, topics.c.basis)).all()
    return [
        name
        for number, name, basis in rows
        if basis != basis_of(connection, number, Definition.stored(connection, number), settings)
    ]


def relearn(settings: Settings, topic: str) -> None:
    """For a worker, which need not send the policy back."""
    topic_policy(settings, topic)


def _without_model(settings: Settings, definition: Definition) -> "Policy":
    from crawler.topics.corrections import base_policy

    base = base_policy(settings)
    return replace(
        base,
        genres=frozenset(map(Genre, definition.genres)) or base.genres,
        languages=frozenset(definition.languages) or base.languages,
    )
