"""A table of daily prices, in any of the layouts that people have."""

import re

import polars as pl

from pitdb.clock import calendar
from pitdb.datasets.prices import ACTIONS, BARS, COVERED_DAYS, SPLIT_ADJUSTED_FILES, shows_no_jump
from pitdb.errors import UnreadableFile
from pitdb.sources.alphavantage.daily import is_series_csv
from pitdb.sources.capture import Capture
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.eodhd.replies import is_eodhd_table
from pitdb.sources.files.daily_rows import (
    in_our_names,
    require_daily,
    typed_rows,
    with_sound_symbols,
    without_earlier_holders,
)
from pitdb.sources.files.layouts import EXPECTED, NAMES, PLAIN, YAHOO_BEFORE_2017, YFINANCE, Layout, layout_of
from pitdb.sources.files.provider import FILES
from pitdb.sources.files.side_by_side import closes_in_columns, from_yfinance_columns, has_a_column_for_each_stock
from pitdb.sources.price_history import actions_beside_bars, history, later_splits
from pitdb.tabular import header_of, read_table, to_dates

_OF_OTHER_TABLES = re.compile(r"strike|expir|option|contract|permno|reason")
_HEADERLESS = re.compile(rb"\d{4}-\d\d-\d\d(,[\d.]+){5,}\r?\n")
_FIGURES = [name for name in NAMES if name not in ("symbol", "date", "ret")]
_CLOSES_TO_TELL = 20
_FLOAT_NOISE_CENTS = 0.02


def _is_price_table(capture: Capture) -> bool:
    """Whether it has days and a close. A table without a header is claimed, so as to be refused with that cause."""
    if capture.is_json or is_series_csv(capture) or is_eodhd_table(capture):
        return False
    names = header_of(capture.file, EXPECTED)
    has_close = not names.isdisjoint((*NAMES["close"], *NAMES["adj_close"]))
    has_days = not names.isdisjoint((*NAMES["date"], "price"))
    is_ours = has_close and has_days and not any(map(_OF_OTHER_TABLES.search, names))
    return is_ours or _HEADERLESS.match(capture.head) is not None


@endpoint(
    FILES,
    yields=(BARS, SPLIT_ADJUSTED_FILES, ACTIONS, COVERED_DAYS),
    recognises=_is_price_table,
    symbols_of="capture_day",
)
def price_table(capture: Capture) -> Parsed:
    if _HEADERLESS.match(capture.head):
        raise UnreadableFile("it has no header; add a first line that names its columns, such as Date,Open,...")
    table, layout = _read(capture)
    text = in_our_names(table, capture, is_stooq="per" in layout.marks).drop("ret", strict=False)
    rows = _checked(typed_rows(text, _FIGURES))
    if "close" not in rows.columns:
        return history(rows.select("symbol", "date", "problem", close="adj_close"), "total")
    if "traded_close" in rows.columns:
        return _sharadar(rows)
    return _on_basis(rows, capture.params.get("basis") or layout.basis, layout, capture)


@endpoint(
    FILES,
    yields=(BARS, SPLIT_ADJUSTED_FILES),
    recognises=has_a_column_for_each_stock,
    symbols_of="capture_day",
    is_last_resort=True,
)
def closes_by_stock(capture: Capture) -> Parsed:
    rows = typed_rows(closes_in_columns(capture), ["close"])
    if (rows["close"] < 0).any():
        raise UnreadableFile("it has negative values, so they are no prices; give returns as date, symbol and ret")
    return _on_basis(_checked(rows), capture.params.get("basis"), PLAIN, capture)


def _checked(rows: pl.DataFrame) -> pl.DataFrame:
    require_daily(rows)
    return without_earlier_holders(with_sound_symbols(rows))


