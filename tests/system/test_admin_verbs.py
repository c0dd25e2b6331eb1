"""sankictl's verbs that look at, and steer, a running daemon."""
import json
import re
import select
import sqlite3
import subprocess

import pytest

from daemon import following
from operating import LONG_AGO, dead_relay, events_of, lines, load, mated, output, stamp
from programs import PATIENCE, ROOT, SANKICTL, sankictl, wait_for
from sanki import FOOLS_MATE, RULES, Game
from scripted_relay import STOCK, ScriptedRelay
from signing import Key

BECH32 = "qpzry9x8gf2tvdw0s3jn54khce6mua7l"


def nip19(prefix, data):
    bits = "".join(f"{byte:08b}" for byte in data)
    digits = [int(bits[at:at + 5].ljust(5, "0"), 2) for at in range(0, len(bits), 5)]
    check = 1
    for digit in [ord(c) >> 5 for c in prefix] + [0] + [ord(c) & 31 for c in prefix] + digits \
            + [0] * 6:
        top, check = check >> 25, (check & 0x1ffffff) << 5 ^ digit
        for bit, term in enumerate((0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3)):
            check ^= term * (top >> bit & 1)
    digits += [(check ^ 1) >> 5 * place & 31 for place in reversed(range(6))]
    return prefix + "1" + "".join(BECH32[digit] for digit in digits)


def npub(pubkey):
    return nip19("npub", bytes.fromhex(pubkey))


def test_status_counts_events_judgements_and_refusals(sankid):
    daemon = sankid()
    events = events_of(mated(daemon.url), mated(daemon.url, claim="timeout"))
    forged = {**Key().sign(3423, events[3]["tags"]), "sig": events[0]["sig"]}
    load(daemon, events + [forged])
    daemon.wait_for_counts(valid=1, invalid=1, pending=0, unverifiable=0)
    status = daemon.status()
    assert (status["events"], status["sessions"], status["published"]) == (14, 2, 2)
    assert (status["refused"]["forged"], status["signature_checks"]) == (1, 15)
    assert status["npub"] == npub(status["pubkey"]) == npub(daemon.results()[0]["pubkey"])
    assert status["feed"]["address"] == f"127.0.0.1:{daemon.port}"
    assert status["healthy"] and status["lag"] == 0 and status["database_bytes"] > 0
    text = output(daemon, "status")
    assert "judgements  1 valid, 1 invalid, 0 pending, 0 unverifiable" in text
    assert status["npub"] in text


def test_relays_says_which_is_a_clock_and_why(sankid):
    with ScriptedRelay() as strict, ScriptedRelay(nip11=STOCK) as loose, \
            ScriptedRelay(nip11=STOCK) as vouched, dead_relay() as gone:
        daemon = sankid({**following(strict.url, "strict"), **following(loose.url, "loose"),
                         **following(vouched.url, "vouched", past_tolerance=2),
                         **following(gone, "gone")})

        def settled():
            relays = daemon.ask("relays")["relays"]
            return all(relay["state"] == "live" and relay["complete_to"]
                       for relay in relays[:3]) and relays[3]["last_error"] and relays
        relays = wait_for(settled)
        assert [(relay["name"], relay["tolerance"], relay["clock"], relay["keeps_evidence"])
                for relay in relays] == [("strict", 1, True, True), ("loose", 0, False, False),
                                         ("vouched", 2, True, False), ("gone", 0, False, False)]
        text = output(daemon, "relays")
        assert "yes: its NIP-11" in text and "yes: the operator vouches" in text
        assert "no: its NIP-11 gives no" in text and "last error  none" in text
        assert not daemon.status()["healthy"]


def test_explain_takes_an_id_in_any_spelling(sankid):
    daemon = sankid()
    game = mated(daemon.url)
    load(daemon, game.events)
    judgement = daemon.wait_for_reason(game.conclusion, "canonical")
    assert judgement == json.loads(daemon.results()[0]["content"])
    hex_id = game.conclusion["id"]
    raw = bytes.fromhex(hex_id)
    for name in (hex_id.upper(), hex_id[:9], nip19("note", raw), game.id,
                 "nostr:" + nip19("nevent", b"\1\6ws://a\0\x20" + raw)):
        assert daemon.ask("explain", name) == judgement
    assert daemon.ctl("explain", "0" * 64).returncode == 1
    assert daemon.ctl("explain", npub(hex_id)).returncode == 2
    secret = daemon.ctl("explain", nip19("nsec", raw))
    assert secret.returncode == 2 and "nsec1" not in secret.stderr


