"""Each folder includes only those that docs/architecture.md allows it."""
import collections
import graphlib
import re

import pytest

from programs import ROOT

BELOW_THE_DAEMON = {"kernel", "nostr", "config", "validator", "storage", "modules"}
MAY_USE = {
    "base": set(),
    "kernel": set(),
    "nostr": set(),
    "config": {"nostr"},
    "validator": {"kernel", "nostr"},
    "storage": {"validator", "nostr"},
    "modules": {"kernel", "nostr", "config", "validator"},
    "daemon": BELOW_THE_DAEMON | {"web"},
    "cli": BELOW_THE_DAEMON,
}
# Within daemon/, whose own files alone know every part, and which no part may include.
PARTS = {
    "ingest": set(),
    "readers": set(),
    "follow": {"ingest"},
    "club": {"ingest"},
    "status": {"ingest", "follow"},
    "admin": {"ingest", "readers", "status"},
    "feed": {"ingest", "readers", "status", "club"},
}


def includes(folder, pattern):
    sources = list((ROOT / folder).rglob("*.[ch]"))
    assert sources
    return [(str(path.relative_to(ROOT)), name) for path in sources
            for name in re.findall(r"^\s*#\s*include\s*" + pattern, path.read_text(), re.M)]


@pytest.mark.parametrize("folder", MAY_USE)
def test_a_folder_includes_only_what_it_may_use(folder):
    allowed = MAY_USE[folder] | {"base", folder}
    assert [use for use in includes(folder, r'"([^/"]+)/') if use[1] not in allowed] == []


@pytest.mark.parametrize("folder", sorted(set(MAY_USE) - {"storage"}))
def test_only_storage_uses_sqlite(folder):
    assert includes(folder, r'[<"](sqlite3\.h|storage/sql\.h)') == []


@pytest.mark.parametrize("folder", ["kernel", "nostr", "validator"])
def test_the_pure_folders_have_no_socket_or_clock(folder):
    assert includes(folder, r"<(time\.h|sys/time\.h|sys/socket\.h|libwebsockets\.h)") == []


def test_the_architecture_page_has_every_part_and_only_names_that_the_code_has():
    assert {path.name for path in (ROOT / "daemon").iterdir() if path.is_dir()} == set(PARTS)
    page = (ROOT / "docs/architecture.md").read_text()
    assert [part for part in PARTS if f"`daemon/{part}/`" not in page] == []
    code = "".join(path.read_text() for top in MAY_USE for path in (ROOT / top).rglob("*.[ch]"))
    for pattern, definition in ((r"`(\w+)\(\)`", "{}("), (r"`(struct \w+)`", "{} {{"),
                                (r"`([A-Z]+_[A-Z_]+)`", "{} = ")):
        names = re.findall(pattern, page)
        assert names and [name for name in names if definition.format(name) not in code] == []


@pytest.mark.parametrize("part", PARTS)
def test_a_part_of_the_daemon_includes_only_what_it_may_use(part):
    allowed = PARTS[part] | {part}
    assert [use for use in includes(f"daemon/{part}", r'"daemon/([^/"]+)')
            if use[1] not in allowed] == []


def test_no_folder_includes_another_that_leads_back_to_it():
    uses = collections.defaultdict(set)
    for top in MAY_USE:
        for path, folder in includes(top, r'"([^"]+)/'):
            uses[path.rpartition("/")[0]] |= {folder} - {path.rpartition("/")[0]}
    graphlib.TopologicalSorter(uses).prepare()


def test_no_two_headers_define_the_same_type():
    definition = r"\b(?:struct|enum|union) (\w+) {|typedef [^;({]*?\(?\*?(\w+)\)?[(;]"
    headers = collections.defaultdict(set)
    for path in (path for top in (*MAY_USE, "tools") for path in (ROOT / top).rglob("*.h")):
        for names in re.findall(definition, path.read_text()):
            headers["".join(names)].add(str(path.relative_to(ROOT)))
    assert "base/buffer.h" in headers["buffer"] and "line_handler" in headers
    assert {name: paths for name, paths in headers.items() if len(paths) > 1} == {}
