"""What strangers can and cannot take from the built-in relay. bench/run hostile times the same."""
import contextlib
import errno
import json
import re
import select
import signal
import socket
import sqlite3
import time

import pytest
import websocket

from apps import listed
from client import Client
from faults import Faults
from feeding import LiveGame, get, offer_all, profiles, publish_all, slow_client
from operating import LONG_AGO, held, ids, load
from programs import wait_for
from sanki import FOOLS_MATE, NONCE, Game
from signing import Key
from verdicts import accused, judged, result

DAY = 86400


def attestation(of, by=None, size=0):
    return (by or Key()).sign(3410, [["e", of, "", "attests"], ["padding", "x" * size],
                                     ["n", str(time.monotonic_ns())]])


def begun(daemon, **options):
    game = LiveGame(daemon.url, **options)
    daemon.publish(*game.events)
    return game


def accepted_until_limited(client, make, at_most, at_once=1):
    for count in range(0, at_most, at_once):
        for accepted, why in offer_all(client, [make() for _ in range(at_once)]):
            if not accepted:
                assert why.startswith("rate-limited:")
                return count
    pytest.fail("all were accepted")


def challenge(url, deadline, size=0):
    founding = LiveGame(url).founding
    tags = [["accept_until", str(int(time.time()) + deadline)] if tag[0] == "accept_until" else tag
            for tag in founding["tags"]]
    return Key().sign(3420, [*tags, ["padding", "x" * size]], at=founding["created_at"])


def test_fresh_keys_share_one_budget_and_games_go_on_and_begin_when_it_is_spent(sankid):
    daemon = sankid()
    game = begun(daemon)
    with daemon.client() as client:
        large = accepted_until_limited(client, lambda: Key().sign(0, content="x" * 120000), 1000)
        assert large >= 250
        accepted_until_limited(client, lambda: Key().sign(0, content="x" * 3500), 40000, 200)
        client.publish(game.ply("e2e4"))
    begun(daemon)


def test_wide_events_are_taken_now_and_then_and_found_by_any_tag(sankid):
    daemon = sankid()
    tags = [["t", str(number)] for number in range(1999)] + [["u", "last"]]
    with daemon.client() as client:
        names = [client.subscribe({"#t": ["none"]}, {"#t": ["7"], "#u": [value]})[0]
                 for value in ("7", "last")]
        count = accepted_until_limited(client, lambda: Key().sign(0, tags), 30)
        assert count >= 2 and client.next_event(names[1])["tags"] == tags
        assert len(client.query({"#t": ["none"]}, {"#t": ["1998"], "#u": ["a", "last"]})) == count
        assert client.query({"#t": ["none"]}, {"#t": ["last"], "#u": ["last"]}) == []
        assert names[0] not in [message[1] for message in client.unread]


def test_an_event_that_meets_very_many_filters_still_reaches_just_those_that_match(sankid):
    daemon = sankid()
    values = [str(number) for number in range(1000)]
    event = Key().sign(0, [["t", value] for value in [*values, "last"]])
    with daemon.client() as broad, daemon.client() as narrow, daemon.client() as other:
        names = [client.subscribe({"#t": wanted})[0]
                 for client, wanted in ((broad, values), (narrow, ["last"]), (other, ["none"]))]
        daemon.publish(event)
        assert broad.next_event(names[0]) == narrow.next_event(names[1]) == event
        for client in broad, narrow, other:
            assert client.query({"ids": []}) == client.unread == []


def test_attestations_are_bound_by_the_session_s_quota_except_its_timestamper_s(sankid):
    daemon = sankid()
    timestamper = Key()
    game = begun(daemon, timestamper=timestamper)
    with daemon.client() as client:
        accepted_until_limited(client, lambda: attestation(game.id, size=50000), 60)
        client.publish(attestation(game.id, by=timestamper), game.ply("e2e4", attest=False))


def test_rivals_are_few_and_strangers_cannot_keep_a_challenge_from_being_accepted(sankid):
    daemon = sankid()
    game = LiveGame(daemon.url)
    with daemon.client() as client:
        client.publish(game.founding)
        accepted_until_limited(client, lambda: attestation(game.founding["id"], size=50000), 60)
        rivals = accepted_until_limited(
            client, lambda: game.accept(tags=[["n", str(time.monotonic_ns())]]), 120)
        assert rivals >= 20


