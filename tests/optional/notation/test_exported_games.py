"""python-chess plays games, the daemon judges and exports them, and python-chess reads them."""
import collections
import io
import json
import random

import chess
import chess.pgn

from chess_play import choose, content, is_over
from daemon import Daemon, following
from feeding import get
from redraft import RELAY, T0
from sanki import SEATS, Game
from scripted_relay import ScriptedRelay
from signing import Key

GAMES = 1000
WHITE = Key()
NAME = 'Zoë {x} ] 1-0'


def ending(board):
    """The status and the winner; a game that is not over is resigned by the side to move."""
    waiting = SEATS[board.turn == chess.WHITE]
    for status, reached in [("stalemate", board.is_stalemate()),
                            ("insufficient", board.is_insufficient_material()),
                            ("repetition", board.is_repetition()),
                            ("movelimit", board.is_fifty_moves())]:
        if reached:
            return status, None
    return "checkmate" if board.is_checkmate() else "resignation", waiting


def played(dice, at):
    board, game = chess.Board(), Game(RELAY, at=at, players=(WHITE, Key()))
    for _ in range(dice.choice([20, 80, 160, 500])):
        if not is_over(board):
            board.push(move := choose(board, dice))
            game.ply(content(move))
    status, winner = ending(board)
    game.conclude(status, winner, by=SEATS[board.turn != chess.WHITE])
    return game, board, {"first": "1-0", "second": "0-1", None: "1/2-1/2"}[winner]


def test_a_thousand_games_reach_the_same_positions():
    dice = random.Random(1)
    games = {each[0].id: each for each in (played(dice, T0 + i) for i in range(GAMES))}
    stranger = Game(RELAY, at=T0 + GAMES // 2, variants=("ogi", "chess"))
    stranger.play(["b1c3", "d7d5", "c3d5", "e7e6", '[null,"e4","fu"]'])
    stranger.conclude("resignation", "second", by="first")
    with ScriptedRelay() as relay:
        relay.add(*stranger.events, *(event for each in games.values() for event in each[0].events))
        daemon = Daemon({**following(relay.url, public_url=RELAY), "club": {"enabled": True}})
        daemon.start()
        try:
            daemon.wait_for_counts(valid=GAMES + 1)
            daemon.publish(WHITE.sign(0, [], json.dumps({"name": NAME})))
            text = daemon.ctl("export", "--pgn").stdout
            assert get(daemon, "/pgn").text == text
        finally:
            daemon.close(show_log=False)

    stream, statuses = io.StringIO(text), collections.Counter()
    while read := chess.pgn.read_game(stream):
        if read.headers["GameId"] == stranger.id:
            continue
        _, board, result = games.pop(read.headers["GameId"])
        assert not read.errors and read.end().board().fen() == board.fen()
        assert list(read.mainline_moves()) == board.move_stack
        assert (read.headers["Result"], read.headers["White"]) == (result, NAME)
        assert [node.clock() for node in read.mainline()] == [
            302 + ply // 2 * 2 for ply in range(board.ply())]
        statuses[read.headers["SankiStatus"]] += 1
    print(f"\n{dict(statuses)}")
    assert not games
