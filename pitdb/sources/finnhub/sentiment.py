"""What analysts say, and what insiders do."""

import polars as pl

from pitdb.datasets.analysts import RATINGS, SENTIMENT
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import MONTHLY, WEEKLY, Crawl, Params, Scope, each_symbol
from pitdb.sources.endpoint import Parsed
from pitdb.sources.finnhub.provider import API, current_symbol_endpoint
from pitdb.sources.records import from_unix, has_fields, read_records

_COUNTS = {"strong_buy": "strongBuy", "buy": "buy", "hold": "hold", "sell": "sell", "strong_sell": "strongSell"}
_INSIDERS = {"insider_net_shares": "change", "insider_purchase_ratio": "mspr"}
_ACTIONS = {"up": "upgrade", "down": "downgrade", "main": "maintain", "reit": "maintain", "init": "initiate"}
_GRADES = {
    "symbol": "symbol",
    "time": "gradeTime",
    "firm": "company",
    "action": "action",
    "old_grade": "fromGrade",
    "new_grade": "toGrade",
}


@current_symbol_endpoint(
    f"{API}stock/recommendation?symbol={{symbol}}",
    yields=(SENTIMENT,),
    recognises=has_fields("strongBuy", "period"),
    crawl=Crawl(each_symbol, refresh=WEEKLY, priority=60),
)
def recommendations(capture: Capture) -> Parsed:
    rows = read_records(capture, {"symbol": "symbol", "month": "period", **_COUNTS})
    yield SENTIMENT, rows.unpivot(list(_COUNTS), index=["symbol", "month"], variable_name="measure")


def _this_year_and_last(scope: Scope) -> list[Params]:
    years = {"from": f"{scope.today.year - 1}-01-01", "to": f"{scope.today.year}-12-31"}
    return [{"symbol": symbol, **years} for symbol in scope.symbols]


@current_symbol_endpoint(
    f"{API}stock/insider-sentiment?symbol={{symbol}}",
    yields=(SENTIMENT,),
    recognises=has_fields("mspr"),
    crawl=Crawl(_this_year_and_last, refresh=MONTHLY, priority=75),
)
def insider_sentiment(capture: Capture) -> Parsed:
    rows = read_records(capture, {"symbol": "symbol", "year": "year", "month": "month", **_INSIDERS}, under="data")
    rows = rows.with_columns(month=pl.format("{}-{}-01", "year", pl.col("month").str.zfill(2)))
    yield SENTIMENT, rows.unpivot(list(_INSIDERS), index=["symbol", "month"], variable_name="measure")


@current_symbol_endpoint(
    f"{API}stock/upgrade-downgrade?symbol={{symbol}}",
    yields=(RATINGS,),
    recognises=has_fields("gradeTime"),
    crawl=Crawl(each_symbol, refresh=WEEKLY, priority=70, paid=True),
)
def grades(capture: Capture) -> Parsed:
    """The time is midnight UTC, so it is only a date. In New York it would fall on the day before."""
    rows = read_records(capture, _GRADES)
    yield RATINGS, rows.with_columns(pl.col("action").replace(_ACTIONS), date=from_unix(pl.col("time")).dt.date())
