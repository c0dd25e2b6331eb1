"""The programs in docs/clients.md, as they stand there."""
import contextlib
import json
import os
import pathlib
import re
import subprocess
import threading

import pytest

from apps import distrust, load_results, resigned
from conftest import sankid  # noqa: F401
from daemon import Daemon
from feeding import mate
from operating import LONG_AGO
from programs import BUILD, PATIENCE, ROOT, SANKICTL, wait_for

LIBRARIES = pathlib.Path(os.environ["SANKI_CLIENTS"])
RESULTS = int(os.environ.get("SANKI_RESULTS", "100000"))
LONG = 30 * PATIENCE


def example(name, *arguments):
    """The command for the block of code that follows the mention of its name."""
    manual = (ROOT / "docs/clients.md").read_text()
    source = re.search(rf" {re.escape(name)} .*?```\w+\n(.*?)```", manual, re.S)[1]
    (LIBRARIES / name).write_text(source)
    interpreter = ["node"] if name.endswith(".mjs") else [LIBRARIES / "python/bin/python", "-u"]
    return [*interpreter, LIBRARIES / name, *arguments]


@contextlib.contextmanager
def running(command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        deadline = threading.Timer(LONG, process.kill)
        deadline.start()
        try:
            yield process
        finally:
            deadline.cancel()
            process.kill()


@pytest.mark.parametrize("name", ["results.mjs", "results.py"])
def test_following_gives_a_stored_result_and_then_a_live_one(sankid, name):  # noqa: F811
    daemon = sankid()
    stored, claim, _ = mate(daemon)
    daemon.wait_for_reason(claim, "canonical")
    with running(example(name, daemon.url, daemon.status()["pubkey"]),
                 stdout=subprocess.PIPE) as program:
        assert program.stdout.readline() == f"{stored.id} checkmate 0 100\n"
        live, _, _ = mate(daemon)
        assert program.stdout.readline() == f"{live.id} checkmate 0 100\n"


@pytest.fixture(scope="module")
def crowded():
    """A daemon with RESULTS results, and the sessions that they are of."""
    with contextlib.closing(Daemon()) as daemon:
        daemon.start()
        dump, judgements = daemon.directory / "dump", daemon.directory / "judgements"
        with dump.open("w") as file:
            subprocess.run([BUILD / "tools/games/sanki-games", "--games", str(RESULTS), "--plies",
                            "0", "--paired", "0", "--relay", daemon.url, "--judgements",
                            judgements], stdout=file, check=True)
        subprocess.run([SANKICTL, "--socket", daemon.socket, "import", "--relay", daemon.url, dump],
                       check=True)
        wait_for(lambda: daemon.status()["published"] == RESULTS, LONG)
        yield daemon, sorted(json.loads(line)["session"] for line in judgements.open())


@pytest.mark.parametrize("name", ["sync.mjs", "sync.py"])
def test_a_sync_gets_every_result_once_whichever_side_is_stopped(crowded, name, tmp_path):
    daemon, sessions = crowded
    file = tmp_path / "results.jsonl"
    command = example(name, daemon.http, daemon.status()["pubkey"], file)

    def wait_for_share(share):
        wait_for(lambda: file.exists() and file.stat().st_size > share * RESULTS * 1500, LONG)
    with running(command):
        wait_for_share(0.1)
    with file.open("a") as cut_short:
        cut_short.write('{"cursor":1')
    with running(command, stderr=subprocess.PIPE) as program:
        wait_for_share(0.4)
        daemon.kill()
        assert "trying again" in program.stderr.readline()
        daemon.start()
        assert program.wait(LONG) == 0
    subprocess.run(command, check=True, timeout=LONG)
    assert len(sessions) == RESULTS
    assert sorted(json.loads(line)["event"]["tags"][0][1] for line in file.open()) == sessions


def reconciled(daemon, directory):
    return int(subprocess.run(
        example("reconcile.py", daemon.url, daemon.status()["pubkey"], directory), check=True,
        stdout=subprocess.PIPE, timeout=LONG).stdout)


def test_nip77_gets_every_result_though_the_daemon_is_killed(crowded, tmp_path):
    daemon, _ = crowded
    file = tmp_path / "data.mdb"
    with running(example("reconcile.py", daemon.url, daemon.status()["pubkey"], tmp_path),
                 stdout=subprocess.PIPE, stderr=subprocess.PIPE) as program:
        wait_for(lambda: file.exists() and file.stat().st_size > RESULTS * 1500, LONG)
        daemon.kill()
        assert "trying again" in program.stderr.readline()
        daemon.start()
        assert int(program.communicate()[0]) == RESULTS
    assert reconciled(daemon, tmp_path) == RESULTS


def test_nip77_gets_what_is_new_or_revised(sankid, tmp_path):  # noqa: F811
    daemon = sankid()
    games = [resigned(daemon.url, LONG_AGO + 1000 * i) for i in range(100)]
    load_results(daemon, games[:90])
    assert reconciled(daemon, tmp_path) == 90
    load_results(daemon, games[90:])
    distrust(daemon, games[0])
    wait_for(lambda: daemon.query({"#s": ["void"]}))
    assert reconciled(daemon, tmp_path) == 100
