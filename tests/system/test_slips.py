"""An operator's slips are refused, or explained. test_doctor.py has those that only show later."""
import os
import shutil
import socket
import subprocess

import pytest

from daemon import following
from feeding import get
from operating import events_of, lines, load, mated, output, reconfigure
from programs import PATIENCE, ROOT, SANKID
from scripted_relay import ScriptedRelay

MISCONFIGURED = 78
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []} if os.getuid() == 0 else {}


def refusal(daemon, **options):
    """What a daemon says that must not start, nor be started again by systemd."""
    done = subprocess.run(daemon.command(), capture_output=True, text=True, timeout=PATIENCE,
                          env={**os.environ, **daemon.environment}, **options)
    assert done.returncode == MISCONFIGURED, done.stderr
    return done.stderr


def test_judgements_are_counted_and_listed_by_reason(sankid):
    daemon = sankid()
    false, elsewhere = mated(daemon.url, claim="timeout"), mated("wss://elsewhere.example.org")
    load(daemon, events_of(mated(daemon.url), mated(daemon.url), false, elsewhere))
    daemon.wait_for_counts(valid=2, invalid=1, unverifiable=1)
    counts = {"canonical": 2, "wrong_verdict": 1, "unfollowed_relay": 1}
    assert {name: count for name, count in daemon.status()["reasons"].items() if count} == counts
    for reason, count in counts.items():
        assert f"{count} {reason}\n" in output(daemon, "status")
        assert f'_by_reason{{reason="{reason}"}} {count}\n' in get(daemon, "/metrics").text
    assert [row["conclusion"] for row in lines(daemon, "conclusions", "--reason", "wrong_verdict")
            ] == [false.conclusion["id"]]
    done = daemon.ctl("conclusions", "--reason", "wrong")
    assert done.returncode == 2 and "wrong_verdict" in done.stderr
    assert daemon.ctl("sessions", "--reason", "canonical").returncode == 2


@pytest.mark.parametrize("certificates", [None, "not a certificate"])
def test_a_reload_with_a_bad_ca_file_changes_nothing(sankid, tmp_path, certificates):
    if certificates:
        (tmp_path / "ca.pem").write_text(certificates)
    with ScriptedRelay() as relay:
        daemon = sankid(following(relay.url))
        relay.wait_until_followed()
        daemon.configure({**following("wss://127.0.0.1:1", ca_file=tmp_path / "ca.pem"),
                          "feed": {"name": "changed"}})
        done = daemon.ctl("reload")
        assert done.returncode == 1 and str(tmp_path / "ca.pem") in done.stderr
        assert [(each["url"], each["reconnections"]) for each in daemon.status()["relays"]] == [
            (relay.url, 0)]
        assert "changed" not in get(daemon, "/", Accept="application/nostr+json").text
        checked = subprocess.run([*daemon.command(), "--check-config"], capture_output=True)
        assert checked.returncode == 1 and b"ca_file" in checked.stderr


def test_check_config_says_what_it_read(tmp_path):
    def check(*words):
        return subprocess.check_output([SANKID, "--check-config", "--state-dir", tmp_path, *words],
                                       text=True)
    assert "no file was read" in check()
    assert str(ROOT / "config/sankid.conf") in check("--config", ROOT / "config/sankid.conf")


def test_the_unit_does_not_restart_after_a_bad_configuration(sankid):
    assert "colour: unknown key" in refusal(sankid({"feed": {"colour": "red"}}, start=False))
    unit = (ROOT / "systemd/sankid.service.in").read_text()
    assert f"\nRestartPreventExitStatus=2 {MISCONFIGURED}\n" in unit


