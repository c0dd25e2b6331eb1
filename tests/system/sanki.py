"""Single Sanki events, for tests that need each one just so. `sanki-games` plays whole games.

    game = Game("wss://relay.example.org", at=1700000000)   # at=None: each event is stamped now
    game.play(FOOLS_MATE)
    claim = game.conclude("checkmate", winner="second")
    game.events                                             # all of them, in the order made
"""
import json
import time

from signing import Key

RULES = "000006e9da2118b7fdcdb87e13f0e30b1120676957b0b5ca9932e7b4756f9322"
NONCE = ["nonce", "0", "0"]
SEATS = ("first", "second")
FOOLS_MATE = ("f2f3", "e7e5", "g2g4", "d8h4")  # second mates; both must play chess
ARMIES = {"chess": ("P", "QK", "W"), "ogi": ("F", "IK", "J"), "xiongqi": ("S", "EG", "C")}


def initial_position(first, second):
    def ranks(variant):
        soldier, middle, _ = ARMIES[variant]
        return [f"+{soldier}" * 8, f"-RNB{middle}^BN-R"]
    board = [rank.lower() for rank in reversed(ranks(second))] + ["8"] * 4 + ranks(first)
    return f"{'/'.join(board)} / {ARMIES[first][2]}/{ARMIES[second][2].lower()}"


def content_of(move):
    """'e2e4' as a Ply spells it; anything else is left as it is."""
    if len(move) == 4 and move[1].isdigit():
        return json.dumps([move[:2], move[2:], None], separators=(",", ":"))
    return move


class Game:
    """A founding and its Game Session, which `second` signs.

    With `timestamper`, a Key, it is attested, and each event gets an attestation unless it is
    made with attest=False. With `matchmaker`, a Key, the founding is a Pairing.
    """

    def __init__(self, relay=None, at=None, players=None, variants=("chess", "chess"),
                 time_control=(("300", "3"),), rules=("e", RULES, "", "rules"),
                 timestamper=None, matchmaker=None, good_for=120):
        self.players = dict(zip(SEATS, players or (Key(), Key())))
        self.variants = dict(zip(SEATS, variants))
        self.timestamper = timestamper
        self.clock = at
        self.good_for = good_for
        self.events = []
        self.half_moves = 0
        timing = (["p", timestamper.pubkey, "", "timestamper"] if timestamper
                  else ["timing_relay", relay])
        self.terms = [["game", "sanki"], list(rules), timing]
        periods = [["time_control", *period] for period in time_control]
        self.founding = (self._pair(matchmaker, periods) if matchmaker
                         else self._challenge(periods))
        self.session = self.accept()
        self.id = self.session["id"]

    def now(self):
        return int(time.time()) if self.clock is None else self.clock

    def _each(self, name, value):
        return [[name, key.pubkey, value(seat)] for seat, key in self.players.items()]

    def _seating(self):
        return ([["p", key.pubkey, "", "player"] for key in self.players.values()]
                + self._each("seat", str))

    def _add(self, key, kind, tags, content="", at=None, attest=True):
        event = key.sign(kind, tags, content, self.now() if at is None else at)
        self.events.append(event)
        if self.timestamper and attest and kind >= 3422:
            self.attest(event)
        return event

    def _challenge(self, periods):
        return self._add(self.players["first"], 3420, [
            ["p", self.players["second"].pubkey, "", "opponent"], *self.terms, *periods,
            ["seat", "first"], ["accept_until", str(self.now() + self.good_for)], NONCE])

    def _pair(self, matchmaker, periods):
        until = str(self.now() + self.good_for)
        self.open_challenges = [
            self._add(key, 3418, [["p", matchmaker.pubkey, "", "matchmaker"], *self.terms,
                                  *periods, ["accept_until", until], NONCE])
            for key in self.players.values()]
        return self._add(matchmaker, 3419, [
            *(["e", challenge["id"], "", "open_challenge"] for challenge in self.open_challenges),
            *self._seating(), *self.terms, *periods, *self._each("variant", self.variants.get),
            ["found_until", until]])

    def accept(self, by="second", tags=(), **stamp):
        """A Game Session on the founding; after the first, a rival."""
        marker = "pairing" if self.founding["kind"] == 3419 else "direct_challenge"
        return self._add(self.players[by], 3422, [
            ["e", self.founding["id"], "", marker], *self.terms, *self._seating(),
            *self._each("variant", self.variants.get), *tags,
        ], initial_position(*self.variants.values()), **stamp)

    def attest(self, event, at=None):
        return self._add(self.timestamper, 3410, [["e", event["id"], "", "attests"]],
                         at=event["created_at"] if at is None else at)

    def ply(self, move, slot=None, tags=(), **stamp):
        """The next half-move, a second later; or another candidate for `slot`, counted from 0."""
        if slot is None:
            slot, self.half_moves = self.half_moves, self.half_moves + 1
            self.clock = self.clock and self.clock + 1
        mover, other = (self.players[SEATS[(slot + turn) % 2]] for turn in (0, 1))
        return self._add(mover, 3423, [
            ["e", self.id, "", "game_session"], ["p", other.pubkey, "", "opponent"],
            ["step", str(slot // 2 + 1)], NONCE, *tags], content_of(move), **stamp)

    def play(self, moves):
        return [self.ply(move) for move in moves]

    def conclude(self, status, winner=None, by=None, tags=(), **stamp):
        """Signed by `by` (a seat or a Key), else by the winner, else by first."""
        signer = by if isinstance(by, Key) else self.players[by or winner or "first"]
        points = self._each("result", lambda seat: "50" if not winner else
                            "100" if seat == winner else "0")
        return self._add(signer, 3425, [["e", self.id, "", "game_session"], *self._seating(),
                                        *points, NONCE, *tags], status, **stamp)
