"""Small crawls of a few endpoints, against a server on loopback."""

from datetime import UTC, date, datetime

import msgspec

from pitdb.crawl.access import accesses
from pitdb.crawl.crawler import Crawler
from pitdb.demo import Size, simulate
from pitdb.settings import ProviderSettings, Settings
from pitdb.sources.registry import providers
from pitdb.store.archive import Archive
from pitdb.store.home import Home

KEY = "a-secret-key-1234"
KEYS = {variable: KEY for provider in providers().values() for variable in provider.key_variables}
CONTACT = "Test Person test@example.com"
NOW = datetime(2024, 10, 31, 3, tzinfo=UTC)
FILINGS = ("company_tickers_exchange", "submissions", "submissions_page", "companyfacts")
MARKET = simulate(Size(companies=3, first_year=2023, price_cap=200, filings_page=10))
SYMBOLS = tuple(each.symbol_on(MARKET.today) for each in MARKET.listed())


def home_for(path, server, asking, watchlist=SYMBOLS, since=date(2024, 10, 20), **limits):
    """A home that asks only for the endpoints named under each provider."""
    plans = {
        name: ProviderSettings(
            **{"enabled": True, "per_minute": 0, "per_day": 0, **limits},
            skip=tuple(each.name for each in access.endpoints if each.name not in asking.get(name, ())),
            also=tuple(asking.get(name, ())),
        )
        for name, access in accesses(Settings(), {}).items()
    }
    home = Home(path)
    home.save_settings(
        Settings(sec_contact=CONTACT, watchlist=tuple(watchlist), since=since, base_url=server.url, providers=plans)
    )
    return home


def for_the_market(path, server, asking, since=date(2024, 1, 1)):
    home = home_for(path, server, asking, watchlist=(), since=since)
    home.save_settings(msgspec.structs.replace(home.settings, universe="market"))
    return home


def crawl(home, now=NOW, **options):
    """Without building."""
    with Crawler(home, keys=KEYS, clock=lambda: now) as crawler:
        crawler.update(lambda tables: None, **options)
        return crawler.report()


def entries(home):
    return list(Archive(home.storage).all_entries())


def body_of(home, entry):
    with Archive(home.storage).open(entry.sha256) as file:
        return file.read()


def said(report, *reasons):
    """The report's lines, without those of the endpoints that a test switched off."""
    return "\n".join(str(each) for each in report.undone if each.reason in reasons)
