"""Each folder includes only those that docs/architecture.md allows it."""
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
