"""On a relay that deletes, a cheat gains nothing by it, and a loser has no veto."""
import pytest

from followed import ago, follow, lie, mate, wait_until_held, wait_until_live, without
from operating import events_of, output
from programs import wait_for
from sanki import FOOLS_MATE, Game
from scripted_relay import WINDOW, ScriptedRelay
from signing import Key
from verdicts import (accused, ever_accused, finding, frozen, judged, result, side_by_side,
                      stopped, wait_until)


def begun(relay, moves=2, seconds=300, **options):
    """Dated a little ahead, so that a slow test pushes nothing late."""
    game = Game(relay.url, at=ago(-1), time_control=[(str(seconds),)], **options)
    game.white, game.black = game.players.values()
    game.play(FOOLS_MATE[:moves])
    relay.add(*game.events)
    return game


def send(relay, game, make, *arguments, **options):
    game.clock = max(game.clock, ago(-1))
    relay.add(event := make(*arguments, **options))
    return event


def black_mates(relay, game):
    for move in FOOLS_MATE[game.half_moves:]:
        send(relay, game, game.ply, move)
    return send(relay, game, game.conclude, "checkmate", "second")


@side_by_side("deleted", "expired")
def test_a_move_that_is_taken_back_does_not_undo_the_mate(sankid, how):
    with ScriptedRelay(nip11=WINDOW) as relay:
        daemon = follow(sankid, relay)
        game = begun(relay, seconds=5)
        taken_back = send(relay, game, game.ply, "g2g3", slot=2, at=game.clock,
                          tags=[["expiration", str(game.clock)]] if how == "expired" else [])
        relay.expire(taken_back) if how == "expired" else relay.delete(game.white, taken_back)
        claim = black_mates(relay, game)
        # With g3 on the board, the queen can be taken and Black's flag falls.
        send(relay, game, game.ply, "g3h4")
        wait_until(game.clock + 2)
        theft = send(relay, game, game.conclude, "timeout", "first", at=game.clock + 6)

        assert judged(daemon, theft)["state"] != "valid"
        assert judged(daemon, claim)["reason"] == "canonical"
        assert result(daemon, game) == ("checkmate", "second")
        assert claim["id"] not in ever_accused(relay)
        assert "delet" in output(daemon, "explain", claim["id"])


def test_no_result_favours_a_player_whose_moves_have_vanished(sankid):
    with ScriptedRelay(nip11=WINDOW) as relay:
        daemon = follow(sankid, relay)
        game = begun(relay, 3)
        wait_until_held(daemon, game.events)
        relay.delete(game.black, game.events[3])
        assert finding(daemon, black_mates(relay, game)) == ("unwatched", False)
        assert result(daemon, game) is None


def premoves(relay, game):
    send(relay, game, game.ply, "a2a3", slot=4)


def claims_a_draw(relay, game):
    send(relay, game, game.conclude, "agreement", by="first")


def deletes_all_his_moves(relay, game):
    relay.delete(game.white, game.events[2], game.events[4])


def deletes_his_challenge(relay, game):
    relay.delete(game.white, game.founding)


def vanishes(relay, game):
    relay.vanish(game.white)


def deletes_what_nobody_saw(relay, game):
    relay.delete(game.white, game.ply("a2a3", slot=4))


def asks_to_delete_for_the_winner(relay, game):
    relay.add(game.white.sign(5, [["e", game.events[3]["id"]], ["p", game.black.pubkey]]),
              Key().sign(5, [["e", "1" * 64], ["p", game.black.pubkey]]))


def floods_deletion_requests(relay, game):
    now = ago(-1)
    relay.add(*(game.white.sign(5, [["e", f"{number:064}"]], at=now) for number in range(120)))


VETOES = [premoves, claims_a_draw, deletes_all_his_moves, deletes_his_challenge, vanishes,
          deletes_what_nobody_saw, asks_to_delete_for_the_winner, floods_deletion_requests]


@side_by_side("none", "before he acts", "while he acts")
def test_nothing_that_the_loser_does_keeps_the_winner_from_his_result(sankid, gap):
    with ScriptedRelay(nip11=WINDOW, cap=50) as relay:
        daemon = follow(sankid, relay)
        games = {veto: begun(relay, 3) for veto in VETOES}
        wait_until_held(daemon, events_of(*games.values()))
        wait_until(ago(-4))
        if gap != "none":
            daemon.stop()
        if gap == "before he acts":
            wait_until_live(daemon.start())
        for veto, game in games.items():
            veto(relay, game)
        if gap == "while he acts":
            daemon.start()
        claims = {veto: black_mates(relay, game) for veto, game in games.items()}
        assert ({veto.__name__: judged(daemon, claim)["reason"] for veto, claim in claims.items()}
                == {veto.__name__: "canonical" for veto in VETOES})
        assert {result(daemon, game) for game in games.values()} == {("checkmate", "second")}


