"""`verify` and `import` agree on what is damage, and to which session."""
import hashlib
import json

import pytest

import signing
from operating import LONG_AGO, events_of, held, ids, mated
from programs import dump_of, json_lines, sankictl, shared
from signing import Key

RELAY = "wss://relay.example.org"


def verify(text, *options):
    done = sankictl("--json", "verify", *options, "-", input=text)
    done.reasons = {line["conclusion"]: line["reason"] for line in json_lines(done.stdout)}
    return done


def dump(*parts):
    """Events, or lines as they stand."""
    return "".join(part + "\n" if isinstance(part, str) else dump_of([part]) for part in parts)


@pytest.fixture
def both(sankid):
    """both(text, whole, damaged): what each program must make of those games in that dump."""
    daemon = sankid({"feed": {"public_url": RELAY}})

    def check(text, whole=(), damaged=()):
        verified = verify(text)
        imported = daemon.ctl("--json", "import", "--relay", RELAY, "-", input=text)
        assert verified.returncode == imported.returncode == bool(damaged), verified.stderr
        for done in verified, imported:
            assert done.stderr.count(": damaged: ") == len(damaged), done.stderr
        for game in whole:
            assert verified.reasons[game.conclusion["id"]] == "canonical"
            daemon.wait_for_reason(game.conclusion, "canonical")
        for game in damaged:
            assert verified.reasons[game.conclusion["id"]] in ("incomplete", "missing_session",
                                                               "missing_founding")
            assert not ids([game.session, game.conclusion]) & held(daemon)
        assert daemon.notices() == []
    return check


def retagged(event, change):
    return {**event, "tags": [change(tag) for tag in event["tags"]]}


MANGLINGS = {
    "content respaced": lambda ply: {**ply, "content": json.dumps(json.loads(ply["content"]))},
    "content parsed": lambda ply: {**ply, "content": json.loads(ply["content"])},
    "content with U+007F": lambda ply: {**ply, "content": "\x7f"},
    "content with half a character": lambda ply: {**ply, "content": "\ud800"},
    "date as text": lambda ply: {**ply, "created_at": str(ply["created_at"])},
    "date as a float": lambda ply: {**ply, "created_at": float(ply["created_at"])},
    "date in milliseconds": lambda ply: {**ply, "created_at": ply["created_at"] * 1000},
    "kind as text": lambda ply: {**ply, "kind": "3423"},
    "kind lost": lambda ply: {**ply, "kind": None},
    "another kind": lambda ply: {**ply, "kind": 3428},
    "a founding's kind": lambda ply: {**ply, "kind": 3420},
    "member renamed": lambda ply: {name.replace("_a", "A"): value for name, value in ply.items()},
    "no id": lambda ply: {name: value for name, value in ply.items() if name != "id"},
    "no signature": lambda ply: {name: value for name, value in ply.items() if name != "sig"},
    "no tags": lambda ply: {**ply, "tags": []},
    "tags as text": lambda ply: {**ply, "tags": json.dumps(ply["tags"])},
    "numbers in tags": lambda ply: retagged(ply, lambda tag: [
        int(item) if item.isdigit() else item for item in tag]),
    "nulls in tags": lambda ply: retagged(ply, lambda tag: [item or None for item in tag]),
    "another session": lambda ply: retagged(ply, lambda tag: (
        ["e", "0" * 64, "", "game_session"] if tag[0] == "e" else tag)),
    "wrong id": lambda ply: {**ply, "id": "1" * 64},
    "short id": lambda ply: {**ply, "id": ply["id"][:8]},
    "wrong signature": lambda ply: {**ply, "sig": Key().sign(1)["sig"]},
    "wrong author": lambda ply: {**ply, "pubkey": Key().pubkey},
}


def test_a_mangled_mate_is_damage_to_its_session_alone_unless_the_dump_has_it_whole(both):
    for mangle in MANGLINGS.values():
        game, other = mated(RELAY), mated(RELAY)
        mangled = mangle(mate := game.events[5])
        rest = [event for event in events_of(game, other) if event != mate]
        both(dump(mangled, *rest), whole=[other], damaged=[game])
        assert verify(dump(mangled, *rest), "--ignore-damage").reasons[
            game.conclusion["id"]] == "wrong_verdict"
        both(dump(mangled, *rest, mate, mangled), whole=[game, other])


