"""Evidence that is late, forged, deleted or from the wrong relay accuses no honest player."""
import json
import random
import time

import pytest

from daemon import NOTICE, following
from followed import (ago, asks_for_plies_of, filler, follow, lie, mate, state_of,
                      wait_until_held, wait_until_live, without)
from programs import wait_for
from sanki import FOOLS_MATE, Game
from scripted_relay import CLOCK, WINDOW, ScriptedRelay
from signing import Key, tag_values


def test_the_mating_ply_may_come_after_the_conclusion(sankid):
    lenient = {**CLOCK, "limitation": {"created_at_lower_limit": 3}}
    with ScriptedRelay(nip11=lenient) as relay:
        daemon = follow(sankid, relay)
        game = mate(relay.url, at=ago(0))
        asked = []

        def admit_at_the_last_moment(client, name, filters):
            if asks_for_plies_of(game, filters) and not asked:
                asked.append(time.time())
                relay.add(game.mating, push=False)
        relay.on_request = admit_at_the_last_moment
        relay.add(*without(game.events, game.mating))
        daemon.wait_for_reason(game.claim, "canonical")
        assert asked[0] >= game.claim["created_at"] + 3 + 1 + 1
        assert relay.writes == [] and daemon.notices() == []


def test_a_relay_whose_clock_is_30_s_behind_is_given_its_time(sankid):
    with ScriptedRelay() as relay:
        relay.clock_offset = -30
        daemon = follow(sankid, relay)
        assert 30 <= state_of(daemon)["clock_lag"] <= 32
        game, asked = lie(relay.url, at=ago(30)), []
        relay.on_request = lambda client, name, filters: (
            asks_for_plies_of(game, filters) and asked.append(time.time() - 30))
        relay.add(*game.events)
        daemon.wait_for_reason(game.claim, "wrong_verdict")
        assert asked[0] >= game.claim["created_at"] + 1 + 1 + 1


def test_backdated_plies_from_another_relay_do_not_count(sankid):
    with ScriptedRelay() as clock, ScriptedRelay() as other:
        game = mate(clock.url)
        clock.add(*game.events)
        other.add(*game.events, game.ply("g1f3", slot=2, at=game.mating["created_at"] - 2))
        daemon = sankid({**following(other.url, "other"), **following(clock.url)})
        wait_until_held(daemon, game.events)
        daemon.wait_for_reason(game.claim, "canonical")
        assert clock.writes == other.writes == []


def test_a_pairing_that_names_a_stranger_gives_no_result(sankid):
    with ScriptedRelay() as relay:
        game = Game(relay.url, at=ago(400), matchmaker=Key())
        claim = game.conclude("timeout", "second", at=ago(20))
        relay.add(*without(game.events, game.open_challenges[0]), *filler(1, ago(100)))
        daemon = follow(sankid, relay)
        daemon.wait_for_reason(claim, "no_consent")
        assert daemon.results() == [] and relay.writes == []


@pytest.mark.parametrize("how", ["deleted", "expired"])
@pytest.mark.parametrize("watching", [True, False])
def test_a_ply_that_the_relay_dropped(sankid, how, watching):
    with ScriptedRelay(nip11=WINDOW) as relay:
        daemon = watching and follow(sankid, relay)
        game = Game(relay.url, at=None if watching else ago(300))
        game.play(FOOLS_MATE[:2])
        tags = [["expiration", str(game.now())]] if how == "expired" else []
        blunder = game.ply(FOOLS_MATE[2], tags=tags)
        game.ply(FOOLS_MATE[3])
        relay.add(*game.events)
        relay.remove(blunder)
        if how == "deleted":
            relay.add(game.players["first"].sign(5, [["e", blunder["id"]]]))
        claim = game.conclude("checkmate", "second")
        relay.add(claim)
        daemon = daemon or follow(sankid, relay, trusted_since="2020-01-01")
        daemon.wait_for_reason(claim, "canonical" if watching else "unwatched")
        assert relay.writes == []


def test_a_restart_does_not_end_the_watch(sankid):
    with ScriptedRelay(nip11=WINDOW) as relay:
        daemon = follow(sankid, relay)
        game = Game(relay.url)
        game.play(FOOLS_MATE[:2])
        relay.add(*game.events)
        wait_until_held(daemon, game.events)
        daemon.stop()
        relay.add(*game.play(FOOLS_MATE[2:]))
        daemon.start()
        claim = game.conclude("checkmate", "second")
        relay.add(claim)
        daemon.wait_for_reason(claim, "canonical")


def test_a_copy_with_a_bad_signature_does_not_keep_out_the_genuine_event(sankid):
    with ScriptedRelay() as relay:
        daemon = follow(sankid, relay)
        game = mate(relay.url, at=ago(0))
        relay.add({**game.mating, "sig": game.claim["sig"]})
        wait_for(lambda: daemon.status()["refused"]["forged"] == 1)
        relay.add(*game.events)
        daemon.wait_for_reason(game.claim, "canonical")


