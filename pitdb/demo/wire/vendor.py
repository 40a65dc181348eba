"""A stock as vendors see it: under today's symbol, newest first, and rewritten for later splits."""

from datetime import date, time, timedelta

import polars as pl

from pitdb.clock.instants import from_new_york
from pitdb.demo.market import Market
from pitdb.demo.truth.economy import SERIES
from pitdb.demo.truth.roster import Security
from pitdb.demo.truth.trading import DECLARED_DAYS_AHEAD
from pitdb.demo.wire.common import WEBSITE, Query, Row, wall_time, within

_BROKERS = ("Pellwick Simulated Securities", "Norrow Simulated Research")


def find(market: Market, symbol: str) -> Security | None:
    return market.by_vendor_symbol.get(symbol.upper().replace("-", "."))


def adjusted_bars(market: Market, security: Security) -> pl.DataFrame:
    """The bars, newest first. Prices are divided by `later_splits`, or by `later_actions` for dividends too."""
    action = pl.col("split") * (1 + pl.col("dividend") / pl.col("close"))
    bars = market.table("bars", security).reverse()
    return bars.with_columns(
        later_splits=pl.col("split").cum_prod().shift(fill_value=1), later_actions=action.cum_prod().shift(fill_value=1)
    )


def dividends(market: Market, security: Security) -> pl.DataFrame:
    bars = adjusted_bars(market, security).with_columns(declared=pl.col("date").shift(-DECLARED_DAYS_AHEAD))
    return bars.filter(pl.col("dividend") > 0).with_columns(paid=pl.col("date") + timedelta(days=14))


def splits(market: Market, security: Security) -> pl.DataFrame:
    ratio = pl.col("value")
    rows = market.table("actions", security).filter(kind="split").reverse()
    return rows.with_columns(new=ratio.clip(1).cast(pl.Int64), old=(1 / ratio).clip(1).round().cast(pl.Int64))


def quote(market: Market, security: Security) -> Row:
    """The last bar, with the close before it and the market value."""
    bars = adjusted_bars(market, security).head(2)
    bar = bars.row(0, named=True)
    previous = round(bars["close"][-1] / bars["later_splits"][-1], 4)
    change, shares = round(bar["close"] - previous, 4), market.shares(security.company)
    percent, value = round(100 * change / previous, 4), round(shares * bar["close"])
    return bar | {"previous": previous, "change": change, "percent": percent, "shares": shares, "value": value}


def reports(market: Market, security: Security, coming: bool = False) -> pl.DataFrame:
    """Earnings reports, newest first, with EPS rewritten for the splits since."""
    rows = market.table("reports", security)
    if coming:
        rows = pl.concat([rows, market.next_report(security.company)], how="diagonal")
    rewritten = pl.col("eps_actual", "eps_estimate") * pl.col("basis") / market.basis(security.company)
    beat = (pl.col("eps_actual") - pl.col("eps_estimate")).round(4)
    percent = pl.when(pl.col("eps_estimate") != 0).then(100 * beat / pl.col("eps_estimate").abs())
    return rows.reverse().with_columns(rewritten.round(4)).with_columns(beat=beat, beat_percent=percent.round(4))


def commentary(market: Market, security: Security) -> list[Row]:
    """What is said on the day after each reaction to a report: a headline, a grade and a price target."""
    bars = adjusted_bars(market, security).select(
        "close", "later_splits", day="date", reaction_date=pl.col("date").shift(-1)
    )
    grade = pl.when(pl.col("surprise") > 0).then(pl.lit("Buy")).otherwise(pl.lit("Hold"))
    broker = _BROKERS[security.company.number % len(_BROKERS)]
    rows = reports(market, security).join(bars, on="reaction_date", maintain_order="left")
    name = pl.Series(map(security.company.name_on, rows["day"]), dtype=pl.String)
    return rows.with_columns(
        grade=grade,
        earlier_grade=grade.shift(-1, fill_value="Hold"),
        target=(pl.col("close") * (1.1 + 0.05 * pl.col("surprise"))).round(1),
        broker=pl.lit(broker),
        headline=pl.format("{} reports on Q{} of {}", pl.lit(name), "fiscal_quarter", "fiscal_year"),
        summary=pl.format("Simulated news. Revenue was {} dollars.", "revenue"),
        url=pl.format("{}/news/{}", pl.lit(WEBSITE), "accession"),
    ).to_dicts()


