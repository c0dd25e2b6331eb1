"""History is read to its true end, and a query that did not get there proves nothing."""
import json

import pytest

from daemon import following
from followed import (ago, asks_for_plies_of, filler, follow, lie, mate, state_of,
                      wait_until_held, wait_until_live, without)
from programs import wait_for
from scripted_relay import ScriptedRelay
from signing import Key


def test_an_event_dated_a_year_ahead_does_not_poison_the_position(sankid):
    with ScriptedRelay() as relay:
        ahead = filler(1, ago(-365 * 86400))
        daemon = follow(sankid, relay)
        relay.add(*ahead)
        wait_until_held(daemon, ahead)
        daemon.stop()
        game = mate(relay.url)
        relay.add(*game.events)
        daemon.start().wait_for_reason(game.claim, "canonical")
        assert state_of(daemon)["complete_to"] <= ago(0)


@pytest.mark.parametrize("per_second", [100, 400])
def test_all_that_came_during_an_outage_is_stored(sankid, per_second):
    with ScriptedRelay() as relay:
        daemon = follow(sankid, relay)
        relay.stop()
        wait_for(lambda: state_of(daemon)["state"] != "live")
        missed = filler(1200, ago(12), per_second)
        relay.add(*missed)
        relay.start()
        wait_until_held(daemon, missed)
        assert daemon.status()["signature_checks"] == len(missed)


def test_an_hour_old_event_added_while_we_were_away_is_found_before_the_verdict(sankid):
    with ScriptedRelay(filler(2600, ago(3000), 100)) as relay:
        game = mate(relay.url, at=ago(3600))
        relay.add(*without(game.events, game.mating, game.claim))
        daemon = follow(sankid, relay)
        daemon.stop()
        relay.add(game.mating)
        wait_until_live(daemon.start())
        claim = game.conclude("checkmate", "second", at=ago(0))
        relay.add(claim)
        daemon.wait_for_reason(claim, "canonical")
        assert relay.writes == []


@pytest.mark.parametrize("nip77, keys", [(True, 1), (250, 1), (False, 7)])
def test_a_crowded_second_is_read_whole(sankid, nip77, keys):
    events = filler(1300, ago(50), keys=keys) + filler(5, ago(60))
    with ScriptedRelay(events, nip77=nip77) as relay:
        wait_until_held(follow(sankid, relay), events)


def test_strangers_cannot_crowd_out_a_players_move(sankid):
    with ScriptedRelay() as relay:
        game = mate(relay.url)
        relay.add(*game.events, *filler(600, game.mating["created_at"], session=game.id, keys=600))
        follow(sankid, relay).wait_for_reason(game.claim, "canonical")
        assert relay.writes == []


@pytest.mark.parametrize("nip77", [True, False])
def test_a_player_who_crowds_a_second_holds_back_no_other_game(sankid, nip77):
    with ScriptedRelay(cap=20, nip77=nip77) as relay:
        flooded, *others = [mate(relay.url, at=ago(30)) for _ in range(6)]
        for i in range(30):
            flooded.ply(f"no move {i}", slot=200, at=flooded.mating["created_at"])
        relay.add(*(event for game in [flooded, *others] for event in game.events))
        daemon = follow(sankid, relay)
        for game in others:
            daemon.wait_for_reason(game.claim, "canonical")
        daemon.wait_for_reason(flooded.claim, "canonical" if nip77 else "incomplete")


def test_a_short_page_is_not_taken_for_the_last(sankid):
    with ScriptedRelay(cap=2) as relay:
        game = mate(relay.url)
        relay.add(*game.events)
        follow(sankid, relay).wait_for_reason(game.claim, "canonical")


def test_a_relay_that_refuses_a_large_limit_is_asked_for_less(sankid):
    events = filler(700, ago(100), 50)
    with ScriptedRelay(events) as relay:
        relay.on_request = lambda client, name, filters: (
            filters[0]["limit"] > 500 and not client.send("CLOSED", name, "invalid: limit"))
        wait_until_held(follow(sankid, relay), events)


def test_events_outside_the_filter_do_not_steer_the_paging(sankid):
    [ancient] = filler(1, 1000)
    with ScriptedRelay(filler(30, ago(100), 1), cap=8) as relay:
        game = mate(relay.url)
        relay.add(*game.events)
        strays = [Key().sign(1, at=5), {**ancient, "content": "forged"}]
        relay.on_request = lambda client, name, _: client.send_events(name, strays)
        daemon = follow(sankid, relay)
        wait_until_held(daemon, relay.events)
        daemon.wait_for_reason(game.claim, "canonical")


