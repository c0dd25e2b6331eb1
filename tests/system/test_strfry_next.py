"""--next: the operator's own plugin behind ours."""
import json
import pathlib
import shlex
import sys

import pytest

from programs import PATIENCE, wait_for
from signing import Key
from strfry_plugin import ACCEPT, NOW, Plugin, a_ply, line_for, refused

# It logs its process id and each line, and does what the event's content says.
OTHER_PLUGIN = """
import json, os, sys, time
for line in sys.stdin:
    with open(sys.argv[1], "a") as log:
        log.write(f"{os.getpid()} {line}")
    event = json.loads(line)["event"]
    order, answer = event["content"], {"id": event["id"], "action": "accept"}
    if order == "crash":
        sys.exit(1)
    if order == "hang":
        time.sleep(600)
    if order == "chatter":
        print("starting up")
    if order.startswith("{"):
        answer.update(json.loads(order))
    print(json.dumps(answer), flush=True)
"""


class Other:
    def __init__(self, directory):
        self.log = directory / "log"
        self.log.touch()
        self.option = ("--next", shlex.join([sys.executable, "-c", OTHER_PLUGIN, str(self.log)]))

    def heard(self):
        return [line.split(" ", 1) for line in self.log.read_text().splitlines()]

    def wait_until_gone(self):
        def gone():
            try:
                return ") Z" in pathlib.Path(f"/proc/{self.heard()[0][0]}/stat").read_text()
            except OSError:
                return True
        wait_for(gone)


@pytest.fixture
def other(tmp_path):
    return Other(tmp_path)


def order(content):
    return Key().sign(1, content=content if isinstance(content, str) else json.dumps(content))


def test_it_hears_exactly_what_we_accept_and_has_the_last_word(other):
    events = [a_ply(), order("chatter"), order("x" * 500000),
              order({"action": "reject", "msg": "blocked: no"}), order({"action": "shadowReject"})]
    with Plugin(*other.option) as plugin:
        assert refused(plugin.offer(a_ply(NOW - 60)), "invalid:")
        assert [plugin.offer(event) for event in events] == [
            ACCEPT, ACCEPT, ACCEPT, ("reject", "blocked: no"), ("shadowReject", "")]
    assert [line for _, line in other.heard()] == [line_for(event) for event in events]
    assert len({process for process, _ in other.heard()}) == 1
    other.wait_until_gone()


@pytest.mark.parametrize("fault", ["crash", {"id": "another"}, {"action": "perhaps"},
                                   {"msg": "x" * 9000}], ids=["crash", "id", "action", "long"])
def test_a_fault_costs_one_event_and_a_restart(other, fault):
    with Plugin(*other.option) as plugin:
        assert refused(plugin.offer(order(fault)), "error:")
        other.wait_until_gone()
        assert plugin.offer(a_ply()) == ACCEPT


@pytest.mark.parametrize("command", ["sleep 600", "yes", "/nonexistent"])
@pytest.mark.parametrize("size", [1, 500000])
def test_one_that_never_answers_is_given_up(command, size):
    with Plugin("--next", command, "--next-deadline", "100") as plugin:
        assert refused(plugin.offer(order("x" * size)), "error:")


def test_sigterm_ends_both_while_it_hangs(other):
    with Plugin(*other.option) as plugin:
        plugin.process.stdin.write(line_for(order("hang")).encode() + b"\n")
        plugin.process.stdin.flush()
        wait_for(other.heard)
        plugin.process.terminate()
        assert plugin.process.wait(PATIENCE) == 0
    other.wait_until_gone()
