"""Honest blitz beside each load, on the built-in relay and on strfry; and their rates of intake."""
import argparse
import collections
import concurrent.futures
import contextlib
import multiprocessing
import os
import resource
import select
import threading
import time
from collections.abc import Callable

from blitz import Blitz, Newcomer
from crowd import Crowd, Peer, Stranger, frame
from daemon import Daemon
from loads import LOADS, World
from measure import processor_seconds, resident_mb, row, run, status, until
from programs import SANKICTL, dump_of, json_lines
from strfry import Strfry
from traffic import Traffic, sankid

WARM_UP_SECONDS = 1
# Strangers have machines of their own, so here they yield the cores.
STRANGERS_NICENESS = 10
DESCRIPTORS = 16384
# Some loads make strfry queue gigabytes a minute, until the machine has no memory left.
STRFRY_MOST_MB = 3000


def crowd_in(port: int, strangers: list[Stranger], seconds: float) -> None:
    os.nice(STRANGERS_NICENESS)
    with Crowd(port, strangers[:DESCRIPTORS - 1000]) as crowd:
        crowd.run(seconds)


def furnish(daemon: Daemon, world: World) -> None:
    if world.stored:
        dump = daemon.directory / "stored.jsonl"
        dump.write_text(dump_of(world.stored))
        run([SANKICTL, "--socket", daemon.socket, "import", "--relay", daemon.url, dump])
        dump.unlink()
        until(daemon, lambda now: now["judgements"]["pending"] == now["queues"]["agenda"] == 0)


def configure(daemon: Daemon, world: World) -> None:
    daemon.configure({"judgement": {"settle": 12}, **world.settings})
    assert daemon.ctl("reload").returncode == 0


def play_beside(relay: Daemon | Strfry, loads: list[Callable], size: int, seconds: float) -> str:
    ours = isinstance(relay, Daemon)
    world = World(relay.url, size, [])
    groups = [load(world) for load in loads]
    # So that each load has its part of the connections that the relay takes.
    strangers = [one for _, one in sorted(
        ((place, one) for group in groups for place, one in enumerate(group)),
        key=lambda pair: pair[0])]
    if ours:
        furnish(relay, world)
    elif len(loads) == 1 and (world.stored or world.settings):
        return "does not apply"
    # Only now, since the above may take longer than the players' clocks and their pings allow.
    with contextlib.closing(Blitz(relay.port, seconds, judged=ours)) as blitz:
        world.honest += [game for games in blitz.games for game in games]
        if ours:
            configure(relay, world)
        before = status(relay) if ours else {}
        crowd = multiprocessing.get_context("fork").Process(
            target=crowd_in, args=(relay.port, strangers, seconds + 60))
        newcomer = Newcomer(relay.port)
        crowd.start()
        try:
            time.sleep(WARM_UP_SECONDS)
            newcomer.start()
            delays = blitz.play()
            newcomer.join()
            after = status(relay) if ours else {}
        finally:
            crowd.kill()
            crowd.join()
    figures = [delays.of_moves(),
               f"a new game in {1e3 * newcomer.took:.0f} ms" if newcomer.took else "no new game",
               f"{resident_mb(relay, 'VmHWM'):.0f} MB"]
    if ours:
        figures += [f"{after['feed']['connections']} connections",
                    delays.of_verdicts(),
                    f"{(after['database_bytes'] - before['database_bytes']) / 1e6:.0f} MB stored",
                    f"{after['relays'][0]['outages'] - before['relays'][0]['outages']} outages"]
    return ", ".join(figures)


def stop_if_too_large(strfry: Strfry, played: threading.Event) -> bool:
    """By resident memory, as in our own figure: a limit of the kernel's counts unused pages too."""
    # A strfry that has crashed has no figure for its memory.
    with contextlib.suppress(IndexError):
        while not played.wait(0.1):
            if resident_mb(strfry) > STRFRY_MOST_MB:
                strfry.kill()
                return True
    return False


