"""The steps of docs/strfry.md, with the page's own blocks."""
import contextlib
import os
import re
import shutil

import pytest

from client import Client
from daemon import Daemon
from followed import state_of
from programs import ROOT, wait_for
from signing import Key
from strfry import Strfry, running
from strfry_plugin import PLUGIN, RELAY


def block(language, replacements):
    """The page's block in that language, with our paths and ports in place of its own."""
    page = (ROOT / "docs/strfry.md").read_text()
    [text] = re.findall(f"```{language}\n(.*?)```", page, re.DOTALL)
    for theirs, ours in replacements.items():
        assert theirs in text
        text = text.replace(theirs, str(ours))
    return text


def plugin_line(daemon, plugin=PLUGIN):
    command = f"{plugin} --socket {daemon.state}/plugin.sock"
    return block("strfry", {"/usr/bin/sankid-strfry": command})


def install(daemon):
    """Starts it as the package does, with the settings that it ships."""
    shutil.copy(ROOT / "config/sankid.conf", daemon.config_file)
    daemon.start()


def tell(daemon, strfry, public_url=RELAY):
    """Step 3."""
    with daemon.config_file.open("a") as settings:
        settings.write(block("ini", {"ws://127.0.0.1:7777": strfry.url, RELAY: public_url}))
    done = daemon.ctl("reload")
    assert done.returncode == 0, done.stderr


def post_until_seen(daemon, client):
    client.publish(Key().sign(1))
    wait_for(lambda: (state := state_of(daemon))["plugin"] and state["state"] == "live")


@contextlib.contextmanager
def set_up(public_url, show_log=True):
    """Steps 2 and 3, on a fresh install."""
    with Strfry() as strfry, contextlib.ExitStack() as stack:
        stack.callback((daemon := Daemon()).close, show_log)
        install(daemon)
        strfry.start(plugin_line(daemon))
        tell(daemon, strfry, public_url)
        with Client(strfry.url) as client:
            post_until_seen(daemon, client)
            yield strfry, daemon, client
        assert "Plugin error" not in strfry.log.read_text()


def nginx(directory, port, replacements):
    temporary = "".join(f"{name}_temp_path {directory};\n"
                        for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (directory / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {directory}/pid; events {{}}\n"
        f"http {{ access_log off; {temporary}"
        f"server {{ listen 127.0.0.1:{port};\n{block('nginx', replacements)} }} }}")
    return ["nginx", "-e", "stderr", "-c", directory / "nginx.conf"]


def caddy(directory, port, replacements):
    site_block = block("caddy", {**replacements, "relay.example.org": f"http://127.0.0.1:{port}"})
    (directory / "Caddyfile").write_text(
        "{\nadmin off\nauto_https off\ndefault_bind 127.0.0.1\n}\n" + site_block)
    return ["caddy", "run", "--adapter", "caddyfile", "--config", directory / "Caddyfile"]


@contextlib.contextmanager
def in_front_of(site, proxy, tmp_path, port):
    """Step 4."""
    strfry, daemon, _ = site
    if not shutil.which(proxy.__name__):
        pytest.skip(f"{proxy.__name__} is not installed")
    (tmp_path / "nip11.json").write_text(daemon.ctl("nip11", check=True).stdout)
    command = proxy(tmp_path, port, {"/etc/strfry/www": tmp_path, "7777": strfry.port})
    with running(command, port, env={"PATH": os.environ["PATH"], "HOME": tmp_path}):
        yield
