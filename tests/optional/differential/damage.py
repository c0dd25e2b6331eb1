"""Small requests for every operation, most with one thing changed."""
import copy
import json

FEEN = "+r3k^2+r/+p1+p5/8/3-pP3/8/8/+P7/+R3K^2+R 2fb/FR W/w"
ODD_VALUES = [None, True, 0, 1, -1, 100, 301, 2**31 - 1, 2**31, 2**40 - 1, 2**40, 2**63 - 1, 2**63,
              2**64, -2**63 - 1, 1.5, "", "first", "x" * 64, "A" * 64, "0" * 64, "é\n\x7f", [], {},
              [1], [[1, None, None]], {"a": 1}]
ODD_BYTES = [b"", b" ", b"\t", b"\r", b",", b"0", b"-", b'"', b"\\", b"\\u0061", b"\xff", b"\0",
             b"[", b"}", b"e1", b"\xef\xbb\xbf"]


def key(number):
    return f"{number:064x}"


def event(number, signer, at, **members):
    return {"id": key(number), "signer": key(signer), "created_at": at, **members}


def periods(dice):
    return [[dice.randrange(9), dice.choice([None, 0, 2, 3]), dice.choice([None, None, 1, 3])]
            for _ in range(dice.randint(1, 3))]


def sound(dice):
    def small():
        return dice.randrange(12)

    events = {
        "session": {"id": key(1), "first": key(2), "second": key(3), "start": 2, "position": FEEN,
                    "timestamper": dice.choice([None, key(4)]), "time_control": [[5, 1, None]]},
        "plies": [event(5, 2, small(), session=key(1), step=1, draw=True,
                        content='["e5","d6",null]')],
        "attestations": [event(7, 4, small(), attests=key(5)), event(8, 4, 9, attests=key(6))]}
    claim = event(6, 3, small(), session=key(1), status="agreement",
                  result={"first": 50, "second": 50})
    return dice.choice([
        {"op": "ggn", "variant": "go"},
        {"op": "legal_moves", "position": FEEN},
        {"op": "classify", "position": FEEN},
        {"op": "apply", "position": FEEN, "move": '["e1","g1",null]'},
        {"op": "natural_state", "cutoff": small(), **events},
        {"op": "verdict_at", "cutoff": small(), "invoker": "second", **events},
        {"op": "check", "conclusion": claim, **events},
        {"op": "select_conclusion", "conclusions": [claim], **events},
        {"op": "select", "boundary": small(), "cap": dice.randint(1, 3), "candidates": [
            {"id": name, "created_at": small(), "legal": dice.random() < 0.3}
            for name in dice.sample(["a", "ab", "b", "B", "é", "10", "9"], dice.randrange(8))]},
        {"op": "elapsed", "anchor": small(), "timing": small()},
        {"op": "charges", "start": small(), "timings": [small() for _ in range(small())]},
        {"op": "clock", "time_control": periods(dice), "elapsed": 2 * small(), "clock": {
            "period": dice.randrange(3), "plies_in_period": small(), "remaining": small()}}])


def places(value):
    names = value if isinstance(value, dict) else range(len(value))
    for name in names:
        yield value, name
        if isinstance(value[name], (dict, list)):
            yield from places(value[name])


def damaged(dice, count):
    for _ in range(count):
        request = sound(dice)
        holder, name = dice.choice(list(places(request)))
        harm = dice.randrange(8)
        if harm < 3:
            holder[name] = copy.deepcopy(dice.choice(ODD_VALUES))
        elif harm == 3:
            del holder[name]
        elif harm == 4 and isinstance(holder, dict):
            holder[dice.choice(["extra", "start", "id"])] = 1
        line = json.dumps(request).encode()
        # A changed FEEN may be one that play can't reach, where the two kernels are free to differ.
        at = dice.randrange(len(line))
        if harm == 5 and not 0 <= at - line.find(FEEN.encode()) <= len(FEEN):
            line = line[:at] + dice.choice(ODD_BYTES) + line[at + dice.randrange(2):]
        yield line + b"\n"
