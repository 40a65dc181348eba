from dataclasses import replace

import polars as pl

from pitdb.clock.availability import at_capture, at_close
from pitdb.contract.columns import AVAILABILITY, PROVENANCE, SECURITY_ID, Column
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, Result, System, Use, builds
from pitdb.contract.table import Rule, Table
from pitdb.datasets.prices import BARS
from pitdb.identity.placing import PLACING, place
from pitdb.tables.shared.price_ranks import SOURCE_RANK
from pitdb.tables.split_factors import HISTORY, SPLIT_FACTORS
from pitdb.tables.wrong_bases import WRONG_BASES

TRADING_DAY = Column("date", pl.Date, "The trading day.")

PRICES = Table(
    "public.prices",
    "Daily bars as traded. Adjustment happens on read. Where only adjusted levels are known, the row has no figures.",
    columns=(
        SECURITY_ID,
        TRADING_DAY,
        Column("open", pl.Float64, "The first price.", nullable=True),
        Column("high", pl.Float64, "The highest price.", nullable=True),
        Column("low", pl.Float64, "The lowest price.", nullable=True),
        Column("close", pl.Float64, "The last price; null where only an adjusted one is known.", nullable=True),
        Column("volume", pl.Float64, "Shares traded.", nullable=True),
        *AVAILABILITY,
        *PROVENANCE,
    ),
    key=("security_id", "date"),
    dated_by="date",
    measures="date",
    rules=(Rule("close_is_positive", "Every close is above zero.", pl.col("close") > 0),),
)

ADJUSTED_PRICES = Table(
    "public.adjusted_prices",
    "The bars that `prices` has no figures for, as each file gives them. They reveal later splits, so they are "
    "public only from the file's capture.",
    columns=(
        *PRICES.columns[:2],
        *(replace(column, description=f"Adjusted: {column.name}.") for column in PRICES.columns[2:7]),
        Column("basis", pl.String, "`split`, or `total` if dividends are taken off too."),
        *AVAILABILITY,
        *PROVENANCE,
    ),
    key=(*PRICES.key, "available_at", "raw_sha256"),
    dated_by="date",
    measures="date",
    may_shrink=True,
)

FILE_RETURNS = Table(
    "work.file_returns",
    "Returns that one file gives by itself. Adjusted levels reveal later splits; their ratios do not.",
    columns=(
        SECURITY_ID,
        TRADING_DAY,
        Column("ret", pl.Float64, "The return; null where the closes are too coarse for one.", nullable=True),
        Column("ret_since", pl.Date, "The bar that it starts from; null for the trading day before.", nullable=True),
        Column("ret_basis", pl.String, "`price` or `total`, from two adjusted closes; `stated`; or `rounded`."),
        Column("swing", pl.Float64, "The day's high over its low.", nullable=True),
        Column("turnover", pl.Float64, "The day's close times its volume.", nullable=True),
        *AVAILABILITY,
        *PROVENANCE,
    ),
    key=PRICES.key,
    dated_by="date",
    measures="date",
)

SWING = pl.col("high") / pl.col("low")
TURNOVER = pl.col("close") * pl.col("volume")

_LEVELS = ("open", "high", "low", "close")
_CLOSES_AGREE_WITHIN = 0.01
RIVAL_CLOSE = f"the close is over {_CLOSES_AGREE_WITHIN:.0%} from that of a better or newer source"
# Real bars close a little outside their range; a slipped decimal point lands far outside it.
_FAR_OUTSIDE = 1.5


@builds(
    PRICES,
    ADJUSTED_PRICES,
    FILE_RETURNS,
    loads=BARS,
    uses=[
        *PLACING,
        Use(SPLIT_FACTORS, during=("start_date", "end_date")),
        Use(WRONG_BASES, where=lambda year: pl.col("adjusted_until").dt.year() >= year),
    ],
    yearly=True,
)
def prices(inputs: Inputs) -> dict[Table | System, Result]:
    bars = place(_sound(inputs.load(BARS)), inputs, "date").then(_with_true_basis, inputs[WRONG_BASES].collect())
    best = _best(bars.then(_as_traded, inputs[SPLIT_FACTORS]))
    adjusted = bars.rows.filter(pl.col("basis").is_in(["split", "total"])).with_columns(at_capture())
    lacking = adjusted.join(
        best.rows.filter(pl.col("close").is_null()), on=PRICES.key, how="semi", maintain_order="left"
    )
    return {
        PRICES: best,
        ADJUSTED_PRICES: lacking.sort("basis", "close").unique(ADJUSTED_PRICES.key, keep="first"),
        FILE_RETURNS: _file_returns(bars.rows),
    }


