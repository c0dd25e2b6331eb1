"""Relays that allow little, and say so in a refusal, in a notice or not at all."""
import time

import pytest

from daemon import following
from followed import ago, follow, lie, mate, state_of
from programs import wait_for
from sanki import Game
from scripted_relay import CLOCK, ScriptedRelay
from signing import Key

# Events may come five seconds late, for a test's sake on a busy machine.
PATIENT = {**CLOCK, "limitation": {"created_at_lower_limit": 5}}

REFUSALS = {
    "closed": lambda client, name: client.send("CLOSED", name, "ERROR: bad req: too much"),
    "notice": lambda client, name: client.send("NOTICE", "too much"),
    "notice, then EOSE": lambda client, name: client.send_texts(
        ['["NOTICE","too much"]', f'["EOSE","{name}"]']),
    "silence": lambda client, name: None,
}


class Allowance:
    """So many in any stretch of that many seconds."""

    def __init__(self, count, seconds):
        self.count, self.seconds, self.times = count, seconds, []

    def take(self):
        now = time.monotonic()
        if len(self.times) >= self.count and now - self.times[-self.count] < self.seconds:
            return False
        self.times.append(now)
        return True


def play_for_a_while(relay, count):
    for _ in range(count):
        relay.add(*mate(relay.url, at=ago(0)).events)
        time.sleep(0.4)


@pytest.mark.parametrize("refusal", REFUSALS)
def test_three_kinds_a_filter_and_three_filters_a_req(sankid, refusal):
    with ScriptedRelay(nip11=PATIENT) as relay:
        false = lie(relay.url)
        relay.add(*false.events)
        relay.on_request = lambda client, name, filters: (
            (len(filters) > 3 or any(len(query.get("kinds", [])) > 3 for query in filters))
            and not REFUSALS[refusal](client, name))
        daemon = follow(sankid, relay, timestamper=Key().pubkey)
        daemon.wait_for_reason(false.claim, "wrong_verdict")
        game = mate(relay.url, at=ago(0))
        relay.add(*game.events)
        daemon.wait_for_reason(game.claim, "canonical")
        assert relay.connections == 1


@pytest.mark.parametrize("most, refusal", [(100, "notice, then EOSE"), (20, "closed"), (30, None)])
def test_an_attested_game_with_more_plies_than_a_filter_may_name(sankid, most, refusal):
    timestamper = Key()
    game = Game(at=ago(600), timestamper=timestamper)
    game.play(("f2f3", "e7e5"))
    for i in range(108):
        game.ply(f"no move {i}", slot=200 + i, at=game.now())
    claim = game.conclude("checkmate", "second")
    refuse = REFUSALS.get(refusal, lambda client, name: client.send("EOSE", name))
    with ScriptedRelay(game.events) as relay:
        relay.on_request = lambda client, name, filters: (
            len(filters[0].get("#e", [])) > most and not refuse(client, name))
        daemon = follow(sankid, relay, timestamper=timestamper.pubkey)
        daemon.wait_for_reason(claim, "wrong_verdict")


def test_a_limit_on_filters_is_kept_to(sankid):
    """Twenty filters a minute and 25 games, ten times as fast."""
    with ScriptedRelay(nip11=PATIENT) as relay:
        daemon, filters_allowed = follow(sankid, relay), Allowance(20, 6)
        relay.on_request = lambda client, name, filters: (
            not all(filters_allowed.take() for _ in filters)
            and not client.send("CLOSED", name, "rate-limited: too many filters"))
        play_for_a_while(relay, 25)
        daemon.wait_for_counts(valid=25)


def test_a_relay_that_drops_messages_leaks_no_subscription(sankid):
    with ScriptedRelay(nip11=PATIENT) as relay:
        daemon, messages, crowded = follow(sankid, relay), Allowance(9, 2), []

        def ration(client, message):
            if not messages.take():
                client.send("NOTICE", "rate limited")
            elif message[0] == "REQ" and len({message[1], *client.subscriptions}) > 10:
                crowded.append(message)
                client.send("NOTICE", "Subscription rejected: too many subscriptions")
            else:
                return False
            return True
        relay.on_message = ration
        play_for_a_while(relay, 25)
        daemon.wait_for_counts(valid=25)
        assert "too often" in daemon.log() and crowded == [] and relay.connections == 1


def test_two_subscriptions_are_enough(sankid):
    with ScriptedRelay() as relay:
        relay.add(*(event for i in range(120) for event in lie(relay.url, at=ago(600 + i)).events))
        held_back = []

        def allow_two(client, message):
            """Answers only at the next message, so that requests can overlap."""
            if message[0] == "REQ" and held_back:
                client.send("CLOSED", message[1], "blocked: too many subscriptions")
            elif message[0] == "REQ" and "#e" in message[2]:
                held_back.append(message)
            else:
                return False
            return True

        def answer_and_count():
            for _, name, *filters in held_back[:]:
                held_back.clear()
                relay.answer_request(relay.clients[0], name, filters)
            return daemon.status()["judgements"]["invalid"] == 120
        relay.on_message = allow_two
        daemon = sankid(following(relay.url))  # it can't catch up while an answer is held back
        wait_for(answer_and_count)


def test_a_relay_that_refuses_us_fails_health_and_is_quoted(sankid):
    with ScriptedRelay() as relay:
        relay.on_request = lambda client, name, _: (
            not client.send("CLOSED", name, "restricted: members only"))
        daemon = sankid(following(relay.url))
        assert "members only" in wait_for(lambda: state_of(daemon)["problem"])
        assert state_of(daemon)["state"] == "catching_up"
