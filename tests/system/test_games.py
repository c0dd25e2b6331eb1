"""sanki-games, the generator behind the demo and the benchmarks."""
import collections
import subprocess
import time

import pytest

from programs import BUILD, PATIENCE, dump_of, json_lines, sankictl
from signing import is_genuine, tag_values

GAMES = BUILD / "tools/games/sanki-games"
EVERYTHING = ("--attested 30 --rivals 30 --false-claims 25 --redundant 30 --premoves 20 "
              "--retries 10 --illegal 10 --interleaved 7")


def generate(options):
    return json_lines(subprocess.check_output([GAMES, *options.split()], text=True,
                                              timeout=PATIENCE))


def of_kind(events, kind):
    return [event for event in events if event["kind"] == kind]


@pytest.mark.parametrize("pace", ["--pace 5", "--pace 1 --players 2", "--pace 0", "--live"])
def test_every_conclusion_is_judged_as_the_generator_expects(tmp_path, pace):
    events = generate(f"--games 40 --plies 20 {EVERYTHING} {pace} --judgements {tmp_path}/expected")
    times = [event["created_at"] for event in events]
    assert times == sorted(times)
    assert len({event["id"] for event in events}) == len(events)
    expected = json_lines((tmp_path / "expected").read_text())
    judged = {each["conclusion"]: each for each in
              json_lines(sankictl("--json", "verify", "-", input=dump_of(events)).stdout)}
    assert len(judged) == len(expected) == len(of_kind(events, 3425))
    for each in expected:
        assert each.items() <= judged[each["conclusion"]].items()
    reasons = collections.Counter(each["reason"] for each in expected)
    assert (reasons["canonical"], reasons["wrong_verdict"]) == (40, 10)
    assert reasons["redundant"] and reasons["void_session"]


def test_the_default_games_vary():
    events = generate("--games 60")
    assert all(map(is_genuine, events[::20]))
    assert 70 < len(of_kind(events, 3423)) / 60 < 95
    assert of_kind(events, 3419) and of_kind(events, 3420)
    assert len({tuple(tag[2] for tag in session["tags"] if tag[0] == "variant")
                for session in of_kind(events, 3422)}) == 9
    assert {claim["content"] for claim in of_kind(events, 3425)} >= {
        "checkmate", "resignation", "timeout", "agreement", "repetition"}


def test_a_seed_repeats_its_events_and_shares_none_with_another():
    first, again, other = (generate(f"--games 5 --players 2 --seed {seed}") for seed in (1, 1, 2))
    assert first == again
    assert not {event["id"] for event in first} & {event["id"] for event in other}


def test_the_marathon_reaches_the_move_cap():
    events = generate("--games 0 --marathon 50 --relay ws://127.0.0.1:1")
    claims = of_kind(events, 3425)
    assert (len(of_kind(events, 3423)), len(claims), claims[-1]["content"]) == (600, 51, "movecap")
    assert tag_values(of_kind(events, 3422)[0], "timing_relay") == ["ws://127.0.0.1:1"]


def test_live_events_bear_the_present_time():
    before = int(time.time()) - 1
    events = generate("--games 1 --live")
    assert before <= events[0]["created_at"] <= events[-1]["created_at"] <= time.time()


@pytest.mark.parametrize("options", ["--players 1", "--illegal 101", "--games x", "--seed"])
def test_bad_options_are_refused(options):
    done = subprocess.run([GAMES, *options.split()], capture_output=True)
    assert done.returncode == 2 and done.stderr and not done.stdout
