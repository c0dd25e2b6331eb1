"""Sashité's conformance vectors, and the reference's recorded answers."""
import gzip
import json
import re

import pytest

from kernel_abi import answer_lines, compact, events, kernel, padded, ply
from programs import shared


def vectors(name):
    found = json.loads(shared(f"vectors/{name}.json").read_text())["vectors"]
    assert found
    return found


def test_the_recorded_responses_come_back_byte_for_byte():
    requests, responses = (gzip.decompress(shared(f"cases/{name}.jsonl.gz").read_bytes())
                           for name in ("requests", "responses"))
    answers = [re.sub(rb',"message":.*', b"}}", line) for line in answer_lines(requests)]
    assert answers == responses.splitlines()


def test_the_published_manifest_loads_as_the_built_in_rules(ask):
    with kernel("--rules", shared("spec/manifest.json")) as loaded:
        assert loaded("describe") == ask("describe")
        assert loaded("ggn", variant="ogi") == ask("ggn", variant="ogi")


def test_legality(ask):
    for vector in vectors("legality"):
        answer = ask("apply", position=vector["position"], move=compact(vector["move"]))
        if vector["legal"]:
            assert (answer["position"], answer["status"]) == (vector["result"], vector["status"])
        else:
            assert answer["error"]["code"] == "illegal", vector["id"]


def test_selection(ask):
    for vector in vectors("selection"):
        candidates = [{"id": each["id"], "created_at": each["createdAt"], "legal": each["legal"]}
                      for each in vector["candidates"]]
        assert ask("select", boundary=vector["boundary"], cap=vector["cap"],
                   candidates=candidates) == vector["expected"], vector["id"]


def test_clock(ask):
    for vector in vectors("clock"):
        vector = json.loads(json.dumps(vector).replace("pliesInPeriod", "plies_in_period"))
        assert ask("clock", time_control=vector["timeControl"], clock=vector["clock"],
                   elapsed=vector["elapsed"]) == vector["expected"], vector["id"]


@pytest.mark.parametrize("attested", [False, True])
def test_scenarios(ask, attested):
    for vector in vectors("scenarios"):
        plies = [ply(each["id"], each["seat"], each["step"], each["move"], each["timedAt"],
                     each.get("draw", False)) for each in vector["plies"]]
        given = events(vector["position"], plies, vector["t0"], vector.get("timeControl"), attested)
        state = ask("natural_state", cutoff=vector["cutoff"], **given)
        chain = [link["id"] for link in state["chain"]]
        assert chain == list(map(padded, vector["expectedChain"])), vector["id"]
        end = state["end"].get("terminal")
        assert (end and {"status": end["verdict"]["status"]}) == vector["expectedTermination"]
        if "expectedVerdict" in vector:
            answer = ask("verdict_at", cutoff=vector["cutoff"], invoker=vector["invoker"], **given)
            assert answer == {"verdict": vector["expectedVerdict"]}, vector["id"]