def test_a_winner_may_withdraw_an_open_challenge_that_we_never_saw(sankid):
    with ScriptedRelay(nip11=WINDOW) as relay:
        relay.add(*mate(relay.url).events)
        daemon = follow(sankid, relay)
        wait_until(ago(-7))  # or the game might have begun before we came
        with stopped(daemon):
            game = begun(relay, matchmaker=Key())
            relay.delete(game.black, game.open_challenges[1])
        assert judged(daemon, black_mates(relay, game))["reason"] == "canonical"


def test_nor_can_the_loser_delete_his_game_session_or_his_resignation(sankid):
    with ScriptedRelay(nip11=WINDOW) as relay:
        daemon = follow(sankid, relay)
        begun(relay)
        flagged, resigned = begun(relay, 1, seconds=2), begun(relay, 1)
        claims = [send(relay, flagged, flagged.conclude, "timeout", "first", at=flagged.clock + 3),
                  send(relay, resigned, resigned.conclude, "resignation", "first", by="second")]
        relay.vanish(flagged.black)
        relay.delete(resigned.black, resigned.session, claims[1])
        assert [judged(daemon, claim)["reason"] for claim in claims] == ["canonical"] * 2


@pytest.mark.parametrize("then", ["stops", "plays on", "waits"])
def test_a_loser_cannot_revive_a_draw_by_deleting_the_move_that_overtook_it(sankid, then):
    with ScriptedRelay(nip11=WINDOW) as relay:
        daemon = follow(sankid, relay, config={"judgement": {"settle": 15}})
        game = begun(relay, 0)
        game.clock = max(game.clock, ago(-4))
        withdrawn = game.ply("f2f3")
        offer = game.ply("f2f3", slot=0, tags=[["draw"]], at=game.clock + 1)
        draw = game.conclude("agreement", by="second", at=game.clock + 1)
        reply = game.ply("e7e5", at=draw["created_at"] + 1)
        relay.add(withdrawn, offer, draw, *[reply] * (then == "plays on"))
        if then == "waits":
            wait_until(draw["created_at"] + 6)
        relay.delete(game.white, withdrawn)
        assert finding(daemon, draw) == ("canonical" if then == "stops" else "wrong_verdict", False)


@pytest.mark.parametrize("won", [True, False])
def test_a_deleted_session_frees_its_rival_unless_its_signer_had_won_it(sankid, won):
    with ScriptedRelay(nip11=WINDOW) as relay:
        daemon = follow(sankid, relay)
        game = begun(relay, 4 if won else 3)
        first = send(relay, game, game.conclude, "checkmate", "second")
        assert judged(daemon, first)["reason"] == ("canonical" if won else "wrong_verdict")
        wait_until(first["created_at"] + 3)
        relay.delete(game.black, game.session)

        game.id, game.half_moves = send(relay, game, game.accept)["id"], 0
        for move in FOOLS_MATE[:2]:
            send(relay, game, game.ply, move)
        second = send(relay, game, game.conclude, "resignation", "first", by="second")
        assert finding(daemon, second) == ("void_session" if won else "canonical", False)
        assert len(daemon.results()) == 1


def test_a_plain_lie_gets_its_notice_whatever_the_liar_deletes(sankid):
    with ScriptedRelay(nip11=WINDOW) as relay:
        daemon = follow(sankid, relay)
        plain, tidied = begun(relay), begun(relay)
        lies = [send(relay, game, game.conclude, "checkmate", "first") for game in (plain, tidied)]
        relay.delete(tidied.white, tidied.events[2], lies[1])
        assert [finding(daemon, claim) for claim in lies] == [("wrong_verdict", True)] * 2
        assert accused(daemon) == {claim["id"] for claim in lies}


def test_an_event_dated_ahead_on_a_quiet_relay_makes_no_gap(sankid):
    with ScriptedRelay(nip11=WINDOW) as relay:
        daemon = follow(sankid, relay)
        game = begun(relay)
        relay.wait_until_followed()
        relay.add(ahead := Key().sign(3417, at=ago(-14)))
        wait_until_held(daemon, [ahead])
        [client] = relay.clients
        live = {name for name in list(client.subscriptions) if name.startswith("live")}
        wait_until(ahead["created_at"] + 19)  # until a routine query has found it
        claim = send(relay, game, game.conclude, "checkmate", "second")
        assert finding(daemon, claim) == ("wrong_verdict", True)
        assert live and live <= set(client.subscriptions) and relay.connections == 1


