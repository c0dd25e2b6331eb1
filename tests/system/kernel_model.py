"""A naive position kernel that reads GGN as it stands, to check the compiled tables against.

It knows one variant, with no castling or en passant. A board maps squares to tokens such as "k^".
"""
import re


def is_first(token):
    return token.isupper()


def read(feen):
    ranks, hands, styles = feen.split()
    board = {}
    for rank, text in zip("87654321", ranks.split("/")):
        cells = re.findall(r"\.|[A-Za-z]\^?", re.sub(r"\d", lambda run: "." * int(run[0]), text))
        board.update({file + rank: cell for file, cell in zip("abcdefgh", cells) if cell != "."})
    held = [token for count, token in re.findall(r"(\d*)([A-Za-z])", hands)
            for _ in range(int(count or 1))]
    return board, sorted(held), is_first(styles[0])


class Model:
    def __init__(self, variant, ggn):
        self.variant, self.ggn = variant, ggn

    def qpi(self, token):
        style = self.variant["style"]
        return f"{style if is_first(token) else style.lower()}:{token}"

    def holds(self, board, first, name, value):
        if name not in board:
            return value == "empty"
        return value == self.qpi(board[name]) or value == "enemy" and is_first(board[name]) != first

    def targets(self, board, token, source, only=None):
        table = self.ggn[self.qpi(token)].get(source, {})
        return [to for to in only or table if any(
            all(self.holds(board, is_first(token), *item) for item in way["must"].items())
            and not any(self.holds(board, is_first(token), *item)
                        for item in way.get("deny", {}).items())
            for way in table.get(to, []))]

    def in_check(self, board, first):
        royals = [name for name, token in board.items()
                  if "^" in token and is_first(token) == first]
        return any(self.targets(board, token, name, royals)
                   for name, token in board.items() if is_first(token) != first)

    def board_moves(self, board, held, first):
        for source, token in board.items():
            for to in self.targets(board, token, source) if is_first(token) == first else []:
                rest = {name: other for name, other in board.items() if name != source}
                hands = sorted(held + [board[to].swapcase()]) if to in board else held
                rule = self.variant["promotion"].get(token.upper())
                if rule and int(to[1]) == rule["rank"]["first" if first else "second"]:
                    for letter in rule["targets"]:
                        name = self.variant["pieces"][letter]["name"]
                        yield ((source, to, name if len(rule["targets"]) > 1 else None),
                               {**rest, to: letter if first else letter.lower()}, hands)
                else:
                    yield (source, to, None), {**rest, to: token}, hands

    def drops(self, board, held, first):
        rules = self.variant["drops"]
        for token in set(held):
            letter, hands = token.upper(), list(held)
            hands.remove(token)
            allowed = is_first(token) == first and letter in rules["letters"]
            for to in self.targets(board, token, "*") if allowed else []:
                after = {**board, to: token}
                nifu = letter in rules["nifu"] and any(
                    name[0] == to[0] and other == token for name, other in board.items())
                mate = (letter in rules["uchifuzume"] and self.in_check(after, not first)
                        and not self.in_check(after, first)
                        and not any(self.legal(after, hands, not first)))
                if not nifu and not mate:
                    yield (None, to, self.variant["pieces"][letter]["name"]), after, hands

    def legal(self, board, held, first):
        """Yields each legal move with the position after it."""
        for kind in self.board_moves, self.drops:
            for move, after, hands in kind(board, held, first):
                if not self.in_check(after, first):
                    yield move, (after, hands, not first)