def test_a_state_directory_that_cannot_be_written_is_explained(sankid):
    daemon = sankid(start=False)
    daemon.directory.chmod(0o755)
    program = shutil.copy(SANKID, daemon.directory)
    daemon.state.mkdir(0)
    message = refusal(daemon, executable=program, **NOBODY)
    assert f"may not write {daemon.state}" in message and "sandbox" not in message
    daemon.environment["STATE_DIRECTORY"] = "/srv/sankid"
    assert f"ReadWritePaths={daemon.state}" in refusal(daemon, executable=program, **NOBODY)
    daemon.state.rmdir()


def test_the_service_refuses_a_state_directory_in_its_private_tmp(sankid):
    daemon = sankid(environment={"STATE_DIRECTORY": "/var/lib/sankid"}, start=False)
    daemon.state = f"/tmp/{daemon.directory.name}/state"
    assert "sandbox hides" in refusal(daemon)


def test_a_database_whose_key_is_gone_is_refused_with_the_ways_out(sankid):
    daemon = sankid()
    npub = daemon.status()["npub"]
    daemon.stop()
    kept = (daemon.state / "key").rename(daemon.directory / "kept")
    message = refusal(daemon)
    assert all(word in message for word in (npub, "backup", "key_file", "republish"))
    assert not (daemon.state / "key").exists()
    daemon.configure({"daemon": {"key_file": kept}})
    assert daemon.start().status()["npub"] == npub


def test_a_dropped_credential_does_not_bring_back_the_key_before_it(sankid, tmp_path):
    daemon = sankid()
    (tmp_path / "key").write_text("01" * 32)
    daemon.environment["CREDENTIALS_DIRECTORY"] = str(tmp_path)
    npub = daemon.restart().status()["npub"]
    assert "the key has changed" in daemon.log()
    daemon.stop()
    daemon.environment.clear()
    assert npub in refusal(daemon)


def test_it_serves_the_socket_that_systemd_kept(sankid):
    daemon = sankid(start=False)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(path := str(daemon.directory / "notify"))
        manager.settimeout(PATIENCE)
        daemon.environment["NOTIFY_SOCKET"] = path
        daemon.start()
        message, (kept,), *_ = socket.recv_fds(manager, 4096, 1)
    told = dict(line.split("=") for line in message.decode().split())
    assert told["FDSTORE"] == "1"
    daemon.stop()
    with socket.socket(fileno=kept), \
            socket.create_connection(("127.0.0.1", daemon.port), PATIENCE) as early:
        early.sendall(b"GET /health HTTP/1.1\r\nHost: a\r\n\r\n")
        daemon.environment = {"LISTEN_FDS": "1", "LISTEN_FDNAMES": told["FDNAME"]}
        daemon.wrapper = ["sh", "-c", 'export LISTEN_PID=$$; exec "$@" 3<&0 </dev/null', "sh"]
        daemon.popen = {"stdin": kept}
        daemon.start()
        assert early.recv(4096).startswith(b"HTTP/1.1 200")


@pytest.mark.skipif(os.getuid() != 0, reason="only root can choose the daemon's group")
@pytest.mark.parametrize("group, mode", [(65533, 0o710), (NOBODY.get("group"), 0o700)])
def test_a_new_state_directory_admits_a_group_that_is_no_other_users(sankid, group, mode):
    daemon = sankid(group=group, umask=0o077)
    assert daemon.state.stat().st_mode & 0o777 == mode
    daemon.state.chmod(0o700)
    assert daemon.restart().state.stat().st_mode & 0o777 == 0o700


def test_the_metrics_do_not_pass_a_proxy_unless_they_are_public(sankid):
    daemon = sankid()
    proxied = [{name: "192.0.2.1"} for name in ("X-Forwarded-For", "forwarded", "X-Real-IP")]
    assert get(daemon, "/metrics").status == get(daemon, "/health", **proxied[0]).status == 200
    assert {get(daemon, "/metrics", **header).status for header in proxied} == {403}
    reconfigure(daemon, {"feed": {"public_metrics": True}})
    assert {get(daemon, "/metrics", **header).status for header in proxied} == {200}
