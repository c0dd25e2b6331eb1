"""A relay on loopback that behaves like strfry until a test tells it to misbehave.

    with ScriptedRelay(history) as relay:     # relay.url; by default a clock that keeps evidence
        relay.add(event)                      # stored, and pushed to live subscriptions
        relay.wait_for(lambda: relay.written(kind=1985))

Events are dicts, and nothing about them is checked. Attributes may be changed at any time.
Pushing an event that is dated over three seconds ago shows sankid that the relay is no clock.
"""
import bisect
import contextlib
import email.utils
import json
import socket
import threading
import time

from websockets import server
from websockets.frames import Opcode

from signing import tag_values

# Renamed in websockets 11.
ServerProtocol = getattr(server, "ServerProtocol", None) or server.ServerConnection

# A clock from when it is first seen, which may delete; and one that has always kept everything.
WINDOW = {"supported_nips": [1, 9, 11, 40],
          "limitation": {"created_at_lower_limit": 1, "created_at_upper_limit": 5}}
CLOCK = {**WINDOW, "supported_nips": [1, 11], "sankid": {"keeps_evidence": True, "clock_since": 1}}
STOCK = {"supported_nips": [1, 2, 4, 9, 11, 22, 28, 40, 70, 77], "limitation": {"max_limit": 500}}


def matcher(query):
    """Returns a function that says whether an event matches a NIP-01 filter."""
    fields = [(field, set(query[name])) for name, field in
              (("ids", "id"), ("authors", "pubkey"), ("kinds", "kind")) if name in query]
    tags = [(name[1:], set(values)) for name, values in query.items() if name.startswith("#")]
    since, until = query.get("since", 0), query.get("until", float("inf"))
    return lambda event: (
        since <= event["created_at"] <= until
        and all(event[field] in values for field, values in fields)
        and all(any(len(tag) > 1 and tag[0] == name and tag[1] in values for tag in event["tags"])
                for name, values in tags))


def varint(number):
    digits = [number & 127]
    while number := number >> 7:
        digits.append(number & 127 | 128)
    return bytes(reversed(digits))


class Client:
    """One WebSocket connection, as the hooks see it."""

    def __init__(self, sock):
        self.sock = sock
        self.protocol = ServerProtocol(max_size=131072)
        self.lock = threading.Lock()
        self.subscriptions = {}
        self.syncs = {}
        self.authenticated = None  # its AUTH event
        self.silent = False        # nothing is answered, not even a ping

    def send_texts(self, texts):
        with self.lock, contextlib.suppress(OSError):
            if not self.silent and self.protocol.state.name == "OPEN":
                for text in texts:
                    self.protocol.send_text(text if isinstance(text, bytes) else text.encode())
                self.sock.sendall(b"".join(self.protocol.data_to_send()))

    def send(self, *message):
        self.send_texts([json.dumps(message)])

    def send_events(self, subscription, events):
        self.send_texts(json.dumps(["EVENT", subscription, event]) for event in events)

    def close(self):
        with contextlib.suppress(OSError):
            socket.socket.shutdown(self.sock, socket.SHUT_RDWR)


