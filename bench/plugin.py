#!/usr/bin/python3
"""What sankid-strfry costs beside a plugin that accepts everything.

    [STRFRY=/path/to/strfry] [SANKID_BUILD=build] bench/plugin.py [EVENTS [ROUNDS]]
"""
import contextlib
import json
import os
import pathlib
import resource
import socket
import statistics
import struct
import subprocess
import sys
import threading
import time

TESTS = pathlib.Path(__file__).resolve().parents[1] / "tests"
sys.path += [str(TESTS / "system"), str(TESTS / "optional/strfry")]

from client import Client  # noqa: E402
from daemon import Daemon  # noqa: E402
from programs import BUILD, json_lines  # noqa: E402
from signing import Key  # noqa: E402
from strfry import Strfry  # noqa: E402
from strfry_plugin import PLUGIN, line_for  # noqa: E402

FUTURE = 900  # lets one batch of signed events serve every round


def notes(count):
    keys = [Key() for _ in range(1000)]
    return [keys[number % 1000].sign(1, [["e", os.urandom(32).hex()], ["p", keys[0].pubkey]],
                                     f"note {number} " * 8) for number in range(count)]


def games(count):
    printed = subprocess.check_output([
        BUILD / "tools/games/sanki-games", "--games", str(count // 60), "--pace", "0",
        "--start", str(int(time.time()) + FUTURE)])
    return json_lines(printed.decode())[:count]


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def lock_step(command, events):
    """One line at a time, as strfry asks. System calls are included."""
    lines = [line_for(event, at=event["created_at"]).encode() + b"\n" for event in events]
    before = children_seconds()
    with subprocess.Popen(f"exec {command}", shell=True, bufsize=0, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as plugin:
        for line in lines:
            plugin.stdin.write(line)
            assert b'"accept"' in plugin.stdout.read(8192)
    return {"plugin, processor us an event": (children_seconds() - before) / len(events) * 1e6}


def frame(event):
    payload = json.dumps(["EVENT", event], separators=(",", ":")).encode()
    return struct.pack(">BBHI", 0x81, 0xfe, len(payload), 0) + payload


def tree_seconds(process):
    """Processor time so far of a running process and its descendants."""
    return sum(int((task / "schedstat").read_text().split()[0]) / 1e9
               + sum(map(tree_seconds, (task / "children").read_text().split()))
               for task in pathlib.Path(f"/proc/{process}/task").iterdir())


def ingest(command, events):
    """Until strfry has acknowledged them all. On a busy machine, only the cost means much."""
    frames = b"".join(map(frame, events))
    with Strfry() as strfry:
        strfry.start(f'relay.writePolicy.plugin = "{command}"\n')
        with Client(strfry.url) as client:
            client.publish(Key().sign(1))
            wire, answers, size = client.socket.sock, [], 0
            accepted = 2 + len(f'["OK","{events[0]["id"]}",true,""]')
            started, before = time.monotonic(), tree_seconds(strfry.process.pid)
            threading.Thread(target=socket.socket.sendall, args=[wire, frames], daemon=True).start()
            while size < accepted * len(events):
                answers.append(wire.recv(1 << 20))
                assert answers[-1], "strfry closed the connection"
                size += len(answers[-1])
            seconds = time.monotonic() - started
            cost = tree_seconds(strfry.process.pid) - before
    assert b"".join(answers).count(b",true,") == len(events)
    return {"through strfry, events a second": len(events) / seconds,
            "strfry and plugin, processor us an event": cost / len(events) * 1e6}


def compare(title, measure, commands, events, rounds):
    pairs = []
    for number in range(rounds):
        order = -1 if number % 2 else 1
        pairs.append([measure(command, events) for command in commands[::order]][::order])
    for name in pairs[0][0]:
        ours, least = (statistics.median(each[name] for each in column) for column in zip(*pairs))
        ratios = sorted(mine[name] / theirs[name] for mine, theirs in pairs)
        print(f"| {title}: {name} | {ours:,.1f} | {least:,.1f} | {statistics.median(ratios):.3f} "
              f"({ratios[0]:.2f} to {ratios[-1]:.2f}) |", flush=True)


def main(count=40000, rounds=7):
    print(f"| Medians of {rounds} rounds | sankid-strfry | accept all | Ratio |\n|---|---|---|---|")
    # The daemon makes the plugin's files. Left running, it would compete for the cores.
    with contextlib.ExitStack() as stack:
        daemon = Daemon()
        stack.callback(daemon.close, show_log=False)
        daemon.start().stop()
        commands = [f"{PLUGIN} --socket {daemon.state}/plugin.sock --future {FUTURE}",
                    str(BUILD / "bench/plugin-accept-all")]
        for make in (notes, games):
            events = make(count)
            compare(make.__name__, lock_step, commands, events, rounds)
            if "STRFRY" in os.environ:
                compare(make.__name__, ingest, commands, events, rounds)
        written, = struct.unpack_from("=q", (daemon.state / "plugin.receipts").read_bytes(), 24)
        assert written > count / 2, "no receipts were written"
    if "STRFRY" not in os.environ:
        print("Ingest was skipped: STRFRY is not set.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
