"""Which databases the daemon opens, and which it refuses."""
import contextlib
import gzip
import json
import sqlite3
import time

import pytest

from daemon import following
from disputes import assert_justice, dispute
from programs import PATIENCE, ROOT, json_lines, signed_parts, wait_for
from sanki import Game
from scripted_relay import ScriptedRelay
from signing import Key


def execute(daemon, statement, *values):
    with contextlib.closing(sqlite3.connect(daemon.database, isolation_level=None)) as database:
        return database.execute(statement, values).fetchall()


def overwrite(daemon, offset, data):
    with daemon.database.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def make_foreign(daemon):
    daemon.database.unlink()
    execute(daemon, "CREATE TABLE recipes(name)")


DAMAGE = {
    "newer": (lambda daemon: execute(daemon, "PRAGMA user_version = 999"), "newer release"),
    "foreign": (make_foreign, "not a sankid database"),
    "header": (lambda daemon: overwrite(daemon, 0, b"not a database at all"), "damaged"),
    "page": (lambda daemon: overwrite(daemon, 12 * 4096, b"\xff" * 4096), "damaged"),
    "truncated": (lambda daemon: daemon.database.write_bytes(daemon.database.read_bytes()[:20000]),
                  "damaged"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_database_that_cannot_be_trusted_is_refused_untouched(sankid, damage):
    inflict, cause = DAMAGE[damage]
    daemon = sankid()
    daemon.stop()
    inflict(daemon)
    before = daemon.database.read_bytes()
    daemon.launch()
    assert daemon.process.wait(PATIENCE) == 1
    daemon.process = None
    assert cause in daemon.log() and str(daemon.database) in daemon.log()
    assert daemon.database.read_bytes() == before


def test_a_flipped_bit_in_a_ply_stops_the_daemon_instead_of_accusing(sankid):
    daemon = sankid()
    game = dispute(daemon.url, at=int(time.time()) + 1)
    daemon.publish(*game.events)
    assert_justice(daemon, [game])
    daemon.stop()
    daemon.database.write_bytes(daemon.database.read_bytes().replace(b'"d8","h4"', b'"d8","h5"'))

    daemon.start().ctl("recheck", game.id)
    assert daemon.process.wait(PATIENCE) == 1
    daemon.process = None
    assert "damaged" in daemon.log()
    assert execute(daemon, "SELECT count(*) FROM events WHERE kind IN (5, 1985)") == [(1,)]


def test_damage_that_only_a_reader_meets_stops_the_daemon(sankid):
    daemon = sankid()
    game = Game(daemon.url, at=int(time.time()) + 3)
    game.ply("e2e4")
    daemon.publish(*game.events)
    # Until it has replayed the game for the list, the writer would meet the damage too.
    wait_for(lambda: [each["plies"] for each in json_lines(daemon.ctl("--json", "games").stdout)]
             == [1])
    daemon.stop()
    daemon.database.write_bytes(daemon.database.read_bytes().replace(b'"e2","e4"', b'"e2","e3"'))

    daemon.start().ctl("explain", game.id)
    assert daemon.process.wait(PATIENCE) == 1
    daemon.process = None
    assert "damaged" in daemon.log()


def without_wording(judgements):
    return [{**judgement, "message": None, "at_fault": None} for judgement in judgements]


def test_the_present_schema_has_a_sample(sankid):
    def schema():
        return execute(daemon, "SELECT name, sql FROM sqlite_schema ORDER BY name")
    daemon = sankid()
    daemon.stop()
    present, ((version,),) = schema(), execute(daemon, "PRAGMA user_version")
    sample = ROOT / f"tests/databases/{version}/sankid.db.gz"
    daemon.database.write_bytes(gzip.decompress(sample.read_bytes()))
    assert schema() == present


@pytest.mark.parametrize("version", sorted((ROOT / "tests/databases").glob("[0-9]*")),
                         ids=lambda folder: folder.name)
def test_a_database_of_each_release_opens_whole(sankid, version):
    contents = json.loads((version / "contents.json").read_text())
    with ScriptedRelay() as relay:
        settings = following(relay.url, public_url="wss://relay.example.org",
                             timestamper=Key("timestamper").pubkey)
        daemon = sankid({**settings, "outbox": {"age": "36500d"},
                         "retention": {"stray_age": "36500d"}}, start=False)
        daemon.state.mkdir()
        (daemon.state / "key").write_text("01" * 32)
        daemon.database.write_bytes(gzip.decompress((version / "sankid.db.gz").read_bytes()))
        daemon.start()
        assert signed_parts(daemon.ctl("export").stdout) == contents["events"]
        assert json_lines(daemon.ctl("export", "--published").stdout) == contents["published"]
        assert len(daemon.results()) == 3
        waiting = {event["id"] for event in contents["published"] if event["kind"] == 1985}
        wait_for(lambda: {event["id"] for event in relay.written()} == waiting)

        assert daemon.ctl("recheck").returncode == 0
        wait_for(lambda: daemon.status()["queues"]["agenda"] == 0)
        assert (without_wording(json_lines(daemon.ctl("--json", "conclusions").stdout))
                == without_wording(contents["judgements"]))
