"""The tests of all that is kept in SQL, on PostgreSQL."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
QUEUE = "tests/service/test_check_queue.py"
AREAS = {
    "crawler": ["tests/crawler", "-n", "2"],
    # These share a database with their server, which would drain the queue that its own tests fill.
    "service": ["tests/service", "--ignore", QUEUE, "-m", "not slow"],
    "queue": [QUEUE],
}


@pytest.mark.timeout(900)
@pytest.mark.parametrize("area", AREAS)
def test_each_area_passes_its_own_tests(servers, area):
    postgres, _ = servers
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--tb=short", *AREAS[area]],
        cwd=ROOT,
        env={**os.environ, "TEST_DATABASE_URL": postgres.new_database()},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-8000:]
