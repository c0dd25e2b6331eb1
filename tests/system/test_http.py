"""Read-only HTTP on the feed's port."""
import email.utils
import http.client
import re
import socket
import time

import pytest

from feeding import LiveGame, get, mate, publish_all
from programs import PATIENCE, json_lines, sankictl, wait_for
from signing import Key


def exchange(daemon, request):
    """All that the daemon sends until it closes the connection."""
    with socket.create_connection(("127.0.0.1", daemon.port), PATIENCE) as connection:
        connection.sendall(request.encode())
        return connection.makefile().read()


def test_a_judgement_its_story_and_its_evidence(sankid):
    daemon = sankid()
    game, true_claim, false_claim = mate(daemon, lie=True)
    valid = daemon.wait_for_reason(true_claim, "canonical")
    invalid = daemon.wait_for_reason(false_claim, "wrong_verdict")

    expected = {true_claim["id"]: valid, false_claim["id"]: invalid, game.id: valid}
    for name, judgement in expected.items():
        response = get(daemon, f"/judgement/{name}")
        assert response.headers["access-control-allow-origin"] == "*"
        assert response.headers["content-type"] == "application/json"
        assert response.json == judgement
        story = get(daemon, f"/story/{name.upper()}").json
        assert story["judgement"] == response.json and len(story["half_moves"]) == 4

    dump = get(daemon, f"/evidence/{false_claim['id']}").text
    checked = sankictl("--json", "verify", "-", input=dump)
    assert checked.returncode == 4
    assert {line["conclusion"]: line["reason"] for line in json_lines(checked.stdout)} \
        == {true_claim["id"]: "canonical", false_claim["id"]: "wrong_verdict"}
    assert daemon.results()[0]["pubkey"] \
        == get(daemon, "/", accept="text/html, application/nostr+json;q=0.9").json["pubkey"]


def test_a_game_in_progress_has_a_story_but_no_judgement(sankid):
    daemon = sankid()
    game = LiveGame(daemon.url)
    game.ply("e2e4")
    daemon.publish(*game.events)
    response = get(daemon, f"/judgement/{game.id}")
    assert response.status == 404 and "no Conclusion yet" in response.json["error"]
    assert get(daemon, f"/story/{game.id}").json["half_moves"][0]["notation"] == "e2-e4"


def test_a_stranger_does_not_speak_for_an_unfinished_session(sankid):
    daemon = sankid()
    game = LiveGame(daemon.url)
    claim = game.conclude("checkmate", winner="first")
    game.players["second"] = Key()
    stranger = game.conclude("checkmate", winner="second", at=game.now() + 1)
    daemon.publish(*game.events)
    daemon.wait_for_reason(stranger, "not_a_player")
    assert get(daemon, f"/judgement/{game.id}").json["conclusion"] == claim["id"]


def test_errors_are_json_that_names_the_cause(sankid):
    daemon = sankid()
    for route in "judgement", "story", "evidence":
        assert get(daemon, f"/{route}/{'0' * 64}").status == 404
        response = get(daemon, f"/{route}/%3Cb%3E")
        assert response.status == 400 and "64 hex digits" in response.json["error"]
    assert get(daemon, "/sankid.db").status == 404
    assert "read-only" in exchange(daemon, "POST / HTTP/1.1\r\ncontent-length: 2\r\n\r\n{}")
    assert get(daemon, "/", method="OPTIONS").headers["access-control-allow-origin"] == "*"


def test_health_metrics_and_the_page(sankid):
    daemon = sankid()
    assert get(daemon, "/health").status == 200
    assert "# TYPE sankid_" in get(daemon, "/metrics").text
    page = get(daemon, "/", cookie="x" * 8000)
    assert page.headers["content-type"] == "text/html; charset=utf-8"
    assert "default-src 'self'" in page.headers["content-security-policy"]
    files = re.findall(r'(?:src|href)="([^"#]+)"', page.text)
    assert {get(daemon, f"/{name}").status for name in files} == {200}


def test_one_connection_serves_many_requests(sankid):
    daemon = sankid()
    game = LiveGame(daemon.url)
    for number in range(60):
        game.ply(str(number), slot=0, tags=[["padding", "x" * 15000]])
        game.ply(str(number), slot=1, tags=[["padding", "x" * 15000]])
    publish_all(daemon, game.events)
    connection = http.client.HTTPConnection("127.0.0.1", daemon.port, timeout=PATIENCE)
    sizes, sockets = [], set()
    for method in "GET", "HEAD", "GET":
        for path in f"/evidence/{game.id}", "/nothing":
            connection.request(method, path)
            sockets.add(connection.sock)
            sizes.append(len(connection.getresponse().read()))
    connection.close()
    assert len(sockets) == 1 and sizes[0] > 1800000 and sizes[2:] == [0, 0] + sizes[:2]


@pytest.mark.parametrize("first", ["/health", f"/story/{'0' * 64}"])
def test_pipelined_requests_are_answered_in_order(sankid, first):
    answers = exchange(sankid(), f"GET {first} HTTP/1.1\r\nhost: a\r\n\r\n"
                                 "GET /story/x HTTP/1.1\r\nhost: a\r\nconnection: close\r\n\r\n")
    assert re.findall(r"HTTP/1.1 (\d+)", answers) == ["200" if first == "/health" else "404", "400"]


@pytest.mark.parametrize("request_text, status", [
    ("CONNECT localhost:1 HTTP/1.1\r\nconnection: close\r\n\r\n", 405),
    ("GET /health HTTP/1.1\r\nContent-Length: 20\r\n\r\nab", 200),
    ("GET /health?a=b HTTP/1.0\n\n", 200),
    ("GET / HTTP/1.1\r\nupgrade: websocket\r\nsec-websocket-key: x\r\n\r\n", 400),
    ("GET / HTTP/1.1\r\ncookie: ".ljust(16384, "x"), 400),
    ("\x16\x03\x01\n", 400),
], ids=range(6))
def test_an_odd_request_is_answered_and_closed(sankid, request_text, status):
    assert exchange(sankid(), request_text).startswith(f"HTTP/1.1 {status} ")


def test_it_stops_cleanly_with_clients_of_every_kind_connected(sankid):
    daemon = sankid()
    with daemon.client() as client, socket.create_connection(("127.0.0.1", daemon.port)) as half:
        half.sendall(b"GET / HT")
        client.subscribe({})
        daemon.stop()
        assert half.recv(1) == b""


def test_an_offer_of_http2_is_passed_over(sankid):
    response = get(sankid(), f"/story/{'0' * 64}", connection="Upgrade, HTTP2-Settings",
                   upgrade="h2c", **{"HTTP2-Settings": "AAMAAABk"})
    assert response.status == 404


def test_every_response_is_dated(sankid):
    daemon = sankid()
    for path, accept in ("/", "application/nostr+json"), ("/nothing", "*/*"):
        before = int(time.time())
        date = email.utils.parsedate_to_datetime(get(daemon, path, accept=accept).headers["date"])
        assert before <= date.timestamp() <= time.time()


def test_clients_may_leave_before_their_answers(sankid):
    daemon = sankid()
    game, claim, _ = mate(daemon)
    wait_for(lambda: daemon.judgement(claim))
    for _ in range(100):
        with socket.create_connection(("127.0.0.1", daemon.port)) as connection:
            connection.sendall(f"GET /story/{game.id} HTTP/1.1\r\nhost: a\r\n\r\n".encode())
    assert get(daemon, f"/judgement/{game.id}").status == 200
