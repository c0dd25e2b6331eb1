"""Runs the manual's commands and settings. Hosts, paths and ids become those of the test."""
import os
import re
import shutil
import subprocess

import pytest

from daemon import following, free_port
from manual import PAGES, blocks
from operating import LONG_AGO, events_of, mated, output, rule_system, stamp
from programs import BUILD, PATIENCE, ROOT, SANKID, dump_of
from sanki import Game
from scripted_relay import ScriptedRelay
from tiny_modules import build, needs_runner, rule_system as rule_system_of

# A command finds no other program, so one that would change the machine fails.
TOOLS = ("curl", "cut", "date", "grep", "jq", "mkdir", "nc", "sha256sum")
NOT_RUN = {
    "needs root; tests/optional/packaging runs the chores":
        r"\b(systemctl|journalctl|apt-get|dpkg-buildpackage|usermod|userdel|meson install)\b"
        r"|sudo (rm|install|sankictl restore) ",
    "needs strfry; see tests/optional/strfry": r"^strfry |/etc/strfry|sankictl nip11",
    "builds or installs": r"\b(meson setup|scripts/build|scripts/install-wasm-runtime)\b",
    "is a benchmark or a test suite": r"\b(bench/|scripts/test|tests/)",
}
RUN_BY_OTHER_TESTS = r"scripts/demo|PKG_CONFIG_PATH|cc example\.c"  # test_demo, test_libsanki
# Output and formats; and C, which test_libsanki runs.
OTHER_LANGUAGES = {"", "text", "json", "pgn", "c"}
OPTIONAL_SUITES = {"js": "clients", "python": "clients", "strfry": "strfry", "caddy": "strfry"}
NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
RULES = rule_system()


def commands(page):
    """Each command, with the output that the page shows, or None."""
    for language, text in blocks(page):
        text = text.replace("\\\n", "")
        if language == "sh":
            yield from ((line, None) for line in text.splitlines() if line)
        elif language == "console":
            yield from re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.M)


def obstacle(command):
    return next((why for why, pattern in NOT_RUN.items() if re.search(pattern, command)), None)


def runnable(page):
    return [(command, shown) for command, shown in commands(page)
            if not obstacle(command) and not re.search(RUN_BY_OTHER_TESTS, command)]


