"""Prices that can meet a share count, from split-adjusted files and the splits that filings reveal.

An unsplit share is one of the company's first counted shares, followed through every split. Its price is the
adjusted close times all the splits that the file has applied. No later split changes it, so it does not look ahead.
"""

import polars as pl
from polars import col

from pitdb.clock.availability import at_close
from pitdb.clock.instants import day_of
from pitdb.contract.columns import AVAILABILITY, optional
from pitdb.contract.ordering import continues, join_latest
from pitdb.contract.step import Inputs, Use, builds
from pitdb.contract.table import Table
from pitdb.datasets.split_ratios import log_size, times_applied
from pitdb.tables.prices import ADJUSTED_PRICES, PRICES, TURNOVER, newest_adjusted
from pitdb.tables.share_changes import SHARE_CHANGES, could_hold

UNSPLIT_CLOSES = Table(
    "work.unsplit_closes",
    "What no later split changes of the bars that are known only as adjusted for splits.",
    columns=(
        *PRICES.columns[:2],
        optional("unsplit_close", "The price of an unsplit share; null where the file's splits are in doubt."),
        optional("dollars", "Dollars traded."),
        *AVAILABILITY,
    ),
    key=PRICES.key,
    dated_by="date",
    measures="date",
    for_readers=True,
)

LAST_CLOSE_WITHIN = "5d"
_FILE = ["security_id", "raw_sha256", "available_at"]
# A company that is bought or fails trades on after its last count, and must keep what a survivor keeps.
_LONGEST_UNCOUNTED_END = pl.duration(days=460)
_USUAL_FLOAT_MULTIPLE = 1.1
_LARGEST_FLOAT_MISFIT = 0.35
_TELLING_LOG_SIZE = 0.35


@builds(
    UNSPLIT_CLOSES,
    uses=[Use(ADJUSTED_PRICES, where=lambda _: col.basis == "split", premise=True), SHARE_CHANGES],
    by="security_id",
)
def unsplit_closes(inputs: Inputs) -> pl.LazyFrame:
    changes = (
        inputs[SHARE_CHANGES].sort(SHARE_CHANGES.key).with_columns(splits=col.split.cum_prod().over("security_id"))
    )
    bars = _mended(inputs[ADJUSTED_PRICES].sort(*_FILE, "date"), changes).collect().lazy()
    priced = bars.join(_applied_splits(bars, changes), on=_FILE, how="left").with_columns(
        unsplit_close=col.mended_close * col.splits, dollars=TURNOVER
    )
    return newest_adjusted(priced).with_columns(at_close(col.date))


def with_unsplit_shares(counts: pl.LazyFrame, filed_splits: pl.LazyFrame) -> pl.LazyFrame:
    """Adds `unsplit_shares` to counts that have a `security_id`, a `split_basis_date` and a `value`."""
    splits = filed_splits.sort(SHARE_CHANGES.key).select(
        "security_id", _counted_on="end_date", _splits=col.split.cum_prod().over("security_id")
    )
    rows = join_latest(counts, splits, "split_basis_date", "_counted_on", by="security_id")
    return rows.with_columns(unsplit_shares=col.value / col._splits.fill_null(1.0)).drop("_counted_on", "_splits")


def _mended(bars: pl.LazyFrame, changes: pl.LazyFrame) -> pl.LazyFrame:
    """Adds `mended_close`, which has each split once, where a file has one twice or not at all."""
    bars = bars.with_columns(growth=pl.when(continues(_FILE)).then(col.close / col.close.shift()))
    slips = (
        bars.filter(log_size(col.growth) > _TELLING_LOG_SIZE)
        .join(changes.filter(col.split != 1).drop("raw_sha256", "growth"), on="security_id")
        .filter(could_hold(col.date))
        .with_columns(slip=col.split ** (times_applied(col.split, col.growth) - 1))
        .filter(col.slip != 1)
        .sort(log_size(col.growth / col.slip), "date")
        .unique([*_FILE, "start_date"], keep="first", maintain_order=True)
        .unique([*_FILE, "date"], keep="first")
        .select(*_FILE, "date", "slip")
    )
    later_slips = col.slip.shift(-1).fill_null(1.0).cum_prod(reverse=True).over(_FILE)
    joined = bars.join(slips, on=[*_FILE, "date"], how="left", maintain_order="left")
    return joined.with_columns(mended_close=col.close * later_slips)


def _applied_splits(bars: pl.LazyFrame, changes: pl.LazyFrame) -> pl.LazyFrame:
    """The product of the `splits` that each file has applied.

    A file was adjusted on some day from its last bar to its capture. Where a split may fall between the two, or the
    counts end long before the bars, the public floats must bear the answer out.
    """
    files = bars.group_by(_FILE).agg(last_bar=col.date.max()).with_columns(fetched=day_of(col.available_at))
    spans = files.join(changes.select("security_id", "start_date", "end_date", "splits"), on="security_id", how="left")
    surely = spans.group_by(_FILE).agg(
        splits=col.splits.sort_by("start_date").filter(col.end_date.sort_by("start_date") <= col.last_bar).last(),
        is_counted=(col.end_date.max() + _LONGEST_UNCOUNTED_END >= col.last_bar.first()).fill_null(True),
    )
    maybe = spans.filter(col.end_date > col.last_bar, col.start_date < col.fetched).select(*_FILE, "splits")
    candidates = pl.concat([surely.select(*_FILE, col.splits.fill_null(1.0)), maybe]).unique()
    floats = changes.drop_nulls("float_date").select(
        "security_id", "float_date", unsplit_float_price=col.float_price * col.splits
    )
    asked = files.select(_FILE).join(floats, on="security_id")
    multiples = (
        join_latest(
            asked, bars.select(*_FILE, "date", "mended_close"), "float_date", "date", by=_FILE, within=LAST_CLOSE_WITHIN
        )
        .group_by(_FILE)
        .agg(multiple=(col.mended_close / col.unsplit_float_price).median())
    )
    misfit = log_size(col.multiple * col.splits / _USUAL_FLOAT_MULTIPLE)
    return (
        candidates.join(surely.drop("splits"), on=_FILE)
        .join(multiples, on=_FILE, how="left")
        .filter((col.is_counted & (pl.len().over(_FILE) == 1)) | (misfit < _LARGEST_FLOAT_MISFIT))
        .sort(misfit, "splits")
        .unique(_FILE, keep="first")
        .select(*_FILE, "splits")
    )
