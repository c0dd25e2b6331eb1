"""Honest games, and how long their moves and verdicts take."""
import dataclasses
import selectors
import threading
import time

from crowd import Peer
from sanki import FOOLS_MATE, SEATS, Game
from signing import tag_values

TABLES = 16
MOVE_SECONDS = 0.25
# A claim is final when the relay's window has passed its second.
FINAL_AFTER = 2
GIVE_UP_AFTER = 10


@dataclasses.dataclass
class Delays:
    """In seconds. What never came counts as the time for which it was awaited."""
    moves: list[float] = dataclasses.field(default_factory=list)
    verdicts: list[float] = dataclasses.field(default_factory=list)
    refused: int = 0

    def of_moves(self) -> str:
        moves = sorted(self.moves)
        figures = (f"{1e3 * moves[(len(moves) - 1) * part // 100]:.1f}" for part in (50, 99, 100))
        return f"moves {' / '.join(figures)} ms, {self.refused} refused"

    def of_verdicts(self) -> str:
        return f"verdicts at most {1e3 * max(self.verdicts):.0f} ms late"


class Blitz:
    """Pairs of connections, each with enough games begun to play for so many seconds."""

    def __init__(self, port: int, seconds: float, judged: bool) -> None:
        self.judged = judged
        self.rounds = int(seconds / MOVE_SECONDS / (len(FOOLS_MATE) + 1)) + 1
        self.tables = [(Peer(port), Peer(port)) for _ in range(TABLES)]
        self.games = [[self.begin(port, table) for table in self.tables]
                      for _ in range(self.rounds)]
        self.awaited: dict[tuple[Peer, str], tuple[list[float], float]] = {}
        self.delays = Delays()
        self.selector = selectors.PollSelector()
        for table in self.tables:
            for peer in table:
                self.selector.register(peer, selectors.EVENT_READ, peer)

    @staticmethod
    def begin(port: int, table: tuple[Peer, Peer]) -> Game:
        game = Game(f"ws://127.0.0.1:{port}", at=int(time.time()) + 1)
        game.clock = None
        for peer, event in zip(table, game.events):
            assert peer.ask("EVENT", event)[2]
            peer.ask("REQ", game.id, {"kinds": [3423, 3425, 33425], "#e": [game.id]})
        return game

    def listen(self, until: float, or_done: bool = False) -> None:
        while time.time() < until and (self.awaited or not or_done):
            for key, _ in self.selector.select(until - time.time()):
                peer = key.data
                for verb, *rest in peer.read():
                    self.delays.refused += verb == "OK" and not rest[1]
                    name = verb == "EVENT" and (tag_values(rest[1], "d") or [rest[1]["id"]])[0]
                    if (peer, name) in self.awaited:
                        delays, since = self.awaited.pop((peer, name))
                        delays.append(time.time() - since)

    def move(self, game: Game, table: tuple[Peer, Peer], slot: int) -> None:
        concludes = slot == len(FOOLS_MATE)
        seat = 1 if concludes else slot % 2
        event = game.conclude("checkmate", SEATS[seat]) if concludes else game.ply(FOOLS_MATE[slot])
        self.awaited[table[1 - seat], event["id"]] = self.delays.moves, time.time()
        table[seat].send("EVENT", event)
        if concludes and self.judged:
            final_at = event["created_at"] + FINAL_AFTER
            self.awaited[table[0], game.id] = self.delays.verdicts, final_at

    def play(self) -> Delays:
        for games in self.games:
            for slot in range(len(FOOLS_MATE) + 1):
                for game, table in zip(games, self.tables):
                    self.move(game, table, slot)
                    self.listen(time.time() + MOVE_SECONDS / TABLES)
        self.listen(time.time() + GIVE_UP_AFTER, or_done=True)
        for delays, since in self.awaited.values():
            delays.append(time.time() - since)
        return self.delays

    def close(self) -> None:
        for table in self.tables:
            for peer in table:
                peer.socket.close()


class Newcomer(threading.Thread):
    """Connects with fresh keys and begins a game, trying again as a client would."""

    def __init__(self, port: int) -> None:
        super().__init__()
        self.port, self.took = port, None

    def run(self) -> None:
        began = time.time()
        while self.took is None and time.time() < began + GIVE_UP_AFTER:
            try:
                peer = Peer(self.port)
                with peer.socket:
                    game = Game(f"ws://127.0.0.1:{self.port}", at=int(time.time()) + 1)
                    if all(peer.ask("EVENT", event)[2] for event in game.events):
                        self.took = time.time() - began
            except OSError:
                pass
            time.sleep(0.1)
