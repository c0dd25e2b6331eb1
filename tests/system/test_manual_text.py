"""What the manual links to, names and quotes exists."""
import functools
import re

from manual import PAGES, prose, spans
from programs import ROOT, sankictl

FOR_CONTRIBUTORS = {"architecture.md", "testing.md"}
SOURCES = [file for build in ROOT.glob("*/meson.build") if build.parent.name != "tests"
           for file in build.parent.rglob("*.[ch]")]


def anchors(page):
    """As GitHub makes them."""
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall("^#+ (.*)", prose(page), re.M)}


def links(page):
    for target in re.findall(r"\]\((?!https?:)(.*?)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def test_no_link_is_dead():
    pages = [*PAGES.values(), ROOT / "CHANGELOG.md", ROOT / "kernel/README.md"]
    assert [f"{page.name}: {target.name}#{anchor}"
            for page in pages for target, anchor in links(page)
            if not target.exists() or anchor and anchor not in anchors(target)] == []


def test_a_link_leads_to_every_page():
    linked = {target for page in PAGES.values() for target, _ in links(page) if target != page}
    assert set(PAGES.values()) - linked <= {ROOT / "README.md"}


def test_no_page_for_users_names_a_constant_of_the_source():
    def constants(files):
        defined = re.compile(r"(?:^#define |^ +|\{ ?)([A-Z][A-Z0-9]*_[A-Z0-9_]+)(?: |,|$)", re.M)
        return {name for file in files for name in defined.findall(file.read_text())}
    private = constants(SOURCES) - constants([ROOT / "kernel/sanki.h"])
    assert "EVENT_SIZE_MAX" in private
    pages = [page for page in [*PAGES.values(), *ROOT.glob("docs/man/*.scd")]
             if page.name not in FOR_CONTRIBUTORS]
    assert [f"{page.name}: {word}" for page in pages
            for word in re.findall(r"\w+", page.read_text()) if word in private] == []


def test_the_programs_say_what_troubleshooting_quotes():
    said = re.sub(r'"\s+"', "", "".join(file.read_text() for file in SOURCES))
    cells = re.findall(r"^\| (`.*?) \|", PAGES["troubleshooting.md"].read_text(), re.M)
    quotes = [part.strip() for quote in spans(" ".join(cells)) for part in quote.split("…")]
    assert len(quotes) > 50
    assert [quote for quote in quotes if quote not in said] == []


def test_sankictl_has_each_verb_and_option_that_the_text_names():
    usage = functools.cache(lambda verb: sankictl(verb, "--help"))
    commands = [span for page in PAGES.values() for span in spans(prose(page))
                if re.match("sankictl [a-z]", span)]
    assert len(commands) > 50
    for command in commands:
        done = usage(command.split()[1])
        assert done.returncode == 0, command
        for option in re.findall("--[a-z-]+", command.partition("|")[0]):
            assert option in done.stdout, command
