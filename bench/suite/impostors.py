"""Honest blitz beside strangers who look just like players: older connections, real games, a human
pace. Their moves are signed beforehand, so the flood is not bound by its sender's speed."""
import argparse
import contextlib
import multiprocessing
import os
import time

from blitz import Blitz
from crowd import Peer, message
from daemon import Daemon
from hostile import STRANGERS_NICENESS, WARM_UP_SECONDS, allow_crowds
from loads import soon
from measure import row, status
from sanki import Game
from traffic import sankid

CONNECTIONS = 4000
MOVES_A_SECOND = 3
SIGNING_SECONDS = 0.0002  # a generous guess, for one move
SENT_AT_ONCE = 50


def seat(daemon: Daemon, peers: list[Peer]) -> list[Game]:
    games = []
    for pair in zip(peers[::2], peers[1::2]):
        games.append(Game(daemon.url, at=soon()))
        assert all(peer.ask("EVENT", event)[2] for peer, event in zip(pair, games[-1].events))
    return games


def flood(peers: list[Peer], moves: list[bytes], start: int) -> None:
    os.nice(STRANGERS_NICENESS)
    for number, move in enumerate(moves):
        if number % SENT_AT_ONCE == 0:
            time.sleep(max(0, start + number / CONNECTIONS / MOVES_A_SECOND - time.time()))
        peers[number % CONNECTIONS].socket.sendall(move)


def play_beside(daemon: Daemon, addresses: int, seconds: float) -> str:
    peers = [Peer(daemon.port, f"203.0.113.{number % addresses}" if addresses else "")
             for number in range(CONNECTIONS)]
    games = seat(daemon, peers)
    rounds = int(seconds + WARM_UP_SECONDS + 2) * MOVES_A_SECOND
    start = int(time.time() + rounds * CONNECTIONS * SIGNING_SECONDS) + 2
    moves = [message("EVENT", game.ply("x", 2 * step + side, at=start + step // MOVES_A_SECOND + 4))
             for step in range(rounds) for game in games for side in range(2)]
    with contextlib.closing(Blitz(daemon.port, seconds, judged=True)) as blitz:
        assert time.time() < start, "the moves were not signed in time"
        crowd = multiprocessing.get_context("fork").Process(
            target=flood, args=(peers, moves, start))
        crowd.start()
        try:
            time.sleep(start + WARM_UP_SECONDS - time.time())
            before = status(daemon)
            delays = blitz.play()
            after = status(daemon)
        finally:
            crowd.kill()
            crowd.join()
    for peer in peers:
        peer.socket.close()
    return (f"{delays.of_moves()}, {delays.of_verdicts()}, "
            f"{after['stored'] - before['stored']:,} events stored, "
            f"{after['relays'][0]['outages'] - before['relays'][0]['outages']} outages")


def measure(bench: argparse.Namespace) -> None:
    allow_crowds()
    for addresses in 64, 0:
        with sankid() as daemon:
            figures = play_beside(daemon, addresses, bench.seconds)
        row(f"{CONNECTIONS:,} impostors, {MOVES_A_SECOND} moves a second each, from "
            f"{addresses or 'unknown'} addresses", figures)
