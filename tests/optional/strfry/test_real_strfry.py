"""docs/strfry.md, block by block, against the real programs."""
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
from followed import state_of
from programs import BUILD, ROOT, json_lines, wait_for
from sanki import FOOLS_MATE, Game
from scripted_relay import ScriptedRelay
from setting_up import block, caddy, in_front_of, install, nginx, plugin_line, set_up, tell
from signing import Key, is_genuine, tag_values
from strfry import Strfry
from strfry_plugin import PLUGIN, RELAY, deletion

NOBODY, GROUP = 65534, 65533


@pytest.fixture
def site():
    with set_up(RELAY) as made:
        yield made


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


def mate(client):
    """Publishes a whole game, and returns its Conclusion."""
    game = Game(RELAY, at=int(time.time()) + 1)
    game.play(FOOLS_MATE)
    claim = game.conclude("checkmate", winner="second")
    client.publish(*game.events)
    return claim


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
        claim = mate(client)
        client.publish(Key().sign(1))
        accepted, why = client.offer(request_to_delete("ab" * 32, Key()))
        assert not accepted and why.startswith("error:")
    finally:
        daemon.kill()
    daemon.start()
    wait_for(lambda: client.offer(request_to_delete("ab" * 32, Key()))[0])
    daemon.wait_for_reason(claim, "canonical")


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


def test_strfry_sync_brings_a_timely_move_and_no_forged_or_old_one(site):
    strfry, daemon, client = site
    game = Game(RELAY, at=int(time.time()) + 1)
    game.play(FOOLS_MATE[:3])
    client.publish(*game.events)
    mating = game.ply(FOOLS_MATE[3])
    forged = {**game.ply("a7a6", slot=3), "sig": "1" * 128}
    old = game.ply("b7b6", slot=3, at=int(time.time()) - 60)
    with ScriptedRelay([forged, old, mating], nip77=True) as upstream:
        strfry.complete("sync", upstream.url, "--dir", "down")
    assert [holds(client, each) for each in (forged, old, mating)] == [False, False, True]
    client.publish(claim := game.conclude("checkmate", winner="second"))
    daemon.wait_for_reason(claim, "canonical")
    assert daemon.status()["healthy"]


@pytest.mark.parametrize("guarded", [True, False])
def test_moves_that_a_router_brings_count_only_with_the_plugin(site, guarded):
    strfry, daemon, client = site
    with ScriptedRelay() as upstream:
        plugin = f'pluginDown = "{PLUGIN} --socket {daemon.state}/plugin.sock"\n' * guarded
        (strfry.directory / "router.conf").write_text(
            f'streams {{\nfriends {{\ndir = "down"\n{plugin}urls = ["{upstream.url}"]\n}}\n}}\n')
        strfry.run("router", "router.conf")
        upstream.wait_for(lambda: any(each.subscriptions for each in upstream.clients))
        wait_for(lambda: time.time() > state_of(daemon)["clock_since"] + 6)
        game = Game(RELAY, at=int(time.time()) + 1)
        game.play(FOOLS_MATE[:3])
        client.publish(*game.events)
        upstream.add(mating := game.ply(FOOLS_MATE[3]))
        wait_for(lambda: holds(client, mating))
        client.publish(claim := game.conclude("checkmate", winner="second"))
        daemon.wait_for_reason(claim, "canonical" if guarded else "loose_relay")
    assert daemon.status()["healthy"] == guarded


def test_strfry_takes_up_a_new_plugin_and_refuses_all_without_one(tmp_path):
    plugin = tmp_path / "plugin"
    plugin.write_text(f"#!/bin/sh\nexec {PLUGIN} --socket {tmp_path}/plugin.sock\n")
    plugin.chmod(0o755)
    with Strfry() as strfry:
        strfry.start(block("strfry", {"/usr/bin/sankid-strfry": plugin}))
        with Client(strfry.url) as client:
            client.publish(Key().sign(1))
            os.utime(plugin, (0, 0))
            client.publish(Key().sign(1))
            assert strfry.log.read_text().count("Setting up write policy plugin") == 2
            plugin.unlink()
            assert not client.offer(Key().sign(1))[0]


@pytest.mark.parametrize("proxy", [nginx, caddy])
def test_the_proxy_advertises_the_window_and_passes_websockets(tmp_path, proxy):
    port = free_port()
    with set_up(f"ws://127.0.0.1:{port}") as site, in_front_of(site, proxy, tmp_path, port):
        web = http.client.HTTPConnection("127.0.0.1", port)
        web.request("GET", "/", headers={"Accept": "application/nostr+json"})
        answer = web.getresponse()
        document = json.load(answer)
        assert answer.getheader("Content-Type") == "application/nostr+json"
        assert answer.getheader("Access-Control-Allow-Origin") == "*"
        assert "strfry" in document["software"] and document["limitation"]["max_limit"] == 500
        assert document["limitation"]["created_at_lower_limit"] == 1
        site[1].ctl("nip11", "--check", check=True)
        site[1].ctl("doctor", check=True)
        with Client(f"ws://127.0.0.1:{port}") as client:
            assert holds(client, opening(client)[1])


@pytest.mark.skipif(os.getuid() != 0, reason="only root can run strfry as another user")
@pytest.mark.parametrize("in_group", [True, False])
def test_step_one_lets_strfrys_user_write_receipts_and_read_nothing_else(in_group, monkeypatch):
    unit = dict(re.findall(r"^(\w+)=(.*)", (ROOT / "systemd/sankid.service.in").read_text(), re.M))
    user = {"user": NOBODY, "group": NOBODY, "extra_groups": [GROUP] * in_group}
    with Strfry(**user) as strfry, contextlib.closing(
            Daemon(group=GROUP, umask=int(unit["UMask"], 8))) as daemon:
        daemon.directory.chmod(0o755)
        daemon.state.mkdir()
        daemon.state.chmod(int(unit["StateDirectoryMode"], 8))
        os.chown(daemon.state, -1, GROUP)
        for path in (strfry.directory, strfry.directory / "strfry-db"):
            os.chown(path, NOBODY, NOBODY)
        monkeypatch.setenv("STRFRY", shutil.copy(os.environ["STRFRY"], strfry.directory))
        install(daemon)
        strfry.start(plugin_line(daemon, shutil.copy(PLUGIN, strfry.directory)))
        tell(daemon, strfry)
        with Client(strfry.url) as client:
            claim = mate(client)
        if in_group:
            daemon.wait_for_reason(claim, "canonical")
        else:
            daemon.wait_for_reason(claim, "loose_relay")
            assert "plugin.receipts" in strfry.log.read_text()
        readable = {path.name for path in daemon.state.iterdir()
                    if subprocess.run(["test", "-r", path], **user).returncode == 0}
        shared = {"plugin.sock", "plugin.receipts", "plugin.memory"}
        assert readable == (shared if in_group else set())


@pytest.mark.skipif("SANKI_BOTS" not in os.environ, reason="SANKI_BOTS is not set")
def test_a_game_between_sashites_bots_is_validated(site, tmp_path):
    _, daemon, client = site
    with in_front_of(site, nginx, tmp_path, port := free_port()):
        subprocess.run([os.environ["SANKI_BOTS"], "--socket", f"ws://127.0.0.1:{port}",
                        "--designate", RELAY, "--time-control", "0,5,1", "--stop-after", "2"],
                       check=True, timeout=300)
    [result] = wait_for(daemon.results)
    assert tag_values(result, "s") == ["timeout"]
    assert client.query({"kinds": [3423]}) and not daemon.notices()
