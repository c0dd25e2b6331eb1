"""Modules under the real daemon."""
import os
import pathlib
import resource
import signal

from daemon import following
from followed import ago
from programs import wait_for
from redraft import RELAY, T0
from sanki import FOOLS_MATE, Game
from scripted_relay import ScriptedRelay
from tiny_modules import FAULTS, build, needs_runner, rule_system

pytestmark = needs_runner


def settings(relay, directory, **rules):
    return {**following(relay.url, public_url=RELAY), "rules": {"directory": directory, **rules}}


def drawn(relay, at=None, **options):
    game = Game(RELAY, at=at, **options)
    game.ply("e2e4")
    claim = game.conclude("agreement")
    relay.add(*game.events)
    return claim


def runners(daemon):
    return [int(child) for task in pathlib.Path(f"/proc/{daemon.process.pid}/task").iterdir()
            for child in (task / "children").read_text().split()]


def test_adding_a_module_settles_the_sessions_that_waited(sankid, tmp_path):
    (tmp_path / "rules").mkdir()
    event, rules = rule_system(build(tmp_path / "m"))
    with ScriptedRelay([event]) as relay:
        game = Game(RELAY, at=T0, rules=rules)
        game.ply("e2e4", at=T0)
        right = game.conclude("agreement")
        for second in range(2, 42):
            game.conclude("checkmate", winner="first", at=T0 + second)
        relay.add(*game.events)
        daemon = sankid(settings(relay, tmp_path / "rules"))
        daemon.wait_for_reason(right, "unknown_rules")
        (tmp_path / "m").rename(tmp_path / "rules/any name")
        assert daemon.ctl("reload").returncode == 0
        daemon.wait_for_counts(valid=1, invalid=40)

        # What runs is what was hashed, also after the runner is lost and the file replaced.
        build(tmp_path / "rules/any name", FAULTS["traps"])
        assert runners(daemon)
        for runner in runners(daemon):
            os.kill(runner, signal.SIGKILL)
        daemon.wait_for_reason(drawn(relay, rules=rules), "canonical")


def test_a_runner_that_cannot_start_for_now_fails_nothing(sankid, tmp_path):
    event, rules = rule_system(build(tmp_path / "m"))
    with ScriptedRelay([event]) as relay:
        first = drawn(relay, T0, rules=rules)
        daemon = sankid(settings(relay, tmp_path))
        daemon.wait_for_reason(first, "canonical")
        limits = resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE)
        lost = runners(daemon)
        for runner in lost:
            os.kill(runner, signal.SIGKILL)
        free = min(set(range(999)) - set(map(int, os.listdir(f"/proc/{daemon.process.pid}/fd"))))
        resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, (free, limits[1]))
        claim = drawn(relay, rules=rules)
        wait_for(lambda: runners(daemon) != lost)  # reaped, just before the attempt to start one
        resource.prlimit(daemon.process.pid, resource.RLIMIT_NOFILE, limits)
        daemon.wait_for_reason(claim, "canonical")
        assert daemon.status()["modules"]["failures"] == 0


def test_a_result_outlasts_a_module_that_can_no_longer_run(sankid, tmp_path):
    event, rules = rule_system(build(tmp_path / "m"))
    with ScriptedRelay([event]) as relay:
        game = Game(RELAY, at=T0, rules=rules)
        game.ply("e2e4", at=T0)
        claim = game.conclude("agreement")
        relay.add(*game.events)
        daemon = sankid(settings(relay, tmp_path))
        daemon.wait_for_reason(claim, "canonical")
        results = daemon.results()
        daemon.environment = {"SANKI_MODULE_RUNNER": str(tmp_path / "absent")}
        daemon.restart()
        for seat in game.players:
            relay.add(later := game.conclude("agreement", by=seat, at=ago(0)))
            daemon.wait_for_reason(later, "module_failed")
        assert daemon.results() == results


def test_a_looping_module_stalls_no_other_session(sankid, tmp_path):
    event, rules = rule_system(build(tmp_path / "m", FAULTS["loops"]))
    with ScriptedRelay([event]) as relay:
        stuck = [drawn(relay, T0, rules=rules) for _ in range(100)]
        daemon = sankid(settings(relay, tmp_path))
        wait_for(lambda: "ran out of time" in daemon.log())
        game = Game(RELAY)
        game.play(FOOLS_MATE)
        claim = game.conclude("checkmate", winner="second")
        relay.add(*game.events)
        daemon.wait_for_reason(claim, "canonical")
        wait_for(lambda: {daemon.judgement(claim)["reason"] for claim in stuck}
                 == {"incomplete", "module_failed"})
        assert daemon.notices() == []


def test_the_module_overrules_the_native_kernel_loudly(sankid, tmp_path):
    event, rules = rule_system(build(tmp_path / "m"))
    with ScriptedRelay([event]) as relay:
        claim = drawn(relay, T0, rules=rules)
        daemon = sankid(settings(relay, tmp_path, reference_id=event["id"]))
        daemon.wait_for_reason(claim, "canonical")
        assert daemon.log().count("DISAGREES") == 1
        assert daemon.status()["modules"] == {"failures": 0, "disagreements": 1}
        assert daemon.query({"kinds": [1985]}) == []
