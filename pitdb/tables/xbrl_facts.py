import polars as pl

from pitdb.clock.instants import is_before_day
from pitdb.contract.columns import ACCESSION, CIK, VERSION_COLUMNS, Column
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, Use, builds
from pitdb.contract.table import Table
from pitdb.datasets.facts import FACTS
from pitdb.tables.filings import FILING_TIMES, FILINGS, with_filing_availability
from pitdb.tables.period_ends import PERIOD_ENDS, with_exact_dates
from pitdb.tables.statements.share_counts import COVER_COUNT

_FACT = ("cik", "accession", "taxonomy", "concept", "unit", "period_start", "period_end")

XBRL_FACTS = Table(
    "public.xbrl_facts",
    "Every tagged number of every filing. A period that several filings report has a row for each.",
    columns=(
        CIK,
        ACCESSION,
        Column("taxonomy", pl.String, "Such as `us-gaap`, `ifrs-full` or `dei`."),
        Column("concept", pl.String, "The tag, such as `NetIncomeLoss`."),
        Column("unit", pl.String, "Such as `USD`, `shares` or `USD/shares`."),
        Column("period_start", pl.Date, "The first day; null for a balance.", nullable=True),
        Column("period_end", pl.Date, "The last day."),
        Column("has_rounded_dates", pl.Boolean, "From a data set, whose month ends matched no known period."),
        Column("value", pl.Float64, "In whole units."),
        Column("form", pl.String, "The filing's form type.", nullable=True),
        Column("filing_date", pl.Date, "The filing's official date."),
        *VERSION_COLUMNS,
    ),
    key=(*_FACT, "available_at"),
    dated_by="filing_date",
    measures="period_end",
)


@builds(XBRL_FACTS, loads=FACTS, uses=[FILING_TIMES, Use(PERIOD_ENDS, back=2)], yearly=True, by="cik")
def xbrl_facts(inputs: Inputs) -> Load:
    """Each XBRL fact in every version. A filing is taken from one source, and that with exact dates comes first."""
    is_rounded, filing = pl.col("has_rounded_dates"), ("cik", "accession")
    facts = inputs.load(FACTS).with_columns(is_rounded.fill_null(False))
    if facts.rows["has_rounded_dates"].any():
        facts = facts.merge(is_rounded & ~is_rounded.all().over(filing), filing, ("concept", "value"))
    return (
        facts.then(with_exact_dates, inputs[PERIOD_ENDS])
        .then(with_filing_availability, inputs[FILINGS])
        .reject(is_before_day(pl.col("available_at"), pl.col("period_end")), "the period ends after the filing")
        .reject(pl.col("period_start") > pl.col("period_end"), "the period starts after it ends")
        .then(_with_rival_counts)
        .reject(pl.col("is_one_of_several"), "the cover page has several share counts for that day, one for each class")
        .revised(_FACT, ["value"])
    )


def _with_rival_counts(facts: pl.DataFrame) -> pl.DataFrame:
    """Adds `is_one_of_several`. Nothing says which class each count is of, or whether they can be added."""
    is_count = facts["concept"] == COVER_COUNT
    several = facts.filter(is_count).select(pl.col("value").n_unique().over(*_FACT, "raw_sha256") > 1).to_series()
    return facts.with_columns(is_one_of_several=is_count.scatter(is_count.arg_true(), several))
