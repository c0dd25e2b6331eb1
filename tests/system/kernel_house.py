"""House rule systems for the tests."""
import hashlib
import itertools
import json

from kernel_abi import compact
from programs import ROOT

ORTHOGONAL = [(1, 0), (-1, 0), (0, 1), (0, -1)]
DIAGONAL = [(1, 1), (1, -1), (-1, 1), (-1, -1)]


def reference_manifest():
    return json.loads((ROOT / "kernel/reference/manifest.json").read_text())


def short_rules():
    """The reference tables with other parameters."""
    manifest = reference_manifest()
    del manifest["variants"]["xiongqi"]
    manifest["pairings"] = {"chess+chess": {"dead_positions": ["lone_royals"]},
                            "chess+ogi": {"dead_positions": []}}
    manifest["session"] = {
        "candidate_cap": 2, "move_cap": 9, "move_limit": 6, "repetition": 2, "stalemate": "loss",
        "irreversible": {"capture": False, "drop": True, "foot_soldier_move": True}}
    manifest["variants"]["chess"]["promotion"] = {
        "P": {"rank": {"first": 6, "second": 3}, "targets": ["R"]},
        "N": {"rank": {"first": 8, "second": 1}, "targets": ["Q", "B"]}}
    manifest["variants"]["ogi"]["capture"]["foreign"] = "N"
    manifest["variants"]["ogi"]["drops"] = {"letters": ["N", "F"], "nifu": ["N"], "uchifuzume": []}
    return manifest


def square(file, rank):
    return "abcdefgh"[file] + str(rank + 1) if 0 <= file < 8 and 0 <= rank < 8 else None


def possibilities(letter, file, rank, ahead):
    """Yields (destination, must, deny) for a piece of the river variant."""
    def at(right, up):
        return square(file + right, rank + up)

    def either(to, clear=()):
        for value in "empty", "enemy":
            yield to, {**dict.fromkeys(clear, "empty"), to: value}, {}

    if letter == "K":
        for step in ORTHOGONAL + DIAGONAL:
            yield from either(at(*step))
    if letter == "P":
        yield from either(at(0, ahead))
    if letter == "A":  # leaps two squares along a diagonal
        for right, up in DIAGONAL:
            yield from either(at(2 * right, 2 * up))
    if letter == "H":  # a knight that can be blocked
        for (right, up), turn in itertools.product(ORTHOGONAL, (1, -1)):
            yield from either(at(2 * right + turn * up, 2 * up + turn * right), [at(right, up)])
    for (right, up), distance in itertools.product(ORTHOGONAL, range(1, 8)):
        *path, to = [at(right * step, up * step) for step in range(1, distance + 1)]
        if letter == "W" and distance <= 3:  # a short rook
            yield from either(to, path)
        if letter == "C":  # moves as a rook, and captures over exactly one screen
            yield to, dict.fromkeys(path + [to], "empty"), {}
            for screen in path:
                clear = {name: "empty" for name in path if name != screen}
                yield to, {**clear, to: "enemy"}, {screen: "empty"}


def river_ggn():
    document = {}
    for token, case in itertools.product(["K^", "-K^", *"PAHWC"], (str.upper, str.lower)):
        table = document[case("R:" + token)] = {}
        ahead = 1 if case is str.upper else -1
        for file, rank in itertools.product(range(8), repeat=2):
            for to, must, deny in possibilities(token.strip("-^"), file, rank, ahead):
                if to:
                    table.setdefault(square(file, rank), {}).setdefault(to, []).append(
                        {"must": must, **({"deny": deny} if deny else {})})
            to, behind = square(file, rank), square(file, rank - ahead)
            if token in "PW":
                table.setdefault("*", {})[to] = [{"must": {to: "empty"}}]
            if token == "H" and behind:  # dropped only in front of a pawn
                table.setdefault("*", {})[to] = [{"must": {to: "empty", behind: case("R:P")}}]
    return document


def digest(document):
    return hashlib.sha256(compact(document).encode()).hexdigest()


def river_rules(ggn, pieces="KPAHWC", back_rank="CHAWK^AHC"):
    """One new variant, with none of the reference's movements."""
    names = {"K": "king", "P": "pawn", "A": "elephant", "H": "horse", "W": "wagon", "C": "cannon"}
    manifest = reference_manifest()
    manifest["pairings"] = {"river+river": {"dead_positions": []}}
    manifest["variants"] = {"river": {
        "style": "R", "ggn": digest(ggn),
        "pieces": {each: {"name": names[each], "royal": each == "K"} for each in pieces},
        "initial": {"first": "P1P2P1P/8/" + back_rank, "second": back_rank.lower() + "/8/p1p2p1p"},
        "foot_soldier": {"letter": "P", "home_rank": {"first": 3, "second": 6}},
        "promotion": {"P": {"rank": {"first": 7, "second": 2},
                            "targets": [each for each in "WHC" if each in pieces]}},
        "drops": {"letters": [each for each in "PWH" if each in pieces], "nifu": ["P"],
                  "uchifuzume": ["P", "W"]},
        "capture": {"demote": {}, "foreign": "keep", "side": "flip"}}}
    return manifest


def save(folder, manifest, ggn=None):
    """Saves them as an editor might, and returns the manifest's path."""
    if ggn:
        (folder / "moves.json").write_text(json.dumps(ggn, indent=1) + "\n")
    path = folder / "rules.json"
    path.write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8-sig", newline="\r\n")
    return path
