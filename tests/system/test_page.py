"""The web page, in headless Chromium."""
import shutil

import pytest

from feeding import LiveGame, get, mate, publish_all
from operating import LONG_AGO, load
from programs import PATIENCE, wait_for
from sanki import FOOLS_MATE, Game
from signing import Key

webdriver = pytest.importorskip("selenium.webdriver", reason="python3-selenium is absent")
pytestmark = pytest.mark.skipif(not shutil.which("chromedriver"), reason="no chromium-driver")
KEYS = webdriver.Keys
HTML = "<img src=x onerror=\"document.title='run'\"><script>document.title='run'</script>"

# The examples in NIP-19.
NPUB = "npub10elfcs4fr0l0r8af98jlmgdh9c8tcxjvz9qkw038js35mp4dma8qzvjptg"
NSEC = "nsec1vl029mgpspedva04g90vltkh6fvh240zqtv9k0t9af8935ke9laqsnlfe5"
NPROFILE = ("nprofile1qqsrhuxx8l9ex335q7he0f09aej04zpazpl0ne2cgukyawd24mayt8gpp4mhxue69uhhytnc9e3k7"
            "mgpz4mhxue69uhkg6nzv9ejuumpv34kytnrdaksjlyr9p")
NPROFILE_NPUB = "npub180cvv07tjdrrgpa0j7j7tmnyl2yr6yr7l8j4s3evf6u64th6gkwsyjh6w6"


class Page:
    def __init__(self, browser):
        self.browser = browser

    def open(self, daemon, name="", width=1200):
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": 900, "deviceScaleFactor": 1, "mobile": width < 500})
        self.browser.get(f"{daemon.http}/#/{name}")

    def each(self, selector, member="textContent"):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(node => node[arguments[1]])",
            selector, member)

    def wait_for(self, selector, text=""):
        try:
            wait_for(lambda: any(text in found for found in self.each(selector)))
        except AssertionError:
            raise AssertionError(f"no {text!r} in {selector}: {self.each('main')}") from None

    def click(self, selector):
        self.wait_for(selector)
        self.browser.find_element("css selector", selector).click()

    def press(self, *keys):
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()

    def look_up(self, text):
        field = self.browser.find_element("id", "query")
        field.clear()
        field.send_keys(text, KEYS.ENTER)

    def piece(self, square):
        return self.each(f"[data-square={square}] title")


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    for argument in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage",
                     "--no-proxy-server", "--disable-background-networking",
                     "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as chromium:
        chromium.set_page_load_timeout(PATIENCE)
        yield chromium


@pytest.fixture
def page(browser):
    """No script may fail, and none may try what the page's security policy forbids."""
    yield Page(browser)
    browser.get("about:blank")
    assert [line for line in browser.get_log("browser") if line["source"] != "network"] == []


def test_a_notice_arrives_live_and_leads_to_the_game_that_explains_it(sankid, page):
    daemon = sankid({"feed": {"name": HTML}})
    page.open(daemon)
    page.wait_for("#notices", "No invalid claims.")
    game = LiveGame(daemon.url)
    game.play(FOOLS_MATE[:3])
    game.ply(HTML, slot=3, at=game.now() + 1)
    game.ply(FOOLS_MATE[3], at=game.now() + 2)
    game.conclude("checkmate", winner="first", at=game.now() + 2)
    game.conclude("checkmate", winner="second", at=game.now() + 2)
    publish_all(daemon, game.events)

    page.wait_for("#results a", "Checkmate")
    page.click("#notices a")
    page.wait_for(".verdict h1", "wrong verdict")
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


def test_a_running_game_is_followed_on_a_phone_with_hands_and_clocks(sankid, page):
    daemon = sankid()
    game = LiveGame(daemon.url, variants=("ogi", "xiongqi"))
    game.play(["e2e4", "e7e5"])
    publish_all(daemon, game.events)
    page.open(daemon, game.id, width=340)
    page.wait_for(".move", "e7-e5")
    assert (page.piece("d1"), page.piece("c8")) == (["ōgi princess"], ["xiongqi bear"])
    assert page.each("[data-square=c8] circle") and not page.each("[data-square=d1] circle")

    daemon.publish(game.ply("e4e5"))
    page.wait_for("[data-seat=first] .hand", "fu")
    assert all(":" in clock for clock in page.each(".clock")) and len(page.each(".clock")) == 2
    assert page.each("html", "scrollWidth") == [340]


