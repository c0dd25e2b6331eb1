"""The plugin's receipts time a relay's games, with nothing vouched for.

The optional strfry suite runs these against a real strfry too.
"""
import json
import os
import pathlib
import shlex
import signal
import sys
import time

import pytest

from client import Client
from daemon import following
from followed import state_of
from guarded_relay import GuardedRelay
from programs import wait_for
from sanki import FOOLS_MATE, Game
from scripted_relay import ScriptedRelay
from signing import Key
from strfry_plugin import ACCEPT, PLUGIN, RELAY, Plugin, deletion, refused

BLITZ = (("3",),)
# A note may name a file, which this makes and then waits to see removed.
SLOW_ON_NOTES = """import json, os, sys, time
for line in sys.stdin:
    event = json.loads(line)["event"]
    if event["content"].startswith("/"):
        open(event["content"], "w").close()
        while os.path.exists(event["content"]):
            time.sleep(0.01)
    elif event["kind"] == 1:
        time.sleep(0.6)
    print(json.dumps({"id": event["id"], "action": "accept"}), flush=True)
"""


@pytest.fixture
def relay():
    with GuardedRelay() as guarded:
        yield guarded


class Site:
    def __init__(self, sankid, relay, options="", others=None, **settings):
        self.relay = relay
        # With this settle, a verdict that waited for it would not come in time.
        self.daemon = sankid({**following(relay.url, public_url=RELAY, **settings),
                              "judgement": {"settle": 600}, **(others or {})})
        self.command = f"{PLUGIN} --socket {self.daemon.state}/plugin.sock {options}"
        relay.guard(self.command)

    def send(self, make):
        """Signs and sends an event until it is taken, as a player would."""
        with Client(self.relay.url) as client:
            return wait_for(lambda: client.offer(event := make())[0] and event)

    def begin(self, moves=(), **options):
        def found():
            games.append(Game(RELAY, **options))
            with Client(self.relay.url) as client:
                return all(client.offer(event)[0] for event in games[-1].events)
        games = []
        wait_for(found)
        self.play(games[-1], moves)
        return games[-1]

    def play(self, game, moves, slot=0):
        return [self.send(lambda: game.ply(move, slot=slot + i)) for i, move in enumerate(moves)]

    def conclude(self, game, *claim):
        return self.send(lambda: game.conclude(*claim))

    def mate(self):
        game = self.begin(FOOLS_MATE)
        return game, self.conclude(game, "checkmate", "second")

    def judged(self):
        """Returns once a game has been judged, which shows that the plugin is known."""
        self.daemon.wait_for_reason(self.mate()[1], "canonical")
        return self

    def plugin_process(self):
        wanted = f"{self.daemon.state}/plugin.sock".encode()
        for process in pathlib.Path("/proc").glob("[0-9]*"):
            try:
                words = (process / "cmdline").read_bytes().split(b"\0")
            except OSError:
                continue
            if words[0] == str(PLUGIN).encode() and wanted in words:
                return int(process.name)
        return None

    def problems(self):
        return " ".join(self.daemon.status()["problems"])


def pass_second(second):
    wait_for(lambda: time.time() > second + 1)


@pytest.mark.parametrize("settings", [{}, {"past_tolerance": 5, "keeps_evidence": True,
                                           "trusted_since": "2099-01-01"}], ids=["bare", "vouched"])
def test_url_and_public_url_are_enough_and_receipts_override_the_rest(sankid, relay, settings):
    site = Site(sankid, relay, **settings).judged()
    lie = site.conclude(site.begin(FOOLS_MATE[:2]), "checkmate", "first")
    assert site.daemon.wait_for_reason(lie, "wrong_verdict")["at_fault"]
    state = state_of(site.daemon)
    assert state["clock"] and state["keeps_evidence"] and state["tolerance"] == 1
    assert state["plugin"]["past"] == 1 and state["plugin"]["future"] == 5
    assert state["plugin"]["version"] == site.daemon.status()["version"]
    assert site.problems() == ""


def test_only_the_plugins_own_relay_becomes_a_clock(sankid, relay):
    with ScriptedRelay(nip11=None) as mirror:
        site = Site(sankid, relay, others=following(mirror.url, name="mirror")).judged()
        assert [each["clock"] for each in site.daemon.status()["relays"]] == [True, False]
        mirror.stop()
        wait_for(lambda: state_of(site.daemon, 1)["state"] != "live")
        site.send(lambda: deletion("ab" * 32, at=None))


def test_a_relay_gets_no_probe_while_no_plugin_runs(sankid):
    with ScriptedRelay() as plain:
        daemon = sankid(following(plain.url))
        plain.wait_until_followed()
        game = Game(plain.url)
        game.play(FOOLS_MATE)
        claim = game.conclude("checkmate", "second")
        plain.add(*game.events)
        daemon.wait_for_reason(claim, "canonical")
        assert plain.written() == []


