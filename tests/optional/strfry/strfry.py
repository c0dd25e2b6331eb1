"""A real strfry on loopback, for the optional tests and the benchmark."""
import contextlib
import os
import pathlib
import socket
import subprocess
import tempfile

from daemon import free_port
from programs import PATIENCE, wait_for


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

    def __init__(self):
        super().__init__()
        self.directory = pathlib.Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.port = free_port()
        self.url = f"ws://127.0.0.1:{self.port}"
        (self.directory / "strfry-db").mkdir()
        self.log = self.directory / "log"

    def start(self, settings=""):
        (self.directory / "strfry.conf").write_text(
            f'relay {{\nbind = "127.0.0.1"\nport = {self.port}\nnofiles = 0\n}}\n{settings}')
        self.process = self.run("relay", port=self.port)
        return self

    def run(self, *words, port=None):
        with self.log.open("ab") as log:
            return self.enter_context(running(
                [os.environ["STRFRY"], "--config", "strfry.conf", *words], port,
                cwd=self.directory, stdout=log, stderr=log))
