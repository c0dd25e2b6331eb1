"""Whole games, from a relay's socket to results and notices."""
import pytest

from daemon import NOTICE, RESULT, following
from followed import ago, follow, lie, mate, state_of, wait_until_live
from operating import held
from programs import json_lines, needs_localhost, shared_lines, wait_for
from scripted_relay import STOCK, ScriptedRelay
from signing import Key, is_genuine, tag_values


def named_in(events, name, role=None):
    return sorted({tag[1] for event in events for tag in event["tags"]
                   if tag[0] == name and (role is None or role in tag[3:])})


def test_real_games_give_results_and_one_notice_and_a_restart_repeats_nothing(sankid):
    events = shared_lines("cases/bots.jsonl.gz")
    valid = {line["session"] for line in shared_lines("cases/bots.judgements.jsonl")
             if line["state"] == "valid"}
    [public_url] = named_in(events, "timing_relay")
    false = lie(public_url)
    with ScriptedRelay(events + false.events) as relay:
        daemon = follow(sankid, relay, public_url=public_url)
        wait_for(lambda: {tag_values(result, "d")[0] for result in daemon.results()} == valid)
        [notice] = relay.wait_for(relay.written)
        assert is_genuine(notice) and notice["pubkey"] == daemon.status()["pubkey"]
        assert (notice["kind"], tag_values(notice, "e")) == (NOTICE, [false.claim["id"]])
        wait_for(lambda: daemon.status()["outbox"] == 0)
        published = daemon.query({"kinds": [NOTICE, RESULT]})

        wait_until_live(daemon.restart())
        later = lie(public_url, at=ago(-1))
        relay.add(*later.events)
        relay.wait_for(lambda: len(relay.writes) > 1)
        assert [tag_values(event, "e") for event in relay.writes[1:]] == [[later.claim["id"]]]
        assert daemon.query({"kinds": [NOTICE, RESULT]}) == relay.writes[1:] + published


def test_the_corpus_is_judged_as_verify_judges_it(sankid):
    events = shared_lines("cases/games.jsonl.gz")
    expected = shared_lines("cases/games.judgements.jsonl")
    urls = [tag[1] for event in events for tag in event["tags"] if tag[0] == "timing_relay"]
    with ScriptedRelay(events, nip77=True) as relay:
        daemon = follow(sankid, relay, public_url=max(set(urls), key=urls.count),
                        timestamper=named_in(events, "p", "timestamper"))

        def differences():
            found = {line["conclusion"]: line for line in
                     json_lines(daemon.ctl("--json", "conclusions", "--all").stdout)}
            return [(line, found.get(line["conclusion"])) for line in expected
                    if not line.items() <= found.get(line["conclusion"], {}).items()]
        try:
            wait_for(lambda: not differences())
        finally:
            assert differences() == []


def test_a_live_game_is_validated_only_after_its_horizon(sankid):
    with ScriptedRelay(nip11={**STOCK, "limitation": {"created_at_lower_limit": 1}}) as relay:
        daemon = follow(sankid, relay)
        game = mate(relay.url, at=ago(0))
        relay.add(*game.events)
        daemon.wait_for_reason(game.claim, "incomplete")
        daemon.wait_for_reason(game.claim, "canonical")
        assert ago(0) >= game.claim["created_at"] + 3
        assert len(daemon.results()) == 1 and relay.writes == []


def test_bad_events_are_refused_and_counted_and_change_no_verdict(sankid):
    with ScriptedRelay() as relay:
        game = mate(relay.url)
        rival = game.ply("d8g5", slot=3, at=game.mating["created_at"] - 1)
        genuine = game.events[:-1]
        huge = Key().sign(3423, [["e", game.id, "", "game_session"]], "x" * 200_000, ago(19))
        relay.add(*genuine, huge, {**rival, "sig": game.mating["sig"]},
                  {**rival, "tags": rival["tags"] + [["alt", 7]]})
        daemon = follow(sankid, relay)
        daemon.wait_for_reason(game.claim, "canonical")
        refused = daemon.status()["refused"]
        assert min(refused["forged"], refused["malformed"], refused["oversized"]) > 0
        assert not held(daemon) & {rival["id"], huge["id"]}


@pytest.mark.parametrize("nip11, settings, reason, advice", [
    (STOCK, {}, "loose_relay", "past_tolerance"),
    (None, {}, "loose_relay", "past_tolerance"),
    (404, {}, "loose_relay", "past_tolerance"),
    (b"<html>", {}, "loose_relay", "past_tolerance"),
    (STOCK, {"past_tolerance": 1, "trusted_since": "2020-01-01"}, "unwatched", "keeps_evidence"),
])
def test_a_stock_relay_gets_no_verdict_and_one_line_of_advice(sankid, nip11, settings, reason,
                                                              advice):
    with ScriptedRelay(nip11=nip11) as relay:
        game = lie(relay.url, at=ago(600))
        relay.add(*game.events)
        daemon = follow(sankid, relay, **settings)
        assert daemon.wait_for_reason(game.claim, reason)["state"] == "unverifiable"
        relay.drop_clients()
        wait_for(lambda: state_of(daemon)["reconnections"] == 1)
        wait_until_live(daemon)
        assert len([line for line in daemon.log().splitlines() if advice in line]) == 1
        assert relay.writes == []


@needs_localhost
def test_a_url_is_the_same_relay_in_any_spelling(sankid):
    with ScriptedRelay() as relay:
        game = mate(f"ws://localhost:{relay.port}/")
        relay.add(*game.events)
        daemon = sankid(following(f"ws://LocalHost:{relay.port}"))
        daemon.wait_for_reason(game.claim, "canonical")


def test_a_url_in_an_event_is_never_followed(sankid):
    with ScriptedRelay() as relay, ScriptedRelay() as other:
        game = mate(other.url)
        relay.add(*game.events)
        follow(sankid, relay).wait_for_reason(game.claim, "unfollowed_relay")
        assert other.connections == other.nip11_reads == 0


def test_a_second_relay_costs_no_second_signature_check(sankid):
    with ScriptedRelay() as first, ScriptedRelay() as second:
        daemon = sankid({**following(first.url), **following(second.url, "second")})
        wait_until_live(wait_until_live(daemon), 1)
        game = mate(second.url, at=ago(0))
        first.add(*game.events)
        daemon.wait_for_reason(game.claim, "untimed")
        second.add(*game.events)
        daemon.wait_for_reason(game.claim, "canonical")
        assert daemon.status()["signature_checks"] == len(game.events)
