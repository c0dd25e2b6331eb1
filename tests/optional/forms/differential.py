"""Mutates one or two events of a session at random, and compares two validators' judgements."""
import collections
import copy
import random
import subprocess
import sys
import tempfile

from programs import SANKICTL, dump_of, json_lines
from redraft import KEYS, RELAY, T0, draft, sign_again
from sanki import RULES

PUBKEYS = [key.pubkey for key in KEYS.values()]
NUMBERS = ["0", "1", "01", "+0", "+1", "-1", "2", "50", "100", "101", "300", "301", "1000", "1001",
           "1.0", " 1", "00", str(T0 - 1), str(T0), str(T0 + 2), str(T0 + 9), str(2**31 - 1),
           str(2**31), str(2**32), str(2**40 - 1), str(2**40), "9" * 19, "1" + "0" * 19]
WORDS = ["", "first", "second", "First", "player", "opponent", "self", "matchmaker", "timestamper",
         "rules", "pairing", "direct_challenge", "open_challenge", "game_session", "attests",
         "chess", "ogi", "go", "Chess", "a" * 32, "a" * 33, "sanki", "sanki2", RELAY + "/",
         "WSS://relay.example.org", "https://relay.example.org", "ab" * 32, "f" * 64, "xyz"]
CONTENTS = ["", " ", "x", "checkmate", "resignation", "Checkmate", "a" * 32, "a" * 33, "é" * 255,
            "é" * 256, "é" * 257, "\t", "\n", "\0", "\x7f", "\x85", "\u202e", "\u2066", "\u200b",
            ' ["d8", "h4", null]', '["d8","h4",null]\n', '["d8","h4","queen"]']
EXTRAS = [["draw"], ["draw", ""], ["expiration", str(T0 + 999)], ["expiration"], ["client", "x"],
          ["start_at", str(T0 - 9)], ["start_at", str(T0 + 2)], ["start_at", str(T0 + 9)],
          ["filter", "everyone"], ["filter", "following"], ["filter", "nobody"],
          ["filter", "rating", "200", PUBKEYS[4], "3426", "pergame"], ["seat", "second"],
          ["variant", "self", "chess"], ["variant", "opponent", "chess"],
          ["variant", "opponent", "ogi"], ["time_control", "0", "5", "1"], ["time_control", "9"],
          ["time_control", "9", "0"], ["timing_relay", RELAY], ["rules", "ab" * 32, ""],
          ["e", "ab" * 32], ["e", "ab" * 32, "", "rematch_of"], ["e", RULES, "", "rules"],
          ["e", "cd" * 32, "", "concluded_by"], ["p", PUBKEYS[3], "", "timestamper"],
          ["p", PUBKEYS[4]], ["p", "nobody", "", "player"], ["e"], ["p"],
          *(["p", PUBKEYS[4].upper(), "", role] for role in ("player", "timestamper")),
          *(["variant", pubkey, "chess"] for pubkey in PUBKEYS)]
REMATCH = [["e", "ab" * 32, "", "rematch_of"], ["e", "cd" * 32, "", "concluded_by"],
           ["variant", PUBKEYS[0], "chess"], ["variant", PUBKEYS[1], "chess"]]


def other_item(dice, item, events):
    if item.isdigit() and len(item) < 64:
        return dice.choice(NUMBERS)
    if len(item) == 64:
        return dice.choice([item.upper(), item.upper(), item[1:], "", "f" * 64, *PUBKEYS,
                            dice.choice(events)["id"]])
    return dice.choice(WORDS)


def mutate_tag(dice, tag, events):
    """Changes the tag in place."""
    choice = dice.random()
    if choice < 0.15 and len(tag) > 1:
        tag.pop()
    elif choice < 0.3 or len(tag) == 1:
        tag.append(dice.choice(["", "1", "x"]))
    else:
        index = dice.randrange(1, len(tag))
        tag[index] = other_item(dice, tag[index], events)


