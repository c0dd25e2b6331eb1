"""How soon after its cutoff a game on a real strfry with the plugin has its result on the feed."""
import concurrent.futures
import itertools
import math
import os
import time

from client import Client
from daemon import RESULT, following
from measure import row, until
from programs import json_lines
from signing import Key, tag_values
from strfry import Strfry
from strfry_plugin import PLUGIN
from traffic import PUBLIC_URL, Traffic, sankid

# At a move a second each, less their pauses, these make 200 events a second.
GAMES_AT_ONCE = 220
CONCLUSION = 3425


def games(bench) -> list[dict]:
    """So many seconds of play, soon to start. The games that would end later are cut short."""
    start = int(time.time()) + 5 + bench.play // 10
    traffic = Traffic(bench.directory, "live", games=GAMES_AT_ONCE + 10 * bench.play, plies=20,
                      interleaved=GAMES_AT_ONCE, pace=1, start=start, attested=0, rivals=0,
                      false_claims=0, redundant=0, relay=PUBLIC_URL)
    return sorted((event for event in json_lines(traffic.path.read_text())
                   if event["created_at"] < start + bench.play),
                  key=lambda event: event["created_at"])


def play(url: str, events: list[dict]) -> None:
    """Sends each second's events evenly over that second."""
    with Client(url) as client, concurrent.futures.ThreadPoolExecutor() as pool:
        answers = pool.submit(lambda: [client.receive() for _ in events])
        for second, group in itertools.groupby(events, lambda event: event["created_at"]):
            due = list(group)
            for number, event in enumerate(due):
                time.sleep(max(0, second + number / len(due) - time.time()))
                client.send("EVENT", event)
        refusals = [answer[3] for answer in answers.result() if not answer[2]]
        assert not refusals, f"{len(refusals)} events were refused, the first as {refusals[0]}"


def await_results(client: Client, name: str, cutoffs: dict[str, int]) -> list[float]:
    delays: dict[str, float] = {}
    while len(delays) < len(cutoffs):
        session, = tag_values(client.next_event(name), "d")
        delays.setdefault(session, time.time() - cutoffs[session])
    return sorted(delays.values())


def measure(bench) -> None:
    work = "beside strfry: a result on the feed, after its cutoff"
    if "STRFRY" not in os.environ:
        return row(work, "skipped: STRFRY is not set")
    with Strfry() as strfry, sankid(following(strfry.url, public_url=PUBLIC_URL)) as daemon:
        strfry.start(f'relay.writePolicy.plugin = "{PLUGIN} --socket {daemon.state}/plugin.sock"')
        with Client(strfry.url) as client:
            client.publish(Key().sign(1))
        until(daemon, lambda now: now["relays"][0]["plugin"])
        events = games(bench)
        cutoffs = {tag_values(event, "e")[0]: event["created_at"]
                   for event in events if event["kind"] == CONCLUSION}
        with daemon.client() as client, concurrent.futures.ThreadPoolExecutor() as pool:
            name, _ = client.subscribe({"kinds": [RESULT]})
            results = pool.submit(await_results, client, name, cutoffs)
            play(strfry.url, events)
            delays = results.result()
        daemon.wait_for_counts(valid=len(cutoffs), invalid=0, unverifiable=0)
    row(f"{work}, at {len(events) / bench.play:.0f} events/s",
        f"median {delays[len(delays) // 2]:.2f} s, 99th percentile "
        f"{delays[math.ceil(0.99 * len(delays)) - 1]:.2f} s, worst {delays[-1]:.2f} s "
        f"of {len(delays):,}")
