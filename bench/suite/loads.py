"""What strangers may send within the limits. Each load prepares, and returns its strangers."""
import dataclasses
import functools
import hashlib
import itertools
import json
import os
import time
from collections.abc import Callable, Iterable, Iterator

import recipes
from crowd import HANG_UP, PING, UNFINISHED, Stranger, frame, message
from sanki import FOOLS_MATE, Game
from signing import Key

LONG_AGO = 1700000000


@dataclasses.dataclass
class World:
    url: str
    size: int  # 1, or 10 for ten times as much
    honest: list[Game]  # empty until the strangers set out
    # For sankid alone: what is imported first, and settings that change once that is judged.
    stored: list[dict] = dataclasses.field(default_factory=list)
    settings: dict = dataclasses.field(default_factory=dict)


class Again:
    """A script that starts afresh with each connection."""

    def __init__(self, make: Callable[[], Iterable[bytes]]) -> None:
        self.make = make

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.make())


def many(world: World, count: int, script: Iterable[bytes], **manner: bool) -> list[Stranger]:
    return [Stranger(script, **manner) for _ in range(count * world.size)]


def forever(piece: bytes) -> Iterable[bytes]:
    return itertools.repeat(piece * (1 + 16384 // len(piece)))


def events(make: Callable[[], dict]) -> Again:
    return Again(lambda: (message("EVENT", make()) for _ in itertools.count()))


def unique() -> str:
    return os.urandom(32).hex()


def soon() -> int:
    return int(time.time()) + 4


def wide_profile(tags: int = 2000) -> dict:
    return Key().sign(0, [["t", os.urandom(8).hex()] for _ in range(tags)])


def attestation(key: Key, of: str, content: str = "") -> dict:
    return key.sign(3410, [["e", of, "", "attests"], ["n", unique()], ["padding", content]])


def huge_session(world: World, plies: int) -> Game:
    game = Game(world.url, at=LONG_AGO)
    game.play(FOOLS_MATE)
    for number in range(plies):
        game.ply(str(number), slot=4)
    game.conclude("checkmate", "second")
    world.stored += game.events
    return game


def get(path: str) -> bytes:
    return f"GET {path} HTTP/1.1\r\nhost: a\r\n\r\n".encode()


def idle(world: World) -> list[Stranger]:
    """nothing"""
    return []


def old_revisions(world: World) -> list[Stranger]:
    """old revisions of a profile whose address 100,000 attestations name"""
    key = Key()
    address = hashlib.sha256(bytes(32) + bytes.fromhex(key.pubkey) + hashlib.sha256().digest())
    world.stored += [attestation(key, address.hexdigest()) for _ in range(100_000 * world.size)]
    world.stored.append(key.sign(0))
    return many(world, 1, events(lambda: key.sign(0, content=unique(), at=1)))


def idle_filters(world: World) -> list[Stranger]:
    """subscriptions that match nothing, and profiles of 2,000 tags"""
    nothing = [{"kinds": [0], "#t": ["common"], "#u": ["none"]}] * 32
    script = [message("REQ", str(number), *nothing) for number in range(25)]
    return many(world, 30, script) + many(world, 30, events(
        lambda: Key().sign(0, [["t", "common"]] * 1999 + [["t", unique()]])))


def full_filters(world: World) -> list[Stranger]:
    """connections that each keep all the filters that they may, and events that meet them all"""
    values = [str(number) for number in range(200)]
    script = [message("REQ", str(number), {"#t": values, "limit": 0, "until": 1})
              for number in range(4)]
    return many(world, 3000, script) + many(
        world, 1, events(lambda: Key().sign(0, [["t", value] for value in values])))


def short_of_space(world: World) -> list[Stranger]:
    """120 KB attestations of nothing, under min_free"""
    world.settings = {"retention": {"min_free": "1000000G"}}
    return many(world, 4, events(lambda: attestation(Key(), unique(), "x" * 120_000)))


def large_events(world: World) -> list[Stranger]:
    """large events from fresh keys"""
    return many(world, 10, events(lambda: Key().sign(0, content="x" * 120_000)))


def small_events(world: World) -> list[Stranger]:
    """challenges from fresh keys"""
    return many(world, 100, events(lambda: Game(world.url, at=soon()).founding))


def wide_counts(world: World) -> list[Stranger]:
    """a 48 KB COUNT of 32 filters over wide events"""
    wanted = [{"kinds": [0], "#t": ["common"], "#u": [os.urandom(4).hex() for _ in range(130)]}]
    tags = [["t", "common"]] + [["u", str(number)] for number in range(1999)]
    return (many(world, 1, events(lambda: Key().sign(0, tags)))
            + many(world, 4, Again(lambda: (message("COUNT", str(number % 8), *wanted * 32)
                                            for number in itertools.count()))))


def rivals(world: World) -> list[Stranger]:
    """more rivals on a founding that has 2,000, each with a Conclusion"""
    game = Game(world.url, at=LONG_AGO)

    def rival(at: int) -> dict:
        return game.accept(tags=[["n", unique()]], at=at)
    for _ in range(2000 * world.size):
        game.id = rival(LONG_AGO)["id"]
        game.conclude("resignation", "first", by="second")
    world.stored += game.events
    return many(world, 1, events(lambda: rival(soon())))


def flooded_session(world: World) -> list[Stranger]:
    """Plies, Conclusions and attestations by strangers in the honest games"""
    targets = itertools.cycle(world.honest)

    def ply() -> dict:
        game = next(targets)
        return Key().sign(3423, [["e", game.id, "", "game_session"], ["step", "1"],
                                 ["p", game.session["pubkey"], "", "opponent"],
                                 ["nonce", "0", "0"]], "x", soon())
    return (many(world, 5, events(ply))
            + many(world, 5, events(lambda: attestation(Key(), next(targets).id)))
            + many(world, 5, events(
                lambda: next(targets).conclude("timeout", by=Key(), at=soon()))))


def pruning(world: World) -> list[Stranger]:
    """nothing, while a session of 100,000 Plies is pruned"""
    huge_session(world, 100_000 * world.size)
    world.settings = {"retention": {"evidence_age": "5s"}}
    return []


def story_readers(world: World) -> list[Stranger]:
    """readers of one huge story, and of its evidence"""
    game = huge_session(world, 20_000)
    return (many(world, 40, forever(get(f"/story/{game.id}")), http=True)
            + many(world, 4, forever(get(f"/evidence/{game.id}")), http=True))


def list_readers(world: World) -> list[Stranger]:
    """readers of the whole lists of games, results and standings, and NIP-77 over everything"""
    for _ in range(2000 * world.size):
        huge_session(world, 0)
    paths = "/results", "/standings?limit=5000", "/games?limit=5000"
    return [one for path in paths for one in many(world, 10, forever(get(path)), http=True)] + many(
        world, 10, forever(message("NEG-OPEN", "a", {}, "6100000200")))


def unfinished(world: World) -> list[Stranger]:
    """connections that each leave a message unfinished"""
    return many(world, 4000, [frame(b'["EVENT",{"content":"' + b"x" * 130_000, UNFINISHED)])


def tagged_strays(world: World) -> list[Stranger]:
    """strays with many tags"""
    return many(world, 10, events(wide_profile)) + many(world, 10, events(lambda: wide_profile(64)))


def oversized(world: World) -> list[Stranger]:
    """events just over the limit"""
    return many(world, 10, forever(message("EVENT", Key().sign(0, content="x" * 130_750))))


def forged_moves(world: World) -> list[Stranger]:
    """forged moves in the honest players' names"""
    targets = itertools.cycle(world.honest)
    return many(world, 100, events(
        lambda: {**next(targets).ply(unique(), slot=0, at=soon()), "sig": "1" * 128}))


def real_games(world: World) -> list[Stranger]:
    """games between strangers, who send Plies as fast as they can, also after a Conclusion"""
    def script() -> Iterator[bytes]:
        while True:
            game = Game(world.url, at=soon())
            yield b"".join(message("EVENT", event) for event in game.events)
            for batch in range(60):
                if batch % 10 == 9:
                    yield message("EVENT", game.conclude("timeout", "first", at=soon()))
                yield b"".join(message("EVENT", game.ply(unique(), slot=slot, at=soon()))
                               for slot in range(20))
    return many(world, 20, Again(script))


def endless_game(world: World, tags: list[list[str]]) -> Iterator[bytes]:
    game = Game(world.url, at=soon())
    yield b"".join(message("EVENT", event) for event in game.events)
    for slot in range(300):
        yield message("EVENT", game.ply("x", slot, tags, at=soon()))
        game.events.clear()


def many_games(world: World) -> list[Stranger]:
    """a thousand games between strangers, with Plies of the largest ordinary size"""
    return many(world, 1000, Again(lambda: endless_game(world, [["padding", "x" * 3000]])))


def light_games(world: World) -> list[Stranger]:
    """a thousand games between strangers, with usual Plies as fast as they can"""
    return many(world, 1000, Again(lambda: endless_game(world, [])))


def passing_movers(world: World) -> list[Stranger]:
    """games between strangers, with a new connection for each move"""
    def script(games: list[Game]) -> Iterator[bytes]:
        if not games:
            games.append(Game(world.url, at=soon()))
            yield b"".join(message("EVENT", event) for event in games[0].events)
        games[0].events.clear()
        yield message("EVENT", games[0].ply(unique(), slot=0, at=soon()))
        yield HANG_UP
    return [Stranger(Again(functools.partial(script, []))) for _ in range(500 * world.size)]


def spectators(world: World) -> list[Stranger]:
    """spectators of every honest game, some with 200 subscriptions"""
    def ids() -> list[str]:
        return [game.id for game in world.honest]
    return (many(world, 200, Again(lambda: [message("REQ", "a", {"kinds": [3423], "#e": ids()})]))
            + many(world, 100, Again(lambda: [message("WATCH", *ids()[:24])]))
            + many(world, 30, [message("REQ", str(number), {"limit": 0}) for number in range(200)]))


def firehoses(world: World) -> list[Stranger]:
    """subscribers to everything, and small events"""
    return many(world, 3000, [message("REQ", "a", {"limit": 0})]) + many(
        world, 4, events(lambda: Key().sign(0)))


def deaf_readers(world: World) -> list[Stranger]:
    """requests for large events that are never read"""
    return (many(world, 1, [message("EVENT", Key().sign(0, content="x" * 120_000))
                            for _ in range(40)])
            + many(world, 300, forever(message("REQ", "a", {"kinds": [0]})), reads=False))


def tiny_messages(world: World) -> list[Stranger]:
    """floods of tiny requests, junk, empty fragments and pings"""
    pieces = (message("REQ", "a", {}), frame(b"1"), frame(b"", PING))
    return [one for piece in pieces for one in many(world, 30, forever(piece))] + many(
        world, 30, Again(lambda: itertools.chain([frame(b"", UNFINISHED)], forever(frame(b"", 0)))))


def churn(world: World) -> list[Stranger]:
    """connections that come and go, and floods of HTTP requests"""
    return many(world, 50, [message("REQ", "a", {"limit": 1}), HANG_UP]) + [
        one for path in ("/metrics", "/") for one in many(world, 25, forever(get(path)), http=True)]


def costliest(world: World) -> list[Stranger]:
    """the costliest that `bench/run costliest` has found"""
    found = json.loads(recipes.FOUND.read_text())
    return many(world, 1, [b"".join(recipes.furnishing())]) + [
        one for recipe in found for one in many(world, 10, forever(recipes.cook(recipe, 0)))]


LOADS = {load.__name__.replace("_", "-"): load for load in (
    idle, old_revisions, idle_filters, full_filters, short_of_space, large_events, small_events,
    wide_counts, rivals, flooded_session, pruning, story_readers, list_readers, unfinished,
    tagged_strays, oversized, forged_moves, real_games, many_games, light_games, passing_movers,
    spectators, firehoses, deaf_readers, tiny_messages, churn, costliest)}
