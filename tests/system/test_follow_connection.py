"""Connections that fail, stall, want a key or a certificate."""
import socket
import ssl
import subprocess

import pytest

from daemon import following, free_port
from followed import (ago, filler, follow, lie, mate, state_of, wait_until_held,
                      wait_until_live, without)
from programs import needs_localhost, wait_for
from scripted_relay import CLOCK, STOCK, ScriptedRelay
from signing import is_genuine, tag_values


def certificate(directory, name, host):
    """A server's context, and the file with its self-signed certificate."""
    key, public = directory / f"{name}.key", directory / f"{name}.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:P-256", "-nodes", "-days", "2", "-subj", f"/CN={host}",
                    "-addext", f"subjectAltName=DNS:{host}", "-keyout", key, "-out", public],
                   check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(public, key)
    return context, public


@needs_localhost
@pytest.mark.parametrize("trusted_by", ["ca_file", "the system"])
def test_wss_with_a_good_certificate(sankid, tmp_path, trusted_by):
    context, public = certificate(tmp_path, "good", "localhost")
    with ScriptedRelay(filler(700, ago(100), 50), tls=context) as relay:
        game = lie(relay.url)
        relay.add(*game.events)
        daemon = (sankid(following(relay.url, ca_file=public)) if trusted_by == "ca_file" else
                  sankid(following(relay.url), environment={"SSL_CERT_FILE": str(public)}))
        daemon.wait_for_reason(game.claim, "wrong_verdict")
        relay.wait_for(relay.written)
        wait_until_held(daemon, without(relay.events, *relay.writes))


@needs_localhost
@pytest.mark.parametrize("host, trust, why", [
    ("localhost", None, "signed"),
    ("localhost", "other", "signed"),
    ("relay.example.org", "own", "mismatch"),
])
def test_wss_with_a_bad_certificate(sankid, tmp_path, host, trust, why):
    context, public = certificate(tmp_path, "own", host)
    files = {"own": public, "other": certificate(tmp_path, "other", "elsewhere")[1]}
    with ScriptedRelay(tls=context) as relay:
        daemon = sankid(following(relay.url, **({"ca_file": files[trust]} if trust else {})))
        error = wait_for(lambda: state_of(daemon)["last_error"])
        assert "certificate was refused" in error and why in error
        assert relay.connections == relay.nip11_reads == 0


def test_the_environments_proxy_is_not_used(sankid):
    with ScriptedRelay() as relay:
        wait_until_live(sankid(following(relay.url),
                               environment={"http_proxy": f"127.0.0.1:{free_port()}"}))
        assert relay.nip11_reads == 1


def test_dead_and_stalled_relays_delay_no_other(sankid):
    with ScriptedRelay() as relay, ScriptedRelay() as mute, \
            socket.create_server(("127.0.0.1", 0)) as never_answers:
        mute.on_message = lambda *_: True
        game = lie(relay.url)
        relay.add(*game.events)
        daemon = sankid({**following(f"ws://127.0.0.1:{free_port()}", "dead"),
                         **following(f"wss://127.0.0.1:{never_answers.getsockname()[1]}", "stuck"),
                         **following(mute.url, "mute"), **following(relay.url)})
        relay.wait_for(relay.written)
        assert "cannot connect" in state_of(daemon, 0)["last_error"]
        wait_for(lambda: [each["state"] for each in daemon.status()["relays"][1:]]
                 == ["connecting", "catching_up", "live"])


def test_a_relay_that_goes_silent_is_dropped_and_caught_up_with(sankid):
    with ScriptedRelay() as relay:
        daemon = follow(sankid, relay)
        relay.clients[0].silent = True
        game = mate(relay.url, at=ago(0))
        relay.add(*game.events)
        daemon.wait_for_reason(game.claim, "canonical")
        assert "ping" in state_of(daemon)["last_error"]
        assert relay.connections == relay.nip11_reads == 2


def test_a_relay_that_answers_pings_but_pushes_nothing_is_asked_again(sankid):
    with ScriptedRelay() as relay:
        daemon = follow(sankid, relay)
        relay.pushes = False
        game = mate(relay.url, at=ago(-8))
        relay.add(*game.events)
        daemon.wait_for_reason(game.claim, "canonical")
        relay.wait_for(lambda: sum(query.get("limit") == 1 for query, *_ in relay.requests) == 2)
        assert relay.connections == 1


def test_a_closed_live_subscription_is_opened_again(sankid):
    with ScriptedRelay() as relay:
        daemon = follow(sankid, relay)
        [client] = relay.clients
        [live] = [name for name in list(client.subscriptions) if name.startswith("live")]
        del client.subscriptions[live]
        missed, later = filler(2, ago(0))
        relay.add(missed)
        client.send("CLOSED", live, "error: restarting")
        wait_until_held(daemon, [missed])
        relay.add(later)
        wait_until_held(daemon, [later])
        assert relay.connections == 1


def test_auth_required_and_then_rate_limited(sankid):
    with ScriptedRelay() as relay:
        game, refusals = lie(relay.url), []
        relay.add(*game.events)

        def guard(client, message):
            verb, subject = message[:2]
            if verb not in ("REQ", "EVENT"):
                return False
            if not client.authenticated:
                why = "ERROR: auth-required: members only"
            elif refusals.count(verb) < 3:
                refusals.append(verb)
                why = "rate-limited: slow down"
            else:
                return False
            client.send(*(["CLOSED", subject] if verb == "REQ" else ["OK", subject["id"], False]),
                        why)
            if not client.authenticated:
                client.send("AUTH", "a \"challenge\"")
            return True
        relay.on_message = guard
        daemon = follow(sankid, relay)
        [notice] = relay.wait_for(relay.written)
        proof = relay.clients[0].authenticated
        assert is_genuine(proof) and (proof["kind"], proof["pubkey"]) == (22242, notice["pubkey"])
        assert tag_values(proof, "challenge") == ['a "challenge"']
        assert tag_values(proof, "relay") == [relay.url]
        assert state_of(daemon)["reconnections"] == 0


@pytest.mark.parametrize("then, reason", [(STOCK, "loose_relay"), (503, "canonical")])
def test_nip11_is_read_again_on_reconnecting(sankid, then, reason):
    with ScriptedRelay() as relay:
        daemon = follow(sankid, relay)
        relay.nip11 = then
        daemon.stop()
        game = mate(relay.url)
        relay.add(*game.events)
        daemon.start().wait_for_reason(game.claim, reason)


def test_a_first_nip11_that_fails_is_not_taken_for_none(sankid):
    with ScriptedRelay(nip11=502) as relay:
        game = mate(relay.url, at=ago(3600))
        relay.add(*game.events)
        daemon = sankid(following(relay.url))
        relay.wait_for(lambda: relay.nip11_reads >= 2)
        relay.nip11 = CLOCK
        daemon.wait_for_reason(game.claim, "canonical")


def test_a_reload_adds_and_removes_relays_and_leaves_the_others_connected(sankid):
    with ScriptedRelay() as kept, ScriptedRelay() as old, ScriptedRelay() as new:
        daemon = sankid({**following(old.url, "old"), **following(kept.url)})
        wait_until_live(wait_until_live(daemon), 1)
        daemon.configure({**following(kept.url), **following(new.url, "new")})
        daemon.ask("reload")
        wait_until_live(wait_until_live(daemon), 1)
        old.wait_for(lambda: not old.clients)
        assert (kept.connections, old.connections, new.connections) == (1, 1, 1)
