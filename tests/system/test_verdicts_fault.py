"""Invalid is not guilty: a claim that was right on what its signer could see gets no notice."""
import pytest

from feeding import LiveGame
from followed import ago, follow
from operating import events_of
from programs import dump_of, json_lines, sankictl
from sanki import FOOLS_MATE, Game
from scripted_relay import ScriptedRelay
from signing import Key
from verdicts import accused, ever_accused, finding, judged, play_slowly, result, wait_until

RELAY = "wss://relay.example.org"


def opening(moves=2, seconds=300, **options):
    game = Game(RELAY, at=ago(3000), time_control=[(str(seconds),)], **options)
    play_slowly(game, FOOLS_MATE[:moves])
    return game


def resignation_overtaken_by_a_draw_offer():
    game = opening()
    game.clock += 20
    game.ply("g2g3", tags=[["draw"]])
    return game, game.conclude("resignation", "first", by="second")


def flag_saved_at_the_last_moment():
    game = opening(seconds=30)
    game.clock += 26
    game.ply("g2g3")
    return game, game.conclude("timeout", "second", at=game.clock + 1)


def mate_undone_by_a_move_slipped_in_before():
    game = opening(4)
    game.ply("g2g3", slot=2, at=game.clock - 4)
    return game, game.conclude("checkmate", "second")


def draw_offer_replaced_by_a_plain_move():
    game = opening()
    game.clock += 20
    game.ply("g2g3", tags=[["draw"]])
    game.ply("h2h3", slot=2, at=game.clock - 1)
    return game, game.conclude("agreement", by="second")


def hidden_in_a_flood():
    game, claim = resignation_overtaken_by_a_draw_offer()
    for number in range(200):
        game.ply(f"no move {number}", slot=4 + number % 20 * 2, at=claim["created_at"])
    return game, claim


def resignation_attested_after_a_flag_fell():
    game = opening(seconds=30, timestamper=Key("timestamper"))
    claim = game.conclude("resignation", "first", by="second", at=game.clock + 27, attest=False)
    game.attest(claim, at=game.clock + 28)  # when White's flag had fallen
    return game, claim


def mate_that_lacks_its_attestation():
    game = opening(3, timestamper=Key("timestamper"))
    game.ply(FOOLS_MATE[3], attest=False)
    return game, game.conclude("checkmate", "second", at=game.clock + 30)


def mate_after_a_move_stamped_ahead():
    game = opening()
    now = game.clock + 20
    game.ply("g2g4", at=now + 5)
    game.ply("d8h4", at=now)
    return game, game.conclude("checkmate", "second", at=now)


def acceptance_of_an_offer_stamped_ahead():
    game = opening()
    now = game.clock + 20
    game.ply("g2g3", tags=[["draw"]], at=now + 3)
    return game, game.conclude("agreement", by="second", at=now)


def resignation_of_a_game_stamped_ahead():
    game = opening(0)
    return game, game.conclude("resignation", "second", by="first",
                               at=game.session["created_at"] - 4)


def mate_that_never_was():
    game = opening()
    return game, game.conclude("checkmate", "second")


def flag_that_was_saved_long_before():
    game = opening(seconds=60)
    game.ply("g2g3", at=game.clock + 30)
    return game, game.conclude("timeout", "second", at=game.clock + 70)


def denial_of_a_mate_just_played():
    game = opening(4)
    return game, game.conclude("checkmate", "first")


def lie_behind_the_liars_own_flood():
    game = opening()
    for number in range(200):
        game.ply(f"no move {number}", slot=3 + number % 20 * 2)
    return game, game.conclude("checkmate", "second")


def attested_lie():
    game = opening(timestamper=Key("timestamper"))
    return game, game.conclude("checkmate", "second", at=game.clock + 30)


HONEST = [mate_after_a_move_stamped_ahead, acceptance_of_an_offer_stamped_ahead,
          resignation_of_a_game_stamped_ahead,
          resignation_overtaken_by_a_draw_offer, flag_saved_at_the_last_moment,
          mate_undone_by_a_move_slipped_in_before, draw_offer_replaced_by_a_plain_move,
          hidden_in_a_flood, resignation_attested_after_a_flag_fell,
          mate_that_lacks_its_attestation]
LIES = [mate_that_never_was, flag_that_was_saved_long_before, denial_of_a_mate_just_played,
        lie_behind_the_liars_own_flood, attested_lie]


@pytest.mark.parametrize("judge", ["a follower", "the built-in relay", "verify"])
def test_only_a_plain_lie_is_at_fault(sankid, judge):
    scenes = {scene: scene() for scene in HONEST + LIES
              if judge != "the built-in relay" or "attest" not in scene.__name__}
    events = events_of(*(game for game, _ in scenes.values()))
    with ScriptedRelay(events, nip77=True) as relay:
        if judge == "verify":
            found = {line["conclusion"]: line for line in
                     json_lines(sankictl("--json", "verify", "-", input=dump_of(events)).stdout)}
        else:
            if judge == "a follower":
                daemon = follow(sankid, relay, public_url=RELAY,
                                timestamper=Key("timestamper").pubkey)
            else:
                daemon = sankid({"feed": {"public_url": RELAY}})
                daemon.ctl("import", "--relay", RELAY, "-", input=dump_of(events))
            found = {claim["id"]: judged(daemon, claim) for _, claim in scenes.values()}
            assert accused(daemon) == {claim["id"] for scene, (_, claim) in scenes.items()
                                       if scene in LIES}
    assert ({scene.__name__: (found[claim["id"]]["reason"], found[claim["id"]].get("at_fault"))
             for scene, (_, claim) in scenes.items()}
            == {scene.__name__: ("before_start" if scene is resignation_of_a_game_stamped_ahead
                                 else "wrong_verdict", scene in LIES) for scene in scenes})


def test_a_move_that_reaches_the_relay_after_the_claim_accuses_nobody(sankid):
    daemon = sankid()
    resigned, flagged = LiveGame(daemon.url), LiveGame(daemon.url, time_control=[("2",)])
    resigned.play(FOOLS_MATE[:2])
    daemon.publish(*events_of(resigned, flagged))
    flag = flagged.session["created_at"] + 3
    wait_until(flag - 4)
    claims = [resigned.conclude("resignation", "first", by="second", at=flag),
              flagged.conclude("timeout", "second", at=flag)]
    daemon.publish(*claims, resigned.ply("g2g3", tags=[["draw"]], at=flag),
                   flagged.ply("e2e4", at=flag - 1))
    assert [finding(daemon, claim) for claim in claims] == [("wrong_verdict", False)] * 2
    assert accused(daemon) == set() and daemon.results() == []


def test_a_mate_whose_attestation_comes_after_grace_never_has_a_notice(sankid):
    game, claim = mate_that_lacks_its_attestation()
    with ScriptedRelay(game.events) as relay:
        daemon = follow(sankid, relay, timestamper=game.timestamper.pubkey)
        assert finding(daemon, claim) == ("wrong_verdict", False)
        relay.add(game.attest(game.events[-3]))
        daemon.wait_for_reason(claim, "canonical")
        assert result(daemon, game) == ("checkmate", "second") and ever_accused(relay) == set()
