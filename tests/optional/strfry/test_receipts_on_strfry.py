"""tests/system/test_receipts.py, with a real strfry for its relay."""
import pytest
from strfry import Strfry

from conftest import sankid  # noqa: F401
from test_receipts import *  # noqa: F401, F403


@pytest.fixture
def relay():
    with Strfry() as strfry:
        yield strfry.start()
        print(strfry.log.read_text()[-4000:])
