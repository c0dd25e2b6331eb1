"""The web page's lists, standings and search, in headless Chromium."""
import json
import random
import time

from feeding import LiveGame, mate, publish_all
from operating import LONG_AGO, load
from programs import wait_for
from sanki import FOOLS_MATE, Game
from signing import Key
from test_admin_verbs import nip19

DAY = 86400

# The examples in NIP-19.
NPUB = "npub10elfcs4fr0l0r8af98jlmgdh9c8tcxjvz9qkw038js35mp4dma8qzvjptg"
NSEC = "nsec1vl029mgpspedva04g90vltkh6fvh240zqtv9k0t9af8935ke9laqsnlfe5"
NPROFILE = ("nprofile1qqsrhuxx8l9ex335q7he0f09aej04zpazpl0ne2cgukyawd24mayt8gpp4mhxue69uhhytnc9e3k7"
            "mgpz4mhxue69uhkg6nzv9ejuumpv34kytnrdaksjlyr9p")
NPROFILE_NPUB = "npub180cvv07tjdrrgpa0j7j7tmnyl2yr6yr7l8j4s3evf6u64th6gkwsyjh6w6"


def resigned(daemon, at=LONG_AGO, loser="first", **options):
    game = Game(daemon.url, at=at, **options)
    game.play(["e2e4", "e7e5"])
    game.conclude("resignation", winner="second" if loser == "first" else "first", by=loser)
    return game


def lied(daemon, at=LONG_AGO, **options):
    """First claims a mate."""
    game = Game(daemon.url, at=at, **options)
    game.play(["e2e4", "e7e5"])
    game.claim = game.conclude("checkmate", winner="first", at=at + 60)
    return game


def load_all(daemon, games):
    load(daemon, [event for game in games for event in game.events])


def listed(page, section):
    return [link[2:66] for link in page.each(f"#{section} a", "hash")]


def test_lists_are_in_order_of_play_and_outlast_back_and_a_restart(sankid, page):
    daemon = sankid()
    games = [resigned(daemon, LONG_AGO - DAY * age) for age in range(25)]
    lies = [lied(daemon, LONG_AGO - DAY * age) for age in range(3)]
    for game in random.sample(games, 25) + lies:
        load_all(daemon, [game])
    daemon.wait_for_counts(valid=25, invalid=3)
    page.open(daemon)
    wait_for(lambda: listed(page, "results") == [game.id for game in games[:20]])
    wait_for(lambda: listed(page, "notices") == [game.claim["id"] for game in lies])
    page.click("#results button")
    wait_for(lambda: listed(page, "results") == [game.id for game in games])
    assert page.focused() == "more-results"

    page.click("#results li:last-child a")
    page.wait_for("#facts", games[-1].id)
    page.browser.back()
    page.wait_for("#results li:nth-child(25)")
    wait_for(lambda: page.browser.execute_script("return scrollY") > 500)

    daemon.stop()
    page.browser.execute_script("location.hash = '#/standings'")
    page.wait_for("#standings", "cannot be reached")
    assert "Loading" not in page.text("main")
    today, _, _ = mate(daemon.start())
    page.wait_for("#standings tbody tr")
    page.browser.back()
    wait_for(lambda: listed(page, "results")[:1] == [today.id])


def test_a_game_in_progress_is_on_the_front_page_with_its_board_and_clocks(sankid, page):
    daemon = sankid()
    page.open(daemon)
    page.wait_for("#running", "No game is in progress")
    game = LiveGame(daemon.url)
    game.play(FOOLS_MATE[:2])
    publish_all(daemon, game.events)
    page.wait_for("#running [data-square=e5] title", "chess pawn")
    shown = page.each("#running .clock.running")
    wait_for(lambda: page.each("#running .clock.running") != shown)
    publish_all(daemon, game.play(FOOLS_MATE[2:]))
    page.wait_for("#unclaimed a", "Checkmate")
    daemon.publish(game.conclude("checkmate", winner="second"))
    wait_for(lambda: [listed(page, section) for section in ("running", "unclaimed", "results")]
             == [[], [], [game.id]])


