"""A store that holds millions of events: catching up into it, and every way of reading it."""
import random
import subprocess
import time
import urllib.request

import measure as meter
from catch_up import catch_up, describe, settled, source
from measure import median_ms, row
from programs import SANKICTL, json_lines
from traffic import built_in_relay, generator, sankid

OLD_URL = "wss://old.example.org"
GAMES_A_SHARD = 6000


def fill(daemon, events):
    """Imports generated shards on the built-in relay's behalf, so that they are judged too."""
    began, shard = time.perf_counter(), 0
    while meter.status(daemon)["events"] < events:
        shard += 1
        command = generator(seed=1000 + shard, games=min(GAMES_A_SHARD, events // 80),
                            relay=OLD_URL, false_claims=5, start=1600000000 + 100000 * shard)
        with subprocess.Popen(command, stdout=subprocess.PIPE) as games:
            meter.run([SANKICTL, "--socket", daemon.socket, "import", "--relay", OLD_URL, "-"],
                      stdin=games.stdout)
    meter.until(daemon, lambda now: now["judgements"]["pending"] == now["queues"]["agenda"] == 0)
    held = meter.status(daemon)["events"]
    row(f"generating and importing {held:,} events, on the same cores",
        f"{held / (time.perf_counter() - began):,.0f} events/s")


def wait_until_idle(daemon):
    """After bulk work, the index of ids is merged in the background."""
    before = -1
    while (spent := meter.processor_seconds(daemon)) - before > 0.05:
        before = spent
        time.sleep(3)


def time_reads(daemon):
    sessions = json_lines(daemon.ctl("--json", "sessions", "--limit", 2000, "--until",
                                     1600000000 + 150000).stdout)
    chance = random.Random(1)

    def session():
        return chance.choice(sessions)["session"]

    def player():
        return chance.choice(sessions)["players"]["first"]["pubkey"]

    def ctl(*words):
        subprocess.run([SANKICTL, "--socket", daemon.socket, *words], check=True,
                       capture_output=True)

    def get(path):
        with urllib.request.urlopen(daemon.http + path) as answer:
            assert answer.read()

    with daemon.client() as client:
        def last_results():
            assert client.query({"kinds": [33425], "#p": [player()], "limit": 50})
        reads = {
            "`status`": lambda: ctl("status"),
            "`explain`": lambda: ctl("explain", session()),
            "`explain` by prefix": lambda: ctl("explain", session()[:10]),
            "a player's last 50 results on the feed": last_results,
            "an unknown id on the feed":
                lambda: client.query({"ids": [chance.randbytes(32).hex()]}),
            "`sessions --player`": lambda: ctl("sessions", "--player", player()),
            "`sessions --state invalid`": lambda: ctl("sessions", "--state", "invalid"),
            "`conclusions --state invalid`": lambda: ctl("conclusions", "--state", "invalid"),
            "`relays`": lambda: ctl("relays"),
            "`rules`": lambda: ctl("rules"),
            "HTTP judgement": lambda: get("/judgement/" + session()),
            "HTTP story": lambda: get("/story/" + session()),
            "HTTP evidence": lambda: get("/evidence/" + session()),
            "HTTP games": lambda: get("/games"),
            "HTTP games of a player": lambda: get("/games?player=" + player()),
            "HTTP games, when none matches": lambda: get("/games?cadence=correspondence&variant=x"),
            "HTTP standings": lambda: get("/standings"),
            "HTTP standings by variant and date":
                lambda: get("/standings?variant=ogi&since=1600150000"),
            "HTTP metrics": lambda: get("/metrics"),
        }
        for work, action in reads.items():
            row(f"in it: {work}", f"{median_ms(action):.1f} ms")


def time_results(daemon):
    began, count = time.perf_counter(), 0
    with urllib.request.urlopen(daemon.http + "/results") as answer:
        while piece := answer.read(1 << 18):
            count += piece.count(b"\n")
    row(f"in it: HTTP results, all {count:,}", f"{count / (time.perf_counter() - began):,.0f}/s")


def time_restart(daemon):
    daemon.stop()
    daemon.launch()
    ready = meter.until(daemon, lambda now: True, pause=0.001)
    row("in it: restart to ready", f"{1000 * ready.seconds:.0f} ms")


def time_bulk_work(daemon):
    held = meter.status(daemon)["events"]
    copy = daemon.directory / "backup.db"
    for words in (["export"], ["backup", copy], ["recheck"]):
        cost, _ = meter.run([SANKICTL, "--socket", daemon.socket, *words], subprocess.DEVNULL)
        row(f"in it: `{words[0]}`", f"{held / cost.seconds:,.0f} events/s")
    assert meter.status(daemon)["queues"]["agenda"] == 0
    copy.unlink()


def measure(bench):
    traffic = bench.traffic
    with sankid({"feed": {"public_url": OLD_URL}}) as old:
        with sankid(source(old.url, "old", OLD_URL)) as daemon:
            fill(daemon, bench.large)
            before = settled(meter.status(daemon))
            daemon.stop()
            with built_in_relay(traffic) as (url, _):
                with sankid(source(url), start=False) as empty:
                    baseline = catch_up(empty, traffic)
                daemon.configure({**source(old.url, "old", OLD_URL), **source(url)})
                cost = catch_up(daemon, traffic, before)
                row("catching up into that store", describe(cost, traffic.events)
                    + f"; {baseline.seconds / cost.seconds:.0%} of its rate into an empty one")
                time_restart(daemon)
                held = meter.status(daemon)["events"]
                row("its size", f"{daemon.database.stat().st_size / held:.0f} bytes an event")
                wait_until_idle(daemon)
                time_reads(daemon)
                time_results(daemon)
                time_bulk_work(daemon)
