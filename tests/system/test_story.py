"""The story JSON, and what `sankictl explain` makes of it."""
import re
import time

import pytest

from feeding import get
from followed import follow
from operating import LONG_AGO, load, output
from sanki import FOOLS_MATE, Game
from scripted_relay import ScriptedRelay
from watching import Spectator


def story_of(daemon, game):
    load(daemon, game.events)
    return get(daemon, f"/story/{game.id}").json


@pytest.mark.parametrize("time_control, took, clocks", [
    ([["60", "2"]], [10, 10], [60, 52, 44]),
    ([["0", "30", "1"]], [30, 5], [30, 30, 30]),
    ([["60"], ["0", "30", "1"]], [20, 69], [90, 70, 30]),
    ([["60", "0", "2"], ["100"]], [20, 30], [60, 40, 100])])
def test_a_clock_is_the_time_that_the_next_move_may_take(sankid, time_control, took, clocks):
    """The kernel's verdict says whether a move at the deadline, or a second after, is in time."""
    daemon = sankid()
    for excess in 0, 1:
        game = Game(daemon.url, at=LONG_AGO, time_control=time_control)
        at = LONG_AGO
        for spent, moves in zip(took, (("a2a3", "a7a6"), ("b2b3", "b7b6"))):
            at += spent
            for move in moves:
                game.ply(move, at=at)
        story = story_of(daemon, game)
        positions = [story["start"], *(move["position"] for move in story["half_moves"][::2])]
        assert [position["clocks"]["first"] for position in positions] == clocks
        assert story["clock"] == story["game"]["clock"] == {
            "seat": "first", "step": 3, "since": at, "allowed": clocks[2],
            "deadline": at + clocks[2]}

        game.ply("c2c3", at=at + clocks[2] + excess)
        story = story_of(daemon, game)
        assert story["half_moves"][-1]["late"] == bool(excess) == bool(story["verdict"])
    assert story["clocks_at_cutoff"]["first"] == 0


def test_a_game_goes_on_past_a_false_claim(sankid):
    daemon = sankid()
    game = Game(daemon.url, at=int(time.time()) - 100)
    game.play(["e2e4", "e7e5", "g1f3"])
    claim = game.conclude("checkmate", winner="first")
    game.ply("b8c6")
    story = story_of(daemon, game)
    assert (len(story["half_moves"]), story["cutoff"], story["verdict"]) == (4, None, None)
    assert story["judgement"]["conclusion"] == claim["id"]
    assert len(get(daemon, f"/story/{claim['id']}").json["half_moves"]) == 3

    daemon.wait_for_reason(claim, "wrong_verdict")
    for name in game.id, claim["id"]:
        text = output(daemon, "explain", name)
        assert "at fault    yes" in text and "effect      none" in text
        assert "goes on: first must move by" in text
    left = re.search(r"clocks +first 0:0(\d):", output(daemon, "explain", game.id))
    assert int(left[1]) <= 3


def test_explain_says_when_a_flag_fell(sankid):
    daemon = sankid()
    late, silent = (Game(daemon.url, at=LONG_AGO, time_control=[["60"]]) for _ in range(2))
    for game in late, silent:
        game.play(FOOLS_MATE[:3])
    late.ply(FOOLS_MATE[3], at=LONG_AGO + 124)
    load(daemon, late.events + silent.events)
    fell = time.strftime("%FT%TZ", time.gmtime(LONG_AGO + 62))
    for game in late, silent:
        assert re.search(f"second had 0:00:59 for move 2, .* the flag fell at {fell}",
                         output(daemon, "explain", game.id))
    assert re.search("Qd8-h4#.* too late(.|\n)*too late, after 0:02:01",
                     output(daemon, "explain", late.id))
    assert "second ran out of time" in output(daemon, "explain", silent.id)


def test_a_deleted_ply_is_left_out_and_named(sankid):
    with ScriptedRelay(nip11={"limitation": {"created_at_lower_limit": 5}}) as relay:
        daemon = follow(sankid, relay)
        game = Game(relay.url, time_control=[["2"]])
        ply = game.ply("e2e4")
        # Another game's Ply shows that the relay does not simply hide them all.
        relay.add(*game.events, Game(relay.url).ply("d2d4"))
        with Spectator(daemon, game.id) as spectator:
            spectator.until_moves(game, 1)
            relay.remove(ply)
            relay.add(game.players["first"].sign(5, [["e", ply["id"]]]))
            spectator.until(game.id, lambda _: time.time() > ply["created_at"] + 4)
            claim = game.conclude("timeout", winner="second")
            relay.add(claim)
            story = spectator.until(game.id, lambda told: told["skipped"])
        assert story["half_moves"] == [] and story["game"]["conclusion"] == claim["id"]
        assert re.search("deleted .* e2-e4", output(daemon, "explain", game.id))


def test_a_watched_story_has_the_same_boards_as_a_whole_one(sankid):
    daemon = sankid()
    game = Game(daemon.url, at=LONG_AGO)
    game.play("e2e4 a7a6 e4e5 d7d5 e5d6 a6a5 g1f3 a5a4 f1b5 b8c6 e1g1 a4a3 d6c7 h7h6".split())
    game.ply('["c7","d8","knight"]')
    whole = story_of(daemon, game)
    with Spectator(daemon, game.id) as spectator:
        watched = spectator.until_moves(game, 15)
    board = {piece["square"]: piece for piece in watched["start"]["board"]}
    for told, expected in zip(watched["half_moves"], whole["half_moves"]):
        for square in told["position"]["emptied"]:
            del board[square]
        board.update({piece["square"]: piece for piece in told["position"]["board"]})
        assert board == {piece["square"]: piece for piece in expected["position"]["board"]}
        assert told["position"]["hands"] == expected["position"]["hands"]
