import contextlib

import pytest

from daemon import Daemon


@pytest.fixture
def sankid():
    """Starts daemons: sankid(config, start=True, ...). Each must exit cleanly after the test."""
    with contextlib.ExitStack() as daemons:
        def make(*arguments, start=True, **options):
            daemon = Daemon(*arguments, **options)
            daemons.callback(daemon.close)
            return daemon.start() if start else daemon
        yield make
