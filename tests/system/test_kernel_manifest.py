"""A rule system that the kernel can't honour is refused, with the path of the member."""
import os

import pytest

from kernel_house import digest, reference_manifest, river_ggn, river_rules, save
from programs import sankictl

GONE = object()


def changed(document, path, value):
    *outer, last = path.split(".")
    holder = document
    for name in outer:
        holder = holder[name]
    if value is GONE:
        del holder[last]
    else:
        holder[last] = value
    return document


def refusal(path):
    done = sankictl("kernel", "--rules", path, input="")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith(f"sankictl: {path}: ")
    return done.stderr


@pytest.mark.parametrize("path, value, cause", [
    ("extra", 1, ": unknown member"),
    ("format", "sashite.sanki.rules/2", ": expected sashite.sanki.rules/1"),
    ("kernel.id", "sashite.sanki.kernel/2", ": expected sashite.sanki.kernel/1"),
    ("kernel.digest", "abc", ": expected a SHA-256"),
    ("session.move_cap", 10001, ": expected a number from 1 to 10000"),
    ("session.candidate_cap", "8", ": expected a number"),
    ("session.repetition", GONE, ": missing"),
    ("session.irreversible.check", True, ": unknown member"),
    ("session.stalemate", "pass", ": expected one of: loss draw win"),
    ("pairings.chess+go", {"dead_positions": []}, ": expected the names of two variants"),
    ("pairings.ogi+chess", {"dead_positions": []}, ": this pairing is given twice"),
    ("pairings.ogi+ogi.dead_positions", ["fortress"], "[0]: expected one of"),
    ("variants.ogi.style", "W", ": another variant has this style"),
    ("variants.ogi.ggn", "0" * 64, ": no GGN document has the digest 0000"),
    ("variants.ogi.pieces.T.name", "rook", ": another piece has this name"),
    ("variants.ogi.pieces.T.value", 5, ": unknown member"),
    ("variants.ogi.capture.foreign", "Q", ": the variant has no such piece"),
    ("variants.chess.promotion.P.targets", ["Q", "K"], "[1]: a royal piece"),
    ("variants.chess.promotion.P.targets", [], ": expected at least one target"),
    ("variants.chess.promotion.P.rank.first", 9, ": expected a number from 1 to 8"),
    ("variants.chess.initial.first", "8/4K^4", ": expected 1 to 4 ranks"),
    ("variants.chess.initial.first", "3qK^3", ": q is not one of this side's pieces")])
def test_a_bad_manifest(tmp_path, path, value, cause):
    assert f": {path}{cause}" in refusal(save(tmp_path, changed(reference_manifest(), path, value)))


@pytest.mark.parametrize("path, value, cause", [
    ("W:P", {}, ": not a QPI in the variant's style"),
    ("R:-K^", GONE, ": missing"),
    ("R:-K^", {}, ": a state marker can't change what a piece captures"),
    ("R:P^", {}, ": the manifest says that this piece is not royal"),
    ("r:h", {}, ": it is in `drops.letters`, but has no move from the hand"),
    ("R:P.i9", {}, ": not a square or *"),
    ("R:P.a2.a2", [], ": not a square other than the source"),
    ("R:P.a2.a3", [{"diff": {}}], "[0].diff: unknown member"),
    ("R:P.a2.a3", [{}], "[0]: `must` has to say that the destination is empty or enemy"),
    ("R:P.a2.a3", [{"must": {"a3": "friend"}}], "[0].must.a3: expected empty, enemy or a QPI"),
    ("R:P.a2.a3", [{"must": {"a3": "enemy", "a1": "R:W"}}], "[0]: a capture on the destination"),
    ("R:P.a2.a3", [{"must": {"a3": "empty", "a1": "R:+W"}}], "[0]: only a royal can castle"),
    ("R:K^.e1.g1", [{"must": {"g1": "empty", "h1": "R:+W"}}], "[0]: castling must go"),
    ("R:P.*.a3", [{"must": {"a3": "enemy"}}], "[0]: `must` has to say")])
def test_a_bad_table(tmp_path, path, value, cause):
    ggn = changed(river_ggn(), path, value)
    assert f": variants.river.ggn.{path}{cause}" in refusal(save(tmp_path, river_rules(ggn), ggn))


def test_drops_that_the_reference_tables_cannot_make(tmp_path):
    manifest = changed(reference_manifest(), "variants.chess.drops.letters", ["N"])
    assert ": variants.chess.ggn.W:N: it is in `drops.letters`" in refusal(save(tmp_path, manifest))


@pytest.mark.parametrize("text, cause", [
    ("", "line 1: the text ends too early"), ('{\n"a": 1,\n}', "line 3: expected a string"),
    ('{"a": 1, "a": 1}', "duplicated"), ("[]", "the manifest: expected an object")])
def test_a_manifest_that_is_not_a_json_object(tmp_path, text, cause):
    (tmp_path / "rules.json").write_text(text)
    assert cause in refusal(tmp_path / "rules.json")


def test_a_table_is_found_by_its_digest_alone(tmp_path):
    ggn = river_ggn()
    path = save(tmp_path, river_rules(ggn), ggn)
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "folder").mkdir()
    table = (tmp_path / "moves.json").rename(tmp_path / "any name.json")
    assert sankictl("kernel", f"--rules={path}", input="").returncode == 0

    table.write_text(table.read_text().replace("enemy", "empty", 1))
    assert f"no GGN document has the digest {digest(ggn)}" in refusal(path)
    table.write_text("{\n,")
    assert "(any name.json: line 2: " in refusal(path)
