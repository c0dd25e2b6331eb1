"""How soon a move reaches those who watch its game, and what they cost."""
import contextlib
import selectors
import statistics
import time

import measure as meter
from daemon import following
from measure import row
from sanki import Game
from traffic import sankid
from watching import QUIET_MOVES, Spectator


def wait_for_all(sockets, wanted):
    """Reads raw bytes, since parsing 500 stories would take longer than sending them."""
    with selectors.DefaultSelector() as selector:
        for sock in sockets:
            selector.register(sock, selectors.EVENT_READ, bytearray())
        while selector.get_map():
            ready = selector.select(10)
            assert ready, "a spectator never saw the move"
            for key, _ in ready:
                key.data.extend(key.fileobj.recv(1 << 16))
                if wanted in key.data:
                    selector.unregister(key.fileobj)


def watch(relay, watched, count):
    game = Game(relay.url)
    relay.publish(*game.events)
    acknowledged, seen = [], []
    with contextlib.ExitStack() as stack, relay.client() as player:
        crowd = [stack.enter_context(Spectator(watched, game.id)) for _ in range(count)]
        for spectator in crowd:
            spectator.until_moves(game, 0)
        spent = meter.processor_seconds(watched)
        for move in QUIET_MOVES:
            ply = game.ply(move)
            sent = time.monotonic()
            player.publish(ply)
            acknowledged.append(1000 * (time.monotonic() - sent))
            wait_for_all([spectator.socket.sock for spectator in crowd], ply["id"].encode())
            seen.append(1000 * (time.monotonic() - sent))
            time.sleep(0.1)
        spent = 1000 * (meter.processor_seconds(watched) - spent) / len(QUIET_MOVES)
    return (f"{statistics.median(seen):.1f} ms median, {max(seen):.1f} worst; the player's OK in "
            f"{statistics.median(acknowledged):.1f}; {spent:.1f} ms of processor a move")


def measure(_):
    with sankid() as relay, sankid(following(relay.url)) as follower:
        meter.until(follower, lambda now: now["relays"][0]["state"] == "live")
        for place, watched in ("the built-in relay", relay), ("a follower", follower):
            for count in 1, 500:
                row(f"a move reaches the last of {count} watching on {place}",
                    watch(relay, watched, count))
