"""What a cell of a derived table was made of. The factor panel has a tracer of its own."""

import re
from collections.abc import Iterator
from datetime import date

import polars as pl

from pitdb.clock import calendar
from pitdb.clock.instants import as_day
from pitdb.reader.explain.source import Row, Source, Tracer, return_sources, same
from pitdb.research.spine.contract import DAYS_BEFORE, FROM_THE_PANEL, REVISION_DAYS, RUN_UP_DAYS
from pitdb.research.spine.surprises import QUARTERS

# Two rounds of averaging over past quarters, on changes over a year.
_SUE_MONTHS = 3 * (2 * QUARTERS + 4) + 1


def _daily_returns(row: Row, column: str) -> Iterator[Source]:
    yield from return_sources(same(row, "security_id"), _shifted(row["date"], -1), row["date"], row["available_at"])


def _statements(row: Row, column: str) -> Iterator[Source]:
    accessions = re.findall(r"\d{10}-\d\d-\d{6}", f"{row['accession']} {row['derived_from']}")
    tags = pl.col("concept").is_in(re.findall(r"\w+", row["concept"])) & pl.col("accession").is_in(accessions)
    if row["derived_from"]:
        # A year less nine months, or a year plus this year's part less last year's.
        earliest = pl.lit(row["period_start"]).dt.offset_by("-20d")
        period = pl.col("period_end").is_between(earliest, row["period_end"])
    else:
        period = same(row, "period_start", "period_end")
    yield Source("xbrl_facts", same(row, "cik") & tags & period, row["available_at"], "value")
    yield Source("filings", same(row, "cik") & pl.col("accession").is_in(accessions), row["available_at"], "form")


def _earnings(row: Row, column: str) -> Iterator[Source]:
    yield Source("filings", same(row, "cik", "accession"), row["available_at"], "items")


def _spine(row: Row, column: str) -> Iterator[Source]:
    stock, cutoff = same(row, "security_id"), row["cutoff_at"]

    def returns(first: date, last: date, known_at: str) -> Source:
        days = pl.col("date").is_between(first, last, closed="right")
        return Source("daily_returns", stock & days, row[known_at] or cutoff, "ret")

    if column in FROM_THE_PANEL:
        yield Source("factor_panel", stock & (pl.col("available_at") == row["panel_at"]), cutoff, column)
    elif column.startswith("previous_"):
        previous = stock & (pl.col("reaction_at") == row["previous_report_at"])
        yield Source("earnings_spine", previous, cutoff, column.removeprefix("previous_"))
    elif column == "run_up_ret":
        last = _shifted(row["report_date"], -2)
        yield returns(_shifted(last, -RUN_UP_DAYS), last, "cutoff_at")
    elif column == "credit_spread":
        series = pl.col("series_id") == row["credit_spread_series"]
        yield Source("economic_series", series & (pl.col("available_at") == row["credit_spread_at"]), cutoff, "value")
    elif column == "estimate_revision" and row["period_end"]:
        quarter = (pl.col("period_end") - row["period_end"]).dt.total_days().abs() <= REVISION_DAYS
        for at in (pl.select(pl.lit(cutoff).dt.offset_by(f"-{REVISION_DAYS}d")).item(), cutoff):
            yield Source("analyst_estimates", stock & quarter & (pl.col("item") == "eps"), at, "mean")
    elif column == "excess_ret_before":
        yield returns(_shifted(row["base_date"], -DAYS_BEFORE), row["base_date"], "available_at")
    elif column in ("gap_ret", "reaction_ret", "reaction_excess_ret"):
        yield returns(row["base_date"], row["reaction_date"], "reaction_at")
    elif drift := re.fullmatch(r"(?:drift|ret_after)_(\d+)d", column):
        yield returns(row["reaction_date"], _shifted(row["reaction_date"], int(drift[1])), f"drift_{drift[1]}d_at")
    elif column == "sue":
        recent = pl.col("report_date") >= pl.lit(row["report_date"]).dt.offset_by(f"-{_SUE_MONTHS}mo")
        yield Source("earnings", stock & recent, row["available_at"], "eps_actual")
    if column not in FROM_THE_PANEL and not column.startswith(("previous_", "credit_", "estimate_rev", "sue")):
        shown = column if column.startswith("eps_") and column != "eps_surprise" else "timing"
        yield Source("earnings", same(row, "security_id", "report_date"), row["available_at"], shown)


def _snapshots(row: Row, column: str) -> Iterator[Source]:
    at = row["straddle_known_at"] if column.startswith("straddle_") else row["available_at"]
    last = as_day(at) if column.startswith("straddle_") else row["quote_date"]
    days = same(row, "security_id") & pl.col("date").is_between(row["quote_date"], last)
    for side in ("bid", "ask"):
        yield Source("option_quotes", days & same(row, "expiry", "strike"), at, side)
    yield Source("prices", days, at, "close")
    yield Source("earnings", same(row, "security_id", "report_date"), at, "timing")


def _shifted(day: date, trading_days: int) -> date:
    move = calendar.trading_days_after if trading_days > 0 else calendar.trading_days_before
    found: date = pl.select(move(pl.lit(day), abs(trading_days))).item()
    return found


TRACERS: dict[str, Tracer] = {
    "daily_returns": _daily_returns,
    "fundamentals": _statements,
    "original_filings": _statements,
    "earnings": _earnings,
    "earnings_spine": _spine,
    "options_snapshots": _snapshots,
}
