"""A client of the WATCH messages that the page uses, as docs/story.md describes them."""
import json

from client import Client
from programs import PATIENCE

# Forty half-moves in which no position comes twice.
QUIET_MOVES = [move for ranks in ("2376", "3465") for file in "abcdefgh" for move in (
    f"{file}{ranks[0]}{file}{ranks[1]}", f"{file}{ranks[2]}{file}{ranks[3]}")] + [
    "b1a3", "b8a6", "g1h3", "g8h6", "a1b1", "a8b8", "h1g1", "h8g8"]


class Spectator:
    def __init__(self, daemon, *ids, **options):
        self.socket = Client(daemon.url, **options).socket
        self.texts, self.stories, self.pulse, self.received = {}, {}, None, 0
        self.watch(*ids)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.shutdown()

    def watch(self, *ids):
        self.socket.send(json.dumps(["WATCH", *ids]))

    def read(self):
        message = self.socket.recv().encode()
        self.received += len(message)
        head, body = message.split(b"\n", 1)
        if head == b"PULSE":
            self.pulse = json.loads(body)
            return
        _, name, offset, size = head.decode().split()
        kept = self.texts.get(name, b"")[:int(offset)]
        assert len(kept) == int(offset)
        self.texts[name] = kept + body
        if len(self.texts[name]) == int(size):
            self.stories[name] = json.loads(self.texts[name])

    def until(self, name, condition=lambda story: True):
        """Pulses keep the socket alive, so it gives up after so many."""
        for _ in range(PATIENCE // 2):
            pulse = self.pulse
            while self.pulse is pulse:
                if name in self.stories and condition(self.stories[name]):
                    return self.stories[name]
                self.read()
        raise AssertionError(self.stories.get(name))

    def until_moves(self, game, count):
        return self.until(game.id, lambda story: len(story.get("half_moves", ())) == count)
