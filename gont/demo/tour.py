"""The commands that a new user would type, run one after another on the small web."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from base.errors import GontError
from gont.cli.common import print_table, say
from gont.demo.web import HOST, SmallWeb

TOPIC = "astronomy"
_SETTINGS = f'[crawl]\ndelay = 0\nallow_networks = ["{HOST}/32"]\n'
_ADDRESS = re.compile(rf"({re.escape(HOST)}:\d+)(\S*)( {{2}})?")


def run_demo() -> None:
    started = time.monotonic()
    with SmallWeb() as web, tempfile.TemporaryDirectory(prefix="gont-demo-") as scratch:
        gont = _Commands(web, Path(scratch))
        say("A small web is running on loopback. Its sites are shown by name, not by port:")
        print_table(("site", "what it is"), ((f"{k}.lan", v) for k, v in web.about.items()))

        _stage("1. A curator names a catalog.")
        gont("seeds", "add", TOPIC, web.url("catalog"), "--catalog")
        _stage("2. Its sites become seeds. Links nominate more sites, and their content decides.")
        gont("expand", TOPIC)
        _stage("3. The accepted sites are crawled. Menus and advertisements are refused.")
        gont("crawl", TOPIC)
        _stage("4. The curator accepts the two sites that wait. The mirror adds no document.")
        gont("sites", "accept", TOPIC, web.hosts["comets"], web.hosts["mirror"])
        gont("crawl", TOPIC)
        gont("why", web.url("mirror", "/mars.html"))
        _stage("5. An essay is checked. One paragraph is copied, and one is lightly rewritten.")
        Path(scratch, "essay.txt").write_text(web.essay, "utf-8")
        gont("check", "essay.txt")
        asked, forbidden = web.requests()
    say(f"The sites saw {asked} requests, {forbidden} of them for the forbidden folder.")
    say(f"That took {time.monotonic() - started:.0f} s, and its scratch folder is gone.")
    say("Start your own with `gont seeds add TOPIC URL`, or index files with `gont add PATH`.")


def _stage(title: str) -> None:
    say()
    say(title)


class _Commands:
    """Runs the real `gont`, out of reach of the user's own data and settings."""

    def __init__(self, web: SmallWeb, scratch: Path) -> None:
        self._scratch = scratch
        self._names = {host: f"{name}.lan" for name, host in web.hosts.items()}
        (data := scratch / "data").mkdir()
        (data / "gont.toml").write_text(_SETTINGS, "utf-8")
        others = {k: v for k, v in os.environ.items() if not k.upper().startswith("GONT_")}
        self._environment = others | {"GONT_DATA": str(data)}

    def __call__(self, *arguments: str) -> None:
        self._show(f"$ gont {shlex.join(arguments)}")
        done = subprocess.run(
            [sys.executable, "-P", "-m", "gont", *arguments],
            cwd=self._scratch,
            env=self._environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        for line in done.stdout.splitlines():
            self._show(f"  {line}".rstrip())
        if done.returncode:
            raise GontError("demo_failed", f"`gont {arguments[0]}` failed, so the demo stops.")

    def _show(self, line: str) -> None:
        say(_ADDRESS.sub(self._by_name, line))

    def _by_name(self, found: re.Match[str]) -> str:
        """In a table, the name is padded to the width of the address."""
        named = self._names.get(found[1], found[1]) + found[2]
        return named.ljust(len(found[0])) if found[3] else named
