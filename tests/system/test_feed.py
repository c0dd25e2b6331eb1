"""The feed as a NIP-01 relay: queries and live delivery."""
import json
import random
import socket
import sqlite3
import threading
import time

import pytest
import websocket

from daemon import NOTICE, RESULT, following, free_port
from feeding import get, is_idle, mate, profiles, publish_all, slow_client
from programs import wait_for
from sanki import Game
from signing import Key, is_genuine


def ids(events):
    return [event["id"] for event in events]


def test_results_and_notices_come_live_and_are_found_by_their_tags(sankid):
    daemon = sankid()
    with daemon.client() as client:
        live, stored = client.subscribe({"kinds": [RESULT]}, {"kinds": [NOTICE]})
        game, true_claim, false_claim = mate(daemon, lie=True)
        mate(daemon)
        pushed = [client.next_event(live) for _ in range(3)]
        first = game.players["first"].pubkey

        result, = client.query({"kinds": [RESULT], "#d": [game.id]})
        notice, = client.query({"kinds": [NOTICE], "#e": [false_claim["id"]]})
        assert not stored and result in pushed and notice in pushed
        assert is_genuine(result) and is_genuine(notice)
        assert json.loads(result["content"])["conclusion"] == true_claim["id"]
        assert client.query({"kinds": [RESULT], "#p": [first]}) == [result]
        assert client.query({"#E": [game.id]}) == client.query({"#P": [first]}) == [notice]
        assert result in client.query({"kinds": [RESULT], "since": result["created_at"]})
        assert client.query({"#d": [game.id], "until": result["created_at"] - 1}) == []


def test_filters_are_merged_newest_first_each_under_its_own_limit(sankid):
    daemon = sankid()
    events = [Key().sign(0, at=at) for at in (10, 20, 20, 20, 30)]
    daemon.publish(*events)
    order = sorted(events, key=lambda event: (-event["created_at"], event["id"]))
    assert daemon.query({"limit": 3}) == order[:3]
    assert daemon.query({"limit": 2}, {"until": 20, "limit": 2}, {"ids": [events[0]["id"]]}) \
        == order[:3] + order[4:]
    assert daemon.query({"limit": 0}) == daemon.query({"kinds": [1]}) == []


def test_count_ignores_limits_and_counts_each_event_once(sankid):
    daemon = sankid()
    publish_all(daemon, profiles(300))
    with daemon.client() as client:
        client.send("COUNT", "n", {"kinds": [0], "limit": 5}, {"since": 100})
        assert client.receive() == ["COUNT", "n", {"count": 300}]


def test_a_subscription_is_replaced_by_name_and_ended_by_close(sankid):
    daemon = sankid()
    key = Key()
    with daemon.client() as client:
        for name, kind in (("a", 0), ("a", 3), ('"b\u0000', 10000), ("c", 30420)):
            client.send("REQ", name, {"kinds": [kind]})
            assert client.receive() == ["EOSE", name, ["finish"]]
        client.send("CLOSE", "c")
        client.query({"limit": 0})
        events = {kind: key.sign(kind) for kind in (0, 30420, 3, 10000)}
        daemon.publish(*events.values())
        assert client.receive() == ["EVENT", "a", events[3]]
        assert client.receive() == ["EVENT", '"b\u0000', events[10000]]


def test_live_delivery_agrees_with_the_stored_answer(sankid):
    dice = random.Random(1)
    keys, words = [Key() for _ in range(3)], ["a", "b", "0" * 64, "1" * 64]
    events = [dice.choice(keys).sign(5, [[dice.choice("eEp"), dice.choice(words)] for _ in "abc"],
                                     at=number) for number in range(40)] + profiles(3)
    choices = {"ids": ids(events), "authors": [key.pubkey for key in keys], "kinds": [0, 3, 5],
               "#e": words, "#E": words}

    def invent():
        return {name: dice.sample(values, 2) for name, values in choices.items()
                if dice.random() < 0.3}

    daemon = sankid()
    with daemon.client() as client:
        requests = [[invent() for _ in range(dice.randint(1, 3))] for _ in range(60)]
        names = [client.subscribe(*filters)[0] for filters in requests]
        publish_all(daemon, events)
        for name, filters in zip(names, requests):
            stored = ids(client.query(*filters))
            assert sorted(client.next_event(name)["id"] for _ in stored) == sorted(stored)
        assert client.unread == []


def test_no_event_is_lost_or_repeated_between_stored_and_live(sankid):
    daemon = sankid()
    events = profiles(3000)
    writer = threading.Thread(target=publish_all, args=(daemon, events, 20))
    with daemon.client() as client:
        seen = {f"s{number}": [] for number in range(12)}
        writer.start()
        for name in seen:
            client.send("REQ", name, {"kinds": [0]})
            time.sleep(0.01)  # spreads the requests over the writing
        writer.join()
        last = Key().sign(0)
        daemon.publish(last)
        while any(len(received) <= len(events) for received in seen.values()):
            verb, name, event = client.receive()
            seen[name] += ids([event] if verb == "EVENT" else [])
        client.query({"ids": []})
        assert "EVENT" not in [message[0] for message in client.unread]
    for received in seen.values():
        assert sorted(received) == sorted(ids(events + [last]))


