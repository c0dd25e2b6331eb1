"""sankictl verify: its answers, and dumps as people save them."""
import gzip
import json
import random

import pytest

from programs import dump_of, json_lines, sankictl, shared_lines
from redraft import KEYS, RELAY, T0
from sanki import FOOLS_MATE, Game


def summary(judgements):
    return {line["conclusion"]: (line["session"], line["state"], line["reason"],
                                 line.get("expected")) for line in judgements}


def verify(text, *options):
    done = sankictl("--json", "verify", *options, "-", input=text)
    done.reasons = {line["conclusion"]: line["reason"] for line in json_lines(done.stdout)}
    return done


@pytest.fixture
def game():
    """Lines 1 and 2 found it, 3 to 6 are the Plies, and 7 is the true claim."""
    game = Game(RELAY, at=T0, players=(KEYS["first"], KEYS["second"]))
    game.play(FOOLS_MATE)
    game.claim = game.conclude("checkmate", winner="second")["id"]
    return game


@pytest.mark.parametrize("name", ["bots", "games"])
def test_gives_the_reference_judgements(name):
    events = shared_lines(f"cases/{name}.jsonl.gz")
    random.Random(1).shuffle(events)
    done = verify(dump_of(events), "--ignore-damage")
    assert done.stderr.count("damaged") == (name == "games")  # it has one wrong signature
    assert summary(json_lines(done.stdout)) == summary(
        shared_lines(f"cases/{name}.judgements.jsonl"))


def test_reports_a_false_claim_to_programs_and_people(game):
    assert verify(dump_of(game.events)).returncode == 0
    false = game.conclude("checkmate", winner="first", at=T0 + 2)
    done = verify(dump_of(game.events))
    assert done.returncode == 4
    assert json_lines(done.stdout)[0] == {
        "conclusion": false["id"], "session": game.id, "signer": false["pubkey"],
        "state": "invalid", "reason": "wrong_verdict", "at_fault": True, "cutoff": T0 + 2,
        "message": "claims checkmate 100-0, but at the cutoff the rules give resignation 0-100",
        "claimed": {"status": "checkmate", "result": {"first": 100, "second": 0}},
        "expected": {"status": "resignation", "result": {"first": 0, "second": 100}}}
    lines = sankictl("verify", "-", input=dump_of(game.events)).stdout.splitlines()
    assert lines[0].startswith(f"{false['id']} invalid (wrong_verdict): claims")
    assert "8 events read" in lines[2] and "1 valid, 1 invalid" in lines[2]


