"""The web page's view of one game, in headless Chromium."""
import json
import re
import signal
import time

import pytest

from browser import KEYS
from feeding import LiveGame, get, publish_all
from followed import follow, mate
from operating import LONG_AGO, load
from programs import wait_for
from sanki import FOOLS_MATE, Game
from scripted_relay import ScriptedRelay

HTML = "<img src=x onerror=\"document.title='run'\"><script>document.title='run'</script>"


def seconds(clock):
    minutes, rest = clock.split(":")
    return 60 * int(minutes) + int(rest)


def test_a_notice_arrives_live_and_leads_to_the_game_that_explains_it(sankid, page):
    daemon = sankid({"feed": {"name": HTML}})
    page.open(daemon)
    page.wait_for("#notices", "No invalid claims.")
    game = LiveGame(daemon.url)
    game.play(FOOLS_MATE[:3])
    game.ply(HTML, slot=3, at=game.now() + 1)
    game.ply(FOOLS_MATE[3], at=game.now() + 2)
    game.conclude("stalemate", winner="first", by="second", at=game.now() + 2)
    game.conclude("checkmate", winner="second", at=game.now() + 2)
    publish_all(daemon, game.events)

    page.wait_for("#results a", "Checkmate")
    page.click("#notices a")
    page.wait_for(".verdict[data-tone=lie] h1", "wrong verdict")
    assert page.each("#claimed .split") == ["100–0 first wins"]
    assert page.each("#expected .split") == ["0–100 second wins"]
    assert page.each("#skipped code") == [HTML] == page.each("#name")
    assert page.each("main img, main script, #name *") == [] and page.browser.title != "run"

    assert page.piece("h4") == ["chess queen"]
    assert page.each(".square.check title") == ["chess king"]
    page.press(KEYS.LEFT)
    assert (page.piece("h4"), page.piece("d8")) == ([], ["chess queen"])
    page.press(KEYS.HOME, KEYS.LEFT, KEYS.RIGHT)
    assert (page.piece("f3"), page.piece("e5")) == (["chess pawn"], [])
    page.click("#forward")
    assert page.each(".move[aria-current=true]") == ["e7-e5"]
    page.click("#skipped button")
    assert page.each(".move[aria-current=true]") == ["g2-g4"]
    page.click(".move.contested")
    page.press("f")
    assert page.each(".square", "dataset")[0]["square"] == "h1" and page.piece("h4")

    page.click("#conclusions a[aria-current=false]")
    page.wait_for(".verdict h1", "The claim is correct")
    assert "Check it yourself" in page.text("#downloads")
    assert "Qh4#" in get(daemon, page.each("a[download$=pgn]", "pathname")[0]).text


def test_a_game_is_watched_through_a_followed_relay_and_its_troubles(sankid, page):
    with ScriptedRelay() as relay:
        daemon = follow(sankid, relay)
        game = Game(relay.url, time_control=[["3600"]])
        page.open(daemon, game.id)
        page.wait_for("main", "it will appear here by itself")
        relay.add(*game.events, game.ply("e2e4"))
        page.wait_for(".move", "e2-e4")
        assert page.each("#link") == ["Live"]

        relay.stop()
        page.wait_for("#link", "Relay down")
        page.wait_for("#progress", "There may be newer moves")
        relay.add(game.ply("e7e5"))
        relay.on_request = lambda *_: True
        relay.start()
        page.wait_for("#link", "Catching up")
        relay.on_request = lambda *_: False
        relay.drop_clients()
        page.wait_for(".move", "e7-e5")
        page.wait_for("#link", "Live")

        daemon.stop()
        page.wait_for("#link", "Reconnecting")
        relay.add(game.ply("g1f3"))
        daemon.start()
        page.wait_for(".move", "Ng1-f3")
        relay.add(game.ply("b8c6"))
        page.wait_for(".move", "Nb8-c6")
        assert page.piece("c6") == ["chess knight"] and page.piece("b8") == []


def test_a_daemon_that_hangs_is_not_live(sankid, page):
    daemon = sankid()
    page.open(daemon)
    page.wait_for("#link", "Live")
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        page.wait_for("#link", "Reconnecting")
        page.wait_for("main", "These lists may be out of date")
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    page.wait_for("#link", "Live")


def test_the_victim_of_a_false_claim_is_told_to_play_on(sankid, page):
    daemon = sankid()
    game = LiveGame(daemon.url)
    game.play(["e2e4", "e7e5", "g1f3"])
    claim = game.conclude("checkmate", winner="first")
    publish_all(daemon, game.events)
    page.open(daemon, f"{game.id}?side=second")
    page.wait_for("#progress", "The game goes on")
    assert "resign" not in page.text("main")
    page.wait_for("#progress", "This claim has no effect. The game goes on, and it is your move.")
    assert not re.search("resign|second wins", page.text("main"), re.I)

    page.open(daemon, claim["id"])
    page.wait_for("#progress", "it is second’s move")
    daemon.publish(game.ply("b8c6", at=game.now() + 1))
    page.wait_for("#progress", "it is first’s move")
    assert page.piece("c6") == ["chess knight"] and page.each("#skipped") == []
    assert "came after 2. Ng1-f3" in page.text(".verdict")


