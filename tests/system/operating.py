"""What the tests of the admin socket, retention and the service share."""
import contextlib
import json
import socket
import time

from programs import PATIENCE, dump_of, json_lines
from sanki import FOOLS_MATE, NONCE, Game
from signing import Key

LONG_AGO = 1700000000


def mated(url, at=LONG_AGO, claim="checkmate", **options):
    """A game that second wins and concludes, falsely unless the claim is checkmate."""
    game = Game(url, at=at, **options)
    game.play(FOOLS_MATE)
    game.conclusion = game.conclude(claim, winner="second")
    return game


def events_of(*games):
    return [event for game in games for event in game.events]


def load(daemon, events):
    """Imports them as the built-in relay's record."""
    done = daemon.ctl("--json", "import", "--relay", daemon.url, "-", input=dump_of(events))
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def output(daemon, *words):
    done = daemon.ctl(*words)
    assert done.returncode == 0, done.stderr
    return done.stdout


def lines(daemon, *words):
    return json_lines(output(daemon, "--json", *words))


def ids(events):
    return {event["id"] for event in events}


def held(daemon):
    return ids(lines(daemon, "export"))


@contextlib.contextmanager
def dead_relay():
    """The URL of a port that we hold, and that refuses connections."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"ws://127.0.0.1:{holder.getsockname()[1]}"


def stamp():
    """As Sashité's bot stamps: a little ahead, which leaves a slow test time to deliver."""
    return int(time.time()) + 4


class Line:
    """A client of admin.sock or plugin.sock."""

    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(PATIENCE)
        self.socket.connect(str(path))
        self.reader = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.reader.close()
        self.socket.close()

    def receive(self):
        """None once the daemon has hung up."""
        line = self.reader.readline()
        return json.loads(line) if line else None

    def ask(self, verb, **members):
        self.socket.sendall(json.dumps({"verb": verb, **members}).encode() + b"\n")
        return self.receive()


def rule_system(label="test"):
    return Key().sign(3417, [["game", "sanki"], ["x", "ab" * 32],
                             ["abi", "sashite.sanki.kernel-abi/1"], NONCE], label)


def reconfigure(daemon, config):
    daemon.configure(config)
    output(daemon, "reload")
