"""docs/strfry.md, block by block, against the real programs."""
import configparser
import contextlib
import http.client
import json
import os
import re
import shutil
import signal
import subprocess
import time

import pytest

from client import Client
from daemon import NOTICE, Daemon, free_port
from programs import BUILD, ROOT, json_lines, wait_for
from sanki import FOOLS_MATE, Game
from scripted_relay import ScriptedRelay
from signing import Key, is_genuine, tag_values
from strfry import Strfry, running
from strfry_plugin import PLUGIN, RELAY, deletion


def block(language, replacements):
    """The page's block in that language, with our paths and ports in place of its own."""
    page = (ROOT / "docs/strfry.md").read_text()
    [text] = re.findall(f"```{language}\n(.*?)```", page, re.DOTALL)
    for theirs, ours in replacements.items():
        assert theirs in text
        text = text.replace(theirs, str(ours))
    return text


@pytest.fixture
def site():
    """Steps 2 and 4: strfry with the plugin, and the daemon with its default margins."""
    with Strfry() as strfry, contextlib.closing(Daemon()) as daemon:
        strfry.start(block("strfry", {"sankid-strfry": PLUGIN, "/var/lib/sankid": daemon.state,
                                      "/var/lib/strfry": strfry.directory}))
        daemon.config_file.write_text(block("ini", {
            "ws://127.0.0.1:7777": strfry.url,
            "2027-01-01T12:00:00Z": time.strftime("%FT%TZ", time.gmtime())}))
        daemon.start()
        with Client(strfry.url) as client:
            wait_for(lambda: client.offer(request_to_delete(os.urandom(32).hex(), Key()))[0])
            yield strfry, daemon, client
        assert "Plugin error" not in strfry.log.read_text()


def request_to_delete(id_, key):
    return deletion(id_, by=key, at=None)


def holds(client, event):
    return bool(client.query({"ids": [event["id"]]}))


def opening(client):
    """A published game, its first Ply, and that Ply's author."""
    game = Game(RELAY)
    ply = game.ply("e2e4")
    client.publish(*game.events)
    return game, ply, game.players["first"]


def test_stock_strfry_loses_a_ply_to_each_trick_that_the_plugin_refuses(site):
    tricks = [lambda id_: ["e", id_], lambda id_: ["e", id_.upper()], lambda id_: ["e", id_, 7],
              lambda id_: ["e", "0x" + id_[:62]]]
    with Strfry() as stock, Client(stock.start().url) as unguarded:
        for client, kept in ((unguarded, False), (site[2], True)):
            for trick in tricks:
                _, ply, author = opening(client)
                accepted, _ = client.offer(author.sign(5, [trick(ply["id"])]))
                assert (accepted, holds(client, ply)) == (not kept, kept)
            backdated = Game(RELAY).ply("e2e4", at=int(time.time()) - 60)
            accepted, why = client.offer(backdated)
            assert accepted != kept and ("created_at" in why) == kept


def test_a_copy_that_clients_drop_cannot_take_the_place_of_a_ply(site):
    client = site[2]
    ply = Game(RELAY).ply("e2e4")
    assert not client.offer({**ply, "sig": "0x" + ply["sig"]})[0]
    assert client.offer(ply) == (True, "")
    assert client.query({"ids": [ply["id"]]}) == [ply]


def test_notes_and_open_challenges_can_still_be_deleted(site):
    client, game = site[2], Game(RELAY, matchmaker=Key())
    author = game.players["first"]
    for event in (game.open_challenges[0], author.sign(1), author.sign(2**32 + 3423)):
        client.publish(event, request_to_delete(event["id"], author))
        assert not holds(client, event)


