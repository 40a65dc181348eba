"""What a cell of the factor panel was made of."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime

import polars as pl

from pitdb.reader.explain.lookback import lookback_of
from pitdb.reader.explain.source import Row, Source, same
from pitdb.research.panel.factor import Factor
from pitdb.research.panel.inputs import BALANCES, FLOWS, MONTHLY_RETURNS, QUARTERS
from pitdb.research.panel.months import cutoff_of, months_after

_STATEMENT_INPUT = re.compile(rf"({'|'.join((*BALANCES, *FLOWS))})(?:_(1q|1y|quarters))?")
_MONTHS_EARLIER = {"1q": 3, "1y": 12}
_INSIDER_MONTHS = 6
_DAYS_IN_A_MONTH = 30.44


def panel_sources(factors: Iterable[Factor], row: Row, column: str) -> Iterator[Source]:
    by_name = {factor.name: factor for factor in factors}
    stock = same(row, "security_id")
    if column.startswith("fwd_ret"):
        if known_at := row["fwd_ret_known_at"]:
            yield Source("daily_returns", stock & _in_months(row, "date", range(-1, 0)), known_at, "ret")
            yield Source("delistings", stock, known_at, "ret")
        return
    age = round((row["month_end"] - (row["statement_date"] or row["month_end"])).days / _DAYS_IN_A_MONTH)
    lookback = lookback_of(by_name[column], age) if column in by_name else {column: range(1)}
    if lookback.pop("period_end_market_equity", None):
        lookback["market_equity"] = range(age, age + 1)
    traded = [months for name, months in lookback.items() if name in MONTHLY_RETURNS.schema]
    if traded:
        months = range(min(span.start for span in traded), max(span.stop for span in traded))
        yield Source("daily_returns", stock & _in_months(row, "date", months), row["cutoff_at"], "ret")
    for name, months in lookback.items():
        if name in by_name and name != column and name not in ("market_equity", "days_to_cover", "announcement_return"):
            yield from panel_sources(factors, row, name)
        for back in dict.fromkeys((months[0], months[-1])):
            yield from _disclosed(row, name, back)


def _disclosed(row: Row, name: str, back: int) -> Iterator[Source]:
    month_end = _month_end(row["month_end"], -back)
    cutoff = pl.select(cutoff_of(pl.lit(month_end))).item()
    stock, issuer = same(row, "security_id"), same(row, "cik")
    if name in ("market_equity", "close"):
        yield Source("prices", stock & _in_months(row, "date", range(back, back + 1)), cutoff, "close", latest=True)
    if name in ("market_equity", "shares") and row["market_equity_status"] == "listed":
        yield Source("listed_shares", stock, cutoff, "shares", latest=True)
    elif name in ("market_equity", "shares"):
        yield Source("fundamentals", issuer & (pl.col("item") == "shares_outstanding"), cutoff, "value", latest=True)
        since_the_count = pl.col("ex_date") > (row["shares_date"] or month_end)
        yield Source("corporate_actions", stock & since_the_count & (pl.col("kind") == "split"), cutoff, "value")
    elif statement := _STATEMENT_INPUT.fullmatch(name):
        yield _statement(row, statement[1], statement[2], cutoff)
    elif name in ("shares_short", "days_to_cover"):
        yield Source("short_interest", stock, cutoff, "shares_short", latest=True)
    elif name in ("insider_buys", "insider_sells"):
        code = pl.col("transaction_code") == ("P" if name == "insider_buys" else "S")
        recent = _in_months(row, "transaction_date", range(back, back + _INSIDER_MONTHS))
        yield Source("insider_trades", issuer & code & recent, cutoff, "shares")
    elif name in ("shares_held", "net_new_holders"):
        yield Source("institutional_holdings", stock & (pl.col("period_end") == row["holdings_date"]), cutoff, "shares")
    elif name == "announcement_return" and (window_end := row["announcement_date"]):
        yield Source("earnings", stock & (pl.col("report_date") <= window_end), cutoff, "timing", latest=True)
        days_before = (pl.lit(window_end) - pl.col("date")).dt.total_days()
        yield Source("daily_returns", stock & days_before.is_between(0, 6), cutoff, "ret")
    elif name in ("sic", "ff12", "ff49"):
        yield Source("industry_history", issuer, cutoff, name)
        yield Source("listed_shares", stock, cutoff, "sic", latest=True)


def _statement(row: Row, item: str, when: str | None, cutoff: datetime) -> Source:
    """The item's rows. One that the latest statements lack is not carried over from older ones."""
    periods = ["Q"] if when == "quarters" else ["instant", "TTM", "FY"]
    is_secs = (source := row.get("statement_source") or "sec") == "sec"
    of_a_vendor = same(row, "security_id") & (pl.col("source") == source)
    rows = (pl.col("item") == item) & (same(row, "cik") & pl.col("period").is_in(periods) if is_secs else of_a_vendor)
    months_old = (pl.lit(row["statement_date"], pl.Date) - pl.col("period_end")).dt.total_days() / _DAYS_IN_A_MONTH
    newest = _MONTHS_EARLIER.get(when or "", 0)
    oldest = newest + (3 * (QUARTERS - 1) if when == "quarters" else 0 if item in BALANCES else 9)
    rows &= months_old.round().is_between(newest - 1, oldest + 1)
    return Source("fundamentals" if is_secs else "vendor_statements", rows, cutoff, "value", latest=when != "quarters")


def _in_months(row: Row, day: str, back: range) -> pl.Expr:
    first, last = _month_end(row["month_end"], -back.stop), _month_end(row["month_end"], -back.start)
    return pl.col(day).is_between(first, last, closed="right")


def _month_end(day: date, months_later: int) -> date:
    found: date = pl.select(months_after(pl.lit(day), months_later)).item()
    return found
