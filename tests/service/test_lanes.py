import os
import time
from contextlib import ExitStack, closing

import pytest

from base.errors import GontError
from gont.service.admission import Lanes, Outgrown, Turn
from settings.load import load_settings
from settings.section import MIB


@pytest.fixture
def lanes(monkeypatch):
    monkeypatch.setenv("GONT_WORKERS", "1")
    monkeypatch.setenv("GONT_SERVICE__LARGE_SECONDS", "0.1")
    with closing(Lanes(load_settings())) as made:
        yield made


def test_large_requests_are_counted_by_their_size(lanes):
    with ExitStack() as held:
        theses = [held.enter_context(lanes.admit(1, 3 * MIB)) for _ in range(32)]
        theses[0].weigh(size=64 * MIB)
        assert (lanes.small.in_hand, lanes.large.in_hand) == (0, 35)
        with pytest.raises(GontError, match="too many"):
            theses[1].weigh(size=64 * MIB)
        held.enter_context(lanes.admit(2, 128 * MIB))
        with pytest.raises(GontError, match="busy"):
            held.enter_context(lanes.admit(3, 128 * MIB))
    assert (lanes.small.in_hand, lanes.large.in_hand) == (0, 0)


def test_slow_work_moves_out_of_the_way_of_essays(lanes):
    with lanes.admit(1) as turn:
        turn.run(time.sleep, 0.3)
        assert turn.is_large
        assert turn.run(os.nice, 0) == min(os.nice(0) + 10, 19)
    with pytest.raises(Outgrown):
        Turn(lanes, lanes.small).weigh(characters=10**6)
