"""Where the built programs and the outside files are, and how to wait for them."""
import gzip
import json
import os
import pathlib
import subprocess
import time

import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("SANKID_BUILD", "build")
SANKID = BUILD / "daemon/sankid"
SANKICTL = BUILD / "cli/sankictl"
# Seconds; only a failing test waits this long.
PATIENCE = int(os.environ.get("SANKID_PATIENCE", "90"))

HOSTS = pathlib.Path("/etc/hosts")
needs_localhost = pytest.mark.skipif(
    not (HOSTS.exists() and "localhost" in HOSTS.read_text().split()),
    reason="/etc/hosts does not name localhost")


def wait_for(condition, timeout=PATIENCE):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + timeout
    pause = 0.005
    while not (answer := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)
        pause = min(1.5 * pause, 0.2)
    return answer


def sankictl(*words, **options):
    return subprocess.run([SANKICTL, *map(str, words)], capture_output=True, text=True,
                          timeout=PATIENCE, **options)


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def signed_parts(text):
    """The events of a dump, without what its writer says of them."""
    return [{name: value for name, value in line.items() if name != "sankid"}
            for line in json_lines(text)]


def dump_of(events):
    return "".join(json.dumps(event) + "\n" for event in events)


def shared(name):
    """A file of ../shared; the test is skipped without it."""
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"../shared/{name} is absent")
    return path


def shared_lines(name):
    data = shared(name).read_bytes()
    return json_lines((gzip.decompress(data) if name.endswith(".gz") else data).decode())
