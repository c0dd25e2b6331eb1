"""Small WebAssembly modules that answer `describe` truly, and then do what a test says."""
import hashlib
import json
import shutil
import subprocess

import pytest

from programs import BUILD
from sanki import NONCE, initial_position
from signing import Key

ABI = "sashite.sanki.kernel-abi/1"
RUNNER = BUILD / "cli/sanki-module"
DESCRIPTION = {"abi": ABI, "game": "sanki", "max_step": 300,
               "positions": {"chess/chess": initial_position("chess", "chess")}}
DRAW = {"verdict": {"result": {"first": 50, "second": 50}, "status": "agreement"}}

needs_runner = pytest.mark.skipif(
    not RUNNER.exists() or not shutil.which("wat2wasm"),
    reason="needs sanki-module (scripts/install-wasm-runtime) and wat2wasm (wabt)")

# Each is the body of `call`, for any request longer than {"op":"describe"}.
ANSWERS = "(i32.const 4096)"
FAULTS = {
    "loops": "(loop (br 0)) (i32.const 0)",
    "traps": "(unreachable)",
    "recurses": "(call $call (i32.const 0) (i32.const 99))",
    "is silent": "(i32.const 0)",
    "points outside": "(i32.const -2)",
    "overruns": "(i32.store (i32.const 8) (i32.const 0x7fffffff)) (i32.const 8)",
    "hoards": "(if (i32.lt_s (memory.grow (i32.const 2048)) (i32.const 0)) (then unreachable))"
              + ANSWERS,
}


def segment(address, text):
    data = len(text).to_bytes(4, "little") + text.encode()
    return f'(data (i32.const {address}) "' + "".join(f"\\{byte:02x}" for byte in data) + '")'


def build(path, body=ANSWERS, answer=DRAW, imports="", abi=ABI):
    """Writes the module, and returns its digest."""
    source = f"""(module {imports} (memory (export "memory") 64)
        {segment(16, abi)} {segment(1024, json.dumps(DESCRIPTION))}
        {segment(4096, json.dumps(answer))}
        (func (export "abi") (result i32) (i32.const 16))
        (func (export "alloc") (param i32) (result i32) (i32.const 8192))
        (func $call (export "call") (param i32 i32) (result i32)
          (if (i32.le_u (local.get 1) (i32.const 17)) (then (return (i32.const 1024))))
          {body}))"""
    subprocess.run(["wat2wasm", "--enable-tail-call", "-", "-o", path], input=source, text=True,
                   check=True)
    return hashlib.sha256(path.read_bytes()).hexdigest()


def rule_system(digest):
    """The event that names a module, and the tag that names the event."""
    event = Key("legislator").sign(3417, [["game", "sanki"], ["x", digest], ["abi", ABI], NONCE])
    return event, ("e", event["id"], "", "rules")
