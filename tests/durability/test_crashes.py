import pytest

from tests.durability.faults import ROUNDS, Trial

pytestmark = pytest.mark.slow

ATTEMPTS = 12


def land(trial, kill):
    """A kill comes at a random moment, so it is repeated until one interrupts the work."""
    for _ in range(ATTEMPTS):
        if getattr(trial, kill)():
            return
    pytest.fail(f"{kill} never met unfinished work")


@pytest.mark.parametrize("kill", ROUNDS)
def test_what_was_acknowledged_outlives_kill_9(tmp_path, kill):
    trial = Trial(tmp_path, seed=kill)
    land(trial, kill)
    trial.check()


def test_crashes_one_after_another(tmp_path):
    trial = Trial(tmp_path, seed=1)
    for kill in ("kill_adding", "kill_opening", "kill_adding"):
        land(trial, kill)
    trial.check()
    assert trial.acknowledged
