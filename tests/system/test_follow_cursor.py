"""Where a database of version 1 says that following had got to."""
import contextlib
import gzip
import sqlite3

import pytest

from daemon import following, free_port
from followed import state_of
from programs import ROOT

FOREVER = 2**64 - 1


@pytest.mark.parametrize("numbers, complete_to", [
    (f"1700000100 {FOREVER} 0 0 0 1700000000 0 4 {FOREVER} ", 1700000100),
    (f"1700000100 {FOREVER} 0 1 0 1700000100 1600000000 1 1650000000 ", 1600000000),
    (f"1700000100 {FOREVER} 0 1 0 1700000100 0 1 1650000000 ", None),
    ("", None),
], ids=["caught up", "catching up", "reading the history", "never read"])
def test_following_resumes_no_later_than_it_had_read(sankid, numbers, complete_to):
    url = f"ws://127.0.0.1:{free_port()}"
    daemon = sankid(following(url, public_url="wss://relay.example.org"), start=False)
    daemon.state.mkdir()
    (daemon.state / "key").write_text("01" * 32)
    daemon.database.write_bytes(
        gzip.decompress((ROOT / "tests/databases/1/sankid.db.gz").read_bytes()))
    with contextlib.closing(sqlite3.connect(daemon.database)) as database, database:
        database.execute("UPDATE relays SET position = ?", [numbers])
    assert state_of(daemon.start())["complete_to"] == complete_to