class Stage:
    """A club that also follows a relay, with one game judged, and the files that pages name."""

    def __init__(self, sankid, relay, folder):
        self.folder, self.relay = folder, relay
        game = mated(relay.url)
        relay.add(RULES, *game.events)
        self.daemon = daemon = sankid({"club": {"enabled": True}, **following(
            relay.url, past_tolerance=1, trusted_since=LONG_AGO - 1, keeps_evidence=True)})
        (folder / "events.jsonl").write_text(dump_of(game.events))
        (folder / "rule-system.json").write_text(dump_of([RULES]))
        output(daemon, "rules", "add", folder / "rule-system.json")
        daemon.wait_for_reason(game.conclusion, "canonical")
        for name, target in {"kernel": ROOT / "kernel", "build": BUILD}.items():
            (folder / name).symlink_to(target)
        (folder / "bin").mkdir()
        for tool in TOOLS:
            (folder / "bin" / tool).symlink_to(shutil.which(tool))
        self.environment = {
            **os.environ, "PATH": f"{BUILD / 'cli'}:{SANKID.parent}:{folder / 'bin'}",
            "SANKID_SOCKET": str(daemon.socket), "XDG_STATE_HOME": str(daemon.directory),
            "no_proxy": "*"}
        self.ours = {
            r"(rules add wss:\S+)$": rf"\1 {RULES['id']}",  # only Sashité can sign the default
            "sudo ": "", r"wss://relay\.example\.org|ws://127\.0\.0\.1:7777": relay.url,
            r"https://sanki\.example\.org|http://127\.0\.0\.1:7447": daemon.http,
            "/var/lib/sankid": daemon.state, "/var/backups": folder, r"\bID\b": game.id,
            "3fa85f64": game.id[:8], r"\bNPUB\b|npub1…": game.players["first"].pubkey}

    def run(self, command, shown):
        for theirs, ours in self.ours.items():
            command = re.sub(theirs, str(ours), command)
        assert set(re.findall(r"\w+://[\w.:]+", command)) <= {self.relay.url, self.daemon.http}
        assert not re.search(r"\s/(etc|usr|var)/", command)
        line, _, remark = command.partition(" # ")
        shell = [shutil.which("bash"), "-o", "pipefail", "-c"]
        options = dict(cwd=self.folder, env=self.environment, text=True, stdin=subprocess.DEVNULL,
                       stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        if "foreground" in remark:
            with subprocess.Popen([*shell, f"exec {line} --listen 127.0.0.1:0"], **options) as run:
                assert any("ready:" in said for said in run.stdout), command
                run.terminate()
            return
        done = subprocess.run([*shell, line.replace("curl ", "curl --fail ")], timeout=PATIENCE,
                              **options)
        if shown is None:
            assert done.returncode == 0, f"{command}\n{done.stdout}"
        else:
            pattern = ".*".join(map(re.escape, shown.split("…")))
            assert re.fullmatch(pattern, done.stdout, re.S), f"{command}\n{done.stdout}"


def misspell_a_key(stage):
    _, settings = blocks("configuration.md")[0]
    (stage.folder / "sankid.conf").write_text(settings.replace("publish_results", "publish_result"))


def play_under_another_name(stage):
    games = [Game("wss://sanki.example.org", at=LONG_AGO) for _ in range(9)]
    assert stage.daemon.ctl("import", "-", input=dump_of(events_of(*games))).returncode == 0


def play_under_a_module(stage):
    (stage.folder / "rules").mkdir()
    event, rules = rule_system_of(build(stage.folder / "rules/club.wasm"))
    game = Game(stage.relay.url, at=LONG_AGO, rules=rules)
    game.conclude("agreement")
    (stage.folder / "games.jsonl").write_text(dump_of([event, *game.events]))


PREPARATIONS = {"configuration.md": misspell_a_key, "operating.md": play_under_another_name,
                "modules.md": play_under_a_module}


@pytest.mark.parametrize("page", [
    pytest.param(page, marks=[needs_runner] if page == "modules.md" else [])
    for page in PAGES if runnable(page)])
def test_the_commands_of(page, sankid, tmp_path):
    with ScriptedRelay() as relay:
        stage = Stage(sankid, relay, tmp_path)
        if page in PREPARATIONS:
            PREPARATIONS[page](stage)
        for command, shown in runnable(page):
            stage.run(command, shown)


def test_nothing_that_a_person_reads_has_a_unix_time(sankid, tmp_path):
    with ScriptedRelay() as relay:
        daemon = Stage(sankid, relay, tmp_path).daemon
        said = []
        for at, reason in ((stamp() + 600, "incomplete"), (LONG_AGO, "loose_relay")):
            game = mated(relay.url, at=at)
            relay.add(*game.events)
            daemon.wait_for_reason(game.conclusion, reason)
            said.append(output(daemon, "explain", game.id))
        said.append(output(daemon, "distrust", "main", "--from", "2h", "--until", "1h", "--yes"))
        said += [daemon.ctl(verb).stdout
                 for verb in ("status", "relays", "doctor", "sessions", "conclusions", "games")]
        assert all(said)
        assert re.findall(r".*\b(?:17|18|19)\d{8}\b.*", "".join(said) + daemon.log()) == []


def examples(language):
    return [pytest.param(text, id=page) for page in PAGES for each, text in blocks(page)
            if each == language and not text.startswith("[Service]")]


@pytest.mark.parametrize("settings", examples("ini"))
def test_the_settings_in(settings, tmp_path):
    file = tmp_path / "sankid.conf"
    file.write_text(re.sub(r"(\w+)\.example\.org", r"127.0.0.1/\1", settings))
    subprocess.run([SANKID, "--config", file, "--state-dir", "/nonexistent", "--check-config"],
                   check=True, timeout=PATIENCE)


@pytest.mark.skipif(not NGINX, reason="the manual's nginx settings need nginx")
@pytest.mark.parametrize("settings", examples("nginx"))
def test_nginx_takes_the_settings_in(settings, tmp_path):
    subprocess.run("openssl req -x509 -newkey ed25519 -nodes -subj /CN=club -keyout privkey.pem"
                   " -out fullchain.pem".split(), cwd=tmp_path, check=True, capture_output=True)
    if "server {" not in settings:
        settings = f"server {{ listen 443; {settings} }}"
    settings = settings.replace("/etc/ssl/sanki", str(tmp_path))
    settings = settings.replace("listen 443", f"listen 127.0.0.1:{free_port()}")
    temporary = "".join(f"{use}_temp_path .;"
                        for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (tmp_path / "nginx.conf").write_text(
        f"pid pid; events {{}} http {{ access_log off; {temporary} {settings} }}")
    subprocess.run([NGINX, "-t", "-e", "stderr", "-p", tmp_path, "-c", "nginx.conf"], check=True)


def left_out(page):
    """Why, and what."""
    found = {}
    for command, _ in commands(page):
        if why := obstacle(command):
            found.setdefault(why, []).append(command.partition(" # ")[0].strip())
    for language, text in blocks(page):
        if text.startswith("[Service]"):
            found.setdefault("needs systemd", []).append("a unit's settings")
        elif suite := OPTIONAL_SUITES.get(language):
            found.setdefault(f"see tests/optional/{suite}", []).append(f"a block of {language}")
    return found


@pytest.mark.parametrize("page", PAGES)
def test_each_example_is_run_or_named(page):
    known = {"sh", "console", "ini", "nginx", "systemd", *OTHER_LANGUAGES, *OPTIONAL_SUITES}
    assert {language for language, _ in blocks(page)} <= known
    if found := left_out(page):
        pytest.skip(f"not run from {page}: " + "; ".join(
            f"{', '.join(dict.fromkeys(what))} ({why})" for why, what in found.items()))
