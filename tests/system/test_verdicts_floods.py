"""A second that a player fills, and the relay can't list, holds back only what it could change."""
import pytest

from followed import ago, follow, lie, mate, wait_until_held, wait_until_live, without
from operating import events_of
from programs import wait_for
from sanki import FOOLS_MATE, Game
from scripted_relay import WINDOW, ScriptedRelay
from verdicts import ever_accused, finding, judged, result, stopped, wait_until

CAP = 20


def flood(game, seat, at):
    for i in range(CAP + 10):
        game.ply(f"no move {i}", slot=200 + seat, at=at)


def test_a_flood_after_the_game_had_ended_changes_nothing(sankid):
    with ScriptedRelay(cap=CAP) as relay:
        mated = Game(relay.url, at=ago(600))
        flagged = Game(relay.url, at=ago(600), time_control=[("10",)])
        end = mated.play(FOOLS_MATE)[-1]["created_at"]
        flood(mated, 0, end + 1)
        boast = mated.conclude("checkmate", "first", at=end + 1)
        flag = flagged.ply("e2e4")["created_at"] + 11
        flood(flagged, 1, flag + 1)
        claims = [mated.conclude("checkmate", "second", at=end + 2),
                  flagged.conclude("timeout", "first", at=flag + 2)]
        relay.add(*events_of(mated, flagged))
        daemon = follow(sankid, relay)
        assert [judged(daemon, claim)["reason"] for claim in claims] == ["canonical"] * 2
        assert finding(daemon, boast) == ("wrong_verdict", False)


def test_a_move_that_a_flood_hides_is_not_taken_for_a_fallen_flag(sankid):
    with ScriptedRelay(cap=CAP) as relay:
        game = Game(relay.url, at=ago(600), time_control=[("10",)])
        last_second = game.ply("e2e4")["created_at"] + 10
        game.ply("e7e5", at=last_second)
        flood(game, 1, last_second)
        theft = game.conclude("timeout", "first", at=last_second + 2)
        relay.add(*game.events)
        daemon = follow(sankid, relay)
        wait_for(lambda: "more events in one second" in daemon.log())
        # A notice needs a query of its own, so by now the flooded game has had its answer.
        relay.add(*(other := lie(relay.url, at=ago(-1))).events)
        assert finding(daemon, other.claim) == ("wrong_verdict", True)
        assert "a player filled" in daemon.wait_for_reason(theft, "incomplete")["message"]
        assert result(daemon, game) is None


@pytest.mark.parametrize("deletes", [False, True])
def test_what_a_flood_hides_has_not_vanished_unless_it_was_deleted(sankid, deletes):
    with ScriptedRelay(cap=CAP, nip11=WINDOW) as relay:
        relay.add(*mate(relay.url).events)
        daemon = follow(sankid, relay)
        game = mate(relay.url, at=ago(-4))
        flood(game, 1, game.mating["created_at"])
        relay.add(*(played := without(game.events, game.claim)))
        wait_until_held(daemon, played)
        if deletes:
            relay.remove(game.mating)
        relay.add(claim := game.conclude("checkmate", "second", at=max(game.clock, ago(-1))))
        assert judged(daemon, claim)["reason"] == ("unwatched" if deletes else "canonical")


def test_a_flood_that_came_long_before_its_date_was_not_watched(sankid):
    with ScriptedRelay(cap=CAP) as relay:
        daemon = follow(sankid, relay)
        game = Game(relay.url, at=ago(-1), time_control=[("14",)])
        last_second = game.ply("e2e4")["created_at"] + 14
        relay.add(*(begun := list(game.events)))
        wait_until_held(daemon, begun)
        with stopped(daemon):
            game.ply("e7e5", at=last_second)
            flood(game, 1, last_second)
            relay.add(*without(game.events, *begun))
        wait_until(last_second + 7)
        relay.add(theft := game.conclude("timeout", "first", at=ago(-1)))
        relay.add(*(other := lie(relay.url, at=ago(-4))).events)
        assert finding(daemon, other.claim) == ("wrong_verdict", True)
        assert daemon.judgement(theft)["reason"] == "incomplete"


def test_a_flood_that_we_watched_needs_no_list_after_a_restart(sankid):
    with ScriptedRelay(cap=CAP) as relay:
        relay.add(*mate(relay.url).events)
        daemon = follow(sankid, relay)
        wait_until(ago(-3))  # the watch must be older than the game
        game = mate(relay.url, at=ago(-4))
        flood(game, 0, flooded := game.mating["created_at"] - 1)
        relay.add(*(played := without(game.events, game.claim)))
        wait_until_held(daemon, played)
        wait_until(flooded + 6)
        # Its query shows the validator that it was still being pushed everything.
        relay.add(*(other := lie(relay.url, at=ago(-1))).events)
        judged(daemon, other.claim)

        wait_until_live(daemon.restart())
        relay.add(claim := game.conclude("checkmate", "second", at=ago(-1)))
        assert judged(daemon, claim)["reason"] == "canonical"
        assert claim["id"] not in ever_accused(relay)
