"""What the tests of results, lists and syncing share."""
import time
import urllib.parse

from feeding import get
from operating import LONG_AGO, load
from programs import json_lines, wait_for
from sanki import FOOLS_MATE, Game


def asked(daemon, path, **parameters):
    response = get(daemon, f"{path}?{urllib.parse.urlencode(parameters)}")
    assert response.status == 200, response.text
    return response


def log_of(daemon, path, **parameters):
    return json_lines(asked(daemon, path, **parameters).text)


def listed(daemon, path, **parameters):
    """Every page of /games or /standings."""
    rows, after = [], ""
    while after is not None:
        page = asked(daemon, path, after=after, **parameters).json
        rows += page[path[1:]]
        after = page["next"]
    return rows


def scores(daemon, **parameters):
    return {row["pubkey"]: (row["wins"], row["draws"], row["losses"], row["points"])
            for row in listed(daemon, "/standings", **parameters)}


def resigned(url, at=LONG_AGO, loser="first", moves=FOOLS_MATE[:2], **options):
    game = Game(url, at=at, **options)
    game.play(moves)
    game.conclusion = game.conclude("resignation", {"first": "second", "second": "first"}[loser],
                                    by=loser)
    return game


def load_results(daemon, games):
    load(daemon, [event for game in games for event in game.events])
    wait_for(lambda: {game.id for game in games} <= {
        row["session"] for row in listed(daemon, "/games", limit=5000) if row["result"]})


def distrust(daemon, game, *words):
    """Withdraws the verdicts of a game that was played long ago; with --undo, brings them back."""
    began = game.session["created_at"]
    daemon.ask("distrust", daemon.url, "--from", began - 1, "--until", began + 100, "--yes", *words)


def at_the_start_of_a_second():
    time.sleep(1.02 - time.time() % 1)
