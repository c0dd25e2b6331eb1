"""Latency on the built-in relay."""
import re
import subprocess
import time

import measure as meter
from daemon import following
from measure import row
from programs import BUILD
from sanki import FOOLS_MATE, Game
from signing import tag_values
from traffic import Traffic, sankid


def delay_beside_flood(bench, daemon, seed):
    """Milliseconds from a verdict's becoming final, in the flood's second, to its delivery."""
    second = int(time.time()) + 2
    flood = Traffic(bench.directory, "flood", games=0, marathon=1000, seed=seed, pace=0,
                    start=second, relay=daemon.url)
    assert daemon.ctl("import", "--relay", daemon.url, flood.path).returncode == 0
    game = Game(daemon.url, at=second)
    for move in FOOLS_MATE:
        game.ply(move, at=second)
    game.conclude("checkmate", "second", at=second)
    with daemon.client() as client:
        name, _ = client.subscribe({"kinds": [33425], "#d": [game.id]})
        client.publish(*game.events)
        assert tag_values(client.next_event(name), "s") == ["checkmate"]
        return 1000 * (time.time() - (second + 2))


def measure(bench):
    with sankid() as daemon:
        delays = [delay_beside_flood(bench, daemon, seed) for seed in range(8)]
        daemon.wait_for_counts(invalid=8000)
        row("a verdict due together with 1,000 false Conclusions of a 600-Ply session",
            f"delivered within {max(delays):.0f} ms (worst of {len(delays)})")
    # Verdicts go out once a second, so a 99th percentile needs hundreds of seconds.
    for subscribers, rate, seconds in ((1000, 200, 60), (1, 2000, 20), (1000, 2000, 200)):
        with sankid() as daemon:
            lines = subprocess.check_output(
                [BUILD / "bench/feed", *map(str, (daemon.port, subscribers, rate, seconds))],
                text=True).splitlines()
        for line in lines[:3 if subscribers == 1 else 2]:
            work, figure = re.split(r" {2,}", line, maxsplit=1)
            row(f"built-in relay, {rate:,} events/s, {subscribers:,} subscribed: {work}",
                " ".join(figure.split()))


def measure_following(_, rate=6000, seconds=60):
    """A follower's cost at a steady rate, which includes its re-queries and inquiries."""
    with sankid() as relay, sankid(following(relay.url)) as follower:
        meter.until(follower, lambda now: now["relays"][0]["state"] == "live")
        before = [meter.processor_seconds(daemon) for daemon in (relay, follower)]
        subprocess.run([BUILD / "bench/feed", *map(str, (relay.port, 1, rate, seconds))],
                       stdout=subprocess.DEVNULL, check=True)
        played = meter.status(relay)
        meter.until(follower, lambda now: now["judgements"] == played["judgements"], pause=0.2)
        for work, daemon, began in zip(("timing", "following"), (relay, follower), before):
            each = (meter.processor_seconds(daemon) - began) / played["events"]
            row(f"{work} {rate:,} live events/s",
                f"{each * 1e6:.0f} us an event, or {each * rate:.2f} cores")
