"""What the daemon sends to pages that watch games."""
import contextlib
import json

from feeding import LiveGame, get, mate, narrow_socket, publish_all
from followed import follow, wait_until_live
from operating import LONG_AGO, load
from sanki import FOOLS_MATE, Game
from scripted_relay import ScriptedRelay
from signing import Key
from test_games import generate
from watching import QUIET_MOVES, Spectator


def test_a_move_costs_each_spectator_only_the_end_of_the_story(sankid):
    daemon = sankid()
    game = LiveGame(daemon.url)
    game.play(QUIET_MOVES[:-1])
    publish_all(daemon, game.events)
    with contextlib.ExitStack() as stack:
        crowd = [stack.enter_context(Spectator(daemon, game.id)) for _ in range(100)]
        for spectator in crowd:
            spectator.until_moves(game, 39)
        whole = crowd[0].received
        daemon.publish(game.ply(QUIET_MOVES[-1]))
        for spectator in crowd:
            assert spectator.until_moves(game, 40)["half_moves"][-1]["notation"] == "Rh8-g8"
            assert spectator.received - whole < whole / 5


def test_one_who_does_not_read_delays_nobody_and_later_gets_the_latest_story(sankid):
    daemon = sankid()
    game = LiveGame(daemon.url)
    publish_all(daemon, game.events)
    with Spectator(daemon, game.id, socket=narrow_socket(daemon)) as idle, \
            Spectator(daemon, game.id) as keen:
        for count, move in enumerate(QUIET_MOVES, 1):
            junk = [game.ply(f"{'象' * 70}{i}", slot=count + 1) for i in range(4)]
            publish_all(daemon, junk)  # or the move might overtake it
            daemon.publish(game.ply(move))
            latest = keen.until_moves(game, count)
        assert idle.until_moves(game, 40) == latest


def test_more_stories_than_fit_in_memory_all_reach_their_watchers(sankid):
    daemon = sankid()
    events = generate(f"--games 0 --marathon 72 --relay {daemon.url}")
    load(daemon, events)
    claims = [event["id"] for event in events if event["kind"] == 3425][:72]
    with contextlib.ExitStack() as stack:
        # The last comes when the texts of the first have been dropped.
        for start in 0, 24, 48, 0:
            spectator = stack.enter_context(Spectator(daemon, *claims[start:start + 24]))
            for claim in claims[start:start + 24]:
                story = spectator.until(claim, lambda told: told.get("half_moves"))
                assert story["judgement"]["conclusion"] == claim
                assert len(spectator.texts[claim]) > 2 ** 25 / 128


def test_a_follower_tells_moves_that_it_does_not_serve_and_says_when_its_relay_is_down(sankid):
    with ScriptedRelay() as relay:
        daemon = follow(sankid, relay)
        game = Game(relay.url)
        with Spectator(daemon, game.id) as spectator:
            assert spectator.until(game.id) == {}
            game.ply("e2e4")
            relay.add(*game.events)
            spectator.until_moves(game, 1)
            relay.stop()
            spectator.until(game.id, lambda _: spectator.pulse["relays_behind"])
            assert spectator.pulse["relays_behind"] == [{"connected": False, "url": relay.url}]
            relay.start()
            wait_until_live(daemon)
            relay.add(game.ply("e7e5"))
            spectator.until_moves(game, 2)
            spectator.until(game.id, lambda _: not spectator.pulse["relays_behind"])


def test_an_attested_move_appears_with_its_attestation(sankid):
    timestamper = Key()
    with ScriptedRelay() as relay:
        daemon = follow(sankid, relay, timestamper=timestamper.pubkey)
        game = Game(timestamper=timestamper)
        relay.add(*game.events)
        with Spectator(daemon, game.id) as spectator:
            ply = game.ply("e2e4", attest=False)
            relay.add(ply)
            assert spectator.until(game.id, lambda story: story.get("skipped"))["half_moves"] == []
            relay.add(game.attest(ply))
            spectator.until_moves(game, 1)


