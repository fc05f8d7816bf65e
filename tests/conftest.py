import os

import hypothesis
import pytest

from settings.load import load_settings
from tests.command import Gont

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=50
)
hypothesis.settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "converted" in item.fixturenames:
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GONT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GONT_DATA", str(tmp_path / "data"))


@pytest.fixture
def settings(own_data_folder):
    return load_settings()


@pytest.fixture
def gont(tmp_path):
    return Gont(tmp_path / "data")
