import pytest

from pitdb.crawl import fetcher
from pitdb.demo import LoopbackServer, Providers
from pitdb_tests.crawl.rig import MARKET


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(fetcher, "FIRST_WAIT_SECONDS", 0.001)


@pytest.fixture
def providers():
    return Providers(MARKET)


@pytest.fixture
def server(providers):
    with LoopbackServer(providers) as running:
        yield running
