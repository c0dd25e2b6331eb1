"""What a final verdict outlasts, and what withdraws it."""
import pytest

from daemon import following
from followed import follow, lie, mate, wait_until_live
from programs import wait_for
from scripted_relay import CLOCK, ScriptedRelay
from signing import Key, tag_values

LAPSES = {"loose_relay": 404, "unwatched": {**CLOCK, "supported_nips": [1, 9, 11]}}


def statuses(daemon):
    return [tag_values(result, "s")[0] for result in daemon.results()]


def show_document(daemon, relay, document):
    """Returns once the daemon has taken note of it."""
    relay.nip11 = document
    wait_until_live(daemon.restart())


def disturb(daemon, relay, game, reason):
    """A stranger has the session judged again."""
    relay.add(intrusion := game.conclude("timeout", "first", by=Key()))
    daemon.wait_for_reason(intrusion, reason)


@pytest.mark.parametrize("reason", LAPSES)
def test_verdicts_outlast_a_lapse_of_the_relays_document_until_the_operator_asks(sankid, reason):
    with ScriptedRelay() as relay:
        honest, false = mate(relay.url), lie(relay.url)
        relay.add(*honest.events, *false.events)
        daemon = follow(sankid, relay)
        daemon.wait_for_counts(valid=1, invalid=1)
        published = daemon.results(), daemon.notices()

        show_document(daemon, relay, LAPSES[reason])
        show_document(daemon, relay, CLOCK)
        for game in (honest, false, honest):
            disturb(daemon, relay, game, reason)
        assert (daemon.results(), daemon.notices()) == published
        assert daemon.judgement(honest.claim)["reason"] == "canonical"

        daemon.ask("recheck", honest.id)
        daemon.wait_for_reason(honest.claim, reason)
        assert statuses(daemon) == ["void"] and daemon.notices() == published[1]
        daemon.ask("recheck")
        daemon.wait_for_reason(false.claim, reason)
        assert daemon.notices() == []


def test_a_verdict_does_not_outlast_evidence_against_it(sankid):
    with ScriptedRelay() as relay:
        game = lie(relay.url)
        relay.add(*game.events)
        daemon = follow(sankid, relay)
        daemon.wait_for_reason(game.claim, "wrong_verdict")
        show_document(daemon, relay, LAPSES["unwatched"])
        relay.add(*(game.ply(move, at=game.claim["created_at"]) for move in ("g2g4", "d8h4")))
        daemon.wait_for_reason(game.claim, "unwatched")
        assert daemon.notices() == []


def test_an_operator_who_stops_vouching_withdraws_the_results(sankid):
    with ScriptedRelay() as relay:
        relay.add(*(game := mate(relay.url)).events)
        daemon = follow(sankid, relay)
        daemon.wait_for_reason(game.claim, "canonical")
        daemon.configure(following(relay.url, trusted_since="2100-01-01"))
        daemon.ask("reload")
        wait_for(lambda: statuses(daemon) == ["void"])
