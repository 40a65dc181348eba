from datetime import date

import polars as pl

from pitdb.clock.calendar import trading_day_on_or_after, trading_day_on_or_before, trading_days_after
from pitdb.contract.columns import VERSION_COLUMNS, Column
from pitdb.contract.statuses import first_that_holds
from pitdb.contract.step import Inputs, Use, builds
from pitdb.contract.table import Table
from pitdb.tables.cusip_links import LINKING, with_linked_security
from pitdb.tables.holding_reports import HOLDING_REPORTS, POSITION_COLUMNS
from pitdb.tables.prices import PRICES

_REPORT = ("manager_cik", "period_end")
_POSITION = (*_REPORT, "cusip", "kind")

_RELATIVE_TOLERANCE = 0.1
_ROUNDING_DOLLARS = 1000
# A filing in the wrong unit is off by 1,000; this is about halfway there.
_WRONG_UNIT_FACTOR = 30
# The median price of a filing's stocks, where no close is known.
_USUAL_PRICES = (0.5, 5000)

INSTITUTIONAL_HOLDINGS = Table(
    "public.institutional_holdings",
    "What each manager held at a quarter's end, from Form 13F and its amendments.",
    columns=(
        *POSITION_COLUMNS,
        Column("security_id", pl.Int64, "The security; null where the CUSIP cannot be linked.", nullable=True),
        Column("shares", pl.Float64, "Shares held outright; null for options and bonds.", nullable=True),
        Column("value_status", pl.String, "`value` against the close: agrees, disagrees, wrong_unit or unchecked."),
        *VERSION_COLUMNS,
    ),
    key=(*_POSITION, "available_at"),
    dated_by="period_end",
    measures="period_end",
)


IS_FLAGGED = pl.col("value_status").is_in(["disagrees", "wrong_unit"])


def first_day_with_all_reports(quarter_end: pl.Expr) -> pl.Expr:
    """The trading day after 13Fs are due. Until then the sum of a quarter's early filers would pass for all."""
    return trading_days_after(trading_day_on_or_after(quarter_end + pl.duration(days=45)))


def _is_quarter_end(year: int) -> pl.Expr:
    ends = pl.date_range(date(year, 3, 1), date(year, 12, 1), "3mo").dt.month_end()
    return pl.col("date").is_in(pl.select(trading_day_on_or_before(ends)).to_series().implode())


@builds(
    INSTITUTIONAL_HOLDINGS,
    uses=[HOLDING_REPORTS, LINKING, Use(PRICES, where=_is_quarter_end, columns=(*PRICES.key, "close", "available_at"))],
    yearly=True,
    by="manager_cik",
)
def institutional_holdings(inputs: Inputs) -> pl.DataFrame:
    positions = with_linked_security(inputs[HOLDING_REPORTS].collect(), inputs, "period_end")
    checked = _with_value_status(positions, inputs[PRICES])
    # A report of nothing has one line of zeros. It is no holding, but as a restatement it ends the others.
    held = _versions(checked).filter((pl.col("amount") != 0) | (pl.col("value") != 0))
    return held.with_columns(shares=pl.when(pl.col("kind") == "shares").then("amount"))


def _with_value_status(positions: pl.DataFrame, prices: pl.LazyFrame) -> pl.DataFrame:
    """Adds `value_status` and changes no value. A wrong unit marks the whole filing, even lines with no close."""
    days = positions.select("period_end").unique().with_columns(date=trading_day_on_or_before(pl.col("period_end")))
    closes = (
        prices.join(days.lazy(), on="date")
        .select("security_id", "period_end", "close", closed_at="available_at")
        .collect()
    )
    value, is_stock = pl.col("value"), (pl.col("kind") == "shares") & (pl.col("amount") > 0)
    expected = pl.when(is_stock & (pl.col("closed_at") <= pl.col("available_at"))).then(
        pl.col("amount") * pl.col("close")
    )
    ratio = pl.when(value > 0).then(value / expected).median().over("accession")
    price = pl.when(is_stock & (value > 0)).then(value / pl.col("amount")).median().over("accession")
    in_right_unit = pl.coalesce(
        ratio.is_between(1 / _WRONG_UNIT_FACTOR, _WRONG_UNIT_FACTOR), price.is_between(*_USUAL_PRICES)
    )
    agrees = (value - expected).abs() <= _RELATIVE_TOLERANCE * expected + _ROUNDING_DOLLARS
    statuses = {"wrong_unit": ~in_right_unit, "agrees": agrees, "disagrees": ~agrees}
    status = first_that_holds(statuses, otherwise="unchecked")
    return positions.join(closes, on=["security_id", "period_end"], how="left").with_columns(value_status=status)


def _versions(positions: pl.DataFrame) -> pl.DataFrame:
    """Each position's versions. Most 13F reports are never amended, and need no sorting."""
    amended = _in_filing_order(positions).filter(pl.len().over(_REPORT) > 1)
    alone = positions.join(amended, on="accession", how="anti")
    rivals = positions.join(amended.drop(_REPORT), on="accession").sort(*_POSITION, "turn")
    return pl.concat([_without_repeats(_accumulated(rivals)), alone], how="diagonal")


def _in_filing_order(positions: pl.DataFrame) -> pl.DataFrame:
    """Each 13F's `turn`, and its `base_filing`: the number of the original or restatement that it is or adds to."""
    filings = positions.group_by("accession").agg(pl.first(*_REPORT, "amendment_number", "adds", "available_at"))
    at, replaces = pl.col("available_at"), ~pl.col("adds")
    return filings.sort(*_REPORT, "available_at", "amendment_number", "accession").select(
        *_REPORT,
        "accession",
        turn=pl.int_range(pl.len()),
        base_filing=replaces.cum_sum().over(_REPORT),
        replaced_at=pl.when(replaces).then(at).shift(-1).backward_fill().over(_REPORT),
    )


def _accumulated(rivals: pl.DataFrame) -> pl.DataFrame:
    """Each position's running total over amendments. Managers often repeat standing lines, which add nothing."""
    position = (*_POSITION, "base_filing")
    return (
        rivals.unique([*position, "amount"], keep="first", maintain_order=True)
        .with_columns(
            pl.col("amount", "value").cum_sum().over(position),
            value_status=_worst_status_so_far(position),
            superseded_at=pl.col("available_at").shift(-1).over(position).fill_null(pl.col("replaced_at")),
        )
        .filter(pl.col("superseded_at").ne_missing(pl.col("available_at")))
    )


def _worst_status_so_far(position: tuple[str, ...]) -> pl.Expr:
    statuses = pl.Enum(["agrees", "unchecked", "disagrees", "wrong_unit"])
    worst = pl.col("value_status").cast(statuses).to_physical().cum_max().over(position)
    return worst.replace_strict(dict(enumerate(statuses.categories)), return_dtype=pl.String)


def _without_repeats(versions: pl.DataFrame) -> pl.DataFrame:
    """The versions that changed a position: one that a restatement leaves as it was is no new version."""
    unchanged = (pl.col(name) == pl.col(name).shift() for name in (*_POSITION, "amount", "value"))
    repeats = pl.all_horizontal(*unchanged, pl.col("available_at") == pl.col("superseded_at").shift()).fill_null(False)
    return (
        versions.with_columns(_repeats=repeats, _run=(~repeats).cum_sum())
        .with_columns(pl.col("superseded_at").last().over("_run"))
        .filter(~pl.col("_repeats"))
    )
