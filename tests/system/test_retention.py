"""What is removed, and what never is. tests/unit/admin has the cases that need a clock."""
import contextlib
import sqlite3

from daemon import following
from feeding import get
from followed import wait_until_live
from operating import (LONG_AGO, Line, dead_relay, events_of, held, ids, lines, load, mated, output,
                       stamp)
from programs import dump_of, wait_for
from sanki import Game
from scripted_relay import ScriptedRelay
from signing import Key


def reconfigure(daemon, **retention):
    daemon.configure({"retention": retention})
    daemon.ask("reload")


def age(daemon, seconds):
    """Restarts it as if its events had come that long ago."""
    daemon.stop()
    with contextlib.closing(sqlite3.connect(daemon.database)) as database, database:
        database.execute("UPDATE events SET received_at = received_at - ?", [seconds])
    daemon.start()


def test_strays_go_and_everything_that_a_session_reads_stays(sankid):
    daemon = sankid()
    stranger, timestamper = Key(), Key()
    system, unused = (Key().sign(3417, content=label) for label in "ab")
    attested = mated(daemon.url, timestamper=timestamper, matchmaker=Key())
    attested.accept(by="first")
    ended = mated(daemon.url)
    running = Game(daemon.url, at=LONG_AGO, matchmaker=Key(),
                   rules=("e", system["id"], "", "rules"))
    running.ply("e2e4")
    kept = [system, *events_of(attested, ended, running)]
    strays = [
        unused,
        *Game(daemon.url, at=LONG_AGO, matchmaker=Key()).events[:-1],
        *mated(daemon.url).events[2:],
        stranger.sign(3422, content="no players"),
        intrusion := stranger.sign(3423, [["e", attested.id, "", "game_session"]]),
        timestamper.sign(3410, [["e", intrusion["id"], "", "attests"]]),
        stranger.sign(3410, [["e", attested.conclusion["id"], "", "attests"]]),
        ended.conclude("checkmate", winner="second", by=stranger),
    ]
    load(daemon, strays + kept)
    daemon.publish(profile := ended.players["first"].sign(0, content="{}"),
                   stranger.sign(0, content="{}"))
    daemon.wait_for_counts(valid=1, invalid=1, pending=1, unverifiable=1)
    before = daemon.judgement(ended.conclusion), daemon.results()

    reconfigure(daemon, stray_age=1)
    wait_for(lambda: daemon.status()["retention"]["strays_removed"] >= len(strays) + 1)
    assert held(daemon) == ids(kept + [profile])
    daemon.ask("recheck")
    daemon.wait_for_counts(valid=1, invalid=0, pending=0, unverifiable=1)
    assert (daemon.judgement(ended.conclusion), daemon.results()) == before
    assert daemon.status()["events"] == len(kept) + 1


def test_a_strangers_game_session_does_not_make_strays_of_the_open_challenges(sankid):
    daemon = sankid()
    game = Game(daemon.url, at=LONG_AGO, matchmaker=Key())
    claim = game.conclude("timeout", "second", at=LONG_AGO + 400)
    junk = Key().sign(3422, [["e", game.founding["id"], "", "direct_challenge"]], at=LONG_AGO - 1)
    load(daemon, [junk, *game.events])
    daemon.wait_for_reason(claim, "canonical")
    reconfigure(daemon, stray_age=1)
    wait_for(lambda: junk["id"] not in held(daemon))
    assert held(daemon) == ids(game.events)


def test_the_quota_takes_the_oldest_but_not_those_whose_session_has_come(sankid):
    daemon = sankid()
    late, key = mated(daemon.url), Key()
    junk = [key.sign(3423, content=f"{i:1000}") for i in range(50)]
    load(daemon, late.events[2:-1] + junk)
    age(daemon, 700)
    wait_for(lambda: daemon.status()["retention"]["strays"] == 54)
    load(daemon, late.events)
    reconfigure(daemon, stray_size="12K")
    wait_for(lambda: daemon.status()["retention"]["stray_bytes"] <= 12 << 10)
    assert held(daemon) == ids(late.events + junk[-9:])


def test_the_strays_of_a_relay_that_is_behind_wait_for_it(sankid):
    with ScriptedRelay() as relay:
        relay.add(orphan := mated(relay.url).events[2])
        daemon = sankid(following(relay.url))
        wait_for(lambda: held(daemon) == {orphan["id"]})
        relay.stop()
        wait_for(lambda: not daemon.status()["healthy"])
        daemon.ctl("import", "-", input=dump_of([Key().sign(3423)]))
        age(daemon, 8 * 86400)
        wait_for(lambda: daemon.status()["retention"]["strays_removed"])
        assert held(daemon) == {orphan["id"]}
        relay.remove(orphan)
        relay.start()
        wait_for(lambda: not held(daemon))


def test_pruning_changes_no_judgement(sankid):
    daemon = sankid()
    ended = mated(daemon.url)
    ended.conclude("timeout", winner="first", at=LONG_AGO + 2)
    pending, running = mated(daemon.url), Game(daemon.url, at=LONG_AGO)
    running.ply("e2e4")
    kept = ended.events[:2] + pending.events[1:] + running.events
    load(daemon, ended.events + kept)
    daemon.wait_for_counts(valid=1, invalid=1, pending=1)

    def said():
        return lines(daemon, "conclusions"), lines(daemon, "export", "--published")
    before = said()
    reconfigure(daemon, evidence_age=1)
    wait_for(lambda: held(daemon) == ids(kept))
    assert load(daemon, ended.events[-2:])["stored"] == 0
    daemon.restart().ask("recheck")
    assert said() == before
    assert "pruned" in output(daemon, "explain", ended.conclusion["id"])
    for words in (("recheck", ended.id), ("export", "--session", ended.id)):
        assert "pruned" in daemon.ctl(*words).stderr
    with Line(daemon.socket) as line:
        assert line.ask("hopeless", event=ended.conclusion) == {"judgement": None}

    age(daemon, 31 * 86400)
    wait_for(lambda: held(daemon) == ids(kept[:-1]))
    assert said() == before


