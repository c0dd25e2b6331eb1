"""The machine fails under the real daemon: no false verdict, a log line, and work resumes."""
import contextlib
import errno
import os
import resource
import sqlite3
import time

import pytest

from daemon import following
from disputes import assert_justice, dispute
from faults import Faults, allocator_is_linked_in
from feeding import LiveGame
from programs import wait_for
from sanki import FOOLS_MATE
from scripted_relay import ScriptedRelay


@pytest.fixture
def faults(tmp_path):
    return Faults(tmp_path)


@contextlib.contextmanager
def locked(daemon):
    with contextlib.closing(sqlite3.connect(daemon.database, timeout=60)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


OUTAGES = {
    "full disk": (lambda daemon, faults: faults.injecting(write_errno=errno.ENOSPC), "full"),
    "failing write": (lambda daemon, faults: faults.injecting(write_errno=errno.EIO), "I/O error"),
    "failing sync": (lambda daemon, faults: faults.injecting(sync_errno=errno.EIO), "I/O error"),
    "locked database": (lambda daemon, faults: locked(daemon), "locked"),
}


def wait_for_line(daemon, *words):
    wait_for(lambda: any(all(word in line for word in words)
                         for line in daemon.log().splitlines()))


@pytest.mark.parametrize("then", ["it is mended", "the daemon is stopped", "it is killed"])
@pytest.mark.parametrize("outage", OUTAGES)
def test_a_follower_loses_nothing_while_it_cannot_write(sankid, faults, outage, then):
    begin, cause = OUTAGES[outage]
    with ScriptedRelay() as relay:
        daemon = sankid(following(relay.url), environment=faults.environment)
        relay.wait_until_followed()
        with begin(daemon, faults):
            games = [dispute(relay.url) for _ in range(3)]
            relay.add(*(event for game in games for event in game.events))
            wait_for_line(daemon, "cannot write the database", cause)
            assert daemon.status()["judgements"]["valid"] == 0
            if then != "it is mended":
                daemon.kill() if then == "it is killed" else daemon.stop()
        if then == "it is mended":
            wait_for_line(daemon, "can be written again")
        else:
            daemon.start()
        assert_justice(daemon, games, relay)


@pytest.mark.parametrize("outage", OUTAGES)
def test_the_built_in_relay_acknowledges_nothing_that_it_cannot_write(sankid, faults, outage):
    begin, cause = OUTAGES[outage]
    daemon = sankid(environment=faults.environment)
    with daemon.client() as client:
        with begin(daemon, faults):
            refused = LiveGame(daemon.url).founding
            accepted, why = client.offer(refused)
            assert not accepted and why.startswith("error:")
            wait_for_line(daemon, "cannot write the database", cause)
        wait_for_line(daemon, "can be written again")
        game = dispute(daemon.url, at=int(time.time()) + 1)
        client.publish(*game.events)
        assert client.query({"ids": [refused["id"]]}) == []
    assert_justice(daemon, [game])


def test_work_resumes_after_descriptors_ran_out(sankid):
    with ScriptedRelay() as relay:
        daemon = sankid(following(relay.url))
        relay.wait_until_followed()
        limits = resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE)
        resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
        lines = daemon.log().count("\n")
        relay.drop_clients()
        games = [dispute(relay.url)]
        relay.add(*games[0].events)
        wait_for(lambda: daemon.log().count("\n") > lines)
        resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, limits)
        assert_justice(daemon, games, relay)


@pytest.mark.parametrize("odds", [30, 1000])
def test_failed_allocations_lose_nothing(sankid, faults, odds):
    if allocator_is_linked_in():
        pytest.skip("this sanitizer's malloc is linked in, so it cannot be made to fail")
    games = []
    with ScriptedRelay() as relay:
        # A library may leak what it held when its next allocation failed.
        environment = {**faults.environment, "LSAN_OPTIONS": "detect_leaks=0"}
        daemon = sankid(following(relay.url), environment=environment)
        relay.wait_until_followed()

        def keep_playing():
            games.append(dispute(relay.url))
            relay.add(*games[-1].events)
            return faults.cues.injected >= int(os.environ.get("SANKID_ALLOCATION_FAULTS", "20"))
        with faults.injecting(allocation_odds=odds):
            wait_for(keep_playing, timeout=600)
        assert_justice(daemon, games, relay)


@pytest.mark.parametrize("step", [3600, -3600])
def test_a_step_of_our_clock_brings_no_horizon_forward(sankid, faults, step):
    with ScriptedRelay() as relay:
        daemon = sankid(following(relay.url), environment=faults.environment)
        relay.wait_until_followed()
        game = dispute(relay.url, at=int(time.time()))  # so its claims are 4 s ahead
        mate = game.events[-3]
        with faults.injecting(clock_offset=step):
            relay.add(*(event for event in game.events if event is not mate))
            daemon.wait_for_counts(pending=2)
            wait_for(lambda: time.time() >= mate["created_at"])
            relay.add(mate)
            wait_for_line(daemon, "the system clock stepped")
        assert_justice(daemon, [game], relay)


@pytest.mark.parametrize("step", [3600, -3600])
def test_a_step_of_the_system_clock_flags_nobody_on_the_built_in_relay(sankid, faults, step):
    daemon = sankid(environment=faults.environment)
    game = LiveGame(daemon.url)
    daemon.publish(*game.events)
    with faults.injecting(clock_offset=step), daemon.client() as client:
        on_time = game.conclude("timeout", winner="second", at=game.now() + step)
        assert not client.offer(on_time)[0]
        wait_for_line(daemon, "the system clock stepped")
        for move in FOOLS_MATE:
            client.publish(game.ply(move))
        client.publish(claim := game.conclude("checkmate", winner="second"))
        daemon.wait_for_reason(claim, "canonical")


def test_the_built_in_relay_s_clock_does_not_go_back_across_a_restart(sankid, faults):
    daemon = sankid(environment=faults.environment)
    game = dispute(daemon.url, at=int(time.time()) + 1)
    daemon.publish(*game.events)
    assert_justice(daemon, [game])
    daemon.stop()
    with faults.injecting(clock_offset=-10), daemon.start().client() as client:
        wait_for_line(daemon, "never goes back")
        backdated = game.ply("e2e4", slot=0, at=game.session["created_at"])
        assert not client.offer(backdated)[0]


def test_a_relay_is_not_caught_up_with_until_its_history_is_stored(sankid, faults):
    with ScriptedRelay() as relay:
        relay.stop()
        relay.add(*(game := dispute(relay.url, at=int(time.time()) - 60)).events)
        daemon = sankid(following(relay.url), environment=faults.environment)
        with faults.injecting(write_errno=errno.ENOSPC):
            relay.start()
            wait_for_line(daemon, "caught up")
            assert daemon.status()["relays"][0]["state"] == "catching_up"
        assert_justice(daemon, [game], relay)
        assert daemon.status()["relays"][0]["state"] == "live"


def test_a_full_disk_is_reported_until_a_write_succeeds(sankid, faults):
    daemon = sankid(environment=faults.environment)
    with faults.injecting(write_errno=errno.ENOSPC), daemon.client() as client:
        assert not client.offer(LiveGame(daemon.url).founding)[0]
        failures = faults.cues.injected
        wait_for(lambda: "written again" in daemon.log() or faults.cues.injected > failures + 3)
        assert "written again" not in daemon.log() and not daemon.status()["healthy"]
    wait_for(lambda: daemon.status()["healthy"])
