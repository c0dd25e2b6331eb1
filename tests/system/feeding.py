"""What the tests of the feed, the built-in relay, HTTP and the page share."""
import collections
import http.client
import json
import random
import socket
import time

from client import Client
from programs import PATIENCE
from sanki import FOOLS_MATE, Game
from signing import Key


class Response(collections.namedtuple("Response", "status headers text")):
    @property
    def json(self):
        return json.loads(self.text)


def get(daemon, path, method="GET", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", daemon.port, timeout=PATIENCE)
    try:
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        return Response(response.status, response.headers, response.read().decode())
    finally:
        connection.close()


def narrow_socket(daemon):
    """One that takes in very little that it has not read."""
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    narrow.settimeout(PATIENCE)
    narrow.connect(("127.0.0.1", daemon.port))
    return narrow


def slow_client(daemon):
    return Client(daemon.url, socket=narrow_socket(daemon))


def is_idle(daemon):
    def processor_ticks():
        with open(f"/proc/{daemon.process.pid}/stat") as stat:
            return sum(map(int, stat.read().split()[13:15]))
    before = processor_ticks()
    time.sleep(1)
    return processor_ticks() - before < 5


def profiles(count, size=0):
    """Events that no time window binds, dated in no order."""
    return [Key().sign(0, content="x" * size, at=random.randrange(1000)) for _ in range(count)]


def offer_all(client, events, at_once=200):
    """Sends without waiting for each answer; returns them as (accepted, why), in order."""
    answers = []
    for start in range(0, len(events), at_once):
        batch = events[start:start + at_once]
        for event in batch:
            client.send("EVENT", event)
        answers += [tuple(client.receive(lambda message: message[:2] == ["OK", event["id"]])[2:])
                    for event in batch]
    return answers


def publish_all(daemon, events, at_once=200):
    with daemon.client() as client:
        assert {accepted for accepted, _ in offer_all(client, events, at_once)} == {True}


class LiveGame(Game):
    """Stamps each event three seconds ahead, which leaves a loaded machine time to deliver it."""

    def now(self):
        return int(time.time()) + 3


def mate(daemon, lie=False):
    """Plays a fool's mate. Returns the game, the true claim, and the loser's false one if any."""
    game = LiveGame(daemon.url)
    game.play(FOOLS_MATE)
    false_claim = game.conclude("checkmate", winner="first") if lie else None
    true_claim = game.conclude("checkmate", winner="second")
    publish_all(daemon, game.events)
    return game, true_claim, false_claim
