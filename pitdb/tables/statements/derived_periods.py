"""The quarters and trailing years that follow from what filings report."""

import polars as pl
from polars import col

from pitdb.contract.ordering import continues, join_latest
from pitdb.tables.statements.accounting_basis import SPAN, with_accounting_basis
from pitdb.tables.statements.arithmetic import derive
from pitdb.tables.statements.items import ITEMS, has_unit
from pitdb.tables.statements.periods import IS_SHORT_OF_A_YEAR, IS_YEAR, START

_NEVER_NEGATIVE = ["revenue", *(name for name, item in ITEMS.items() if item.positive)]
_SERIES = pl.struct("cik", "item", "unit").hash()
_YEAR = ["series", "closes"]
_CENT = 0.01
# EPS does not add up across a large issue of shares.
_MOST_COUNT_GROWTH = {"Q": 1.1, "TTM": 1.5}


def derived_periods(reports: pl.DataFrame, splits: pl.DataFrame) -> pl.DataFrame:
    """Each result with `has_mixed_bases`. An amount per share is on the split basis of its last operand."""
    reports = _with_split_factor(reports, splits)
    flows = reports.filter(START.is_not_null(), ~has_unit("shares")).select(
        *("opens", "closes", "period_start", "period_end", "available_at", "report", "meaning"),
        value=col.value * col.factor,
        step=pl.when(has_unit("money")).then(_coarsest_step(col.value)).otherwise(_CENT * col.factor),
        series=_SERIES,
    )
    sound = derive(with_accounting_basis(flows))
    # A restated series comes back under one number for each of its years.
    sound = sound.with_columns(series=reports.select(_SERIES).to_series()[sound["report"]])
    results = pl.concat([sound.with_columns(has_mixed_bases=False), _mixed_years(flows, sound)])
    last, oldest = (reports.select("item", "factor", "count")[results[name]] for name in ("report", "oldest_report"))
    growth = pl.lit(last["count"] / oldest["count"]).log().abs().exp()
    return results.with_columns((col.value / last["factor"]).round(6)).filter(
        (col.value >= 0) | ~last["item"].is_in(_NEVER_NEGATIVE),
        (growth < col.period.replace_strict(_MOST_COUNT_GROWTH)).fill_null(True),
    )


def _coarsest_step(value: pl.Expr) -> pl.Expr:
    return pl.coalesce(*(pl.when(value % step == 0, value != 0).then(step) for step in (1e6, 1e5, 1e3)), 1.0)


def _with_split_factor(reports: pl.DataFrame, splits: pl.DataFrame) -> pl.DataFrame:
    """Adds the `factor` that takes all splits out of an amount per share, and to EPS its `count` without them."""
    period = ["cik", "accession", "available_at", "period_start", "period_end"]
    factors = splits.sort("available_at").select("cik", "available_at", factor=col.ratio.cum_prod().over("cik"))
    counts = reports.filter(item="shares_basic").select(*period, count="value").unique(period)
    per_share = join_latest(
        reports.filter(has_unit("per_share")).select("report", "item", *period),
        factors,
        "available_at",
        "available_at",
        by="cik",
    ).with_columns(col.factor.fill_null(1.0))
    counted = per_share.join(counts, on=period, how="left").select(
        "report", "factor", pl.when(col.item != "dividends_per_share").then(col("count") / col.factor)
    )
    return reports.join(counted, on="report", how="left", maintain_order="left").with_columns(col.factor.fill_null(1.0))


def _mixed_years(flows: pl.DataFrame, sound: pl.DataFrame) -> pl.DataFrame:
    """A TTM from the newest figures, for each period that was reported without one on a single basis."""
    years = pl.concat(
        rows.select(*_YEAR, "available_at") for rows in (sound.filter(period="TTM"), flows.filter(IS_YEAR))
    )
    lacking = (
        flows.filter(IS_SHORT_OF_A_YEAR)
        .group_by(_YEAR)
        .agg(reported_at=col.available_at.min())
        .join(years.group_by(_YEAR).agg(sound_at=col.available_at.min()), on=_YEAR, how="left")
        .filter((col.sound_at > col.reported_at).fill_null(True))
    )
    # Only a series' nearby years can be operands.
    nearby = pl.concat(lacking.select("series", year=col.closes.dt.year() - back) for back in range(3))
    operands = flows.with_columns(year=col.closes.dt.year()).join(nearby, on=["series", "year"], how="semi")
    newest = operands.sort(*SPAN, "available_at", "period_end").with_columns(
        until=pl.when(continues(SPAN).shift(-1)).then(col.available_at.shift(-1)),
        meaning=pl.lit(1, pl.UInt64),
        for_year=pl.lit(None, pl.Int32),
        **dict.fromkeys(("basis_since", "changed_at"), pl.lit(None, flows.schema["available_at"])),
    )
    return (
        derive(newest)
        .filter(period="TTM")
        .join(lacking, on=_YEAR)
        .filter((col.available_at < col.sound_at).fill_null(True))
        .sort(
            "available_at", -col.oldest_at.dt.epoch(), "period_start", "value", "report", "oldest_report", "labelled_by"
        )
        .unique(_YEAR, keep="first")
        .select(*sound.columns, has_mixed_bases=True)
    )
