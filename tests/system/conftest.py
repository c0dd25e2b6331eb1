import contextlib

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