def test_a_loss_on_time_is_explained(sankid, page):
    daemon = sankid()
    late, silent = (Game(daemon.url, at=LONG_AGO, time_control=[["60"]]) for _ in range(2))
    for game in late, silent:
        game.play(FOOLS_MATE[:3])
    late.ply(FOOLS_MATE[3], at=LONG_AGO + 3 + 59 + 62)
    late.conclude("timeout", winner="first", at=LONG_AGO + 130)
    silent.conclude("timeout", winner="first", at=LONG_AGO + 70)
    load(daemon, late.events + silent.events)

    page.open(daemon, late.id)
    page.wait_for("#flag", "Second had 0:59 for move 2")
    assert "2… Qd8-h4# took 2:01, which is 1:02 too long" in page.text("#flag")
    assert page.each("#flag time", "dateTime") == [
        time.strftime("%FT%T.000Z", time.gmtime(LONG_AGO + after)) for after in (3, 62)]
    assert page.each(".move.late") == ["Qd8-h4# late"] and page.each("[data-seat=second] .flagged")
    page.open(daemon, silent.id)
    page.wait_for("#flag", "No move had come when the claim was made, after 1:07")


def test_clocks_run_in_byoyomi_and_a_flag_falls(sankid, page):
    daemon = sankid()
    game = LiveGame(daemon.url, time_control=[["0", "300", "1"]], variants=("ogi", "xiongqi"))
    game.ply("e2e4")
    publish_all(daemon, game.events)
    page.open(daemon, game.id)
    # The device's own clock goes wrong by an hour.
    page.browser.execute_script("const {now} = Date; Date.now = () => now() + 3600e3")
    page.wait_for("[data-seat=first] .clock", "5:00")
    assert (page.piece("d1"), page.piece("c8")) == (["ōgi princess"], ["xiongqi bear"])
    assert page.each("[data-square=c8] circle") and not page.each("[data-square=d1] circle")
    wait_for(lambda: page.each(".clock.running") and
             200 < seconds(page.text("[data-seat=second] .clock.running")) < 299)

    hurried = LiveGame(daemon.url, time_control=[["0", "2", "1"]])
    publish_all(daemon, hurried.events)
    page.open(daemon, hurried.id)
    page.wait_for("#progress", "First has run out of time")
    assert page.each("[data-seat=first] .clock.flagged")


def test_skipped_plies_are_moves_with_a_reason(sankid, page):
    daemon = sankid()
    game = Game(daemon.url, at=LONG_AGO)
    game.ply("g8f6", slot=1, at=LONG_AGO + 1)
    game.ply("e7e5", slot=1, at=LONG_AGO + 2)
    game.ply("e2e4", slot=0, at=LONG_AGO + 3)
    game.ply("f1f3", slot=2, at=LONG_AGO + 4)
    game.ply("g1f3", slot=2, at=LONG_AGO + 5)
    game.ply("d2d4", slot=4, at=LONG_AGO + 6)
    game.conclude("resignation", winner="first", by="second", at=LONG_AGO + 7)
    load(daemon, game.events)
    page.open(daemon, game.id)
    page.wait_for("#skipped")
    assert page.each("#skipped b") == ["Ng8-f6", "Bf1-f3", "d2-d4"]
    replaced, illegal, unplayed = page.each("#skipped .message")
    assert replaced == "It was a premove, and a later one, e7-e5, replaced it."
    assert illegal.endswith("; Ng1-f3 was played instead.")
    assert unplayed == "It was a premove, and its turn never came."


def test_the_move_the_side_and_the_focus_outlast_changes(sankid, page):
    daemon = sankid()
    game = LiveGame(daemon.url)
    game.play(["e2e4", "e7e5", "g1f3"])
    publish_all(daemon, game.events)
    page.open(daemon, game.id)
    page.click(".move")
    page.press(KEYS.RIGHT, "f")
    daemon.publish(game.ply("b8c6"))
    page.wait_for(".move", "Nb8-c6")
    assert page.focused() == "e7-e5"
    page.press(KEYS.TAB)
    assert page.focused() == "Download PGN"

    page.wait_for_address("?move=2&side=second")
    page.browser.refresh()
    page.wait_for(".move[aria-current=true]", "e7-e5")
    assert page.each(".square", "dataset")[0]["square"] == "h1"