def mate_unseen(relay, game, how="deleted"):
    """White plays into Black's premove, and takes the move off the relay."""
    blunder = send(relay, game, game.ply, "g2g4",
                   tags=[["expiration", str(ago(0))]] if how == "expired" else [])
    relay.expire(blunder) if how == "expired" else relay.delete(game.white, blunder)


def test_a_move_played_and_deleted_within_a_gap_accuses_nobody_and_wins_nothing(sankid):
    with ScriptedRelay(nip11=WINDOW) as relay:
        daemon = follow(sankid, relay)
        deleted, expired, stolen = games = [begun(relay, seconds=8) for _ in range(3)]
        for game in games:
            send(relay, game, game.ply, "d8h4", slot=3)
        wait_until_held(daemon, events_of(*games))
        with stopped(daemon):
            for game in games:
                mate_unseen(relay, game, "expired" if game is expired else "deleted")
            send(relay, stolen, stolen.ply, "g2g3", slot=2)
            send(relay, stolen, stolen.ply, "g3h4", slot=4)
        claims = [send(relay, game, game.conclude, "checkmate", "second")
                  for game in (deleted, expired)]
        wait_until(stolen.clock + 5)
        theft = send(relay, stolen, stolen.conclude, "timeout", "first", at=stolen.clock + 9)

        assert finding(daemon, theft) == ("unwatched", False)
        assert [finding(daemon, claim)[1] for claim in claims] == [False, False]
        assert daemon.results() == [] and ever_accused(relay) == set()


def test_a_move_that_was_never_pushed_shows_a_gap_even_after_a_crash(sankid):
    with ScriptedRelay(nip11=WINDOW) as relay:
        relay.add(*mate(relay.url).events)
        daemon = follow(sankid, relay)
        relay.hidden = {3423}
        game = begun(relay, 4)
        claim = send(relay, game, game.conclude, "checkmate", "second")
        relay.remove(game.events[4])
        wait_until(ago(-22))  # two pings, whose answers pass for a watch
        daemon.kill()
        relay.hidden = set()
        assert finding(daemon.start(), claim)[1] is False and ever_accused(relay) == set()


@side_by_side(6, 64)
def test_time_in_which_we_were_frozen_was_not_watched(sankid, seconds):
    with ScriptedRelay(nip11=WINDOW) as relay:
        daemon = follow(sankid, relay)
        game = begun(relay)
        send(relay, game, game.ply, "d8h4", slot=3)
        wait_until_held(daemon, game.events)
        with frozen(daemon):
            relay.add(Key().sign(3417))  # the last thing in its socket
            relay.drop_clients()
            wait_until(ago(-seconds // 2))
            mate_unseen(relay, game)
            wait_until(ago(-seconds // 2))
        wait_for(lambda: relay.connections > 1)
        claim = send(relay, game, game.conclude, "checkmate", "second")
        reason, at_fault = finding(daemon, claim)
        assert at_fault is False and ever_accused(relay) == set()
        assert seconds < 60 or reason == "unwatched"


@pytest.mark.parametrize("nips", [[], [1, 11, 70], [1, 9, 11, 40]])
def test_a_list_of_nips_is_no_promise_to_keep_evidence(sankid, nips):
    with ScriptedRelay(nip11={**WINDOW, "supported_nips": nips}) as relay:
        robbed, whole, false, resigned = (make(relay.url, at=ago(600))
                                          for make in (mate, mate, lie, lie))
        resigned.events.remove(resigned.claim)
        own_loss = resigned.conclude("resignation", "second", by="first")
        relay.add(*without(events_of(robbed, whole, false, resigned), robbed.events[2]))
        daemon = follow(sankid, relay, trusted_since="2020-01-01")
        assert [finding(daemon, game.claim) for game in (robbed, whole, false)] == [
            ("unwatched", False)] * 3
        assert judged(daemon, own_loss)["reason"] == "canonical"
        assert ever_accused(relay) == set()


def test_a_resignation_that_was_deleted_before_we_came_wins_its_signer_nothing(sankid):
    with ScriptedRelay(nip11=WINDOW) as relay:
        both, one = games = [Game(relay.url, at=ago(600)) for _ in range(2)]
        for game in games:
            game.play(FOOLS_MATE[:2])
            game.claim = game.conclude("resignation", "second", by="first", at=game.clock + 5)
        first = both.conclude("resignation", "first", by="second")
        relay.add(*events_of(*games))
        relay.delete(both.players["second"], first)
        relay.delete(one.players["first"], one.ply("g2g4"))
        daemon = follow(sankid, relay, trusted_since="2020-01-01")
        assert judged(daemon, both.claim)["reason"] == "unwatched"
        assert judged(daemon, one.claim)["reason"] == "canonical"
