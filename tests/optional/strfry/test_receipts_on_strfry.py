"""tests/system/test_receipts.py with a real strfry for its relay, and what takes too long there."""
import os
import time

import pytest
from strfry import Strfry

from client import Client
from conftest import sankid  # noqa: F401
from sanki import FOOLS_MATE
from signing import Key, tag_values
from strfry_plugin import deletion
from test_receipts import *  # noqa: F401, F403
from test_receipts import BLITZ, Site, pass_second

AWAY = int(os.environ.get("SANKID_AWAY", "600"))
SLOW = (("3600",),)


@pytest.fixture
def relay():
    with Strfry() as strfry:
        yield strfry.start()
        print(strfry.log.read_text()[-4000:])


def test_every_game_is_judged_after_ten_minutes_without_the_daemon(sankid, relay):  # noqa: F811
    site = Site(sankid, relay).judged()
    pass_second(time.time() + 6)  # no game that may be older than the plugin gets a notice
    throughout, ended = (site.begin(time_control=SLOW) for _ in range(2))
    first_move, = site.play(throughout, FOOLS_MATE[:1])
    site.play(ended, FOOLS_MATE[:3])
    site.daemon.kill()
    back_at = time.time() + AWAY
    site.play(ended, FOOLS_MATE[3:], slot=3)
    true, false = [site.conclude(ended, "checkmate", "second")], []
    while time.time() < back_at:
        flagged = site.begin(["e2e4"], time_control=BLITZ)
        true.append(site.mate()[1])
        false.append(site.conclude(site.begin(FOOLS_MATE[:2]), "checkmate", "first"))
        with Client(relay.url) as client:
            client.publish(Key().sign(1))
            assert not client.offer(deletion(first_move["id"], by=throughout.players["first"],
                                             at=None))[0]
        pass_second(time.time() + 10)
        true.append(site.conclude(flagged, "timeout", "first"))
    site.play(throughout, FOOLS_MATE[1:3], slot=1)
    site.daemon.start()
    site.play(throughout, FOOLS_MATE[3:], slot=3)
    true.append(site.conclude(throughout, "checkmate", "second"))

    site.daemon.wait_for_counts(valid=1 + len(true), invalid=len(false), pending=0, unverifiable=0)
    assert {site.daemon.judgement(claim)["reason"] for claim in true} == {"canonical"}
    assert len(site.daemon.results()) == 1 + len(true)
    assert ({tag_values(notice, "e")[0] for notice in site.daemon.notices()}
            == {claim["id"] for claim in false})
    assert site.problems() == ""
    print(f"{len(true)} true claims and {len(false)} false ones")
