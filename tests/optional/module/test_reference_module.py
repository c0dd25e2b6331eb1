import gzip
import os
import subprocess

import pytest

from programs import dump_of, json_lines, sankictl, shared, shared_lines
from redraft import RELAY, T0
from sanki import FOOLS_MATE, Game
from tiny_modules import RUNNER, needs_runner

pytestmark = needs_runner
MODULE = os.environ["REFERENCE_MODULE"]


def test_gives_the_reference_responses():
    requests = gzip.decompress(shared("cases/requests.jsonl.gz").read_bytes())
    done = subprocess.run([RUNNER, MODULE], input=requests, capture_output=True, check=True)
    answers = json_lines(done.stdout.decode())
    for answer in answers:
        answer.get("error", {}).pop("message", None)
    assert answers == shared_lines("cases/responses.jsonl.gz")


def assert_same_judgements(events):
    native, module = (sankictl("--json", "verify", *options, "-", input=dump_of(events))
                      for options in ([], ["--module", MODULE]))
    assert native.stdout and (module.stdout, module.stderr) == (native.stdout, native.stderr)


@pytest.mark.parametrize("name", ["bots", "games"])
def test_judges_as_the_native_kernel_does(name):
    assert_same_judgements(shared_lines(f"cases/{name}.jsonl.gz"))


def test_a_flood_past_the_request_limit_changes_nothing():
    game = Game(RELAY, at=T0, time_control=[("300", "3")] * 2000)
    game.play(FOOLS_MATE)
    for number in range(30000):
        game.ply(f"{number:06}" + "😀" * 250, slot=number % 600, at=T0 + 5 * (number % 600 < 4))
    game.conclude("checkmate", winner="second", at=T0 + 9)
    assert_same_judgements(game.events)