def test_eose_says_that_it_is_the_end_unless_a_limit_was_reached(sankid):
    daemon = sankid()
    publish_all(daemon, profiles(3))
    with daemon.client() as client:
        for filters, hints in (([{}], [["finish"]]), ([{"limit": 4}], [["finish"]]),
                               ([{"limit": 2}], []), ([{"limit": 0}], []),
                               ([{"kinds": [3]}, {"limit": 1}], [])):
            client.send("REQ", "a", *filters)
            assert client.receive(lambda message: message[0] == "EOSE")[2:] == hints


def test_an_imported_event_is_served_once_when_it_is_published_here(sankid, tmp_path):
    daemon = sankid()
    rules = Key().sign(3417, [["game", "sanki"], ["x", "0" * 64],
                              ["abi", "sashite.sanki.kernel-abi/1"], ["nonce", "0", "0"]])
    (tmp_path / "dump").write_text(json.dumps(rules))
    assert daemon.ctl("import", tmp_path / "dump").returncode == 0
    with daemon.client() as client:
        name, stored = client.subscribe({"ids": [rules["id"]]})
        daemon.publish(rules, rules)
        assert (stored, client.next_event(name)) == ([], rules)
        assert client.query({"kinds": [3417]}) == [rules] and client.unread == []


def test_a_slow_reader_holds_no_snapshot_delays_nobody_and_misses_nothing(sankid):
    daemon = sankid()
    stored, live = profiles(150, size=50000), profiles(150, size=50000)
    publish_all(daemon, stored)
    with slow_client(daemon) as slow:
        slow.send("REQ", "all", {"kinds": [0]})
        received = [slow.receive()[2]]
        publish_all(daemon, live)
        assert len(daemon.query({"limit": 3})) == 3
        wait_for(lambda: not checkpoint_is_blocked(daemon))
        move = Key().sign(3)
        slow.send("EVENT", move)
        wait_for(lambda: daemon.query({"kinds": [3]}))
        wait_for(lambda: is_idle(daemon))
        slow.receive(lambda message: message[:3] == ["OK", move["id"], True])
        while (message := slow.receive())[0] == "EVENT":
            received.append(message[2])
        assert message == ["EOSE", "all", ["finish"]]
        received += [slow.next_event("all") for _ in range(300 - len(received))]
    assert sorted(ids(received)) == sorted(ids(stored + live))


def checkpoint_is_blocked(daemon):
    database = sqlite3.connect(daemon.database, timeout=0.1)
    try:
        return database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    finally:
        database.close()


@pytest.mark.parametrize("text, start", [
    ("hello", ["NOTICE"]),
    ('["AUTH",{}]', ["NOTICE"]),
    ('["EVENT",7]', ["NOTICE"]),
    ('["EVENT",{"id":"abc"}]', ["OK", "abc", False]),
    ('["REQ","a",{"search":"x"}]', ["CLOSED", "a"]),
    ('["COUNT","a"]', ["CLOSED", "a"]),
    (json.dumps(["REQ", "a", {"#e": ["x" * 200000]}]), ["CLOSED", "a"]),
    ("[" * 100000, ["NOTICE"]),
    ("", ["NOTICE"]),
], ids=range(9))
def test_a_bad_message_is_answered_and_the_connection_goes_on(sankid, text, start):
    with sankid().client() as client:
        client.socket.send(text)
        *head, reason = client.receive()
        assert head == start and reason.startswith("invalid: ")
        assert client.query({}) == [] and client.unread == []


def test_a_message_may_come_in_fragments_that_split_a_character(sankid):
    event = Key().sign(0, content="ō" * 40000)
    data = json.dumps(["EVENT", event], ensure_ascii=False).encode()
    with sankid().client() as client:
        for at in range(0, len(data), 7001):
            client.socket.send_frame(websocket.ABNF.create_frame(
                data[at:at + 7001], 0 if at else 1, fin=int(at + 7001 >= len(data))))
        assert client.receive() == ["OK", event["id"], True, ""]
        assert client.query({}) == [event]


def test_a_port_that_is_taken_is_an_error_that_names_it(sankid):
    daemon = sankid(start=False)
    with socket.create_server(("127.0.0.1", daemon.port)):
        daemon.launch()
        process, daemon.process = daemon.process, None
        assert process.wait(60) == 1
    assert f"cannot listen on 127.0.0.1 port {daemon.port}" in daemon.log()


def test_a_daemon_that_follows_relays_takes_no_writes_and_is_no_clock(sankid):
    daemon = sankid(following(f"ws://127.0.0.1:{free_port()}"))
    with daemon.client() as client:
        accepted, why = client.offer(Game(daemon.url).founding)
    assert not accepted and why.startswith("restricted:")
    about = get(daemon, "/", accept="application/nostr+json").json
    assert "created_at_lower_limit" not in about["limitation"]
