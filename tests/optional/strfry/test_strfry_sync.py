"""`strfry sync`, as docs/clients.md gives it."""
import re
import shlex

from apps import load_results, resigned
from conftest import sankid  # noqa: F401
from operating import LONG_AGO, ids
from programs import ROOT, json_lines
from strfry import Strfry


def test_strfry_fetches_the_results_that_it_lacks(sankid):  # noqa: F811
    daemon = sankid()
    command = re.search("^strfry (sync .*)", (ROOT / "docs/clients.md").read_text(), re.M)[1]
    command = command.replace("ws://127.0.0.1:7447", daemon.url)
    command = command.replace("PUBKEY", daemon.status()["pubkey"])
    with Strfry() as strfry:
        strfry.start()
        for count in 200, 3:
            load_results(daemon, [resigned(daemon.url, LONG_AGO) for _ in range(count)])
            strfry.complete(*shlex.split(command))
            assert ids(json_lines(strfry.complete("scan", "{}"))) == ids(daemon.results())
