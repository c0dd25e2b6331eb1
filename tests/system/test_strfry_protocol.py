"""The plugin's side of strfry's protocol, the time window and the form checks."""
import hashlib
import json
import signal
import subprocess

import pytest

from programs import PATIENCE
from sanki import FOOLS_MATE, Game
from signing import Key
from strfry_plugin import (ACCEPT, NOW, PLUGIN, RELAY, Plugin, ScriptedDaemon, a_ply, line_for,
                           refused)

SOURCES = ["IP4", "IP6", "Import", "Stream", "Sync", "Stored", "?"]


@pytest.fixture
def plugin():
    with Plugin() as running:
        yield running


def one_of_each_timed_kind():
    paired, direct = Game(RELAY, at=NOW, matchmaker=Key()), Game(RELAY, at=NOW)
    direct.ply("e2e4", slot=0)
    direct.conclude("resignation", winner="second")
    events = {event["kind"]: event for event in paired.events + direct.events}
    assert sorted(events) == [3418, 3419, 3420, 3422, 3423, 3425]
    return events.values()


def test_other_kinds_pass_whatever_their_age_and_the_daemon_is_not_asked():
    with ScriptedDaemon() as daemon, daemon.plugin("--refuse-invalid") as plugin:
        for kind in (0, 1, 62, 1985, 3421, 3424, 3426, 33425, 2**16 + 3423, 2**32 + 3423,
                     2**32 + 5, 2**64 - 1):
            event = Key().sign(kind, [["e", "00" * 32], ["expiration", "5"]], at=1)
            assert plugin.offer(event) == ACCEPT
        assert daemon.questions == []


@pytest.mark.parametrize("source", SOURCES)
def test_the_window_holds_for_every_timed_kind_and_source(plugin, source):
    for event in one_of_each_timed_kind():
        for clock in (NOW - 5, NOW, NOW + 1):
            assert plugin.offer(event, at=clock, source=source) == ACCEPT
        for clock, future in ((NOW + 2, False), (NOW - 6, True)):
            answer = plugin.offer(event, at=clock, source=source)
            assert refused(answer, "invalid:")
            assert "created_at" in answer[1] and f"relay clock {clock}" in answer[1]
            assert ("future" in answer[1]) == future


def test_the_window_can_be_set():
    with Plugin("--past", "3", "--future", "1") as plugin:
        actions = [plugin.offer(a_ply(NOW + skew))[0] for skew in (-4, -3, 1, 2, 2**64 - 1 - NOW)]
    assert actions == ["reject", "accept", "accept", "reject", "reject"]


def test_rule_systems_and_attestations_have_no_window(plugin):
    rules = Key().sign(3417, [["game", "sanki"], ["x", "ab" * 32], ["nonce", "0", "0"],
                              ["abi", "sashite.sanki.kernel-abi/1"]], at=1)
    assert plugin.offer(rules) == ACCEPT
    assert plugin.offer(Key().sign(3410, [["e", "ab" * 32, "", "attests"]], at=1)) == ACCEPT


def test_illegal_moves_and_false_claims_are_accepted(plugin):
    game = Game(RELAY, at=NOW)
    for move in ("e2e5", "not a move", *FOOLS_MATE):
        assert plugin.offer(game.ply(move, slot=0)) == ACCEPT
    assert plugin.offer(game.conclude("checkmate", winner="first")) == ACCEPT


@pytest.mark.parametrize("kind", [3410, 3417, 3418, 3419, 3420, 3422, 3423, 3425])
def test_malformed_events_are_refused(plugin, kind):
    assert refused(plugin.offer(Key().sign(kind, at=NOW)), "invalid: malformed")


def test_evidence_may_not_expire(plugin):
    attestation = Key().sign(3410, [["e", "ab" * 32, "", "attests"]], at=NOW)
    for event in (attestation, *one_of_each_timed_kind()):
        tags = event["tags"] + [["expiration", str(NOW + 60)]]
        action, why = plugin.offer(Key().sign(event["kind"], tags, event["content"], at=NOW))
        assert action == "reject" and "expiration" in why