def test_a_session_cannot_be_stuffed_before_it_is_published(sankid):
    daemon = sankid()
    game = LiveGame(daemon.url)
    with daemon.client() as client:
        accepted_until_limited(client, lambda: attestation(game.id, size=50000), 60)


def test_under_min_free_only_what_a_running_game_needs_is_stored(sankid):
    daemon = sankid()
    timestamper = Key()
    game = begun(daemon, timestamper=timestamper)
    daemon.configure({"retention": {"min_free": "1000000G"}})
    assert daemon.ctl("reload").returncode == 0
    wait_for(lambda: "under min_free" in daemon.log())
    ply = game.ply("e2e4", attest=False)
    with daemon.client() as client:
        client.publish(ply, attestation(ply["id"], by=timestamper))
        for event in (attestation("0" * 64, by=timestamper), attestation(ply["id"]),
                      attestation(ply["id"], by=timestamper, size=120000),
                      Key().sign(3423, ply["tags"], ply["content"], game.now()),
                      game.ply("e7e5", tags=[["padding", "x" * 120000]], attest=False)):
            accepted, why = client.offer(event)
            assert not accepted and why.startswith("error: short of disk space")
        client.publish(game.ply("e7e5", slot=1, attest=False))


def test_a_move_that_cannot_be_stored_is_an_outage(sankid, tmp_path):
    faults = Faults(tmp_path)
    daemon = sankid(environment=faults.environment)
    game = begun(daemon)
    with daemon.client() as client, faults.injecting(write_errno=errno.ENOSPC):
        failed_at = int(time.time())
        assert client.offer(game.ply("e2e4")) == (False, "error: the database cannot be written")
    wait_for(lambda: (daemon.status()["relays"][0].get("last_outage_at") or 0) >= failed_at)
    wait_for(lambda: "out of service" in daemon.log())
    assert re.search(r"^sankid_relay_outages_total.* [1-9]", get(daemon, "/metrics").text, re.M)


def test_a_crowd_of_moves_is_stored_whole_and_each_game_is_judged_on_all_of_it(sankid):
    daemon = sankid()
    with contextlib.ExitStack() as stack:
        tables = [(stack.enter_context(daemon.client()), begun(daemon)) for _ in range(40)]
        daemon.process.send_signal(signal.SIGSTOP)
        for client, game in tables:
            game.clock = game.now() + 1
            for _ in range(15):
                game.ply(str(time.monotonic_ns()), slot=9, tags=[["t", "x"]] * 20, at=game.clock)
            for slot, move in enumerate(FOOLS_MATE):
                game.ply(move, slot, at=game.clock)
            game.conclude("checkmate", "second", at=game.clock)
            for event in game.events[2:]:
                client.send("EVENT", event)
        daemon.process.send_signal(signal.SIGCONT)
        whole = sum(all([client.receive()[2] for _ in game.events[2:]]) for client, game in tables)
    assert whole > 0
    wait_for(lambda: daemon.status()["judgements"]["valid"] >= whole)


def test_a_game_session_is_refused_until_its_founding_is_held(sankid):
    daemon = sankid()
    game = LiveGame(daemon.url)
    with daemon.client() as client:
        accepted, why = client.offer(game.session)
        assert not accepted and why.startswith("blocked:") and "founding" in why
        assert offer_all(client, game.events) == [(True, "")] * 2


def test_a_founding_outlives_other_strays_until_its_deadline(sankid):
    daemon = sankid({"retention": {"stray_age": "1s", "stray_size": 1}})
    paired = LiveGame(daemon.url, matchmaker=Key())
    lasting = [challenge(daemon.url, 600), *paired.open_challenges, paired.founding]
    brief = challenge(daemon.url, 8)
    daemon.publish(*lasting, brief, Key().sign(0))
    wait_for(lambda: not daemon.query({"kinds": [0]}))
    assert brief["id"] in held(daemon) or time.time() > brief["created_at"] + 4
    wait_for(lambda: held(daemon) == ids(lasting))
    daemon.publish(paired.accept())


def test_a_founding_is_kept_for_ninety_days_at_most(sankid):
    daemon = sankid({"retention": {"stray_age": "1s"}})
    older, younger = challenge(daemon.url, 365 * DAY), challenge(daemon.url, 365 * DAY)
    daemon.publish(older, younger)
    daemon.stop()
    with contextlib.closing(sqlite3.connect(daemon.database)) as database, database:
        database.execute("UPDATE events SET received_at = received_at - (93 - 2 * no) * ?", [DAY])
        database.execute("UPDATE offers SET until = 0")
    daemon.start().publish(Key().sign(0))
    wait_for(lambda: held(daemon) == {younger["id"]})


