import polars as pl

from pitdb.contract.dataset import Dataset, Fold

BARS = Dataset(
    "bars",
    columns={
        "symbol": pl.String,
        "date": pl.Date,
        "open": pl.Float64,
        "high": pl.Float64,
        "low": pl.Float64,
        "close": pl.Float64,
        "volume": pl.Float64,
        # raw, split or total; rounded for adjusted levels too coarse to use; unpriced for returns alone. Null is raw.
        "basis": pl.String,
        "ret": pl.Float64,  # where the file itself can tell
        "ret_since": pl.Date,  # the bar that it starts from; null for the trading day before
        "ret_basis": pl.String,  # price or total, from two adjusted closes; stated, where the file has a return
    },
    key=("symbol", "date"),
    required=("close",),
    dated_by="date",
    fold=Fold(apart=(pl.col("endpoint"),)),  # A quote ranks below a history.
)

ADJUSTED_TWINS = "adjusted_twins"
"""The name of any endpoint whose fully adjusted bars are its provider's traded ones times a factor, and no more."""

SPLIT_ADJUSTED_FILES = Dataset(
    "split_adjusted_files",
    columns={"symbol": pl.String, "last_date": pl.Date},
    key=("symbol",),
    dated_by="last_date",
    fold=None,
)
"""Each history whose bars have the basis `split`."""

ACTIONS = Dataset(
    "actions",
    columns={
        "symbol": pl.String,
        "ex_date": pl.Date,
        "kind": pl.String,  # split, dividend or spin_off, with the values of `corporate_actions`
        "value": pl.Float64,
    },
    key=("symbol", "ex_date", "kind"),
    required=("value",),
    dated_by="ex_date",
    looks_ahead=True,
)

COVERED_DAYS = Dataset(
    "covered_days",
    columns={
        "symbol": pl.String,
        "kind": pl.String,
        "start_date": pl.Date,  # null for a list that reaches back to the listing
        "end_date": pl.Date,
    },
    key=("symbol", "kind"),
    dated_by="end_date",
    fold=None,
)
"""The days on which a file would have shown an action, had there been one."""

EVERY_SYMBOL = "*"
"""Stands in `COVERED_DAYS` for a list of the whole market."""

_SMALLEST_TELLING_SPLIT_RATIO = 1.2


def shows_no_jump(close_ratio: pl.Expr, split: pl.Expr) -> pl.Expr:
    """Whether the closes around a split were adjusted for it already. Null where the split is too small to tell."""
    is_telling = (split > 0) & (pl.max_horizontal(split, 1 / split) > _SMALLEST_TELLING_SPLIT_RATIO)
    return pl.when(is_telling).then(close_ratio.log().abs() < (close_ratio * split).log().abs() / 2)