class ScriptedRelay:
    def __init__(self, events=(), nip11=CLOCK, cap=500, tls=None, nip77=False):
        self.nip11 = nip11    # None: an empty reply. A number: that HTTP status. Bytes: as they are
        self.cap = cap        # events a filter, cut silently
        self.nip77 = nip77    # or a number: the most ids in one answer
        self.clock_offset = 0  # seconds added to the Date header; None sends none
        self.pushes = True    # whether live subscriptions get new events
        self.hidden = set()   # kinds that it neither returns nor pushes
        self.hints = None     # a third member for each EOSE (NIP-67)
        self.tls = tls        # an ssl.SSLContext

        self.on_connect = lambda client: None
        self.on_message = lambda client, message: False           # True: it was dealt with
        self.on_request = lambda client, name, filters: False     # the same, for REQ alone
        self.on_write = lambda client, event: None                # or (False, "why") to refuse
        self.on_http = lambda stream, head: False                 # the same, before any WebSocket

        self.writes = []      # every event that a client sent, accepted or not
        self.requests = []    # the filters of every REQ
        self.clients = []     # those connected now
        self.connections = self.nip11_reads = 0

        self.lock = threading.RLock()
        self.events = []      # oldest first
        self.ids = set()
        # While the relay is stopped, the system must not give its port to another test.
        self.holder = socket.socket()
        self.holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.holder.bind(("127.0.0.1", 0))
        self.port = self.holder.getsockname()[1]
        self.add(*events)
        self.start()
        self.url = f"wss://localhost:{self.port}" if tls else f"ws://127.0.0.1:{self.port}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self.holder.close()

    def start(self):
        """Listens; after stop(), on the same port."""
        self.listener = socket.create_server(("127.0.0.1", self.port))
        threading.Thread(target=self._accept, args=[self.listener], daemon=True).start()

    def stop(self):
        with contextlib.suppress(OSError):
            self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        self.drop_clients()

    def drop_clients(self):
        for client in list(self.clients):
            client.close()

    def add(self, *events, push=True):
        with self.lock:
            for event in events:
                bisect.insort(self.events, event, key=lambda held: held["created_at"])
                self.ids.add(event["id"])
            listeners = [(client, name, tests) for client in self.clients
                         for name, tests in client.subscriptions.items()]
        for client, name, tests in listeners if push and self.pushes else ():
            client.send_events(name, [event for event in events if event["kind"] not in self.hidden
                                      and any(test(event) for test in tests)])

    def remove(self, *events):
        with self.lock:
            gone = {event["id"] for event in events}
            self.events = [event for event in self.events if event["id"] not in gone]
            self.ids -= gone

    def delete(self, key, *events):
        """As NIP-09 asks; the next two are NIP-62 and NIP-40. A relay that does has WINDOW."""
        self.remove(*events)
        self.add(key.sign(5, [["e", event["id"]] for event in events]))

    def vanish(self, key):
        self.remove(*(event for event in self.events if event["pubkey"] == key.pubkey))
        self.add(key.sign(62, [["relay", "ALL_RELAYS"]]))

    def expire(self, event):
        time.sleep(max(0, int(tag_values(event, "expiration")[0]) - time.time()))
        self.remove(event)

    def select(self, query, cap=None):
        """What the filter finds, newest first."""
        test, found = matcher(query), []
        limit = min(query.get("limit", float("inf")), cap or self.cap)
        with self.lock:
            end = bisect.bisect_right(self.events, query.get("until", float("inf")),
                                      key=lambda held: held["created_at"])
            for index in range(end - 1, -1, -1):
                event = self.events[index]
                if len(found) >= limit or event["created_at"] < query.get("since", 0):
                    break
                if test(event) and event["kind"] not in self.hidden:
                    found.append(event)
        return found

    def written(self, kind=None):
        return [event for event in self.writes if kind in (None, event["kind"])]

    def wait_for(self, condition, timeout=60):
        deadline = time.monotonic() + timeout
        while not (answer := condition()):
            assert time.monotonic() < deadline, "the relay waited in vain"
            time.sleep(0.01)
        return answer

    def wait_until_followed(self):
        """Returns once a client holds a subscription to Plies with no bounds in time."""
        ply = {"id": "", "pubkey": "", "kind": 3423, "tags": []}
        self.wait_for(lambda: any(
            test({**ply, "created_at": 0}) and test({**ply, "created_at": 2**60})
            for client in list(self.clients) for tests in list(client.subscriptions.values())
            for test in tests))

    def _accept(self, listener):
        with contextlib.suppress(OSError):
            while True:
                sock = listener.accept()[0]
                sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=self._serve, args=[sock], daemon=True).start()

    def _serve(self, sock):
        with contextlib.suppress(OSError), sock:
            with self.tls.wrap_socket(sock, server_side=True) if self.tls else sock as stream:
                head = b""
                while b"\r\n\r\n" not in head:
                    if not (more := stream.recv(65536)):
                        return
                    head += more
                if self.on_http(stream, head):
                    return
                if b"upgrade: websocket" in head.lower():
                    self._converse(Client(stream), head)
                else:
                    stream.sendall(self._describe(head))

    def _describe(self, head):
        document = self.nip11 if b": application/nostr+json\r\n" in head else b"<html></html>"
        status, body = 200, b""
        if isinstance(document, int):
            status = document
        elif document is not None:
            body = document if isinstance(document, bytes) else json.dumps(document).encode()
        lines = [f"HTTP/1.1 {status} Scripted", f"Content-Length: {len(body)}", "Connection: close"]
        if self.clock_offset is not None:
            lines += ["Date: " + email.utils.formatdate(time.time() + self.clock_offset,
                                                        usegmt=True)]
        self.nip11_reads += 1
        return "\r\n".join(lines + ["", ""]).encode() + body

    def _converse(self, client, head):
        protocol = client.protocol
        protocol.receive_data(head)
        response = protocol.accept(protocol.events_received()[0])
        del response.headers["Date"]
        protocol.send_response(response)
        client.sock.sendall(b"".join(protocol.data_to_send()))
        with self.lock:
            self.clients.append(client)
            self.connections += 1
        try:
            self.on_connect(client)
            message = b""
            while data := client.sock.recv(65536):
                if client.silent:
                    continue
                with client.lock:
                    protocol.receive_data(data)
                    frames, answers = protocol.events_received(), protocol.data_to_send()
                    client.sock.sendall(b"".join(answers))
                for frame in frames:
                    if frame.opcode in (Opcode.TEXT, Opcode.CONT):
                        message += frame.data
                        if frame.fin:
                            self._answer(client, json.loads(message))
                            message = b""
                if b"" in answers:
                    break
        finally:
            with self.lock:
                self.clients.remove(client)

    def _answer(self, client, message):
        if self.on_message(client, message):
            return
        verb, subject, *rest = message
        if verb == "REQ":
            self.requests.append(rest)
            if not self.on_request(client, subject, rest):
                self.answer_request(client, subject, rest)
        elif verb == "CLOSE":
            with self.lock:
                client.subscriptions.pop(subject, None)
        elif verb == "EVENT":
            self._write(client, subject)
        elif verb == "AUTH":
            client.authenticated = subject
            client.send("OK", subject["id"], True, "")
        elif verb.startswith("NEG-") and self.nip77:
            self._reconcile(client, verb, subject, rest)
        else:
            client.send("NOTICE", "ERROR: bad msg: unknown cmd")

    def answer_request(self, client, name, filters):
        """The ordinary answer, which a hook may give later."""
        with self.lock:
            found = {id(event): event for query in filters for event in self.select(query)}
            client.subscriptions[name] = [matcher(query) for query in filters]
        client.send_events(name, found.values())
        client.send("EOSE", name, *[self.hints] if self.hints else [])

    def _write(self, client, event):
        accepted, why = self.on_write(client, event) or (True, "")
        if accepted and event["id"] in self.ids:
            why = "duplicate: have this event"
        elif accepted:
            self.add(event)
        self.writes.append(event)
        client.send("OK", event["id"], accepted, why)

    def _reconcile(self, client, verb, name, rest):
        """NIP-77 with a client that holds nothing: each answer lists the next ids."""
        if verb == "NEG-CLOSE":
            client.syncs.pop(name, None)
            return
        if verb == "NEG-OPEN":
            client.syncs[name] = sorted((event["created_at"], bytes.fromhex(event["id"]))
                                        for event in self.select(rest[0], cap=float("inf")))
        left = client.syncs[name]
        count = len(left) if self.nip77 is True else min(len(left), self.nip77)
        listed = b"\x02" + varint(count) + b"".join(id_ for _, id_ in left[:count])
        del left[:count]
        if left:
            bound = varint(left[0][0] + 1) + b"\x20" + left[0][1]
            answer = bound + listed + b"\0\0\x01" + bytes(16)
        else:
            answer = b"\0\0" + listed
        client.send("NEG-MSG", name, "61" + answer.hex())
