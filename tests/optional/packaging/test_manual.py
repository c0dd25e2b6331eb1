"""The manual's commands, as written, in a container with systemd. The tests share it, in order.

SANKID_ROOT may name a root from an earlier debootstrap, and SANKID_DEBS a folder with the packages
of the first release (old/) and of this tree (new/).
"""
import contextlib
import json
import os
import pathlib
import platform
import re
import shutil
import signal
import subprocess
import tempfile
import time

import pytest

from operating import mated
from programs import PATIENCE, ROOT, dump_of, wait_for

FIRST_RELEASE = "4570400"
URL = "ws://127.0.0.1:7447"
SETTINGS = "/etc/sankid/sankid.conf"


def commands(page, heading):
    """The shell blocks under a heading."""
    section = re.split(r"^#+ ", (ROOT / "docs" / page).read_text(), flags=re.MULTILINE)
    text, = (each for each in section if each.startswith(heading + "\n"))
    return re.findall(r"^```sh\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def build_package(folder, commit):
    subprocess.run(["git", "clone", "--quiet", ROOT, folder / "source"], check=True)
    subprocess.run(f"git checkout --quiet {commit}", shell=True, cwd=folder / "source", check=True)
    if commit == FIRST_RELEASE:  # so that this tree is an upgrade before its version is raised
        log = folder / "source/debian/changelog"
        log.write_text(log.read_text().replace(")", "~)", 1))
    subprocess.run(["dpkg-buildpackage", "--build=binary", "--no-sign"], cwd=folder / "source",
                   check=True, capture_output=True)


class Machine:
    def __init__(self, root, init):
        self.root, self.init = root, init

    def attempt(self, script, **options):
        return subprocess.run(
            ["nsenter", f"--target={self.init}", "--all", "bash", "-e", "-o", "pipefail", "-c",
             "cd /root/new/source; " + script], capture_output=True, text=True, timeout=PATIENCE,
            env={"PATH": "/usr/sbin:/usr/bin", "DEBIAN_FRONTEND": "noninteractive"}, **options)

    def run(self, script, **options):
        done = self.attempt(script, **options)
        assert done.returncode == 0, done.stdout + done.stderr + self.journal()
        return done.stdout

    def chore(self, heading, block=0):
        return self.run(commands("maintenance.md", heading)[block])

    def journal(self):
        return self.attempt("journalctl --unit sankid --lines 20 --output cat").stdout

    def unit(self, name):
        return self.run(f"systemctl show sankid --value --property {name}").strip()

    def status(self):
        return json.loads(self.run("sankictl --json status"))

    def judge(self, game):
        self.run(f"sankictl import --relay {URL} -", input=dump_of(game.events))
        wait_for(lambda: "(canonical)" in self.run(f"sankictl explain {game.id}"))

    def results(self):
        return [json.loads(line) for line in self.run("sankictl export --published").splitlines()]

    @contextlib.contextmanager
    def configured(self, text):
        file = self.root / SETTINGS.lstrip("/")
        before = file.read_text()
        file.write_text(text)
        yield
        file.write_text(before)
        self.run("systemctl restart sankid")


def make_root(root):
    if "SANKID_ROOT" in os.environ:
        subprocess.run(["cp", "--archive", os.environ["SANKID_ROOT"], root], check=True)
    else:
        subprocess.run(["debootstrap", "--variant=minbase",
                        "--include=systemd,systemd-sysv,dbus,sudo,ca-certificates,curl",
                        platform.freedesktop_os_release()["VERSION_CODENAME"], root],
                       check=True, capture_output=True)
    for name, commit in (("old", FIRST_RELEASE), ("new", "HEAD")):
        if "SANKID_DEBS" in os.environ:
            shutil.copytree(f"{os.environ['SANKID_DEBS']}/{name}", root / "root" / name)
        else:
            build_package(root / "root" / name, commit)
        # The container will have no network, so what the package needs is installed now.
        needs = subprocess.check_output(
            ["dpkg-deb", "--field", *(root / "root" / name).glob("sankid_*.deb"), "Depends"])
        subprocess.run(["chroot", root, "apt-get", "satisfy", "--yes", needs.strip()], check=True,
                       capture_output=True)
    (root / "root/new/source").mkdir(exist_ok=True)
    (root / "etc/hosts").write_text("127.0.0.1 localhost club\n")
    (root / "etc/hostname").write_text("club\n")


@pytest.fixture(scope="module")
def machine():
    with tempfile.TemporaryDirectory(prefix="sankid-") as place:
        make_root(root := pathlib.Path(place) / "root")
        with subprocess.Popen(["systemd-nspawn", "--quiet", "--boot", "--register=no",
                               "--keep-unit", "--private-network", "--console=passive",
                               f"--directory={root}"]) as container:
            def find_init():
                assert container.poll() is None
                return subprocess.run(["pgrep", "--parent", str(container.pid), "--exact",
                                       "systemd"], capture_output=True, text=True).stdout.strip()
            try:
                made = Machine(root, wait_for(find_init))
                wait_for(lambda: made.attempt("systemctl is-system-running").stdout.strip()
                         in ("running", "degraded"))
                made.run("apt-get install --yes /root/old/sankid_*.deb")
                yield made
            finally:
                container.send_signal(signal.SIGTERM)


def test_upgrade(machine):
    machine.judge(mated(URL))
    before, (result,) = machine.status(), machine.results()
    machine.chore("Upgrade")
    after, (again,) = machine.status(), machine.results()
    assert "reasons" in after and "reasons" not in before
    assert (after["pubkey"], after["judgements"]) == (before["pubkey"], before["judgements"])
    assert again["created_at"] > result["created_at"]
    assert SETTINGS in machine.run("sankid --check-config")


def test_a_restart_refuses_no_connection(machine):
    started = machine.unit("InvocationID")
    knocking = ("trap 'touch /run/done' EXIT\n"
                "while [ ! -e /run/done ]; do exec 3<>/dev/tcp/127.0.0.1/7447; exec 3<&-;"
                " sleep 0.005; done &\n")
    restart, = commands("maintenance.md", "Restart")
    assert "0 running" in machine.run(f"{knocking}{restart}touch /run/done; wait $!")
    assert machine.unit("InvocationID") != started


def test_a_restart_can_change_the_address(machine):
    for address in ("0.0.0.0:7447", "127.0.0.1:7448"):
        with machine.configured(f"[feed]\nlisten = {address}\npublic_url = {URL}\n"):
            machine.run(f"systemctl restart sankid; curl -fs http://{address}/health")
            assert machine.unit("NFileDescriptorStore") == "1"


def test_a_reload_reports_a_bad_file(machine):
    with machine.configured("[feed]\nname = Ours\n"):
        machine.run("sudo systemctl reload sankid")
        assert "Ours" in machine.run("curl -H 'Accept: application/nostr+json' 127.0.0.1:7447")
    with machine.configured("[feed]\ncolour = red\n"):
        assert machine.attempt("sudo systemctl reload sankid").returncode != 0
        assert machine.status()["healthy"]


@pytest.mark.parametrize("settings, message", [
    ("[feed]\ncolour = red\n", "colour: unknown key"),
    ("[daemon]\nstate_dir = /home/club/state\n", "sandbox hides"),
    ("[daemon]\nstate_dir = /srv/sankid\n", "ReadWritePaths=/srv/sankid"),
    ("[daemon]\nstate_dir = /tmp/sankid\n", "directory /tmp/sankid"),
    ("[daemon]\nkey_file = /etc/sankid/absent\n", "key is gone"),
])
def test_a_slip_stops_the_unit_with_a_message(machine, settings, message):
    with machine.configured(settings):
        assert machine.attempt("systemctl restart sankid").returncode != 0
        wait_for(lambda: message in machine.journal())
        assert (machine.unit("SubState"), machine.unit("NRestarts")) == ("failed", "0")


def test_backup_and_restore(machine):
    machine.chore("Back up")
    before = machine.status()
    machine.judge(mated(URL, at=int(time.time()) - 100))
    machine.chore("Restore")
    after = machine.status()
    assert (after["pubkey"], after["sessions"]) == (before["pubkey"], before["sessions"])


def test_moving(machine):
    before = machine.status()
    machine.chore("Move to another machine")
    machine.run("rm -r /var/lib/sankid; systemctl start sankid")  # as on a new machine
    assert machine.status()["pubkey"] != before["pubkey"]
    machine.chore("Move to another machine", 1)
    after = machine.status()
    assert (after["pubkey"], after["judgements"]) == (before["pubkey"], before["judgements"])


def test_rotating_the_key(machine):
    before = machine.status()["pubkey"]
    machine.chore("Rotate the key")
    machine.chore("Publish again")
    assert [result["pubkey"] for result in machine.results()] == [machine.status()["pubkey"]]
    assert machine.status()["pubkey"] != before


def test_a_credential_is_the_key_that_is_backed_up(machine):
    setting, = re.findall(r"```ini\n(\[Service\].*?)```", (ROOT / "docs/operating.md").read_text(),
                          re.DOTALL)
    machine.run("openssl rand -hex 32 | install -m 600 /dev/stdin /etc/sankid/key;"
                " mkdir /etc/systemd/system/sankid.service.d; rm /var/backups/sankid.*")
    (machine.root / "etc/systemd/system/sankid.service.d/override.conf").write_text(setting)
    machine.run("systemctl daemon-reload; systemctl restart sankid")
    machine.chore("Back up")
    machine.run("cmp /etc/sankid/key /var/backups/sankid.key")


def test_uninstalling(machine):
    removal = machine.attempt(commands("maintenance.md", "Uninstall")[0])
    assert removal.returncode == 0 and "strfry will refuse" in removal.stdout + removal.stderr
    assert machine.attempt("curl 127.0.0.1:7447").returncode == 7
    machine.run("test ! -e /usr/bin/sankid; test -e /var/lib/sankid/key")
    machine.chore("Uninstall", 1)
    assert machine.attempt("id sankid || ls /var/lib/sankid").returncode != 0
