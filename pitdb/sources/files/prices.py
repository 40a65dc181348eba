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
from pitdb.sources.files.daily_rows import require_daily, typed_rows, with_sound_symbols, without_earlier_holders
from pitdb.sources.files.layouts import EXPECTED, NAMES, YFINANCE, Layout, layout_of
from pitdb.sources.files.provider import FILES
from pitdb.sources.price_history import actions_beside_bars, history, later_splits
from pitdb.symbols import canonical_column, canonical_symbol
from pitdb.tabular import header_of, read_table

_OF_OTHER_TABLES = re.compile(r"strike|expir|option|contract|permno|reason")
_HEADERLESS = re.compile(rb"\d{4}-\d\d-\d\d(,[\d.]+){5,}\r?\n")
_FIGURES = [name for name in NAMES if name not in ("symbol", "date")]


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
    text = table.select(**{ours: name for ours in NAMES if (name := _spelling(ours, table))})
    if text.is_empty():
        raise UnreadableFile("it has a header and no rows")
    if "date" not in text.columns:
        raise UnreadableFile("it has no column named `date`")
    rows = typed_rows(text.with_columns(symbol=_symbol(text, layout, capture)), _FIGURES)
    require_daily(rows)
    rows = without_earlier_holders(with_sound_symbols(rows))
    if "close" not in rows.columns:
        return history(rows.select("symbol", "date", "problem", close="adj_close"), "total")
    if "traded_close" in rows.columns:
        return _sharadar(rows)
    return _on_basis(rows, capture.params.get("basis") or layout.basis, layout, capture)


def _read(capture: Capture) -> tuple[pl.DataFrame, Layout]:
    table = read_table(capture.body, EXPECTED, repeats=True)
    layout = layout_of(table.columns, capture.name)
    # yfinance writes three header rows, which begin with Price, Ticker and Date.
    if not (table.columns[0] == "price" and table.height and str(table[0, 0]).lower() == "ticker"):
        if repeated := [name for name in EXPECTED if f"{name}#2" in table.columns]:
            raise UnreadableFile(f"more than one column is named {repeated[0]!r}; give each stock rows of its own")
        return table, layout
    return _unstacked(table), layout if "adj_close" in table.columns else YFINANCE


def _spelling(column: str, table: pl.DataFrame) -> str | None:
    return next((name for name in NAMES[column] if name in table.columns), None)


def _unstacked(table: pl.DataFrame) -> pl.DataFrame:
    """One stock below another, where they stood side by side. A stock has no row on a day that it did not trade."""
    labels, *figures = table.columns
    symbols = dict(zip(figures, table.row(0)[1:], strict=True))
    days = table.filter(~pl.col(labels).str.to_lowercase().is_in(["ticker", "date"]).fill_null(False))
    stocks = []
    for symbol in filter(None, dict.fromkeys(symbols.values())):
        own = {name.partition("#")[0]: name for name in figures if symbols[name] == symbol}
        traded = days.filter(pl.any_horizontal(pl.col(own.values()).is_not_null()))
        stocks.append(traded.select(date=labels, symbol=pl.lit(symbol), **own))
    return pl.concat(stocks, how="diagonal")


def _symbol(text: pl.DataFrame, layout: Layout, capture: Capture) -> pl.Expr:
    if "symbol" in text.columns:
        given = text["symbol"].str.strip_suffix(".US").str.strip_suffix(".us")
        given = given.str.replace("_", ".PR") if "per" in layout.marks else given  # Stooq marks a preferred so.
        return pl.lit(canonical_column(given.fill_null(capture.params.get("symbol", ""))))
    in_name = re.fullmatch(layout.file_name, capture.name) if layout.file_name else None
    return pl.lit(canonical_symbol(capture.params.get("symbol") or capture.symbol(in_name[1] if in_name else None)))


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
        # Only a file that runs up to its download lists every split that its dividends were divided by.
        is_whole = (pl.max("date") >= calendar.trading_day_on_or_before(pl.lit(capture.day))).over("symbol")
        as_paid = own.filter(is_whole).with_columns(dividend=(pl.col("dividend") * later_splits()).round_sig_figs(5))
        yield from actions_beside_bars(as_paid, "dividend", "dividend")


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
