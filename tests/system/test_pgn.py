"""Games as PGN, over HTTP and from sankictl."""
import json
import re

import pytest

import sanki
from daemon import following
from feeding import get
from kernel_house import digest, reference_manifest, save
from programs import ROOT, wait_for
from redraft import RELAY, T0
from sanki import FOOLS_MATE, Game
from scripted_relay import ScriptedRelay
from signing import Key
from tiny_modules import build, needs_runner, rule_system

EXAMPLES = re.findall("```pgn\n(.*?)```", (ROOT / "docs/pgn.md").read_text(), re.S)
TIMESTAMPER = Key("timestamper")
TAG = re.compile(r'\[(\w+) "((?:[^"\\]|\\["\\])*)"\]')


def games_in(text):
    """Each as its tags, with its moves and result under "moves" and its clocks under "clocks"."""
    *sections, end = text.split("\n\n")
    assert end == ""
    games = []
    for head, moves in zip(sections[::2], sections[1::2], strict=True):
        tags = [TAG.fullmatch(line).groups() for line in head.split("\n")]
        assert len(dict(tags)) == len(tags) and max(map(len, moves.split("\n"))) < 80
        games.append({**{name: re.sub(r"\\(.)", r"\1", value) for name, value in tags},
                      "moves": " ".join(re.sub(r"\{.*?\}|\d+\.+", "", moves).split()),
                      "clocks": re.findall(r"%clk (.*?)\]", moves), "text": moves})
    return games


def pgn_of(daemon, game):
    one, = games_in(get(daemon, f"/pgn/{game.id}").text)
    return one


def listed(daemon, query=""):
    return [game["GameId"] for game in games_in(get(daemon, "/pgn" + query).text)]


def mate(at=T0, relay=RELAY, **options):
    game = Game(relay, at=at, **options)
    game.play(FOOLS_MATE)
    game.claim = game.conclude("checkmate", winner="second")
    return game


@pytest.fixture
def judged(sankid):
    """Starts a daemon on a relay that has these games, and waits until so many have results."""
    with ScriptedRelay() as relay:
        def start(games, results, more=(), **sections):
            relay.add(*more, *(event for game in games for event in game.events))
            followed = following(relay.url, public_url=RELAY, timestamper=TIMESTAMPER.pubkey)
            daemon = sankid({**followed, "club": {"enabled": True}, **sections})
            daemon.wait_for_counts(valid=results)
            return daemon
        yield start


def name(daemon, key, name):
    daemon.publish(key.sign(0, [], json.dumps({"name": name})))


def test_the_examples_of_the_manual(judged):
    chess = mate(players=(Key("first"), Key("second")))
    other = Game(RELAY, at=T0, variants=("ogi", "chess"))
    other.play(["b1c3", "d7d5", "c3d5"])
    other.ply("e7e6", tags=[["draw"]])
    other.conclude("agreement")
    daemon = judged([chess, other], 2)
    name(daemon, chess.players["first"], "Ada")
    response = get(daemon, f"/pgn/{chess.claim['id']}")
    assert response.headers["content-type"] == "application/x-chess-pgn; charset=utf-8"
    assert response.text == EXAMPLES[0] + "\n"
    assert daemon.ctl("export", "--pgn", "--session", chess.id).stdout == response.text
    assert get(daemon, f"/pgn/{other.id}").text.endswith(EXAMPLES[1] + "\n")


def test_a_name_cannot_leave_its_tag(judged):
    game = mate()
    daemon = judged([game], 1)
    hostile = 'é\\"] [Result "1-0"] {1. e4} \\'
    name(daemon, game.players["first"], hostile)
    name(daemon, game.players["second"], 'x"]\n[Result "1-0"]\n\n1. e4')
    pgn = pgn_of(daemon, game)
    assert (pgn["White"], pgn["Black"], pgn["Result"]) == (hostile, pgn["BlackNpub"], "0-1")


def test_only_the_moves_that_counted_are_shown(judged):
    game = Game(RELAY, at=T0)
    game.ply("e2e5", slot=0)
    game.play(["e2e4", "e7e5"])
    lie = game.conclude("checkmate", winner="first")
    game.clock += 1
    game.conclude("resignation", winner="first", by="second")
    game.play(["g1f3", "b8c6"])
    daemon = judged([game], 1)
    pgn = pgn_of(daemon, game)
    assert (pgn["moves"], pgn["SankiStatus"]) == ("e4 e5 1-0", "resignation")
    assert games_in(get(daemon, f"/pgn/{lie['id']}").text) == [pgn]


def test_a_result_that_is_not_published_is_not_shown(judged):
    elsewhere = mate(relay="wss://elsewhere.example.org")
    unclaimed, lied_about = Game(RELAY, at=T0), Game(RELAY, at=T0)
    unclaimed.play(FOOLS_MATE)
    lied_about.play(FOOLS_MATE)
    lie = lied_about.conclude("checkmate", winner="first")
    attested = mate(timestamper=TIMESTAMPER)
    attested.events.pop()  # the Conclusion's attestation
    daemon = judged([elsewhere, unclaimed, lied_about, attested, fine := mate()], 1)
    daemon.wait_for_reason(lie, "wrong_verdict")
    daemon.wait_for_reason(elsewhere.claim, "unfollowed_relay")
    daemon.wait_for_reason(attested.claim, "untimed")
    for game in unclaimed, lied_about, attested:
        pgn = pgn_of(daemon, game)
        assert (pgn["Result"], pgn["Termination"]) == ("*", "unterminated")
        assert pgn["moves"] == "f3 e5 g4 Qh4# *" and "SankiStatus" not in pgn
    assert pgn_of(daemon, elsewhere)["Result"] == "*"
    assert listed(daemon) == [fine.id]
    assert {fine.id, attested.id} <= set(listed(daemon, "?state=concluded"))


