"""import, export and backup."""
import concurrent.futures
import contextlib
import json
import os
import pty
import random
import sqlite3
import subprocess

from daemon import following
from operating import LONG_AGO, events_of, held, ids, lines, load, mated, output, stamp
from programs import SANKICTL, dump_of, json_lines, sankictl, signed_parts, wait_for
from sanki import Game
from scripted_relay import ScriptedRelay
from signing import Key


def by_id(events):
    return {event["id"]: event for event in events}


def test_an_import_is_timed_only_when_its_relay_is_named(sankid):
    daemon = sankid()
    game = mated(daemon.url)
    assert "untimed" in daemon.ctl("import", "-", input=dump_of(game.events)).stdout
    daemon.wait_for_reason(game.conclusion, "untimed")
    assert daemon.query({"kinds": [3423]}) == []
    unknown = daemon.ctl("import", "--relay", "wss://typo.example.org", "-", input="")
    assert unknown.returncode == 1 and "not a relay that we know" in unknown.stderr

    assert load(daemon, game.events)["duplicates"] == 7
    daemon.wait_for_reason(game.conclusion, "canonical")
    assert len(daemon.query({"kinds": [3423]})) == 4


def test_conclusions_that_lead_a_long_dump_wait_for_their_plies(sankid):
    daemon = sankid()
    games = [mated(daemon.url) for _ in range(10)]
    key = Key()
    padding = [key.sign(3423, content=f"{i:60000}") for i in range(250)]
    events = events_of(*games)
    load(daemon, [event for event in reversed(events) if event["kind"] != 3423] + padding
         + [event for event in events if event["kind"] == 3423])
    daemon.wait_for_counts(valid=10)
    assert [event["kind"] for event in lines(daemon, "export", "--published")] == [33425] * 10
    kinds = [event["kind"] for event in lines(daemon, "export")]
    assert kinds == [3423] * 290 + [3420] * 10 + [3422] * 10 + [3425] * 10


def test_a_damaged_dump_concludes_nothing(sankid, tmp_path):
    daemon = sankid()
    game = mated(daemon.url)
    text = dump_of(game.events).splitlines(keepends=True)
    text[5] = text[5][:100] + "\n"
    (dump := tmp_path / "dump").write_text("".join(text))
    done = daemon.ctl("--json", "import", "--relay", daemon.url, dump)
    assert done.returncode == 1 and f"{dump}:6:" in done.stderr
    assert json.loads(done.stdout)["withheld"] == 3
    assert daemon.ctl("import", "--relay", daemon.url, "-", tmp_path / "absent",
                      input=dump_of(game.events[:2] + game.events[-1:])).returncode == 1
    assert held(daemon) == ids(game.events[2:5])

    daemon.ctl("import", "--ignore-damage", dump)
    assert game.conclusion["id"] in held(daemon)


def test_a_forged_event_is_reported_with_its_line(sankid):
    daemon = sankid()
    game = mated(daemon.url)
    forged = {**game.events[2], "sig": game.events[3]["sig"]}
    done = daemon.ctl("--json", "import", "-",
                      input=dump_of([Key().sign(1), forged] + game.events))
    assert ":2: refused: the signature is wrong" in done.stderr
    assert {"stored": 7, "refused": 1, "ignored": 1}.items() <= json.loads(done.stdout).items()


def test_export_gives_every_event_exactly(sankid, tmp_path):
    daemon = sankid()
    game = mated(daemon.url, timestamper=Key(), matchmaker=Key())
    key = Key()
    odd = [key.sign(3423, [["x", "\0\x7f\x9b", "ABCDEF" * 11], [""]], "é\u2028\"\\😀", at=2**63),
           *(key.sign(3410, content=f"{i:50000}") for i in range(40))]
    events = game.events + odd
    random.shuffle(events)
    load(daemon, events)
    output(daemon, "export", tmp_path / "dump")
    exported = signed_parts((tmp_path / "dump").read_text())
    assert by_id(exported) == by_id(events) and len(exported) == len(events)
    assert daemon.ctl("export", tmp_path / "dump").returncode == 1
    with open("/dev/full", "w") as full:
        assert subprocess.run([SANKICTL, "--socket", daemon.socket, "export"],
                              stdout=full).returncode == 1

    evidence = output(daemon, "export", "--session", game.id[:12])
    assert ids(json_lines(evidence)) == ids(game.events)
    assert json.loads(sankictl("--json", "verify", "-", input=evidence).stdout)["reason"] == (
        "unfollowed_relay")
    bare = dump_of(signed_parts(evidence))
    assert json.loads(sankictl("--json", "verify", "-", input=bare).stdout)["state"] == "valid"


