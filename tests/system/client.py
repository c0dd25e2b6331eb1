"""A Nostr client of the daemon's feed."""
import json
import time

import websocket

from programs import PATIENCE


class Client:
    def __init__(self, url, **options):
        self.socket = websocket.create_connection(url, timeout=PATIENCE, http_no_proxy=["*"],
                                                  skip_utf8_validation=True, **options)
        self.unread = []
        self.requests = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.shutdown()

    def send(self, *message):
        self.socket.send(json.dumps(message))

    def receive(self, wanted=lambda message: True):
        """The first message that is wanted; the others are kept for later."""
        deadline = time.monotonic() + PATIENCE
        for message in self.unread:
            if wanted(message):
                self.unread.remove(message)
                return message
        while True:
            text = self.socket.recv()
            if not text:
                raise ConnectionError("the relay closed the connection")
            if wanted(message := json.loads(text)):
                return message
            self.unread.append(message)
            assert time.monotonic() < deadline, "the wanted message never came"

    def offer(self, event):
        """Returns the relay's answer: (accepted, why)."""
        self.send("EVENT", event)
        return tuple(self.receive(lambda message: message[:2] == ["OK", event["id"]])[2:])

    def publish(self, *events):
        for event in events:
            accepted, why = self.offer(event)
            assert accepted, why

    def subscribe(self, *filters):
        """Returns the subscription's name and the stored events."""
        self.requests += 1
        name, stored = f"request{self.requests}", []
        self.send("REQ", name, *filters)
        while (message := self.receive(lambda message: message[1] == name))[0] == "EVENT":
            stored.append(message[2])
        assert message[0] == "EOSE", message
        return name, stored

    def next_event(self, name):
        return self.receive(lambda message: message[:2] == ["EVENT", name])[2]

    def query(self, *filters):
        name, stored = self.subscribe(*filters)
        self.send("CLOSE", name)
        return stored
