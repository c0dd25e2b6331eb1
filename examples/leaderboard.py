#!/usr/bin/env python3
"""A leaderboard that stays right through revisions, withdrawals and downtime.

    examples/leaderboard.py http://127.0.0.1:7447 board.db [--cadence blitz] [--follow]

It keeps the latest result of each session, and adds up the points from those. A page of results
and the place after it are saved in one transaction, so either side may stop at any moment.
It trusts the server; docs/clients.md shows how to check the signatures too.
"""
import argparse
import http.client
import json
import sqlite3
import sys
import time
import urllib.request

# The reference rules, by their Rule System event and by their manifest.
REFERENCE_RULES = {"000006e9da2118b7fdcdb87e13f0e30b1120676957b0b5ca9932e7b4756f9322",
                   "77fdae02bbdfa49b97d0c4f67b7990811e564293263eec40668618679c5a94ea"}
SCHEMA = """
    CREATE TABLE IF NOT EXISTS scores(session, player, cadence, points,
                                      PRIMARY KEY(session, player));
    CREATE TABLE IF NOT EXISTS place AS SELECT 0 AS cursor;
"""

Tags = list[list[str]]


def value(tags: Tags, name: str) -> str | None:
    return next((tag[1] for tag in tags if tag[0] == name), None)


def is_rated(tags: Tags) -> bool:
    """Not under house rules, and no no-show. Results from sankid 0.1.0 say neither."""
    rules = [tag[1] for tag in tags if tag[0] == "rules" or tag[3:] == ["rules"]]
    return REFERENCE_RULES.issuperset(rules) and int(value(tags, "plies") or 2) >= 2


def record(board: sqlite3.Connection, tags: Tags) -> None:
    """A revision replaces the session's scores. A withdrawal has no `result` tags."""
    session = value(tags, "d")
    board.execute("DELETE FROM scores WHERE session = ?", [session])
    if is_rated(tags):
        board.executemany("INSERT INTO scores VALUES(?, ?, ?, ?)", [
            (session, tag[1], value(tags, "c"), int(tag[2]) / 100)
            for tag in tags if tag[0] == "result"])


def read_page(board: sqlite3.Connection, url: str) -> bool:
    """False once there is nothing new."""
    cursor, = board.execute("SELECT cursor FROM place").fetchone()
    with urllib.request.urlopen(f"{url}/results?after={cursor}&limit=1000", timeout=30) as page:
        lines = [json.loads(line) for line in page.read().splitlines()]
    with board:
        for line in lines:
            record(board, line["event"]["tags"])
            board.execute("UPDATE place SET cursor = ?", [line["cursor"]])
    return bool(lines)


def catch_up(board: sqlite3.Connection, url: str) -> None:
    while True:
        try:
            if not read_page(board, url):
                return
        except (OSError, http.client.HTTPException) as error:
            print(f"{url}: {error}; trying again", file=sys.stderr)
            time.sleep(1)


def table(board: sqlite3.Connection, cadence: str | None) -> str:
    rows = board.execute("""
        SELECT player, sum(points), count(*) FROM scores WHERE :cadence = cadence
        OR :cadence IS NULL GROUP BY player ORDER BY 2 DESC, 3, 1 LIMIT 20""", {"cadence": cadence})
    return "".join(f"{player} {points:g} of {games}\n" for player, points, games in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description="The best 20 players of a sankid.")
    parser.add_argument("url")
    parser.add_argument("database")
    parser.add_argument("--cadence", choices=["blitz", "rapid", "byoyomi", "correspondence"])
    parser.add_argument("--follow", action="store_true", help="print it again when it changes")
    arguments = parser.parse_args()
    board = sqlite3.connect(arguments.database)
    board.executescript(SCHEMA)
    shown = None
    while True:
        catch_up(board, arguments.url.rstrip("/"))
        if shown != (shown := table(board, arguments.cadence)):
            print(shown, flush=True)
        if not arguments.follow:
            return
        time.sleep(1)


if __name__ == "__main__":
    main()
