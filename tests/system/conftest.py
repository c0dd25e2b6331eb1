import contextlib
import importlib

import pytest

from daemon import Daemon
from kernel_abi import kernel


@pytest.fixture
def sankid():
    """Starts daemons: sankid(config, start=True, ...). Each must exit cleanly after the test."""
    with contextlib.ExitStack() as daemons:
        def make(*arguments, start=True, **options):
            daemon = Daemon(*arguments, **options)
            daemons.callback(daemon.close)
            return daemon.start() if start else daemon
        yield make


@pytest.fixture
def ask():
    """Puts requests to one `sankictl kernel`."""
    with kernel() as function:
        yield function


@pytest.fixture(scope="module")
def chromium():
    """Imported late: without selenium, only the page's tests are skipped."""
    with importlib.import_module("browser").start_chromium() as started:
        yield started


@pytest.fixture
def page(chromium):
    """No script may fail, and none may try what the page's security policy forbids."""
    yield importlib.import_module("browser").Page(chromium)
    chromium.get("about:blank")
    assert [line for line in chromium.get_log("browser") if line["source"] != "network"] == []