@pytest.mark.parametrize("mangling", ["date as text", "wrong signature", "kind lost"])
def test_so_is_any_other_event_that_a_verdict_could_turn_on(both, mangling):
    def earlier_resignation(game):
        return game.conclude("resignation", "first", by="second", at=LONG_AGO + 1)
    for options, choose in [
        ({}, lambda game: game.founding),
        ({}, lambda game: game.session),
        ({}, lambda game: game.accept(at=LONG_AGO - 1)),
        ({}, earlier_resignation),
        ({"matchmaker": Key()}, lambda game: game.open_challenges[0]),
        ({"timestamper": Key()}, lambda game: game.events[-3]),  # the mate's attestation
    ]:
        game, other = mated(RELAY, **options), mated(RELAY)
        lost = choose(game)
        both(dump(*(MANGLINGS[mangling](event) if event == lost else event
                    for event in events_of(game, other))), whole=[other], damaged=[game])


def test_what_cannot_be_placed_is_damage_to_every_session():
    game, other = mated(RELAY), mated(RELAY)
    lost = {**game.events.pop(5), "pubkey": "ab..cd", "tags": "(4 items)"}
    assert set(verify(dump(lost, *events_of(game, other))).reasons.values()) == {"incomplete"}


def test_a_dump_that_is_mangled_throughout_fails(sankid):
    text = dump(*map(MANGLINGS["date as text"], mated(RELAY).events))
    for done in verify(text), sankid().ctl("import", "-", input=text):
        assert done.returncode == 1 and ":6: damaged: created_at is not" in done.stderr


def as_a_relay_takes_it(monkeypatch, key, kind, tags, content='""', date=LONG_AGO, pubkey=None):
    """A line whose id is the hash of these spellings, and whose signature is good."""
    values = {"pubkey": f'"{pubkey or key.pubkey}"', "created_at": date, "kind": kind,
              "tags": tags, "content": content}
    digest = hashlib.sha256(f"[0,{','.join(map(str, values.values()))}]".encode()).hexdigest()
    with monkeypatch.context() as patch:
        patch.setattr(signing, "event_id", lambda _: digest)
        values |= {"id": f'"{digest}"', "sig": f'"{key.sign(0)["sig"]}"'}
    return "{" + ",".join(f'"{name}":{value}' for name, value in values.items()) + "}"


def oddities(monkeypatch, game, key):
    """What some relay stores, and rust-nostr takes for no event."""
    def line(tag="[\"x\"]", kind=3423, **members):
        return as_a_relay_takes_it(monkeypatch, key, kind,
                                   f'[["e","{game.id}","","game_session"],{tag}]', **members)
    return [line("[]"), line('["x",1.50,null,{"b":1,"a":"é"}]'), line("[" * 1100 + "]" * 1100),
            line(kind=2**32 + 3423), line(date="1.7e9"), line(content='"é\\u007f"'),
            line(content='"é\\ud800"'), line(content='"\\u2028\\u003c"'),
            line(pubkey=key.pubkey.upper()), line().replace('"id":"', '"id":"0x'),
            line().replace('"sig":"', '"sig":"0x'), line().replace("{", '{"kind":1,')]


def test_the_loser_cannot_plant_damage_through_a_relay(both, monkeypatch):
    game = mated(RELAY)
    loser = game.players["first"]
    planted = oddities(monkeypatch, game, loser) + [
        as_a_relay_takes_it(monkeypatch, loser, 3423, "[" * 30000 + "]" * 30000)]
    messages = [f'["EVENT","s",{line}]' for line in planted]
    both(dump(*planted, *game.events, *messages), whole=[game])
    assert verify(dump(*planted, *messages, *game.events)).stderr.count(
        ": refused: ") == 2 * len(planted)


def test_a_stranger_cannot_even_when_a_tool_respells_the_dump(both, monkeypatch):
    game, stranger = mated(RELAY), Key()
    respelled = [json.dumps(json.loads(line)) for line in oddities(monkeypatch, game, stranger)
                 if "[[[[" not in line]
    # Nor does it help him to say that he plays.
    pretence = stranger.sign(3422, [game.session["tags"][0], ["p", stranger.pubkey, "", "player"]])
    both(dump(*respelled, pretence, *game.events), whole=[game])


@pytest.mark.parametrize("name, reason", [
    ("whole", "canonical"), ("content-respaced", "incomplete"), ("date-as-text", "incomplete")])
def test_the_shared_cases(sankid, name, reason):
    text = shared(f"cases/damaged/{name}.jsonl").read_text()
    assert list(verify(text).reasons.values()) == [reason]
    assert sankid().ctl("import", "-", input=text).returncode == (reason != "canonical")
