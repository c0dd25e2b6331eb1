"""What the test_verdicts files share: what a daemon has made public, and the scenes' pace."""
import concurrent.futures
import contextlib
import os
import signal
import time

from daemon import NOTICE
from feeding import get
from operating import lines
from programs import wait_for
from sanki import FOOLS_MATE, SEATS, Game
from signing import tag_values


def wait_until(moment):
    """For scenes in which time itself must pass, as for a flag to fall."""
    time.sleep(max(0, moment - time.time()))


def side_by_side(*cases):
    """Like parametrize, but all at once, since such a scene spends its time waiting."""
    def decorate(scene):
        def test(sankid):
            with concurrent.futures.ThreadPoolExecutor(len(cases)) as pool:
                runs = [pool.submit(scene, sankid, case) for case in cases]
            for case, run in zip(cases, runs):
                if run.exception():
                    raise AssertionError(f"in the case {case}") from run.exception()
        return test
    return decorate


def judged(daemon, claim):
    """The claim's judgement, once it is no longer pending."""
    try:
        return wait_for(lambda: (judgement := daemon.judgement(claim)).get("state", "pending")
                        != "pending" and judgement)
    except AssertionError:
        raise AssertionError(f"still pending: {daemon.judgement(claim)}") from None


def finding(daemon, claim):
    """The claim's reason, and whether a notice stands against it."""
    return judged(daemon, claim)["reason"], claim["id"] in accused(daemon)


def result(daemon, game):
    """The published result as (status, winner); None if there is none, or it was voided."""
    for event in daemon.query({"kinds": [33425], "#d": [game.id]}):
        if (status := tag_values(event, "s")[0]) != "void":
            points = {tag[1]: tag[2] for tag in event["tags"] if tag[0] == "result"}
            return status, next((seat for seat in SEATS
                                 if points[game.players[seat].pubkey] == "100"), None)
    return None


def wait_for_result(daemon, game, expected):
    """A revision waits for the next second, since it needs a later date."""
    wait_for(lambda: result(daemon, game) == expected)


def accused(daemon):
    """The Conclusions against which a notice stands."""
    return {tag_values(notice, "e")[0] for notice in daemon.notices()}


def ever_accused(relay):
    return {tag_values(label, "e")[0] for label in relay.written(NOTICE)}


def published(daemon):
    return lines(daemon, "export", "--published")


def rechecked(daemon):
    daemon.ask("recheck")
    wait_for(lambda: daemon.status()["queues"]["agenda"] == 0)
    return daemon


def complaint(daemon):
    """What /health says, once it fails."""
    return wait_for(lambda: (answer := get(daemon, "/health")).status == 503 and answer.text)


@contextlib.contextmanager
def frozen(daemon):
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        # Its other threads run on until one has taken the signal.
        os.waitid(os.P_PID, daemon.process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        yield
    finally:
        daemon.process.send_signal(signal.SIGCONT)


@contextlib.contextmanager
def stopped(daemon):
    daemon.stop()
    yield
    daemon.start()


def play_slowly(game, moves):
    """Three seconds a move, which leaves room to date another candidate before each."""
    plies = []
    for move in moves:
        game.clock += 2
        plies.append(game.ply(move))
    return plies


def mate_and_forgery(url, at):
    """Black mates. With the `forgery`, dated before g4, White takes the queen and wins on time."""
    game = Game(url, at=at, time_control=[("15",)])
    blunder = play_slowly(game, FOOLS_MATE)[2]
    game.claim = game.conclude("checkmate", "second")
    game.honest = list(game.events)
    game.forgery = [game.ply("g2g3", slot=2, at=blunder["created_at"] - 1), game.ply("g3h4")]
    return game