def test_a_full_hand_and_a_long_name_fit_a_small_phone(sankid, page):
    daemon = sankid()
    game = Game(daemon.url, at=LONG_AGO)
    # The rook eats its way along the back rank, and the king steps aside.
    game.play("a2a4 b7b5 a4b5 a7a6 a1a6 e7e6 a6a8 e8e7 a8b8 e7f6 b8c8 f6g6 c8d8".split())
    profile = game.players["first"].sign(0, content=json.dumps({"name": "W" * 64}))
    load(daemon, game.events)
    daemon.publish(profile)
    page.open(daemon, game.id, width=320)
    page.wait_for(".player .name", "WWW")
    assert len(page.each("[data-seat=first] .held")) == 5
    assert page.overflows() == [] and page.each("html", "scrollWidth") == [320]
    page.open(daemon, game.players["first"].pubkey, width=320)
    page.wait_for("#unclaimed .name", "WWW")
    assert page.overflows() == []
    load(daemon, [game.conclude("timeout", winner="first", at=LONG_AGO + 1000)])
    page.open(daemon, "standings", width=320)
    page.wait_for("#standings .name", "WWW")
    assert page.overflows() == []


def test_a_claim_is_shown_before_its_game_is_known_and_after_it_is_pruned(sankid, page):
    daemon = sankid()
    game = Game(daemon.url, at=LONG_AGO)
    game.play(FOOLS_MATE)
    claim = game.conclude("checkmate", winner="second")
    load(daemon, [claim])
    page.open(daemon, claim["id"])
    page.wait_for(".verdict h1", "No verdict yet missing session")
    page.wait_for(".notice", "The game cannot be shown")
    message = daemon.judgement(claim)["message"]
    assert page.text("main").lower().count(message[:20].lower()) == 1

    load(daemon, game.events)
    page.wait_for(".move", "Qd8-h4#")
    daemon.wait_for_reason(claim, "canonical")
    daemon.configure({"retention": {"evidence_age": 1}})
    daemon.ask("reload")
    wait_for(lambda: get(daemon, f"/evidence/{game.id}").status == 410)
    page.open(daemon, game.id)
    page.wait_for(".notice", "no longer kept")
    assert page.each(".verdict h1") == ["The claim is correct canonical"]
    assert len(page.each("#facts .person")) == 2


def test_an_id_in_a_message_is_a_link(sankid, page):
    daemon = sankid()
    game = Game(daemon.url, at=LONG_AGO)
    rival = game.accept(at=LONG_AGO - 1)
    game.conclude("resignation", winner="second", by="first")
    load(daemon, game.events)
    page.open(daemon, game.id)
    page.wait_for(".verdict[data-tone=blameless] h1", "void session")
    page.click(".verdict p a")
    page.wait_for("#facts", rival["id"])


@pytest.mark.parametrize("settings, reason, headline", [
    ({"trusted_since": LONG_AGO, "keeps_evidence": False}, "unwatched", "may have been deleted"),
    ({}, "loose_relay", "cannot know")])
def test_what_cannot_be_known_accuses_nobody_and_offers_no_check(sankid, page, settings, reason,
                                                                 headline):
    with ScriptedRelay(nip11={"limitation": {"created_at_lower_limit": 5}}) as relay:
        game = mate(relay.url, at=int(time.time()) - 3600)
        relay.add(*game.events, push=False)
        daemon = follow(sankid, relay, **settings)
        daemon.wait_for_reason(game.claim, reason)
        page.open(daemon, game.id)
        page.wait_for(".verdict[data-tone=unknown] h1", headline)
        assert "Nobody is accused" in page.text(".verdict")
        assert "Check it yourself" not in page.text("main")


def test_a_claim_that_crossed_with_a_move_is_not_shown_as_a_lie(sankid, page):
    daemon = sankid()
    game = Game(daemon.url, at=LONG_AGO)
    game.play(FOOLS_MATE)
    claim = game.conclude("resignation", winner="second", by="first")
    load(daemon, game.events)
    daemon.wait_for_reason(claim, "wrong_verdict")
    page.open(daemon, claim["id"])
    page.wait_for(".verdict[data-tone=blameless]", "Nobody is accused")
    assert "Checkmate, second wins" in page.text("#progress")


def test_an_outage_is_not_shown_as_a_loss(sankid, page):
    daemon = sankid()
    game = LiveGame(daemon.url, time_control=[["4"]])
    publish_all(daemon, game.events)
    daemon.stop()
    wait_for(lambda: time.time() > game.session["created_at"] + 6)
    daemon.start().publish(game.conclude("timeout", winner="second"))
    page.open(daemon, game.id)
    page.wait_for(".verdict[data-tone=unknown] h1", "The relay was out of service")