def test_export_of_what_one_relay_delivered(sankid):
    with ScriptedRelay() as one, ScriptedRelay() as other:
        both, second, imported = (mated(one.url) for _ in range(3))
        one.add(*both.events)
        other.add(*events_of(both, second))
        daemon = sankid({**following(one.url, "one"), **following(other.url, "other")})
        daemon.ctl("import", "-", input=dump_of(imported.events))
        wait_for(lambda: ids(lines(daemon, "export", "--relay", other.url))
                 == ids(events_of(both, second)))
        wait_for(lambda: ids(lines(daemon, "export", "--relay", one.url)) == ids(both.events))
        assert held(daemon) == ids(events_of(both, second, imported))


def test_progress_shows_only_on_a_terminal(sankid):
    daemon = sankid()
    dump = dump_of(mated(daemon.url).events)
    assert daemon.ctl("import", "-", input=dump).stderr == ""
    screen, terminal = pty.openpty()
    subprocess.run([SANKICTL, "--socket", daemon.socket, "import", "-"], input=dump, text=True,
                   stderr=terminal, check=True)
    assert b"events read" in os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)


def restore(daemon, backup):
    daemon.stop()
    daemon.ask("restore", backup)
    return daemon.start()


def test_a_backup_taken_under_load_restores_to_the_same_judgements(sankid, tmp_path):
    daemon = sankid()
    rounds = [events_of(*(mated(daemon.url, LONG_AGO + i, claim) for i in range(10)
                          for claim in ("checkmate", "timeout"))) for _ in range(8)]
    load(daemon, rounds[0])
    backups = []
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        loads = [pool.submit(load, daemon, events) for events in rounds[1:]]
        while not backups or not all(each.done() for each in loads):
            backups.append(tmp_path / f"backup{len(backups)}")
            assert daemon.ask("backup", backups[-1])["bytes"] == backups[-1].stat().st_size
    daemon.wait_for_counts(valid=80, invalid=80)
    judgements = lines(daemon, "conclusions", "--all")
    assert daemon.ctl("backup", backups[0]).returncode == 1
    assert sorted(tmp_path.iterdir()) == sorted(backups)

    for backup in (backups[0], backups[len(backups) // 2]):
        assert backup.stat().st_mode & 0o777 == 0o600
        with contextlib.closing(sqlite3.connect(backup)) as copy:
            assert copy.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        restore(daemon, backup).ask("recheck")
        count = sum(event["kind"] == 3425 for event in lines(daemon, "export"))
        daemon.wait_for_counts(pending=0)
        restored = wait_for(lambda: len(rows := lines(daemon, "conclusions", "--all")) == count
                            and rows)
        assert count >= 20 and all(row in judgements for row in restored)


def test_a_game_that_a_restored_backup_cut_short_is_not_accused(sankid, tmp_path):
    daemon = sankid()
    game = Game(daemon.url, at=stamp(), time_control=[("3000",)])
    daemon.publish(*game.events)
    daemon.ask("backup", tmp_path / "backup")
    for move in ("f2f3", "e7e5", "g2g4", "d8h4"):
        daemon.publish(game.ply(move, at=stamp()))
    restore(daemon, tmp_path / "backup")
    daemon.publish(claim := game.conclude("checkmate", winner="second", at=stamp()))
    daemon.wait_for_reason(claim, "unwatched")
    assert daemon.notices() == []


def test_a_founding_that_a_restored_backup_holds_may_have_been_taken_since(sankid, tmp_path):
    daemon = sankid()
    game = Game(daemon.url, at=stamp(), time_control=[("1",)])
    daemon.publish(game.founding)
    daemon.ask("backup", tmp_path / "backup")
    daemon.publish(game.session)
    restore(daemon, tmp_path / "backup")
    game.id = (again := game.accept(at=stamp() + 1))["id"]
    load(daemon, [again, claim := game.conclude("timeout", "second", at=again["created_at"] + 2)])
    daemon.wait_for_reason(claim, "unwatched")
