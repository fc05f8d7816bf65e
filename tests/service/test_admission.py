import os
import time
from contextlib import ExitStack, closing

import pytest

from base.errors import GontError
from gont.service.admission import Admission, Outgrown, Ticket
from settings.load import load_settings
from settings.section import MIB


@pytest.fixture
def admission(monkeypatch):
    monkeypatch.setenv("GONT_WORKERS", "1")
    monkeypatch.setenv("GONT_SERVICE__LARGE_SECONDS", "0.1")
    with closing(Admission(load_settings())) as made:
        yield made


def test_large_requests_are_counted_by_their_size(admission):
    with ExitStack() as held:
        theses = [held.enter_context(admission.admit(1, 3 * MIB)) for _ in range(32)]
        theses[0].weigh(size=64 * MIB)
        assert (admission.small.in_hand, admission.large.in_hand) == (0, 35)
        with pytest.raises(GontError, match="too many"):
            theses[1].weigh(size=64 * MIB)
        held.enter_context(admission.admit(2, 128 * MIB))
        with pytest.raises(GontError, match="busy"):
            held.enter_context(admission.admit(3, 128 * MIB))
    assert (admission.small.in_hand, admission.large.in_hand) == (0, 0)


def test_slow_work_moves_out_of_the_way_of_essays(admission):
    with admission.admit(1) as ticket:
        ticket.run(time.sleep, 0.3)
        assert ticket.is_large
        assert ticket.run(os.nice, 0) == min(os.nice(0) + 10, 19)
    with pytest.raises(Outgrown):
        Ticket(admission, admission.small).weigh(characters=10**6)