def _read(capture: Capture) -> tuple[pl.DataFrame, Layout]:
    table = read_table(capture.body, EXPECTED, repeats=True)
    layout = layout_of(table.columns, capture.name)
    if (stocks := from_yfinance_columns(table, capture)) is not None:
        return stocks, layout if "adj_close" in table.columns else YFINANCE
    if repeated := [name for name in EXPECTED if f"{name}#2" in table.columns]:
        raise UnreadableFile(f"more than one column is named {repeated[0]!r}; give each stock rows of its own")
    if tuple(table.columns) == YAHOO_BEFORE_2017.marks and table.height > 1:
        days = to_dates(table, "date", strict=False).drop_nulls()
        return table, YAHOO_BEFORE_2017 if days.len() and days[0] > days[-1] else layout
    return table, layout


def _sharadar(rows: pl.DataFrame) -> Parsed:
    """Split-adjusted bars with the traded close beside them, which gives each day's factor."""
    factor = pl.col("traded_close") / pl.col("close")
    if "adj_close" not in rows.columns:
        payout = pl.col("dividend").fill_null(0) if "dividend" in rows.columns else pl.lit(0)
        rows = rows.with_columns(adj_close=pl.col("close") * (1 + payout / pl.col("close")).cum_prod().over("symbol"))
    as_traded = rows.with_columns(
        (pl.col("^(open|high|low)$") * factor).round(4), (pl.col("^volume$") / factor).round(), close="traded_close"
    )
    return history(as_traded, "raw", total="adj_close")


def _on_basis(rows: pl.DataFrame, claimed: str | None, layout: Layout, capture: Capture) -> Parsed:
    basis = _proven_basis(rows, claimed)
    if basis is None:
        raise UnreadableFile(
            "it does not say whether its prices are adjusted; pass --basis raw (as traded), "
            "--basis split (adjusted for splits) or --basis total (for dividends too)"
        )
    has_actions = basis == "raw" and {"split", "dividend"} <= set(rows.columns)
    total = "adj_close" if "adj_close" in rows.columns and not has_actions and claimed == basis else None
    payout = "dividend" if "dividend" in rows.columns and basis == "split" else None
    yield from history(rows, basis, total=total, payout=payout)
    own = rows.filter(~pl.col("is_earlier_holder"))
    if "split" in rows.columns:
        yield from actions_beside_bars(own, "split", "split")
    if "dividend" in rows.columns and basis == "raw":
        yield from actions_beside_bars(own, "dividend", "dividend", until=layout.dividends_until)
    elif {"split", "dividend"} <= set(rows.columns) and basis == "split":
        # The file must list every split that its dividends were divided by.
        last_session = pl.select(calendar.trading_day_on_or_before(pl.lit(capture.day))).item()
        is_whole = pl.max("date").over("symbol") >= last_session
        as_paid = own.filter(is_whole | _restores_whole_cents().over("symbol")).with_columns(
            dividend=(pl.col("dividend") * later_splits().over("symbol")).round_sig_figs(5)
        )
        yield from actions_beside_bars(as_paid, "dividend", "dividend")


def _restores_whole_cents() -> pl.Expr:
    """Whether the file's own splits put its last closes back to whole cents. After any other split, few would be."""
    cents = (pl.col("close") * later_splits() * 100).drop_nulls().tail(_CLOSES_TO_TELL)
    are_whole = ((cents - cents.round()).abs() < _FLOAT_NOISE_CENTS).mean() > 0.9
    is_multiplied = pl.any_horizontal((cents.round() % prime == 0).all() for prime in (2, 3, 5, 7, 11, 13))
    return (cents.len() == _CLOSES_TO_TELL) & are_whole & ~is_multiplied


def _proven_basis(rows: pl.DataFrame, claimed: str | None) -> str | None:
    """The adjustment basis. A header does not prove it, but a jump at each of the file's own splits does."""
    if "split" not in rows.columns:
        return claimed
    close_ratio = (pl.col("close") / pl.col("close").shift()).over("symbol")
    no_jumps = rows.select(shows_no_jump(close_ratio, pl.col("split"))).to_series().drop_nulls()
    if no_jumps.is_empty() or (no_jumps.any() and not no_jumps.all()):
        return claimed
    if not no_jumps.any():
        return "raw"
    if claimed:
        return "split" if claimed == "raw" else claimed
    # Prices that come with their dividends beside them have not absorbed them.
    return "split" if "dividend" in rows.columns else None
