"""A club's members, kinds, roles and names."""
import itertools
import json
import os

import pytest

from client import Client
from daemon import NOTICE, RESULT, following
from feeding import get
from operating import dead_relay, mated, output, reconfigure, rule_system, stamp
from programs import dump_of, needs_localhost, wait_for
from sanki import FOOLS_MATE, NONCE, RULES, Game
from scripted_relay import ScriptedRelay
from signing import Key, event_id
from test_follow_connection import certificate

OLD, NEW = "wss://old.example.org", "wss://new.example.org"


def offer(daemon, event):
    """True, or the refusal's prefix."""
    with daemon.client() as client:
        accepted, why = client.offer(event)
    return accepted or why.split(":")[0]


def limitation(daemon):
    return json.loads(get(daemon, "/", Accept="application/nostr+json").text)["limitation"]


def begin(daemon, url=None, **options):
    game = Game(url or daemon.url, at=stamp(), time_control=[("3000",)], **options)
    daemon.publish(*game.events, *(game.ply(move, at=stamp()) for move in FOOLS_MATE[:2]))
    return game


def finish(daemon, game, claim="checkmate"):
    daemon.publish(*(game.ply(move, at=stamp()) for move in FOOLS_MATE[2:]))
    daemon.publish(conclusion := game.conclude(claim, winner="second", at=stamp()))
    return conclusion


def test_only_members_start_games_and_running_ones_go_on(sankid):
    ann, bob, eve = Key(), Key(), Key()
    daemon = sankid()
    running = begin(daemon)
    reconfigure(daemon, {"club": {"member": ann.pubkey}})
    assert daemon.ask("member", "add", bob.pubkey)["changed"]
    assert daemon.restart().ask("member")["members"] == [
        {"player": ann.pubkey, "configured": True}, {"player": bob.pubkey, "configured": False}]

    def answers(*players, **options):
        return [offer(daemon, event)
                for event in Game(daemon.url, at=stamp(), players=players, **options).events]
    assert answers(ann, bob) == [True, True]
    assert answers(ann, eve) == [True, "restricted"]
    assert answers(eve, ann) == ["restricted"] * 2
    assert answers(ann, bob, matchmaker=eve) == [True] * 4
    assert answers(ann, eve, matchmaker=bob) == [True] + ["restricted"] * 3
    daemon.wait_for_reason(finish(daemon, running), "canonical")

    assert "configuration" in daemon.ctl("member", "remove", ann.pubkey).stderr
    reconfigure(daemon, {})
    assert answers(ann, bob)[0] == "restricted"
    assert "anyone can start" in output(daemon, "member", "remove", bob.pubkey)
    assert answers(eve, Key()) == [True, True]
    assert daemon.ctl("member", "add").returncode == 2


def with_work(key, event, enough):
    """Signed again, with an id that has eight leading zero bits, or not."""
    tags = [tag for tag in event["tags"] if tag != NONCE]
    for nonce in itertools.count():
        draft = {**event, "pubkey": key.pubkey,
                 "tags": [*tags, ["nonce", str(nonce), "8" if enough else "0"]]}
        if event_id(draft).startswith("00") == enough:
            return key.sign(event["kind"], draft["tags"], event["content"], event["created_at"])


def test_min_pow_is_advertised_and_asked_of_challenges_but_never_of_a_players_move(sankid):
    daemon = sankid()
    running = begin(daemon)
    assert "min_pow_difficulty" not in limitation(daemon)
    reconfigure(daemon, {"club": {"min_pow": 8}})
    assert limitation(daemon)["min_pow_difficulty"] == 8
    game = Game(daemon.url, at=stamp())
    assert offer(daemon, with_work(game.players["first"], game.founding, False)) == "pow"
    game.founding = with_work(game.players["first"], game.founding, True)
    daemon.publish(game.founding, game.accept(at=stamp()))
    assert offer(daemon, with_work(Key(), running.ply("a2a3", slot=8, at=stamp()), False)) == "pow"
    daemon.wait_for_reason(finish(daemon, running), "canonical")