def test_late_evidence_withdraws_what_the_lists_show(sankid, page):
    daemon = sankid()
    game = Game(daemon.url, at=LONG_AGO)
    mating = game.play(FOOLS_MATE)[-1]
    game.conclude("checkmate", winner="second")
    game.conclude("resignation", winner="first", by="second")
    rival = game.accept(by="second", at=LONG_AGO - 1)
    load(daemon, [event for event in game.events if event not in (mating, rival)])
    page.open(daemon)
    page.wait_for("#results a", "Resignation")
    page.wait_for("#notices a", "Claims checkmate")

    load(daemon, [mating])
    page.wait_for("#results a", "Checkmate")
    wait_for(lambda: sorted(page.each("#notices .badge")) == ["retracted", "wrong verdict"])
    load(daemon, [rival])
    wait_for(lambda: page.each("#results .ending .badge") == ["withdrawn"])
    wait_for(lambda: page.each("#notices .badge") == ["retracted"] * 2)
    page.click("#results a")
    page.wait_for(".verdict h1", "void session")


def test_a_claim_is_shown_before_its_game_is_known_and_after_it_is_pruned(sankid, page):
    daemon = sankid()
    game = Game(daemon.url, at=LONG_AGO)
    game.play(FOOLS_MATE)
    claim = game.conclude("checkmate", winner="second")
    load(daemon, [claim])
    page.open(daemon, claim["id"])
    page.wait_for(".verdict h1", "No verdict yet missing session")
    page.wait_for(".notice", "The game cannot be shown")

    load(daemon, game.events)
    page.wait_for(".move", "Qd8-h4#")
    daemon.configure({"retention": {"evidence_age": 1}})
    daemon.ask("reload")
    wait_for(lambda: get(daemon, f"/evidence/{game.id}").status == 410)
    page.open(daemon, game.id)
    page.wait_for(".notice", "no longer kept")
    assert page.each(".verdict h1") == ["The claim is correct canonical"]


def test_lookup_by_id_or_key(sankid, page):
    daemon = sankid()
    game, claim, _ = mate(daemon)
    other, other_claim, _ = mate(daemon)
    daemon.wait_for_reason(other_claim, "canonical")
    page.open(daemon)
    for name in game.id, f" {claim['id'].upper()} ", game.events[2]["id"]:
        page.look_up(name)
        page.wait_for("#facts", game.id)
        page.click(".brand")
        page.wait_for("#results li + li")

    page.look_up(other.players["second"].pubkey)
    page.wait_for(".intro", "npub1")
    page.wait_for("#results a")
    assert page.each("#results a", "hash") == [f"#/{other.id}"]
    page.look_up(Key().pubkey)
    page.wait_for("h1", "Nothing has this id")
    for typed, shown in (f"nostr:{NPROFILE}", NPROFILE_NPUB), (NPUB, NPUB):
        page.look_up(typed)
        page.wait_for(".intro", shown)
    for typed in NSEC, NPROFILE_NPUB[:-1] + "7":
        page.look_up(typed)
        assert page.each("#query", "validationMessage") != [""]
        assert page.browser.current_url.endswith(NPUB)


def test_the_lists_grow_on_request_and_outlast_a_restart(sankid, page):
    daemon = sankid()
    for _ in range(25):
        mate(daemon)
    daemon.wait_for_counts(valid=25)
    page.open(daemon)
    page.wait_for("#results button")
    assert len(page.each("#results li")) == 20
    page.click("#results button")
    page.wait_for("#results li:nth-child(25)")
    mate(daemon.restart())
    page.wait_for("#results li:nth-child(26)")
    assert len(set(page.each("#results a", "hash"))) == len(page.each("#results li")) == 26
