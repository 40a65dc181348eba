import pytest

from pitdb.demo import simulate


@pytest.fixture(scope="session")
def market():
    return simulate()
