"""A real strfry on loopback, for the optional tests and the benchmark."""
import contextlib
import json
import os
import pathlib
import signal
import socket
import subprocess
import tempfile

from daemon import free_port
from programs import PATIENCE, dump_of, wait_for


@contextlib.contextmanager
def running(command, port=None, **popen):
    """A server, once it listens on the port."""
    def listening():
        assert process.poll() is None, f"{command[0]} ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0
    process = subprocess.Popen(command, **popen)
    try:
        if port:
            wait_for(listening)
        yield process
    finally:
        process.terminate()
        process.wait(PATIENCE)


class Strfry(contextlib.ExitStack):
    """Stock settings but for the port, and for those given to start()."""

    def __init__(self, **popen):
        super().__init__()
        self.popen = popen
        self.directory = pathlib.Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.port = free_port()
        self.url = f"ws://127.0.0.1:{self.port}"
        (self.directory / "strfry-db").mkdir()
        self.log = self.directory / "log"

    def _configure(self, settings):
        (self.directory / "strfry.conf").write_text(
            f'relay {{\nbind = "127.0.0.1"\nport = {self.port}\nnofiles = 0\n}}\n{settings}')

    def start(self, settings=""):
        self._configure(settings)
        self.revive()
        return self

    def run(self, *words, port=None):
        with self.log.open("ab") as log:
            return self.enter_context(running(
                [os.environ["STRFRY"], "--config", "strfry.conf", *words], port,
                cwd=self.directory, stdout=log, stderr=log, **self.popen))

    def complete(self, *words, **options):
        """The output of a command that ends by itself."""
        return subprocess.run([os.environ["STRFRY"], "--config", "strfry.conf", *words],
                              cwd=self.directory, check=True, capture_output=True, text=True,
                              timeout=PATIENCE, **options).stdout

    # The rest is as in tests/system/guarded_relay.py.

    def guard(self, command):
        """strfry reads its file again when that changes, and swaps plugins at the next event."""
        def loads():
            return self.log.read_text().count("CONFIG: successfully installed")
        before = loads()
        self._configure(f"relay.writePolicy.plugin = {json.dumps(command or '')}\n")
        wait_for(lambda: loads() > before)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def revive(self):
        self.process = self.run("relay", port=self.port)

    def freeze(self, frozen):
        self.process.send_signal(signal.SIGSTOP if frozen else signal.SIGCONT)

    def bring_in(self, *events):
        self.complete("import", input=dump_of(events))

    def remove(self, *events):
        self.complete("delete", "--filter", json.dumps({"ids": [each["id"] for each in events]}))
