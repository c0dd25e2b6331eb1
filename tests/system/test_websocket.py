"""The feed's side of RFC 6455."""
import json
import socket

import pytest
from websocket import ABNF

from signing import Key


def frame(opcode, data=b"", final=1, reserved=0):
    return ABNF(final, reserved, 0, 0, opcode, 1, data).format()


def next_frame(client):
    received = client.socket.recv_frame()
    return received.opcode, received.data


def test_a_ping_between_fragments_is_answered_however_the_bytes_are_cut(sankid):
    event = Key().sign(0, content="x" * 300)
    text = json.dumps(["EVENT", event]).encode()
    with sankid().client() as client:
        for byte in (frame(ABNF.OPCODE_TEXT, text[:200], final=0) + frame(ABNF.OPCODE_PING, b"abc")
                     + frame(ABNF.OPCODE_CONT, final=0) + frame(ABNF.OPCODE_CONT, text[200:])):
            client.socket.sock.sendall(bytes([byte]))
        assert next_frame(client) == (ABNF.OPCODE_PONG, b"abc")
        assert client.receive() == ["OK", event["id"], True, ""]


def test_each_form_of_length_is_read_and_written(sankid):
    with sankid().client() as client:
        around = len(json.dumps(["EVENT", "1", Key().sign(0)], separators=(",", ":")))
        for size in 65534, 65535, 65536, 65537:
            event = Key().sign(0, content="x" * (size - around))
            client.publish(event)
            client.send("REQ", "1", {"ids": [event["id"]]})
            assert len(text := client.socket.recv()) == size and json.loads(text)[2] == event
            assert client.receive()[0] == "EOSE"
        for size in 124, 125, 126, 127:
            client.socket.send('["COUNT","a",{}]'.ljust(size))
            assert client.receive() == ["COUNT", "a", {"count": 4}]


@pytest.mark.parametrize("payload", [b"\x03\xe9bye", b"\x03\xed", b""])
def test_a_close_is_answered_with_a_normal_one(sankid, payload):
    with sankid().client() as client:
        client.socket.sock.sendall(frame(ABNF.OPCODE_CLOSE, payload))
        assert next_frame(client) == (ABNF.OPCODE_CLOSE, (1000).to_bytes(2, "big"))
        assert client.socket.sock.recv(1) == b""


def test_a_frame_that_breaks_the_protocol_closes_that_connection_alone(sankid):
    daemon = sankid()
    with daemon.client() as bystander:
        for broken in (frame(ABNF.OPCODE_TEXT, b"[]", reserved=1),
                       frame(ABNF.OPCODE_CONT, b"[]"),
                       frame(ABNF.OPCODE_TEXT, b"[", final=0) + frame(ABNF.OPCODE_TEXT, b"]"),
                       frame(ABNF.OPCODE_PING, final=0),
                       frame(ABNF.OPCODE_PING, b"x" * 126),
                       b"\x81\xff" + b"\xff" * 8 + bytes(4),
                       b"\x83\x80" + bytes(4)):
            with daemon.client() as client:
                client.socket.sock.sendall(broken)
                assert next_frame(client) == (ABNF.OPCODE_CLOSE, (1002).to_bytes(2, "big"))
                assert client.socket.sock.recv(1) == b""
        assert bystander.query({"kinds": [1]}) == []


def test_events_that_are_followed_at_once_by_the_end_of_input_are_stored(sankid):
    daemon = sankid()
    events = [Key().sign(0, content="x" * 900) for _ in range(30)]
    with daemon.client() as client, daemon.client() as listener:
        name, _ = listener.subscribe({"kinds": [0], "limit": 0})
        client.socket.sock.sendall(b"".join(
            frame(ABNF.OPCODE_TEXT, json.dumps(["EVENT", event]).encode()) for event in events))
        client.socket.sock.shutdown(socket.SHUT_WR)
        assert [listener.next_event(name) for _ in events] == events