def test_foundings_for_later_days_are_refused_once_they_fill_the_quota(sankid):
    daemon = sankid({"retention": {"stray_age": "1s", "stray_size": "100K"}})
    kept = challenge(daemon.url, 30 * DAY, size=120000)
    daemon.publish(kept, Key().sign(0))
    wait_for(lambda: not daemon.query({"kinds": [0]}))
    with daemon.client() as client:
        accepted, why = client.offer(challenge(daemon.url, 30 * DAY))
        assert not accepted and why.startswith("rate-limited:")
    begun(daemon)
    assert kept["id"] in held(daemon)


@pytest.mark.parametrize("size", [131092, 200000])
def test_an_event_over_the_limit_gets_its_ok_wherever_its_id_stands(sankid, size):
    with sankid().client() as client:
        event = Key().sign(0)
        event = Key().sign(0, content="x" * (size - len(json.dumps(["EVENT", event]))))
        accepted, why = client.offer(event)
        assert not accepted and "longer than 131072 bytes" in why


def test_unfinished_messages_have_a_total_and_the_oldest_gives_way(sankid):
    daemon = sankid()
    start = websocket.ABNF.create_frame('["REQ","a",{"#t":["' + "x" * 120000,
                                        websocket.ABNF.OPCODE_TEXT, fin=0)
    with contextlib.ExitStack() as stack:
        crowd = [stack.enter_context(daemon.client()) for _ in range(200)]
        crowd[0].socket.send_frame(start)
        crowd[0].socket.ping()
        crowd[0].socket.recv_frame()
        for client in crowd[1:]:
            client.socket.send_frame(start)
        verb, name, why = crowd[0].receive()
        assert (verb, name) == ("CLOSED", "a") and why.startswith("rate-limited:")
        crowd[0].socket.send_frame(websocket.ABNF.create_frame('"]}]', websocket.ABNF.OPCODE_CONT))
        crowd[0].publish(Key().sign(0, content="x" * 120000))


def test_clients_who_came_together_are_pinged_apart_and_within_a_proxys_minute(sankid):
    daemon = sankid()
    with contextlib.ExitStack() as stack:
        came = {stack.enter_context(daemon.client()).socket: time.monotonic() for _ in range(100)}
        waits = []
        while came:
            ready = select.select(list(came), [], [], 60)[0]
            assert ready
            for client in ready:
                assert client.recv_frame().opcode == websocket.ABNF.OPCODE_PING
                waits.append(time.monotonic() - came.pop(client))
    assert 44 < min(waits) and min(waits) + 2 < max(waits) < 60


def queued_by_the_system(daemon):
    with open("/proc/net/tcp") as table:
        return [int(row[4].split(":")[0], 16) for row in map(str.split, table)
                if row[1].endswith(f":{daemon.port:04X}")]


def test_bytes_that_go_unread_have_a_total_and_those_who_read_stay(sankid):
    daemon = sankid()
    publish_all(daemon, profiles(50, size=120000))
    with contextlib.ExitStack() as stack:
        prompt = stack.enter_context(daemon.client())
        for _ in range(300):
            stack.enter_context(slow_client(daemon)).send("REQ", "a", {})
        wait_for(lambda: daemon.status()["feed"]["connections"] < 280)
        assert max(queued_by_the_system(daemon)) < 200_000
        assert len(prompt.query({})) == 50


def test_when_every_connection_is_taken_an_idle_stranger_gives_way_and_a_player_never(sankid):
    daemon = sankid({"feed": {"max_connections": 2}})

    def newcomer():
        with contextlib.suppress(websocket.WebSocketBadStatusException):
            return daemon.client()
    game = LiveGame(daemon.url)
    with daemon.client() as player, daemon.client() as stranger:
        player.publish(*game.events)
        with wait_for(newcomer) as client:
            client.publish(game.ply("e2e4"))
            player.publish(game.ply("e7e5"))
        with pytest.raises((ConnectionError, websocket.WebSocketConnectionClosedException)):
            stranger.query({})


@pytest.mark.parametrize("crowd, newcomer, fits", [
    ("203.0.113.1", "198.51.100.1", True),
    ("2001:db8:1:{}::1", "2001:db8:2::1", True),
    ("198.51.100.{}, 203.0.113.1", "::ffff:198.51.100.1", True),
    ("203.0.113.{}", "198.51.100.1", False),
    ("10.0.0.1", "198.51.100.1", False)])
