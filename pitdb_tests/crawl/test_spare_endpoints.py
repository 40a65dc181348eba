from datetime import UTC, datetime, time, timedelta

import polars as pl
import pytest

from pitdb.crawl.access import accesses
from pitdb.errors import UsageError
from pitdb.settings import ProviderSettings, Settings
from pitdb.sources.capture import Capture
from pitdb.sources.registry import endpoint_named
from pitdb.store.archive import Archive
from pitdb_tests.crawl.rig import MARKET, SYMBOLS, crawl, entries, home_for


def crawled_rows(home, **options):
    assert not crawl(home, **options).failures
    frames = []
    for entry in entries(home):
        with Archive(home.storage).open(entry.sha256) as file:
            capture = Capture(file, entry.captured_at, url=entry.url, params=entry.params)
            frames.append(next(iter(endpoint_named(entry.source, entry.endpoint).parse(capture)))[1])
    return pl.concat(frames, how="diagonal_relaxed").cast(pl.String)


def test_a_spare_endpoint_is_asked_only_if_named():
    def asked(*also):
        settings = Settings(providers={"alphavantage": ProviderSettings(also=also)})
        return {each.name for each in accesses(settings, {})["alphavantage"].endpoints}

    assert asked("quote") - asked() == {"quote"}
    with pytest.raises(UsageError, match=r"no endpoint 'qoute' to ask.*quote"):
        asked("qoute")


@pytest.mark.parametrize(
    ("source", "name"),
    [("alphavantage", "daily_adjusted"), ("fmp", "prices_split_adjusted"), ("fmp", "prices_dividend_adjusted")],
)
def test_an_adjusted_history_comes_whole(tmp_path, server, source, name):
    rows = crawled_rows(home_for(tmp_path, server, {source: [name]}, SYMBOLS[:1], paid=True))
    assert set(rows["date"]) == set(MARKET.table("bars", MARKET.listed()[0])["date"].cast(pl.String))


def test_quotes_give_each_symbols_last_day(tmp_path, server):
    rows = crawled_rows(home_for(tmp_path, server, {"alphavantage": ["quote"]}))
    assert set(rows["symbol", "date"].rows()) == {(symbol, str(MARKET.today)) for symbol in SYMBOLS}


@pytest.mark.parametrize("kind", ["split", "dividend"])
def test_a_calendar_gives_last_weeks_action(tmp_path, server, kind):
    day = MARKET.table("actions").filter(pl.col("ex_date") <= MARKET.today, kind=kind)["ex_date"].max()
    week_later = datetime.combine(day + timedelta(weeks=1), time(12), UTC)
    rows = crawled_rows(home_for(tmp_path, server, {"fmp": [f"{kind}s_calendar"]}), now=week_later)
    assert (kind, str(day)) in rows["kind", "ex_date"].rows()
