"""Results that stand alone, their order of publication, and the validator's own profile."""
import hashlib
import json
import time

import pytest

from apps import asked, at_the_start_of_a_second, distrust, load_results, log_of, resigned, scores
from daemon import RESULT, following
from faults import Faults
from feeding import get
from operating import LONG_AGO, load, mated
from programs import ROOT, json_lines, sankictl, shared, wait_for
from sanki import FOOLS_MATE, RULES, Game
from scripted_relay import ScriptedRelay
from signing import Key, is_genuine, tag_values

ANNOUNCEMENTS = [0, 10002, 31990]


def test_a_result_describes_its_game(sankid):
    daemon = sankid()
    periods = (("600", "5"), ("0", "30", "1"))
    mixed = Game(daemon.url, at=LONG_AGO, variants=("ogi", "chess"), time_control=periods,
                 matchmaker=Key())
    mixed.events.pop()
    mixed.session = mixed.accept(tags=[["start_at", str(LONG_AGO + 50)]])
    mixed.id, mixed.clock = mixed.session["id"], LONG_AGO + 60
    mixed.conclude("resignation", "second", by="first")
    plain = mated(daemon.url)
    load_results(daemon, [mixed, plain])

    def added(game):
        result, = daemon.query({"kinds": [RESULT], "#e": [game.founding["id"]]})
        first, second = (key.pubkey for key in game.players.values())
        claim = game.events[-1]
        assert result["tags"][:10] == [
            ["d", game.id], ["e", game.id, daemon.url, "game_session"],
            ["e", claim["id"], daemon.url, "conclusion"], ["p", first, "", "first"],
            ["p", second, "", "second"], ["s", claim["content"]], ["result", first, "0"],
            ["result", second, "100"], ["variant", first, game.variants["first"]],
            ["variant", second, game.variants["second"]]]
        assert result["tags"][-1] == ["alt", json.loads(result["content"])["message"]]
        return result["tags"][10:-1]

    assert added(mixed) == [
        ["e", mixed.founding["id"], "", "pairing"], ["e", RULES, "", "rules"],
        ["time_control", "600", "5"], ["time_control", "0", "30", "1"], ["c", "rapid"],
        ["v", "ogi"], ["v", "chess"], ["plies", "0"], ["started_at", str(LONG_AGO + 50)],
        ["ended_at", str(LONG_AGO + 60)]]
    assert added(plain) == [
        ["e", plain.founding["id"], "", "direct_challenge"], ["e", RULES, "", "rules"],
        ["time_control", "300", "3"], ["c", "blitz"], ["v", "chess"], ["plies", "4"],
        ["started_at", str(LONG_AGO)], ["ended_at", str(LONG_AGO + 4)]]
    for tag, value, games in [("#c", "rapid", [mixed]), ("#v", "ogi", [mixed]),
                              ("#v", "chess", [mixed, plain]), ("#e", RULES, [mixed, plain])]:
        found = daemon.query({"kinds": [RESULT], tag: [value]})
        assert {tag_values(event, "d")[0] for event in found} == {game.id for game in games}


def assert_cadences(daemon, cases):
    games = [resigned(daemon.url, moves=(), time_control=periods) for periods, _ in cases]
    load_results(daemon, games)
    given = {tag_values(event, "d")[0]: tag_values(event, "c") for event in daemon.results()}
    assert [given[game.id] for game in games] == [[cadence] for _, cadence in cases]


def test_the_cadence_is_that_of_the_first_period(sankid):
    assert_cadences(sankid(), [
        ([("300", "60")], "blitz"), ([("301",), ("1",)], "rapid"), ([("0", "9", "1")], "byoyomi"),
        ([("86399", "86399")], "rapid"), ([("86400",)], "correspondence"),
        ([("0", "86400", "1")], "correspondence")])


def test_the_cadence_is_sashites(sankid):
    vectors = json.loads(shared("vectors/cadence.json").read_text())["vectors"]
    # Two have a cadence, but a period that no founding may have.
    void = [[["9" * 23]], [["180", "2"], ["0", "10"]]]
    assert_cadences(sankid(), [(each["timeControls"], each["cadence"]) for each in vectors
                               if each["cadence"] and each["timeControls"] not in void])


def test_the_log_is_read_in_pages_or_in_one_stream(sankid):
    daemon = sankid()
    assert asked(daemon, "/results").text == ""
    players = Key(), Key()
    games = [resigned(daemon.url, LONG_AGO + i, moves=(), players=players) for i in range(300)]
    load_results(daemon, games)
    whole = log_of(daemon, "/results")
    assert {line["event"]["id"] for line in whole} == {event["id"] for event in daemon.results()}
    assert len(whole) == len(games) and is_genuine(whole[-1]["event"])
    assert log_of(daemon, "/results", after=whole[0]["cursor"], limit=250) == whole[1:251]

    paged, cursor = [], 0
    while page := log_of(daemon, "/results", after=cursor, limit=77):
        paged += page
        cursor = page[-1]["cursor"]
    assert paged == whole == log_of(daemon.restart(), "/results", after=0)
    assert log_of(daemon, "/notices") == []
    for query in ["after=-1", "after=x", "limit=0", "since=1", "after=%z"]:
        assert get(daemon, f"/results?{query}").status == 400


