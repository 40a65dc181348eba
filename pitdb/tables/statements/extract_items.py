"""Reads the statements of each filing, on its own, from its facts."""

from typing import NamedTuple

import polars as pl

from pitdb.clock.instants import day_of
from pitdb.tables.statements.items import has_unit
from pitdb.tables.statements.periods import IS_QUARTER, IS_YEAR, START, nearest_month_end, statement_periods
from pitdb.tables.statements.share_counts import COVER_COUNT, with_sound_counts
from pitdb.tables.statements.tag_selection import TAGS, choose_items

_FILING = ("cik", "accession")
_FILING_VERSION = (*_FILING, "available_at")
_QUARTERS_RELATIVE_TOLERANCE = 0.02
_CURRENCY = pl.col("unit").str.head(3)


class Statements(NamedTuple):
    filings: pl.DataFrame
    """A numbered row for each filing, and another for each time that the SEC edited its facts."""
    items: pl.DataFrame


def read_statements(all_facts: pl.LazyFrame) -> Statements:
    facts = all_facts.join(TAGS.lazy(), on=["taxonomy", "concept"]).filter(START.is_null() == pl.col("is_balance"))
    # A period cannot be reported on its own last day: such a date is a slip. A cover page's count can be of that day.
    facts = facts.filter((pl.col("period_end") < day_of(pl.col("available_at"))) | (pl.col("concept") == COVER_COUNT))
    filings, facts_by_filing = _filing_versions(all_facts, facts.collect())
    filings = filings.join(_reporting_currencies(facts_by_filing), on="filing", how="left", maintain_order="left")
    usable = _in_reporting_currency(facts_by_filing, filings)
    contexts = usable.select("filing", "period_start", "period_end").unique().sort(pl.all()).with_row_index("context")
    numbered = usable.join(contexts, on=["filing", "period_start", "period_end"], nulls_equal=True)
    chosen = choose_items(numbered.select("filing", "context", "tag", "value")).drop("recipe", "total")

    is_cover = pl.col("concept") == COVER_COUNT
    covers = chosen.filter(is_cover).join(contexts.drop("filing"), on="context")
    covers = covers.with_columns(closes=nearest_month_end(pl.col("period_end")))
    chosen = chosen.filter(~is_cover)
    sizes = chosen.group_by("context").agg(items=pl.len(), has_assets=(pl.col("item") == "assets").any())
    periods = statement_periods(contexts.join(sizes, on="context").join(filings.select("filing", "form"), on="filing"))
    dates = (
        "period_start",
        "period_end",
        "opens",
        "closes",
        "report_end",
        "fiscal_year",
        "fiscal_quarter",
        "is_in_passing",
    )
    items = _without_partial_quarters(chosen.join(periods.select("context", *dates), on="context"))
    return Statements(filings, with_sound_counts(items, covers))


def unit_of_item() -> pl.Expr:
    currency = pl.col("currency")
    money = pl.when(has_unit("per_share")).then(currency + "/shares").otherwise(currency)
    return pl.when(has_unit("shares")).then(pl.lit("shares")).otherwise(money)


def _without_partial_quarters(items: pl.DataFrame) -> pl.DataFrame:
    """Four quarters that do not add up to the same filing's year are a part of the company under the total's tag."""
    year, value = ["filing", "item", "fiscal_year"], pl.col("value")
    flows = items.filter(has_unit("money"), START.is_not_null())
    quarters = flows.filter(IS_QUARTER).group_by(year).agg(count=pl.len(), sum=value.sum(), size=value.abs().sum())
    unequal = (
        flows.filter(IS_YEAR, pl.col("fiscal_quarter") == 4)
        .join(quarters.filter(count=4), on=year)
        .filter((value - pl.col("sum")).abs() > pl.col("size") * _QUARTERS_RELATIVE_TOLERANCE)
        .select(*year, is_quarter=True)
    )
    return items.with_columns(is_quarter=IS_QUARTER).join(unequal, on=unequal.columns, how="anti").drop("is_quarter")


def _filing_versions(all_facts: pl.LazyFrame, facts: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Numbers the filings, and gives each the facts that stood in it at its time."""
    filings = (
        all_facts.group_by(_FILING_VERSION)
        .agg(pl.col("form", "filing_date", "available_rule", "source", "raw_sha256").first())
        .sort(_FILING_VERSION)
        .with_row_index("filing")
        .collect()
    )
    version_at = pl.col("version_at")
    stands = (pl.col("available_at") <= version_at) & (pl.col("superseded_at") > version_at).fill_null(True)
    by_filing = facts.lazy().join(filings.lazy().select(*_FILING, "filing", version_at="available_at"), on=_FILING)
    kept = ("filing", "tag", "measure", "unit", "period_start", "period_end", "value")
    return filings, by_filing.filter(stands).select(kept).collect()


def _reporting_currencies(facts: pl.DataFrame) -> pl.DataFrame:
    """The currency with the most figures. A translation for convenience covers less, and is into dollars."""
    counted = facts.filter(pl.col("measure") != "shares").group_by("filing", "unit").len()
    counted = counted.filter(pl.col("unit").str.contains(r"^[A-Z]{3}(/shares)?$"))
    return (
        counted.group_by("filing", currency=_CURRENCY)
        .agg(pl.sum("len"))
        .sort("len", pl.col("currency") != "USD", "currency", descending=True)
        .unique("filing", keep="first")
        .drop("len")
    )


def _in_reporting_currency(facts: pl.DataFrame, filings: pl.DataFrame) -> pl.DataFrame:
    """The data sets, and some filers, give amounts per share in plain currency."""
    unit, measure, currency = pl.col("unit"), pl.col("measure"), pl.col("currency")
    per_share = (measure == "per_share") & (unit == currency + "/shares")
    fits = pl.when(measure == "shares").then(unit == "shares").otherwise((unit == currency) | per_share)
    fitting = facts.join(filings.select("filing", "currency"), on="filing").filter(fits)
    may_repeat = measure == "per_share"
    once = fitting.filter(may_repeat).sort("unit").unique(["filing", "tag", "period_start", "period_end"], keep="last")
    return pl.concat([fitting.filter(~may_repeat), once])
