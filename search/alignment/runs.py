"""Exact runs: stretches of the same keywords in the same order."""

import math
from typing import NamedTuple

import numpy as np

from base.jit import allocating_kernel
from search.alignment.sides import Ints, Mask, Side

_TRIES = 8
"""Places in the source tried for one shingle. The bound keeps repetitive text linear."""


class Runs(NamedTuple):
    """For each keyword of the checked text."""

    lengths: Ints
    """The length of the run that it lies in, or 0."""
    places: Ints
    """Where that run has it in the source."""


@allocating_kernel
def find_runs(side: Side, source_side: Side, skipped: Mask) -> Runs:
    text, source = side.hashes, source_side.hashes
    lengths, places = np.zeros(len(text), np.int32), np.zeros(len(text), np.int32)
    heads = np.zeros(4 << math.frexp(float(len(source)))[1], np.int32)
    chain = np.empty(len(source), np.int32)
    mask = len(heads) - 1
    for place in range(len(source) - 3, -1, -1):
        slot = (source[place] * 961 + source[place + 1] * 31 + source[place + 2]) >> 3 & mask
        chain[place], heads[slot] = heads[slot], place + 1
    at = 0
    while at < len(text) - 2:
        link = heads[(text[at] * 961 + text[at + 1] * 31 + text[at + 2]) >> 3 & mask]
        length = place = tries = 0
        while link and tries < _TRIES:
            size, room = 0, min(len(text) - at, len(source) - link + 1)
            while size < room and text[at + size] == source[link - 1 + size]:
                if skipped[at + size]:
                    break
                size += 1
            if size > length:
                length, place = size, link - 1
            link, tries = chain[link - 1], tries + 1
        if length < 3:
            at += 1
            continue
        # A shorter run before this one may have taken its first words by chance.
        end = at + length
        while at and place and text[at - 1] == source[place - 1]:
            if skipped[at - 1] or lengths[at - 1] >= length:
                break
            at, place = at - 1, place - 1
        for step in range(end - at):
            lengths[at + step], places[at + step] = end - at, place + step
        at = end
    return Runs(lengths, places)
