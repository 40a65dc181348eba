import polars as pl

from pitdb.clock.instants import INSTANT
from pitdb.contract.columns import (
    SECURITY_ID,
    VERSION_COLUMNS,
    Column,
    hindsight_time,
)
from pitdb.contract.table import Rule, Table

PERIOD_END = Column("period_end", pl.Date, "The quarter's last day, as filed where a filing is known.", nullable=True)
REPORT_DATE = Column("report_date", pl.Date, "The day of the announcement.")
WHEN = (
    Column("announced_at", INSTANT, "The latest time at which the news can have come out."),
    Column("timing", pl.String, "`before_open`, `during`, `after_close` or `unknown`."),
    Column("base_date", pl.Date, "The last close that was surely before the news."),
    Column("reaction_date", pl.Date, "The first close that was surely after it."),
)
EPS = (
    Column(
        "eps_actual", pl.Float64, "As announced: a vendor's figure with later splits undone, else GAAP.", nullable=True
    ),
    Column(
        "eps_basis",
        pl.String,
        "`as_announced`, or `unverified` where no split list covers the days up to the vendor's capture.",
    ),
    Column("eps_estimate", pl.Float64, "The consensus, on the same basis.", nullable=True, known_at="estimate_at"),
    Column("estimate_is_pit", pl.Boolean, "Whether the estimate was captured before the news."),
    hindsight_time("estimate_at", "When the estimate was captured."),
)

EARNINGS = Table(
    "public.earnings",
    "One row for each earnings report, with a new version where the vendor changed its EPS. "
    "A report known from 8-Ks alone is public when its 10-Q or 10-K shows which 8-K it was.",
    columns=(
        SECURITY_ID,
        PERIOD_END,
        REPORT_DATE,
        *WHEN,
        *EPS,
        Column("cik", pl.Int64, "The issuer at the time.", nullable=True),
        Column("accession", pl.String, "The 8-K that carried the news.", nullable=True),
        *VERSION_COLUMNS,
    ),
    key=("security_id", "report_date", "available_at"),
    dated_by="report_date",
    measures="report_date",
    rules=(
        Rule("reported_after_the_period", "A report follows its period.", pl.col("report_date") > pl.col("period_end")),
        Rule(
            "never_public_before_the_news",
            "No report is public before it was announced.",
            pl.col("available_at") >= pl.col("announced_at"),
        ),
    ),
)

EARNINGS_CALENDAR = Table(
    "public.earnings_calendar",
    "Reports that a vendor expected, as it stood at each capture. The dates can be guesses.",
    columns=(
        SECURITY_ID,
        Column("report_date", pl.Date, "The expected day."),
        Column("period_end", pl.Date, "The quarter's end as the vendor gives it.", nullable=True),
        Column("timing", pl.String, "`before_open`, `during` or `after_close`.", nullable=True),
        Column("eps_estimate", pl.Float64, "On the split basis of the capture day.", nullable=True),
        Column("revenue_estimate", pl.Float64, "In whole currency units.", nullable=True),
        *VERSION_COLUMNS,
    ),
    key=("security_id", "source", "report_date", "available_at"),
    dated_by="available_at",
)


def first_versions(earnings: pl.LazyFrame) -> pl.LazyFrame:
    """Each report as it was first known."""
    return earnings.filter(pl.col("available_at") == pl.col("available_at").min().over("security_id", "report_date"))
