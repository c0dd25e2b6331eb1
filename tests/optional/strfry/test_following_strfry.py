"""The two settings of a real strfry that can blind a follower."""
import pytest
from strfry import Strfry

from client import Client
from conftest import sankid  # noqa: F401
from daemon import following
from followed import lie, mate, state_of
from programs import wait_for
from signing import Key

VOUCHED = {"past_tolerance": 1, "trusted_since": "2020-01-01", "keeps_evidence": True}


@pytest.fixture
def strfry():
    with Strfry() as relay:
        yield relay


def publish(relay, *games):
    with Client(relay.url) as client:
        for game in games:
            client.publish(*game.events)


def test_filter_validation_is_adapted_to(sankid, strfry):  # noqa: F811
    strfry.start("relay { filterValidation { enabled = true } }")
    timestamper = Key()
    honest, false = mate(strfry.url), lie(strfry.url)
    attested = mate(None, timestamper=timestamper)
    publish(strfry, honest, false, attested)
    daemon = sankid(following(strfry.url, timestamper=timestamper.pubkey, **VOUCHED))
    daemon.wait_for_counts(valid=2, invalid=1)
    assert daemon.judgement(false.claim)["state"] == "invalid"
    wait_for(lambda: state_of(daemon)["state"] == "live")
    assert state_of(daemon)["problem"] is None


@pytest.mark.parametrize("authenticates", [True, False])
def test_restricted_plies_accuse_nobody(sankid, strfry, authenticates):  # noqa: F811
    service = strfry.url if authenticates else ""
    strfry.start(f'relay {{ auth {{ restrictedReadKinds = "3423"\nserviceUrl = "{service}" }} }}')
    publish(strfry, game := mate(strfry.url))
    daemon = sankid(following(strfry.url, **VOUCHED))
    wait_for(lambda: "restrictedReadKinds" in (state_of(daemon)["problem"] or ""))
    assert daemon.judgement(game.claim)["state"] == "pending" and daemon.notices() == []


@pytest.mark.parametrize("authenticates", [True, False])
def test_restricted_conclusions_are_a_problem(sankid, strfry, authenticates):  # noqa: F811
    service = strfry.url if authenticates else ""
    strfry.start(f'relay {{ auth {{ restrictedReadKinds = "3425"\nserviceUrl = "{service}" }} }}')
    publish(strfry, mate(strfry.url))
    daemon = sankid(following(strfry.url, **VOUCHED))
    wait_for(lambda: "restrictedReadKinds" in (state_of(daemon)["problem"] or ""))