def commentary_within(market: Market, security: Security, query: Query) -> list[Row]:
    first, last = query.get("from", "0"), query.get("to", "9")
    return [row for row in commentary(market, security) if first <= str(row["day"]) <= last]


def grade_change(comment: Row, up: str, down: str, same: str) -> str:
    if comment["grade"] == comment["earlier_grade"]:
        return same
    return up if comment["grade"] == "Buy" else down


def statements(market: Market, security: Security, annual: bool) -> list[Row]:
    """The statements, newest first. Restatements and splits rewrite the figures, under the first filing's stamp."""
    rows = market.table("statements", security).filter(period="TTM" if annual else "Q")
    since = market.basis(security.company) / pl.col("basis")
    rows = rows.with_columns(
        pl.col("accession", "form", "filing_date", "accepted_at").first().over("period_end"),
        (pl.col("^EarningsPerShare.*$") / since).round(4),
        (pl.col("^.*SharesOutstanding.*$") * since).round(),
    ).with_columns(pl.col(pl.Float64).exclude("^EarningsPerShare.*$", "basis").cast(pl.Int64))
    rows = rows.filter(pl.col("period_end").is_last_distinct(), (pl.col("fiscal_quarter") == 4) | (not annual))
    rows = rows.with_columns(accepted=wall_time("accepted_at"), month_end=pl.col("period_end").dt.month_end())
    return rows.reverse().to_dicts()


def statement_tags(market: Market, security: Security, statement: str) -> dict[str, str]:
    """The tags of the "BS", "IS" or "CF", with their units."""
    facts = market.table("facts", security).filter(statement=statement)
    return dict(facts.select("concept", "unit").unique(maintain_order=True).iter_rows())


def economic_releases(market: Market, query: Query) -> list[Row]:
    """First prints of the monthly and quarterly series."""
    names = [name for name, series in SERIES.items() if series.frequency != "Daily"]
    rows = market.table("macro").filter(pl.col("series_id").is_in(names))
    rows = rows.unique(["series_id", "date"], keep="first", maintain_order=True).with_columns(
        previous=pl.col("value").shift().over("series_id"),
        event=pl.col("series_id").replace({name: SERIES[name].title for name in names}),
        time=from_new_york(pl.col("published_on").dt.combine(time(8, 30))).dt.strftime("%Y-%m-%d %H:%M:%S"),
    )
    return rows.drop_nulls().filter(within("published_on", query)).sort("time", "event").to_dicts()


def report_calendar(market: Market, query: Query, separator: str) -> pl.DataFrame:
    """Past reports and each stock's next one, in order, for the query's symbol or for all."""
    asked = find(market, query.get("symbol", ""))
    frames = [
        reports(market, security, coming=True).with_columns(
            symbol=pl.lit(security.symbol_on(market.today, separator)),
            name=pl.lit(security.company.name_on(market.today)),
        )
        for security in ([asked] if asked else market.by_vendor_symbol.values())
    ]
    rows = pl.concat(frames).sort("report_date", "symbol")
    return rows.clear() if "symbol" in query and not asked else rows


def recommendations(market: Market, security: Security) -> list[tuple[date, int, int]]:
    """The month of each comment, with its counts of buys and holds."""
    counts = {"Buy": (6, 2), "Hold": (3, 5)}
    return [(row["day"].replace(day=1), *counts[row["grade"]]) for row in commentary(market, security)]
