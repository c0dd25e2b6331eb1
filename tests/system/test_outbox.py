"""Each of our events reaches each relay once, however the relay makes us wait or work for it."""
import time

import pytest

from daemon import following
from followed import ago, follow, lie, mate, state_of, wait_until_live, without
from programs import wait_for
from sanki import FOOLS_MATE, Game
from scripted_relay import CLOCK, ScriptedRelay
from signing import Key, is_genuine, tag_values


def ours(relay):
    return relay.select({"kinds": [5, 1985, 33425]})


def wait_until_sent(daemon, relay, count):
    relay.wait_for(lambda: len(ours(relay)) >= count)
    wait_for(lambda: daemon.status()["outbox"] == 0)
    assert len(ours(relay)) == count and all(map(is_genuine, ours(relay)))


def work_of(event):
    return 256 - int(event["id"], 16).bit_length()


def test_notices_go_to_each_relay_once_and_results_only_where_asked(sankid):
    with ScriptedRelay() as relay, ScriptedRelay() as other:
        relay.add(*lie(relay.url).events, *mate(relay.url).events)
        other.stop()
        daemon = sankid({**following(relay.url),
                         **following(other.url, "other", publish_results=True)})
        daemon.wait_for_counts(valid=1, invalid=1)
        relay.wait_for(relay.written)
        wait_for(lambda: daemon.status()["outbox"] == 2)
        daemon.kill()
        other.start()
        wait_until_sent(daemon.start(), other, 2)
        assert other.written(kind=1985) == relay.writes and len(other.writes) == 2


@pytest.mark.parametrize("fault", ["error", "hang up", "kill"])
def test_the_same_event_is_sent_until_it_has_its_ok(sankid, fault):
    with ScriptedRelay() as relay:
        relay.add(*lie(relay.url).events)
        tried = []

        def fail_once(client, message):
            if message[0] != "EVENT" or tried:
                return False
            tried.append(message[1])
            if fault == "error":
                client.send("OK", message[1]["id"], False, "error: try later")
            elif fault == "hang up":
                client.close()
            return True
        relay.on_message = fail_once
        daemon = sankid(following(relay.url))
        relay.wait_for(lambda: tried)
        if fault == "kill":
            daemon.kill()
            daemon.start()
        wait_until_sent(daemon, relay, 1)
        assert relay.writes == tried


def test_a_refusal_as_duplicate_is_an_ok(sankid):
    with ScriptedRelay() as relay:
        relay.add(*lie(relay.url).events)
        relay.on_write = lambda *_: (False, "duplicate: already have it")
        daemon = follow(sankid, relay)
        relay.wait_for(relay.written)
        wait_for(lambda: daemon.status()["outbox"] == 0)
        assert len(relay.writes) == 1


def test_an_event_that_is_refused_holds_back_no_other(sankid):
    with ScriptedRelay() as relay:
        relay.add(*(event for _ in range(40) for event in lie(relay.url).events))
        refused = set()

        def refuse_the_first_twenty(_, event):
            if len(refused) < 20:
                refused.add(event["id"])
            return (False, "error: not this one") if event["id"] in refused else None
        relay.on_write = refuse_the_first_twenty
        daemon = follow(sankid, relay)
        relay.wait_for(lambda: len(ours(relay)) == 20)
        wait_for(lambda: daemon.status()["outbox"] == 20)


@pytest.mark.parametrize("refusal", ["blocked: not a member", "invalid: kind not allowed",
                                     "pow: difficulty 60 is required"])
def test_an_event_that_is_refused_for_good_is_dropped_and_counted(sankid, refusal):
    with ScriptedRelay() as relay:
        relay.add(*lie(relay.url).events)
        relay.on_write = lambda *_: (False, refusal)
        daemon = follow(sankid, relay)
        wait_for(lambda: daemon.status()["outbox_dropped"] == 1)
        assert daemon.status()["outbox"] == 0 and len(relay.writes) == 1
        assert refusal in state_of(daemon)["last_error"] and len(daemon.notices()) == 1


