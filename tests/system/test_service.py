"""What systemd and a monitoring system see."""
import json
import re
import socket
import subprocess

import pytest

from daemon import following
from feeding import get
from operating import load, mated
from programs import PATIENCE, wait_for
from scripted_relay import ScriptedRelay

# The example of NIP-19.
NSEC = "nsec1vl029mgpspedva04g90vltkh6fvh240zqtv9k0t9af8935ke9laqsnlfe5"
SECRET = "67dea2ed018072d675f5415ecfaed7d2597555e202d85b3d65ea4e58d2d92ffa"
NPUB = "npub10elfcs4fr0l0r8af98jlmgdh9c8tcxjvz9qkw038js35mp4dma8qzvjptg"


@pytest.fixture
def supervised(sankid):
    """A daemon that has yet to start, and a function that gives its next notification."""
    daemon = sankid(start=False)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(path := str(daemon.directory / "notify"))
        manager.settimeout(PATIENCE)
        daemon.environment["NOTIFY_SOCKET"] = path
        yield daemon, lambda: manager.recv(4096).decode().split("\n")[0]


def test_it_says_when_it_is_ready_reloading_and_stopping(supervised):
    daemon, told = supervised
    daemon.launch()
    assert told() == "READY=1"
    assert daemon.status()["healthy"] and daemon.results() == []
    for config in ({}, {"bad": {}}):
        daemon.configure(config)
        assert daemon.ctl("reload").returncode == len(config)
        assert (told(), told()) == ("RELOADING=1", "READY=1")
    daemon.stop()
    assert told() == "STOPPING=1"
    assert not list(daemon.state.glob("*.sock"))


def test_it_feeds_the_watchdog(supervised):
    daemon, told = supervised
    daemon.environment["WATCHDOG_USEC"] = "150000"
    daemon.launch()
    assert [told() for _ in range(5)] == ["READY=1"] + ["WATCHDOG=1"] * 4


def test_a_second_daemon_is_refused_and_a_dead_one_is_no_obstacle(sankid):
    daemon = sankid()
    second = subprocess.run([*daemon.command(), "--listen", "127.0.0.1:0"], capture_output=True,
                            text=True, timeout=PATIENCE)
    assert second.returncode == 1 and "already running" in second.stderr
    pubkey = daemon.status()["pubkey"]
    daemon.kill()
    assert daemon.ctl("status").returncode == 3
    assert daemon.start().status()["pubkey"] == pubkey


@pytest.mark.parametrize("spelling", [NSEC + "\r\n", SECRET])
def test_the_key_can_come_from_a_credential_and_is_never_shown(sankid, tmp_path, spelling):
    (tmp_path / "key").write_text(spelling)
    daemon = sankid({"daemon": {"log_level": "debug"}},
                    environment={"CREDENTIALS_DIRECTORY": str(tmp_path)})
    assert daemon.status()["npub"] == NPUB
    assert not (daemon.state / "key").exists()
    for mistake in (f"[daemon]\nkey_file = {spelling}", f"[daemon]\nkey = {spelling}", spelling):
        daemon.config_file.write_text(mistake)
        assert daemon.ctl("reload").returncode == 1
    assert SECRET not in daemon.log() and NSEC not in daemon.log()


def test_a_game_leaves_the_log_quiet_and_its_files_private(sankid):
    daemon = sankid()
    at_start = daemon.log()
    load(daemon, mated(daemon.url).events)
    daemon.wait_for_counts(valid=1)
    assert daemon.log() == at_start
    assert {file.name: mode & 0o777 for file in daemon.state.iterdir()
            if (mode := file.stat().st_mode) & 0o077} == {
        "plugin.sock": 0o660, "plugin.receipts": 0o660, "plugin.memory": 0o660}


def test_metrics_and_health_follow_the_relay(sankid):
    def metrics():
        return dict(re.findall(r"^sankid_(\S+) (\S+)$", get(daemon, "/metrics").text, re.MULTILINE))
    with ScriptedRelay() as relay:
        relay.add(*mated(relay.url).events)
        daemon = sankid(following(relay.url))
        daemon.wait_for_counts(valid=1)
        live = f'relay_live{{relay="{relay.url}"}}'
        wait_for(lambda: metrics()[live] == "1")
        assert {"events": "7", 'judgements{state="valid"}': "1", "healthy": "1",
                'events_refused_total{reason="forged"}': "0"}.items() <= metrics().items()
        status, _, body = get(daemon, "/health")
        assert (status, json.loads(body)) == (200, {"healthy": True, "problems": []})
    wait_for(lambda: metrics()[live] == "0")
    status, _, body = get(daemon, "/health")
    assert (status, json.loads(body)["problems"]) == (503, [f"not connected to {relay.url}"])