def test_only_the_players_of_an_address_that_has_too_many_give_way(sankid, crowd, newcomer, fits):
    daemon = sankid({"feed": {"max_connections": 66}})

    def player(address):
        with contextlib.suppress(websocket.WebSocketBadStatusException):
            client = stack.enter_context(Client(daemon.url, header={"X-Forwarded-For": address}))
            client.publish(LiveGame(daemon.url).founding)
            return client
    with contextlib.ExitStack() as stack:
        seated = [player("192.0.2.1")] + [player(crowd.format(number)) for number in range(65)]
        assert not player(crowd.format(65))
        assert bool(player(newcomer)) == fits
        assert not player("192.0.2.2")
        for client in seated[:65 if fits else 66]:
            assert client.query({"ids": []}) == []


def test_a_wide_profile_that_is_replaced_leaves_nothing_in_the_index(sankid):
    daemon = sankid()
    key = Key()
    daemon.publish(key.sign(0, [["t", str(number)] for number in range(2000)], at=1))
    assert len(daemon.query({"#t": ["0"]})) == 1
    daemon.publish(key.sign(0, at=2))
    assert daemon.query({"#t": ["0"]}) == []
    with contextlib.closing(sqlite3.connect(f"file:{daemon.database}?mode=ro", uri=True)) as db:
        wait_for(lambda: db.execute("SELECT count(*) FROM postings_due").fetchall() == [(0,)])
        assert db.execute("SELECT count(*) FROM postings WHERE created_at = 1").fetchall() == [(0,)]


def test_silent_sockets_do_not_keep_newcomers_waiting(sankid):
    daemon = sankid({"feed": {"max_connections": 1}})
    with contextlib.ExitStack() as stack:
        silent = [stack.enter_context(socket.create_connection(("127.0.0.1", daemon.port)))
                  for _ in range(257)]
        assert get(daemon, "/health").status == 200
        assert silent[0].recv(1) == b""
        silent[-1].sendall(b"GET /health HTTP/1.1\r\n\r\n")
        assert silent[-1].recv(12) == b"HTTP/1.1 200"


def test_a_crowd_on_one_story_does_not_turn_away_the_readers_of_another(sankid):
    daemon = sankid()
    huge, small = Game(daemon.url, at=1), Game(daemon.url, at=1)
    for number in range(3000):
        huge.ply(str(number), slot=0)
    load(daemon, huge.events + small.events)
    with contextlib.ExitStack() as stack:
        for _ in range(100):
            one = stack.enter_context(socket.create_connection(("127.0.0.1", daemon.port)))
            one.sendall(f"GET /story/{huge.id} HTTP/1.1\r\n\r\n".encode() * 20)
        assert [get(daemon, f"/story/{small.id}").status for _ in range(5)] == [200] * 5


def test_events_of_a_client_that_leaves_at_once_are_stored(sankid):
    daemon = sankid()
    events = [Key().sign(0, [NONCE], "x" * 6000) for _ in range(3)]
    with daemon.client() as client:
        for event in events:
            client.send("EVENT", event)
        client.socket.close(timeout=0)
    wait_for(lambda: held(daemon) == ids(events))


@pytest.mark.parametrize("killed", [False, True])
def test_sessions_too_large_for_the_writer_are_judged_and_listed_all_the_same(sankid, killed):
    daemon = sankid()
    won, lied, unclaimed = games = [Game(daemon.url, at=LONG_AGO) for _ in range(3)]
    for game in games:
        game.play(FOOLS_MATE)
        for number in range(1500):
            game.ply(str(number), slot=4)
    won.conclude("checkmate", "second")
    lie = lied.conclude("checkmate", "first", at=lied.clock + 100)
    load(daemon, [event for game in games for event in game.events])
    if killed:
        daemon.kill()
        daemon.start()
    assert judged(daemon, lie)["reason"] == "wrong_verdict" and accused(daemon) == {lie["id"]}
    wait_for(lambda: result(daemon, won) == ("checkmate", "second"))
    wait_for(lambda: {row["session"]: row["plies"] for row in listed(daemon, "/games")}
             == {game.id: 4 for game in games})
    wait_for(lambda: daemon.status()["queues"]["agenda"] == 0)

    load(daemon, [unclaimed.conclude("checkmate", "second")])
    wait_for(lambda: result(daemon, unclaimed) == ("checkmate", "second"))
