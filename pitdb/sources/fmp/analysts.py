"""Estimates, grades and price targets."""

import polars as pl

from pitdb.clock.instants import day_of
from pitdb.datasets.analysts import ESTIMATES, RATINGS, SENTIMENT
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import MONTHLY, WEEKLY, Crawl, each_symbol, each_symbol_with
from pitdb.sources.endpoint import Parsed
from pitdb.sources.fmp.provider import STABLE, current_symbol_endpoint, next_page
from pitdb.sources.records import has_fields, read_records

_PERIODS = {"annual": "FY", "quarter": "Q"}
_GRADES = {
    "symbol": "symbol",
    "date": "date",
    "firm": "gradingCompany",
    "action": "action",
    "old_grade": "previousGrade",
    "new_grade": "newGrade",
}
_TARGETS = {
    "symbol": "symbol",
    "published_at": "publishedDate",
    "firm": "analystCompany",
    "analyst": "analystName",
    "price_target": "priceTarget",
}
_COUNTS = {
    "strong_buy": "analystRatingsStrongBuy",
    "buy": "analystRatingsBuy",
    "hold": "analystRatingsHold",
    "sell": "analystRatingsSell",
    "strong_sell": "analystRatingsStrongSell",
}


@current_symbol_endpoint(
    f"{STABLE}analyst-estimates?symbol={{symbol}}&period=annual",
    yields=(ESTIMATES,),
    recognises=has_fields("epsAvg"),
    crawl=Crawl(each_symbol_with(limit="10"), refresh=WEEKLY, priority=50),
)
def analyst_estimates(capture: Capture) -> Parsed:
    """The farthest period comes first, so a shorter list than is asked for here would miss the next one."""
    for item in ("eps", "revenue"):
        fields = {"mean": f"{item}Avg", "low": f"{item}Low", "high": f"{item}High"}
        fields |= {"symbol": "symbol", "period_end": "date", "analysts": f"numAnalysts{item.title()}"}
        if (rows := read_records(capture, fields)).height:
            yield ESTIMATES, rows.with_columns(item=pl.lit(item), period=pl.lit(_period(capture, rows)))


@current_symbol_endpoint(
    f"{STABLE}analyst-estimates?symbol={{symbol}}&period=quarter",
    yields=(ESTIMATES,),
    crawl=Crawl(each_symbol_with(limit="40"), refresh=WEEKLY, priority=50, paid=True),
)
def quarterly_estimates(capture: Capture) -> Parsed:
    return analyst_estimates.parse(capture)


def _period(capture: Capture, rows: pl.DataFrame) -> str:
    """The rows do not say whether they are years or quarters; without the URL, their spacing does."""
    if period := _PERIODS.get(capture.params.get("period", "")):
        return period
    gap = rows.select(pl.col("period_end").str.to_date("%Y-%m-%d").sort().diff().dt.total_days().median()).item()
    if gap is None:
        raise UnreadableFile("the file does not say whether it estimates a year or a quarter; give its URL with --list")
    return "FY" if gap > 300 else "Q"


@current_symbol_endpoint(
    f"{STABLE}grades?symbol={{symbol}}",
    yields=(RATINGS,),
    recognises=has_fields("gradingCompany", "date"),
    crawl=Crawl(each_symbol, refresh=WEEKLY, priority=70),
)
def grades(capture: Capture) -> Parsed:
    yield RATINGS, read_records(capture, _GRADES).with_columns(pl.col("action").replace("initialise", "initiate"))


@current_symbol_endpoint(
    f"{STABLE}price-target-news?symbol={{symbol}}",
    yields=(RATINGS,),
    recognises=has_fields("adjPriceTarget"),
    crawl=Crawl(
        each_symbol_with(limit="100"), refresh=WEEKLY, priority=72, paid=True, follow=next_page("price_targets")
    ),
)
def price_targets(capture: Capture) -> Parsed:
    day = day_of(pl.col("published_at").str.to_datetime("%+", time_zone="UTC", strict=False))
    yield RATINGS, read_records(capture, _TARGETS).with_columns(date=day, action=pl.lit("price_target"))


@current_symbol_endpoint(
    f"{STABLE}grades-historical?symbol={{symbol}}",
    yields=(SENTIMENT,),
    recognises=has_fields("analystRatingsBuy"),
    crawl=Crawl(each_symbol, refresh=MONTHLY, priority=85),
)
def grade_counts(capture: Capture) -> Parsed:
    rows = read_records(capture, {"symbol": "symbol", "month": "date", **_COUNTS})
    yield SENTIMENT, rows.unpivot(index=["symbol", "month"], variable_name="measure").drop_nulls("value")
