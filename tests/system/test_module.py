"""sanki-module, and sankictl verify with modules that misbehave."""
import hashlib
import json
import os
import subprocess

import pytest

from programs import PATIENCE, dump_of, json_lines, sankictl, shared
from redraft import RELAY, T0
from sanki import Game
from tiny_modules import DESCRIPTION, DRAW, FAULTS, RUNNER, build, needs_runner, rule_system

pytestmark = needs_runner
DESCRIBE, QUESTION = '{"op":"describe"}\n', '{"op":"something else"}\n'


def run(module, requests):
    return subprocess.run([RUNNER, module], input=requests, capture_output=True, text=True,
                          timeout=PATIENCE)


def reasons(events, *options, **popen):
    done = sankictl("--json", "verify", *options, "-", input=dump_of(events), **popen)
    return [line["reason"] for line in json_lines(done.stdout)]


def drawn(**options):
    """A claim that the native kernel calls wrong, and the tiny modules right."""
    game = Game(RELAY, at=T0, **options)
    game.conclude("agreement")
    return game.events


def test_answers_line_for_line(tmp_path):
    build(tmp_path / "m")
    answers = json_lines(run(tmp_path / "m", DESCRIBE + QUESTION + "x" * (33 << 20)).stdout)
    assert answers[:2] == [DESCRIPTION, DRAW] and answers[2]["error"]["code"] == "oversized"


def test_runs_what_only_the_slower_compiler_knows(tmp_path):
    build(tmp_path / "m", "(return_call $call (i32.const 0) (i32.const 0))")
    assert json_lines(run(tmp_path / "m", QUESTION).stdout) == [DESCRIPTION]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_fails_one_call_and_accuses_no_one(tmp_path, fault):
    build(tmp_path / "m", FAULTS[fault])
    failure, after = json_lines(run(tmp_path / "m", QUESTION + DESCRIBE).stdout)
    assert failure["error"]["code"] == "module_failed" and after == DESCRIPTION
    assert reasons(drawn(), "--module", tmp_path / "m") == ["module_failed"]


@pytest.mark.parametrize("flaw, cause", [
    ({"imports": '(import "env" "clock" (func))'}, "imports"), ({"abi": "other/1"}, "abi")])
def test_refuses_a_module_outside_the_abi(tmp_path, flaw, cause):
    event, rules = rule_system(build(tmp_path / "m", **flaw))
    for done in run(tmp_path / "m", DESCRIBE), sankictl("verify", "--module", tmp_path / "m", "-"):
        assert (done.returncode, done.stdout) == (1, "") and cause in done.stderr
    assert reasons([event, *drawn(rules=rules)], "--rules", tmp_path) == ["module_failed"]


def test_refuses_what_is_no_module(tmp_path):
    (tmp_path / "m").write_text("hello")
    assert run(tmp_path / "m", "").returncode == run(tmp_path / "absent", "").returncode == 1


def test_a_module_judges_only_the_sessions_that_name_it(tmp_path):
    event, rules = rule_system(build(tmp_path / "m"))
    other, unheld = rule_system("ab" * 32)
    events = [event, other, *drawn(), *drawn(rules=rules), *drawn(rules=unheld),
              *drawn(rules=rules, variants=("ogi", "ogi"))]
    assert reasons(events, "--rules", tmp_path) == [
        "wrong_verdict", "canonical", "unknown_rules", "void_session"]
    assert reasons(events, "--module", tmp_path / "m")[:2] == ["canonical", "canonical"]
    without_runner = {**os.environ, "SANKI_MODULE_RUNNER": str(tmp_path / "absent")}
    assert reasons(events, "--rules", tmp_path, env=without_runner)[:2] == [
        "wrong_verdict", "module_failed"]


@pytest.mark.parametrize("native", [False, True])
def test_a_manifest_names_its_module(tmp_path, native):
    manifest = (json.loads(shared("spec/manifest.json").read_text()) if native else
                {"format": "sashite.sanki.rules/1", "kernel": {"id": "sashite.sanki.kernel/2"}})
    manifest["kernel"]["reference"] = build(tmp_path / "m")
    text = json.dumps(manifest, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    (tmp_path / "manifest.json").write_text(text)
    events = drawn(rules=("rules", hashlib.sha256(text.encode()).hexdigest(), ""))
    assert reasons(events, "--rules", tmp_path) == ["canonical"]
    (tmp_path / "m").unlink()
    assert reasons(events, "--rules", tmp_path) == (["wrong_verdict"] if native else [])
