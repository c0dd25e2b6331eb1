"""The plugin with the daemon up, down, hung and confused."""
import signal
import threading
import time

import pytest

from daemon import following
from followed import ago, follow, mate
from programs import wait_for
from sanki import FOOLS_MATE, Game
from scripted_relay import ScriptedRelay
from signing import Key
from strfry_plugin import (ACCEPT, NOW, PATIENT, RELAY, Plugin, ScriptedDaemon, a_ply, deletion,
                           refused)

UNKNOWN = "ab" * 32


def finished_game(relay):
    game = mate(relay.url, matchmaker=Key())
    relay.add(*game.events)
    return game


def plugin_of(daemon, *arguments):
    return Plugin(*arguments, socket_path=daemon.state / "plugin.sock")


def test_the_daemon_knows_old_evidence_and_is_found_again_after_a_restart(sankid):
    with ScriptedRelay() as relay:
        game = finished_game(relay)
        daemon = follow(sankid, relay)
        daemon.wait_for_reason(game.claim, "canonical")
        with plugin_of(daemon, *PATIENT) as plugin:
            wait_for(lambda: plugin.offer(deletion(UNKNOWN)) == ACCEPT)
            for event in game.events:
                answer = plugin.offer(deletion(event["id"]))
                assert answer == ACCEPT if event["kind"] == 3418 else refused(answer, "blocked:")
            daemon.restart()
            wait_for(lambda: plugin.offer(deletion(UNKNOWN)) == ACCEPT)
            daemon.kill()
            assert refused(plugin.offer(deletion(UNKNOWN)), "error:")
            daemon.start()
            wait_for(lambda: refused(plugin.offer(deletion(game.id)), "blocked:"))


def test_a_daemon_that_has_not_caught_up_lets_nothing_be_deleted(sankid):
    with ScriptedRelay() as relay:
        game = finished_game(relay)
        relay.on_request = lambda *_: True
        with plugin_of(sankid(following(relay.url)), *PATIENT) as plugin:
            relay.wait_for(lambda: relay.requests)
            assert refused(plugin.offer(deletion(game.id)), "error:")


def test_only_a_conclusion_that_nothing_can_save_is_refused_and_only_on_request(sankid):
    with ScriptedRelay() as relay:
        finished = finished_game(relay)
        running = Game(relay.url, at=ago(20))
        running.play(FOOLS_MATE[:3])
        relay.add(*running.events)
        daemon = follow(sankid, relay)
        daemon.wait_for_reason(finished.claim, "canonical")
        now = int(time.time()) + 60
        hopeless = finished.conclude("checkmate", winner="first", at=now)
        early = running.conclude("checkmate", winner="second", at=now)
        true = finished.conclude("checkmate", winner="second", by="first", at=now)
        with plugin_of(daemon, *PATIENT) as plugin:
            assert plugin.offer(hopeless, at=now) == ACCEPT
        with plugin_of(daemon, "--refuse-invalid", *PATIENT) as plugin:
            assert refused(plugin.offer(hopeless, at=now), "invalid:")
            assert plugin.offer(early, at=now) == ACCEPT
            assert plugin.offer(true, at=now) == ACCEPT


@pytest.mark.parametrize("trouble", ["down", "hung"])
def test_without_the_daemon_only_deletions_by_id_wait(sankid, trouble):
    daemon = sankid()
    claim = Game(RELAY, at=NOW).conclude("checkmate", winner="first")
    with plugin_of(daemon, "--refuse-invalid") as plugin:
        wait_for(lambda: plugin.offer(deletion(UNKNOWN)) == ACCEPT)
        if trouble == "down":
            daemon.stop()
        else:
            daemon.process.send_signal(signal.SIGSTOP)
        try:
            wait_for(lambda: plugin.offer(deletion(UNKNOWN)) != ACCEPT)
            for event in (claim, a_ply(), Key().sign(1)):
                assert refused(plugin.offer(deletion(UNKNOWN)), "error:")
                assert plugin.offer(event) == ACCEPT
        finally:
            if trouble == "down":
                daemon.start()
            else:
                daemon.process.send_signal(signal.SIGCONT)
        wait_for(lambda: plugin.offer(deletion(UNKNOWN)) == ACCEPT)


def test_a_hung_daemon_is_not_waited_for_once_per_event():
    request = deletion(UNKNOWN)
    with ScriptedDaemon(answer=lambda _: None) as daemon, Plugin(socket_path=daemon.path) as plugin:
        started = time.monotonic()
        for _ in range(200):
            assert refused(plugin.offer(request), "error:")
        assert len(daemon.questions) <= 1 + time.monotonic() - started


def test_a_late_answer_is_not_taken_for_the_next_one():
    released = threading.Event()
    with ScriptedDaemon(answer=lambda question: released.wait() and daemon.honestly(question),
                        evidence=["cd" * 32]) as daemon, Plugin(socket_path=daemon.path) as plugin:
        assert refused(plugin.offer(deletion(UNKNOWN)), "error:")
        released.set()
        answer = wait_for(lambda: not refused(got := plugin.offer(deletion("cd" * 32)), "error:")
                          and got)
        assert refused(answer, "blocked:")


@pytest.mark.parametrize("answer", [
    {"error": "busy"}, {}, {"evidence": None, "judgement": {"state": "pending"}},
    {"id": 0, "evidence": [], "judgement": {"state": "invalid"}}, b"\n", b"[\n", b"x" * (2 << 20),
], ids=range(7))
def test_a_strange_answer_is_no_answer(answer):
    with ScriptedDaemon(answer=lambda _: answer) as daemon:
        with daemon.plugin("--refuse-invalid") as plugin:
            assert refused(plugin.offer(deletion(UNKNOWN)), "error:")
            assert plugin.offer(Game(RELAY, at=NOW).conclude("agreement")) == ACCEPT


@pytest.mark.parametrize("message, relayed", [('claims "mate"', True), ("\1" * 9000, False)],
                         ids=["short", "long"])
def test_the_daemons_reason_reaches_the_client_if_it_fits(message, relayed):
    judgement = {"state": "invalid", "message": message}
    with ScriptedDaemon(answer=lambda _: {"judgement": judgement}) as daemon:
        with daemon.plugin("--refuse-invalid") as plugin:
            answer = plugin.offer(Game(RELAY, at=NOW).conclude("agreement"))
    assert refused(answer, "invalid:") and (message in answer[1]) == relayed
