"""The unit's sandbox is tight, and the daemon fits in it. The metrics are well formed."""
import http.client
import os
import pathlib
import re
import signal
import socket
import socketserver
import ssl
import subprocess
import threading

import pytest

from conftest import sankid  # noqa: F401
from daemon import following
from feeding import get
from operating import mated
from programs import BUILD, PATIENCE, SANKICTL, wait_for
from scripted_relay import ScriptedRelay

UNIT = BUILD / "systemd/sankid.service"
EMPTY_MODULE = b"\0asm\1\0\0\0"


def setting(name):
    return re.findall(f"^{name}=(.*)$", UNIT.read_text(), re.MULTILINE)


def calls_in(name):
    if not name.startswith("@"):
        return {name}
    listing = subprocess.check_output(["systemd-analyze", "syscall-filter", name], text=True)
    return set().union(*map(calls_in, re.findall(r"^ +([@\w-]+)$", listing, re.MULTILINE)))


def allowed_calls():
    allowed = set()
    for line in setting("SystemCallFilter"):
        calls = set().union(*map(calls_in, line.lstrip("~").split()))
        allowed = allowed - calls if line.startswith("~") else allowed | calls
    return allowed


def test_the_exposure_is_at_most_1_5():
    report = subprocess.check_output(["systemd-analyze", "security", "--offline=true", UNIT],
                                     text=True)
    assert float(re.search(r"Overall exposure level .*: ([\d.]+)", report)[1]) <= 1.5


class Resolver(socketserver.BaseRequestHandler):
    """Every name has the address 127.0.0.1, and no other."""

    def handle(self):
        query, server = self.request
        question = query[12:query.index(b"\0", 12) + 5]
        found = question[-4:-2] == b"\0\1"
        record = b"\xc0\x0c\0\1\0\1\0\0\0\1\0\4\x7f\0\0\1"
        server.sendto(query[:2] + bytes([0x81, 0x80, 0, 1, 0, found, 0, 0, 0, 0]) + question
                      + record * found, self.client_address)


@pytest.fixture
def name_server():
    if "SANKID_OWN_NETWORK" not in os.environ:
        pytest.skip("needs the private network that `run` makes")
    with socketserver.UDPServer(("127.0.0.1", 53), Resolver) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield
        server.shutdown()


def test_a_full_run_stays_within_the_filter(sankid, name_server, tmp_path):  # noqa: F811
    certificate, key = tmp_path / "certificate", tmp_path / "key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj",
                    "/CN=relay.test", "-addext", "subjectAltName=DNS:relay.test", "-keyout", key,
                    "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    strace = ["strace", "--follow-forks", "--output-append-mode", "--output", tmp_path / "trace"]
    with ScriptedRelay(tls=tls) as relay, \
            socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        url = f"wss://relay.test:{relay.port}"
        relay.add(*mated(url, claim="timeout").events)
        daemon = sankid(following(url, ca_file=certificate), wrapper=strace, start=False)
        manager.bind(notify := str(daemon.directory / "notify"))
        daemon.environment = {"NOTIFY_SOCKET": notify, "WATCHDOG_USEC": "30000000",
                              "SANKI_MODULE_RUNNER": str(BUILD / "cli/sanki-module")}
        tracer = daemon.start().process
        try:
            relay.wait_for(lambda: relay.written(kind=1985))
            (daemon.state / "rules").mkdir()
            (daemon.state / "rules/empty.wasm").write_bytes(EMPTY_MODULE)
            # The unit runs this too.
            subprocess.run([*strace[:-1], tmp_path / "trace-reload", SANKICTL, "--socket",
                            daemon.socket, "reload"], check=True)
            daemon.ask("backup", tmp_path / "backup")
            assert daemon.notices() and get(daemon, "/").status == 200
        finally:
            children = pathlib.Path(f"/proc/{tracer.pid}/task/{tracer.pid}/children")
            os.kill(int(children.read_text()), signal.SIGTERM)
            daemon.process = None
            assert tracer.wait(PATIENCE) == 0

    trace = "".join(file.read_text() for file in tmp_path.glob("trace*"))
    made = set(re.findall(r"^\d+ +(\w+)\(", trace, re.MULTILINE))
    assert {"connect", "accept4", "fdatasync", "execve"} <= made and "htons(53)" in trace
    # SQLite changes a file's owner only when it runs as root, which the service doesn't.
    assert made - allowed_calls() - ({"fchown"} if os.getuid() == 0 else set()) == set()
    families = set(re.findall(r" socket(?:pair)?\((AF_\w+)", trace))
    assert families <= set(setting("RestrictAddressFamilies")[0].split())


@pytest.mark.skipif("SANKID_OWN_NETWORK" not in os.environ,
                    reason="needs the private network that `run` makes")
@pytest.mark.parametrize("source, status", [("10.1.2.3", 200), ("203.0.113.7", 403)])
def test_the_metrics_are_refused_to_a_public_address(sankid, source, status):  # noqa: F811
    subprocess.run(["ip", "address", "add", source, "dev", "lo"], check=True)
    client = http.client.HTTPConnection("127.0.0.1", sankid().port, source_address=(source, 0))
    client.request("GET", "/metrics")
    assert client.getresponse().status == status


def test_promtool_accepts_the_metrics(sankid):  # noqa: F811
    with ScriptedRelay() as relay:
        for daemon in (sankid(), sankid(following(relay.url + '/a"b\\c'))):
            wait_for(lambda: daemon.status()["relays"][0]["complete_to"])
            status, _, metrics = get(daemon, "/metrics")
            assert status == 200 and "sankid_relay_live{" in metrics
            subprocess.run(["promtool", "check", "metrics"], input=metrics, text=True, check=True)
