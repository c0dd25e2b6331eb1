"""Final is final: what a verdict outlasts, what late events do, and how an operator reopens one."""
import json

import pytest

from daemon import following
from feeding import mate as play_live
from followed import (ago, follow, lie, mate, wait_until_held, wait_until_live, without)
from operating import dead_relay, events_of, load, mated, output
from programs import dump_of, wait_for
from sanki import FOOLS_MATE, Game
from scripted_relay import CLOCK, STOCK, WINDOW, ScriptedRelay
from signing import Key
from verdicts import (accused, complaint, ever_accused, finding, judged, mate_and_forgery,
                      published, rechecked, result, wait_for_result)

TIMESTAMPER = Key("timestamper")


def test_no_change_to_a_relay_or_its_settings_withdraws_a_verdict(sankid):
    with ScriptedRelay() as relay, dead_relay() as gone:
        games = [make(relay.url, at=ago(600), timestamper=timestamper)
                 for make in (mate, lie) for timestamper in (None, TIMESTAMPER)]
        relay.add(*events_of(*games))
        usual = {"timestamper": TIMESTAMPER.pubkey}
        daemon = follow(sankid, relay, **usual)
        daemon.wait_for_counts(valid=2, invalid=2)
        before = published(daemon), [finding(daemon, game.claim) for game in games]

        for number, (nip11, config) in enumerate([
            (404, following(relay.url, **usual)),
            (WINDOW, following(relay.url, **usual)),
            (STOCK, following(relay.url, **usual)),
            (CLOCK, following(relay.url, **usual, trusted_since="2100-01-01")),
            (CLOCK, following(relay.url, **usual, past_tolerance=5)),
            (CLOCK, following(relay.url)),
            (CLOCK, following(relay.url, "renamed", **usual, public_url="wss://typo.example.org")),
            (CLOCK, {**following(relay.url, **usual), "judgement": {"settle": 60, "grace": 600}}),
            (CLOCK, following(gone)),
            (CLOCK, {}),
            (CLOCK, following(relay.url, **usual)),
        ]):
            relay.nip11, reads = nip11, relay.nip11_reads
            daemon.configure(config)
            daemon.restart()
            if relay.url in str(config):
                wait_for(lambda: relay.nip11_reads > reads)
            if nip11 in (WINDOW, STOCK):
                wait_until_live(daemon)
            intrusions = [game.conclude("timeout", "first", by=Key(), attest=False)
                          for game in games]
            assert daemon.ctl("import", "-", input=dump_of(intrusions)).returncode == 0
            rechecked(daemon)
            assert (published(daemon), [finding(daemon, game.claim) for game in games]) == before, (
                number)


def test_one_failed_read_of_nip11_costs_no_running_game(sankid):
    with ScriptedRelay(nip11=WINDOW) as relay:
        daemon = follow(sankid, relay, keeps_evidence=True)
        game = Game(relay.url, at=ago(-1))
        relay.add(*game.events)
        relay.nip11, reads = 404, relay.nip11_reads
        relay.drop_clients()
        wait_for(lambda: relay.nip11_reads > reads and relay.clients)
        rechecked(daemon)
        relay.nip11 = WINDOW
        game.clock = ago(-1)
        relay.add(*game.play(FOOLS_MATE), claim := game.conclude("checkmate", "second"))
        assert judged(daemon, claim)["reason"] == "canonical"


def test_a_club_keeps_its_results_through_a_mistyped_public_url(sankid):
    daemon = sankid()
    game, _, false = play_live(daemon, lie=True)
    daemon.wait_for_counts(valid=1, invalid=1)
    daemon.configure({"feed": {"public_url": "wss://typo.example.org"}})
    daemon.restart()
    other = mated("wss://typo.example.org", at=ago(-1))
    daemon.publish(*other.events)
    judged(daemon, other.conclusion)
    before = published(daemon)
    daemon.configure({})
    rechecked(daemon.restart())
    assert published(daemon) == before
    assert result(daemon, game) == ("checkmate", "second") and accused(daemon) == {false["id"]}