@pytest.mark.parametrize("known", [True, False])
def test_games_played_while_the_daemon_is_away_are_judged(sankid, relay, known):
    site = Site(sankid, relay)
    if known:
        site.judged()
    site.daemon.kill()
    mate = site.mate()[1]
    flagged = site.begin(["e2e4"], time_control=BLITZ)
    # No game that may be older than the plugin gets a notice, and one may be stamped 5 s ahead.
    pass_second(time.time() + 6)
    timeout = site.conclude(flagged, "timeout", "first")
    lie = site.conclude(site.begin(FOOLS_MATE[:2]), "checkmate", "first")
    site.daemon.start()
    site.daemon.wait_for_reason(mate, "canonical")
    site.daemon.wait_for_reason(timeout, "canonical")
    assert site.daemon.wait_for_reason(lie, "wrong_verdict")["at_fault"]


@pytest.mark.parametrize("victim", ["relay", "plugin", "daemon", "plugin, with the daemon away"])
def test_a_game_is_judged_across_a_kill(sankid, relay, victim):
    site = Site(sankid, relay).judged()
    game = site.begin(FOOLS_MATE[:2])
    if "daemon" in victim:
        site.daemon.kill()
    if victim == "relay":
        relay.kill()
        relay.revive()
    elif "plugin" in victim:
        os.kill(site.plugin_process(), signal.SIGKILL)
    site.play(game, FOOLS_MATE[2:], slot=2)
    claim = site.conclude(game, "checkmate", "second")
    if "daemon" in victim:
        site.daemon.start()
    site.daemon.wait_for_reason(claim, "canonical")


def test_nobody_loses_on_time_while_the_relay_is_down(sankid, relay):
    site = Site(sankid, relay).judged()
    game = site.begin(["e2e4"], time_control=BLITZ)
    relay.kill()
    pass_second(time.time() + 4)
    relay.revive()
    site.daemon.wait_for_reason(site.conclude(game, "timeout", "first"), "relay_outage")


def test_nobody_loses_on_time_while_the_relay_is_frozen(sankid, relay):
    site = Site(sankid, relay).judged()
    game = site.begin(["e2e4"], time_control=BLITZ)
    relay.freeze(True)
    try:
        pass_second(time.time() + 4)
    finally:
        relay.freeze(False)
    site.daemon.wait_for_reason(site.conclude(game, "timeout", "first"), "relay_outage")


def test_without_the_plugin_nothing_is_judged_and_health_says_why(sankid, relay):
    site = Site(sankid, relay).judged()
    game = site.begin(FOOLS_MATE[:3])
    relay.guard(None)
    with Client(relay.url) as client:
        wait_for(lambda: client.offer(Game(RELAY, at=int(time.time()) - 900).founding)[0])
    site.send(lambda: game.ply("g2g3", slot=2, at=game.session["created_at"]))
    site.play(game, FOOLS_MATE[3:], slot=3)
    site.daemon.wait_for_reason(site.conclude(game, "checkmate", "second"), "loose_relay")
    assert "no receipt" in site.problems() and "strfry.conf" in site.problems()
    assert len(site.daemon.results()) == 1 and site.daemon.notices() == []
    relay.guard(site.command)
    with Client(relay.url) as client:
        wait_for(lambda: not client.offer(Game(RELAY, at=int(time.time()) - 900).founding)[0])
    site.judged()


def test_a_move_that_came_and_went_without_the_plugin_accuses_nobody(sankid, relay):
    site = Site(sankid, relay).judged()
    game = site.begin(FOOLS_MATE[:2])
    site.daemon.stop()
    relay.guard(None)
    with Client(relay.url) as client:
        wait_for(lambda: client.offer(Game(RELAY, at=int(time.time()) - 900).founding)[0])
    [move] = site.play(game, FOOLS_MATE[2:3], slot=2)
    site.send(lambda: deletion(move["id"], by=game.players["first"], at=None))
    relay.guard(site.command)
    with Client(relay.url) as client:
        wait_for(lambda: not client.offer(Game(RELAY, at=int(time.time()) - 900).founding)[0])
    site.play(game, FOOLS_MATE[3:], slot=3)
    claim = site.conclude(game, "checkmate", "second")
    site.daemon.start()
    site.daemon.wait_for_reason(claim, "unwatched")


def test_a_removal_that_got_past_the_plugin_accuses_nobody_and_vetoes_nothing(sankid, relay):
    site = Site(sankid, relay).judged()
    pass_second(state_of(site.daemon)["clock_since"] + 11)
    robbed, won = site.begin(FOOLS_MATE[:2]), site.begin(FOOLS_MATE)
    site.daemon.stop()
    for game, [move] in ((robbed, site.play(robbed, FOOLS_MATE[2:3], slot=2)),
                         (won, site.play(won, ["a2a3"], slot=4))):
        relay.remove(move)
    site.play(robbed, FOOLS_MATE[3:], slot=3)
    claims = [site.conclude(game, "checkmate", "second") for game in (robbed, won)]
    site.daemon.start()
    assert not site.daemon.wait_for_reason(claims[0], "unwatched")["at_fault"]
    site.daemon.wait_for_reason(claims[1], "canonical")


