"""The built-in timing relay: what it lets in, and what it answers."""
import re
import threading
import time

from feeding import LiveGame, get, offer_all, profiles, publish_all
from programs import wait_for
from sanki import NONCE, Game
from signing import Key


def refusal(client, event):
    accepted, why = client.offer(event)
    assert not accepted
    return why


def plies(game, count, by=None, slot=0):
    """Distinct candidates for one slot, made as they are needed so that their stamps are fresh."""
    for number in range(count):
        ply = game.ply(f"try {time.monotonic_ns()} {number}", slot=slot)
        yield by().sign(3423, ply["tags"], ply["content"], ply["created_at"]) if by else ply


def flood(client, events):
    """Offers events until one is refused. Returns how many were accepted, and the refusal."""
    count = 0
    while batch := [event for _, event in zip(range(100), events)]:
        for accepted, why in offer_all(client, batch):
            if not accepted:
                return count, why
            count += 1
    return count, None


def test_nip11_makes_it_a_clock_that_keeps_evidence(sankid):
    about = get(sankid(), "/", accept="application/nostr+json").json
    limits = about["limitation"]
    assert (limits["created_at_lower_limit"], limits["created_at_upper_limit"]) == (1, 5)
    assert limits["created_at_window_kinds"] == [3418, 3419, 3420, 3422, 3423, 3425]
    assert about["supported_nips"] == [1, 11, 42, 45, 67, 70, 77]
    assert limits["max_event_tags"] == 2000 and "software" not in about


def test_a_stamp_outside_the_window_is_refused_in_words_that_the_bot_reads(sankid):
    daemon = sankid()
    with daemon.client() as client:
        before = int(time.time())
        late = refusal(client, Game(daemon.url, at=before - 2).founding)
        early = refusal(client, Game(daemon.url, at=before + 600).founding)
        assert client.query({}) == []
    for why in late, early:
        assert why.startswith("invalid:") and "created_at" in why
        assert before <= int(re.search(r"relay clock (\d+)", why)[1]) <= time.time()
    assert "future" in early and "future" not in late


def test_a_resend_is_a_duplicate_even_after_the_window(sankid):
    daemon = sankid()
    event = LiveGame(daemon.url).founding
    with daemon.client() as client:
        answers = offer_all(client, [event, event])
        wait_for(lambda: time.time() > event["created_at"] + 2)
        answers.append(client.offer(event))
    assert answers == [(True, "")] + [(True, "duplicate: already have this event")] * 2


def test_meaning_is_never_a_reason_to_refuse(sankid):
    daemon = sankid()
    game = LiveGame(daemon.url)
    game.play(["e2e5", "not a move", "<b>"])
    game.conclude("illegalmove", winner="first")
    daemon.publish(game.founding)
    publish_all(daemon, game.events[:0:-1])
    assert len(daemon.query({})) == len(game.events)


def test_bad_events_are_refused_and_a_forgery_does_not_shut_out_the_original(sankid):
    daemon = sankid()
    key = Key()
    genuine = key.sign(0, content="me")
    with daemon.client() as client:
        for event, start in (
            ({**genuine, "sig": key.sign(3)["sig"]}, "invalid: the id or the signature"),
            ({**genuine, "content": "you"}, "invalid: the id or the signature"),
            (key.sign(3423, [NONCE], "x"), "invalid: malformed Ply"),
            (key.sign(0, content="x" * 140000), "invalid: the message is longer"),
            (key.sign(3, [["p", "x"]] * 2001), "invalid: the event has too many tags"),
            (key.sign(1), "blocked:"),
        ):
            if len(event["content"]) > 1000:
                event = {"id": event["id"], **event}
            assert refusal(client, event).startswith(start)
        client.publish(genuine)
        assert client.query({}) == [genuine]


