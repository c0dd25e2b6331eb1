"""kill -9 at random moments. SANKID_KILLS sets how many times."""
import contextlib
import os
import random
import threading

import websocket

from daemon import following
from disputes import assert_justice, dispute, named
from programs import dump_of, json_lines, sankictl, signed_parts
from scripted_relay import ScriptedRelay

KILLS = int(os.environ.get("SANKID_KILLS", "8"))


@contextlib.contextmanager
def doomed(daemon, chance):
    """Kills the daemon soon: as it starts, while the body runs, or after it."""
    killer = threading.Timer(chance.uniform(0, 0.6) ** 2, daemon.process.kill)
    killer.start()
    yield
    killer.join()
    daemon.kill()


def test_a_follower_that_is_killed_ends_as_an_undisturbed_one(sankid):
    chance = random.Random(1)
    games = []
    with ScriptedRelay() as relay:
        daemon = sankid(following(relay.url), start=False)
        for _ in range(KILLS):
            daemon.launch()
            with doomed(daemon, chance):
                games += [dispute(relay.url) for _ in range(3)]
                relay.add(*(event for game in games[-3:] for event in game.events))
        assert_justice(daemon.start(), games, relay)

        undisturbed = sankid(following(relay.url, publish_notices=False))
        assert_justice(undisturbed, games)
        for game in games[::KILLS // 8]:
            for claim in (game.true_claim, game.false_claim):
                assert daemon.judgement(claim) == undisturbed.judgement(claim)


def test_the_built_in_relay_keeps_what_it_acknowledged_through_kills(sankid):
    chance = random.Random(2)
    daemon = sankid(start=False)
    acknowledged = set()
    for _ in range(KILLS):
        daemon.start()
        with daemon.client() as client, doomed(daemon, chance):
            with contextlib.suppress(OSError, websocket.WebSocketException):
                for _ in range(20):
                    for event in dispute(daemon.url).events:
                        if client.offer(event)[0]:
                            acknowledged.add(event["id"])

    dump = dump_of(signed_parts(daemon.start().ctl("export").stdout))
    assert acknowledged and acknowledged <= {event["id"] for event in json_lines(dump)}
    truth = json_lines(sankictl("--json", "verify", "-", input=dump).stdout)
    daemon.wait_for_counts(**{state: sum(judgement["state"] == state for judgement in truth)
                              for state in ("valid", "invalid", "pending")})
    for judgement in chance.sample(truth, min(len(truth), 50)):
        assert judgement.items() <= daemon.judgement({"id": judgement["conclusion"]}).items()
    accused = sorted(judgement["conclusion"] for judgement in truth
                     if judgement["reason"] == "wrong_verdict")
    published = json_lines(daemon.ctl("export", "--published").stdout)
    assert named([event for event in published if event["kind"] != 33425], "e") == accused
