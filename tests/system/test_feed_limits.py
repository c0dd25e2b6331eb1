"""The limits of daemon/feed/bounds.h. The write rate is in test_relay.py."""
import contextlib
import http.client
import json
import select
import signal
import socket
import threading
import time

import pytest
import websocket

from feeding import get, is_idle, narrow_socket, profiles, publish_all, slow_client
from operating import LONG_AGO, lines, load
from programs import PATIENCE, wait_for
from sanki import Game
from signing import Key

MIB = 1 << 20


def test_a_client_that_reads_no_replies_is_not_read_until_it_does(sankid):
    daemon = sankid()
    request = json.dumps(["EVENT", {"id": "x" * 250}])
    with slow_client(daemon) as slow:
        last = Key().sign(3)
        writer = threading.Thread(target=lambda: [
            slow.socket.send(text) for text in [request] * 30000 + [json.dumps(["EVENT", last])]])
        writer.start()
        wait_for(lambda: daemon.status()["refused"]["malformed"] > 0 and is_idle(daemon))
        assert daemon.status()["refused"]["malformed"] < 30000
        assert {slow.receive()[2] for _ in range(30000)} == {False}
        assert slow.receive() == ["OK", last["id"], True, ""]
        writer.join()


def test_a_reader_who_falls_too_far_behind_is_dropped(sankid):
    daemon = sankid()
    with slow_client(daemon) as slow:
        for _ in range(200):
            slow.subscribe({"limit": 0})
        publish_all(daemon, profiles(700))
        wait_for(lambda: "\nsankid_feed_connections 0\n" in get(daemon, "/metrics").text)


def test_subscriptions_are_limited_in_number_and_size(sankid):
    daemon = sankid()
    allowed = get(daemon, "/", accept="application/nostr+json").json["limitation"]
    for count, wanted in ((allowed["max_subscriptions"], {}), (8, {"#t": ["x" * 120000]})):
        with daemon.client() as client:
            names = [client.subscribe(wanted)[0] for _ in range(count)]
            client.send("REQ", "more", wanted)
            verb, name, reason = client.receive()
            assert (verb, name) == ("CLOSED", "more") and reason.startswith("rate-limited:")
            client.send("CLOSE", names[0])
            assert client.query(wanted) == []


def test_beyond_max_connections_newcomers_are_refused_and_http_works(sankid):
    daemon = sankid({"feed": {"max_connections": 2}})
    with daemon.client() as first, daemon.client():
        with pytest.raises(websocket.WebSocketBadStatusException, match="503"):
            daemon.client()
        assert get(daemon, "/").status == 200 and first.query({}) == []
        daemon.configure({"feed": {"max_connections": 3}})
        assert daemon.ctl("reload").returncode == 0
        assert daemon.query({}) == []


def test_with_no_descriptor_free_the_listener_rests_and_recovers(sankid):
    daemon = sankid(wrapper=["prlimit", "--nofile=100:100"])
    with daemon.client() as client:
        crowd = [socket.create_connection(("127.0.0.1", daemon.port)) for _ in range(120)]
        wait_for(lambda: "accepts no connections" in daemon.log())
        assert is_idle(daemon)
        client.publish(Key().sign(0))
        for one in crowd:
            one.close()
    assert len(daemon.query({})) == 1


@pytest.mark.parametrize("count, dropped", [(2, False), (26, True)])
def test_long_backlogs_are_dropped_only_when_there_are_many(sankid, count, dropped):
    daemon = sankid()
    events = profiles(480)  # 96,000 for each slow reader
    with contextlib.ExitStack() as stack:
        slow_readers = [stack.enter_context(slow_client(daemon)) for _ in range(count)]
        for slow in slow_readers:
            for number in range(200):
                slow.send("REQ", str(number), {"limit": 0})
            assert {slow.receive()[0] for _ in range(200)} == {"EOSE"}
        prompt = stack.enter_context(daemon.client())
        name, _ = prompt.subscribe({"limit": 0})
        publish_all(daemon, events)
        assert [prompt.next_event(name) for _ in events] == events
        if dropped:
            wait_for(lambda: daemon.status()["feed"]["connections"] <= count)
        else:
            assert {slow_readers[0].receive()[0] for _ in range(96000)} == {"EVENT"}


