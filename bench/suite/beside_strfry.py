"""How soon after its cutoff a game on a real strfry with the plugin has its result on the feed.

It is set up as docs/strfry.md says, behind nginx. With $SANKI_BOTS, Sashité's bots play too.
"""
import concurrent.futures
import itertools
import json
import math
import os
import subprocess
import time

from client import Client
from daemon import RESULT, free_port
from measure import row
from programs import json_lines, wait_for
from setting_up import in_front_of, nginx, set_up
from signing import tag_values
from traffic import PUBLIC_URL, Traffic

# At a move a second each, less their pauses, these make 200 events a second.
GAMES_AT_ONCE = 230
CONCLUSION = 3425
BOT_GAMES_AT_ONCE = 30
BOT_GAME_SECONDS = 25  # at most, as they are set up here


def games(bench) -> list[dict]:
    """So many seconds of play, soon to start. The games that would end later are cut short."""
    start = int(time.time()) + 5 + bench.play // 10
    traffic = Traffic(bench.directory, "live", games=GAMES_AT_ONCE + 10 * bench.play, plies=20,
                      interleaved=GAMES_AT_ONCE, pace=1, start=start, attested=0, rivals=0,
                      false_claims=0, redundant=0, relay=PUBLIC_URL)
    return sorted((event for event in json_lines(traffic.path.read_text())
                   if event["created_at"] < start + bench.play),
                  key=lambda event: event["created_at"])


def play(url: str, events: list[dict]) -> None:
    """Sends each second's events evenly over that second."""
    with Client(url) as client, concurrent.futures.ThreadPoolExecutor() as pool:
        answers = pool.submit(lambda: [client.receive() for _ in events])
        for second, group in itertools.groupby(events, lambda event: event["created_at"]):
            due = list(group)
            for number, event in enumerate(due):
                time.sleep(max(0, second + number / len(due) - time.time()))
                client.send("EVENT", event)
        refusals = [answer[3] for answer in answers.result() if not answer[2]]
        assert not refusals, f"{len(refusals)} events were refused, the first as {refusals[0]}"


def play_bots(url: str, table: int, start: int, end: int) -> list[str]:
    """Game after game, each lost on time after a few moves. Returns their sessions."""
    sessions = []
    time.sleep(max(0, start + table * BOT_GAME_SECONDS / 2 / BOT_GAMES_AT_ONCE - time.time()))
    while time.time() < end - BOT_GAME_SECONDS:
        printed = subprocess.check_output([
            os.environ["SANKI_BOTS"], "--socket", url, "--designate", PUBLIC_URL, "--variant",
            ("chess", "ogi", "xiongqi")[table % 3], "--time-control", "0,5,1", "--stop-after",
            str(2 + len(sessions) % 2), "--max-secs", "120"])
        sessions += tag_values(json.loads(printed), "e")
    return sessions


def note_results(client: Client, name: str, arrivals: dict[str, float]) -> None:
    """Until the daemon is gone."""
    while True:
        session, = tag_values(client.next_event(name), "d")
        arrivals.setdefault(session, time.time())


def report(work: str, url: str, sessions: list[str], arrivals: dict[str, float]) -> None:
    def cutoff(session: str) -> int:
        return min(claim["created_at"]
                   for claim in relay.query({"kinds": [CONCLUSION], "#e": [session]}))
    with Client(url) as relay:
        delays = sorted(arrivals[session] - cutoff(session) for session in sessions)
    row(work, f"median {delays[len(delays) // 2]:.2f} s, 99th percentile "
              f"{delays[math.ceil(0.99 * len(delays)) - 1]:.2f} s, worst {delays[-1]:.2f} s "
              f"of {len(delays):,}")


def measure(bench) -> None:
    work = "beside strfry: a result on the feed, after its cutoff"
    if "STRFRY" not in os.environ:
        return row(work, "skipped: STRFRY is not set")
    arrivals: dict[str, float] = {}
    url = f"ws://127.0.0.1:{(port := free_port())}"
    with concurrent.futures.ThreadPoolExecutor(BOT_GAMES_AT_ONCE + 1) as pool, \
            set_up(PUBLIC_URL, show_log=False) as site, \
            in_front_of(site, nginx, bench.directory, port):
        daemon = site[1]
        feed = daemon.client()
        pool.submit(note_results, feed, feed.subscribe({"kinds": [RESULT]})[0], arrivals)
        events = games(bench)
        tables = [pool.submit(play_bots, url, table, events[0]["created_at"],
                              events[-1]["created_at"])
                  for table in range(BOT_GAMES_AT_ONCE * ("SANKI_BOTS" in os.environ))]
        play(url, events)
        generated = [tag_values(event, "e")[0] for event in events if event["kind"] == CONCLUSION]
        by_bots = [session for table in tables for session in table.result()]
        wait_for(lambda: arrivals.keys() >= {*generated, *by_bots})
        daemon.wait_for_counts(invalid=0, unverifiable=0)
        rate = daemon.status()["events"] / bench.play
        report(f"{work}, at {rate:.0f} events/s", url, generated, arrivals)
        if by_bots:
            report("the same for the games of Sashité's bots among them", url, by_bots, arrivals)
        else:
            row("Sashité's bots", "skipped: SANKI_BOTS is not set, or --play is too short")
