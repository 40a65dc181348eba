"""Tables that have no close: daily returns alone, and plain lists of splits or dividends."""

from collections.abc import Callable

import polars as pl

from pitdb.datasets.prices import ACTIONS, BARS, COVERED_DAYS
from pitdb.datasets.split_ratios import written_ratio
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.files.daily_rows import in_our_names, require_daily, typed_rows, with_sound_symbols
from pitdb.sources.files.layouts import EXPECTED, NAMES
from pitdb.sources.files.provider import FILES
from pitdb.tabular import header_of, is_given, read_table

_KINDS = ("split", "dividend")
_LARGEST_USUAL_RETURN = 0.15


def _has_days_and(*figures: str) -> Callable[[Capture], bool]:
    def recognises(capture: Capture) -> bool:
        names = header_of(capture.file, EXPECTED)
        has = {ours for ours, spellings in NAMES.items() if not names.isdisjoint(spellings)}
        return (
            "date" in has and "permno" not in names and next((f for f in ("ret", *_KINDS) if f in has), None) in figures
        )

    return recognises


@endpoint(FILES, yields=(BARS,), recognises=_has_days_and("ret"), symbols_of="capture_day", is_last_resort=True)
def return_table(capture: Capture) -> Parsed:
    """Returns are taken to lack dividends unless the user, or the column's name, says that they are total."""
    table = read_table(capture.body, EXPECTED)
    rows = with_sound_symbols(typed_rows(in_our_names(table, capture), ["ret"]))
    require_daily(rows)
    if rows.select((pl.min("ret") < -1) | (pl.col("ret").abs().median() > _LARGEST_USUAL_RETURN)).item():
        raise UnreadableFile("its returns are too large for a day's fractions; write 1% as 0.01")
    is_total = capture.params.get("basis") == "total" or "total_return" in table.columns
    figures = {"close": pl.lit(1.0), "basis": pl.lit("unpriced"), "ret_basis": pl.lit("total" if is_total else "price")}
    yield BARS, rows.select("symbol", "date", "ret", "problem", **figures)


@endpoint(
    FILES,
    yields=(ACTIONS, COVERED_DAYS),
    recognises=_has_days_and(*_KINDS),
    symbols_of="capture_day",
    is_last_resort=True,
)
def action_table(capture: Capture) -> Parsed:
    """A list of dividends is taken to be complete from a stock's first to its last."""
    table = read_table(capture.body, EXPECTED)
    text = in_our_names(table, capture)
    is_yahoos = "dividends" in table.columns and set(table.columns).isdisjoint(NAMES["symbol"])
    if "dividend" in text.columns and capture.params.get("basis", "split" if is_yahoos else "raw") != "raw":
        raise UnreadableFile(
            "its dividends may be adjusted for later splits, as Yahoo's are; import them in one file with the prices "
            "and splits, or pass --basis raw if they are as paid"
        )
    for kind in (kind for kind in _KINDS if kind in text.columns):
        given = text.filter(is_given(text[kind]))
        if kind == "split":
            given = given.with_columns(split=pl.coalesce(written_ratio(pl.col("split")).cast(pl.String), "split"))
        rows = with_sound_symbols(typed_rows(given, [kind])).filter(pl.col(kind).ne_missing(0))
        rows = rows.filter(pl.col(kind).ne_missing(1)) if kind == "split" else rows
        yield ACTIONS, rows.select("symbol", "problem", ex_date="date", kind=pl.lit(kind), value=kind)
        if kind == "dividend":
            days = rows.filter(pl.col("problem").is_null()).group_by("symbol", maintain_order=True)
            yield COVERED_DAYS, days.agg(kind=pl.lit(kind), start_date=pl.min("date"), end_date=pl.max("date"))
