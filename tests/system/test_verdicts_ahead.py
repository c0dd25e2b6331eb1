"""A game that is stamped ahead began before its date."""
import time

from feeding import get
from followed import ago, follow, wait_until_held
from operating import output
from sanki import FOOLS_MATE, Game
from scripted_relay import CLOCK, WINDOW, ScriptedRelay
from verdicts import finding, stopped


def stating(since):
    return {**CLOCK, "sankid": {**CLOCK["sankid"], "clock_since": since}}


def test_a_restored_club_speaks_for_no_game_that_may_have_begun_before(sankid):
    club = sankid()
    output(club, "backup", backup := club.directory / "backup.db")
    with stopped(club):
        latest_date = ago(-5)
        output(club, "restore", backup)
    about = get(club, "/", accept="application/nostr+json").json
    assert about["sankid"]["clock_since"] > latest_date + 1


def test_a_game_that_reached_us_before_the_relay_began_again_is_not_trusted(sankid):
    with ScriptedRelay() as relay:
        daemon = follow(sankid, relay)
        game = Game(relay.url, at=ago(-60))
        relay.add(*game.events)
        wait_until_held(daemon, game.events)
        with stopped(daemon):
            relay.nip11 = stating(game.session["created_at"])
            relay.add(claim := game.conclude("checkmate", "second"))
        assert finding(daemon, claim) == ("loose_relay", False)


def test_a_game_that_began_just_before_we_came_is_unwatched(sankid):
    with ScriptedRelay(nip11=WINDOW) as relay:
        games = []

        def begin(*_):
            if not games:
                games.append(Game(relay.url, at=int(time.time()) + 5))
                games[0].play(FOOLS_MATE)
                games[0].claim = games[0].conclude("checkmate", "second")
                relay.add(*games[0].events)
                relay.remove(games[0].events[4])
        relay.on_request = begin
        daemon = follow(sankid, relay)
        reason, accused = finding(daemon, games[0].claim)
        assert reason == "unwatched" and not accused