def test_quick_revisions_wait_for_their_second_and_a_retraction_does_not(sankid):
    daemon = sankid()
    game = mated(daemon.url)
    lie = game.conclude("checkmate", "first")
    with daemon.client() as client:
        name, _ = client.subscribe({"kinds": [RESULT, 1985, 5]})
        load_results(daemon, [game])
        for round in range(4):
            distrust(daemon, game, *["--undo"] * (round % 2))
            daemon.wait_for_reason(lie, "wrong_verdict" if round % 2 else "loose_relay")
            assert len(daemon.notices()) == round % 2
            assert len(scores(daemon)) == 2 * (round % 2)
            assert all(event["created_at"] <= time.time() for event in daemon.query({}))
        wait_for(lambda: daemon.status()["queues"]["agenda"] == 0)
        results, notices = log_of(daemon, "/results"), log_of(daemon, "/notices")
        logged = [line["event"]
                  for line in sorted(results + notices, key=lambda line: line["cursor"])]
        dates = [event["created_at"] for event in logged]
        assert dates == sorted(dates) and dates[-1] <= time.time()
        while client.next_event(name) != logged[-1]:
            pass

    assert daemon.results() == [results[-1]["event"]]
    assert tag_values(results[-1]["event"], "s") == ["checkmate"]
    assert len({line["event"]["created_at"] for line in results}) == len(results)
    assert [tag_values(line["event"], "l") for line in notices] == [
        ["invalid"], [], ["retracted"]] * 2 + [["invalid"]]
    assert len({line["event"]["id"] for line in notices}) == len(notices)


def test_a_withdrawal_that_waits_survives_a_crash_and_is_found_like_the_result(sankid):
    daemon = sankid()
    game = mated(daemon.url)
    load_results(daemon, [game])
    distrust(daemon, game)
    wait_for(lambda: daemon.query({"#s": ["void"]}))
    at_the_start_of_a_second()
    for words, reason in [(["--undo"], "canonical"), ([], "loose_relay")]:
        distrust(daemon, game, *words)
        daemon.wait_for_reason(game.conclusion, reason)
    daemon.kill()
    daemon.start()
    wait_for(lambda: daemon.status()["queues"]["agenda"] == 0)
    void, = daemon.query({"kinds": [RESULT], "#c": ["blitz"], "#v": ["chess"], "#e": [RULES]})
    assert tag_values(void, "s") == ["void"] and tag_values(void, "result") == []
    assert [tag_values(line["event"], "s") for line in log_of(daemon, "/results")] == [
        ["checkmate"], ["void"]] * 2


def test_dates_stand_still_while_the_clock_is_set_back(sankid, tmp_path):
    faults = Faults(tmp_path)
    daemon = sankid(environment=faults.environment)
    load_results(daemon, [game := mated(daemon.url)])
    with faults.injecting(clock_offset=-1000):
        load_results(daemon, [mated(daemon.url, LONG_AGO + 1000)])
        distrust(daemon, game)
        wait_for(lambda: daemon.query({"#s": ["void"]}))
    first, second, void = (line["event"]["created_at"] for line in log_of(daemon, "/results"))
    assert first == second == void - 1


def test_a_withdrawal_outdates_the_copy_that_was_dated_anew_for_a_relay(sankid, tmp_path):
    faults = Faults(tmp_path)

    def refuse_the_first_once_it_is_old(client, event):
        if not relay.writes:
            wait_for(lambda: time.time() > event["created_at"] + 3)
            return False, "invalid: created_at too early"
    with ScriptedRelay() as relay:
        relay.on_write = refuse_the_first_once_it_is_old
        daemon = sankid(following(relay.url, follow=False, publish_results=True),
                        environment=faults.environment)
        load_results(daemon, [game := mated(daemon.url)])
        wait_for(lambda: len(relay.writes) == 2 and daemon.status()["outbox"] == 0)
        # So that the withdrawal comes before the copy's date, however slow the machine is.
        with faults.injecting(clock_offset=-1000):
            distrust(daemon, game)
            _, copy, void = wait_for(lambda: len(relay.writes) == 3 and relay.writes)
        assert tag_values(void, "s") == ["void"] and is_genuine(void)
        assert void["created_at"] > copy["created_at"] >= daemon.results()[0]["created_at"]


def test_cursors_go_on_growing_after_a_restore(sankid, tmp_path):
    daemon = sankid()
    assert daemon.ctl("backup", tmp_path / "copy.db").returncode == 0
    load_results(daemon, [mated(daemon.url) for _ in range(3)])
    cursor = log_of(daemon, "/results")[-1]["cursor"]
    daemon.stop()
    daemon.database.write_bytes((tmp_path / "copy.db").read_bytes())
    at_the_start_of_a_second()
    load_results(daemon.start(), [game := mated(daemon.url)])
    new, = log_of(daemon, "/results", after=cursor)
    assert tag_values(new["event"], "d") == [game.id]


