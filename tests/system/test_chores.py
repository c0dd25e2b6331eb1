"""The procedures of docs/maintenance.md. The packaging suite runs them under systemd."""
import contextlib
import gzip
import resource
import shutil
import signal
import sqlite3
import subprocess

import pytest

from daemon import NOTICE, RESULT, following
from operating import LONG_AGO, Line, events_of, held, ids, load, mated, output, reconfigure, stamp
from programs import PATIENCE, ROOT, SANKICTL, wait_for
from sanki import FOOLS_MATE, Game
from scripted_relay import ScriptedRelay
from signing import Key, is_genuine, tag_values

CLUB = "wss://club.example.org"


@pytest.mark.parametrize("way, reason", [("by hand", "canonical"), ("--moving", "canonical"),
                                         ("as any backup", "unwatched")])
def test_only_moving_lets_a_running_game_go_on_from_a_backup(sankid, tmp_path, way, reason):
    old = sankid({"feed": {"public_url": CLUB}})
    pubkey = old.status()["pubkey"]
    game = Game(CLUB, at=stamp(), time_control=[("3000",)])
    old.publish(*game.events, *(game.ply(move, at=stamp()) for move in FOOLS_MATE[:2]))
    old.stop()
    files = ["--key", tmp_path / "key", tmp_path / "sankid.db"]
    assert not old.ask("backup", *files)["running"]

    new = sankid({"feed": {"public_url": CLUB}}, start=False)
    if way == "by hand":
        shutil.copytree(tmp_path, new.state)
    else:
        new.start().stop()
        new.ask("restore", *files, *[way] * (way == "--moving"))
    new.start().publish(*(game.ply(move, at=stamp()) for move in FOOLS_MATE[2:]))
    new.publish(claim := game.conclude("checkmate", winner="second", at=stamp()))
    new.wait_for_reason(claim, reason)
    assert new.status()["pubkey"] == pubkey and len(new.results()) == (reason == "canonical")


def test_a_restore_keeps_what_it_replaces_and_applies_no_old_log(sankid, tmp_path):
    daemon = sankid()
    load(daemon, (early := mated(daemon.url)).events)
    daemon.ask("backup", tmp_path / "db")
    load(daemon, (late := mated(daemon.url)).events)
    daemon.kill()
    replaced = daemon.ask("restore", tmp_path / "db")["replaced"]
    assert held(daemon.start()) == ids(early.events)
    before = sankid(start=False)
    shutil.copytree(replaced, before.state)
    shutil.copy(daemon.state / "key", before.state)
    assert held(before.start()) == ids(events_of(early, late))


def test_a_restore_that_is_refused_changes_nothing(sankid, tmp_path):
    def refusal(*words):
        done = daemon.ctl("restore", *words, cwd=tmp_path)
        assert done.returncode == 1 and sorted(daemon.state.iterdir()) == names
        return done.stderr
    daemon = sankid()
    daemon.ask("backup", tmp_path / "db")
    load(daemon, (game := mated(daemon.url)).events)
    names = sorted(daemon.state.iterdir())
    assert "stop it first" in refusal("db")
    daemon.stop()
    names = sorted(daemon.state.iterdir())
    whole = (tmp_path / "db").read_bytes()
    for name, content in {"empty": b"", "text": b"no database" * 99, "cut": whole[:-5000],
                          "damaged": whole[:-8192] + bytes(8192)}.items():
        (tmp_path / name).write_bytes(content)
        assert f"{name} is no sound backup" in refusal(name)
    assert "absent is no sound backup" in refusal("absent")
    (tmp_path / "other").write_text("01" * 32)
    assert "not this backup's key" in refusal("--key", "other", "db")
    assert "text" in refusal("--key", "text", "db")
    assert held(daemon.start()) == ids(game.events)


def test_a_backup_after_a_crash_has_what_was_acknowledged(sankid, tmp_path):
    old = sankid()
    game = Game(old.url, at=stamp())
    old.publish(*game.events)
    old.kill()
    old.ask("backup", "--key", tmp_path / "key", tmp_path / "sankid.db")
    new = sankid(start=False)
    shutil.copytree(tmp_path, new.state)
    assert new.start().query({"ids": [game.id]}) == [game.session]


def test_a_backup_takes_the_key_that_is_in_use(sankid, tmp_path):
    daemon = sankid()
    (credential := daemon.directory / "key").write_text("01" * 32)
    daemon.environment["CREDENTIALS_DIRECTORY"] = str(daemon.directory)
    daemon.restart().ask("backup", "--key", tmp_path / "key", tmp_path / "db")
    assert (tmp_path / "key").read_text() == "01" * 32
    assert (tmp_path / "key").stat().st_mode & 0o777 == 0o600

    credential.write_text("02" * 32)
    done = daemon.ctl("backup", "--key", tmp_path / "other-key", tmp_path / "other-db")
    assert done.returncode == 1 and daemon.status()["npub"] in done.stderr
    assert sorted(file.name for file in tmp_path.iterdir()) == ["db", "key"]


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_backup_leaves_no_file(sankid, tmp_path, interruption):
    daemon = sankid()
    daemon.stop()
    with contextlib.closing(sqlite3.connect(daemon.database)) as obstacle:
        obstacle.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        with subprocess.Popen([SANKICTL, "--socket", daemon.socket, "backup", tmp_path / "db"],
                              preexec_fn=lambda: signal.signal(interruption, signal.SIG_DFL)
                              ) as backup:
            wait_for(lambda: list(tmp_path.iterdir()))
            backup.send_signal(interruption)
            assert backup.wait(PATIENCE) == -interruption
    assert list(tmp_path.iterdir()) == []