def test_when_open_requests_fill_the_memory_only_small_ones_are_taken(sankid):
    daemon = sankid()
    large = [{"ids": []}] * 32  # counts as a little over 32 KiB

    def answers(client, count):
        for number in range(count):
            client.send("REQ", str(number), *large)
        return [client.receive() for _ in range(count)]

    with daemon.client() as client:
        with contextlib.ExitStack() as stack:
            taken = sum(answer[0] == "EOSE" for _ in range(35)
                        for answer in answers(stack.enter_context(daemon.client()), 31))
            assert 30 * MIB < taken * 32 * 1024 <= 32 * MIB
            (verb, _, reason), = answers(client, 1)
            assert verb == "CLOSED" and reason.startswith("rate-limited:")
            assert client.query({"kinds": [0]}) == []
        wait_for(lambda: daemon.status()["feed"]["connections"] == 1)
        assert answers(client, 1) == [["EOSE", "0", ["finish"]]]


def padded_game(daemon, size):
    """Imports a game whose evidence takes a little over `size` bytes."""
    game = Game(daemon.url, at=LONG_AGO)
    for number in range(size // 120000 + 1):
        game.ply(str(number), slot=0, tags=[["padding", "x" * 120000]])
    load(daemon, game.events)
    return game


def request(connection, path):
    connection.sendall(f"GET {path} HTTP/1.1\r\nhost: a\r\n\r\n".encode())


def response_on(connection):
    """With its body still to be read."""
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response


def test_evidence_too_large_to_serve_can_still_be_told_and_exported(sankid):
    daemon = sankid()
    game = padded_game(daemon, 32 * MIB)
    response = get(daemon, f"/evidence/{game.id}")
    assert response.status == 403 and "export" in response.json["error"]
    assert get(daemon, f"/story/{game.id}").status == 200
    assert len(lines(daemon, "export", "--session", game.id)) == len(game.events)


def test_dumps_that_nobody_reads_hold_back_only_other_large_ones(sankid):
    daemon = sankid()
    game = padded_game(daemon, 24 * MIB)
    path = f"/evidence/{game.id}"
    with contextlib.ExitStack() as sockets:
        for _ in range(2):
            request(slow := sockets.enter_context(narrow_socket(daemon)), path)
            with response_on(slow) as response:
                assert response.status == 200
        busy = get(daemon, path)
        assert (busy.status, busy.headers["retry-after"]) == (503, "1")
        assert get(daemon, f"/story/{game.id}").status == 200
    wait_for(lambda: get(daemon, path).status == 200)


def test_of_many_stories_asked_for_at_once_some_are_put_off(sankid):
    daemon = sankid()
    path = f"/story/{padded_game(daemon, 0).id}"
    with contextlib.ExitStack() as stack:
        crowd = [stack.enter_context(narrow_socket(daemon)) for _ in range(60)]
        daemon.process.send_signal(signal.SIGSTOP)
        for one in crowd:
            request(one, path)
        daemon.process.send_signal(signal.SIGCONT)
        statuses = [stack.enter_context(response_on(one)).status for one in crowd]
    assert set(statuses) == {200, 503} and statuses.count(200) >= 32
    assert get(daemon, path).status == 200


def test_a_request_that_never_ends_is_closed_and_a_quiet_websocket_is_not(sankid):
    daemon = sankid()
    began = time.monotonic()
    with daemon.client() as client, narrow_socket(daemon) as silent, \
            narrow_socket(daemon) as served, narrow_socket(daemon) as dripping:
        request(served, "/health")
        response_on(served).read()
        dripping.sendall(b"GET / HTTP/1.1\r\ncookie: ")
        with contextlib.suppress(ConnectionError):
            while not select.select([dripping], [], [], 0.5)[0]:
                assert time.monotonic() < began + PATIENCE
                dripping.sendall(b"x")
        assert time.monotonic() > began + 9
        assert silent.recv(1) == served.recv(1) == b""
        assert client.query({}) == []


def test_a_quiet_websocket_is_pinged_and_closed_only_if_it_never_answers(sankid):
    daemon = sankid()
    with daemon.client() as answering, daemon.client() as silent:
        began = time.monotonic()
        assert silent.socket.recv_frame().opcode == websocket.ABNF.OPCODE_PING
        assert time.monotonic() - began > 40
        for _ in range(2):
            assert answering.socket.recv_data_frame(True)[0] == websocket.ABNF.OPCODE_PING
        with pytest.raises(websocket.WebSocketConnectionClosedException):
            silent.socket.recv_frame()
        assert time.monotonic() - began > 115
        assert answering.subscribe({"kinds": [1]})[1] == []
