import pytest

from tests.documents import office_samples


@pytest.fixture(scope="session")
def converted(tmp_path_factory):
    """The sample files as LibreOffice saves them, by name."""
    if not office_samples.has_libreoffice():
        pytest.skip("no LibreOffice")
    return office_samples.convert_all(tmp_path_factory.mktemp("libreoffice"))
