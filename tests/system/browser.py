"""The web page in headless Chromium. The `page` fixture in conftest.py gives a Page."""
import shutil

import pytest

from programs import PATIENCE, wait_for

webdriver = pytest.importorskip("selenium.webdriver", reason="python3-selenium is absent")
KEYS = webdriver.Keys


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

    def text(self, selector):
        return " ".join(self.each(selector))

    def focused(self):
        return self.browser.execute_script(
            "return document.activeElement.id || document.activeElement.textContent")

    def overflows(self):
        """What sticks out of the window or of its card, or has its text cut."""
        return self.browser.execute_script("""
            const edge = node => (node.closest('.card') || document.documentElement)
              .getBoundingClientRect().right;
            return [...document.querySelectorAll('body *:not(svg *, .name, input, option)')]
              .filter(node => node.getBoundingClientRect().right > edge(node) + 1 ||
                (node.clientWidth > 0 && !node.matches('.held, .hand, .player, .diagram') &&
                 node.scrollWidth > node.clientWidth + 1))
              .map(node => node.className || node.tagName)""")

    def wait_for(self, selector, text=""):
        try:
            wait_for(lambda: any(text in found for found in self.each(selector)))
        except AssertionError:
            raise AssertionError(f"no {text!r} in {selector}: {self.each('main')}") from None

    def click(self, selector):
        """In one step: the driver aims and then clicks, and a live page may shift in between."""
        wait_for(lambda: self.browser.execute_script("""
            const node = document.querySelector(arguments[0]);
            node?.scrollIntoView({block: 'center'});
            const [box] = node?.getClientRects() ?? [];
            const hit = box && document.elementFromPoint(box.x + box.width / 2,
                                                         box.y + box.height / 2);
            if (!hit || !node.contains(hit)) return false;
            node.focus();
            node.click();
            return true""", selector))

    def choose(self, selector):
        self.wait_for(selector)
        self.browser.find_element("css selector", selector).click()

    def wait_for_address(self, ending):
        wait_for(lambda: self.browser.current_url.endswith(ending))

    def press(self, *keys):
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()

    def look_up(self, text):
        field = self.browser.find_element("id", "query")
        field.clear()
        field.send_keys(text, KEYS.ENTER)

    def piece(self, square):
        return self.each(f"[data-square={square}] title")


def start_chromium():
    if not shutil.which("chromedriver"):
        pytest.skip("no chromium-driver")
    options = webdriver.ChromeOptions()
    for argument in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage",
                     "--no-proxy-server", "--disable-background-networking",
                     "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    chromium = webdriver.Chrome(service=service, options=options)
    chromium.set_page_load_timeout(PATIENCE)
    return chromium
