"""What the tests of following and of the outbox share."""
import time

from daemon import following
from operating import held, ids
from programs import wait_for
from sanki import FOOLS_MATE, Game
from signing import Key


def ago(seconds):
    return int(time.time()) - seconds


def mate(url, at=None, **options):
    """A game, a while ago, that second wins: `claim` says so and `mating` is its last Ply."""
    game = Game(url, at=ago(20) if at is None else at, **options)
    game.mating = game.play(FOOLS_MATE)[-1]
    game.claim = game.conclude("checkmate", "second")
    return game


def lie(url, at=None, **options):
    """A game whose `claim` of checkmate is false."""
    game = Game(url, at=ago(20) if at is None else at, **options)
    game.play(FOOLS_MATE[:2])
    game.claim = game.conclude("checkmate", "second")
    return game


def without(events, *gone):
    return [event for event in events if event not in gone]


def filler(count, at, per_second=None, session="0" * 64, keys=1):
    """Plies of no game, from `at` on: all in that second, or so many in each."""
    signers = [Key() for _ in range(keys)]
    return [signers[i % keys].sign(3423, [["e", session, "", "game_session"]], str(i),
                                   at + (i // per_second if per_second else 0))
            for i in range(count)]


def state_of(daemon, index=0):
    return daemon.status()["relays"][index]


def wait_until_live(daemon, index=0):
    wait_for(lambda: state_of(daemon, index)["state"] == "live")
    return daemon


def follow(sankid, relay, config=None, **settings):
    """A daemon that has caught up with the relay."""
    return wait_until_live(sankid({**following(relay.url, **settings), **(config or {})}))


def wait_until_held(daemon, events):
    wanted = ids(events)
    wait_for(lambda: daemon.status()["events"] >= len(wanted) and wanted <= held(daemon))


def asks_for_plies_of(game, filters):
    """Whether a REQ is an inquiry about that game's moves."""
    return any(game.id in query.get("#e", []) and 3423 in query.get("kinds", [])
               for query in filters)