def test_a_withdrawn_result_goes_from_the_pgn(judged):
    game = mate()
    daemon = judged([game], 1)
    done = daemon.ctl("distrust", "main", "--from", T0 - 10, "--until", T0 + 10, "--yes")
    assert done.returncode == 0, done.stderr
    daemon.wait_for_reason(game.claim, "loose_relay")
    assert (pgn_of(daemon, game)["Result"], listed(daemon)) == ("*", [])


def test_clocks_show_the_time_that_is_really_left(judged):
    game = Game(RELAY, at=T0, time_control=[("3600",), ("0", "30", "1")])
    game.ply("e2e4", at=T0 + 10)
    game.ply("e7e5", at=T0 + 3620)
    game.ply("g1f3", at=T0 + 3620)
    game.ply("b8c6", at=T0 + 3651)
    game.conclude("timeout", winner="first", at=T0 + 3660)
    pgn = pgn_of(judged([game], 1), game)
    assert (pgn["TimeControl"], pgn["Termination"]) == ("3600:1/30", "time forfeit")
    assert pgn["clocks"] == ["1:00:20", "0:00:30", "1:00:20", "0:00:00"]


def test_house_rules_are_chess_if_the_pieces_move_as_in_chess(judged, tmp_path, monkeypatch):
    odds, early = reference_manifest(), reference_manifest()
    odds["variants"]["chess"]["initial"]["first"] = "+P+P+P+P+P+P+P+P/-RNB1K^BN-R"
    early["variants"]["chess"]["promotion"]["P"]["rank"] = {"first": 6, "second": 3}
    save(tmp_path, odds).rename(tmp_path / "odds.json")
    save(tmp_path, early)
    games = [mate(rules=("rules", digest(early)))]
    start = sanki.initial_position("chess", "chess").replace("Q", "1")
    monkeypatch.setattr(sanki, "initial_position", lambda *_: start)
    games.append(Game(RELAY, at=T0, rules=("rules", digest(odds))))
    games[1].play(FOOLS_MATE)
    games[1].conclude("resignation", winner="second", by="first")
    daemon = judged(games, 2, rules={"directory": tmp_path})
    variant, chess = (pgn_of(daemon, game) for game in games)
    assert (variant["Variant"], variant["moves"]) == (
        "Sanki chess/chess", "f2-f3 e7-e5 g2-g4 d8-h4 0-1")
    assert (chess["SetUp"], chess["FEN"], chess["moves"]) == (
        "1", "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNB1KBNR w KQkq - 0 1", "f3 e5 g4 Qh4+ 0-1")
    assert "Variant" not in chess


def test_a_pruned_game_keeps_its_result(judged):
    game = Game(RELAY, at=T0, matchmaker=Key())
    game.play(FOOLS_MATE[:2])
    game.conclude("resignation", winner="first", by="second")
    daemon = judged([game], 1, retention={"evidence_age": 1})
    wait_for(lambda: daemon.status()["retention"]["sessions_pruned"])
    pgn = pgn_of(daemon, game)
    assert pgn["text"] == "{ The moves are no longer kept. } 1-0"
    assert games_in(get(daemon, "/pgn").text) == [pgn]


@needs_runner
@pytest.mark.parametrize("confirms", [False, True])
def test_moves_that_do_not_give_a_modules_result_are_not_shown(judged, tmp_path, confirms):
    event, rules = rule_system(build(tmp_path / "m"))
    game = Game(RELAY, at=T0, rules=rules)
    game.play(FOOLS_MATE)
    game.conclude("agreement")
    daemon = judged([game], 1, [event], rules={
        "directory": tmp_path, **({"reference_id": event["id"]} if confirms else {})})
    pgn = pgn_of(daemon, game)
    assert pgn["moves"] == "1/2-1/2" and pgn["text"].startswith("{ The moves")


def test_many_games_come_latest_first_and_can_be_filtered(judged, tmp_path):
    player = Key()
    games = [mate(at=T0 + i // 3, players=(player, Key()) if i % 2 else None) for i in range(70)]
    daemon = judged(games, 70)
    everything = get(daemon, "/pgn").text
    order = listed(daemon)
    assert sorted(order) == sorted(game.id for game in games)
    times = [game["UTCTime"] for game in games_in(everything)]
    assert times == sorted(times, reverse=True)
    own = [id for id in order if id in {game.id for game in games[1::2]}]
    assert listed(daemon, f"?player={player.pubkey}") == own
    assert listed(daemon, f"?player={player.pubkey}&limit=20") == own[:20]
    assert listed(daemon, "?variant=ogi") == listed(daemon, f"?player={Key().pubkey}") == []

    assert daemon.ctl("export", "--pgn", tmp_path / "all.pgn").returncode == 0
    assert (tmp_path / "all.pgn").read_text() == everything
    done = daemon.ctl("export", "--pgn", "--player", player.pubkey, "--variant", "chess/chess")
    assert [game["GameId"] for game in games_in(done.stdout)] == own


def test_refusals(sankid):
    daemon = sankid()
    for path, status in {"/pgn/" + "0" * 64: 404, "/pgn/x": 400, "/pgn?player=x": 400,
                         "/pgn?colour=white": 400}.items():
        assert get(daemon, path).status == status
    assert daemon.ctl("export", "--pgn", "--published").returncode == 2
    assert daemon.ctl("export", "--player", Key().pubkey).returncode == 2
    assert daemon.ctl("export", "--pgn", "--session", "0" * 64).returncode == 1
