"""Name lookups, handshakes and NIP-11 answers as servers and proxies really give them."""
import email.utils
import json
import os
import pathlib
import sqlite3
import time

import pytest

from daemon import following, free_port
from followed import ago, filler, follow, mate, state_of, wait_until_live
from programs import BUILD, wait_for
from scripted_relay import CLOCK, ScriptedRelay
from signing import Key

BODY = json.dumps(CLOCK).encode()
OK = b"HTTP/1.1 200 OK\r\n"
HINTS = b"HTTP/1.1 103 Early Hints\r\nLink: </style.css>; rel=preload\r\n\r\n"
CHUNKED = b"Transfer-Encoding: chunked\r\n\r\n" + b"".join(
    b"%x\r\n%s\r\n" % (len(part), part) for part in (BODY[:9], BODY[9:], b""))


def answering(relay, response, websocket=False):
    """Returns a list that gains an entry for each request that got this response."""
    answered = []

    def answer(stream, head):
        if (b"upgrade: websocket" in head.lower()) != websocket:
            return False
        answered.append(head)
        stream.sendall(response)
        return True
    relay.on_http = answer
    return answered


def assert_not_spinning(daemon):
    def processor_seconds():
        fields = pathlib.Path(f"/proc/{daemon.process.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    def rests():
        before = processor_seconds()
        time.sleep(1)
        return processor_seconds() - before < 0.03
    wait_for(rests, timeout=10)


@pytest.mark.parametrize("response", [
    OK + b"\r\n" + BODY,
    b"HTTP/1.0 200 OK\r\n\r\n" + BODY,
    OK + CHUNKED,
    OK + b"Date: yesterday\r\n\r\n" + b" " * 100_000 + BODY,
    HINTS + OK + b"Content-Length: %d\r\n\r\n" % len(BODY) + BODY,
    HINTS + HINTS + OK + CHUNKED,
], ids=["no length", "HTTP/1.0", "chunked", "long", "early hints", "early hints and chunks"])
def test_a_document_is_read_however_it_is_framed(sankid, response):
    with ScriptedRelay() as relay:
        answering(relay, response)
        game = mate(relay.url)
        relay.add(*game.events)
        follow(sankid, relay).wait_for_reason(game.claim, "canonical")


@pytest.mark.parametrize("response", [
    OK + b"Content-Length: 500\r\n\r\n" + BODY[:20],
    OK + b"Transfer-Encoding: chunked\r\n\r\n9\r\n" + BODY[:9] + b"\r\n",
    OK + b"\r\n" + BODY[:20],
    OK + b"\r\n" + b" " * 300_000 + b"{}",
    b"\0\1\2 not HTTP\r\n\r\n",
    b"",
], ids=["cut", "cut chunks", "cut with no length", "too long", "garbage", "nothing"])
def test_a_document_that_breaks_off_does_not_replace_the_last(sankid, response):
    with ScriptedRelay() as relay:
        daemon = follow(sankid, relay)
        answered = answering(relay, response)
        relay.drop_clients()
        relay.wait_for(lambda: len(answered) >= 3)
        game = mate(relay.url, at=ago(0))
        relay.add(*game.events)
        daemon.wait_for_reason(game.claim, "canonical")
        assert "NIP-11" in state_of(daemon)["last_error"]
        assert_not_spinning(daemon)


def test_the_date_of_a_cached_document_is_not_taken_for_a_lag(sankid):
    date = email.utils.formatdate(time.time() - 600, usegmt=True).encode()
    with ScriptedRelay() as relay:
        answering(relay, OK + b"Date: %s\r\nAge: 600\r\n\r\n" % date + BODY)
        assert state_of(follow(sankid, relay))["clock_lag"] < 60


@pytest.mark.parametrize("websocket", [True, False])
def test_a_redirect_is_not_followed(sankid, websocket):
    with ScriptedRelay() as relay, ScriptedRelay() as other:
        answered = answering(relay, b"HTTP/1.1 302 Found\r\nContent-Length: 0\r\n"
                             b"Location: http://127.0.0.1:%d/\r\n\r\n" % other.port, websocket)
        daemon = sankid(following(relay.url))
        wait_for(lambda: len(answered) > 1 or state_of(daemon)["state"] == "live")
        assert other.connections == other.nip11_reads == 0


@pytest.mark.parametrize("response", [OK + b"\r\n<html>", b"HTTP/1.1 502 Bad Gateway\r\n\r\n", b""])
def test_a_refused_handshake_is_tried_again(sankid, response):
    with ScriptedRelay() as relay:
        answered = answering(relay, response, websocket=True)
        daemon = sankid(following(relay.url))
        relay.wait_for(lambda: len(answered) >= 2)
        assert "cannot connect" in state_of(daemon)["last_error"]
        relay.on_http = lambda *_: False
        wait_until_live(daemon)


@pytest.mark.parametrize("status, headers, told", [
    (403, b"", "HTTP status 403"),
    (502, b"", "HTTP status 502"),
    (308, b"Location: wss://relay.example.org/\r\n", "308, a redirect to wss://relay.example.org/"),
])
def test_a_refused_handshake_is_told_with_its_status(sankid, status, headers, told):
    with ScriptedRelay() as relay:
        answering(relay, b"HTTP/1.1 %d No\r\n%sContent-Length: 0\r\n\r\n" % (status, headers), True)
        daemon = sankid(following(relay.url))
        assert told in wait_for(lambda: state_of(daemon)["last_error"])


def test_a_port_that_is_closed_is_told_with_its_errno(sankid):
    daemon = sankid(following(f"ws://127.0.0.1:{free_port()}"))
    assert "Connection refused" in wait_for(lambda: state_of(daemon)["last_error"])


def test_a_proxy_that_wants_a_user_agent_and_takes_seven_seconds(sankid):
    def proxy(stream, head):
        if b"\r\nuser-agent: sankid/" not in head.lower():
            stream.sendall(b"HTTP/1.1 403 Forbidden\r\n\r\n")
            return True
        time.sleep(7)
    with ScriptedRelay() as relay:
        relay.on_http = proxy
        game = mate(relay.url)
        relay.add(*game.events)
        daemon = follow(sankid, relay)
        daemon.wait_for_reason(game.claim, "canonical")
        assert state_of(daemon)["last_error"] is None


@pytest.mark.parametrize("frame", [b"\x88\x02\x03\xe9", b"\x8f\x00", b"\x89\x7e\x01\x00"],
                         ids=["close", "unknown opcode", "long ping"])
def test_a_frame_that_ends_the_connection_leads_to_another(sankid, frame):
    with ScriptedRelay() as relay:
        daemon = follow(sankid, relay)
        relay.clients[0].silent = True
        relay.clients[0].sock.sendall(frame)
        relay.wait_for(lambda: relay.connections == 2)
        assert_not_spinning(wait_until_live(daemon))


def test_a_message_may_come_in_fragments_that_split_a_character(sankid):
    with ScriptedRelay() as relay:
        daemon = follow(sankid, relay)
        [client] = relay.clients
        [live] = [name for name in list(client.subscriptions) if name.startswith("live")]
        text = json.dumps(["EVENT", live, Key().sign(3423, content="ōgi")], ensure_ascii=False)
        frames = [bytes([0, 1, byte]) for byte in text.encode()]
        with client.lock:
            client.sock.sendall(b"\x01\x00" + b"".join(frames) + b"\x80\x00")
        wait_for(lambda: daemon.status()["events"] == 1)


@pytest.mark.parametrize("hangs_up", [False, True])
def test_reading_pauses_while_the_database_is_locked_and_loses_nothing(sankid, hangs_up):
    signer = Key()
    events = [signer.sign(3423, content="x" * 60_000, at=ago(150) + i) for i in range(142)]
    events += filler(300, ago(5), 100)
    with ScriptedRelay() as relay:
        daemon = follow(sankid, relay)
        lock = sqlite3.connect(daemon.database, timeout=60)
        lock.execute("BEGIN IMMEDIATE")
        relay.add(*events, push=False)
        relay.clients[0].send_events(next(iter(relay.clients[0].subscriptions)), events[:142])
        wait_for(lambda: daemon.status()["queues"]["pipeline"] >= 139)
        if hangs_up:
            relay.drop_clients()
        else:
            relay.clients[0].send_events(next(iter(relay.clients[0].subscriptions)), events[142:])
        assert_not_spinning(daemon)
        assert daemon.status()["queues"]["pipeline"] < len(events)
        lock.close()
        wait_for(lambda: daemon.status()["events"] == len(events))


def test_a_name_that_never_resolves_delays_no_other_relay(sankid):
    shim = BUILD / "tests/faults/libstalled_dns.so"
    assert shim.exists()  # without it, the real resolver would be asked
    with ScriptedRelay() as relay:
        daemon = sankid({
            **following(f"ws://stalled.invalid:{relay.port}", "stalled"),
            **following(f"ws://unknown.invalid:{relay.port}", "unknown"), **following(relay.url),
        }, environment={
            "LD_PRELOAD": str(shim),
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"})
        wait_until_live(daemon, 2)
        assert state_of(daemon, 0)["state"] == "connecting"
        assert "not known" in wait_for(lambda: state_of(daemon, 1)["last_error"])