def play_on_strfry(loads: list[Callable], size: int, seconds: float) -> str:
    played = threading.Event()
    with Strfry() as strfry, concurrent.futures.ThreadPoolExecutor() as watcher:
        too_large = watcher.submit(stop_if_too_large, strfry.start(), played)
        try:
            figures = play_beside(strfry, loads, size, seconds)
        except OSError as error:
            figures = f"a player's connection failed ({error!r})"
        finally:
            played.set()
        if too_large.result():
            return f"stopped at {STRFRY_MOST_MB} MB"
        # Asked to stop, it would first work through all that it has queued.
        strfry.kill()
        return figures


def allow_crowds() -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (DESCRIPTORS, most))


def measure(bench: argparse.Namespace) -> None:
    allow_crowds()
    cases = {name: (load.__doc__, [load]) for name, load in LOADS.items()}
    # Under min_free the others would be refused, and strangers could start no games.
    cases["all"] = "all of those at once, but short-of-space", [
        load for name, load in LOADS.items() if name != "short-of-space"]
    row("honest blitz while strangers send...", "sent to delivered: median / 99th / worst")
    for size in bench.size or (1, 10):
        for name in bench.load or cases:
            title, loads = cases[name]
            with sankid() as daemon:
                figures = play_beside(daemon, loads, size, bench.seconds)
            if os.environ.get("STRFRY"):
                figures += "; strfry: " + play_on_strfry(loads, size, bench.seconds)
            row(f"{name}{f' x{size}' * (size > 1)}: {title}", figures)


def intake(bench: argparse.Namespace, relay: Daemon | Strfry,
           connections: int = 50) -> tuple[float, str]:
    """Events a second, and in words. They are of one second, so all must go within the window."""
    second = int(time.time()) + 20
    traffic = Traffic(bench.directory, "intake", games=400, interleaved=200, pace=0, attested=0,
                      rivals=0, start=second, relay=relay.url)
    lines = traffic.path.read_bytes().splitlines()
    # A game keeps to one connection, so that its events come in order.
    game_of: dict[str, int] = {}
    pieces = collections.defaultdict(list)
    for line, event in reversed(list(zip(lines, json_lines(traffic.path.read_text())))):
        named = [event["id"], *(tag[1] for tag in event["tags"]
                                if tag[0] == "e" and tag[-1] != "rules")]
        game = next((game_of[name] for name in named if name in game_of), len(game_of))
        game_of.update(dict.fromkeys(named, game))
        pieces[game % connections].append(frame(b'["EVENT",' + line + b"]"))
    unsent = {Peer(relay.port).socket: memoryview(b"".join(reversed(frames)))
              for frames in pieces.values()}
    heard = {one: bytearray() for one in unsent}
    for one in unsent:
        one.setblocking(False)
    time.sleep(max(0, second - 5 - time.time()))
    began, processor, answered = time.perf_counter(), processor_seconds(relay), 0
    while answered < len(lines):
        readable, writable, _ = select.select(heard, [one for one in unsent if unsent[one]], [], 30)
        assert readable or writable, "an OK never came"
        for one in writable:
            unsent[one] = unsent[one][one.send(unsent[one]):]
        for one in readable:
            before = len(heard[one])
            heard[one] += one.recv(1 << 18)
            answered += heard[one].count(b'"]', max(0, before - 1))
        time.sleep(0.002)
    rate = len(lines) / (time.perf_counter() - began)
    each = (processor_seconds(relay) - processor) / len(lines)
    for one, answers in heard.items():
        one.close()
        assert (at := answers.find(b",false,")) < 0, answers[at:at + 100]
    return rate, f"{rate:,.0f}/s, {1e6 * each:.0f} us of processor time each"


def measure_intake(bench: argparse.Namespace) -> None:
    with sankid() as daemon:
        ours, words = intake(bench, daemon)
    row("the built-in relay accepts game events", words)
    if os.environ.get("STRFRY"):
        with Strfry() as strfry:
            theirs, words = intake(bench, strfry.start())
        row("strfry accepts them", f"{words}; our rate is {ours / theirs:.1f} times that")