def mutate(dice, events):
    """Changes the events in place, and says how."""
    kind = dice.choice(sorted({event["kind"] for event in events}))
    event = dice.choice([event for event in events if event["kind"] == kind][-2:])
    tags = event["tags"]
    way = dice.choice(["change"] * 6 + ["extra"] * 4 + ["everywhere"] * 3 + [
        "drop", "repeat", "content", "date", "signer", "withhold", "rival"])
    detail = tag = dice.choice(tags) if tags else ["t"]
    if way == "change":
        mutate_tag(dice, tag, events)
    elif way == "everywhere":
        before = list(tag)
        mutate_tag(dice, tag, events)
        for other in events:
            other["tags"] = [list(tag) if each == before else each for each in other["tags"]]
    elif way in ("extra", "repeat"):
        detail = list(dice.choice(EXTRAS) if way == "extra" else tag)
        if dice.random() < 0.4:
            mutate_tag(dice, detail, events)
        tags.insert(dice.randint(0, len(tags)), detail)
    elif way == "drop" and tags:
        tags.remove(tag)
    elif way == "content":
        detail = event["content"] = dice.choice(CONTENTS)
    elif way == "date":
        detail = event["created_at"] = dice.choice(
            [0, T0 - 1, T0 + 1, T0 + 119, T0 + 120, T0 + 121, T0 + 999, 2**40 - 1, 2**40, 2**63])
    elif way == "signer":
        detail = event["pubkey"] = dice.choice(PUBKEYS)
    elif way == "withhold":
        events.remove(event)
    elif way == "rival":
        rival = copy.deepcopy(event)
        rival["created_at"] = max(0, rival["created_at"] + dice.randint(-1, 1))
        rival["tags"].append(["rival"])
        if dice.random() < 0.5:
            mutate_tag(dice, detail := dice.choice(rival["tags"]), events)
        events.insert(events.index(event) + 1, rival)
    return f"{kind} {way} {detail!r:.200}"


def judgements(command, dump):
    done = subprocess.run([*command, dump], capture_output=True, text=True)
    assert done.returncode in (0, 4), done.stderr
    return {line["conclusion"]: (line["reason"], line.get("expected"))
            for line in json_lines(done.stdout)}


def excuse(events, ours, theirs):
    """Why the two may differ on purpose, or None."""
    kinds = {event["id"]: event["kind"] for event in events}
    named = [(tag[3], kinds.get(tag[1])) for event in events for tag in event["tags"]
             if tag[0] == "e" and len(tag) > 3]
    if (ours, theirs) == ("malformed", None):
        return "the reference leaves out a Conclusion that names no session"
    if ours == "void_session" and (theirs == "unknown_rules" or ("open_challenge", None) in named):
        return "we void a session on the events held, whatever else is missing or unknown"
    if ours.startswith("missing_") and theirs == "void_session" and any(
            marker != "attests" and kind in (3410, 3423, 3425) for marker, kind in named):
        return "we look up only the kinds that set a session up"
    return None


def main(reference, count="20000", seed="1"):
    dice = random.Random(seed)
    drafts = [draft(paired, attested) for paired in (False, True) for attested in (False, True)]
    drafts.append(draft())
    drafts[-1][0]["tags"] += REMATCH
    stories = {}
    with tempfile.NamedTemporaryFile("w") as dump:
        for number in range(int(count)):
            events = copy.deepcopy(dice.choice(drafts))
            story = [mutate(dice, events) for _ in range(dice.choice([1, 1, 2]))]
            events = sign_again(events, number)
            stories.update({event["id"]: (story, events) for event in events
                            if event["kind"] == 3425})
            dump.write(dump_of(events))
        dump.flush()
        theirs = judgements([reference, "verify"], dump.name)
        ours = judgements([SANKICTL, "--json", "verify"], dump.name)
    excuses = collections.Counter()
    for key, (story, events) in stories.items():
        if ours[key] != theirs.get(key):
            reasons = ours[key][0], theirs.get(key, [None])[0]
            excuses[why := excuse(events, *reasons)] += 1
            if not why:
                print("ours {}, theirs {}:".format(*reasons), *story)
    differing = excuses.pop(None, 0)
    for why, times in excuses.items():
        print(f"{times} on purpose: {why}")
    print(dict(collections.Counter(reason for reason, _ in ours.values())))
    print(f"{differing} of {len(stories)} judgements differ")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
