"""NIP-77 on the feed, against a client written from the NIP."""
import bisect
import hashlib
import io
import random

import pytest

from feeding import publish_all
from programs import wait_for
from signing import Key

INFINITY = (2 ** 64 - 1, b"")
SKIP, FINGERPRINT, ID_LIST = range(3)


def varint(value, flag=0):
    return (varint(value >> 7, 0x80) if value >> 7 else b"") + bytes([value & 0x7f | flag])


def read_varint(stream):
    value = 0
    while True:
        digit, = stream.read(1)
        value = value << 7 | digit & 0x7f
        if digit < 0x80:
            return value


def fingerprint(records):
    total = sum(int.from_bytes(id, "little") for _, id in records) % 2 ** 256
    return hashlib.sha256(total.to_bytes(32, "little") + varint(len(records))).digest()[:16]


def encode(ranges):
    message, time = b"\x61", 0
    for bound, mode, payload in ranges:
        message += varint(0 if bound == INFINITY else 1 + bound[0] - time)
        message += varint(len(bound[1])) + bound[1] + varint(mode) + payload
        time = bound[0]
    return message.hex()


def decode(message):
    stream, time = io.BytesIO(bytes.fromhex(message)), 0
    assert stream.read(1) == b"\x61"
    while stream.tell() < len(message) // 2:
        time = time + offset - 1 if (offset := read_varint(stream)) else INFINITY[0]
        bound, mode = (time, stream.read(read_varint(stream))), read_varint(stream)
        yield bound, mode, (stream.read(16) if mode == FINGERPRINT else mode == ID_LIST and {
            stream.read(32) for _ in range(read_varint(stream))})


def describe(records, bound):
    """Two halves by fingerprint, or a few ids."""
    if len(records) < 4:
        return [(bound, ID_LIST, varint(len(records)) + b"".join(id for _, id in records))]
    half = len(records) // 2
    return [(records[half], FINGERPRINT, fingerprint(records[:half])),
            (bound, FINGERPRINT, fingerprint(records[half:]))]


def reconcile(client, filter, events):
    """Returns the ids that only the relay has, those that only we have, and the bytes it sent."""
    records = sorted((event["created_at"], bytes.fromhex(event["id"])) for event in events)
    theirs, ours, size = set(), set(), 0
    client.send("NEG-OPEN", "sync", filter, encode(describe(records, INFINITY)))
    while True:
        verb, _, message = client.receive()
        assert verb == "NEG-MSG" and len(message) < 128 << 10
        ranges, start, size = [], 0, size + len(message) // 2
        for bound, mode, payload in decode(message):
            held, start = records[start:(end := bisect.bisect_left(records, bound))], end
            if mode == ID_LIST:
                theirs |= payload - {id for _, id in held}
                ours |= {id for _, id in held} - payload
            differs = mode == FINGERPRINT and payload != fingerprint(held)
            ranges += describe(held, bound) if differs else [(bound, SKIP, b"")]
        if all(mode == SKIP for _, mode, _ in ranges):
            client.send("NEG-CLOSE", "sync")
            return {id.hex() for id in theirs}, {id.hex() for id in ours}, size
        client.send("NEG-MSG", "sync", encode(ranges))


def ids(events):
    return {event["id"] for event in events}


def test_each_side_learns_what_the_other_lacks(sankid):
    daemon = sankid()
    dice = random.Random(1)
    events = [Key().sign(3, at=dice.choice([5, 5, dice.randrange(1000)])) for _ in range(1900)]
    held, elsewhere = events[:1800], events[1800:]
    publish_all(daemon, held)
    with daemon.client() as client:
        for mine in [], held, held[3:] + elsewhere[:2], dice.sample(events, 900):
            theirs, ours, size = reconcile(client, {"kinds": [3]}, mine)
            assert (theirs, ours) == (ids(held) - ids(mine), ids(mine) - ids(held))
            assert size <= 1 + 3000 * len(theirs | ours)
        recent = [event for event in held if event["created_at"] >= 500]
        assert reconcile(client, {"kinds": [3], "since": 500}, [])[0] == ids(recent)
        assert reconcile(client, {"kinds": [1]}, elsewhere)[:2] == (set(), ids(elsewhere))


@pytest.mark.parametrize("message, reason", [
    (["NEG-OPEN", "a", {}, "6100000"], "invalid"),
    (["NEG-OPEN", "a", {}, "61zz"], "invalid"),
    (["NEG-OPEN", "a", {}, ""], "invalid"),
    (["NEG-OPEN", "a", {}, "610501ff0001010100"], "invalid"),
    (["NEG-OPEN", "a", {"search": "x"}, "61"], "invalid"),
    (["NEG-OPEN", "a", {}], "invalid"),
    (["NEG-MSG", "a", "61"], "closed"),
])
def test_a_bad_message_gets_an_error_and_spares_a_subscription(sankid, message, reason):
    daemon = sankid()
    with daemon.client() as client:
        client.send("REQ", "a", {"kinds": [3]})
        assert client.receive()[0] == "EOSE"
        client.send(*message)
        verb, name, why = client.receive()
        assert (verb, name, why.split(":")[0]) == ("NEG-ERR", "a", reason)
        daemon.publish(event := Key().sign(3))
        assert client.next_event("a") == event
        client.send("NEG-OPEN", "a", {}, "62")
        assert client.receive() == ["NEG-MSG", "a", "61"]


def test_reconciliations_are_bounded_and_end_with_their_connection(sankid):
    daemon = sankid()
    clients = [daemon.client() for _ in range(9)]
    for client in clients:
        for name in "abcde":
            client.send("NEG-OPEN", name, {}, "61")
            answer = client.receive()
            assert answer[2].startswith("rate-limited" if name == "e" else "61"), answer
    assert [clients[0].receive()[2].split(":")[0] for _ in range(4)] == ["closed"] * 4
    for client in clients:
        for _ in range(50):
            client.send("NEG-OPEN", "a", {}, "6100000200")
        client.socket.shutdown()
    wait_for(lambda: daemon.status()["feed"]["connections"] == 0)
    with daemon.client() as client:
        assert reconcile(client, {"kinds": [3]}, [])[:2] == (set(), set())
