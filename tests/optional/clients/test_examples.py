"""The examples in docs/clients.md print a stored result and then a live one."""
import os
import pathlib
import re
import subprocess
import threading

import pytest

from conftest import sankid  # noqa: F401
from feeding import get, mate
from programs import PATIENCE, ROOT

LIBRARIES = pathlib.Path(os.environ["SANKI_CLIENTS"])


@pytest.mark.parametrize("language, name, interpreter", [
    ("js", "results.mjs", ["node"]),
    ("python", "results.py", [LIBRARIES / "python/bin/python", "-u"]),
])
def test_example(sankid, language, name, interpreter):  # noqa: F811
    source, = re.findall(f"```{language}\n(.*?)```", (ROOT / "docs/clients.md").read_text(), re.S)
    (LIBRARIES / name).write_text(source)
    daemon = sankid()
    stored, claim, _ = mate(daemon)
    daemon.wait_for_reason(claim, "canonical")
    pubkey = get(daemon, "/", accept="application/nostr+json").json["pubkey"]

    with subprocess.Popen([*interpreter, LIBRARIES / name, daemon.url, pubkey],
                          stdout=subprocess.PIPE, text=True) as example:
        deadline = threading.Timer(PATIENCE, example.kill)
        deadline.start()
        try:
            assert example.stdout.readline() == f"{stored.id} checkmate 0 100\n"
            live, _, _ = mate(daemon)
            assert example.stdout.readline() == f"{live.id} checkmate 0 100\n"
        finally:
            deadline.cancel()
            example.kill()
