"""The line protocol, on both sockets."""
import contextlib
import json
import resource
import socket

from daemon import following
from operating import LONG_AGO, Line, events_of, load, mated
from programs import wait_for
from sanki import Game
from scripted_relay import ScriptedRelay
from signing import Key


def test_the_plugin_has_its_two_questions_and_no_other_verb(sankid):
    daemon = sankid()
    plugin_socket = daemon.state / "plugin.sock"
    assert daemon.socket.stat().st_mode & 0o777 == 0o600
    assert plugin_socket.stat().st_mode & 0o777 == 0o660
    game = mated(daemon.url, timestamper=Key(), matchmaker=Key())
    load(daemon, game.events)
    asked = [event["id"] for event in game.events]
    for path in (plugin_socket, daemon.socket):
        with Line(path) as line:
            assert line.ask("evidence", id=7, ids=asked + ["0" * 64]) == {
                "id": 7, "evidence": asked[2:]}
            assert line.ask("evidence", ids=asked[1:3]) == {"evidence": asked[2:3]}
            assert "error" in line.ask("evidence", ids=["xyz"])
            assert "error" in line.ask("evidence")
    with Line(plugin_socket) as line:
        for verb in ("status", "export", "import", "ban", "reload", "recheck", "watch"):
            assert "admin.sock" in line.ask(verb, id=1)["error"]


def test_hopeless_names_only_what_no_evidence_could_mend(sankid):
    daemon = sankid()
    game = mated(daemon.url)
    load(daemon, game.events[:-1])
    with Line(daemon.state / "plugin.sock") as line:
        assert line.ask("hopeless", id=1, event=game.conclusion) == {"id": 1, "judgement": None}
        strangers = game.conclude("checkmate", winner="second", by=Key())
        assert line.ask("hopeless", event=strangers)["judgement"]["reason"] == "not_a_player"
        assert "error" in line.ask("hopeless", event={})


def test_a_relay_that_is_behind_gives_no_word_that_an_event_is_not_evidence(sankid):
    with ScriptedRelay() as relay:
        relay.add(*(game := mated(relay.url)).events)
        daemon = sankid(following(relay.url))
        with Line(daemon.state / "plugin.sock") as line:
            wait_for(lambda: line.ask("evidence", ids=["0" * 64]) == {"evidence": []})
            relay.stop()
            wait_for(lambda: "error" in line.ask("evidence", ids=["0" * 64]))
            assert line.ask("evidence", ids=[game.id]) == {"evidence": [game.id]}


def test_bad_lines_get_errors_in_order_and_the_connection_goes_on(sankid):
    faults = [b"status", b"{}", b'{"verb":"fly"}', b'{"verb":1}', b'{"verb":"status"} x',
              b'{"verb":"sessions","limit":0}', b'{"verb":"explain"}', b'{"verb":"\xff"}',
              b'{"verb":"sessions","since":-1}', b'{"verb":"import"}', b'{"ids":' + b"[" * 9000]
    with Line(sankid().socket) as line:
        line.socket.sendall(b"\r\n\n".join(faults) + b'\n{"limt":1,"verb":"sessions","id":3}'
                            + b'\n{"verb":"bans","id":4}')
        line.socket.shutdown(socket.SHUT_WR)
        assert [list(line.receive()) for _ in faults] == [["error"]] * len(faults)
        assert line.receive() == {"id": 3, "error": "unknown member: limt"}
        assert line.receive() == {"id": 4, "bans": []}
        assert line.receive() is None


def test_limits_on_lines_and_connections_leave_the_admin_socket_free(sankid):
    daemon = sankid()
    with Line(daemon.state / "plugin.sock") as line:
        with contextlib.suppress(BrokenPipeError, ConnectionResetError):
            line.socket.sendall(b" " * (3 << 20))
        assert line.receive() == {"error": "the line is too long"}
    with contextlib.ExitStack() as stack:
        crowd = [stack.enter_context(Line(daemon.state / "plugin.sock")) for _ in range(65)]
        assert crowd[-1].receive() == {"error": "too many connections"}
        assert crowd[-2].ask("evidence", ids=[]) == {"evidence": []}
        assert daemon.status()["healthy"]


def test_a_client_that_reads_nothing_holds_nobody_up_and_loses_nothing(sankid):
    daemon = sankid()
    with Line(daemon.socket) as slow, Line(daemon.socket) as watcher:
        watcher.socket.sendall(b'{"verb":"watch"}\n')
        slow.socket.sendall(b"".join(b'{"verb":"status","id":%d}\n' % i for i in range(3000)))
        for verb in ("export", "recheck", "reload"):
            with Line(daemon.socket) as hasty:
                hasty.socket.sendall(json.dumps({"verb": verb}).encode() + b"\n")
        load(daemon, mated(daemon.url).events)
        daemon.wait_for_counts(valid=1)
        assert [slow.receive()["id"] for _ in range(3000)] == list(range(3000))


def test_pages_give_each_row_once_even_within_one_second(sankid):
    daemon = sankid()
    games = [Game(daemon.url, at=LONG_AGO + i // 4) for i in range(11)]
    load(daemon, events_of(*games))
    listed, place = [], {}
    with Line(daemon.socket) as line:
        while place is not None:
            page = line.ask("sessions", limit=3, **place)
            listed += [row["session"] for row in page["sessions"]]
            place = page["next"]
    assert sorted(listed) == sorted(game.id for game in games)


def test_sankictl_gets_in_when_descriptors_run_out(sankid):
    daemon = sankid()
    resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (64, 64))
    with contextlib.ExitStack() as stack:
        for _ in range(80):
            stack.enter_context(socket.create_connection(("127.0.0.1", daemon.port)))
        wait_for(lambda: "accepts no connections" in daemon.log())
        # More often than there are spare descriptors, so each must come back.
        for _ in range(10):
            assert daemon.status()["version"]