def test_the_clubs_timestamper_gets_its_games_judged(sankid):
    daemon = sankid()
    game = Game(at=stamp(), timestamper=(timestamper := Key()))
    for move in FOOLS_MATE:
        game.ply(move, at=game.session["created_at"])
    claim = game.conclude("checkmate", winner="second", at=game.session["created_at"])
    daemon.publish(*game.events)
    daemon.wait_for_reason(claim, "unfollowed_relay")
    reconfigure(daemon, {"club": {"timestamper": timestamper.pubkey}})
    daemon.wait_for_counts(unverifiable=0, pending=0)
    assert daemon.judgement(claim)["expected"]


def test_it_keeps_what_the_apps_use_within_the_budget_for_strays(sankid):
    daemon = sankid({"club": {"extra_kinds": "1, 30023"}})
    player = begin(daemon).players["first"]
    kinds = [3426, 3427, 7, NOTICE, RESULT, 1, 30023]
    events = [player.sign(kind, [["d", "x"]]) for kind in (*kinds, 10002)]
    daemon.publish(*events)
    assert len(daemon.query({"ids": [event["id"] for event in events]})) == len(events)
    assert offer(daemon, player.sign(4)) == "blocked"
    reconfigure(daemon, {"retention": {"stray_age": 1}})
    wait_for(lambda: daemon.query({"kinds": kinds, "authors": [player.pubkey]}) == [])
    assert daemon.query({"kinds": [10002]}) == events[-1:]
    assert offer(daemon, player.sign(1)) == "blocked"


def test_a_strangers_result_or_notice_goes_only_to_those_who_name_him(sankid):
    daemon = sankid()
    stranger = Key()
    forged = [stranger.sign(kind, [["d", "x"]]) for kind in (NOTICE, RESULT)]
    marker = stranger.sign(7)
    anyones = {"kinds": [NOTICE, RESULT, 7]}
    with Client(daemon.url) as client:
        name, _ = client.subscribe(anyones)
        daemon.publish(*forged, marker)
        assert client.next_event(name) == marker
    assert daemon.query(anyones) == [marker]
    assert len(daemon.query({**anyones, "authors": [stranger.pubkey]})) == 3


def test_nobody_can_bring_back_what_our_keys_signed(sankid):
    daemon = sankid(start=False)
    daemon.state.mkdir()
    keys = [Key(), Key()]
    for key in keys:
        (daemon.state / "key").write_text(key.secret.hex())
        daemon.start().stop()
    daemon.start()
    assert {offer(daemon, key.sign(kind, [["d", "x"]])) for key in keys
            for kind in (NOTICE, RESULT)} == {"blocked"}


@pytest.mark.parametrize("source", ["file", "relay"])
def test_one_command_brings_in_the_rule_system_event_for_good(sankid, tmp_path, source):
    daemon = sankid({"retention": {"stray_age": 1}})
    wanted, strangers = rule_system(), rule_system()
    (file := tmp_path / "rules.json").write_text(json.dumps(wanted, indent=2))
    with ScriptedRelay([wanted]) as relay:
        output(daemon, "rules", "add", *([file] if source == "file" else [relay.url, wanted["id"]]))
    daemon.publish(strangers)
    wait_for(lambda: daemon.query({"kinds": [3417]}) == [wanted])


@needs_localhost
def test_the_rule_system_event_comes_over_tls_only_from_a_trusted_relay(sankid, tmp_path):
    daemon = sankid()
    tls, public = certificate(tmp_path, "relay", "localhost")
    with ScriptedRelay([wanted := rule_system()], tls=tls) as relay:
        command = ("rules", "add", relay.url, wanted["id"])
        refused = daemon.ctl(*command)
        assert refused.returncode == 1 and "its certificate was refused: self" in refused.stderr
        assert daemon.ctl(*command, env={**os.environ, "SSL_CERT_FILE": public}).returncode == 0
    assert daemon.query({"kinds": [3417]}) == [wanted]


def test_a_rule_system_that_is_absent_or_forged_is_not_added(sankid):
    def refusal(*words, **options):
        done = daemon.ctl("rules", "add", *words, **options)
        assert done.returncode == 1
        return done.stderr
    daemon = sankid()
    forged = {**rule_system(), "sig": rule_system()["sig"]}
    with ScriptedRelay([{**rule_system(), "id": RULES}, forged]) as relay, dead_relay() as dead:
        assert f"does not have the event {RULES}" in refusal(relay.url)
        assert "forged" in refusal(relay.url, forged["id"])
        assert dead in refusal(dead)
    assert "no Rule System" in refusal("-", input=dump_of([Key().sign(1)]))
    assert daemon.query({"kinds": [3417]}) == []


