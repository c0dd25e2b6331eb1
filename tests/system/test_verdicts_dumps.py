"""A dump says what its writer withheld, and neither `verify` nor `import` says more than he did."""
import pytest

from daemon import following
from feeding import get
from followed import ago, follow, lie, mate, wait_until_held, wait_until_live, without
from operating import events_of, held, ids, lines, mated, output, stamp
from programs import dump_of, json_lines, sankictl, wait_for
from sanki import FOOLS_MATE, Game
from scripted_relay import WINDOW, ScriptedRelay
from signing import is_genuine
from verdicts import accused, judged, mate_and_forgery, result

RELAY = "wss://relay.example.org"


def verify(text):
    return {line["conclusion"]: (line["reason"], line["at_fault"]) for line in
            json_lines(sankictl("--json", "verify", "-", input=text).stdout)}


def imported(sankid, text):
    daemon = sankid({"feed": {"public_url": RELAY}})
    assert daemon.ctl("import", "--relay", RELAY, "-", input=text).returncode == 0
    assert held(daemon) == ids(line for line in json_lines(text) if line["kind"] != 5)
    return daemon


def assert_dumps_agree(sankid, daemon, games, results):
    """`results` are the games whose result survives an import."""
    said = {line["conclusion"]: (line["reason"], line["at_fault"])
            for line in lines(daemon, "conclusions", "--all")}
    for text in ("".join(get(daemon, f"/evidence/{game.id}").text for game in games),
                 "".join(output(daemon, "export", "--session", game.id) for game in games),
                 output(daemon, "export"), output(daemon, "export", "--relay", RELAY)):
        assert all(map(is_genuine, json_lines(text)))
        for order in text, dump_of(reversed(json_lines(text))):
            assert verify(order) == said
    copy = imported(sankid, output(daemon, "export", "--relay", RELAY))
    assert [result(copy, game) for game in games] == [
        result(daemon, game) if game in results else None for game in games]
    assert accused(copy) <= accused(daemon)


def test_history_that_was_not_watched(sankid):
    with ScriptedRelay(nip11=WINDOW) as relay:
        robbed, false = mate(RELAY, at=ago(900)), lie(RELAY, at=ago(900))
        theft = robbed.conclude("timeout", "first", at=ago(60))
        relay.add(*without(events_of(robbed, false), robbed.mating))
        daemon = follow(sankid, relay, public_url=RELAY, trusted_since="2020-01-01")
        relay.add(*(watched := mate(RELAY, at=ago(-1))).events)
        assert [judged(daemon, claim)["reason"] for claim in (robbed.claim, theft, watched.claim)
                ] == ["unwatched", "unwatched", "canonical"]
        assert_dumps_agree(sankid, daemon, [robbed, false, watched], results=[watched])
        assert "sankid\":" not in get(daemon, f"/evidence/{watched.id}").text


def test_a_session_of_a_relay_that_is_not_followed(sankid):
    game = mate("wss://elsewhere.example.org")
    with ScriptedRelay(without(game.events, game.mating)) as relay:
        daemon = follow(sankid, relay)
        daemon.wait_for_reason(game.claim, "unfollowed_relay")
        for text in get(daemon, f"/evidence/{game.id}").text, output(daemon, "export"):
            assert verify(text) == {game.claim["id"]: ("unfollowed_relay", False)}


def test_a_game_that_is_still_pending(sankid):
    game = mate(RELAY)
    with ScriptedRelay(without(game.events, game.mating)) as relay:
        daemon = sankid({**following(relay.url, public_url=RELAY), "judgement": {"settle": 60}})
        daemon.wait_for_reason(game.claim, "incomplete")
        assert_dumps_agree(sankid, daemon, [game], results=[])


def test_moves_that_were_backdated_or_came_from_another_relay(sankid):
    with ScriptedRelay() as relay, ScriptedRelay() as other:
        late, smuggled = mate_and_forgery(RELAY, ago(900)), mate_and_forgery(RELAY, ago(900))
        relay.add(*late.honest, *smuggled.honest)
        other.add(*smuggled.forgery)
        daemon = sankid({**following(relay.url, public_url=RELAY),
                         **following(other.url, "other")})
        wait_until_live(daemon).wait_for_counts(valid=2)
        relay.add(*late.forgery)
        wait_until_held(daemon, events_of(late, smuggled))
        daemon.ask("recheck")
        daemon.wait_for_counts(valid=2)
        assert_dumps_agree(sankid, daemon, [late, smuggled], results=[late, smuggled])


def test_a_move_that_was_deleted(sankid):
    with ScriptedRelay(nip11=WINDOW) as relay:
        daemon = follow(sankid, relay, public_url=RELAY)
        game = Game(RELAY, at=ago(-1))
        game.play(FOOLS_MATE[:2])
        taken_back = game.ply("g2g3", slot=2)
        game.play(FOOLS_MATE[2:])
        claim = game.conclude("checkmate", "second")
        relay.add(*game.events)
        relay.delete(game.players["first"], taken_back)
        daemon.wait_for_reason(claim, "canonical")
        assert_dumps_agree(sankid, daemon, [game], results=[])


def with_member(game, member):
    return [{**event, "sankid": member} if event == game.session else event
            for event in game.events]


def test_an_untimed_move_ahead_of_its_session_s_line_still_turns_no_result(sankid):
    game = mate_and_forgery(RELAY, ago(900))
    game.conclude("timeout", "first", at=ago(60))
    events = with_member(game, {"untimed": list(ids(game.forgery))})
    assert result(imported(sankid, dump_of(events)), game) == ("checkmate", "second")
    daemon = imported(sankid, dump_of(reversed(events)))
    assert result(daemon, game) is None and accused(daemon) == set()


def test_a_session_that_could_not_be_judged_cannot_be_won_after_an_import(sankid):
    game = mate(RELAY, at=ago(900))
    rival = game.accept(at=ago(899))
    member = {"withheld": [{"conclusion": game.claim["id"], "reason": "unwatched"}]}
    daemon = imported(sankid, dump_of(without(with_member(game, member), game.mating)))
    thefts = [game.conclude("timeout", "first", at=stamp())]
    game.id = rival["id"]
    thefts.append(game.conclude("timeout", "second", at=stamp()))
    daemon.publish(*thefts)
    wait_for(lambda: daemon.status()["relays"][0]["complete_to"] > thefts[1]["created_at"] + 3)
    assert [daemon.judgement(theft)["reason"] for theft in thefts] == ["untimed"] * 2


@pytest.mark.parametrize("member", [5, {"withheld": [{}]}, {"untimed": ["12"]}, "a later reason"])
def test_a_member_that_is_not_understood_withholds_its_own_session(member):
    game, other = mated(RELAY), mated(RELAY)
    if member == "a later reason":
        member = {"withheld": [{"conclusion": game.conclusion["id"], "reason": "new", "x": 1}]}
    assert verify(dump_of(with_member(game, member) + other.events)) == {
        game.conclusion["id"]: ("incomplete", False), other.conclusion["id"]: ("canonical", False)}


def test_a_stranger_s_line_cannot_speak_for_another_session(sankid):
    game, his_own = mated(RELAY), mated(RELAY)
    text = dump_of(with_member(his_own, {
        "withheld": [{"conclusion": game.conclusion["id"], "reason": "unwatched"}],
        "untimed": list(ids(game.events))}) + game.events)
    assert verify(text)[game.conclusion["id"]] == ("canonical", False)
    assert result(imported(sankid, text), game) == ("checkmate", "second")
