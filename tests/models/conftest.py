import os
from unittest import mock

import pytest


@pytest.fixture(autouse=True)
def own_environment():
    """Making a provider's client puts its variables from `.env` into the environment."""
    with mock.patch.dict(os.environ):
        yield
