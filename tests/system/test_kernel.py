"""`sankictl kernel` and `sankictl perft` under the built-in rules."""
import hashlib
import json

import pytest

from kernel_abi import (SEATS, SESSION, alternating, answer_lines, attestation, compact, events,
                        padded, verdict)
from programs import ROOT, sankictl

CHESS = "-rnbqk^bn-r/+p+p+p+p+p+p+p+p/8/8/8/8/+P+P+P+P+P+P+P+P/-RNBQK^BN-R / W/w"
FOOLS_MATE = alternating("f2f3 e7e5 g2g4 d8h4")
ELAPSED = b'{"op":"elapsed","anchor":5,"timing":9}'


def conclusion(name, seat, claim, at, **changes):
    return {"id": padded(name), "signer": SEATS[seat], "session": SESSION, "created_at": at,
            **claim, **changes}


def test_describe_gives_nine_pairings_and_ggn_has_the_manifests_digests(ask):
    described = ask("describe")
    assert (described["max_step"], len(described["positions"])) == (300, 9)
    assert described["positions"]["chess/chess"] == CHESS
    manifest = json.loads((ROOT / "kernel/reference/manifest.json").read_text())
    for name, variant in manifest["variants"].items():
        line, = answer_lines(compact({"op": "ggn", "variant": name}).encode())
        document = line[len('{"ggn":'):line.rindex(b',"variant"')]
        assert hashlib.sha256(document).hexdigest() == variant.pop("ggn")
        assert described["parameters"]["variants"][name] == variant


def test_position_operations(ask):
    moves = ask("legal_moves", position="7k^/8/8/8/8/8/8/K^7 FR/ J/j")["moves"]
    assert moves == sorted(moves) and len(moves) == 3 + 55 + 62
    assert ask("apply", position="7k^/8/6K^1/8/8/8/8/R7 / W/w", move='["a1","a8",null]') == {
        "irreversible": False, "position": "R6-k^/8/6K^1/8/8/8/8/8 / w/W", "status": "checkmate"}
    assert ask("classify", position=CHESS) == {"status": "ongoing"}


@pytest.mark.parametrize("attested", [False, True])
def test_natural_state_and_verdict(ask, attested):
    given = events(CHESS, FOOLS_MATE[::-1], attested=attested)
    assert ask("natural_state", cutoff=3, **given) == {
        "chain": [{"at": at, "id": each["id"]} for at, each in enumerate(FOOLS_MATE)],
        "end": {"terminal": {"at": 3, "verdict": verdict("checkmate", 0)}}}
    ongoing = ask("natural_state", cutoff=2, **given)["end"]["ongoing"]
    assert (ongoing["anchor"], ongoing["half_move"]) == (2, 4)
    assert ongoing["clocks"]["first"] == {"period": 0, "plies_in_period": 2, "remaining": 3599}
    assert ask("verdict_at", cutoff=2, invoker="second", **given) == {
        "verdict": verdict("resignation", 100)}


def test_only_the_timestampers_earliest_attestation_counts(ask):
    given = events(CHESS, FOOLS_MATE[:2], attested=True)
    first = FOOLS_MATE[0]
    given["attestations"] = [attestation(first, 9), attestation(first, 5), attestation(first, 8),
                             attestation(first, 1, signer=SEATS["first"])]
    assert ask("natural_state", cutoff=99, **given)["chain"] == [{"at": 5, "id": first["id"]}]


@pytest.mark.parametrize("change", [{"session": "e" * 64}, {"signer": "e" * 64}, {"step": 301}])
def test_a_ply_that_is_not_of_the_session_is_ignored(ask, change):
    given = events(CHESS, [{**FOOLS_MATE[0], **change}])
    assert ask("natural_state", cutoff=99, **given)["chain"] == []


def test_check_and_select_conclusion(ask):
    given = events(CHESS, FOOLS_MATE)
    mate, false = verdict("checkmate", 0), verdict("illegalmove", 70)
    claims = [conclusion("b", "second", mate, 5), conclusion("a", "first", mate, 5),
              conclusion("0", "first", false, 4), conclusion("1", "first", mate, 6)]
    assert ask("check", conclusion=claims[0], **given) == {"conforming": mate}
    assert ask("check", conclusion=claims[2], **given) == {
        "wrong": {"claimed": false, "expected": mate}}
    assert ask("select_conclusion", conclusions=claims, **given) == {
        "canonical": {"cutoff": 5, "id": padded("a"), "verdict": mate}}
    assert ask("select_conclusion", conclusions=claims[2:3], **given) == {"canonical": None}


@pytest.mark.parametrize("changes, attested, reason", [
    ({"session": "e" * 64, "signer": "e" * 64}, True, "other_session"),
    ({"signer": "e" * 64}, True, "not_a_player"),
    ({}, True, "pending"),
    ({}, False, "before_start")])
def test_no_verdict_is_the_first_reason_that_holds(ask, changes, attested, reason):
    claim = conclusion("a", "first", verdict("resignation", 0), 5, **changes)
    assert ask("check", conclusion=claim, **events(CHESS, [], 6, attested=attested)) == {
        "no_verdict": reason}


