"""Reads the statements of each filing, on its own, from its facts."""

from typing import NamedTuple

import polars as pl

from pitdb.clock.instants import is_before_day
from pitdb.contract.ordering import continues
from pitdb.tables.statements.cross_checks import with_failures
from pitdb.tables.statements.items import has_unit
from pitdb.tables.statements.overlaps import with_parts_apart
from pitdb.tables.statements.periods import END, START, nearest_month_end, statement_periods
from pitdb.tables.statements.share_counts import COVER_COUNT, with_sound_counts
from pitdb.tables.statements.tag_selection import TAGS, choose_items

_FILING = ("cik", "accession")
_FILING_VERSION = (*_FILING, "available_at")
_MOST_STRAY_FACTS = 3
_CURRENCY = pl.col("unit").str.head(3)


class Statements(NamedTuple):
    filings: pl.DataFrame
    """A numbered row for each filing, and another for each time that the SEC edited its facts."""
    items: pl.DataFrame
    failures: pl.DataFrame
    """The items that failed a check, with their `failure`."""


def read_statements(all_facts: pl.LazyFrame) -> Statements:
    # A filing's facts come together, so its accession is looked up once for each run of them.
    all_facts = all_facts.with_columns(starts_run=~continues(_FILING_VERSION))
    all_facts = all_facts.with_columns(run=pl.col("starts_run").cum_sum()).collect().lazy()
    facts = all_facts.join(TAGS.lazy(), on=["taxonomy", "concept"]).filter(START.is_null() == pl.col("is_balance"))
    # A period cannot be reported on its own last day: such a date is a slip. A cover page's count can be of that day.
    is_early = is_before_day(pl.col("available_at"), END + pl.duration(days=1))
    facts = facts.filter(~is_early | (pl.col("concept") == COVER_COUNT))
    filings, facts_by_filing = _filing_versions(all_facts.filter("starts_run"), facts)
    filings = filings.join(_reporting_currencies(facts_by_filing), on="filing", how="left", maintain_order="left")
    usable = _in_reporting_currency(facts_by_filing, filings)
    contexts = usable.select("filing", "period_start", "period_end").unique().sort(pl.all()).with_row_index("context")
    numbered = usable.join(contexts, on=["filing", "period_start", "period_end"], nulls_equal=True)
    numbered = numbered.select("filing", "context", "tag", "value")
    chosen = choose_items(with_parts_apart(numbered, filings)).drop("total", "classes", "is_doubtful")

    is_cover = pl.col("concept") == COVER_COUNT
    covers = chosen.filter(is_cover).join(contexts.drop("filing"), on="context")
    covers = covers.with_columns(closes=nearest_month_end(pl.col("period_end")))
    chosen = chosen.filter(~is_cover)
    sizes = chosen.group_by("context").agg(items=pl.len(), has_assets=(pl.col("item") == "assets").any())
    sizes = sizes.join(numbered.group_by("context").agg(facts=pl.len()), on="context")
    periods = statement_periods(contexts.join(sizes, on="context").join(filings.select("filing", "form"), on="filing"))
    periods = periods.select(
        *("context", "period_start", "period_end", "opens", "closes", "report_end", "fiscal_year", "fiscal_quarter"),
        *("is_current", "is_in_passing"),
        is_stray=pl.col("is_in_passing") & (pl.col("facts") <= _MOST_STRAY_FACTS),
    )
    items, counts = with_sound_counts(chosen.join(periods, on="context"), covers, filings)
    items = with_failures(items, _amortization_schedules(all_facts, filings))
    is_sound = pl.col("failure").is_null()
    return Statements(
        filings, items.filter(is_sound).drop("failure"), pl.concat([items.filter(~is_sound), counts], how="diagonal")
    )


def unit_of_item() -> pl.Expr:
    currency = pl.col("currency")
    money = pl.when(has_unit("per_share")).then(currency + "/shares").otherwise(currency)
    return pl.when(has_unit("shares")).then(pl.lit("shares")).otherwise(money)


def _filing_versions(runs: pl.LazyFrame, facts: pl.LazyFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Numbers the filings, and gives each the facts that stood in it at its time."""
    filings = (
        runs.group_by(_FILING_VERSION)
        .agg(pl.col("form", "filing_date", "available_rule", "source", "raw_sha256").first())
        .sort(_FILING_VERSION)
        .with_row_index("filing")
        .collect()
    )
    version_at = pl.col("version_at")
    stands = (pl.col("available_at") <= version_at) & (pl.col("superseded_at") > version_at).fill_null(True)
    versions = runs.join(filings.lazy().select(*_FILING, "filing", version_at="available_at"), on=_FILING)
    by_filing = facts.join(versions.select("run", "filing", "version_at"), on="run")
    kept = ("filing", "tag", "measure", "unit", "period_start", "period_end", "value")
    return filings, by_filing.filter(stands).select(kept).collect()


def _amortization_schedules(all_facts: pl.LazyFrame, filings: pl.DataFrame) -> pl.DataFrame:
    """The amortization that each filing expects for its second year, which a 10-Q's schedule has too."""
    scheduled = all_facts.filter(concept="FiniteLivedIntangibleAssetsAmortizationExpenseYearTwo")
    by_filing = scheduled.join(filings.lazy(), on=_FILING_VERSION).group_by("filing")
    return by_filing.agg(amortization=pl.min("value")).collect()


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