def test_a_known_id_and_signature_on_other_content_are_refused(sankid):
    with ScriptedRelay() as relay:
        game = mate(relay.url)
        relay.add(*game.events)
        daemon = follow(sankid, relay)
        before = daemon.wait_for_reason(game.claim, "canonical")
        relay.add({**game.mating, "content": '["d8","g5",null]'},
                  {**game.claim, "content": "checkmate\0junk"})
        wait_for(lambda: daemon.status()["refused"]["forged"] == 2)
        assert daemon.judgement(game.claim) == before


def test_the_order_of_arrival_does_not_matter(sankid):
    with ScriptedRelay() as relay:
        daemon = follow(sankid, relay)
        honest = [mate(relay.url, at=ago(0)) for _ in range(10)]
        false = [lie(relay.url, at=ago(0)) for _ in range(10)]
        events = [event for game in honest + false for event in game.events]
        random.Random(1).shuffle(events)
        relay.add(*events, push=False)
        [client] = relay.clients
        [live] = [name for name in list(client.subscriptions) if name.startswith("live")]
        client.send_events(live, events)
        daemon.wait_for_counts(valid=10, invalid=10, pending=0)
        relay.wait_for(lambda: len(relay.writes) == 10)
        assert ({tag_values(notice, "e")[0] for notice in relay.writes}
                == {game.claim["id"] for game in false})


def test_a_conclusion_alone_makes_us_fetch_its_game(sankid):
    with ScriptedRelay() as relay:
        daemon = follow(sankid, relay)
        game = mate(relay.url, at=ago(3600), matchmaker=Key())
        relay.add(*without(game.events, game.claim), push=False)
        relay.add(claim := game.conclude("checkmate", "second", at=ago(0)))
        daemon.wait_for_reason(claim, "canonical")


def test_an_attested_conclusion_copied_without_its_plies_is_not_judged(sankid):
    game = mate(None, timestamper=Key())
    with ScriptedRelay([event for event in game.events if event["kind"] != 3423]) as relay:
        daemon = follow(sankid, relay)
        daemon.wait_for_reason(game.claim, "unfollowed_relay")
        assert relay.writes == [] and daemon.notices() == []


def test_naming_a_timestamper_fetches_its_old_attestations(sankid):
    timestamper = Key()
    game = mate(None, at=ago(7200), timestamper=timestamper)
    with ScriptedRelay(game.events) as relay:
        daemon = follow(sankid, relay)
        daemon.wait_for_reason(game.claim, "unfollowed_relay")
        daemon.configure(following(relay.url, timestamper=timestamper.pubkey))
        daemon.ask("reload")
        daemon.wait_for_reason(game.claim, "canonical")
        wait_until_live(daemon)
        relay.wait_for(lambda: len(relay.clients) == 1)


def test_a_late_attestation_overturns_a_notice_though_the_relay_ignores_deletion(sankid):
    timestamper = Key()
    game = Game(at=ago(60), timestamper=timestamper)
    game.play(FOOLS_MATE[:3])
    mating = game.ply(FOOLS_MATE[3], attest=False)
    claim = game.conclude("checkmate", "second")
    with ScriptedRelay(without(game.events, mating)) as relay:
        daemon = follow(sankid, relay, timestamper=timestamper.pubkey)
        [notice] = relay.wait_for(relay.written)
        relay.add(mating, game.attest(mating))
        daemon.wait_for_reason(claim, "canonical")
        relay.wait_for(lambda: len(relay.writes) == 3)
        [deletion] = relay.written(kind=5)
        assert tag_values(deletion, "e") == [notice["id"]]
        [retraction] = relay.select({"kinds": [NOTICE], "#l": ["retracted"], "#e": [claim["id"]]})
        assert json.loads(retraction["content"])["state"] == "valid"
        assert len(daemon.results()) == 1


def test_each_revision_of_a_result_has_a_later_date(sankid):
    timestamper = Key()
    game = mate(None, at=ago(60), timestamper=timestamper)
    cutoff = game.claim["created_at"]
    with ScriptedRelay(game.events) as relay:
        daemon = follow(sankid, relay, timestamper=timestamper.pubkey, publish_results=True)
        relay.wait_for(relay.written)
        # The claim now comes before the mate, and then the mate before the claim.
        relay.add(game.attest(game.claim, at=cutoff - 1))
        daemon.wait_for_reason(game.claim, "wrong_verdict")
        relay.wait_for(lambda: len(relay.written(kind=33425)) == 2)
        relay.add(game.attest(game.mating, at=cutoff - 1))
        relay.wait_for(lambda: len(relay.written(kind=33425)) == 3)
        results = relay.written(kind=33425)
        assert [tag_values(result, "s")[0] for result in results] == [
            "checkmate", "void", "checkmate"]
        assert results[0]["created_at"] < results[1]["created_at"] < results[2]["created_at"]