def test_spellings_that_clients_read_are_accepted_and_echoed_exactly(plugin):
    ply = a_ply(tags=[["note", "a\0b"]])
    assert plugin.offer(ply) == ACCEPT
    assert plugin.offer({**ply, "id": ply["id"].upper(), "sig": ply["sig"].upper()}) == ACCEPT
    assert plugin.offer({**ply, "extra": {"id": "decoy", "kind": 1}}, source="Sync") == ACCEPT


def test_spellings_that_only_strfry_reads_are_refused_for_sanki_kinds_alone(plugin):
    for event, action in ((a_ply(), "reject"), (Key().sign(1), "accept")):
        for change in ({"id": "0x" + event["id"]}, {"sig": "0x" + event["sig"]},
                       {"tags": event["tags"] + [["t", "x", 7]]}):
            assert plugin.offer({**event, **change})[0] == action


def test_an_id_that_only_strfry_computes_is_refused(plugin):
    ply = a_ply(tags=[["note", "\x7f"]])
    values = [0] + [ply[name] for name in ("pubkey", "created_at", "kind", "tags", "content")]
    escaped = json.dumps(values, separators=(",", ":")).replace("\x7f", "\\u007f")
    assert plugin.offer(ply) == ACCEPT
    answer = plugin.offer({**ply, "id": hashlib.sha256(escaped.encode()).hexdigest()})
    assert refused(answer, "invalid: the id")


@pytest.mark.parametrize("depth", [1100, 100000])
def test_deep_nesting_loses_neither_the_id_nor_the_kind(plugin, depth):
    nest = "[" * depth + '"]\\\\\\"}"' + "]" * depth
    for event, action in ((Key().sign(1), "accept"), (a_ply(), "reject")):
        line = line_for({**event, "a": "NEST", "tags": [["t", "x", "NEST"]]}, source="Stream")
        answer = plugin.say(line.replace('"NEST"', nest))
        assert (answer["id"], answer["action"]) == (event["id"], action)


def test_copied_events_are_verified(plugin):
    forged = {**a_ply(), "sig": a_ply()["sig"]}
    assert plugin.offer(forged, source="Sync") == ("reject", "invalid: bad signature")


def test_any_string_is_echoed_as_the_id(plugin):
    for id_ in ("", "short", 'q"\\\n\0é😀', "f" * 4096):
        assert plugin.offer({"id": id_, "kind": 1}, source="Stream") == ACCEPT
        assert plugin.offer({"id": id_, "kind": 3423}, source="Stream")[0] == "reject"


def test_a_kind_that_could_be_read_two_ways_is_refused(plugin):
    for kind in ("3423.0", '"3423"', "-1", "1e3", str(2**64 + 3423), '1,"kind":3423'):
        answer = plugin.say(line_for({"id": "x", "kind": "KIND"}).replace('"KIND"', kind))
        assert (answer["id"], answer["action"]) == ("x", "reject")


def test_each_unreadable_line_gets_one_refusal_and_never_an_earlier_id(plugin):
    note = Key().sign(1, content="long " * 200000)
    for line in (b"", b"null", b"{}", b"\xff\0", b'{"event":[]}', b'{"event":{"id":7}}',
                 b'{"event":{"id":"\xff"}}', b'{"event":{"content":"', b"[" * 10**6,
                 line_for({"id": "f" * 9000, "kind": 1}), b"x" * (40 << 20)):
        assert plugin.offer(note) == ACCEPT
        answer = plugin.say(line)
        assert (answer["id"], answer["action"]) == ("", "reject")


def test_sigterm_ends_it_even_when_it_was_started_with_the_signal_blocked():
    with Plugin(preexec_fn=lambda: signal.pthread_sigmask(signal.SIG_BLOCK,
                                                          [signal.SIGTERM])) as plugin:
        assert plugin.offer(Key().sign(1)) == ACCEPT
        plugin.process.terminate()
        assert plugin.process.wait(PATIENCE) == 0


@pytest.mark.parametrize("words", [["--past", "6"], ["--future", "x"], ["--next"], ["--what"],
                                   ["--next", "python3", "policy.py"]])
def test_bad_arguments_are_a_usage_error(words):
    done = subprocess.run([PLUGIN, *words], input="", capture_output=True, text=True)
    assert done.returncode == 2 and done.stderr and not done.stdout
