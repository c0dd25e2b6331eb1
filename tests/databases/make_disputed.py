"""Has release 0.1.0 publish results and notices, many of which later releases would withhold.

    SANKID_BUILD=DIR PYTHONPATH=tests/system /usr/bin/python3 tests/databases/make_disputed.py
"""
import gzip
import json
import pathlib

import test_verdicts_fault as scenes
from daemon import Daemon, following
from feeding import LiveGame
from followed import ago, lie, mate, wait_until_live
from operating import events_of, lines
from programs import wait_for
from sanki import FOOLS_MATE, Game
from scripted_relay import WINDOW, ScriptedRelay
from signing import Key
from verdicts import judged, published, stopped, wait_until

CLUB, DELETING = "wss://club.example.org", "wss://deleting.example.org"

# As a club: a win on time through our own outage, and a mate.
daemon = Daemon({"feed": {"public_url": CLUB}}).start()
flagged, mated = LiveGame(CLUB, time_control=[("3",)]), LiveGame(CLUB)
mated.play(FOOLS_MATE)
mated.conclude("checkmate", "second")
daemon.publish(*events_of(flagged, mated))
with stopped(daemon):
    wait_until(ago(-8))
daemon.publish(claim := flagged.conclude("timeout", "second"))
judged(daemon, claim)
daemon.stop()

# As a follower: history that nobody vouched for, with honest claims that were overtaken.
history = [scene()[0] for scene in scenes.HONEST + scenes.LIES if "flood" not in scene.__name__]
history += [mate(scenes.RELAY, ago(900), matchmaker=Key()), lie(scenes.RELAY, ago(900)),
            mate(scenes.RELAY, ago(900), timestamper=Key("timestamper")),
            odd := mate(scenes.RELAY, ago(900))]
odd.conclude("checkmate", "second", by="first", at=ago(800))  # redundant
odd.conclude("resignation", "second", by="first", at=ago(901))  # before_start
odd.conclude("Not a status", by="first")  # malformed
odd.conclude("agreement", by=Key())  # not_a_player

with ScriptedRelay(events_of(*history), nip11={**WINDOW, "supported_nips": [1, 11]}) as keeping, \
        ScriptedRelay(nip11=WINDOW) as deleting:
    daemon.configure({
        **following(keeping.url, public_url=scenes.RELAY, timestamper=Key("timestamper").pubkey),
        **following(deleting.url, "deleting", public_url=DELETING)})
    wait_until_live(wait_until_live(daemon.start()), 1)

    # White takes g3 back, is mated, and wins on time.
    game = Game(DELETING, at=ago(-1), time_control=[("5",)])
    game.play(FOOLS_MATE[:2])
    taken_back = game.ply("g2g3", slot=2)
    game.play(FOOLS_MATE[2:])
    game.conclude("checkmate", "second")
    game.ply("g3h4")
    claim = game.conclude("timeout", "first", at=game.clock + 6)
    deleting.add(*game.events)
    deleting.delete(game.players["first"], taken_back)
    judged(daemon, claim)
    daemon.wait_for_counts(pending=0, unverifiable=0)
    wait_for(lambda: daemon.status()["outbox"] == 0)
    contents = {"published": published(daemon), "judgements": lines(daemon, "conclusions", "--all")}
    daemon.stop()

folder = pathlib.Path(__file__).parent / "disputed-1"
folder.mkdir()
(folder / "sankid.db.gz").write_bytes(gzip.compress(daemon.database.read_bytes()))
(folder / "contents.json").write_text(json.dumps(contents) + "\n")
daemon.close()
