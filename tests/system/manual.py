"""The pages of the manual, and their parts."""
import re

from programs import ROOT

PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
FENCE = re.compile(r"^```(\w*)\n(.*?)^```\n", re.M | re.S)


def blocks(name):
    """Each fenced block, as its language and its text."""
    return FENCE.findall(PAGES[name].read_text())


def prose(page):
    return FENCE.sub("", page.read_text())


def spans(text):
    """What stands in backticks."""
    return [" ".join(span.split()) for span in re.findall("`([^`]*)`", text)]
