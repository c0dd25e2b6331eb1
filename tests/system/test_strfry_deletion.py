"""Evidence cannot be deleted, and everything else can."""
import hashlib
import os
import subprocess

import pytest

from programs import PATIENCE, json_lines
from sanki import Game
from signing import Key
from strfry_plugin import (ACCEPT, NOW, PATIENT, PLUGIN, RELAY, Plugin, ScriptedDaemon, a_ply,
                           deletion, line_for, refused)


def some_ids(count):
    return [os.urandom(32).hex() for _ in range(count)]


def test_what_it_accepted_lately_needs_no_daemon():
    game = Game(RELAY, at=NOW, matchmaker=Key(), timestamper=Key())
    game.ply("e2e4")
    game.conclude("resignation", winner="first")
    events = game.events + [Game(RELAY, at=NOW).founding, Key().sign(1)]
    with Plugin() as plugin:
        for event in events:
            assert plugin.offer(event) == ACCEPT
        for event in events:
            for id_ in (event["id"], event["id"].upper()):
                answer = plugin.offer(deletion(id_))
                assert answer == ACCEPT if event["kind"] in (1, 3418) else refused(answer,
                                                                                   "blocked:")
        assert refused(plugin.offer(deletion(events[-1]["id"], game.id)), "blocked:")
        assert refused(plugin.offer(deletion(events[-1]["id"], *some_ids(1))), "error:")


def test_the_daemon_is_asked_about_every_other_id():
    ids = some_ids(2000)
    with ScriptedDaemon(evidence=ids[-1:]) as daemon, daemon.plugin() as plugin:
        assert refused(plugin.offer(deletion(*ids, tags=[["k", "1"]])), "blocked:")
        assert [each for question in daemon.questions for each in question["ids"]] == ids
        assert refused(plugin.offer(deletion(ids[-1].upper())), "blocked:")
        assert plugin.offer(deletion(*ids[:-1])) == ACCEPT


def test_addresses_are_deleted_without_the_daemon_unless_they_name_evidence():
    key = Key()
    with Plugin() as plugin:
        assert plugin.offer(deletion(tags=[["a", f"30023:{key.pubkey}:x"]], by=key)) == ACCEPT
        for tag in (["a", f"3423:{key.pubkey}:"], ["k", "3425"]):
            assert refused(plugin.offer(deletion(tags=[tag], by=key)), "blocked:")


def test_spellings_that_only_strfry_reads_delete_nothing():
    id_ = a_ply()["id"]
    with ScriptedDaemon(evidence=[id_]) as daemon, daemon.plugin() as plugin:
        for tag in (["e", "0x" + id_[:62]], ["e", id_, 7]):
            assert refused(plugin.offer(deletion(tags=[tag])), "invalid:")


def test_a_forged_note_cannot_pass_evidence_off_as_harmless():
    id_ = a_ply()["id"]
    with ScriptedDaemon(evidence=[id_]) as daemon, daemon.plugin() as plugin:
        assert plugin.offer({**Key().sign(1), "id": id_}, source="Sync") == ACCEPT
        assert refused(plugin.offer(deletion(id_)), "blocked:")


def test_a_deletion_sent_first_bars_the_event_only_if_its_author_signed_it():
    game = Game(RELAY, at=NOW)
    ply, author = game.ply("e2e4"), game.players["first"]
    forged = {**deletion(ply["id"], by=author), "sig": ply["sig"]}
    with ScriptedDaemon() as daemon:
        with daemon.plugin() as plugin:
            assert plugin.offer(deletion(ply["id"], by=game.players["second"])) == ACCEPT
            assert refused(plugin.offer(forged, source="Stream"), "invalid:")
            assert plugin.offer(ply) == ACCEPT
        with daemon.plugin() as plugin:
            assert plugin.offer(deletion(ply["id"], by=author)) == ACCEPT
            assert refused(plugin.offer(ply), "blocked:")


def test_a_memory_file_is_shared_and_survives_a_kill(tmp_path):
    game = Game(RELAY, at=NOW)
    first, second = game.play(["e2e4", "e7e5"])
    memory = ("--memory", tmp_path / "memory")
    with ScriptedDaemon() as daemon, daemon.plugin(*memory) as stream:
        assert stream.offer(deletion(second["id"], by=game.players["second"]),
                            source="Stream") == ACCEPT
        with daemon.plugin(*memory) as relay:
            assert relay.offer(first) == ACCEPT
            assert refused(relay.offer(second), "blocked:")
            relay.process.kill()
            relay.process.wait()
        assert refused(stream.offer(deletion(first["id"]), source="Stream"), "blocked:")
        with daemon.plugin(*memory) as restarted:
            assert refused(restarted.offer(deletion(first["id"])), "blocked:")


@pytest.mark.parametrize("name", ["missing/memory", "data.mdb"])
def test_an_unusable_memory_file_stops_only_deletions_and_is_left_alone(tmp_path, name):
    (tmp_path / "data.mdb").write_text("precious")
    with ScriptedDaemon() as daemon, daemon.plugin("--memory", tmp_path / name) as plugin:
        assert plugin.offer(a_ply()) == ACCEPT
        assert refused(plugin.offer(deletion(*some_ids(1))), "error:")
    assert (tmp_path / "data.mdb").read_text() == "precious"


def test_a_flood_of_deletions_is_refused_and_pushes_out_no_evidence():
    ply, key = a_ply(), Key()
    with ScriptedDaemon() as daemon, daemon.plugin() as plugin:
        assert plugin.offer(ply) == ACCEPT
        answers = (plugin.offer(deletion(*some_ids(2000), by=key)) for _ in range(300))
        assert any(refused(answer, "error:") for answer in answers)
        assert refused(plugin.offer(deletion(ply["id"])), "blocked:")
        assert plugin.offer(deletion(*some_ids(1)), at=NOW + 61) == ACCEPT


def test_a_flood_of_evidence_that_fills_the_memory_stops_deletions_for_a_minute():
    # strfry has verified what comes from clients, so these need no true signature.
    head = f'"kind":3410,"pubkey":"{"ab" * 32}","sig":"{"ab" * 64}","content":""'
    tags = f'[["e","{"ab" * 32}","","attests"]]'
    envelope = line_for("EVENT")

    def attestation(number):
        id_ = hashlib.sha256(f'[0,"{"ab" * 32}",{number},3410,{tags},""]'.encode()).hexdigest()
        return envelope.replace(
            '"EVENT"', f'{{{head},"id":"{id_}","created_at":{number},"tags":{tags}}}')

    lines = [attestation(number) for number in range(260000)]
    lines += [line_for(deletion(*some_ids(1)), at=at) for at in (NOW + 60, NOW + 61)]
    with ScriptedDaemon() as daemon:
        answers = subprocess.run([PLUGIN, "--socket", daemon.path, *PATIENT], check=True,
                                 input="\n".join(lines), text=True, timeout=PATIENCE,
                                 stdout=subprocess.PIPE).stdout
    assert answers.count('"reject"') == 1
    during, after = json_lines("\n".join(answers.splitlines()[-2:]))
    assert during["msg"].startswith("error:") and after["action"] == "accept"
