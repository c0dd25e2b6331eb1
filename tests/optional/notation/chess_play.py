"""Seeded games of python-chess."""
import json

import chess


def choose(board, dice):
    """A legal move, leaning toward those that random play seldom makes."""
    moves = list(board.legal_moves)
    rare = [move for move in moves
            if move.promotion or board.is_castling(move) or board.is_en_passant(move)]
    return dice.choice(rare if rare and dice.random() < 0.7 else moves)


def is_over(board):
    """As Sanki has it: nobody needs to claim a draw."""
    return board.is_game_over() or board.is_repetition() or board.is_fifty_moves()


def content(move):
    return json.dumps([chess.square_name(move.from_square), chess.square_name(move.to_square),
                       move.promotion and chess.piece_name(move.promotion)], separators=(",", ":"))
