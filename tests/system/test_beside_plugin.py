"""What the operator of a relay with the plugin sees: `sankictl nip11`, and an old plugin."""
import json
import os
import re
import sys

import pytest

from daemon import following
from followed import state_of
from programs import wait_for
from scripted_relay import ScriptedRelay
from signing import Key
from strfry_plugin import PATIENT, Plugin, deletion
from test_doctor import findings
from test_receipts import Site, relay  # noqa: F401

WINDOW = {"created_at_lower_limit": 2, "created_at_upper_limit": 7,
          "created_at_window_kinds": [3418, 3419, 3420, 3422, 3423, 3425]}
# It beats at each event. The file's format is spelt out, since releases must agree on it.
OTHER_RELEASE = """import json, os, struct, sys, time
file = os.open(sys.argv[1], os.O_RDWR)
for count, line in enumerate(sys.stdin):
    beat = struct.pack("=HH28s8xqIHBB", 1, 5, b"0.0.7", int(time.time() * 1000), 7, count, 1, 1)
    os.pwrite(file, beat, 56 * (1 + count))
    os.pwrite(file, struct.pack("=q", count + 1), 24)
    event = json.loads(line)["event"]
    print(json.dumps({"id": event["id"], "action": "accept" if event["kind"] == 1 else "reject",
                      "msg": "blocked: this only tests sankid-strfry, process 00000007"}))
    sys.stdout.flush()
"""


def post_until_seen(site):
    site.send(lambda: Key().sign(1))
    wait_for(lambda: state_of(site.daemon)["plugin"])


@pytest.fixture
def proxied(sankid, relay):  # noqa: F811
    """A site, and what serves its public URL."""
    with ScriptedRelay() as proxy:
        site = Site(sankid, relay, "--past 2 --future 7")
        site.daemon.configure(following(relay.url, public_url=proxy.url))
        site.daemon.restart()
        yield site, proxy


def test_nip11_adds_the_window_to_the_relays_own_document(proxied):
    site, proxy = proxied
    early = site.daemon.ctl("nip11")
    assert (early.returncode, early.stdout) == (1, "") and "not seen the plugin" in early.stderr
    post_until_seen(site)
    for own in ({}, {"limitation": 3}, {"name": "\x1b[2J é", "limitation": {
            "max_limit": 9, "created_at_lower_limit": 94608000}}):
        site.relay.nip11 = own
        kept = {"max_limit": 9} if "name" in own else {}
        for words in ([], ["main"], [proxy.url + "/"]):
            done = site.daemon.ctl("nip11", *words)
            assert json.loads(done.stdout) == {**own, "limitation": {**kept, **WINDOW}}
            assert "\x1b" not in done.stdout
    assert "no relay called other" in site.daemon.ctl("nip11", "other").stderr
    assert proxy.nip11_reads == 0
    for broken in (404, None, b"<html>", b"[]"):
        site.relay.nip11 = broken
        done = site.daemon.ctl("nip11")
        assert (done.returncode, done.stdout) == (1, "") and site.relay.url in done.stderr


def test_a_public_document_that_disagrees_is_reported(proxied):
    site, proxy = proxied
    post_until_seen(site)
    kinds = WINDOW["created_at_window_kinds"]
    for right in (site.daemon.ask("nip11"),
                  {"limitation": {**WINDOW, "created_at_window_kinds": kinds[::-1]}}):
        proxy.nip11 = right
        assert site.daemon.ctl("nip11", "--check").returncode == 0
        assert "nip11" not in findings(site.daemon)
    for name, value in [("created_at_lower_limit", 1), ("created_at_lower_limit", "2"),
                        ("created_at_upper_limit", None), ("created_at_window_kinds", kinds[1:]),
                        ("created_at_window_kinds", [1, *kinds])]:
        proxy.nip11 = {"limitation": {**WINDOW, name: value}}
        done = site.daemon.ctl("nip11", "--check")
        assert done.returncode == 1 and re.findall(r"created_at_\w+", done.stderr) == [name]
        assert re.findall(r"created_at_\w+", findings(site.daemon)["nip11"]) == [name]
    proxy.stop()
    done = site.daemon.ctl("nip11", "--check")
    assert done.returncode == 1 and proxy.url in done.stderr
    assert "nip11" not in findings(site.daemon)
    assert f"no answer from {proxy.url}" in findings(site.daemon, "note")["nip11"]


def test_status_says_when_the_relay_runs_an_old_plugin(sankid, relay, tmp_path):  # noqa: F811
    site = Site(sankid, relay)
    (old := tmp_path / "old.py").write_text(OTHER_RELEASE)
    relay.guard(f"{sys.executable} {old} {site.daemon.state}/plugin.receipts")
    post_until_seen(site)
    assert "version 0.0.7 of the plugin" in site.problems() and "restart strfry" in site.problems()
    relay.guard(site.command)
    site.judged()
    assert site.problems() == ""


def test_status_says_when_a_plugin_writes_no_receipts(sankid, relay, tmp_path):  # noqa: F811
    site = Site(sankid, relay)
    os.utime(site.daemon.state / "plugin.receipts", (0, 0))
    (tmp_path / "socket").symlink_to(site.daemon.state / "plugin.sock")  # with no file beside it
    with Plugin(*PATIENT, socket_path=tmp_path / "socket") as silent:
        silent.offer(deletion("ab" * 32))
    assert "writes no receipts" in site.problems() and "restart strfry" in site.problems()
    post_until_seen(site)
    site.send(lambda: deletion("ab" * 32, at=None))
    assert site.problems() == ""


def test_old_notes_can_be_deleted_though_another_relay_never_answers(sankid, relay):  # noqa: F811
    with ScriptedRelay() as other:
        other.stop()
        site = Site(sankid, relay, others=following(other.url, name="other"))
        relay.bring_in(note := (author := Key()).sign(1))
        site.send(lambda: deletion(note["id"], by=author, at=None))
        assert note not in relay.events and state_of(site.daemon, 1)["state"] != "live"