SPELLINGS = {
    "indented": lambda events: "\n".join(json.dumps(event, indent=2) for event in events),
    "array": json.dumps,
    "indented array": lambda events: json.dumps(events, indent="\t"),
    "array of messages": lambda events: json.dumps([["EVENT", "s", event] for event in events]),
    "messages": lambda events: dump_of([["NOTICE", "hello"], *(
        ["EVENT", "s", event] for event in events), ["EOSE", "s"]]),
    "client messages": lambda events: dump_of(["EVENT", event] for event in events),
    "windows": lambda events: "\ufeff" + dump_of(events).replace("\n", "\r\n\r\n"),
    "joined files": lambda events: "".join("\ufeff" + json.dumps([event]) for event in events),
    "no last newline": lambda events: dump_of(events).strip(),
    "duplicates": lambda events: dump_of(events * 300),
    "reversed": lambda events: dump_of(reversed(events)),
    "upper case": lambda events: dump_of(
        {**event, **{name: event[name].upper() for name in ("id", "pubkey", "sig")}}
        for event in events),
    "long lines": lambda events: dump_of({"note": "x" * 900000, **event} for event in events),
    "long lists": lambda events: "\n".join(
        json.dumps({"note": [1] * 200000, **event}, indent=1) for event in events),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_reads_a_dump_however_it_was_saved(game, spelling):
    done = verify(SPELLINGS[spelling](game.events))
    assert (done.returncode, done.stderr, done.reasons) == (0, "", {game.claim: "canonical"})


def test_joins_several_files(game, tmp_path):
    for index, event in enumerate(game.events):
        (tmp_path / str(index)).write_text(json.dumps(event))
    assert "1 valid" in sankictl("verify", *tmp_path.iterdir()).stdout


@pytest.mark.parametrize("copies", [1, 2000])
def test_a_forgery_is_reported_and_hides_nothing(game, copies):
    mate = game.events[5]
    quiet = game.ply("a7a6", slot=3, at=T0 + 3)
    forged = [{**mate, "sig": quiet["sig"]}, {**mate, "content": quiet["content"]},
              {**KEYS["stranger"].sign(3423, quiet["tags"]), "sig": mate["sig"]},
              {**mate, "content": mate["content"] + "\0junk"},
              {**mate, "tags": [[]]}, {"hello": "world"}, 42]
    done = verify(dump_of(forged * copies + game.events[:-1] + forged))
    assert (done.returncode, done.reasons) == (0, {game.claim: "canonical"})
    assert done.stderr.count(": refused: ") == len(forged) * (copies + 1)
    assert "standard input:1: refused: the signature" in done.stderr
    assert "standard input:2: refused: the id" in done.stderr


DAMAGE = {
    "cut": lambda line: line[:200],
    "cut at a value": lambda line: line[:line.index('"content":') + 10],
    "headless": lambda line: line[line.index("game_session"):],
    "logged": lambda line: "12:00:01 " + line,
    "wrapped": lambda line: json.dumps({"event": json.loads(line)}),
    "quoted": json.dumps,
    "deep": lambda line: line[:-1] + ',"x":' + "[" * 5000 + "]" * 5000 + "}",
    "huge": lambda line: line[:-1] + ',"x":"' + "x" * (33 << 20) + '"}',
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_line_might_be_the_mate(game, damage):
    lines = dump_of(game.events).split("\n")
    lines[5] = DAMAGE[damage](lines[5])
    done = verify("\n".join(lines))
    assert (done.returncode, done.reasons) == (1, {game.claim: "incomplete"})
    assert done.stderr.count(": damaged: ") == 1 and "input:6: damaged: " in done.stderr
    assert "waits for the damaged input" in done.stdout
    assert verify("\n".join(lines), "--ignore-damage").reasons == {game.claim: "wrong_verdict"}


def test_damage_in_an_indented_array_costs_one_event(game):
    text = json.dumps(game.events, indent=2).replace('"[\\"d8', '[\\"d8')
    line = text[:text.index('[\\"d8')].count("\n") + 1
    done = verify(text)
    assert done.reasons == {game.claim: "incomplete"}
    assert done.stderr.count("input:") == 1 and f"input:{line}: damaged" in done.stderr


def test_an_array_cut_between_events_is_damaged(game):
    game.events.append(game.events.pop(5))
    done = verify(json.dumps(game.events[:-1])[:-1] + ",")
    assert (done.returncode, done.reasons) == (1, {game.claim: "incomplete"})


@pytest.mark.parametrize("encode, cause", [
    (lambda text: gzip.compress(text.encode()), "compressed"),
    (lambda text: text.encode("utf-16"), "UTF-16"),
    (lambda text: text.encode("utf-16-be"), "UTF-16"),
    (lambda text: b'{"hello": "world"}', "holds no event")])
def test_names_the_cause_of_an_unreadable_file(game, tmp_path, encode, cause):
    (tmp_path / "dump").write_bytes(encode(dump_of(game.events)))
    done = sankictl("--json", "verify", tmp_path / "dump")
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr


def test_usage_and_missing_files(tmp_path):
    assert sankictl("verify").returncode == 2
    assert sankictl("verify", "--fast", "-").returncode == 2
    empty = verify("")
    assert empty.returncode == 0 and "holds no event" in empty.stderr
    for path in (tmp_path, tmp_path / "absent"):
        done = sankictl("verify", path)
        assert done.returncode == 1 and str(path) in done.stderr
