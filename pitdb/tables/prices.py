import polars as pl

from pitdb.clock.availability import at_close
from pitdb.contract.columns import AVAILABILITY, PROVENANCE, SECURITY_ID, Column
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, Result, System, Use, builds
from pitdb.contract.table import Rule, Table
from pitdb.datasets.prices import BARS
from pitdb.identity.placing import PLACING, place
from pitdb.tables.shared.price_ranks import SOURCE_RANK
from pitdb.tables.split_factors import HISTORY, SPLIT_FACTORS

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

FILE_RETURNS = Table(
    "work.file_returns",
    "Returns that one file gives by itself. Adjusted levels reveal later splits; their ratios do not.",
    columns=(
        SECURITY_ID,
        TRADING_DAY,
        Column("ret", pl.Float64, "The return since the trading day before."),
        Column("ret_basis", pl.String, "`price` or `total`, from two adjusted closes, or `stated` by the file."),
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
    FILE_RETURNS,
    loads=BARS,
    uses=[*PLACING, Use(SPLIT_FACTORS, during=("start_date", "end_date"))],
    yearly=True,
)
def prices(inputs: Inputs) -> dict[Table | System, Result]:
    bars = place(_sound(inputs.load(BARS)), inputs, "date")
    with_returns = bars.rows.filter(pl.col("ret") > -1, pl.col("ret_basis").is_not_null()).with_columns(
        swing=SWING, turnover=TURNOVER
    )
    fullest_first = pl.col("ret_basis").replace_strict({"stated": 0, "total": 1}, default=2)
    return {
        PRICES: _best(bars.then(_as_traded, inputs[SPLIT_FACTORS])),
        FILE_RETURNS: Load(with_returns, BARS.key, ("ret", "ret_basis", "swing", "turnover")).corrected(
            PRICES.key, fullest_first, *SOURCE_RANK
        ),
    }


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
