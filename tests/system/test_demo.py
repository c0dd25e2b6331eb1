"""scripts/demo, as a newcomer runs it."""
import os
import pathlib
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import urllib.request

import pytest

from client import Client
from daemon import NOTICE, RESULT
from programs import BUILD, PATIENCE, ROOT, sankictl, wait_for
from scripted_relay import ScriptedRelay
from signing import tag_values

PLY = 3423


@pytest.fixture
def temporary():
    with tempfile.TemporaryDirectory(prefix="sankid-") as directory:
        yield pathlib.Path(directory)


@pytest.fixture
def demo(tmp_path, temporary):
    """The script beside a build step that does nothing: other tests are using the programs."""
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts/build").symlink_to(shutil.which("true"))
    script = shutil.copy(ROOT / "scripts/demo", tmp_path / "scripts")
    return lambda *words: subprocess.run(
        [script, *map(str, words)], capture_output=True, text=True, timeout=PATIENCE,
        env={**os.environ, "SANKID_BUILD": BUILD, "TMPDIR": temporary})


def test_it_shows_four_results_and_a_notice_and_leaves_nothing_behind(demo, temporary):
    done = demo("--port", 0)
    assert (done.returncode, done.stderr) == (0, "")
    pairings = re.findall(r"(\w+ v \w+) +VALID +\w+ \d+-\d+", done.stdout)
    assert len(pairings) == len(set(pairings)) == 4
    assert len(re.findall(r"INVALID +claims ", done.stdout)) == 1
    watched = re.findall(r"^  (\d)\.+ +\S*[a-h][1-8]\S* +\d+:\d\d +\d+:\d\d$", done.stdout, re.M)
    assert watched == list("112233")
    assert list(temporary.iterdir()) == []
    with pytest.raises(ConnectionRefusedError):
        Client(re.search(r"ws://\S+", done.stdout)[0])


def test_keep_leaves_it_running_on_another_port_when_the_first_is_taken(demo):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = demo("--keep", "--port", taken.getsockname()[1])
    assert done.returncode == 0, done.stderr
    process = int(re.search(r"kill (\d+)", done.stdout)[1])
    admin = re.search(r"--socket (\S+)", done.stdout)[1]
    try:
        with Client(re.search(r"ws://\S+", done.stdout)[0]) as client:
            published = client.query({"kinds": [RESULT, NOTICE]})
            moves = len(client.query({"kinds": [PLY]}))
            wait_for(lambda: len(client.query({"kinds": [PLY]})) > moves + 1)
        assert len(published) == 5
        for event in published:
            assert tag_values(event, "s" if event["kind"] == RESULT else "alt")[0] in done.stdout
        browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert b"<html" in browser.open(re.search(r"http://\S+", done.stdout)[0]).read()
        assert sankictl("--socket", admin, "status").returncode == 0
    finally:
        os.kill(process, signal.SIGTERM)
    wait_for(lambda: not os.path.exists(admin))


def test_an_unknown_option_is_a_usage_error(demo):
    done = demo("--kep")
    assert done.returncode == 2 and "--keep" in done.stderr


def test_the_client_fails_when_an_event_is_refused():
    with ScriptedRelay() as relay:
        relay.on_write = lambda *_: (False, "blocked: not today")
        done = subprocess.run([BUILD / "tools/demo/sanki-demo", relay.url], capture_output=True,
                              text=True, timeout=PATIENCE)
    assert done.returncode == 1 and "blocked: not today" in done.stderr
