"""TICKERS, ACTIONS and SP500. Only the vendor's dictionary of these has been seen."""

from collections.abc import Callable

import polars as pl
from polars import col

from pitdb.datasets.custom import INDEX_RECORDS, SP500
from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.datasets.prices import ACTIONS, COVERED_DAYS
from pitdb.sources.capture import Capture
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.index_records import changes_of, lists_of
from pitdb.sources.price_history import covered_days, later_splits
from pitdb.sources.sharadar.provider import SHARADAR
from pitdb.symbols import canonical
from pitdb.tabular import header_of, read_table, to_dates, to_numbers

_TICKERS = ("permaticker", "ticker", "table", "name", "exchange", "isdelisted", "category", "secfilings")
_PRICE_DAYS = ("firstpricedate", "lastpricedate")
_EVENTS = ("date", "action", "ticker", "name", "contraticker")
_FUND_TABLES = ("SFP", "funds")
_STOCK_TABLES = ("SEP", "SF1", "stocks", "fundamentals")
_FIRST_DAY_OF_COVERAGE = pl.date(1986, 1, 1)
_KINDS = {"preferred": "(?i)preferred", "warrant": "(?i)warrant"}


def _has(*names: str) -> Callable[[Capture], bool]:
    return lambda capture: header_of(capture.file, names) >= set(names)


def _read(capture: Capture, names: tuple[str, ...]) -> pl.DataFrame:
    rows = read_table(capture.body, names)
    rows = rows.with_columns(pl.lit(None, pl.String).alias(name) for name in names if name not in rows.columns)
    return rows.with_columns(symbol=canonical(col.ticker))


@endpoint(SHARADAR, yields=(SYMBOL_EVIDENCE,), recognises=_has("permaticker", "ticker", *_PRICE_DAYS))
def tickers(capture: Capture) -> Parsed:
    """Each ticker's CIK on its last day with a price. Managers and insiders have rows too, and are left out."""
    rows = _read(capture, (*_TICKERS, *_PRICE_DAYS)).filter(
        col.table.is_in([*_STOCK_TABLES, *_FUND_TABLES]).fill_null(True)
    )
    first, last = (pl.lit(to_dates(rows, name)) for name in _PRICE_DAYS)
    is_dead = col.isdelisted.str.to_uppercase().eq_missing("Y")
    kinds = (pl.when(col.category.str.contains(words)).then(pl.lit(kind)) for kind, words in _KINDS.items())
    stocks = rows.select(
        "symbol",
        "name",
        "exchange",
        is_dead=is_dead,
        date=last,
        cik=col.secfilings.str.extract(r"(?i)CIK=0*([1-9]\d*)"),
        kind=pl.coalesce(pl.when(col.table.is_in(_FUND_TABLES)).then(pl.lit("fund")), *kinds),
        listed_on=pl.when(first > _FIRST_DAY_OF_COVERAGE).then(first),
    )
    stocks = stocks.drop_nulls("date").unique(maintain_order=True)
    listings = pl.when("is_dead").then(pl.lit("dated_delisting")).otherwise(pl.lit("dated_listing"))
    yield SYMBOL_EVIDENCE, stocks.drop("name", "cik").with_columns(evidence=listings)
    yield SYMBOL_EVIDENCE, stocks.drop("listed_on").drop_nulls("cik").with_columns(evidence=pl.lit("ticker_file"))


@endpoint(
    SHARADAR,
    yields=(ACTIONS, COVERED_DAYS, SYMBOL_EVIDENCE),
    recognises=_has(*_EVENTS, "value"),
    symbols_of="capture_day",
)
def actions(capture: Capture) -> Parsed:
    """Dividends are adjusted for later splits. The file's own are undone, so it must run up to its download."""
    rows = _events(capture, "value")
    rows = rows.with_columns(to_numbers(rows, "value", strict=False)).sort("symbol", "date", col.action == "dividend")
    listed = rows.filter(col.action.is_in(["split", "dividend"])).with_columns(
        split=pl.when(action="split").then("value")
    )
    as_paid = (col.value * later_splits().over("symbol")).round_sig_figs(5)
    value = pl.when(action="split").then("value").otherwise(as_paid)
    yield ACTIONS, listed.select("symbol", ex_date="date", kind="action", value=value)
    if listed.height:
        first, last = rows.select(first=pl.min("date"), last=pl.max("date")).row(0)
        kinds = listed["action"].unique().sort().to_list()
        yield from covered_days(rows["symbol"].drop_nulls().unique().sort(), kinds, first, min(last, capture.day))
    old, new = (
        rows.filter(action=f"tickerchange{side}").with_columns(canonical(col.contraticker)) for side in ("from", "to")
    )
    renamed = new.join(
        old.select("ticker", "date", old_symbol="contraticker"), on=["ticker", "date"], maintain_order="left"
    )
    yield SYMBOL_EVIDENCE, renamed.select("date", "old_symbol", symbol="contraticker", evidence=pl.lit("symbol_change"))
    yield SYMBOL_EVIDENCE, rows.filter(action="delisted").select("symbol", "date", evidence=pl.lit("dated_delisting"))


@endpoint(SHARADAR, yields=(INDEX_RECORDS,), recognises=_has(*_EVENTS, "note"), symbols_of="capture_day")
def sp500(capture: Capture) -> Parsed:
    rows = _events(capture)
    moves = rows.filter(col.action.is_in(["added", "removed"])).select("symbol", "date", record="action")
    yield INDEX_RECORDS, changes_of(SP500, moves, rows.select(pl.max("date")).item())
    yield (
        INDEX_RECORDS,
        lists_of(SP500, rows.filter(col.action.is_in(["current", "historical"])).select("symbol", "date")),
    )


def _events(capture: Capture, *others: str) -> pl.DataFrame:
    rows = _read(capture, (*_EVENTS, *others))
    return rows.with_columns(to_dates(rows, "date"), col.action.str.to_lowercase())
