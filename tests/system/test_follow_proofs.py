"""Relays that end an answer with EOSE and still leave things out accuse nobody."""
import itertools
import threading
import urllib.error
import urllib.request

import pytest

from daemon import following
from followed import ago, asks_for_plies_of, filler, follow, lie, mate, state_of, without
from programs import wait_for
from sanki import Game
from scripted_relay import CLOCK, ScriptedRelay


def problems(daemon):
    """What /health complains of, as text; empty while it passes."""
    try:
        urllib.request.urlopen(daemon.http + "/health").close()
    except urllib.error.HTTPError as error:
        with error:
            return error.read().decode()
    return ""


def add_mates(relay, count):
    games = [mate(relay.url, at=ago(600 + 5 * i)) for i in range(count)]
    relay.add(*(event for game in games for event in game.events))
    return games


def assert_all_valid(daemon, relay, games):
    daemon.wait_for_counts(valid=len(games), pending=0)
    assert daemon.notices() == [] and relay.writes == []


@pytest.mark.parametrize("failing", [{0}, {1}, {0, 1}, {1, 2, 3}, {3, 5, 7, 9}], ids=str)
def test_pages_of_plies_that_are_a_bare_eose(sankid, failing):
    with ScriptedRelay(cap=60) as relay:
        games, turns = add_mates(relay, 50), itertools.count()
        relay.on_request = lambda client, name, filters: (
            3423 in filters[0]["kinds"] and filters[0]["limit"] > 1 and next(turns) in failing
            and not client.send("EOSE", name))
        assert_all_valid(sankid(following(relay.url)), relay, games)


def test_a_relay_that_hides_plies_fails_health_until_it_shows_them(sankid):
    with ScriptedRelay() as relay:
        relay.hidden = {3423}
        game = mate(relay.url)
        relay.add(*game.events)
        daemon = follow(sankid, relay)
        assert "no Ply" in wait_for(lambda: problems(daemon))
        assert "restrictedReadKinds" in daemon.ctl("relays").stdout
        assert daemon.judgement(game.claim)["state"] == "pending"
        relay.hidden = set()
        assert_all_valid(daemon, relay, [game])
        wait_for(lambda: not problems(daemon))


@pytest.mark.parametrize("sign", ["it had one", "it won't count them"])
def test_a_relay_that_hides_conclusions_fails_health_until_it_shows_them(sankid, sign):
    def count(client, message):
        if message[0] == "COUNT":
            client.send("CLOSED", message[1],
                        "ERROR: count-failed: can only count events you are involved in")
        return message[0] == "COUNT"
    with ScriptedRelay(nip11={**CLOCK, "supported_nips": [1] if "had" in sign else [45]}) as relay:
        relay.on_message = count
        games = add_mates(relay, 1 if "had" in sign else 0)
        daemon = follow(sankid, relay)
        assert_all_valid(daemon, relay, games)
        daemon.stop()
        relay.hidden = {3425}
        games += add_mates(relay, 1)
        daemon.start()
        wait_for(lambda: "kind 3425" in problems(daemon))
        relay.hidden = set()
        assert_all_valid(daemon, relay, games)
        wait_for(lambda: not problems(daemon))


def test_a_relay_whose_answers_about_games_are_empty_fails_health(sankid):
    with ScriptedRelay() as relay:
        game = lie(relay.url)
        relay.add(*game.events)
        relay.on_request = lambda client, name, filters: (
            "#e" in filters[0] and not relay.answer_request(client, name, filters[1:]))
        daemon = follow(sankid, relay)
        assert "failing database" in wait_for(lambda: problems(daemon))
        assert daemon.judgement(game.claim)["state"] == "pending" and relay.writes == []


def test_any_ply_is_the_control_for_a_game_without_moves(sankid):
    with ScriptedRelay() as relay:
        game = Game(relay.url, at=ago(400))
        claim = game.conclude("timeout", "second", at=ago(20))
        relay.add(*game.events)
        daemon = follow(sankid, relay)
        wait_for(lambda: "no Ply" in (state_of(daemon)["last_error"] or ""))
        relay.add(*filler(1, ago(0)))
        daemon.wait_for_reason(claim, "canonical")


@pytest.mark.parametrize("delay", [0.15, 0.25, 1])
@pytest.mark.parametrize("ok_comes", ["at once", "afterwards"])
def test_what_was_read_before_auth_was_through_is_read_again(sankid, delay, ok_comes):
    with ScriptedRelay() as relay:
        games, admitted = add_mates(relay, 3), threading.Event()

        def guard(client, message):
            if admitted.is_set():
                return False
            if message[0] == "REQ":
                client.send("AUTH", "who?")
                client.send("EOSE", message[1])
            elif message[0] == "AUTH":
                def ok():
                    client.send("OK", message[1]["id"], True, "")

                def admit():
                    admitted.set()
                    if ok_comes == "afterwards":
                        ok()
                if ok_comes == "at once":
                    ok()
                threading.Timer(delay, admit).start()
            return True
        relay.on_message = guard
        assert_all_valid(sankid(following(relay.url)), relay, games)


