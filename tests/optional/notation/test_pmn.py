"""PMN is the reference's, on a million moves of seeded play."""
import collections
import itertools
import json
import os
import subprocess

import pytest

import libsanki
from programs import BUILD

MOVES = 1_000_000


def legal_moves(seed):
    """Yields (FEEN, content, our PMN)."""
    requests = subprocess.run(
        [BUILD / "tests/optional/differential/generate-requests", "positions", str(seed), "50000"],
        capture_output=True, check=True).stdout.splitlines()
    for request in (json.loads(line) for line in requests if b'"apply"' in line):
        position = libsanki.from_feen(request["position"])
        if pmn := libsanki.write("pmn", position, request["move"]):
            read = json.loads(libsanki.parse("pmn", position, pmn))
            # Castling may carry any actor, which PMN does not keep.
            assert read == json.loads(request["move"]) or "~" in pmn and read[2] is None, request
            yield request["position"], request["move"], pmn


@pytest.mark.skipif("SANKI_REFERENCE" not in os.environ, reason="SANKI_REFERENCE is not set")
def test_pmn_equals_the_references():
    pairings, marks = collections.Counter(), collections.Counter()
    for seed in itertools.takewhile(lambda _: pairings.total() < MOVES, itertools.count(1)):
        moves = list(legal_moves(seed))
        theirs = subprocess.run(
            [os.environ["SANKI_REFERENCE"], "pmn"], check=True, stdout=subprocess.PIPE, text=True,
            input="".join(f"{feen}\t{content}\n" for feen, content, _ in moves)).stdout.split()
        assert [row for row in zip(moves, theirs, strict=True) if row[0][2] != row[1]][:5] == []
        pairings.update("".join(sorted(feen[-3::2])) for feen, _, _ in moves)
        marks.update(mark for pmn in theirs for mark in "+~*=/" if mark in pmn)
    print(f"\n{pairings.total()} moves: {dict(pairings)}; {dict(marks)}")
    assert len(pairings) == 9 and len(marks) == 5