def test_games_are_validated_and_strfry_stores_the_notice_of_a_false_claim(site, tmp_path):
    _, daemon, client = site
    expected = tmp_path / "expected"
    printed = subprocess.check_output([
        BUILD / "tools/games/sanki-games", "--games", "2", "--plies", "10", "--pace", "0",
        "--start", str(int(time.time()) + 4), "--false-claims", "50", "--judgements", expected])
    client.publish(*json_lines(printed.decode()))
    judgements = json_lines(expected.read_text())
    for judgement in judgements:
        daemon.wait_for_reason({"id": judgement["conclusion"]}, judgement["reason"])
    wait_for(lambda: len(daemon.results()) == 2)
    [notice] = wait_for(lambda: client.query({"kinds": [NOTICE]}))
    assert is_genuine(notice)
    assert tag_values(notice, "e") == [each["conclusion"] for each in judgements
                                       if each["state"] == "invalid"]


@pytest.mark.parametrize("blow", [signal.SIGSTOP, signal.SIGKILL])
def test_losing_sankid_stops_no_other_write(site, blow):
    _, daemon, client = site
    daemon.process.send_signal(blow)
    try:
        game = Game(RELAY)
        game.play(FOOLS_MATE)
        game.conclude("checkmate", winner="second")
        client.publish(*game.events, Key().sign(1))
        accepted, why = client.offer(request_to_delete("ab" * 32, Key()))
        assert not accepted and why.startswith("error:")
    finally:
        daemon.kill()
    daemon.start()
    wait_for(lambda: client.offer(request_to_delete("ab" * 32, Key()))[0])


def test_strfry_stream_brings_in_no_old_move_and_deletes_no_new_one(site):
    strfry, daemon, client = site
    daemon.stop()  # so that only the shared memory can know the Ply
    game, ply, author = opening(client)
    late, note = game.ply("e7e5", at=int(time.time()) - 60), Key().sign(1)
    with ScriptedRelay() as upstream:
        strfry.run("stream", upstream.url, "--dir", "down")
        upstream.wait_for(lambda: any(each.subscriptions for each in upstream.clients))
        upstream.add(late, request_to_delete(ply["id"], author), note)
        wait_for(lambda: holds(client, note))
    assert holds(client, ply) and not holds(client, late)
    assert "blocked: this relay keeps" in strfry.log.read_text()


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
def in_front_of(strfry, proxy, tmp_path):
    """Step 3. Yields the proxy's port."""
    if not shutil.which(proxy.__name__):
        pytest.skip(f"{proxy.__name__} is not installed")
    (tmp_path / "nip11.json").write_text(block("json", {}))
    port = free_port()
    command = proxy(tmp_path, port, {"/etc/strfry/www": tmp_path, "7777": strfry.port})
    with running(command, port, env={"PATH": os.environ["PATH"], "HOME": tmp_path}):
        yield port


@pytest.mark.parametrize("proxy", [nginx, caddy])
def test_the_proxy_advertises_the_window_and_passes_websockets(site, tmp_path, proxy):
    with in_front_of(site[0], proxy, tmp_path) as port:
        web = http.client.HTTPConnection("127.0.0.1", port)
        web.request("GET", "/", headers={"Accept": "application/nostr+json"})
        answer = web.getresponse()
        limitation = json.load(answer)["limitation"]
        assert answer.getheader("Content-Type") == "application/nostr+json"
        assert answer.getheader("Access-Control-Allow-Origin") == "*"
        settings = configparser.ConfigParser()
        settings.read_string(block("ini", {}))
        assert limitation["created_at_lower_limit"] == int(settings["relay.main"]["past_tolerance"])
        with Client(f"ws://127.0.0.1:{port}") as client:
            assert holds(client, opening(client)[1])


@pytest.mark.skipif("SANKI_BOTS" not in os.environ, reason="SANKI_BOTS is not set")
def test_a_game_between_sashites_bots_is_validated(site, tmp_path):
    strfry, daemon, client = site
    with in_front_of(strfry, nginx, tmp_path) as port:
        subprocess.run([os.environ["SANKI_BOTS"], "--socket", f"ws://127.0.0.1:{port}",
                        "--designate", RELAY, "--time-control", "0,5,1", "--stop-after", "2"],
                       check=True, timeout=300)
    [result] = wait_for(daemon.results)
    assert tag_values(result, "s") == ["timeout"]
    assert client.query({"kinds": [3423]}) and not daemon.notices()
