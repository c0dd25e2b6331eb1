"""What docs/clients.md and examples/ give, run as they stand."""
import json
import re
import subprocess
import sys

from apps import distrust, load_results, resigned, scores
from operating import LONG_AGO, stamp
from programs import PATIENCE, ROOT, wait_for
from signing import Key, tag_values


def test_a_game_can_be_played_from_the_manual(sankid):
    daemon = sankid()
    alice, bob = Key(), Key()
    manual = (ROOT / "docs/clients.md").read_text()
    templates = re.search("## The events of a game.*?```json\n(.*?)```", manual, re.S)[1]
    known = {"alice": alice.pubkey, "bob": bob.pubkey, "relay": daemon.url,
             "in two minutes": str(stamp() + 120)}
    for template, signer, name in zip(templates.split("\n\n"), [alice, bob] * 2,
                                      ["challenge", "session", "ply", "conclusion"], strict=True):
        draft = json.loads(re.sub("<(.*?)>", lambda blank: known[blank[1]], template))
        event = signer.sign(draft["kind"], draft["tags"], draft["content"], stamp())
        daemon.publish(event)
        known[name] = event["id"]
    result, = wait_for(daemon.results)
    assert tag_values(result, "plies") == ["1"]
    assert scores(daemon)[alice.pubkey] == (1, 0, 0, 1)


def test_the_leaderboard_stays_right_through_revisions_and_downtime(sankid, tmp_path):
    daemon = sankid()
    ann, ben = players = Key(), Key()
    command = [sys.executable, ROOT / "examples/leaderboard.py", daemon.http, tmp_path / "board.db"]

    def board(*options):
        return subprocess.run([*command, *options], check=True, stdout=subprocess.PIPE, text=True,
                              timeout=PATIENCE).stdout.strip().splitlines()
    doubted = resigned(daemon.url, loser="second", players=players)
    load_results(daemon, [
        doubted, resigned(daemon.url, LONG_AGO + 1000, loser="second", players=players),
        resigned(daemon.url, LONG_AGO + 2000, players=players, time_control=[("900",)]),
        resigned(daemon.url, LONG_AGO + 3000, players=players, moves=())])
    assert board() == [f"{ann.pubkey} 2 of 3", f"{ben.pubkey} 1 of 3"]
    assert board("--cadence", "rapid") == [f"{ben.pubkey} 1 of 1", f"{ann.pubkey} 0 of 1"]

    distrust(daemon, doubted)
    wait_for(lambda: board() == sorted(f"{key.pubkey} 1 of 2" for key in players))
    distrust(daemon, doubted, "--undo")
    wait_for(lambda: daemon.query({"#d": [doubted.id], "#s": ["resignation"]}))
    daemon.stop()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          text=True) as waiting:
        try:
            assert "trying again" in waiting.stderr.readline()
            daemon.start()
            assert waiting.communicate(timeout=PATIENCE)[0].startswith(f"{ann.pubkey} 2 of 3\n")
        finally:
            waiting.kill()
