"""Seeded games, and the relays that serve them."""
import contextlib
import subprocess

from daemon import Daemon, free_port
from measure import run
from programs import BUILD, SANKICTL, json_lines, wait_for

GENERATOR = BUILD / "tools/games/sanki-games"
PUBLIC_URL = "wss://relay.example.org"


def generator(**options):
    return [GENERATOR, *(word for name, value in options.items()
                         for word in ("--" + name.replace("_", "-"), str(value)))]


class Traffic:
    def __init__(self, directory, name, **options):
        self.path = directory / f"{name}.jsonl"
        judgements = directory / f"{name}.judgements"
        with self.path.open("wb") as dump:
            subprocess.run(generator(**options, judgements=judgements), stdout=dump, check=True)
        with self.path.open("rb") as dump:
            self.events = sum(1 for _ in dump)
        self.judgements = json_lines(judgements.read_text())

    def check(self, judgements):
        given = {judgement["conclusion"]: judgement for judgement in judgements}
        assert all(expected.items() <= given[expected["conclusion"]].items()
                   for expected in self.judgements), "a judgement is wrong"


@contextlib.contextmanager
def sankid(config=None, start=True):
    daemon = Daemon({"judgement": {"settle": 12}, **(config or {})})
    try:
        yield daemon.start() if start else daemon
    finally:
        daemon.close(show_log=False)


@contextlib.contextmanager
def built_in_relay(traffic):
    """Yields its URL, and nothing more."""
    with sankid({"feed": {"public_url": PUBLIC_URL}}) as source:
        run([SANKICTL, "--socket", source.socket, "import", "--relay", PUBLIC_URL, traffic.path])
        source.wait_for_counts(pending=0)
        yield source.url, None


@contextlib.contextmanager
def strfry_relay(strfry, traffic):
    """Yields its URL, and the Cost of `strfry import`."""
    port, directory = free_port(), traffic.path.parent / "strfry"
    directory.mkdir()
    config = directory / "strfry.conf"
    config.write_text(f'db = "{directory}/"\n'
                      'events {\n rejectEventsOlderThanSeconds = 3000000000\n}\n'
                      f'relay {{\n bind = "127.0.0.1"\n port = {port}\n nofiles = 0\n}}\n')
    command = [strfry, "--config", config]
    with traffic.path.open("rb") as dump:
        cost, _ = run([*command, "import"], stdin=dump)
    log = directory / "log"
    with log.open("w") as file, subprocess.Popen([*command, "relay"], stderr=file) as relay:
        try:
            wait_for(lambda: "Started websocket server" in log.read_text())
            yield f"ws://127.0.0.1:{port}", cost
        finally:
            relay.terminate()
