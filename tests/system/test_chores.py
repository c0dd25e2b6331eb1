"""The procedures of docs/operating.md. The packaging suite runs them under systemd."""
import contextlib
import resource
import shutil
import signal
import sqlite3
import subprocess

import pytest

from operating import stamp
from programs import PATIENCE, SANKICTL, wait_for
from sanki import FOOLS_MATE, Game

CLUB = "wss://club.example.org"


def test_moving_with_the_daemon_stopped_loses_no_running_game(sankid, tmp_path):
    old = sankid({"feed": {"public_url": CLUB}})
    pubkey = old.status()["pubkey"]
    game = Game(CLUB, at=stamp(), time_control=[("3000",)])
    old.publish(*game.events, *(game.ply(move, at=stamp()) for move in FOOLS_MATE[:2]))
    old.stop()
    assert not old.ask("backup", "--key", tmp_path / "key", tmp_path / "sankid.db")["running"]

    new = sankid({"feed": {"public_url": CLUB}}, start=False)
    shutil.copytree(tmp_path, new.state)
    new.start().publish(*(game.ply(move, at=stamp()) for move in FOOLS_MATE[2:]))
    new.publish(claim := game.conclude("checkmate", winner="second", at=stamp()))
    new.wait_for_reason(claim, "canonical")
    assert [result["pubkey"] for result in new.results()] == [pubkey]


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
