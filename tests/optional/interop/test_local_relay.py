"""sankid against a relay that we did not write."""
import contextlib
import json
import os
import pathlib
import subprocess
import types

import pytest

from client import Client
from conftest import sankid  # noqa: F401
from daemon import NOTICE, following, free_port
from followed import ago, follow, lie, wait_until_held
from programs import BUILD, json_lines, wait_for

VOUCHED = {"past_tolerance": 1, "trusted_since": "2020-01-01", "keeps_evidence": True}
WRITES_ALLOWED = 60  # on one connection, before its rate limit bites


@contextlib.contextmanager
def local_relay(*demands):
    port = free_port()
    with subprocess.Popen(
            [os.environ["SANKI_INTEROP_PYTHON"], pathlib.Path(__file__).with_name("local_relay.py"),
             str(port), *demands], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        yield types.SimpleNamespace(url=f"ws://127.0.0.1:{port}")


def load(relay, events):
    for start in range(0, len(events), WRITES_ALLOWED - 10):
        with Client(relay.url) as client:
            client.publish(*events[start:start + WRITES_ALLOWED - 10])


def notices_on(relay):
    with Client(relay.url) as client:
        return client.query({"kinds": [NOTICE]})


@pytest.mark.parametrize("pace", [5, 0])
def test_a_history_past_the_cap_gives_the_deserved_judgements(sankid, tmp_path, pace):  # noqa: F811
    with local_relay() as relay:
        events = json_lines(subprocess.check_output(
            [BUILD / "tools/games/sanki-games", "--games", "20", "--false-claims", "20", "--pace",
             str(pace), "--relay", relay.url, "--judgements", tmp_path / "deserved"], text=True))
        deserved = json_lines((tmp_path / "deserved").read_text())
        load(relay, events)
        with Client(relay.url) as client:
            assert len(client.query({"kinds": [3423], "limit": 5000})) == 500 < len(events) / 2

        daemon = follow(sankid, relay, **VOUCHED)
        wait_until_held(daemon, events)
        for line in deserved:
            daemon.wait_for_reason({"id": line["conclusion"]}, line["reason"])
        wait_for(lambda: daemon.status()["outbox"] == 0)
        assert (sorted(json.loads(notice["content"])["conclusion"] for notice in notices_on(relay))
                == sorted(line["conclusion"] for line in deserved if line["state"] == "invalid"))
        assert "gaps" not in daemon.log()


def test_more_notices_than_its_rate_limit_all_arrive_once(sankid):  # noqa: F811
    with local_relay() as relay:
        daemon = follow(sankid, relay, **VOUCHED)
        games = [lie(relay.url, at=ago(0)) for _ in range(WRITES_ALLOWED + 15)]
        load(relay, [event for game in games for event in game.events])
        daemon.wait_for_counts(invalid=len(games))
        wait_for(lambda: daemon.status()["outbox"] == 0, timeout=300)
        assert len(notices_on(relay)) == len(games)
        assert "rate-limited" in daemon.log()


def test_its_demands_for_a_key_and_for_work_are_met(sankid):  # noqa: F811
    with local_relay("auth") as guarded, local_relay("pow") as demanding:
        games = [lie(guarded.url) for _ in range(5)]
        load(guarded, [event for game in games for event in game.events])
        daemon = follow(sankid, guarded, following(demanding.url, "demanding"), **VOUCHED)
        daemon.wait_for_counts(invalid=len(games))
        wait_for(lambda: daemon.status()["outbox"] == 0)
        assert [notice["id"][:2] for notice in notices_on(demanding)] == ["00"] * len(games)