def test_a_subscription_that_was_ignored_just_after_auth_is_made_again(sankid):
    with ScriptedRelay() as relay:
        ignored = []

        def ignore_the_first(client, name, filters):
            if not client.authenticated or (name.startswith("live") and not ignored):
                ignored.extend([name] if client.authenticated else [])
                client.send("EOSE", name)
                return True
        relay.on_connect = lambda client: client.send("AUTH", "who?")
        relay.on_request = ignore_the_first
        follow(sankid, relay)
        relay.wait_until_followed()
        assert ignored and relay.connections == 1


def test_a_relay_that_treats_its_bounds_as_exclusive(sankid):
    with ScriptedRelay(cap=5) as relay:
        games = [mate(relay.url, at=ago(600)) for _ in range(3)]
        false = lie(relay.url)
        relay.add(*(event for game in [*games, false] for event in game.events))
        relay.on_request = lambda client, name, filters: not relay.answer_request(
            client, name, [{**query, "until": query.get("until", 2**62) - 1} for query in filters])
        daemon = sankid(following(relay.url))
        daemon.wait_for_counts(valid=3, invalid=1)
        assert daemon.judgement(false.claim)["state"] == "invalid"


@pytest.mark.parametrize("size", [0, 1, 3])
def test_a_short_page_with_more_to_come(sankid, size):
    with ScriptedRelay() as relay:
        games, turns = add_mates(relay, 2), itertools.count()

        def stop_short(client, name, filters):
            found = relay.select(filters[0])
            if name.startswith("live") or len(found) <= size or next(turns) % 3 == 2:
                return False
            client.send_events(name, found[:size])
            client.send("EOSE", name, ["more"])
            return True
        relay.on_request = stop_short
        assert_all_valid(sankid(following(relay.url)), relay, games)


def test_finish_saves_the_overlapping_page(sankid):
    with ScriptedRelay() as relay:
        game = lie(relay.url)
        relay.add(*game.events)
        relay.hints = ["finish"]
        follow(sankid, relay).wait_for_reason(game.claim, "wrong_verdict")
        assert sum(asks_for_plies_of(game, filters) for filters in relay.requests) == 1


@pytest.mark.parametrize("fault", ["oldest first", "ignores until"])
def test_pages_that_break_nip01_prove_nothing(sankid, fault):
    with ScriptedRelay(cap=3) as relay:
        game = mate(relay.url)
        relay.add(*game.events)

        def answer(client, name, filters):
            query = {key: value for key, value in filters[0].items() if key != "until"}
            found = relay.select(query)
            client.send_events(name, found[::-1] if fault == "oldest first" else found)
            client.send("EOSE", name)
            return True
        relay.on_request = answer
        daemon = sankid(following(relay.url))
        assert "out of order" in wait_for(lambda: "order" in (text := problems(daemon)) and text)
        assert daemon.results() == daemon.notices() == []


def test_a_relay_that_ignores_filters_of_kinds_alone_is_said_to_show_nothing(sankid):
    with ScriptedRelay() as relay:
        games = add_mates(relay, 1)
        relay.on_request = lambda client, name, filters: (
            not filters[0].keys() & {"ids", "authors", "#e"} and not client.send("EOSE", name))
        daemon = follow(sankid, relay)
        assert "no Sanki event for" in daemon.ctl("relays").stdout
        relay.on_request = lambda *_: False
        assert_all_valid(daemon, relay, games)
        assert state_of(daemon)["no_event_for"] is None
        relay.wait_until_followed()
        live_game = mate(relay.url, at=ago(0))
        relay.add(*live_game.events)
        daemon.wait_for_reason(live_game.claim, "canonical")


@pytest.mark.parametrize("later", [1, 5])
def test_a_loser_who_crowds_a_second_after_the_cutoff_changes_nothing(sankid, later):
    with ScriptedRelay() as relay:
        game = mate(relay.url, at=ago(60))
        for i in range(520):
            game.ply(f"no move {i}", slot=200, at=game.claim["created_at"] + later)
        relay.add(*game.events)
        assert_all_valid(sankid(following(relay.url)), relay, [game])


def test_a_second_that_a_loser_crowded_while_we_listened_needs_no_list(sankid):
    patient = {**CLOCK, "limitation": {"created_at_lower_limit": 5}}
    with ScriptedRelay(cap=20, nip11=patient) as relay:
        daemon = follow(sankid, relay)
        game = mate(relay.url, at=ago(0))
        for i in range(30):
            game.ply(f"no move {i}", slot=200, at=game.mating["created_at"])
        relay.add(*without(game.events, game.claim), game.claim)
        assert_all_valid(daemon, relay, [game])
