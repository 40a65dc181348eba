"""EODHD's bars, splits and dividends, as JSON or CSV, of one stock or of one day."""

import re
from collections.abc import Mapping

import polars as pl
from polars import col

from pitdb.datasets.prices import ACTIONS, BARS, COVERED_DAYS
from pitdb.datasets.split_ratios import log_size, usual_ratio
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.endpoint import Cause, Parsed, Provider, Refusal, endpoint
from pitdb.sources.files.daily_rows import require_daily, typed_rows
from pitdb.sources.price_history import action_list, history
from pitdb.sources.records import has_fields, read_records
from pitdb.symbols import canonical_column
from pitdb.tabular import read_table, to_dates

_FIGURES = ("open", "high", "low", "close", "adjusted_close", "volume")
_SUBJECT = {"code": "code", "ex": "exchange_short_name", "date": "date"}
_LARGEST_DIVIDEND_LOG_SIZE = 0.04
_BARS_HEADER = re.compile(rb"\bClose\W+Adjusted_close\b")


def _refusal(status: int, head: bytes) -> Refusal | None:
    if head.strip() == b"Unauthenticated":
        return Refusal(Cause.BAD_KEY, "EODHD did not accept the key")
    if re.search(rb'"warning"\s*:\s*"Data is limited', head):
        return Refusal(Cause.NOT_PAID, "EODHD's free plan has only one year")
    return None


EODHD = Provider("eodhd", "EODHD", refusal=_refusal)


def _urls(path: str) -> list[str]:
    return [f"https://{host}/api/{path}/{{ticker}}" for host in ("eodhd.com", "eodhistoricaldata.com")]


def is_eodhd_table(capture: Capture) -> bool:
    """Whether it has EODHD's own spelling. Yahoo's files have the same columns, but a close that is adjusted."""
    return bool(_BARS_HEADER.search(capture.head.partition(b"\n")[0]))


@endpoint(
    EODHD,
    *_urls("eod"),
    yields=(BARS,),
    recognises=lambda capture: is_eodhd_table(capture) or has_fields("date", "close", "adjusted_close")(capture),
    symbols_of="capture_day",
)
def bars(capture: Capture) -> Parsed:
    rows = typed_rows(_rows(capture, {name: name for name in _FIGURES}), _FIGURES)
    require_daily(rows)
    return history(rows.with_columns(volume=_traded_volume()), "raw", total="adjusted_close")


def _traded_volume() -> pl.Expr:
    """The volume with its split adjustment undone. Null before any step that may be a split of unknown size."""
    factor = col.close / col.adjusted_close
    step = (factor / factor.shift(-1, fill_value=1.0)).fill_null(1.0)
    is_last = col.date == col.date.max()
    known = pl.when(~is_last).then(usual_ratio(step, _LARGEST_DIVIDEND_LOG_SIZE / 2))
    split = pl.when(log_size(step) < _LARGEST_DIVIDEND_LOG_SIZE).then(1.0).otherwise(known)
    later_splits = pl.when(split.is_not_null().cum_min(reverse=True)).then(split.cum_prod(reverse=True))
    return (col.volume / later_splits).round().over("symbol")


@endpoint(
    EODHD,
    *_urls("splits"),
    yields=(ACTIONS, COVERED_DAYS),
    recognises=lambda capture: (
        capture.head.startswith((b"Code,Ex,Date,Split", b'Date,"Stock Splits"'))
        or bool(re.search(rb'"split"\s*:\s*"[\d.]+/', capture.head))
    ),
    symbols_of="capture_day",
)
def splits(capture: Capture) -> Parsed:
    rows = _rows(capture, {"split": "split", "stock_splits": "stock_splits"})
    sides = pl.coalesce("split", "stock_splits").str.split_exact("/", 1).struct
    new, old = (sides[place].cast(pl.Float64, strict=False) for place in (0, 1))
    rows = rows.with_columns(ex_date=to_dates(rows, "date").cast(pl.String), value=new / old)
    if rows["code"].count():
        return [(ACTIONS, rows.with_columns(kind=pl.lit("split")))]
    return action_list(capture, rows, "split")


@endpoint(
    EODHD,
    *_urls("div"),
    yields=(ACTIONS, COVERED_DAYS),
    recognises=lambda capture: (
        capture.head.startswith(b"Code,Ex,Date,Dividend") or has_fields("unadjustedValue")(capture)
    ),
    symbols_of="capture_day",
)
def dividends(capture: Capture) -> Parsed:
    rows = _rows(capture, {"dividend": "dividend", "as_paid": "unadjustedValue"})
    rows = rows.with_columns(ex_date=to_dates(rows, "date").cast(pl.String), value=pl.coalesce("as_paid", "dividend"))
    if rows["code"].count():
        return [(ACTIONS, rows.with_columns(kind=pl.lit("dividend")))]
    if rows.height and not rows["as_paid"].count():
        raise UnreadableFile(
            "EODHD's CSV dividends are adjusted for later splits; ask for fmt=json, which has them as paid"
        )
    return action_list(capture, rows, "dividend")


def _rows(capture: Capture, fields: Mapping[str, str]) -> pl.DataFrame:
    """The fields as text, with `symbol`. An old CSV ends in a line that holds one number."""
    fields = {**_SUBJECT, **fields}
    if capture.is_json:
        rows = read_records(capture, fields)
    else:
        table = read_table(re.sub(rb"\n\d+\s*$", b"\n", capture.body), fields)
        rows = table.select(**{name: name if name in table else pl.lit(None, pl.String) for name in fields})
    asked = capture.params.get("symbol") or capture.params.get("ticker")
    in_name = re.match(r"[A-Z0-9-]+\.US(?![A-Za-z])", capture.name)
    ticker = "" if rows["code"].count() else capture.symbol(asked or (in_name and in_name[0]))
    exchanges = {*rows["ex"].drop_nulls(), capture.params.get("ticker", "US").rpartition(".")[2]}
    if abroad := exchanges - {"US"}:
        raise UnreadableFile(f"it is of the exchange {min(abroad)!r}, and pitdb has US stocks only")
    return rows.with_columns(symbol=canonical_column(rows["code"].fill_null(ticker.removesuffix(".US"))))
