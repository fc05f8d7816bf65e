import re

import pytest

from tests.command import Gont


@pytest.mark.slow
def test_the_demo_does_the_whole_job_and_leaves_the_users_data_alone(tmp_path):
    (tmp_path / "settings.py").write_text("raise SystemExit('not ours')")
    gont = Gont(tmp_path / "data", DATABASE__URL=f"sqlite:///{tmp_path}/mine", CRAWL__DELAY=600)
    output = gont.run("demo", cwd=tmp_path).stdout
    for line in (
        r"catalog\.lan/ lists 2 sites",
        r"observatory\.lan/ +yes +accepted",
        r"comets\.lan/ +no +pending",
        r"kitchen\.lan/ +yes +rejected +off_topic",
        r"shop\.lan/ +yes +rejected",
        r"mirror\.lan +3 +0 +2 ",
        r"borrowed .*planets\.lan/mars\.html",
        r"borrowed .*stars\.lan/evolution\.html",
        r"requests, 0 of them for the forbidden folder",
    ):
        assert re.search(line, output), output
    assert "Warning" not in output
    assert sorted(path.name for path in tmp_path.iterdir()) == ["settings.py"]