def test_a_club_publishes_to_a_relay_that_it_does_not_follow(sankid):
    with ScriptedRelay() as relay:
        relay.add(*mated(relay.url).events)
        daemon = sankid(following(relay.url, follow=False, publish_results=True))
        daemon.wait_for_reason(finish(daemon, begin(daemon)), "canonical")
        relay.wait_for(lambda: relay.written(kind=RESULT))
        status = daemon.status()
        assert relay.requests == [] and status["sessions"] == 1
        assert status["healthy"] and status["lag"] is not None


def test_roles_are_independent_and_change_without_a_restart(sankid):
    with ScriptedRelay() as relay:
        relay.add(*mated(relay.url).events)
        daemon = sankid(following(relay.url))
        daemon.wait_for_counts(valid=1)
        assert offer(daemon, Game(daemon.url, at=stamp()).founding) == "restricted"

        reconfigure(daemon, {**following(relay.url), "club": {"enabled": True}})
        assert limitation(daemon)["created_at_lower_limit"] == 1
        game = begin(daemon)
        ours = finish(daemon, game)
        theirs = Game(relay.url, at=stamp())
        relay.add(*theirs.events, resigned := theirs.conclude("resignation", "second", by="first"))
        daemon.wait_for_reason(ours, "canonical")
        daemon.wait_for_reason(resigned, "canonical")

        reconfigure(daemon, {"club": {"enabled": False}})
        assert "created_at_lower_limit" not in limitation(daemon)
        assert offer(daemon, Game(daemon.url, at=stamp()).founding) == "restricted"
        assert daemon.status()["relays"] == [] and len(daemon.results()) == 3


def test_changing_the_domain_loses_no_game(sankid):
    daemon = sankid({"feed": {"public_url": OLD}})
    running = begin(daemon, OLD)
    reconfigure(daemon, {"feed": {"public_url": [NEW, OLD]}})
    assert daemon.status()["feed"]["url"] == NEW
    claims = [finish(daemon, game) for game in (running, begin(daemon, NEW), begin(daemon, OLD))]
    for claim in claims:
        daemon.wait_for_reason(claim, "canonical")

    reconfigure(daemon, {"feed": {"public_url": NEW}})
    daemon.wait_for_reason(finish(daemon, begin(daemon, OLD)), "unfollowed_relay")
    output(daemon, "recheck")
    assert [daemon.judgement(claim)["reason"] for claim in claims] == ["canonical"] * 3


def test_a_followed_relay_may_have_several_names(sankid):
    with ScriptedRelay([*mated(OLD).events, *mated(NEW).events]) as relay:
        daemon = sankid(following(relay.url, public_url=OLD))
        daemon.wait_for_counts(valid=1, unverifiable=1)
        reconfigure(daemon, following(relay.url, public_url=[NEW, OLD]))
        output(daemon, "recheck")
        # The new name may have led elsewhere when that game was played, until we are told not.
        assert daemon.status()["reasons"]["unfollowed_relay"] == 1
        reconfigure(daemon, following(relay.url, public_url=[NEW, OLD], trusted_since="2020-01-01"))
        daemon.wait_for_counts(valid=2)
        sankid(following(relay.url, public_url=[NEW, OLD])).wait_for_counts(valid=2)


def test_a_club_that_takes_a_followed_relays_name_judges_none_of_its_running_games(sankid):
    with ScriptedRelay() as relay:
        daemon = sankid({**following(relay.url, public_url=OLD), "club": {"enabled": True}})
        game = begin(daemon, OLD)  # a copy; the rest of its moves go to the relay, unseen
        reconfigure(daemon, {"feed": {"public_url": [daemon.url, OLD]}})
        daemon.publish(claim := game.conclude("checkmate", winner="second", at=stamp()))
        daemon.wait_for_counts(unverifiable=1)
        assert daemon.judgement(claim)["state"] == "unverifiable" and daemon.notices() == []
