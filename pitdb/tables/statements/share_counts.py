"""Share counts: one `shares_outstanding` for each filing, and none that is off by a power of a thousand."""

import polars as pl

from pitdb.contract.statuses import first_that_holds
from pitdb.tables.statements.items import has_unit
from pitdb.tables.statements.periods import END, START

COVER_COUNT = "EntityCommonStockSharesOutstanding"
_WRONG_SCALE_FACTOR, _FAR_BELOW_FACTOR = 300, 8
_SAME_SCALE_LOG10 = 0.1
_ITEM, _VALUE = pl.col("item"), pl.col("value")
_LABELS = ("report_end", "fiscal_year", "fiscal_quarter")


def with_sound_counts(
    items: pl.DataFrame, covers: pl.DataFrame, filings: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The items with only their sound counts, and the other counts with their `failure`.

    `covers` holds the cover pages' counts, which have dates of their own and take their filing's labels.
    """
    current = items.filter("is_current")
    labels = current.sort("context").unique("filing", keep="first").select("filing", *_LABELS)
    covers = covers.join(labels, on="filing", how="left").filter((pl.col("report_end") <= END).fill_null(True))
    is_count = has_unit("shares")
    counts = pl.concat([items.filter(is_count), covers], how="diagonal")
    counts = _with_failures(counts, current, filings)
    sound = counts.filter(pl.col("failure").is_null()).drop("failure")
    kept = [items.filter(~is_count), sound.filter(_ITEM != "shares_outstanding"), _outstanding(sound)]
    return pl.concat(kept, how="diagonal"), counts.drop_nulls("failure")


def _with_failures(counts: pl.DataFrame, current: pl.DataFrame, filings: pl.DataFrame) -> pl.DataFrame:
    """Filers tag 732.3 for 732.3 million. The other counts, income over EPS and the earlier filings outvote that."""
    income, eps = (current.filter(name == _ITEM, _VALUE != 0) for name in ("net_income", "eps_basic"))
    implied = income.join(eps, on="context").select(
        "filing", witness=pl.lit("implied"), value=(_VALUE / pl.col("value_right")).abs()
    )
    counts = counts.filter(_VALUE > 0)
    witness = pl.when(START.is_null()).then("concept").otherwise(pl.lit("average"))
    votes = pl.concat([counts.select("filing", witness.alias("witness"), "value"), implied])
    by_witness = votes.group_by("filing", "witness").agg(_VALUE.max())
    in_statements = _VALUE.filter(pl.col("witness") != COVER_COUNT)
    typical = (
        by_witness.group_by("filing")
        .agg(typical=_VALUE.quantile(0.5, "higher"), least=pl.when(in_statements.len() > 1).then(in_statements.min()))
        .join(filings.select("filing", "cik", "available_at"), on="filing")
        .sort("available_at", "filing")
        .select(
            "filing", "typical", "least", before=pl.col("typical").shift().rolling_median(3, min_samples=2).over("cik")
        )
    )
    powers = (pl.col("typical") / pl.col("before")).log10().abs()
    is_rescaled = pl.any_horizontal((powers - power).abs() < _SAME_SCALE_LOG10 for power in (3, 6))
    scale = pl.when(is_rescaled).then("before").otherwise("typical")
    failures = {
        "the count is off by a power of a thousand": ~(_VALUE / scale).is_between(
            1 / _WRONG_SCALE_FACTOR, _WRONG_SCALE_FACTOR
        ),
        "the cover's count is far below those of the statements": (pl.col("concept") == COVER_COUNT)
        & (pl.min_horizontal("least", "before") > _VALUE * _FAR_BELOW_FACTOR)
        & pl.col("least").is_not_null(),
    }
    return counts.join(typical, on="filing").select(*counts.columns, failure=first_that_holds(failures))


def _outstanding(counts: pl.DataFrame) -> pl.DataFrame:
    """A company with several classes tags its cover by class, which the sources leave out, so it needs a fallback."""
    is_average = _ITEM == "shares_basic"
    return (
        counts.filter(_ITEM != "shares_diluted", (pl.col("report_end") <= END).fill_null(True))
        .sort("filing", is_average, "is_fallback", END, START, descending=[False, False, False, True, True])
        .unique("filing", keep="first")
        .with_columns(
            pl.col("is_fallback") | is_average,
            item=pl.lit("shares_outstanding", counts.schema["item"]),
            period_start=pl.lit(None, pl.Date),
            opens=pl.lit(None, pl.Date),
        )
    )