def test_selection_and_clock_operations(ask):
    candidates = [{"id": name, "created_at": at, "legal": legal} for name, at, legal in
                  [("old", 1, True), ("bad", 2, False), ("late", 6, True), ("live", 5, True)]]
    assert ask("select", boundary=5, cap=2, candidates=candidates)["selected"] == "old"
    assert ask("select", boundary=5, cap=1, candidates=candidates)["selected"] == "live"
    assert ask("select", boundary=5, cap=1, candidates=candidates[:2]) == {
        "result": "unfilled", "selected": None}
    assert ask("elapsed", anchor=9, timing=5) == {"elapsed": 0}
    assert ask("charges", start=10, timings=[12, 30, 16]) == {
        "anchor": 30, "first": [2, 0], "on_move": "second", "second": [18]}
    given = {"time_control": [[60, 2, None]],
             "clock": {"period": 0, "plies_in_period": 3, "remaining": 9}}
    assert ask("clock", elapsed=10, **given) == {"kind": "flagged"}
    assert ask("clock", elapsed=9, **given) == {
        "kind": "continued", "clock": {"period": 0, "plies_in_period": 4, "remaining": 2}}


def state_request(position=CHESS, cutoff=1, **changes):
    given = events(position, [])
    given["session"].update(changes)
    return compact({"op": "natural_state", "cutoff": cutoff, **given}).encode()


ERRORS = {
    "malformed": [
        b"", b"[]", b"{}", b'{"op":1}', b"\xef\xbb\xbf" + ELAPSED, ELAPSED + b"x",
        b'{"op":"describe","op":"describe"}', b'{"op":"describe","cutoff":1}',
        b'{"op":"ggn","variant":"\\ud800"}', b'{"op":"ggn","variant":"\xff"}',
        b'{"op":"elapsed","anchor":5}', b'{"op":"new","a":{"b":1,"b":1}}',
        b'{"op":"new","a":[[[[[[[[1]]]]]]]]}', b'{"op":"new","a":1.5}',
        compact({"op": "charges", "start": 0, "timings": [1] * 601}).encode(),
        *(ELAPSED.replace(b"9", bad) for bad in (b"-0", b"-1", b"1e1", b"1.0", b"1099511627776")),
        state_request(second=SEATS["first"]), state_request(id="C" * 64), state_request(cutoff=-1),
        *(state_request(time_control=bad) for bad in (
            [], [[0, 5, None]], [[5, None, 2]], [[5, 0, 0]], [[5]], [[5, 1, 1, 1]]))],
    "unsupported_op": [b'{"op":"new"}', b'{"a":[[[[[[[-1]]]]]]],"op":"new"}'],
    "unknown_variant": [b'{"op":"ggn","variant":"go"}'],
    "invalid_position": [b'{"op":"classify","position":"8/8 / W/w"}',
                         state_request(CHESS.replace("W/w", "w/W")), state_request("", cutoff=-1)],
    "illegal": [compact({"op": "apply", "position": CHESS, "move": move}).encode()
                for move in ('["e2","e5",null]', "e4")],
}


@pytest.mark.parametrize("code", ERRORS)
def test_errors(code):
    answers = map(json.loads, answer_lines(b"\n".join(ERRORS[code])))
    codes = [answer["error"]["code"] for answer in answers]
    assert list(zip(ERRORS[code], codes, strict=True)) == [(line, code) for line in ERRORS[code]]


def test_an_oversized_line_is_refused_and_the_next_is_answered():
    limit = 32 << 20
    lines = [ELAPSED.ljust(limit), ELAPSED.ljust(limit + 1), ELAPSED.ljust(limit + 999_999),
             ELAPSED + b"\r", ELAPSED]
    answers = map(json.loads, answer_lines(b"\n".join(lines)))
    assert [answer.get("elapsed") or answer["error"]["code"] for answer in answers] == [
        4, "oversized", "oversized", 4, 4]


def test_perft_takes_a_feen_that_starts_with_a_dash():
    assert sankictl("perft", CHESS, 3).stdout == "8902\n"
    assert sankictl("perft", "--", CHESS, 0).stdout == "1\n"
    assert json.loads(sankictl("--json", "perft", CHESS, 2).stdout) == {"depth": 2, "leaves": 400}


@pytest.mark.parametrize("words, status, cause", [
    ([CHESS], 2, "usage"), ([*CHESS.split(), "1"], 2, "'FEEN'"), ([CHESS, "33"], 2, "depth"),
    ([CHESS, "two"], 2, "depth"), ([CHESS.replace("W/w", "X/w"), "1"], 1, "styles"),
    ([CHESS, "1", "--rules", "/nowhere/rules.json"], 1, "No such file")])
def test_perft_names_what_is_wrong(words, status, cause):
    done = sankictl("perft", *words)
    assert (done.returncode, done.stdout) == (status, "") and cause in done.stderr