def announced(events):
    return {event["kind"]: event for event in events if event["kind"] in ANNOUNCEMENTS}


def test_the_validator_announces_itself_once_for_each_change(sankid):
    feed = {"announce": None, "name": "Kyoto \"club\"",
            "public_url": "wss://sanki.example.org/feed"}
    daemon = sankid({"feed": feed})
    mine = {"authors": [daemon.status()["pubkey"]]}
    before = announced(daemon.query(mine))
    assert sorted(before) == ANNOUNCEMENTS and all(map(is_genuine, before.values()))
    assert json.loads(before[0]["content"])["name"] == feed["name"]
    assert before[10002]["tags"] == [["r", feed["public_url"], "write"]]
    assert ["web", "https://sanki.example.org/feed/#/<bech32>", "nevent"] in before[31990]["tags"]
    assert "33425" in tag_values(before[31990], "k")
    assert daemon.status()["published"] == 0 and daemon.ctl("export", "--published").stdout == ""
    assert announced(daemon.restart().query(mine)) == before

    for name in ["second", "third"]:
        daemon.configure({"feed": {**feed, "name": name}})
        daemon.ask("reload")
        assert all(event["created_at"] <= time.time() for event in daemon.query(mine))
    wait_for(lambda: "third" in announced(daemon.query(mine))[0]["content"])
    assert announced(daemon.query(mine))[10002] == before[10002]


@pytest.mark.parametrize("name, listed", [("wss://relay.example.org", True), (None, False)])
def test_other_relays_are_told_only_of_public_addresses(sankid, name, listed):
    with ScriptedRelay() as relay, ScriptedRelay() as silent:
        daemon = sankid({**following(relay.url, public_url=name), "feed": {"announce": None},
                         **following(silent.url, "silent", publish_notices=False)})
        wait_for(lambda: len(relay.writes) == 3 and daemon.status()["outbox"] == 0)
        assert daemon.restart().status()["outbox"] == 0
        assert len(relay.writes) == 3 and "127.0.0.1" not in json.dumps(relay.writes)
        assert tag_values(announced(relay.writes)[10002], "r") == [name] * listed
        assert silent.writes == []


def test_a_key_of_the_operators_own_keeps_its_profile_on_other_relays(sankid, tmp_path):
    (key_file := tmp_path / "key").write_text("01" * 32)
    key_file.chmod(0o600)
    with ScriptedRelay() as relay:
        config = {**following(relay.url), "daemon": {"key_file": key_file}}
        daemon = sankid({**config, "feed": {"announce": None}})
        assert len(announced(daemon.query({}))) == 3
        assert daemon.status()["outbox"] == 0 and relay.writes == []
        daemon.configure({**config, "feed": {"announce": True}})
        daemon.ask("reload")
        wait_for(lambda: len(relay.writes) == 3)


def test_the_evidence_of_house_rules_is_enough_to_verify(sankid, ask, tmp_path):
    def save(name, document):
        (tmp_path / name).write_text(json.dumps(document, indent=1))
        return hashlib.sha256(json.dumps(document, separators=(",", ":"), sort_keys=True,
                                         ensure_ascii=False).encode()).hexdigest()
    table = ask("ggn", variant="chess")["ggn"]
    del table["w:q"]["d8"]["h4"]
    manifest = json.loads((ROOT / "kernel/reference/manifest.json").read_text())
    manifest["variants"]["chess"]["ggn"] = save("moves.json", table)
    digest = save("house.json", manifest)
    daemon = sankid({"rules": {"directory": tmp_path}})
    game = Game(daemon.url, at=LONG_AGO, rules=("rules", digest, ""))
    game.play(FOOLS_MATE)
    lie = game.conclude("checkmate", "second")
    claim = game.conclude("resignation", "second", by="first")
    load_results(daemon, [game])
    assert ["rules", digest, ""] in daemon.results()[0]["tags"]

    for wanted in digest, manifest["variants"]["chess"]["ggn"]:
        assert hashlib.sha256(get(daemon, f"/rules/{wanted}").text.encode()).hexdigest() == wanted
    assert get(daemon, f"/rules/{'0' * 64}").status == 404

    def verdicts(dump):
        return {each["conclusion"]: each["reason"]
                for each in json_lines(sankictl("--json", "verify", "-", input=dump).stdout)}
    evidence = get(daemon, f"/evidence/{game.id}").text
    assert all(map(is_genuine, json_lines(evidence)))
    for dump in evidence, daemon.ctl("export", "--session", game.id).stdout:
        assert verdicts(dump) == {lie["id"]: "wrong_verdict", claim["id"]: "canonical"}
    tampered = evidence.replace('"repetition":3', '"repetition":2')
    assert set(verdicts(tampered).values()) == {"unknown_rules"}
    assert load(daemon, json_lines(evidence))["duplicates"] == len(game.events)