def test_a_backup_that_does_not_fit_leaves_no_file(sankid, tmp_path):
    done = sankid().ctl("backup", tmp_path / "db", preexec_fn=lambda: resource.setrlimit(
        resource.RLIMIT_FSIZE, (50000, 50000)))
    assert done.returncode == 1 and list(tmp_path.iterdir()) == []


def disputed(daemon, count):
    """Games that have a result each, and as many with a notice."""
    load(daemon, events_of(*(mated(daemon.url, LONG_AGO + i, claim) for i in range(count)
                             for claim in ("checkmate", "timeout"))))
    wait_for(lambda: len(daemon.results()) == len(daemon.notices()) == count)


def substance(events):
    return sorted((event["kind"], event["tags"], event["content"]) for event in events)


@pytest.mark.parametrize("retention", [{}, {"evidence_age": 1}], ids=["kept", "pruned"])
def test_after_a_rotation_republish_signs_all_that_stands_with_the_new_key(sankid, retention):
    daemon = sankid({"retention": retention})
    disputed(daemon, 3)
    wait_for(lambda: daemon.status()["retention"]["sessions_pruned"] >= 3 * len(retention))
    before = daemon.results() + daemon.notices()
    (daemon.state / "key").write_text((key := Key()).secret.hex())
    output(daemon.restart(), "republish")
    after = daemon.results() + daemon.notices()
    assert substance(after) == substance(before)
    assert all(is_genuine(event) and event["pubkey"] == key.pubkey for event in after)


def test_republish_gives_a_later_relay_everything_at_its_pace_and_across_a_restart(sankid):
    daemon = sankid()
    disputed(daemon, 20)
    with ScriptedRelay() as relay:
        relay.on_message = lambda client, message: message[0] == "EVENT"
        reconfigure(daemon, {**following(relay.url, follow=False, publish_results=True),
                             "outbox": {"size": 10}})
        with Line(daemon.socket) as line:
            assert line.ask("republish") == {"judgements": 40}
        wait_for(lambda: daemon.status()["outbox"] == 5)
        assert daemon.status()["queues"]["republish"] >= 35
        daemon.stop()
        relay.on_message = lambda client, message: False
        daemon.start()
        wait_for(lambda: daemon.status()["queues"]["republish"] == daemon.status()["outbox"] == 0)
        assert ids(relay.written(kind=RESULT) + relay.written(kind=NOTICE)) == ids(
            daemon.results() + daemon.notices())
        assert daemon.status()["outbox_dropped"] == 0


def test_a_retraction_names_the_notice_from_before_a_republish_too(sankid):
    daemon = sankid()
    game = mated(daemon.url)
    mate = game.events.pop(-2)
    load(daemon, game.events)
    first, = wait_for(daemon.notices)
    output(daemon, "republish")
    second, = daemon.notices()
    load(daemon, [mate])
    deletion, = wait_for(lambda: daemon.query({"kinds": [5]}))
    assert first["id"] != second["id"]
    assert set(tag_values(deletion, "e")) == ids([first, second])


def test_republish_brings_the_first_releases_results_to_the_present_format(sankid):
    daemon = sankid({"feed": {"public_url": CLUB}}, start=False)
    daemon.state.mkdir()
    (daemon.state / "key").write_text("01" * 32)
    daemon.database.write_bytes(gzip.decompress(
        (ROOT / "tests/databases/1/sankid.db.gz").read_bytes()))
    before = [result for result in daemon.start().results() if tag_values(result, "s") != ["void"]]
    output(daemon, "republish")
    after = {tag_values(result, "d")[0]: result for result in daemon.results()}
    assert before and all(after[tag_values(old, "d")[0]]["created_at"] > old["created_at"]
                          for old in before)
    assert any(len(after[tag_values(old, "d")[0]]["tags"]) > len(old["tags"]) for old in before)


def test_status_shows_the_running_games_and_the_shortest_clock(sankid):
    daemon = sankid()
    assert daemon.status()["games"] == {"running": 0, "shortest_clock": None}
    for seconds in ("3000", "600"):
        daemon.publish(*Game(daemon.url, at=stamp(), time_control=[(seconds,)]).events)
    load(daemon, mated(daemon.url).events + Game(daemon.url, at=LONG_AGO).events)
    wait_for(lambda: daemon.status()["games"]["running"] == 2)
    assert 600 - PATIENCE < daemon.status()["games"]["shortest_clock"] <= 605
    assert "2 running; the shortest clock has" in output(daemon, "status")
