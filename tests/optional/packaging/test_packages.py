"""Each way of installing gives programs that validate a game, away from the source."""
import json
import os
import pathlib
import shutil
import subprocess
import tempfile

import pytest

from operating import mated
from programs import ROOT, dump_of, wait_for

NOBODY = 65534
ORDINARY_USER = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.getuid() == 0 else {}
LIBRARY_USER = """#include <sanki.h>
int main(void) { sanki_rules_free(0); return 0; }
"""


def run(*command, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, **options)
    assert done.returncode == 0, done.stdout[-4000:]
    return done.stdout


@pytest.fixture
def place():
    """A directory that anyone can enter, with a fresh clone in `source`."""
    with tempfile.TemporaryDirectory(prefix="sankid-") as name:
        os.chmod(name, 0o755)
        run("git", "clone", ROOT, f"{name}/source")
        yield pathlib.Path(name)


def validate_a_game(place, prefix):
    shutil.rmtree(place / "source")
    (home := place / "home").mkdir()
    if ORDINARY_USER:
        os.chown(home, NOBODY, NOBODY)
    user = {"cwd": home, "env": {"HOME": str(home), "PATH": str(prefix / "bin")}, **ORDINARY_USER}
    with subprocess.Popen(["sankid", "--listen", "127.0.0.1:0"], **user) as daemon:
        try:
            wait_for((home / ".local/state/sankid/admin.sock").exists)
            url = json.loads(run("sankictl", "--json", "status", **user))["feed"]["url"]
            game = mated(url)
            run("sankictl", "import", "--relay", url, "-", input=dump_of(game.events), **user)
            wait_for(lambda: "valid (canonical)" in run("sankictl", "explain", game.id, **user))
            assert "canonical" in run("sankictl", "verify", "-", input=dump_of(game.events), **user)
        finally:
            daemon.terminate()
    assert daemon.returncode == 0
    for pattern in ("bin/sankid-strfry", "share/man/man8/sankid.8*", "share/man/man1/sankictl.1*",
                    "share/man/man1/sankid-strfry.1*", "share/man/man5/sankid.conf.5*",
                    "share/bash-completion/completions/sankictl", "lib/sysusers.d/sankid.conf"):
        assert list(prefix.glob(pattern)), pattern


def use_the_library(place, prefix):
    description, = prefix.glob("lib/**/libsanki.pc")
    flags = run("pkg-config", f"--define-variable=prefix={prefix}", "--cflags", "--libs",
                description).split()
    run("cc", "-xc", "-", "-o", place / "user", *flags, input=LIBRARY_USER)
    run(place / "user", env={"LD_LIBRARY_PATH": str(description.parents[1])})


def test_the_debian_packages(place):
    run("dpkg-buildpackage", "--build=binary", "--no-sign", cwd=place / "source")
    print(run("lintian", "--fail-on", "error", *place.glob("*.changes")))
    for name in ("sankid", "libsanki0", "libsanki-dev"):
        run("dpkg-deb", "--extract", *place.glob(f"{name}_*.deb"), place / "root")
    assert list(place.glob("root/**/systemd/system/sankid.service"))
    setup = run("dpkg-deb", "--info", *place.glob("sankid_*.deb"), "conffiles", "postinst")
    assert "/etc/sankid/sankid.conf" in setup
    assert setup.index("systemd-sysusers") < setup.index("deb-systemd-invoke")
    assert "strfry will refuse" in run("dpkg-deb", "--info", *place.glob("sankid_*.deb"), "prerm")
    validate_a_game(place, place / "root/usr")
    use_the_library(place, place / "root/usr")


def test_meson_install(place):
    prefix, source = place / "prefix", {"cwd": place / "source"}
    run("meson", "setup", "build", f"--prefix={prefix}", "-Dtests=false", **source)
    run("meson", "install", "-C", "build", **source)
    assert run("systemd-analyze", "verify", prefix / "lib/systemd/system/sankid.service",
               stderr=subprocess.STDOUT, env={**os.environ, "MANPATH": f"{prefix}/share/man"}) == ""

    (settings := prefix / "etc/sankid/sankid.conf").write_text("# mine\n")
    run("meson", "install", "-C", "build", **source)
    assert settings.read_text() == "# mine\n"
    validate_a_game(place, prefix)
    use_the_library(place, prefix)
