"""A home for the simulated market, and the providers that serve it."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta

import msgspec

from pitdb.crawl.access import accesses
from pitdb.demo.market import Market
from pitdb.demo.server import LoopbackServer
from pitdb.errors import UsageError
from pitdb.settings import ProviderSettings, Settings
from pitdb.sources.crawling import MONTHLY
from pitdb.sources.registry import providers
from pitdb.store.archive import Archive
from pitdb.store.home import Home

DEFAULT_HOME = "~/.pitdb-demo"
_VENDORS = ("alpaca", "alphavantage", "finnhub", "fmp", "fred")
KEYS = {variable: "simulated-key" for name in _VENDORS for variable in providers()[name].key_variables}

_LOOKBACK = timedelta(days=100)  # Far enough for each company's last report.


def simulated_settings(market: Market) -> Settings:
    """The whole market, on paid plans without limits. Filings and option chains go back all the way."""
    start = date(market.size.first_year, 1, 1)
    since = {"sec": start, "alphavantage": start, "finra": market.today - MONTHLY}
    plans = {
        name: ProviderSettings(enabled=True, paid=True, per_minute=0, since=since.get(name))
        for name in accesses(Settings(), {})
    }
    return Settings(
        sec_contact="Simulated Person nobody@example.com",
        universe="market",
        watchlist=tuple(stock.symbol_on(market.today) for stock in market.listed()[:3]),
        since=market.today - _LOOKBACK,
        providers=plans,
    )


def claim_for_demo(home: Home, market: Market, label: str) -> None:
    """Marks the home as simulated. It refuses one with real data or another simulated market, which must never mix."""
    if home.settings.simulated not in (None, label):
        raise UsageError(f"{home.path} holds another simulated market ({home.settings.simulated}). Use another --home.")
    if home.settings.simulated is None:
        if home.settings != Settings(storage=home.settings.storage) or Archive(home.storage).segments():
            raise UsageError(f"{home.path} is a real database, which simulated data must not join. Use another --home.")
        settings = simulated_settings(market)
        home.save_settings(msgspec.structs.replace(settings, simulated=label, storage=home.settings.storage))


@contextmanager
def served_by(home: Home, server: LoopbackServer) -> Iterator[None]:
    """Sends the home's requests to the server. Its address is never saved, as it is gone afterwards."""
    saved = home.settings
    with server:
        home.settings = msgspec.structs.replace(saved, base_url=server.url, base_urls={})
        try:
            yield
        finally:
            home.settings = saved
