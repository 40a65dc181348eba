"""Share counts: one `shares_outstanding` for each filing, and none that is off by a power of a thousand."""

import polars as pl

from pitdb.tables.statements.items import has_unit
from pitdb.tables.statements.periods import END, START, nearest_month_end

COVER_COUNT = "EntityCommonStockSharesOutstanding"
_WRONG_SCALE_FACTOR = 300
_ITEM, _VALUE = pl.col("item"), pl.col("value")
_LABELS = ("report_end", "fiscal_year", "fiscal_quarter")


def with_sound_counts(items: pl.DataFrame, covers: pl.DataFrame) -> pl.DataFrame:
    """`covers` holds the cover pages' counts, which have dates of their own and take their filing's labels."""
    current = items.filter(pl.col("closes") == nearest_month_end(pl.col("report_end")))
    labels = current.sort("context").unique("filing", keep="first").select("filing", *_LABELS)
    covers = covers.join(labels, on="filing", how="left").filter((pl.col("report_end") <= END).fill_null(True))
    is_count = has_unit("shares")
    counts = pl.concat([items.filter(is_count), covers], how="diagonal")
    counts = _of_the_right_scale(counts, current)
    return pl.concat(
        [items.filter(~is_count), counts.filter(_ITEM != "shares_outstanding"), _outstanding(counts)], how="diagonal"
    )


def _of_the_right_scale(counts: pl.DataFrame, current: pl.DataFrame) -> pl.DataFrame:
    """Filers tag 732.3 for 732.3 million. The cover, the statements, and income over EPS outvote such a count."""
    income, eps = (current.filter(name == _ITEM, _VALUE != 0) for name in ("net_income", "eps_basic"))
    implied = income.join(eps, on="context").select(
        "filing", witness=pl.lit("implied"), value=(_VALUE / pl.col("value_right")).abs()
    )
    counts = counts.filter(_VALUE > 0)
    witness = pl.when(START.is_null()).then("concept").otherwise(pl.lit("average"))
    votes = pl.concat([counts.select("filing", witness.alias("witness"), "value"), implied])
    by_witness = votes.group_by("filing", "witness").agg(_VALUE.max())
    typical = by_witness.group_by("filing").agg(typical=_VALUE.quantile(0.5, "higher"), witnesses=pl.len())
    is_near = (_VALUE / pl.col("typical")).is_between(1 / _WRONG_SCALE_FACTOR, _WRONG_SCALE_FACTOR)
    return counts.join(typical, on="filing").filter(is_near | (pl.col("witnesses") == 1)).select(counts.columns)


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
