"""Each rule of form: one edit to a sound session, and what its Conclusion then gets."""
import pytest

from programs import dump_of, json_lines, sankictl
from redraft import KEYS, RELAY, T0, draft, sign_again

FIRST, SECOND, MATCHMAKER, TIMESTAMPER, STRANGER = (key.pubkey for key in KEYS.values())
MANIFEST = "77fdae02bbdfa49b97d0c4f67b7990811e564293263eec40668618679c5a94ea"
ATTESTATION, OPEN, PAIRING, DIRECT, SESSION, PLY, CONCLUSION = (
    3410, 3418, 3419, 3420, 3422, 3423, 3425)
REMATCH = (["e", "ab" * 32, "", "rematch_of"], ["e", "cd" * 32, "", "concluded_by"])
VARIANTS = (["variant", FIRST, "chess"], ["variant", SECOND, "chess"])


def add(*tags):
    return lambda event: event["tags"].extend(tags)


def swap(name, *tags):
    """Replaces the last tag of that name."""
    def edit(event):
        event["tags"].remove([tag for tag in event["tags"] if tag[0] == name][-1])
        event["tags"].extend(tags)
    return edit


def put(**members):
    return lambda event: event.update(members)


# For the last event of each kind: edits that change nothing, and edits that spoil it.
HARMLESS = {
    DIRECT: [add(["client", "x"]), add(*REMATCH, *VARIANTS), put(content="é\n" + "é" * 253),
             swap("seat"),
             swap("nonce", ["nonce", "x", "+00"]), add(["time_control", "0", "5", "1"]),
             swap("accept_until", ["accept_until", "9" * 19]),
             add(["p", TIMESTAMPER.upper(), "", "timestamper"])],
    OPEN: [add(["variant", "self", "chess"], ["variant", "opponent", "chess"]),
           swap("p", ["p", MATCHMAKER.upper(), "", "matchmaker"]),
           add(["filter", "rating", "1000", STRANGER, "3427", "pervariant"])],
    SESSION: [add(["start_at", "1"]), add(["p", "nobody", "", "player"])],
    PLY: [add(["draw"]), add(["expiration", "1"]), add(["t", "\0"]),
          put(content=' [ "d8", "\\u00684", null ]')],
    CONCLUSION: [add(["alt", "x"])],
    ATTESTATION: [add(["e", "ab" * 32])],
}
SPOILING = {
    DIRECT: [add(["p", STRANGER]), add(["p", STRANGER, "", "opponent"]), add(["e", "ab" * 32]),
             add(["p", TIMESTAMPER, "", "timestamper"]), add(["expiration"]), add(["game"]),
             add(*REMATCH), add(REMATCH[0], *VARIANTS), swap("timing_relay"), swap("nonce"),
             swap("nonce", ["nonce", "0", "200"]), swap("time_control"),
             add(["time_control", "0", "5"]), add(["time_control", "9", "0", "0"]),
             add(["time_control", "09"]), add(["time_control", str(2**40)]),
             add(["variant", STRANGER, "chess"]), add(["variant", FIRST, "ogi"]),
             add(["variant", FIRST, "chess", ""]), swap("seat", ["seat", "second"]),
             swap("accept_until", ["accept_until", str(T0)]), put(content="é" * 256),
             put(content="\u2066"), swap("p", ["p", SECOND.upper(), "", "opponent"])],
    OPEN: [put(content="x"), put(pubkey=FIRST), put(pubkey=STRANGER), add(["filter", "nobody"]),
           add(["variant", "opponent", "ogi"]), add(["time_control", "9"]),
           add(["variant", "self", "chess", ""]),
           swap("p", ["p", STRANGER, "", "matchmaker"]), swap("game", ["game", "go"]),
           add(["filter", "rating", "1001", STRANGER, "3426", "pergame"])],
    PAIRING: [put(content="x"), put(pubkey=STRANGER), swap("found_until"), swap("variant"),
              add(["seat", STRANGER, "first"]), add(["p", "nobody", "", "player"])],
    SESSION: [put(pubkey=FIRST), put(content="8/8/8/8/8/8/8/8 / W/w"), put(created_at=T0 + 121),
              swap("timing_relay", ["timing_relay", RELAY + "/"]), add(["e", "x"]),
              swap("variant", ["variant", SECOND, "go"]), swap("seat", ["seat", SECOND, "first"]),
              add(["start_at", "1"], ["start_at", "1"]), add(["start_at", str(2**40)]),
              swap("e", ["rules", MANIFEST, ""])],
    PLY: [put(pubkey=STRANGER), add(["draw", ""]), add(["draw"], ["draw"]), add(["e"]), add(["p"]),
          swap("p", ["p", STRANGER, "", "opponent"]), swap("step", ["step", "02"]), swap("nonce"),
          put(content='["d8","h4",null]\n'), put(created_at=2**40)],
    CONCLUSION: [put(content="Checkmate"), put(content="a" * 33), put(created_at=2**40),
                 add(["p", STRANGER]), add(["e"]), swap("nonce"), swap("seat"), swap("e"),
                 swap("result", ["result", SECOND, "99"]),
                 swap("result", ["result", SECOND, "0100"])],
    ATTESTATION: [put(pubkey=STRANGER), put(created_at=2**40),
                  add(["e", "ab" * 32, "", "attests"])],
}
SPOILED = {PLY: "wrong_verdict", CONCLUSION: "malformed", ATTESTATION: "untimed"}


def reason(events):
    done = sankictl("--json", "verify", "-", input=dump_of(sign_again(events, 0)))
    [judgement] = json_lines(done.stdout)
    return judgement["reason"]


def reason_after(kind, edit):
    events = draft(paired=kind in (OPEN, PAIRING), attested=kind == ATTESTATION)
    edit([event for event in events if event["kind"] == kind][-1])
    return reason(events)


@pytest.mark.parametrize("kind", HARMLESS)
def test_harmless_oddities_count(kind):
    reasons = [reason_after(kind, edit) for edit in HARMLESS[kind]]
    assert reasons == ["canonical"] * len(reasons)


@pytest.mark.parametrize("kind", SPOILING)
def test_faults_of_form_do_not(kind):
    reasons = [reason_after(kind, edit) for edit in SPOILING[kind]]
    assert reasons == [SPOILED.get(kind, "void_session")] * len(reasons)


@pytest.mark.parametrize("paired", [False, True])
def test_the_manifest_form_names_the_reference_rules(paired):
    assert reason(draft(paired, rules=("rules", MANIFEST, ""))) == "canonical"
    assert reason(draft(paired, rules=("rules", "ab" * 32, ""))) == "unknown_rules"


@pytest.mark.parametrize("name, value, wanted", [
    ("timing_relay", "ws://127.0.0.1:7447", "canonical"), ("game", "sanki2", "canonical"),
    ("timing_relay", "WSS://relay.example.org", "void_session"), ("game", "2", "void_session")])
def test_terms_that_every_event_repeats(name, value, wanted):
    events = draft(paired=True)
    for event in events[:4]:
        swap(name, [name, value])(event)
    assert reason(events) == wanted


def test_a_later_start_at_delays_the_start():
    assert reason_after(SESSION, add(["start_at", str(T0 + 5)])) == "before_start"
