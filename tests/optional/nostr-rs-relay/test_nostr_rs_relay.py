"""sankid against a real nostr-rs-relay on loopback."""
import contextlib
import os

from strfry import running

from client import Client
from conftest import sankid  # noqa: F401
from daemon import NOTICE, free_port
from followed import ago, follow, lie, mate, state_of
from programs import wait_for

VOUCHED = {"past_tolerance": 5, "trusted_since": "2020-01-01", "keeps_evidence": True}


@contextlib.contextmanager
def relay_in(directory, port, limit_scrapers):
    """Yields a client of it, whose `url` is the relay's."""
    (directory / "config.toml").write_text(
        f'[network]\naddress = "127.0.0.1"\nport = {port}\n'
        f"[limits]\nlimit_scrapers = {str(limit_scrapers).lower()}\n")
    url = f"ws://127.0.0.1:{port}"
    with running([os.environ["NOSTR_RS_RELAY"], "--config", "config.toml", "--db", "."], port,
                 cwd=directory), Client(url) as client:
        client.url = url
        yield client


def test_old_and_live_games_are_judged(sankid, tmp_path):  # noqa: F811
    with relay_in(tmp_path, free_port(), limit_scrapers=False) as relay:
        false = lie(relay.url)
        relay.publish(*false.events, *mate(relay.url).events)
        daemon = follow(sankid, relay, **VOUCHED)
        relay.publish(*mate(relay.url, at=ago(0)).events)
        daemon.wait_for_counts(valid=2, invalid=1)
        wait_for(lambda: relay.query({"kinds": [NOTICE], "#e": [false.claim["id"]]}))
        assert state_of(daemon)["last_error"] is None


def test_limit_scrapers_is_named_and_lifting_it_brings_the_games(sankid, tmp_path):  # noqa: F811
    port = free_port()
    with relay_in(tmp_path, port, limit_scrapers=True) as relay:
        relay.publish(*(game := mate(relay.url)).events)
        daemon = follow(sankid, relay, **VOUCHED)
        said = daemon.ctl("relays").stdout
        assert "no Sanki event for" in said and "limit_scrapers" in said
    with relay_in(tmp_path, port, limit_scrapers=False):
        daemon.wait_for_reason(game.claim, "canonical")
