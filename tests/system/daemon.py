"""The real sankid, as a test starts it. The `sankid` fixture in conftest.py makes these."""
import contextlib
import functools
import itertools
import json
import os
import pathlib
import shutil
import signal
import socket
import subprocess
import tempfile

from client import Client
from programs import PATIENCE, SANKID, sankictl, wait_for

RESULT, NOTICE = 33425, 1985

PORTS_TRIED = itertools.count(os.getpid())


@functools.cache
def our_ports():
    """Below those that the system gives out. No other pytest process gets them until this ends."""
    with socket.socket(socket.AF_UNIX) as claim:
        for first in range(12000, 32000, 100):
            with contextlib.suppress(OSError):
                claim.bind(f"\0sankid-test-ports-{first}")
                claim.detach()
                return range(first, first + 100)
    raise RuntimeError("other test processes hold every range of ports")


def free_port():
    ports = our_ports()
    while True:
        port = ports[next(PORTS_TRIED) % len(ports)]
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def following(url, name="main", **settings):
    """A [relay] section."""
    return {f"relay.{name}": {"url": url, **settings}}


def ini(sections):
    """A list gives its key once for each value."""
    def spelling(value):
        return str(value).lower() if isinstance(value, bool) else str(value)
    return "".join(
        f"[{section}]\n" + "".join(f"{key} = {spelling(value)}\n" for key, values in keys.items()
                                   for value in (values if isinstance(values, list) else [values])
                                   if value is not None)
        for section, keys in sections.items())


class Daemon:
    """`config` maps sections to their keys. Unless it says otherwise, settle and grace are 1 s,
    and the daemon signs no profile. A value of None leaves a key at its default."""

    def __init__(self, config=None, arguments=(), environment=None, wrapper=(), **popen):
        # pytest's own directories are too long for a socket's name.
        self.directory = pathlib.Path(tempfile.mkdtemp(prefix="sankid-"))
        self.state = self.directory / "state"
        self.socket = self.state / "admin.sock"
        self.database = self.state / "sankid.db"
        self.config_file = self.directory / "sankid.conf"
        self.log_file = self.directory / "log"
        self.port = free_port()
        self.url = f"ws://127.0.0.1:{self.port}"
        self.http = f"http://127.0.0.1:{self.port}"
        self.arguments, self.environment = list(arguments), environment or {}
        self.wrapper, self.popen = list(wrapper), popen
        self.process = None
        self.log_file.touch()
        self.configure(config or {})

    def configure(self, config):
        sections = {"judgement": {"settle": 1, "grace": 1}, "feed": {"announce": False}}
        for section, keys in config.items():
            sections[section] = {**sections.get(section, {}), **keys}
        self.config_file.write_text(ini(sections))

    def command(self):
        return [*self.wrapper, SANKID, "--config", self.config_file, "--state-dir", self.state,
                "--listen", f"127.0.0.1:{self.port}", *self.arguments]

    def launch(self):
        with self.log_file.open("ab") as log:
            self.process = subprocess.Popen(self.command(), stdout=log, stderr=log,
                                            env={**os.environ, **self.environment}, **self.popen)

    def start(self):
        def ready():
            assert self.process.poll() is None, self.log()
            return self.ctl("status").returncode == 0
        self.launch()
        wait_for(ready)
        return self

    def stop(self):
        process, self.process = self.process, None
        process.send_signal(signal.SIGTERM)
        try:
            assert process.wait(PATIENCE) == 0, self.log()
        finally:
            process.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process = None

    def restart(self):
        self.stop()
        return self.start()

    def close(self, show_log=True):
        try:
            if self.process:
                self.stop()
        finally:
            if show_log:
                print(self.log())
            shutil.rmtree(self.directory)

    def log(self):
        return self.log_file.read_text(errors="replace")

    def ctl(self, *words, **options):
        return sankictl("--socket", self.socket, *words, **options)

    def ask(self, *words):
        """The answer of `sankictl --json`, which must succeed."""
        done = self.ctl("--json", *words)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def status(self):
        return self.ask("status")

    def judgement(self, conclusion):
        """What it says of the Conclusion now; {} if nothing."""
        done = self.ctl("--json", "explain", conclusion["id"])
        return json.loads(done.stdout) if done.returncode == 0 else {}

    def wait_for_reason(self, conclusion, reason):
        try:
            return wait_for(lambda: (judgement := self.judgement(conclusion)).get("reason")
                            == reason and judgement)
        except AssertionError:
            raise AssertionError(f"not {reason}: {self.judgement(conclusion)}") from None

    def wait_for_counts(self, **counts):
        """For example valid=3, pending=0."""
        try:
            wait_for(lambda: counts.items() <= self.status()["judgements"].items())
        except AssertionError:
            raise AssertionError(f"not {counts}: {self.status()}") from None

    def client(self):
        return Client(self.url)

    def publish(self, *events):
        with self.client() as client:
            client.publish(*events)

    def query(self, *filters):
        with self.client() as client:
            return client.query(*filters)

    def results(self):
        return self.query({"kinds": [RESULT]})

    def notices(self):
        return self.query({"kinds": [NOTICE], "#l": ["invalid"]})
