"""Games with one true and one false claim, and the check that each got its due."""
from programs import wait_for
from sanki import FOOLS_MATE, Game
from signing import is_genuine, tag_values


def dispute(relay_url, **options):
    game = Game(relay_url, **options)
    game.play(FOOLS_MATE)
    game.false_claim = game.conclude("checkmate", winner="first")
    game.true_claim = game.conclude("checkmate", winner="second")
    return game


def named(events, tag):
    return sorted(value for event in events for value in tag_values(event, tag)[:1])


def assert_justice(daemon, games, relay=None):
    """Each game has one result and one notice, and nothing else was ever published."""
    daemon.wait_for_counts(valid=len(games), invalid=len(games), pending=0, unverifiable=0)
    false_claims = sorted(game.false_claim["id"] for game in games)
    published = [event for start in range(0, len(games), 100) for event in daemon.query(
        {"kinds": [33425], "#d": [game.id for game in games[start:start + 100]]},
        {"kinds": [1985], "#E": [game.id for game in games[start:start + 100]]})]
    results = [event for event in published if event["kind"] == 33425]
    assert named(results, "d") == sorted(game.id for game in games)
    assert set(named(results, "s")) == {"checkmate"}
    assert named([event for event in published if event["kind"] == 1985], "e") == false_claims
    assert daemon.query({"kinds": [5]}) == []
    assert all(map(is_genuine, published))
    if relay:
        def distinct_writes():
            return {event["id"]: event for event in relay.written()}.values()
        wait_for(lambda: len(distinct_writes()) >= len(games))
        assert named(distinct_writes(), "e") == false_claims
