"""`strfry sync`, as docs/clients.md gives it."""
import json
import os
import re
import shlex
import subprocess

from apps import load_results, resigned
from conftest import sankid  # noqa: F401
from operating import LONG_AGO, ids
from programs import PATIENCE, ROOT, json_lines
from strfry import Strfry


def test_strfry_fetches_the_results_that_it_lacks(sankid):  # noqa: F811
    daemon = sankid()
    command = re.search("^strfry (sync .*)", (ROOT / "docs/clients.md").read_text(), re.M)[1]
    command = command.replace("ws://127.0.0.1:7447", daemon.url)
    command = command.replace("PUBKEY", daemon.status()["pubkey"])
    with Strfry() as strfry:
        strfry.start()

        def run(*words):
            return subprocess.run([os.environ["STRFRY"], "--config", "strfry.conf", *words],
                                  cwd=strfry.directory, check=True, capture_output=True, text=True,
                                  timeout=PATIENCE).stdout
        for count in 200, 3:
            load_results(daemon, [resigned(daemon.url, LONG_AGO) for _ in range(count)])
            run(*shlex.split(command))
            assert ids(json_lines(run("scan", json.dumps({})))) == ids(daemon.results())