def test_a_prefix_of_two_ids_is_refused(sankid):
    daemon = sankid()
    games = [mated(daemon.url) for _ in range(9)]
    load(daemon, events_of(*games))
    digits = [event["id"][0] for game in games for event in (game.session, game.conclusion)]
    done = daemon.ctl("explain", max(digits, key=digits.count))
    assert done.returncode == 1 and "more than one" in done.stderr


def test_explain_shows_the_game_and_no_raw_control_character(sankid):
    daemon = sankid()
    game = Game(daemon.url, at=LONG_AGO)
    illegal = game.ply("e2e5", slot=0)
    game.ply("\x1b[2J\x9b\u202e", slot=0)
    game.play(FOOLS_MATE)
    claim = game.conclude("timeout", winner="second")
    load(daemon, game.events)
    daemon.wait_for_reason(claim, "wrong_verdict")
    text = output(daemon, "explain", claim["id"])
    for expected in ("invalid (wrong_verdict)", "claimed     timeout 0-100", "Qd8-h4#",
                     "expected    checkmate 0-100", "   4  . . . . . . P q\n",
                     "clocks      first 0:05"):
        assert expected in text
    assert re.search(f"illegal .* {illegal['id'][:12]}", text)
    story = output(daemon, "--json", "explain", "--story", claim["id"])
    assert len(json.loads(story)["story"]["half_moves"]) == 4
    assert not re.search("[\x1b\x9b\u202e]", text + story)


def test_explain_says_what_is_awaited(sankid):
    daemon = sankid()
    game, running = mated(daemon.url), Game(daemon.url, at=LONG_AGO)
    load(daemon, game.events[1:] + running.events)
    daemon.wait_for_reason(game.conclusion, "missing_founding")
    assert "waits for" in output(daemon, "explain", game.conclusion["id"])
    assert "no player has concluded" in output(daemon, "explain", running.id)


def test_listings_filter_by_player_state_and_time(sankid):
    daemon = sankid()
    alice = Key()
    won = mated(daemon.url, players=(Key(), alice))
    false = mated(daemon.url, LONG_AGO + 86400, "timeout", players=(alice, Key()))
    elsewhere = mated("wss://other.example.org", LONG_AGO + 2 * 86400)
    running = Game(daemon.url, at=LONG_AGO + 3 * 86400)
    load(daemon, events_of(false, running, won, elsewhere))
    daemon.wait_for_counts(valid=1, invalid=1, unverifiable=1)
    for options, games in [
        ((), [running, elsewhere, false, won]),
        (("--player", npub(alice.pubkey)), [false, won]),
        (("--player", alice.pubkey[:10], "--state", "valid"), [won]),
        (("--player", Key().pubkey), []),
        (("--state=invalid",), [false]),
        (("--state", "unverifiable"), [elsewhere]),
        (("--since", "2023-11-15", "--until", "2023-11-16"), [false]),
        (("--until", LONG_AGO + 100, "--limit", 1), [won]),
        (("--since", "1h"), []),
    ]:
        assert [row["session"] for row in lines(daemon, "sessions", *options)] == [
            game.id for game in games], options
        assert [row["conclusion"] for row in lines(daemon, "conclusions", *options)] == [
            game.conclusion["id"] for game in games if game is not running], options
    assert [row["session"] for row in lines(daemon, "sessions", "--state", "open")] == [running.id]
    for verb in ("sessions", "conclusions"):
        heading, *rows = output(daemon, verb).splitlines()
        assert rows[-1][heading.index("STATE"):].startswith("valid ")
        assert rows[-1].endswith("checkmate 0-100")


def test_watch_prints_judgements_until_the_daemon_stops(sankid):
    daemon = sankid()
    with subprocess.Popen([SANKICTL, "--socket", daemon.socket, "watch", "--state", "invalid"],
                          stdout=subprocess.PIPE, text=True) as watch:
        try:
            assert watch.stdout.readline().startswith("CONCLUSION")
            false = mated(daemon.url, claim="timeout")
            load(daemon, events_of(mated(daemon.url), false))
            daemon.wait_for_counts(valid=1, invalid=1)
            # The status shows a judgement before the watchers are told of it.
            assert select.select([watch.stdout], [], [], PATIENCE)[0]
        finally:
            daemon.stop()
        assert re.fullmatch(f"{false.conclusion['id'][:12]} .* wrong_verdict +timeout 0-100\n",
                            watch.stdout.read())
    assert watch.returncode == 3