def newest_adjusted(adjusted_prices: pl.LazyFrame) -> pl.LazyFrame:
    """Each day's bar from the last file that has it."""
    return adjusted_prices.sort("available_at", "raw_sha256").unique(PRICES.key, keep="last")


def _file_returns(bars: pl.DataFrame) -> Load:
    is_rounded = pl.col("basis") == "rounded"
    given = bars.filter((pl.col("ret") > -1) & pl.col("ret_basis").is_not_null() | is_rounded).with_columns(
        swing=SWING, turnover=TURNOVER, ret_basis=pl.when(pl.col("ret") > -1).then("ret_basis").otherwise("basis")
    )
    fullest_first = pl.col("ret_basis").replace_strict({"stated": 0, "total": 1, "price": 2}, default=3)
    returns = Load(
        given.with_columns(pl.when(pl.col("ret") > -1).then("ret")),
        BARS.key,
        ("ret", "ret_since", "ret_basis", "swing", "turnover"),
    )
    return returns.corrected(PRICES.key, pl.col("ret_since").is_not_null(), fullest_first, *SOURCE_RANK)


def _with_true_basis(bars: pl.DataFrame, wrong_bases: pl.DataFrame) -> pl.DataFrame:
    if wrong_bases.is_empty():
        return bars
    was_adjusted = (pl.col("date") <= pl.col("adjusted_until")) & (pl.col("basis") == "raw").fill_null(True)
    marked = bars.join(wrong_bases, on=WRONG_BASES.key, how="left", maintain_order="left")
    return marked.with_columns(basis=pl.when(was_adjusted).then(pl.lit("split")).otherwise("basis"))


def _sound(bars: Load) -> Load:
    close, unless_zero = pl.col("close"), pl.col("open", "high", "low")
    return (
        bars.with_columns(*at_close(pl.col("date")), pl.when(unless_zero != 0).then(unless_zero))
        .reject(pl.col("available_at").is_null(), "the exchange was closed that day")
        .reject(pl.col("captured_at") < pl.col("available_at"), "the bar was captured before the close")
        .reject(close <= 0, "the close is not positive")
        .reject(pl.min_horizontal(unless_zero, "volume") < 0, "a price or the volume is negative")
        .reject(pl.col("high") < pl.col("low"), "the high is below the low")
        .reject(
            (close > pl.col("high") * _FAR_OUTSIDE) | (close < pl.col("low") / _FAR_OUTSIDE),
            "the close is far outside the day's range",
        )
    )


def _as_traded(bars: pl.DataFrame, factors: pl.LazyFrame) -> pl.DataFrame:
    """Undoes a file's split adjustment where that is known. Other adjusted levels become null."""
    bars = bars.with_columns(is_adjusted=(pl.col("basis") != "raw").fill_null(False))
    if not bars["is_adjusted"].any():
        return bars
    factor = pl.when(pl.col("basis") == "split", (pl.col("date") <= pl.col("end_date")).fill_null(True)).then("factor")
    restored = (
        bars.lazy()
        .filter("is_adjusted")
        .sort("date", maintain_order=True)
        .join_asof(
            factors.sort("start_date"), left_on="date", right_on="start_date", by=HISTORY, check_sortedness=False
        )
        .with_columns((pl.col(_LEVELS) * factor).round(6), (pl.col("volume") / factor).round())
        .select(bars.columns)
    )
    return pl.concat([bars.filter(~pl.col("is_adjusted")), restored.collect()])


def _best(bars: Load) -> Load:
    """One bar a day. A rival whose close is near is overruled, and one whose close is not is logged."""
    numbered = bars.with_columns(row=pl.int_range(pl.len()))
    chosen = numbered.corrected(PRICES.key, pl.col("close").is_null(), "is_adjusted", *SOURCE_RANK)
    if chosen.rows.height == bars.rows.height:
        return bars
    best = chosen.rows.select(*PRICES.key, best_row="row", best_close="close")
    return (
        numbered.then(lambda rows: rows.join(best, on=PRICES.key, how="left", maintain_order="left"))
        .reject(
            (pl.col("close") / pl.col("best_close") - 1).abs() > _CLOSES_AGREE_WITHIN,
            RIVAL_CLOSE,
        )
        .merge(pl.col("row") != pl.col("best_row"), PRICES.key, (*_LEVELS, "volume"))
    )