def test_a_relay_that_is_not_followed_is_only_published_to(sankid):
    with ScriptedRelay() as relay, ScriptedRelay() as other:
        relay.add(*lie(relay.url).events)
        daemon = follow(sankid, relay, following(other.url, "other", follow=False))
        wait_until_sent(wait_until_live(daemon, 1), other, 1)
        assert other.requests == []


def test_sending_slows_to_the_relays_rate(sankid):
    with ScriptedRelay() as relay:
        relay.add(*(event for _ in range(40) for event in lie(relay.url).events))
        accepted = []

        def ten_a_second(client, event):
            if len(accepted) >= 10 and time.monotonic() - accepted[-10] < 1:
                return False, "rate-limited: slow down"
            accepted.append(time.monotonic())
        relay.on_write = ten_a_second
        wait_until_sent(follow(sankid, relay), relay, 40)
        assert len(relay.writes) < 80


@pytest.mark.parametrize("advertised, refusal", [
    (10, "pow: never said"), (0, "pow: 9a45f has 3, less than 10"), (0, "pow: more, please")])
def test_proof_of_work_is_given_where_it_is_asked(sankid, advertised, refusal):
    nip11 = {**CLOCK, "limitation": {**CLOCK["limitation"], "min_pow_difficulty": advertised}}
    with ScriptedRelay(nip11=nip11) as relay:
        relay.add(*lie(relay.url).events, *lie(relay.url).events)
        relay.on_write = lambda client, event: (
            None if tag_values(event, "nonce") and work_of(event) >= 10 else (False, refusal))
        daemon = follow(sankid, relay)
        wait_until_sent(daemon, relay, 2)
        assert ({event["content"] for event in ours(relay)}
                == {event["content"] for event in daemon.notices()})
        assert not advertised or len(relay.writes) == 2


def test_a_mined_notice_survives_a_restart_and_is_named_by_its_retraction(sankid):
    timestamper = Key()
    game = Game(at=ago(60), timestamper=timestamper)
    game.play(FOOLS_MATE[:3])
    mating = game.ply(FOOLS_MATE[3], attest=False)
    game.conclude("checkmate", "second")
    nip11 = {**CLOCK, "limitation": {**CLOCK["limitation"], "min_pow_difficulty": 8}}
    with ScriptedRelay(without(game.events, mating), nip11=nip11) as relay:
        unanswered = []
        relay.on_message = lambda client, message: (
            message[0] == "EVENT" and not unanswered.append(message[1]))
        daemon = follow(sankid, relay, timestamper=timestamper.pubkey)
        relay.wait_for(lambda: unanswered)
        daemon.kill()
        relay.on_message = lambda *_: False
        wait_until_sent(daemon.start(), relay, 1)
        assert relay.writes == unanswered

        relay.add(mating, game.attest(mating))
        wait_until_sent(daemon, relay, 3)
        assert unanswered[0]["id"] in tag_values(relay.written(kind=5)[0], "e")
        assert min(map(work_of, relay.writes)) >= 8


@pytest.mark.parametrize("stored_unacknowledged", [False, True])
def test_an_event_refused_as_too_old_is_dated_anew_unless_the_relay_has_it(
        sankid, stored_unacknowledged):
    with ScriptedRelay() as relay:
        relay.add(*lie(relay.url).events)
        first = []
        relay.on_message = lambda client, message: (
            message[0] == "EVENT" and not first.append(message[1]))
        daemon = follow(sankid, relay)
        [original] = relay.wait_for(lambda: first)
        daemon.stop()
        if stored_unacknowledged:
            relay.add(original)
        wait_for(lambda: ago(4) > original["created_at"])
        relay.on_message = lambda *_: False
        relay.on_write = lambda client, event: (
            (False, "invalid: created_at too early") if event["created_at"] < ago(3) else None)
        wait_until_sent(wait_until_live(daemon.start()), relay, 1)
        [held] = ours(relay)
        assert (held == original) == stored_unacknowledged
        assert (held["tags"], held["content"]) == (original["tags"], original["content"])