def test_a_verdict_reaches_those_who_watch_the_game_or_the_claim(sankid):
    daemon = sankid()
    game = LiveGame(daemon.url)
    game.play(FOOLS_MATE)
    claim = game.conclude("checkmate", winner="second")
    with Spectator(daemon, game.id, claim["id"]) as spectator:
        assert spectator.until(claim["id"]) == {}
        revision = spectator.pulse["revision"]
        publish_all(daemon, game.events)
        for name in game.id, claim["id"]:
            spectator.until(name, lambda story: (story.get("judgement") or {}).get("state")
                            == "valid")
        spectator.until(game.id, lambda _: spectator.pulse["revision"] != revision)


def test_other_ids_lead_to_their_game(sankid):
    daemon = sankid()
    direct, claim, lie = mate(daemon, lie=True)
    paired = Game(daemon.url, at=LONG_AGO, matchmaker=Key())
    load(daemon, paired.events)
    daemon.wait_for_reason(claim, "canonical")
    daemon.wait_for_reason(lie, "wrong_verdict")
    player = paired.players["second"].pubkey
    expected = {
        direct.founding["id"]: {"see": direct.id}, direct.events[2]["id"]: {"see": direct.id},
        daemon.results()[0]["id"]: {"see": direct.id},
        daemon.notices()[0]["id"]: {"see": lie["id"]},
        paired.founding["id"]: {"see": paired.id},
        paired.open_challenges[1]["id"]: {"see": paired.id}, player: {"player": player}}
    with Spectator(daemon, *expected) as spectator:
        assert {name: spectator.until(name) for name in expected} == expected


def test_a_bad_watch_is_refused_and_a_new_one_replaces_the_last(sankid):
    daemon = sankid()
    with daemon.client() as client:
        for ids in ["x"], [7], ["0" * 64] * 25:
            client.send("WATCH", *ids)
            assert "up to 24 ids" in client.receive(lambda message: message[0] == "NOTICE")[1]
    one, other = LiveGame(daemon.url), LiveGame(daemon.url)
    publish_all(daemon, one.events + other.events)
    with Spectator(daemon, one.id, one.id) as spectator:
        spectator.until_moves(one, 0)
        spectator.watch(other.id)
        spectator.until_moves(other, 0)
        daemon.publish(one.ply("e2e4"), other.ply("e2e4"))
        spectator.until_moves(other, 1)
        assert spectator.stories[one.id]["half_moves"] == []


def test_false_claims_are_listed_by_their_date_and_signer(sankid):
    daemon = sankid()
    claims = []
    for age in 1, 3, 2:
        game = Game(daemon.url, at=LONG_AGO - 1000 * age)
        claims.append(game.conclude("checkmate", winner="first", at=game.now() + 60))
        game.conclude("checkmate", winner="first", by=Key())
        load(daemon, game.events)
    daemon.wait_for_counts(invalid=6)

    def page(query):
        answer = get(daemon, f"/claims?{query}").json
        return [claim["conclusion"] for claim in answer["claims"]], answer["next"]
    first, after = page("limit=2&signer=")
    assert first == [claims[0]["id"], claims[2]["id"]]
    assert page(f"after={after}") == page(f"signer={claims[1]['pubkey']}") == (
        [claims[1]["id"]], None)
    for bad in "limit=0", "limit=501", "after=7", "signer=x", "player=x":
        assert get(daemon, f"/claims?{bad}").status == 400


def test_names_come_from_held_profiles(sankid):
    daemon = sankid()
    profiles = [({"name": "ann"}, "ann"), ({"display_name": "Bo \"B\"", "name": "bo"}, 'Bo "B"'),
                ({"display_name": "", "about": [1], "name": "é" * 40}, "é" * 32),
                ({"name": "evil\u202ename"}, None), ({"name": 7}, None), ("junk", None)]
    keys = [Key() for _ in profiles]
    daemon.publish(*(key.sign(0, content=json.dumps(profile))
                     for key, (profile, _) in zip(keys, profiles)))
    names = get(daemon, "/names/" + ",".join(key.pubkey for key in [*keys, Key()])).json
    assert names == {key.pubkey: name for key, (_, name) in zip(keys, profiles) if name}
    for bad in "", "abc", keys[0].pubkey + ",", ",".join([keys[0].pubkey] * 101):
        assert get(daemon, f"/names/{bad}").status == 400
