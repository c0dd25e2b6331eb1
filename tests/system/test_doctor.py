"""Each fault of the set-up fails `sankictl doctor`, and its remedy mends it."""
import json

import pytest

from daemon import RESULT, following
from feeding import get
from followed import wait_until_live
from operating import (LONG_AGO, dead_relay, events_of, load, mated, output, reconfigure,
                       rule_system, stamp)
from programs import dump_of, wait_for
from sanki import Game
from scripted_relay import STOCK, ScriptedRelay
from signing import Key

CLUB = "wss://127.0.0.1:1/club"  # the doctor connects to a club's name


def findings(daemon, level="fault"):
    """By check, what it says and advises."""
    done = daemon.ctl("--json", "doctor")
    found = json.loads(done.stdout)["findings"]
    assert done.returncode == any(each["level"] == "fault" for each in found), done.stderr
    return {each["check"]: f"{each['message']}: {each['remedy']}" for each in found
            if each["level"] == level}


@pytest.fixture
def club(sankid):
    daemon = sankid()
    assert daemon.ctl("rules", "add", "-", input=dump_of([rule_system()])).returncode == 0
    assert findings(daemon) == {}
    return daemon


def test_a_club_without_the_rule_system_event(sankid):
    daemon = sankid()
    assert list(findings(daemon)) == ["rule_system"]
    done = daemon.ctl("doctor")
    assert done.returncode == 1 and "sankictl rules add" in done.stdout
    daemon.publish(rule_system())
    assert findings(daemon) == {} and "rule_system" in findings(daemon, "note")


def test_a_daemon_that_is_stopped(club):
    club.stop()
    assert "journalctl -u sankid" in findings(club)["health"]
    done = club.ctl("doctor")
    assert done.returncode == 1 and "FAULT: sankid is not running" in done.stdout
    assert f"{club.socket}. " in done.stderr and "SANKID_SOCKET" in done.stderr


def test_what_a_clubs_public_address_gives(club):
    ours = get(club, "/", Accept="application/nostr+json").json
    with ScriptedRelay(nip11=ours) as proxy:
        reconfigure(club, {"feed": {"public_url": proxy.url}})
        assert findings(club) == {} and proxy.nip11_reads == 1
        for proxy.nip11, said in [(502, "HTTP status 502"), (b"<html>", "no NIP-11 document"),
                                  ({**ours, "self": Key().pubkey}, "another relay's"),
                                  ({**ours, "limitation": {}}, "created_at_lower_limit is absent")]:
            assert said in findings(club)["nip11"]
    with dead_relay() as url:
        reconfigure(club, {"feed": {"public_url": url}})
        assert findings(club) == {} and f"no answer from {url}" in findings(club, "note")["nip11"]


def test_sessions_that_name_a_url_which_is_not_ours(club):
    load(club, events_of(*(mated(CLUB + "/", LONG_AGO + i) for i in range(3))))
    club.wait_for_counts(unverifiable=3)
    assert club.status()["healthy"]
    assert f"3 of the newest 3 sessions name {CLUB}," in findings(club)["sessions"]
    reconfigure(club, {"feed": {"public_url": [CLUB, club.url]}})
    assert findings(club) == {}
    load(club, mated(CLUB, stamp()).events)
    club.wait_for_counts(valid=1, unverifiable=3)


def test_a_strangers_odd_session_is_only_a_note(club):
    load(club, events_of(Game(CLUB, LONG_AGO), *(Game(club.url, LONG_AGO) for _ in range(10))))
    assert findings(club) == {} and CLUB in findings(club, "note")["sessions"]


def test_sessions_that_name_a_timestamper_which_is_not_ours(club):
    load(club, Game(at=LONG_AGO, timestamper=(key := Key())).events)
    assert "timestamper" in findings(club)["sessions"]
    reconfigure(club, {"club": {"timestamper": key.pubkey}})
    assert findings(club) == {}


def test_a_relay_whose_nip11_makes_it_no_clock(sankid):
    with ScriptedRelay(nip11=STOCK) as relay:
        daemon = sankid(following(relay.url))
        assert "created_at_lower_limit" in wait_for(lambda: findings(daemon).get("nip11"))
        reconfigure(daemon, following(relay.url, past_tolerance=1))
        wait_for(lambda: findings(daemon) == {})
        assert "may delete" in findings(daemon, "note")["nip11"]
        daemon.state.chmod(0o700)
        assert "plugin" in findings(daemon, "note")
        daemon.state.chmod(0o710)
        assert "plugin" not in findings(daemon, "note")


def test_a_system_clock_that_differs_from_the_relays(sankid):
    with ScriptedRelay() as relay:
        relay.clock_offset = -120
        daemon = sankid(following(relay.url))
        assert f"s ahead of that of {relay.url}" in wait_for(lambda: findings(daemon).get("clock"))


def test_a_key_that_is_open_changed_or_gone(club):
    key = club.state / "key"
    key.chmod(0o644)
    assert "open to every user" in findings(club)["key"]
    key.chmod(0o600)
    kept = key.rename(club.directory / "kept")
    assert "will fail" in findings(club)["key"]
    key.write_text("01" * 32)
    assert "another identity" in findings(club)["key"]
    kept.replace(key)
    assert findings(club) == {}


def test_results_that_an_earlier_key_signed(club):
    load(club, mated(club.url).events)
    wait_for(club.results)
    (club.state / "key").write_text("01" * 32)
    assert "republish" in findings(club.restart())["key"]
    output(club, "republish")
    assert findings(club) == {}


def test_a_disk_under_min_free(club):
    reconfigure(club, {"retention": {"min_free": "900T"}})
    assert "evidence_age" in wait_for(lambda: findings(club))["disk"]


@pytest.mark.parametrize("answer, message", [("error: not now", "is stuck"),
                                             ("blocked: not you", "refused the last 1 ")])
def test_an_outbox_that_the_relay_does_not_take(club, answer, message):
    with ScriptedRelay() as relay:
        relay.on_write = lambda client, event: (False, answer) if event["kind"] == RESULT else None
        reconfigure(club, following(relay.url, follow=False, publish_results=True))
        load(wait_until_live(club, 1), mated(club.url).events)
        assert message in wait_for(lambda: findings(club).get("outbox"))
        relay.on_write = lambda client, event: None
        output(club, "republish")
        wait_for(lambda: findings(club) == {})


def test_a_relay_that_is_down(club):
    with dead_relay() as url:
        reconfigure(club, following(url, follow=False))
        assert f"not connected to {url}" in findings(club)["health"]
