"""A simulated market that is the same as another through one day, and has other news after it."""

from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl

from benchmarks.markets import land
from pitdb.demo import EVERYTHING, Size, captures, simulate
from pitdb.demo.market import PUBLISHED
from pitdb.demo.truth.history import History
from pitdb_tests import tiny

SIZE = Size(companies=16, first_year=2022, last_day=date(2023, 11, 15))
FORK, NEWS_DAY = date(2023, 3, 31), date(2023, 5, 17)
# By company number. The others' own stories are the same in both markets.
SPLITS, CRASHES, RESTATES, RENAMED, DIES = (9, 10, 12), (11, 13), 13, 14, 15
WITHOUT_LISTS, ONLY_ADJUSTED = (10, 11, 12, 15), (12, 15)


def crawl(home, *, forked):
    """Lands a crawl at the market's end. Some stocks have no lists of actions, and some only an adjusted file."""
    market = _with_other_news(simulate(SIZE)) if forked else simulate(SIZE)
    symbols = [company.first_symbol for company in market.companies]
    left_out = [f"{kind}&symbol={symbols[number]}" for kind in ("SPLITS", "DIVIDENDS") for number in WITHOUT_LISTS]
    left_out += [f"{kind}{symbols[number]}" for kind in ("DAILY&symbol=", "quote?symbol=") for number in ONLY_ADJUSTED]
    daily = {"chains", "short"}
    at_the_end = captures(market, set(EVERYTHING) - daily)
    land(home.path, (fetched for fetched in at_the_end if not any(part in fetched.url for part in left_out)))
    land(home.path, captures(market.as_of(date(2023, 4, 20)), daily, since=date(2023, 1, 20)))
    for number in ONLY_ADJUSTED:
        tiny.adopt(home, f"{symbols[number]}.csv", _yahoo_file(market, market.companies[number]), market.now)


def _yahoo_file(market, company):
    later_splits = pl.col("split").shift(-1, fill_value=1).cum_prod(reverse=True)
    adjusted = {name: pl.col(name) / later_splits for name in ("high", "low", "close")}
    rows = market.table("bars", company).select("date", **adjusted, volume=pl.col("volume") * later_splits)
    return rows.with_columns(adj_close="close").write_csv()


def _with_other_news(market):
    timeline, world = market._timeline, market.world
    histories = {company.number: timeline.history(company) for company in timeline.companies}
    companies = list(timeline.companies)

    def after_the_news(number):
        return histories[number].path.days >= np.datetime64(NEWS_DAY)

    for number in SPLITS:
        path, later = histories[number].path, after_the_news(number)
        path.split[later.argmax()] = 2
        path.dividend[later] = (path.dividend[later] / 2).round(2)
    for number in CRASHES:
        path, later = histories[number].path, after_the_news(number)
        path.value[later] *= 0.45
        path.overnight[later.argmax()] = -0.55
    companies[RENAMED] = replace(companies[RENAMED], case="rename", case_day=NEWS_DAY, later_symbol="ZELSE")
    histories[RENAMED] = History(world, companies[RENAMED], timeline.whole("manager_filings"))
    _restate(histories[RESTATES])
    companies[DIES] = _kill(histories[DIES], companies[DIES], world.day(world.index(NEWS_DAY) + 1))
    timeline.companies, timeline.history = tuple(companies), lambda company: histories[company.number]
    return market.as_of(market.today)


def _restate(history):
    is_restated = (pl.col("filing_date") > FORK) & (pl.col("period_end") < FORK) & (pl.col("unit") == "USD")
    history.facts = history.facts.with_columns(pl.when(is_restated).then(pl.col("value") * 0.9).otherwise("value"))


def _kill(history, company, removed_on):
    """The survivor's past, cut short: a company that is simulated to die would draw other random numbers."""
    tables = {name: getattr(history, name) for name in PUBLISHED if hasattr(History, name) and name != "filings"}
    history._company = replace(company, fate="bankruptcy", last_trade=NEWS_DAY, removed_on=removed_on)
    for name, rows in (tables | {"filings": history.filings}).items():
        setattr(history, name, rows.filter(pl.col(PUBLISHED[name]) <= (removed_on if name == "filings" else NEWS_DAY)))
    return history._company
