"""A mixed load with reconnections and slow clients. SANKID_SOAK sets its length in seconds."""
import contextlib
import os
import pathlib
import socket
import statistics
import subprocess
import threading
import time

import pytest

from daemon import following
from feeding import get
from programs import BUILD, json_lines, wait_for

SECONDS = int(os.environ.get("SANKID_SOAK", "0"))
WAL_MAX = 64 << 20


class Tunnel:
    """A TCP relay between two daemons, whose connections can be cut."""

    def __init__(self, port):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"ws://127.0.0.1:{self.listener.getsockname()[1]}"
        self.ends = []
        threading.Thread(target=self.accept, args=[port], daemon=True).start()

    def accept(self, port):
        with contextlib.suppress(OSError):
            while True:
                ends = self.listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                self.ends += ends
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=self.copy, args=pair, daemon=True).start()

    @staticmethod
    def copy(source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def cut(self):
        while self.ends:
            with contextlib.suppress(OSError), self.ends.pop() as end:
                end.shutdown(socket.SHUT_RDWR)


def usage(daemon):
    process = pathlib.Path(f"/proc/{daemon.process.pid}")
    return {"memory": 1024 * int((process / "status").read_text().split("RssAnon:")[1].split()[0]),
            "descriptors": len(list((process / "fd").iterdir())),
            "wal": daemon.database.with_name("sankid.db-wal").stat().st_size}


def play_round(relay, seed):
    """Returns how many Conclusions it published. A loaded machine may miss the window with some."""
    command = [BUILD / "tools/games/sanki-games", "--seed", str(seed), "--games", "4", "--relay",
               relay.url, "--false-claims", "25", "--pace", "0",
               "--start", str(int(time.time()) + 3)]
    with relay.client() as player:
        return sum(player.offer(event)[0] and event["kind"] == 3425
                   for event in json_lines(subprocess.check_output(command, text=True)))


@pytest.mark.skipif(not SECONDS, reason="a long run: see tests/long")
def test_memory_descriptors_and_the_wal_stay_flat(sankid):
    relay = sankid()
    tunnel = Tunnel(relay.port)
    follower = sankid(following(tunnel.url, public_url=relay.url, publish_notices=False))
    daemons = {"relay": relay, "follower": follower}
    samples = {name: [] for name in daemons}
    slow_readers, conclusions, began = [], 0, time.monotonic()
    for turn in range(SECONDS):
        conclusions += play_round(relay, turn)
        for name, daemon in daemons.items():
            slow_readers.append(daemon.client())
            slow_readers[-1].send("REQ", "everything", {})
            assert get(daemon, "/metrics").status == 200
            samples[name].append(usage(daemon))
        while len(slow_readers) > 40:
            slow_readers.pop(0).socket.shutdown()
        if turn % 15 == 14:
            tunnel.cut()
        time.sleep(max(0, began + turn + 1 - time.monotonic()))
        if time.monotonic() > began + SECONDS:
            break

    wait_for(lambda: sum(relay.status()["judgements"].values()) == conclusions
             and relay.status()["judgements"] == follower.status()["judgements"])
    print(relay.status()["events"], "events;", relay.status()["judgements"])
    assert relay.status()["judgements"]["valid"] > 0
    for name, taken in samples.items():
        quarter = len(taken) // 4
        early, late = ({key: statistics.median(sample[key] for sample in part) for key in taken[0]}
                       for part in (taken[-2 * quarter:-quarter], taken[-quarter:]))
        print(name, "third quarter:", early, "fourth quarter:", late)
        assert late["memory"] < 1.1 * early["memory"] + (2 << 20)
        assert late["descriptors"] <= early["descriptors"] + 2
        assert max(sample["wal"] for sample in taken) < WAL_MAX