def test_a_players_page_has_his_record_and_only_his_own_false_claims(sankid, page):
    daemon = sankid()
    honest, liar = Key(), Key()
    games = [resigned(daemon, players=(liar, honest)),
             resigned(daemon, LONG_AGO - DAY, players=(liar, honest), loser="second"),
             resigned(daemon, LONG_AGO - 2 * DAY, players=(honest, liar), loser="second"),
             lied(daemon, LONG_AGO - 3 * DAY, players=(liar, honest)), resigned(daemon)]
    name = "<b>honest</b>"
    load_all(daemon, games)
    daemon.publish(*(key.sign(0, content=json.dumps({"name": name})) for key in (honest, liar)))
    running = LiveGame(daemon.url, players=(liar, honest))
    publish_all(daemon, running.events)
    daemon.wait_for_counts(valid=4, invalid=1)

    page.open(daemon, honest.pubkey)
    page.wait_for("#record", "2 won 0 drawn 1 lost")
    page.wait_for("#notices", "No invalid claims")
    wait_for(lambda: page.each("#results .badge") == ["won", "lost", "won"])
    wait_for(lambda: listed(page, "running") == [running.id])
    assert page.each("#running a", "hash")[0].endswith("side=second")
    wait_for(lambda: page.each("#results .name") == [name] * 6)
    npub = nip19("npub", bytes.fromhex(honest.pubkey))
    assert page.each("#results [data-own] .key") == [f"{npub[:10]}…{npub[-4:]}"] * 3
    assert name in page.browser.title and page.each(".name *") == []

    page.open(daemon, liar.pubkey)
    wait_for(lambda: listed(page, "notices") == [games[3].claim["id"]])


def test_filters_narrow_games_and_standings(sankid, page):
    daemon = sankid()
    champion = Key()
    chess = resigned(daemon, players=(Key(), champion))
    ogi = resigned(daemon, LONG_AGO - 10 * DAY, players=(Key(), champion),
                   variants=("ogi", "chess"))
    rapid = resigned(daemon, LONG_AGO - 20 * DAY, time_control=[["900"]])
    load_all(daemon, [chess, ogi, rapid])
    daemon.wait_for_counts(valid=3)
    page.open(daemon)
    page.choose("#variant option[value=ogi]")
    wait_for(lambda: listed(page, "results") == [ogi.id])
    assert page.focused() == "variant"
    page.click("#filters a")
    wait_for(lambda: page.each("#variant", "value") == [""])
    page.choose("#cadence option[value=rapid]")
    wait_for(lambda: listed(page, "results") == [rapid.id])

    def day(age):
        return time.strftime("%F", time.gmtime(LONG_AGO - age * DAY))
    page.open(daemon, f"?since={day(15)}&until={day(5)}")
    wait_for(lambda: listed(page, "results") == [ogi.id])
    assert page.each("#since, #cadence", "value") == ["", day(15)]

    page.click("nav a[href$=standings]")
    page.wait_for("#standings tbody tr:nth-child(5)")
    assert page.each("#standings tbody tr:first-child td") == ["1", "2", "0", "0", "2"]
    assert page.browser.title.startswith("Standings")
    page.choose("#variant option[value=ogi]")
    wait_for(lambda: page.each("#standings tbody td:last-child") == ["1", "0"])


def test_a_notice_that_new_evidence_overturns_is_shown_as_retracted(sankid, page):
    daemon = sankid()
    game = Game(daemon.url, at=LONG_AGO)
    mating = game.play(FOOLS_MATE)[-1]
    game.conclude("checkmate", winner="second", at=LONG_AGO + 60)
    load(daemon, [event for event in game.events if event != mating])
    page.open(daemon)
    page.wait_for("#notices a", "Claims checkmate")
    load(daemon, [mating])
    page.wait_for("#results a", "Checkmate")
    wait_for(lambda: page.each("#notices .badge") == ["retracted"])


def test_search_takes_ids_keys_and_links(sankid, page):
    daemon = sankid()
    game, claim, _ = mate(daemon)
    daemon.wait_for_reason(claim, "canonical")
    address = (bytes([0, 64]) + game.id.encode() + bytes([2, 32])
               + bytes.fromhex(daemon.results()[0]["pubkey"]) + bytes([3, 4, 0, 0, 0x82, 0x91]))
    note = nip19("note", bytes.fromhex(game.id))
    page.open(daemon)
    for name in (f" {claim['id'].upper()} ", game.events[2]["id"], game.founding["id"],
                 nip19("naddr", address), f"https://client.example.org/e/{note}"):
        page.look_up(name)
        page.wait_for("#facts", game.id)
        page.click(".brand")
        page.wait_for("#results a")
    page.look_up(f"{daemon.http}/#/{game.id}?move=1")
    page.wait_for(".move[aria-current=true]", "f2-f3")

    page.look_up(Key().pubkey)
    page.wait_for("h1", "Nothing has this id")
    for typed, shown in (f"nostr:{NPROFILE}", NPROFILE_NPUB), (NPUB, NPUB):
        page.look_up(typed)
        page.wait_for(".intro", shown)
    for typed in NSEC, f"{daemon.http}/#/{NSEC}", NPROFILE_NPUB[:-1] + "7":
        page.look_up(typed)
        assert page.each("#query", "validationMessage") != [""]
        assert page.browser.current_url.endswith(NPUB)
