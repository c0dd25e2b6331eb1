"""What release 0.1.0 published stands, even where today's rules would have withheld it."""
import gzip
import json

import pytest

from daemon import following
from followed import ago, mate, wait_until_live
from operating import lines
from programs import ROOT, dump_of
from scripted_relay import STOCK, WINDOW, ScriptedRelay
from signing import Key
from verdicts import judged, published, rechecked

SAMPLE = ROOT / "tests/databases/disputed-1"
FOR_GOOD = {"outbox": {"age": "36500d"}, "retention": {"stray_age": "36500d"}}


def verdicts(judgements):
    return {line["conclusion"]: (line["reason"], line.get("expected")) for line in judgements}


@pytest.mark.parametrize("role", ["follower", "follower of loose relays", "club"])
def test_every_result_and_notice_of_version_1_stands(sankid, role):
    contents = json.loads((SAMPLE / "contents.json").read_text())
    before = verdicts(contents["judgements"])
    assert {reason for reason, _ in before.values()} == {
        "canonical", "redundant", "wrong_verdict", "before_start", "malformed", "not_a_player"}
    nip11 = STOCK if "loose" in role else {**WINDOW, "supported_nips": [1, 11]}
    with ScriptedRelay(nip11=nip11) as keeping, ScriptedRelay(nip11=WINDOW) as deleting:
        config = {"feed": {"public_url": "wss://club.example.org"}} if role == "club" else {
            **following(keeping.url, public_url="wss://relay.example.org",
                        timestamper=Key("timestamper").pubkey),
            **following(deleting.url, "deleting", public_url="wss://deleting.example.org")}
        daemon = sankid({**config, **FOR_GOOD}, start=False)
        daemon.state.mkdir()
        (daemon.state / "key").touch(0o600)
        (daemon.state / "key").write_text(Key("validator").secret.hex())
        daemon.database.write_bytes(gzip.decompress((SAMPLE / "sankid.db.gz").read_bytes()))
        wait_until_live(daemon.start())

        def intrude():
            daemon.ctl("import", "-", input=dump_of(
                Key().sign(3425, [["e", line["session"], "", "game_session"]], "timeout")
                for line in contents["judgements"]))
        for disturb in (daemon.status, lambda: rechecked(daemon), intrude, daemon.restart,
                        lambda: rechecked(daemon)):
            disturb()
            assert published(daemon) == contents["published"]
            assert before.items() <= verdicts(lines(daemon, "conclusions", "--all")).items()
        assert keeping.writes == deleting.writes == []

        # New games are judged, on the trust that version 1 had recorded.
        game = mate(config.get("feed", {}).get("public_url", "wss://deleting.example.org"), ago(-1))
        if role == "club":
            daemon.publish(*game.events)
        else:
            wait_until_live(daemon, 1)
            deleting.add(*game.events)
        assert judged(daemon, game.claim)["reason"] == "canonical"