ENDINGS = {
    "closed": lambda client, name: client.send("CLOSED", name, "error: shutting down"),
    "notice": lambda client, name: client.send("NOTICE", "ERROR: out of memory"),
    "notice, then EOSE": lambda client, name: client.send_texts(
        ['["NOTICE","too many results"]', json.dumps(["EOSE", name])]),
    "half a message": lambda client, name: client.send_texts(
        [f'["EVENT","{name}",{{"id":"12', json.dumps(["EOSE", name])]),
    "too long a message": lambda client, name: client.send_texts(
        [json.dumps(["EVENT", name, {"content": "x" * 4_300_000}]), json.dumps(["EOSE", name])]),
    "hang up": lambda client, name: client.close(),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_query_that_breaks_off_proves_nothing(sankid, ending):
    with ScriptedRelay() as relay:
        daemon = follow(sankid, relay)
        game, broken = mate(relay.url, at=ago(0)), []

        def break_off(client, name, filters):
            if game.mating not in relay.select(filters[0]):
                return False
            client.send_events(name, without(relay.select(filters[0]), game.mating))
            ENDINGS[ending](client, name)
            broken.append(filters)
            return True
        relay.on_request = break_off
        relay.add(game.mating, push=False)
        relay.add(*without(game.events, game.mating))
        relay.wait_for(lambda: sum(asks_for_plies_of(game, filters) for filters in broken) >= 2)
        assert daemon.judgement(game.claim)["state"] == "pending"

        relay.on_request = lambda *_: False
        daemon.wait_for_reason(game.claim, "canonical")
        assert relay.writes == [] and daemon.notices() == []


def test_a_session_that_the_relay_refuses_to_serve_holds_back_no_other(sankid):
    with ScriptedRelay() as relay:
        daemon = follow(sankid, relay)
        cursed, *others = [lie(relay.url, at=ago(0)) for _ in range(9)]
        relay.on_request = lambda client, name, filters: (
            asks_for_plies_of(cursed, filters) and not client.send("CLOSED", name, "error: no"))
        relay.add(*(event for game in [cursed, *others] for event in game.events))
        daemon.wait_for_counts(invalid=len(others), pending=1)
        assert daemon.judgement(cursed.claim)["reason"] == "incomplete"


def test_a_restart_resumes_the_history_where_it_was(sankid):
    events = filler(400, ago(1000), 1)
    middle = events[200]["created_at"]
    with ScriptedRelay(events, cap=20) as relay:
        game = mate(relay.url, at=ago(2000))
        relay.add(*game.events)
        relay.on_request = lambda client, name, filters: (
            filters[0]["kinds"] == [3423] and filters[0].get("until", middle) < middle)
        daemon = sankid(following(relay.url))
        wait_until_held(daemon, events[200:])
        daemon.stop()
        relay.requests.clear()
        relay.on_request = lambda *_: False
        daemon.start().wait_for_reason(game.claim, "canonical")
        wait_until_held(daemon, events)
        history = [query for query, *_ in relay.requests
                   if query["kinds"] == [3423] and "since" not in query]
        assert max(query["until"] for query in history) < middle + 40


def test_a_whole_history_answers_for_all_its_games_at_once(sankid):
    with ScriptedRelay() as relay:
        games = [mate(relay.url, at=ago(1000 + i)) for i in range(20)]
        relay.add(*(event for game in games for event in game.events))
        follow(sankid, relay).wait_for_counts(valid=len(games))
        assert not any("#e" in query for query, *_ in relay.requests)


def test_a_resumed_history_does_not_answer_for_a_game_added_meanwhile(sankid):
    with ScriptedRelay(filler(5, ago(1000), 1)) as relay:
        relay.on_request = lambda client, name, filters: filters[0]["kinds"] == [3425]
        game = mate(relay.url, at=ago(2000))
        relay.add(game.founding, game.session)
        daemon = sankid(following(relay.url))
        relay.wait_for(lambda: any(query["kinds"] == [3425] for query, *_ in relay.requests))
        daemon.stop()
        relay.add(*without(game.events, game.founding, game.session))
        relay.on_request = lambda *_: False
        daemon.start().wait_for_reason(game.claim, "canonical")
        assert relay.writes == []


def test_a_history_larger_than_our_queue_is_stored_whole(sankid):
    signer = Key()
    events = [signer.sign(3423, content="x" * 60_000, at=ago(1000) + i) for i in range(300)]
    with ScriptedRelay(events) as relay:
        daemon = follow(sankid, relay)
        wait_for(lambda: daemon.status()["events"] == len(events))
        assert state_of(daemon)["reconnections"] == 0
