"""Sashité's real bots, with sankid as their only relay."""
import concurrent.futures
import json
import os
import subprocess

from conftest import sankid  # noqa: F401
from feeding import get
from programs import json_lines, sankictl
from signing import tag_values

NAME = "wss://relay.example.org"  # what the events designate; the bots connect to --socket only
GAMES = [
    ["--variant", "chess"],
    ["--variant", "ogi"],
    ["--variant", "xiongqi,chess"],
    ["--variant", "ogi,xiongqi", "--time-control", "0,5,1", "--stop-after", "2"],
]


def test_whole_games_are_played_and_validated(sankid):  # noqa: F811
    def play(options):
        done = subprocess.run([os.environ["SANKI_BOTS"], "--socket", daemon.url,
                               "--designate", NAME, *options], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    daemon = sankid({"feed": {"public_url": NAME}})
    with concurrent.futures.ThreadPoolExecutor(len(GAMES)) as pool:
        conclusions = list(pool.map(play, GAMES))

    daemon.wait_for_counts(pending=0, invalid=0, unverifiable=0)
    for conclusion in conclusions:
        session, = tag_values(conclusion, "e")
        result, = daemon.query({"kinds": [33425], "#d": [session]})
        assert daemon.judgement(conclusion)["state"] == "valid"
        assert tag_values(result, "s") == [conclusion["content"]]
        checked = sankictl("--json", "verify", "-", input=get(daemon, f"/evidence/{session}").text)
        assert {line["state"] for line in json_lines(checked.stdout)} == {"valid"}
        print(conclusion["content"], len(get(daemon, f"/story/{session}").json["half_moves"]))
    assert conclusions[-1]["content"] == "timeout" and daemon.notices() == []
