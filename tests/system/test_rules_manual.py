"""The commands on the pages about rules print what the pages say."""
import os
import re
import subprocess

import pytest

from programs import BUILD, PATIENCE, ROOT, dump_of
from redraft import RELAY, T0
from sanki import Game
from tiny_modules import build, needs_runner, rule_system


def check_commands(page, folder):
    blocks = "".join(re.findall("```console\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S))
    commands = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", blocks, re.M)
    assert commands
    for command, printed in commands:
        done = subprocess.run(
            command, shell=True, cwd=folder, text=True, timeout=PATIENCE, stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            env={**os.environ, "PATH": f"{BUILD / 'cli'}:{os.environ['PATH']}"})
        assert done.stdout == printed, command


@pytest.mark.parametrize("page", ["libsanki.md", "rule-systems.md"])
def test_the_commands_of(page, tmp_path):
    (tmp_path / "kernel").symlink_to(ROOT / "kernel")
    check_commands(page, tmp_path)


@needs_runner
def test_the_commands_for_modules(tmp_path):
    (tmp_path / "rules").mkdir()
    event, rules = rule_system(build(tmp_path / "rules/club.wasm"))
    game = Game(RELAY, at=T0, rules=rules)
    game.conclude("agreement")
    (tmp_path / "games.jsonl").write_text(dump_of([event, *game.events]))
    check_commands("modules.md", tmp_path)
