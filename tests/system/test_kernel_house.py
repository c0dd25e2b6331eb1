"""House rule systems play by their manifests and tables."""
import json
import random

import pytest

from kernel_abi import alternating, compact, events, kernel, ply, verdict
from kernel_house import river_ggn, river_rules, save, short_rules
from kernel_model import Model, read
from programs import sankictl

ROOKS = "r3k^3/8/8/8/8/8/+P7/4K^2R / W/w"


@pytest.fixture
def short(tmp_path):
    with kernel("--rules", save(tmp_path, short_rules())) as ask:
        yield ask


def test_describe_follows_the_manifest(short):
    described = short("describe")
    assert described["max_step"] == 5
    assert described["parameters"]["session"] == short_rules()["session"]
    assert list(described["positions"]) == ["chess/chess", "chess/ogi", "ogi/chess"]
    assert short("classify", position="k^6K^/8/8/8/8/8/8/8 / J/j")["error"]["code"] == (
        "invalid_position")


@pytest.mark.parametrize("position, moves, end", [
    (ROOKS, "h1h2 a8a7 h2h1 a7a8", verdict("repetition", 50)),
    (ROOKS, "h1h2 a8a2 h2h3 a2a3 h3h4 a3a4", verdict("movelimit", 50)),
    (ROOKS, "h1h2 a8b8 h2h3 b8b7 a2a3 b7b6 h3h4 b6b5 h4h5", verdict("movecap", 50)),
    ("7k^/8/8/5Q2/8/8/8/K^7 / W/w", "f5f7", verdict("stalemate", 100))])
def test_thresholds_and_outcomes_follow_the_manifest(short, position, moves, end):
    plies = alternating(moves)
    assert short("natural_state", cutoff=99, **events(position, plies))["end"] == {
        "terminal": {"at": len(plies) - 1, "verdict": end}}


def test_the_candidate_cap_follows_the_manifest(short):
    plies = [ply(to, "first", 1, ["h1", to, None], at) for at, to in enumerate(["a8", "b8", "h2"])]
    assert short("natural_state", cutoff=9, **events(ROOKS, plies))["chain"] == []
    assert len(short("natural_state", cutoff=9, **events(ROOKS, plies[1:]))["chain"]) == 1


@pytest.mark.parametrize("position, move, after, irreversible", [
    ("7k^/8/8/1P6/8/8/8/K^7 / W/w", ["b5", "b6", None], "7k^/8/1R6/8/8/8/8/K^7 / w/W", True),
    ("8/7k^/1N6/8/8/8/8/K^7 / W/w", ["b6", "a8", "bishop"], "B7/7k^/8/8/8/8/8/K^7 / w/W", False),
    ("7k^/8/8/8/8/8/q7/-K^7 / J/w", ["a1", "a2", None], "7k^/8/8/8/8/8/K^7/8 N/ w/J", False),
    ("7k^/5R2/5N2/8/8/8/7F/K^7 F/ J/w", [None, "h7", "fu"], "7-k^/5R1F/5N2/8/8/8/7F/K^7 / w/J",
     True)])
def test_promotion_capture_and_drops_follow_the_manifest(short, position, move, after,
                                                         irreversible):
    answer = short("apply", position=position, move=compact(move))
    assert (answer["position"], answer["irreversible"]) == (after, irreversible)
    assert answer["status"] != "insufficient"


def test_only_the_manifests_letters_are_dropped(short):
    moves = short("legal_moves", position="7k^/8/8/8/8/8/8/K^N6 NR/ J/w")["moves"]
    drops = [json.loads(move) for move in moves if move.startswith("[null")]
    assert {actor for _, _, actor in drops} == {"knight"} and len(drops) == 64 - 8 - 2


@pytest.mark.parametrize("pieces, back_rank", [
    ("KPAHWC", "CHAWK^AHC"),  # hops and lame leaps
    ("KPWHA", "K^HAWWAHK^"),  # two royals
    ("KPW", "WWPWK^PWW")])  # line moves alone
def test_new_pieces_play_as_their_tables_say(tmp_path, pieces, back_rank):
    ggn = river_ggn()
    manifest = river_rules(ggn, pieces, back_rank)
    model = Model(manifest["variants"]["river"], ggn)
    path = save(tmp_path, manifest, ggn)
    dice = random.Random(1)
    checks = 0
    with kernel("--rules", path) as ask:
        assert ask("ggn", variant="river")["ggn"] == ggn
        start = position = ask("describe")["positions"]["river/river"]
        for _ in range(300):
            expected = {compact(move): after for move, after in model.legal(*read(position))}
            assert ask("legal_moves", position=position)["moves"] == sorted(expected), position
            if not expected:
                position = start
                continue
            men = len(read(position)[0])
            sharp = [move for move, after in sorted(expected.items())
                     if model.in_check(after[0], after[2]) or len(after[0]) < men]
            move = dice.choice(sharp if sharp and dice.random() < 0.5 else sorted(expected))
            position = ask("apply", position=position, move=move)["position"]
            assert read(position) == expected[move]
            assert ("-" in position) == model.in_check(read(position)[0], read(position)[2])
            checks += "-" in position
    assert checks > 10
    leaves = sum(len(list(model.legal(*after))) for _, after in model.legal(*read(start)))
    assert sankictl("perft", start, 2, "--rules", path).stdout == f"{leaves}\n"
