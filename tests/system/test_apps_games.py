"""/games and /standings, and their verbs."""
import collections
import gzip
import json
import random
import time

import pytest

from apps import asked, distrust, listed, load_results, log_of, resigned, scores
from feeding import LiveGame, get, publish_all
from operating import LONG_AGO, lines, load, mated, output
from programs import ROOT, wait_for
from sanki import FOOLS_MATE, RULES, SEATS, Game
from signing import Key, tag_values

DAY = 86400
MIDNIGHT = LONG_AGO // DAY * DAY  # 2023-11-14
CADENCES = {"blitz": [("180", "2")], "rapid": [("600",)], "byoyomi": [("0", "30", "1")]}


def row_of(daemon, game, **parameters):
    return next((row for row in listed(daemon, "/games", **parameters)
                 if row["session"] == game.id), {})


def wait_for_row(daemon, game, **members):
    return wait_for(lambda: members.items() <= (row := row_of(daemon, game)).items() and row)


def season(url, players):
    """Games in no order, each with what the filters should see in it."""
    dice = random.Random(1)
    games = []
    for _ in range(240):
        cadence = dice.choice(list(CADENCES))
        game = Game(url, at=MIDNIGHT + DAY // 4 * dice.randrange(20),
                    players=dice.sample(players, 2),
                    variants=dice.choices(["chess", "ogi", "xiongqi"], k=2),
                    time_control=CADENCES[cadence])
        if game.founding["id"] in {other.founding["id"] for other in games}:
            continue
        game.cadence, game.winner = cadence, dice.choice([*SEATS, None])
        if game.winner:
            game.conclude("resignation", game.winner, by=SEATS[game.winner == "first"])
        else:
            game.ply("b1c3", tags=[["draw"]])
            game.conclude("agreement", by="second")
        games.append(game)
    return games


def tally(games):
    counts = collections.defaultdict(lambda: [0, 0, 0, 0])
    for game in games:
        for seat, key in game.players.items():
            column = 1 if not game.winner else 0 if seat == game.winner else 2
            counts[key.pubkey][column] += 1
            counts[key.pubkey][3] += (2 - column) / 2
    return {player: tuple(count) for player, count in counts.items()}


def test_every_filter_gives_the_games_and_standings_that_it_should(sankid):
    daemon = sankid()
    players = [Key() for _ in range(12)]
    games = season(daemon.url, players)
    load_results(daemon, games)
    me = players[0].pubkey

    def began(game):
        return game.session["created_at"]

    for filters, matches in [
        ({}, lambda game: True),
        ({"state": "concluded", "rules": RULES}, lambda game: True),
        ({"state": "running"}, lambda game: False),
        ({"rules": "0" * 64}, lambda game: False),
        ({"variant": "ogi"}, lambda game: "ogi" in game.variants.values()),
        ({"variant": "ogi/chess"}, lambda game: {*game.variants.values()} == {"chess", "ogi"}),
        ({"variant": "chess/chess"}, lambda game: {*game.variants.values()} == {"chess"}),
        ({"cadence": "byoyomi", "variant": "chess", "since": MIDNIGHT + DAY}, lambda game: (
            game.cadence == "byoyomi" and "chess" in game.variants.values()
            and began(game) >= MIDNIGHT + DAY)),
        ({"since": "2023-11-15", "until": "2023-11-16"},
         lambda game: MIDNIGHT + DAY <= began(game) < MIDNIGHT + 3 * DAY),
    ]:
        wanted = list(filter(matches, games))
        rows = listed(daemon, "/games", limit=7, **filters)
        assert sorted(row["session"] for row in rows) == sorted(game.id for game in wanted)
        assert [row["started_at"] for row in rows] == sorted(map(began, wanted), reverse=True)
        assert listed(daemon, "/games", limit=200, **filters) == rows
        assert listed(daemon, "/games", limit=3, player=me, **filters) == [
            row for row in rows if me in (player["pubkey"] for player in row["players"].values())]

        standings = listed(daemon, "/standings", limit=2, **filters)
        assert scores(daemon, **filters) == tally(wanted)
        assert standings == listed(daemon, "/standings", **filters)
        assert [row["rank"] for row in standings] == list(range(1, len(standings) + 1))
        assert standings == sorted(standings, key=lambda row: (-row["points"], row["games"]))
        assert listed(daemon, "/standings", player=me, **filters) == [
            row for row in standings if row["pubkey"] == me]

    for verb in "games", "standings":
        assert lines(daemon, verb, "--all") == listed(daemon, f"/{verb}")
        assert lines(daemon, verb, "--player", me[:10], "--cadence", "rapid", "--variant", "ogi",
                     "--since", "2023-11-15", "--rules", RULES) == listed(
            daemon, f"/{verb}", player=me, cadence="rapid", variant="ogi", since="2023-11-15")
        assert me[:12] in output(daemon, verb, "--player", me)
        assert daemon.ctl(verb, "--cadence", "bullet").returncode != 0


def states_of(daemon, game):
    """Those under which it is listed, to all and among its player's games alike."""
    states, own = ([state for state in ("running", "ended", "concluded")
                    if row_of(daemon, game, state=state, player=player)]
                   for player in ("", game.players["second"].pubkey))
    assert states == own
    return states


