"""The learnt numbers. `python -m training.alignment` makes them; see `model/README.md`."""

import functools
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from base.jit import allocating_kernel
from search.alignment.sides import Floats

MODEL = Path(__file__).parents[1] / "model"
RARITY_STEPS = 8
"""The table of rarities holds whole numbers: this many to a natural logarithm."""


class Scorer(NamedTuple):
    alone: Floats
    """A logistic regression on `PAIR_FEATURES`; the intercept is last."""
    in_context: Floats
    """A network on those and `CONTEXT_FEATURES`."""
    again: Floats
    """The same, with the neighbours as the first network judged them."""
    passage: Floats
    """A network on `PASSAGE_FEATURES`."""


@allocating_kernel
def odds_of(network: Floats, features: Floats) -> Floats:
    """The log odds that each row of features describes a borrowing.

    A network has a column for each hidden unit. Its rows are each feature's weights, the biases,
    the output's weights, and the output's bias in equal parts.
    """
    count, width = features.shape[1], network.shape[1]
    odds, hidden = np.zeros(len(features), np.float32), np.empty(width, np.float32)
    for row in range(len(features)):
        for unit in range(width):
            hidden[unit] = network[count, unit]
        for feature in range(count):
            for unit in range(width):
                hidden[unit] += network[feature, unit] * features[row, feature]
        for unit in range(width):
            odds[row] += max(hidden[unit], 0) * network[count + 1, unit] + network[count + 2, unit]
    return odds


@functools.cache
def shipped_scorer() -> Scorer:
    numbers = json.loads((MODEL / "scorer.json").read_text())
    return Scorer(**{name: np.array(values, np.float32) for name, values in numbers.items()})


@functools.cache
def rarity_of_roots() -> Floats:
    steps = np.load(MODEL / "rarity.npy", allow_pickle=False)
    rarity: Floats = steps.astype(np.float32) / RARITY_STEPS
    return rarity
