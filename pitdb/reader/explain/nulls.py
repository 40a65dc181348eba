"""Why a cell is null."""

from collections.abc import Iterator, Mapping
from datetime import datetime

import polars as pl
from polars import col

from pitdb.reader.explain.lookback import lookback_of
from pitdb.reader.explain.source import Row
from pitdb.reader.stored import Stored
from pitdb.research.panel.factor import Factor
from pitdb.research.panel.inputs import BALANCES, FLOWS, MONTHLY_RETURNS, STOCK_MONTHS
from pitdb.research.panel.labels import STATUSES
from pitdb.research.panel.months import months_after

_STATUS_COLUMNS = {
    "daily_returns": {"ret": "ret_status", "gap_ret": "ret_status"},
    "options_snapshots": {"straddle_ret": "straddle_missing_reason"}
    | dict.fromkeys(
        ("implied_move", "spot", "expiry", "strike", "call_bid", "call_ask", "put_bid", "put_ask"), "missing_reason"
    ),
}
_NO_MARKET_EQUITY = {
    "no_price": "the stock has no traded close on the month's last trading day",
    "no_count": "no share count had been filed in the 18 months before",
    "split_unknown": "a split could have gone unseen since the day of the share count",
    "receipt": "it is a depositary receipt, and the count is of the shares behind it",
    "second_class": "another class of its issuer carries the value",
    "contradicts_float": "the share count contradicts the 10-K's public float",
    "contradicts_books": "the share count is too small for the book equity",
}
_SOURCES = {
    "short interest of the last two months": ("shares_short", "days_to_cover"),
    "open-market trade by an insider in six months": ("insider_buys", "insider_sells"),
    "13F of the last quarter, or of the one before, that names the stock": (
        "shares_held",
        "net_new_holders",
        "earlier_managers",
    ),
    "earnings report in six months with returns around it": ("announcement_return",),
    "industry code": ("sic", "ff12", "ff49"),
}
_LACKING = {name: f"no {source} was known" for source, names in _SOURCES.items() for name in names}


def why_null(
    stored: Stored, table: str, row: Row, column: str, at: datetime | None, factors: Mapping[str, Factor]
) -> Iterator[str]:
    described = stored.release.table(table)
    if (known_at := described.hindsight.get(column)) and row[known_at] is None:
        yield f"it is hindsight, and was not known {'at that time' if at else 'yet, or does not apply'}"
    elif status := _STATUS_COLUMNS.get(table, {}).get(column):
        meaning = next(each.description for each in described.columns if each.name == status)
        yield f"{status} is {row[status]}. {meaning}"
    elif table == "factor_panel" and column.startswith("fwd_ret"):
        yield f"fwd_ret_status is {row['fwd_ret_status']}. {STATUSES[row['fwd_ret_status']]}"
    elif table == "factor_panel":
        yield from dict.fromkeys(_of_the_panel(stored, row, column, factors))
    elif table == "prices" and row["close"] is None:
        yield "its file has only adjusted levels or returns, and no list of splits covers the days up to the download"
    elif row.get("raw_sha256"):
        yield "its raw file gives no value for it"
    else:
        yield "an input that it needs was not known by then; the rows below are all that were"


def _of_the_panel(stored: Stored, row: Row, column: str, factors: Mapping[str, Factor]) -> Iterator[str]:
    if column not in factors or column == "market_equity":
        yield _lacking(row, column)
        return
    known, reasons = _inputs_of(stored, row), list[str]()
    for name, months in lookback_of(factors[column], known["balance_sheet_age"][0] or 0).items():
        if name == "market_equity" and row[name] is None:
            reasons.append(_lacking(row, name))
        elif name in factors and name != column and row.get(name) is None:
            reasons += (f"{name} is null: {reason}" for reason in _of_the_panel(stored, row, name, factors))
        elif name == "period_end_market_equity":
            if known["market_equity"].slice(known["balance_sheet_age"][0] or 0, 1).count() == 0:
                reasons.append("there was no market equity at the balance sheet's date")
        elif name not in known.columns:
            reasons += [_lacking(row, name)] if name not in factors and row.get(name) is None else []
        elif lost := len(months) - known[name].slice(months.start, len(months)).count():
            reasons.append(
                _lacking(row, name)
                if len(months) == 1 and not months.start
                else f"{name} is null in {lost} of the {len(months)} months that it looks at"
            )
    yield from _grouped(reasons) or [
        "its inputs are there, but fail a condition of its definition, such as a positive denominator"
    ]


def _grouped(reasons: list[str]) -> list[str]:
    """Inputs that are absent for one reason, in one line."""
    names: dict[str, list[str]] = {}
    for reason in reasons:
        name, is_null, rest = reason.partition(" is null")
        names.setdefault(rest if is_null else reason, []).extend([name] if is_null else [])
    return [
        f"{', '.join(absent)} {'are' if absent[1:] else 'is'} null{rest}" if absent else rest
        for rest, absent in names.items()
    ]


def _lacking(row: Row, name: str) -> str:
    item = name.removesuffix("_1q").removesuffix("_1y").removesuffix("_quarters")
    if name in ("market_equity", "shares", "unsplit_shares"):
        cause = _NO_MARKET_EQUITY.get(row["market_equity_status"], "no count is known on that basis")
    elif item in (*BALANCES, *FLOWS, "currency", "statement_date") and row["statements_at"] is None:
        cause = (
            "no statements of the last 18 months were public" if row["cik"] else "no SEC filer is known for the stock"
        )
    elif item in (*BALANCES, *FLOWS):
        cause = f"the statements {'in use' if item == name else 'of that earlier period'} do not give it"
    else:
        cause = _LACKING.get(name, "no source gave it by then")
    return f"{name} is null: {cause}"


def _inputs_of(stored: Stored, row: Row) -> pl.DataFrame:
    """The stock's inputs in its month and in each before, newest first."""
    months = pl.select(
        month_end=months_after(pl.lit(row["month_end"]).dt.offset_by(pl.format("-{}mo", pl.int_range(61))), 0)
    )
    for table in (STOCK_MONTHS, MONTHLY_RETURNS):
        parts = stored.release.work[table.name].parts if stored.release.work else []
        rows = stored.storage.scan([part.key for part in parts]) if parts else table.empty().lazy()
        own = rows.filter(col.security_id == row["security_id"]).collect()
        months = months.join(own, on="month_end", how="left", maintain_order="left")
    return months
