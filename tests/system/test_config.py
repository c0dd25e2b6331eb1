"""The configuration file, through the real programs. tests/unit/config has its syntax."""
import os
import re
import signal
import subprocess

from daemon import following
from programs import ROOT, SANKID, sankictl, wait_for
from scripted_relay import ScriptedRelay


def check(path):
    return subprocess.run([SANKID, "--config", path, "--state-dir", path.parent, "--check-config"],
                          capture_output=True, text=True)


def test_check_config_names_the_file_line_and_key(tmp_path):
    file = tmp_path / "sankid.conf"
    assert "No such file" in check(file).stderr
    file.write_text((ROOT / "config/sankid.conf").read_text())
    assert check(file).returncode == 0
    file.write_text("[feed]\n\nlisten_on = 1\n")
    done = check(file)
    assert done.returncode == 1 and f"{file}:3: listen_on: unknown key" in done.stderr
    assert list(tmp_path.iterdir()) == [file]


def test_the_manuals_have_every_key():
    keys = re.findall(r"^;(\w+) =", (ROOT / "config/sankid.conf").read_text(), re.MULTILINE)
    assert len(keys) > 20
    for key in keys:
        assert f"*{key}*" in (ROOT / "docs/man/sankid.conf.5.scd").read_text()
        assert f"`{key}`" in (ROOT / "docs/configuration.md").read_text()


def test_sighup_reloads_and_a_bad_file_leaves_the_old_settings(sankid):
    def names():
        return [relay["name"] for relay in daemon.ask("relays")["relays"]]
    with ScriptedRelay() as old, ScriptedRelay() as new:
        daemon = sankid(following(old.url, "old"))
        daemon.configure(following(new.url, "new"))
        daemon.process.send_signal(signal.SIGHUP)
        new.wait_until_followed()
        assert names() == ["new"]

        daemon.configure(following(old.url, "old", colour="red"))
        daemon.process.send_signal(signal.SIGHUP)
        wait_for(lambda: "sankid.conf:8: colour: unknown key" in daemon.log())
        done = daemon.ctl("reload")
        assert done.returncode == 1 and "sankid.conf:8: colour" in done.stderr
        daemon.configure({"daemon": {"key_file": "other"}})
        assert "needs a restart" in daemon.ctl("reload").stderr
        assert names() == ["new"]


def test_sankictl_finds_a_daemon_in_the_default_state_directory(sankid):
    daemon = sankid(start=False)
    daemon.environment = {"XDG_STATE_HOME": str(daemon.directory)}
    daemon.command = lambda: [SANKID, "--listen", "127.0.0.1:0"]
    daemon.socket = daemon.directory / "sankid/admin.sock"
    feed = daemon.start().status()["feed"]
    assert feed["url"] == f"ws://127.0.0.1:{feed['port']}" and feed["port"] != 0
    for environment in (daemon.environment, {"SANKID_SOCKET": str(daemon.socket)}):
        assert feed["url"] in sankictl("status", env={**os.environ, **environment}).stdout


def test_a_state_directory_too_long_for_a_socket_is_said_to_be(tmp_path):
    state = tmp_path / ("d" * 100)
    done = subprocess.run([SANKID, "--state-dir", state, "--listen", "127.0.0.1:0"],
                          capture_output=True, text=True, timeout=60)
    assert done.returncode == 1 and "too long for a socket" in done.stderr
    assert "too long for a socket" in sankictl("--socket", state / "admin.sock", "status").stderr
