"""A store that holds millions of events: catching up into it, and every way of reading it."""
import contextlib
import itertools
import json
import os
import random
import shutil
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
    began, before = time.perf_counter(), meter.status(daemon)["events"]
    while (held := meter.status(daemon)["events"]) < events:
        shard = 1 + held // (80 * GAMES_A_SHARD)
        command = generator(seed=1000 + shard, games=min(GAMES_A_SHARD, events // 80),
                            relay=OLD_URL, false_claims=5, start=1600000000 + 100000 * shard)
        with subprocess.Popen(command, stdout=subprocess.PIPE) as games:
            meter.run([SANKICTL, "--socket", daemon.socket, "import", "--relay", OLD_URL, "-"],
                      stdin=games.stdout)
    meter.until(daemon, lambda now: now["judgements"]["pending"] == now["queues"]["agenda"] == 0)
    if held > before:
        row(f"generating and importing {held - before:,} events, on the same cores",
            f"{(held - before) / (time.perf_counter() - began):,.0f} events/s")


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
            return answer.read()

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
            "HTTP metrics": lambda: get("/metrics"),
        }
        for work, action in reads.items():
            row(f"in it: {work}", f"{median_ms(action):.1f} ms")

    game = json.loads(get("/games?limit=1"))["games"][0]
    players = json.loads(get("/standings"))["players"]
    filters = [["", "player=" + player()], ["", "variant=ogi", "variant=chess/ogi", "variant=x"],
               ["", "cadence=blitz", "cadence=correspondence", "rules=" + game["rules"]],
               ["", "state=running", "state=ended", "state=concluded"]]
    for path, places in (("/games", ["since=1600150000", "until=1600150000"]),
                         ("/standings", ["since=1600150000", f"after={players // 2}-0"])):
        queries = ["&".join(filter(None, parts))
                   for parts in itertools.product(*filters, ["", *places])]
        # Among so many, some are slow by chance, so the slowest are timed again.
        queries.sort(key=lambda query: median_ms(lambda: get(f"{path}?{query}"), 3))
        times = {query: median_ms(lambda: get(f"{path}?{query}")) for query in ["", *queries[-9:]]}
        slowest = max(times, key=times.get)
        row(f"in it: HTTP {path}", f"{times['']:.1f} ms; {times[slowest]:.1f} ms under the slowest "
            f"of {len(queries)} filters, `{slowest}`")


def time_results(daemon):
    def read():
        with urllib.request.urlopen(daemon.http + "/results") as answer:
            return sum(piece.count(b"\n") for piece in iter(lambda: answer.read(1 << 18), b""))
    count = read()
    row(f"in it: HTTP results, all {count:,}, once the system has cached them",
        f"{1000 * count / median_ms(read, 5):,.0f}/s")


def time_restart(daemon):
    daemon.stop()
    daemon.launch()
    ready = meter.until(daemon, lambda now: True, pause=0.001)
    row("in it: restart to ready", f"{1000 * ready.seconds:.0f} ms")
    first = median_ms(lambda: urllib.request.urlopen(daemon.http + "/standings").read(), 1)
    row("in it: the first HTTP /standings after that", f"{first:.1f} ms")


def time_bulk_work(daemon):
    held = meter.status(daemon)["events"]
    copy = daemon.directory / "backup.db"
    for words in (["export"], ["backup", copy], ["recheck"]):
        cost, _ = meter.run([SANKICTL, "--socket", daemon.socket, *words], subprocess.DEVNULL)
        row(f"in it: `{words[0]}`", f"{held / cost.seconds:,.0f} events/s")
    assert meter.status(daemon)["queues"]["agenda"] == 0
    copy.unlink()


@contextlib.contextmanager
def filled(bench, prepare):
    """Yields a daemon with the large store, and the [relay] section that vouches for its games."""
    with sankid({"feed": {"public_url": OLD_URL}}) as old:
        config = source(old.url, "old", OLD_URL)
        with sankid(config, start=False) as daemon:
            if bench.state:
                bench.state.mkdir(mode=0o700, exist_ok=True)
                prepare(bench.state.resolve(), daemon.state)
            fill(daemon.start(), bench.large)
            yield daemon, config


def measure_reads(bench):
    with filled(bench, os.symlink) as (daemon, _):
        wait_until_idle(daemon)
        held = meter.status(daemon)["events"]
        row(f"a store of {held:,} events",
            f"{daemon.database.stat().st_size / held:.0f} bytes an event")
        time_restart(daemon)
        time_reads(daemon)
        time_results(daemon)


def measure(bench):
    traffic = bench.traffic
    with filled(bench, shutil.copytree) as (daemon, config):
        before = settled(meter.status(daemon))
        daemon.stop()
        with built_in_relay(traffic) as (url, _):
            with sankid(source(url), start=False) as empty:
                baseline = catch_up(empty, traffic)
            daemon.configure({**config, **source(url)})
            cost = catch_up(daemon, traffic, before)
            row("catching up into the large store", describe(cost, traffic.events)
                + f"; {baseline.seconds / cost.seconds:.0%} of its rate into an empty one")
            time_bulk_work(daemon)