def test_a_pruned_game_cannot_be_concluded_again_where_the_record_is_moved(sankid):
    old = sankid()
    game, running = mated(old.url, matchmaker=Key()), Game(old.url, at=LONG_AGO)
    rival = game.accept(by="first", at=LONG_AGO + 1)
    load(old, events_of(game, running))
    old.wait_for_counts(valid=1)
    reconfigure(old, evidence_age=1)
    wait_for(lambda: game.conclusion["id"] not in held(old))
    record = lines(old, "export", "--relay", old.url)

    new = sankid({"feed": {"public_url": old.url}})
    new.ctl("import", "--relay", old.url, "-", input=dump_of(record))
    assert held(new) >= ids(running.events)
    for session, reason in ((game.session, "missing_session"), (rival, "missing_founding")):
        game.id = session["id"]
        new.publish(claim := game.conclude("timeout", "second", at=stamp()))
        new.wait_for_reason(claim, reason)


def test_a_quiet_game_is_not_pruned_while_its_relay_is_away(sankid):
    with ScriptedRelay() as relay:
        game, ended = mated(relay.url), mated(relay.url)
        relay.add(*game.events[:4], *ended.events)
        daemon = sankid({**following(relay.url), "retention": {"evidence_age": "1d"}})
        daemon.wait_for_counts(valid=1)
        relay.stop()
        relay.add(*game.events[4:])
        age(daemon, 31 * 86400)
        wait_for(lambda: not held(daemon) & ids(ended.events[2:]))
        relay.start()
        daemon.wait_for_reason(game.conclusion, "canonical")


def test_a_game_refused_under_the_floor_is_fetched_however_long_that_lasted(sankid):
    with ScriptedRelay() as relay:
        config = following(relay.url)
        daemon = sankid({**config, "retention": {"min_free": "1000T"}})
        wait_until_live(daemon)
        relay.add(*(game := mated(relay.url, at=None)).events)
        daemon.wait_for_reason(game.conclusion, "missing_session")
        daemon.stop()
        with contextlib.closing(sqlite3.connect(daemon.database)) as database, database:
            database.execute("UPDATE inquiries SET attempts = 100, due = ?", [2**63 - 1])
        # By now it lies deeper than a catch-up reads.
        relay.on_request = lambda client, name, filters: (
            "ids" not in filters[0] and "#e" not in filters[0] and not client.send("EOSE", name))
        daemon.start()
        daemon.configure(config)
        daemon.ask("reload")
        daemon.wait_for_reason(game.conclusion, "canonical")


def test_under_the_floor_the_rival_of_a_running_game_is_kept(sankid):
    with ScriptedRelay() as relay:
        daemon = wait_until_live(sankid(following(relay.url)))
        game = mated(relay.url, at=stamp())
        rival = game.accept(at=game.session["created_at"] - 1)
        relay.add(*game.events[:2])
        wait_for(lambda: game.id in held(daemon))
        daemon.configure({**following(relay.url), "retention": {"min_free": "1000T"}})
        daemon.ask("reload")
        wait_for(lambda: not daemon.status()["healthy"])
        relay.add(rival)
        relay.remove(rival)
        relay.add(*game.events[2:-1])
        daemon.wait_for_reason(game.conclusion, "void_session")


def test_under_the_floor_new_sessions_are_refused_and_running_ones_go_on(sankid):
    daemon = sankid()
    running = Game(daemon.url, at=stamp(), time_control=[("3000",)])
    daemon.publish(*running.events)
    daemon.configure({"retention": {"min_free": "1000T"}})
    with daemon.restart().client() as client:
        assert not client.offer(Game(daemon.url, at=stamp()).founding)[0]
        client.publish(running.ply("e2e4", at=stamp()))
        client.publish(claim := running.conclude("resignation", "second", by="first", at=stamp()))
    daemon.wait_for_reason(claim, "canonical")
    status, _, body = get(daemon, "/health")
    assert status == 503 and "min_free" in body and "min_free" in daemon.log()
    refused = daemon.ctl("import", "--relay", daemon.url, "-",
                         input=dump_of(mated(daemon.url).events))
    assert refused.returncode == 1 and "min_free" in refused.stderr

    reconfigure(daemon, min_free=0)
    wait_for(lambda: get(daemon, "/health").status == 200)
    daemon.publish(*Game(daemon.url, at=stamp()).events)


def test_the_outbox_gives_up_at_its_age(sankid):
    with ScriptedRelay() as relay, dead_relay() as gone:
        relay.add(*(game := mated(relay.url, claim="timeout")).events)
        daemon = sankid({**following(relay.url), "outbox": {"age": 1},
                         **following(gone, "gone")})
        daemon.wait_for_reason(game.conclusion, "wrong_verdict")
        wait_for(lambda: (status := daemon.status())["outbox_dropped"] and not status["outbox"])