def test_a_protected_event_is_taken_only_from_its_authenticated_author(sankid):
    daemon = sankid()
    author = Key()
    protected = author.sign(0, [["-"]])

    def authenticate(client, key, challenge, relay=daemon.url, kind=22242, at=None, **altered):
        event = key.sign(kind, [["relay", relay], ["challenge", challenge]], at=at)
        client.send("AUTH", {**event, **altered})
        return client.receive(lambda message: message[:2] == ["OK", event["id"]])[2]

    with daemon.client() as client, daemon.client() as other:
        assert not authenticate(client, author, "")
        assert refusal(client, protected).startswith("auth-required:")
        _, challenge = client.receive(lambda message: message[0] == "AUTH")
        for wrong in ({"relay": "ws://127.0.0.1:1"}, {"kind": 1}, {"at": int(time.time()) - 700},
                      {"sig": protected["sig"]}, {"content": "altered"}):
            assert not authenticate(client, author, challenge, **wrong)
        assert authenticate(client, Key(), challenge)
        assert refusal(client, protected).startswith("auth-required:")

        assert authenticate(client, author, challenge, relay=daemon.url + "/")
        assert refusal(other, protected).startswith("auth-required:")
        assert not authenticate(other, author, challenge)
        assert client.query({}) == []
        client.publish(protected)


def test_an_acknowledged_event_survives_a_kill(sankid):
    daemon = sankid()
    publish_all(daemon, profiles(500))
    daemon.kill()
    assert len(daemon.start().query({})) == 500


def test_only_the_latest_revision_is_kept(sankid):
    daemon = sankid()
    key = Key()
    for kind, tags in (0, []), (3, []), (10000, []), (30420, [["d", "a"]]), (30420, [["d", "b"]]):
        old, *tied = (key.sign(kind, tags, text, at) for text, at in (("", 1), ("a", 2), ("b", 2)))
        kept, lost = sorted(tied, key=lambda event: event["id"])
        daemon.publish(old, lost, kept, lost, old)
        assert daemon.query({"kinds": [kind], **{f"#{n}": [v] for n, v in tags}}) == [kept]
    assert len(daemon.query({"authors": [key.pubkey]})) == 5


def test_neither_deletion_nor_expiry_removes_evidence(sankid):
    daemon = sankid()
    game = LiveGame(daemon.url)
    ply = game.ply("e2e4", tags=[["expiration", "1"]])
    deletion = game.players["first"].sign(5, [["e", ply["id"]], ["e", game.founding["id"]]])
    daemon.publish(*game.events, deletion)
    assert len(daemon.restart().query({})) == 4


def test_a_flood_in_a_session_stops_its_authors_and_never_the_other_player(sankid):
    daemon = sankid()
    game = LiveGame(daemon.url)
    daemon.publish(*game.events)
    with daemon.client() as client:
        own, why = flood(client, plies(game, 6000))
        assert own >= 2000 and why.startswith("rate-limited:")
        strangers, why = flood(client, plies(game, 6000, by=Key))
        assert strangers < 1000 and why.startswith("rate-limited:")

        client.publish(game.ply("e7e5", slot=1), game.conclude("timeout", winner="first"))
        elsewhere = LiveGame(daemon.url, players=game.players.values(), time_control=[("60",)])
        elsewhere.ply("e2e4")
        client.publish(*elsewhere.events)
        assert len(client.query({"kinds": [3423, 3425], "#e": [game.id]})) >= own + strangers + 2


def test_forging_and_replaying_spend_nothing_of_the_victims_quota(sankid):
    daemon = sankid()
    game = LiveGame(daemon.url)
    heavy = [["padding", "x" * 100000]]  # each weighs about a twentieth of the burst
    ply = game.ply("e2e4", tags=heavy)
    with daemon.client() as client:
        client.publish(*game.events)
        assert {accepted for accepted, _ in offer_all(client, [ply] * 30)} == {True}
        for number in range(30):
            forged = {**game.ply(str(number), slot=0, tags=heavy), "sig": ply["sig"]}
            assert "signature" in refusal(client, forged)
        client.publish(game.ply("d2d4", slot=0))


def test_a_burst_beyond_what_may_be_in_flight_is_slowed_and_not_refused(sankid):
    daemon = sankid()
    bursts = [profiles(1500) for _ in range(6)]
    writers = [threading.Thread(target=publish_all, args=(daemon, events, len(events)))
               for events in bursts]
    for writer in writers:
        writer.start()
    daemon.publish(LiveGame(daemon.url).founding)
    for writer in writers:
        writer.join()
    assert daemon.status()["events"] == 9001


def test_a_client_may_leave_with_events_in_flight(sankid):
    daemon = sankid()
    for _ in range(5):
        with daemon.client() as client:
            client.send("REQ", "all", {})
            for event in profiles(300):
                client.send("EVENT", event)
    daemon.publish(Key().sign(3))
    assert len(daemon.query({"kinds": [3]})) == 1