def test_a_clock_is_trusted_from_when_we_saw_it_unless_the_operator_knows_better(sankid):
    with ScriptedRelay(nip11=WINDOW) as relay:
        old, false = mate(relay.url, at=ago(600)), lie(relay.url, at=ago(600))
        relay.add(*events_of(old, false))
        daemon = follow(sankid, relay, keeps_evidence=True)
        relay.add(*(new := mate(relay.url, at=ago(-1))).events)
        assert finding(daemon, old.claim) == finding(daemon, false.claim) == ("loose_relay", False)
        assert judged(daemon, new.claim)["reason"] == "canonical"

        daemon.configure(following(relay.url, keeps_evidence=True, trusted_since="2020-01-01"))
        daemon.ask("reload")
        daemon.wait_for_counts(valid=2, invalid=1)


@pytest.mark.parametrize("age, pushed, stands", [(600, True, True), (60, True, False),
                                                 (600, False, False)])
def test_a_move_dated_inside_a_closed_record_never_turns_the_result_round(sankid, age, pushed,
                                                                          stands):
    with ScriptedRelay() as relay:
        game, other = mate_and_forgery(relay.url, ago(age)), mate(relay.url, at=ago(age))
        relay.add(*game.honest, *other.events)
        daemon = follow(sankid, relay)
        daemon.wait_for_counts(valid=2)
        assert daemon.status()["healthy"]
        relay.add(*game.forgery, push=pushed)
        relay.add(theft := game.conclude("timeout", "first", at=ago(-1)))

        assert judged(daemon, theft)["state"] != "valid"
        assert "late" in complaint(daemon)
        for _ in range(2):
            assert daemon.judgement(game.claim)["state"] == ("valid" if stands else "unverifiable")
            wait_for_result(daemon, game, ("checkmate", "second") if stands else None)
            assert result(daemon, other) == ("checkmate", "second")
            rechecked(daemon.restart())
        assert game.claim["id"] not in ever_accused(relay)
        assert stands or " UTC" in output(daemon, "explain", game.claim["id"])


def test_a_late_event_that_changes_nothing_withdraws_nothing(sankid):
    with ScriptedRelay() as relay:
        game = mate(relay.url, at=ago(60))
        relay.add(*game.events)
        daemon = follow(sankid, relay)
        daemon.wait_for_reason(game.claim, "canonical")
        before = published(daemon)
        relay.add(game.ply("a2a3", slot=4, at=game.claim["created_at"]))
        wait_until_held(daemon, game.events)
        assert published(rechecked(daemon)) == before


@pytest.mark.parametrize("late", ["rival session", "resignation"])
def test_nor_does_a_late_session_or_conclusion_turn_it_round(sankid, late):
    with ScriptedRelay() as relay:
        game = mate(relay.url, at=ago(60))
        relay.add(*game.events)
        daemon = follow(sankid, relay)
        daemon.wait_for_reason(game.claim, "canonical")
        began = game.session["created_at"]
        relay.add(game.accept(at=began - 1) if late == "rival session" else
                  game.conclude("resignation", "first", by="second", at=began + 1))
        wait_until_held(daemon, game.events)
        assert finding(rechecked(daemon), game.claim) == ("loose_relay", False)
        wait_for_result(daemon, game, None)


def test_a_notice_is_retracted_when_a_late_move_may_clear_its_signer(sankid):
    with ScriptedRelay() as relay:
        game = mate(relay.url, at=ago(60))
        relay.add(*without(game.events, game.mating))
        daemon = follow(sankid, relay)
        assert finding(daemon, game.claim) == ("wrong_verdict", True)
        relay.add(game.mating)
        wait_for(lambda: accused(daemon) == set())
        assert judged(daemon, game.claim)["state"] == "unverifiable"
        assert result(daemon, game) is None


class Mispaired(Game):
    """One Open Challenge asked for another time control than the Pairing gives."""

    def _add(self, key, kind, tags, *arguments, **options):
        if kind == 3418 and not self.events:
            tags = [["time_control", "1"] if tag[0] == "time_control" else tag for tag in tags]
        return super()._add(key, kind, tags, *arguments, **options)