@pytest.mark.parametrize("one", [True, False])
def test_recheck_judges_again(sankid, one):
    daemon = sankid()
    game = mated(daemon.url)
    load(daemon, events_of(game, mated(daemon.url)))
    daemon.wait_for_counts(valid=2)
    daemon.stop()
    with sqlite3.connect(daemon.database) as database:
        database.execute("UPDATE judgements SET json = replace(json, 'canonical', 'stale')")
    database.close()
    assert daemon.start().judgement(game.conclusion)["reason"] == "stale"
    assert daemon.ask("recheck", *[game.id] * one) == {"scheduled": 1 if one else 2}
    daemon.wait_for_reason(game.conclusion, "canonical")


def test_a_banned_key_finishes_its_game_and_starts_no_other(sankid):
    daemon = sankid()
    players = Key(), Key()
    running = Game(daemon.url, at=stamp(), players=players, time_control=[("3000",)])
    daemon.publish(*running.events)
    assert daemon.ask("ban", npub(players[0].pubkey))["changed"]
    assert npub(players[0].pubkey) in output(daemon.restart(), "ban")
    with daemon.client() as client:
        accepted, why = client.offer(Game(daemon.url, at=stamp(), players=players).founding)
        assert not accepted and why.startswith("blocked:")
        client.publish(running.ply("e2e4", at=stamp()))
        client.publish(resignation := running.conclude("resignation", "second", by="first",
                                                       at=stamp()))
        daemon.wait_for_reason(resignation, "canonical")
        assert "no longer" in output(daemon, "unban", players[0].pubkey[:8])
        client.publish(*Game(daemon.url, at=stamp(), players=players).events)
    assert daemon.ask("ban") == {"bans": []}


def test_rules_lists_what_sessions_wait_for_and_a_reload_settles_them(sankid):
    daemon = sankid()
    module = "ab" * 32
    system = Key().sign(3417, [["game", "sanki"], ["x", module], ["nonce", "0", "0"],
                               ["abi", "sashite.sanki.kernel-abi/1"]])
    games = [mated(daemon.url, rules=("e", system["id"], "", "rules")) for _ in range(2)]
    load(daemon, [system] + events_of(mated(daemon.url), *games))
    daemon.wait_for_counts(valid=1, unverifiable=2)
    unknown, = daemon.ask("rules")["unknown"]
    assert (unknown["id"], unknown["sessions"], unknown["module"]) == (system["id"], 2, module)
    assert f"put the module with SHA-256 {module}" in output(daemon, "rules")

    daemon.configure({"rules": {"reference_id": system["id"]}})
    assert output(daemon, "reload") == "reloaded\n"
    daemon.wait_for_counts(valid=3)
    rules = daemon.ask("rules")
    counts = {held["id"]: held["sessions"] for held in rules["held"]}
    assert (counts[RULES], counts[system["id"]], rules["unknown"]) == (1, 2, [])


@pytest.mark.parametrize("words, status", [
    (["status"], 3), (["watch"], 3), (["backup", "copy"], 3), (["import", "-"], 3),
    ([], 2), (["statu"], 2), (["status", "now"], 2), (["explain"], 2), (["explain", "xyz"], 2),
    (["sessions", "--state", "won"], 2), (["sessions", "--since", "2027"], 2),
    (["conclusions", "--limit"], 2), (["export", "--published", "--session", "ab"], 2),
])
def test_exit_status_with_no_daemon(tmp_path, words, status):
    done = sankictl("--socket", "none.sock", *words, cwd=tmp_path, input="")
    assert (done.returncode, done.stdout, list(tmp_path.iterdir())) == (status, "", [])
    assert done.stderr


def completions(*words):
    script = ('source cli/ctl/sankictl.bash; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1));'
              '_sankictl "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"')
    return subprocess.check_output(["bash", "-c", script, "-", SANKICTL, *words], cwd=ROOT,
                                   text=True).split()


def test_help_completion_and_the_manual_know_every_verb():
    verbs = completions("--socket", "a", "")
    assert {"status", "import", "unban", "verify"} <= set(verbs)
    assert completions("sessions", "--s") == ["--state", "--since"]
    assert completions("sessions", "--state", "o") == ["open"]
    manual = (ROOT / "docs/man/sankictl.1.scd").read_text()
    for verb in verbs:
        assert "Example" in sankictl(verb, "--help").stdout
        for word in [verb, *completions(verb, "--")]:
            assert f"*{word}*" in manual