def test_a_game_runs_ends_and_is_concluded(sankid):
    daemon = sankid()
    game = LiveGame(daemon.url)
    first, second = game.players.values()
    publish_all(daemon, [*game.events, first.sign(0, content='{"name":"<Ann>"}')])
    began = game.session["created_at"]
    assert wait_for_row(daemon, game, state="running") == {
        "session": game.id, "state": "running", "rules": RULES, "cadence": "blitz",
        "players": {"first": {"pubkey": first.pubkey, "name": "<Ann>", "variant": "chess"},
                    "second": {"pubkey": second.pubkey, "name": None, "variant": "chess"}},
        "time_control": [{"duration": 300, "increment": 3, "plies": None}], "started_at": began,
        "deadline": began + 300, "ended_at": None, "plies": 0, "status": None, "result": None,
        "judgement": None}

    lie = game.conclude("stalemate")
    publish_all(daemon, [lie])
    daemon.wait_for_reason(lie, "wrong_verdict")
    publish_all(daemon, game.play(FOOLS_MATE[:3]))
    assert wait_for_row(daemon, game, state="running", plies=3)["judgement"]["state"] == "invalid"
    assert states_of(daemon, game) == ["running"]

    publish_all(daemon, [mate := game.ply(FOOLS_MATE[3])])
    wait_for_row(daemon, game, state="ended", status="checkmate", ended_at=mate["created_at"],
                 result=None, deadline=None)
    assert states_of(daemon, game) == ["ended"]
    assert scores(daemon) == {}

    publish_all(daemon, [claim := game.conclude("checkmate", "second")])
    wait_for_row(daemon, game, state="concluded", status="checkmate", plies=4,
                 ended_at=claim["created_at"], result={"first": 0, "second": 100})
    assert states_of(daemon, game) == ["concluded"]
    assert scores(daemon) == {first.pubkey: (0, 0, 1, 0), second.pubkey: (1, 0, 0, 1)}


def test_a_flag_falls_with_no_event(sankid):
    daemon = sankid()
    game = LiveGame(daemon.url, time_control=[("0", "2", "1")])
    publish_all(daemon, game.events)
    flag = game.session["created_at"] + 2
    wait_for_row(daemon, game, state="ended", status="timeout", ended_at=flag, result=None)
    assert time.time() > flag
    assert lines(daemon, "sessions")[0]["unclaimed"] == "timeout"
    assert "timeout" in output(daemon, "sessions")


def test_only_the_session_that_counts_is_a_game(sankid):
    daemon = sankid()
    contested = Game(daemon.url, at=LONG_AGO, matchmaker=Key())
    unfounded, later = Game(daemon.url, at=LONG_AGO), Game(daemon.url, at=LONG_AGO)
    scheduled = later.accept(tags=[["start_at", str(2 ** 39)]])
    load(daemon, [*contested.events[:-1], rival := contested.accept("first", at=LONG_AGO + 1),
                  unfounded.session, later.founding, scheduled])

    def sessions(**filters):
        return {row["session"] for row in listed(daemon, "/games", **filters)}
    wait_for(lambda: sessions(until=2 ** 40) == {rival["id"], scheduled["id"]})
    load(daemon, [contested.session, unfounded.founding])
    wait_for(lambda: sessions() == {contested.id, unfounded.id})


def test_the_standings_count_only_results_that_stand(sankid):
    daemon = sankid()
    players = Key(), Key()
    doubted = mated(daemon.url, players=players)
    load_results(daemon, [doubted, resigned(daemon.url, LONG_AGO + DAY, "second", players=players)])
    both = {key.pubkey: (1, 0, 1, 1) for key in players}
    assert scores(daemon) == both
    distrust(daemon, doubted)
    row = wait_for_row(daemon, doubted, state="concluded", result=None, status=None)
    assert row["judgement"]["state"] == "unverifiable"
    assert scores(daemon) == scores(daemon.restart()) == {
        players[0].pubkey: (1, 0, 0, 1), players[1].pubkey: (0, 0, 1, 0)}
    distrust(daemon, doubted, "--undo")
    wait_for(lambda: scores(daemon) == both)


@pytest.mark.parametrize("path", ["/games", "/standings"])
def test_a_bad_filter_is_refused(sankid, path):
    daemon = sankid()
    assert asked(daemon, path).json[path[1:]] == []
    for query in ["player=me", "variant=Chess", "variant=a/b/c", "cadence=bullet", "state=valid",
                  "since=2027-02-30", "until=soon", "limit=0", "limit=5001", "after=x", "rules=1",
                  "colour=red", "variant=%zz"]:
        response = get(daemon, f"{path}?{query}")
        assert response.status == 400 and response.json["error"], query


def test_what_version_1_published_is_listed_and_not_signed_again(sankid):
    folder = ROOT / "tests/databases/1"
    contents = json.loads((folder / "contents.json").read_text())
    daemon = sankid({"retention": {"stray_age": "36500d"}}, start=False)
    daemon.state.mkdir()
    (daemon.state / "key").write_text("01" * 32)
    daemon.database.write_bytes(gzip.decompress((folder / "sankid.db.gz").read_bytes()))
    daemon.start()
    results = [event for event in contents["published"] if event["kind"] == 33425]
    notices = [event for event in contents["published"] if event not in results]
    standing = {tag_values(event, "d")[0]: json.loads(event["content"]) for event in results}
    points = collections.Counter()
    for _, player, share in (tag for event in results for tag in event["tags"]
                             if tag[0] == "result"):
        points[player] += int(share) / 100
    assert results and notices
    for _ in range(2):
        assert [line["event"] for line in log_of(daemon, "/results")] == results
        assert [line["event"] for line in log_of(daemon, "/notices")] == notices
        assert {row["session"]: (row["status"], row["result"], row["ended_at"])
                for row in listed(daemon, "/games", cadence="blitz") if row["result"]} == {
            session: (*said["expected"].values(), said["cutoff"])
            for session, said in standing.items()}
        assert {player: score[3] for player, score in scores(daemon).items()} == dict(points)
        daemon.ask("recheck")
        wait_for(lambda: daemon.status()["queues"]["agenda"] == 0)
