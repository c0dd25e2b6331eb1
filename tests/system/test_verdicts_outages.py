"""The built-in relay's own failures cost no player a game, and excuse none who lost it anyway."""
import contextlib
import shutil
import sqlite3
import time

from daemon import following
from faults import Faults
from feeding import LiveGame
from followed import ago, follow, mate, wait_until_live
from operating import held, output, stamp
from programs import wait_for
from sanki import FOOLS_MATE, Game
from scripted_relay import CLOCK, ScriptedRelay
from verdicts import (accused, complaint, finding, frozen, judged, rechecked, result, side_by_side,
                      stopped, wait_until)

DAY = 86400


@contextlib.contextmanager
def killed(daemon):
    daemon.kill()
    yield
    daemon.start()


@contextlib.contextmanager
def locked(daemon):
    with contextlib.closing(sqlite3.connect(daemon.database, timeout=60)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


class Shifted(Game):
    """Stamped by a clock that is `shift` seconds ahead."""
    shift = 0

    def now(self):
        return stamp() + self.shift


def black_to_move(daemon, seconds):
    game = LiveGame(daemon.url, time_control=[(str(seconds),)])
    game.flag = game.ply("e2e4", at=game.session["created_at"])["created_at"] + seconds + 1
    daemon.publish(*game.events)
    return game


def claim_time(daemon, game):
    wait_until(game.flag - 3)
    daemon.publish(claim := game.conclude("timeout", "first"))
    return claim


@side_by_side(stopped, killed, frozen, locked)
def test_nobody_loses_on_time_while_the_relay_is_out(sankid, outage):
    daemon = sankid()
    short, long = black_to_move(daemon, 8), LiveGame(daemon.url)
    long.play(FOOLS_MATE[:3])
    daemon.publish(*long.events)
    with outage(daemon):
        wait_until(short.flag)
    wait_for(lambda: daemon.status()["healthy"])
    claim = claim_time(daemon, short)
    daemon.publish(long.ply(FOOLS_MATE[3]), mate := long.conclude("checkmate", "second"),
                   lie := long.conclude("checkmate", "first"))

    judgement = judged(daemon, claim)
    assert (judgement["state"], judgement["reason"]) == ("unverifiable", "relay_outage")
    assert result(daemon, short) is None
    assert "out of service" in (told := output(daemon, "explain", claim["id"])) and " UTC" in told
    assert finding(daemon, mate) == ("canonical", False)
    assert finding(daemon, lie) == ("wrong_verdict", True) and accused(daemon) == {lie["id"]}


@side_by_side(stopped, frozen)
def test_a_validator_that_follows_the_club_knows_its_outages(sankid, outage):
    club = sankid()
    follower = follow(sankid, club)
    game = black_to_move(club, 8)
    with outage(club):
        wait_until(game.flag)
    wait_for(lambda: club.status()["healthy"])
    claim = claim_time(club, game)
    for daemon in (club, follower, sankid(following(club.url))):
        assert judged(daemon, claim)["reason"] == "relay_outage" and result(daemon, game) is None


def test_who_plays_on_after_an_outage_felled_his_flag_is_not_accused(sankid):
    daemon = sankid()
    game = black_to_move(daemon, 8)
    with stopped(daemon):
        wait_until(game.flag)
    wait_for(lambda: daemon.status()["healthy"])
    daemon.publish(*game.play(["e7e5", "f1c4", "b8c6", "d1h5", "g8f6", "h5f7"]),
                   claim := game.conclude("checkmate", "first"))
    assert finding(daemon, claim) == ("wrong_verdict", False)


def test_a_claim_is_not_judged_on_what_a_relay_pruned_while_we_were_away(sankid):
    with ScriptedRelay() as relay:
        daemon = follow(sankid, relay)
        game = Game(relay.url, at=ago(-1), time_control=[("8",)])
        early = game.conclude("timeout", "second", at=game.clock + 9)
        other = mate(relay.url, at=ago(-1))
        relay.add(*game.events, *other.events)
        wait_for(lambda: early["id"] in held(daemon))
        with stopped(daemon):
            # White moved in time and won, and then the whole game was pruned.
            wait_until(game.clock + 1)
            relay.remove(early)
        assert finding(daemon, early) == ("unwatched", False) and result(daemon, game) is None


def flagged(relay, at):
    """Black has 30 s, and his turn begins a second after `at`."""
    game = Game(relay.url, at=at, time_control=[("30",)])
    game.ply("e2e4")
    game.claim = game.conclude("timeout", "first", at=at + 40)
    relay.add(*game.events)
    return game


def stating(outages, until=2**32):
    return {**CLOCK, "sankid": {**CLOCK["sankid"], "outages_until": until, "outages": outages}}


def test_a_win_on_time_waits_until_the_relay_has_stated_its_outages(sankid):
    start = ago(900)
    with ScriptedRelay(nip11=stating([], start)) as relay:
        robbed, spared = flagged(relay, start), flagged(relay, start + 100)
        daemon = follow(sankid, relay)
        assert "out of date" in complaint(daemon)
        relay.nip11 = 502
        reads = relay.nip11_reads
        daemon.restart()
        wait_for(lambda: relay.nip11_reads > reads + 2)
        assert {daemon.judgement(game.claim)["state"] for game in (robbed, spared)} == {"pending"}

        relay.nip11 = stating([[start + 102, start + 103], [start + 20, start + 30]])
        daemon.ask("reload")
        assert judged(daemon, robbed.claim)["reason"] == "relay_outage"
        assert judged(daemon, spared.claim)["reason"] == "canonical"


def test_a_cached_document_from_before_a_restore_does_not_bring_the_past_back(sankid):
    start = ago(900)
    old, restored = stating([]), stating([])
    restored["sankid"]["clock_since"] = start + 10
    with ScriptedRelay(nip11=restored) as relay:
        robbed, later = flagged(relay, start), flagged(relay, start + 100)
        daemon = follow(sankid, relay)
        assert [judged(daemon, game.claim)["reason"] for game in (robbed, later)] == [
            "loose_relay", "canonical"]
        relay.nip11 = old
        rechecked(wait_until_live(daemon.restart()))
        assert judged(daemon, robbed.claim)["reason"] == "loose_relay"


def test_the_time_before_a_full_list_of_outages_may_have_been_one(sankid):
    start = ago(9000)
    outages = [[start + 30 * i, start + 30 * i + 1] for i in range(100, 0, -1)]
    with ScriptedRelay(nip11=stating(outages)) as relay:
        before, after = flagged(relay, start - 100), flagged(relay, start + 4000)
        relay.add(*(mated := mate(relay.url, at=start - 100)).events)
        daemon = follow(sankid, relay)
        assert [judged(daemon, game.claim)["reason"] for game in (before, after, mated)] == [
            "relay_outage", "canonical", "canonical"]


def test_a_quick_restart_excuses_nobody_who_had_time_to_spare(sankid):
    daemon = sankid()
    game = black_to_move(daemon, 24)
    wait_until(game.session["created_at"] + 1)
    daemon.restart()
    assert judged(daemon, claim_time(daemon, game))["reason"] == "canonical"
    assert result(daemon, game) == ("timeout", "first")


def test_a_clock_that_is_put_forward_flags_nobody(sankid, tmp_path):
    faults = Faults(tmp_path)
    daemon = sankid(environment=faults.environment)
    game = Shifted(daemon.url)
    game.ply("e2e4")
    daemon.publish(*game.events)
    game.shift = 600
    with faults.injecting(clock_offset=600):
        daemon.restart()  # or it would take minutes to believe the step
        daemon.publish(claim := game.conclude("timeout", "first"))
        assert finding(daemon, claim) == ("relay_outage", False)
        assert result(daemon, game) is None


@side_by_side("while it ran", "while it was stopped")
def test_an_old_copy_of_the_database_gives_the_mated_player_no_win(sankid, copied):
    daemon = sankid()
    (copy := daemon.directory / "copy").mkdir()
    game = LiveGame(daemon.url, time_control=[("8",)])
    game.play(FOOLS_MATE[:3])
    daemon.publish(*game.events)
    with stopped(daemon) if "stopped" in copied else frozen(daemon):
        for file in daemon.state.glob("sankid.db*"):
            shutil.copy(file, copy)
    daemon.publish(game.ply(FOOLS_MATE[3]), mate := game.conclude("checkmate", "second"))
    daemon.wait_for_reason(mate, "canonical")

    with stopped(daemon):
        for file in daemon.state.glob("sankid.db*"):
            file.unlink()
        for file in copy.iterdir():
            shutil.copy(file, daemon.state)
    wait_until(mate["created_at"] + 6)
    daemon.publish(theft := game.conclude("timeout", "first"),
                   again := game.conclude("checkmate", "second"))
    assert finding(daemon, theft) == finding(daemon, again) == ("unwatched", False)
    assert result(daemon, game) is None and accused(daemon) == set()

    later = LiveGame(daemon.url)
    later.play(FOOLS_MATE)
    mate = later.conclude("checkmate", "second")
    daemon.publish(*later.events)
    assert judged(daemon, mate)["reason"] == "canonical"


def test_a_challenge_is_kept_to_its_deadline_and_no_game_starts_without_one(sankid, tmp_path):
    faults = Faults(tmp_path)
    daemon = sankid(environment=faults.environment)
    game, lapsed = Shifted(daemon.url, good_for=30 * DAY), Shifted(daemon.url)
    daemon.publish(game.founding, lapsed.founding)
    daemon.stop()
    game.shift = lapsed.shift = 8 * DAY
    with faults.injecting(clock_offset=8 * DAY):
        daemon.start()
        wait_for(lambda: lapsed.founding["id"] not in held(daemon))
        with daemon.client() as client:
            accepted, why = client.offer(lapsed.accept())
            assert not accepted and "founding" in why
        game.id = (session := game.accept())["id"]
        daemon.publish(session, *game.play(FOOLS_MATE),
                       mate := game.conclude("checkmate", "second"))
        assert judged(daemon, mate)["reason"] == "canonical"
        assert mate["created_at"] > time.time() + 7 * DAY