@pytest.mark.parametrize("closed", [False, True])
def test_an_imported_move_never_makes_or_reverses_a_verdict(sankid, relay, closed):
    site = Site(sankid, relay).judged()
    # For some seconds after the plugin's start, an event may be from before it and stamped ahead.
    pass_second(state_of(site.daemon)["clock_since"] + 5)
    game = site.begin(FOOLS_MATE[:2])
    backdated = game.ply("g2g3", slot=2)
    pass_second(backdated["created_at"])
    site.play(game, FOOLS_MATE[2:], slot=2)
    if not closed:
        relay.bring_in(backdated)
    claim = site.conclude(game, "checkmate", "second")
    if closed:
        site.daemon.wait_for_reason(claim, "canonical")
        relay.bring_in(backdated)
    wait_for(lambda: "strfry import" in site.problems())
    site.daemon.ctl("recheck")
    wait_for(lambda: site.daemon.status()["queues"]["agenda"] == 0)
    site.daemon.wait_for_reason(claim, "canonical" if closed else "loose_relay")


@pytest.mark.parametrize("notes", [10, pytest.param(35, marks=pytest.mark.skipif(
    "STRFRY" not in os.environ, reason="takes 21 s: see the optional strfry suite"))])
def test_a_stalled_writer_makes_no_false_timeout(sankid, relay, notes, tmp_path):
    (tmp_path / "slow.py").write_text(SLOW_ON_NOTES)
    site = Site(sankid, relay, "--next " + shlex.quote(f"{sys.executable} {tmp_path}/slow.py"))
    site.judged()
    game = site.begin(["e2e4"], time_control=(("5",),))
    began = game.events[-1]["created_at"]
    pass_second(began)
    # The claim is stamped ahead and stored at once. The move is in a batch with the slow notes.
    claim = site.send(lambda: game.conclude("timeout", "first", at=began + 6))
    author, gate = Key(), tmp_path / "gate"
    burst = [author.sign(1, [], str(i)) for i in range(notes)]
    with Client(relay.url) as client:
        client.send("EVENT", author.sign(1, [], str(gate)))
        wait_for(gate.exists)
        for event in [move := game.ply("e7e5", slot=1, at=int(time.time()) + 1), *burst]:
            client.send("EVENT", event)
        client.query({"ids": [move["id"]]})  # by its answer, the writer has all those queued
        gate.unlink()
        assert client.receive(lambda message: message[:2] == ["OK", move["id"]])[2]
    assert not site.daemon.wait_for_reason(claim, "wrong_verdict")["at_fault"]
    assert len(site.daemon.results()) == 1
    assert state_of(site.daemon)["outage_seconds"] >= notes * 0.6 - 2


def test_an_event_that_sync_admits_is_awaited_while_it_runs(sankid, relay):
    site = Site(sankid, relay).judged()
    game = site.begin(FOOLS_MATE[:3])
    with Plugin(socket_path=site.daemon.state / "plugin.sock") as sync:
        now = int(time.time())
        forged = {**game.ply("a7a6", slot=3), "sig": "1" * 128}
        assert refused(sync.offer(forged, at=now, source="Sync"), "invalid:")
        site.judged()
        mating = game.ply("d8h4", slot=3)
        assert sync.offer(mating, at=mating["created_at"], source="Sync") == ACCEPT
        never_stored = Game(RELAY).session
        assert sync.offer(never_stored, at=never_stored["created_at"], source="Sync") == ACCEPT
        claim = site.conclude(game, "checkmate", "second")
        pass_second(claim["created_at"] + 3)
        assert site.daemon.judgement(claim)["reason"] == "incomplete"
        relay.bring_in(mating)
    site.daemon.wait_for_reason(claim, "canonical")
    assert site.problems() == ""


def test_a_plugin_that_cannot_write_admits_and_nothing_of_that_time_is_trusted(sankid, relay):
    site = Site(sankid, relay).judged()
    with open(site.daemon.state / "plugin.receipts", "r+b", buffering=0) as receipts:
        magic = receipts.read(1)
        os.pwrite(receipts.fileno(), b"?", 0)
        while os.pread(receipts.fileno(), 1, 0) == magic:
            os.pwrite(receipts.fileno(), b"?", 0)
        claim = site.mate()[1]
        os.pwrite(receipts.fileno(), magic, 0)
    wait_for(lambda: site.daemon.judgement(claim).get("state") == "unverifiable")
    site.judged()


def test_a_removed_file_of_receipts_is_made_again(sankid, relay):
    site = Site(sankid, relay).judged()
    (site.daemon.state / "plugin.receipts").unlink()
    site.mate()
    wait_for(lambda: "plugin.receipts was removed" in site.daemon.log())
    wait_for(lambda: (site.daemon.state / "plugin.receipts").stat().st_size > 56)
    pass_second(time.time() + 1)
    site.judged()


def test_the_nip11_document_to_serve_has_the_plugins_window(sankid, relay):
    site = Site(sankid, relay, "--past 2 --future 7").judged()
    document = json.loads(site.daemon.ctl("nip11").stdout)
    assert document["limitation"]["created_at_lower_limit"] == 2
    assert document["limitation"]["created_at_upper_limit"] == 7
    assert document["limitation"]["max_limit"] == 500 and 77 in document["supported_nips"]
