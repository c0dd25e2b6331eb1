"""Talks to `sankictl kernel`, and builds its requests."""
import contextlib
import json
import subprocess

from programs import PATIENCE, SANKICTL

SEATS = {"first": "a" * 64, "second": "b" * 64}
SESSION, TIMESTAMPER = "c" * 64, "d" * 64


def compact(value):
    return json.dumps(value, separators=(",", ":"), sort_keys=True, ensure_ascii=False)


def answer_lines(data):
    done = subprocess.run([SANKICTL, "kernel"], input=data, capture_output=True, check=True,
                          timeout=PATIENCE)
    return done.stdout.splitlines()


@contextlib.contextmanager
def kernel(*options):
    """Gives ask(op, member=value, ...), which waits for each answer."""
    with subprocess.Popen([SANKICTL, "kernel", *options], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as process:
        def ask(op, **members):
            print(json.dumps({"op": op, **members}), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())
        yield ask
    assert process.returncode == 0


def padded(name):
    return name.encode().ljust(32, b"\0").hex()


def ply(name, seat, step, move, at, draw=False):
    return {"id": padded(name), "signer": SEATS[seat], "session": SESSION, "step": step,
            "draw": draw, "content": compact(move), "created_at": at}


def attestation(event, at, signer=TIMESTAMPER):
    return {"id": padded(f"at {at}"), "signer": signer, "attests": event["id"], "created_at": at}


def events(position, plies, start=0, time_control=None, attested=False):
    """The members that every session operation takes."""
    return {
        "session": {"id": SESSION, **SEATS, "timestamper": TIMESTAMPER if attested else None,
                    "time_control": time_control or [[3600, None, None]], "position": position,
                    "start": start},
        "plies": [{**each, "created_at": 7} for each in plies] if attested else plies,
        "attestations": [attestation(each, each["created_at"]) for each in plies if attested]}


def alternating(moves):
    """Plies for moves such as "e2e4 e7e5", one a second."""
    return [ply(f"m{slot}", list(SEATS)[slot % 2], slot // 2 + 1, [move[:2], move[2:], None], slot)
            for slot, move in enumerate(moves.split())]


def verdict(status, first):
    return {"status": status, "result": {"first": first, "second": 100 - first}}