def test_a_late_open_challenge_voids_no_game_that_both_played(sankid):
    with ScriptedRelay() as relay:
        game = Mispaired(relay.url, at=ago(60), matchmaker=Key())
        game.play(FOOLS_MATE)
        claim = game.conclude("checkmate", "second")
        relay.add(*game.events[1:])
        daemon = follow(sankid, relay)
        daemon.wait_for_reason(claim, "canonical")
        before = published(daemon)
        relay.add(game.events[0])
        wait_until_held(daemon, game.events)
        assert published(rechecked(daemon)) == before and daemon.status()["healthy"]
        assert daemon.judgement(claim)["reason"] == "canonical"


def test_a_late_attestation_does_turn_a_result_round(sankid):
    game = Game(at=ago(900), timestamper=TIMESTAMPER)
    game.play(FOOLS_MATE[:3])
    mating = game.ply(FOOLS_MATE[3], attest=False)
    claim = game.conclude("checkmate", "second")
    on_time = game.conclude("timeout", "first", at=ago(60))
    with ScriptedRelay(game.events) as relay:
        daemon = follow(sankid, relay, timestamper=TIMESTAMPER.pubkey)
        daemon.wait_for_reason(on_time, "canonical")
        relay.add(game.attest(mating))
        daemon.wait_for_reason(claim, "canonical")
        wait_for_result(daemon, game, ("checkmate", "second"))
        assert daemon.status()["healthy"] and claim["id"] not in ever_accused(relay)


def test_the_operator_reopens_a_record_by_importing_what_it_lacked(sankid):
    daemon = sankid()
    game = mate(daemon.url, at=ago(900))
    on_time = game.conclude("timeout", "first", at=ago(60))
    load(daemon, without(game.events, game.mating))
    daemon.wait_for_reason(on_time, "canonical")
    assert accused(daemon) == {game.claim["id"]}
    daemon.ctl("import", "-", input=dump_of([game.mating]))
    assert result(rechecked(daemon), game) == ("timeout", "first")

    load(daemon, [game.mating])
    daemon.wait_for_reason(game.claim, "canonical")
    wait_for_result(daemon, game, ("checkmate", "second"))
    assert game.claim["id"] not in accused(daemon)


def test_distrust_says_what_it_would_withdraw_and_can_be_undone(sankid):
    with ScriptedRelay() as relay:
        earlier, won, false, later = games = [
            make(relay.url, at=ago(age)) for make, age in
            ((mate, 9000), (mate, 6000), (lie, 6000), (mate, 3000))]
        relay.add(*events_of(*games))
        daemon = follow(sankid, relay)
        daemon.wait_for_counts(valid=3, invalid=1)
        before = published(daemon)
        words = ["distrust", relay.url, "--from", ago(7000), "--until", ago(5000)]

        told = output(daemon, *words)
        assert all(part in told for part in ("1 result and 1 notice", won.id, "--yes", " UTC"))
        assert json.loads(output(daemon, "--json", *words))["changed"] is False
        assert published(rechecked(daemon)) == before

        undo = output(daemon, *words, "--yes").split("sankictl ")[-1].split()
        for _ in range(2):
            assert finding(daemon, won.claim) == finding(daemon, false.claim) == (
                "loose_relay", False)
            wait_for_result(daemon, won, None)
            assert accused(daemon) == set()
            assert result(daemon, earlier) == result(daemon, later) == ("checkmate", "second")
            rechecked(wait_until_live(daemon.restart()))
        assert "distrust" in output(daemon, "explain", won.id)

        assert "already" in output(daemon, "distrust", "main", *words[2:], "--yes")
        assert f"from {undo[3]} until {undo[5]}" in output(daemon, "relays")
        output(daemon, *undo)
        assert "distrusted" not in output(daemon, "relays")
        daemon.wait_for_counts(valid=3, invalid=1)
        wait_for_result(daemon, won, ("checkmate", "second"))
        assert accused(daemon) == {false.claim["id"]}


def test_distrust_wants_a_known_relay_and_a_span(sankid):
    daemon = sankid()
    for words, status, why in [
        ([daemon.url], 2, "--from"),
        ([daemon.url, "--from", "1h"], 2, "--until"),
        ([daemon.url, "--from", "1h", "--until", "2h", "--yes"], 1, "before"),
        (["wss://typo.example.org", "--from", "2h", "--until", "now"], 1, "not a relay that we"),
    ]:
        done = daemon.ctl("distrust", *words)
        assert done.returncode == status and why in done.stderr
