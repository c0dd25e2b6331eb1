"""Writes the sample database of the present schema version, and what it must give back.

    PYTHONPATH=tests/system /usr/bin/python3 tests/databases/make.py VERSION
"""
import gzip
import json
import pathlib
import sys
import time

from daemon import Daemon, following
from disputes import dispute
from programs import signed_parts
from sanki import Game
from scripted_relay import ScriptedRelay
from signing import Key

URL = "wss://relay.example.org"
timestamper = Key("timestamper")
at = int(time.time()) - 600
games = [dispute(URL, at=at), dispute(URL, at=at, matchmaker=Key()),
         dispute(None, at=at, timestamper=timestamper), dispute("wss://other.example.org", at=at)]
running = Game(URL, at=at, variants=("ogi", "xiongqi"))
running.ply("e2e4", tags=[["client", "nul \0, delete \x7f and ōgi"]])
events = [event for game in (*games, running) for event in game.events]
events.append(Game(URL, at=at).conclude("timeout", "first"))

with ScriptedRelay(events) as relay, ScriptedRelay(events[:5]) as second:
    relay.on_write = lambda client, event: (False, "error: not now")
    daemon = Daemon({**following(relay.url, public_url=URL, timestamper=timestamper.pubkey),
                     **following(second.url, "second", publish_notices=False)}).start()
    daemon.wait_for_counts(valid=3, invalid=3, pending=1, unverifiable=2)
    contents = {name: signed_parts(daemon.ctl(*words).stdout) for name, words in {
        "events": ["export"], "published": ["export", "--published"],
        "judgements": ["--json", "conclusions"]}.items()}
    daemon.stop()

folder = pathlib.Path(__file__).parent / sys.argv[1]
folder.mkdir()
(folder / "sankid.db.gz").write_bytes(gzip.compress(daemon.database.read_bytes()))
(folder / "contents.json").write_text(json.dumps(contents) + "\n")
daemon.close()
