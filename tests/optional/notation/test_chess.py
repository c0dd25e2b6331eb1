"""SAN, FEN, check and a game's end are python-chess's."""
import ctypes
import random

import chess

import libsanki
from chess_play import choose, content, is_over
from libsanki import library


def compare(board, game):
    position = ctypes.c_void_p(library.sanki_game_position(game))
    state = library.sanki_game_state(game)
    assert libsanki.fen(position, state.counters) == board.fen()
    assert libsanki.fen(*libsanki.from_fen(board.fen(en_passant="fen"))) == board.fen()
    assert library.sanki_in_check(position, int(not board.turn)) == board.is_check()
    assert (state.status != 0) == (is_over(board) or state.length == 600), board.fen()
    assert (state.occurrences > 1) == board.is_repetition(2)
    return position, state.status


def test_random_games_with_moves_taken_back():
    dice, spellings = random.Random(1), 0
    for _ in range(150):
        board = chess.Board()
        game = ctypes.c_void_p(library.sanki_game_create(*libsanki.from_fen(board.fen())))
        while not (now := compare(board, game))[1]:
            for move in board.legal_moves if dice.random() < 0.2 else [choose(board, dice)]:
                san = board.san(move)
                assert libsanki.write("san", now[0], content(move)) == san, board.fen()
                for text in san, board.lan(move), move.uci():
                    assert libsanki.parse("san", now[0], text) == content(move), board.fen()
                spellings += 1
            if board.move_stack and dice.random() < 0.05:
                board.pop()
                assert library.sanki_game_undo(game)
            else:
                board.push(move := choose(board, dice))
                assert library.sanki_game_play(game, *libsanki.sized(content(move))) == 0
        library.sanki_game_destroy(game)
    print(f"\n{spellings} moves in SAN")
