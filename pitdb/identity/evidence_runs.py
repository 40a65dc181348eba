"""Reduces each year's millions of rows of evidence to runs, so that identity never reads them one by one."""

import polars as pl

from pitdb.contract.columns import Column
from pitdb.contract.step import Inputs, Result, System, builds
from pitdb.contract.table import Table
from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.identity.thresholds import EVIDENCE_RANKS

CHANGED_FROM = "from "
CHANGED_TO = "to "
CLAIM_COLUMNS = ("symbol", "evidence", "cik", "mark", "name", "exchange", "listed_on", "kind")
_CENSUS_SYMBOLS = 7000  # A short interest file has had over 8,000 listed symbols since it began; an extract has few.

_EVIDENCE = Column("evidence", pl.String, "The kind of source.")

EVIDENCE_RUNS = Table(
    "work.evidence_runs",
    "The first and last day of a year on which a source said one thing of a symbol. Days are counted from 1970.",
    columns=(
        Column("symbol", pl.String, "As the source wrote it."),
        _EVIDENCE,
        Column("cik", pl.Int64, "The issuer.", nullable=True),
        Column("mark", pl.String, "A CUSIP, a source's own id, or one side of a symbol change.", nullable=True),
        *(Column(name, pl.String, f"The {name} that it gave.", nullable=True) for name in ("name", "exchange", "kind")),
        Column("listed_on", pl.Int32, "The day of listing that it gave.", nullable=True),
        Column("first", pl.Int32, "The first day."),
        Column("last", pl.Int32, "The last day."),
        Column("led", pl.UInt32, "How often the symbol came first among its issuer's.", nullable=True),
        Column("seen", pl.UInt32, "How often it had a place among them.", nullable=True),
        Column("first_led", pl.Int32, "The first day on which it came first.", nullable=True),
        Column("date", pl.Date, "The date of the first file that said so."),
    ),
    key=(),
    dated_by="date",
)

CENSUS_DAYS = Table(
    "work.census_days",
    "The days on which a source named everything that was listed, so that absence from it means something.",
    columns=(_EVIDENCE, Column("date", pl.Date, "The day.")),
    key=("evidence", "date"),
    dated_by="date",
)

_evidence, _symbol = pl.col("evidence"), pl.col("symbol")


def as_days(column: str) -> pl.Expr:
    return pl.col(column).cast(pl.Int32)


@builds(EVIDENCE_RUNS, CENSUS_DAYS, uses=[SYMBOL_EVIDENCE], yearly=True)
def evidence_runs(inputs: Inputs) -> dict[Table | System, Result]:
    evidence = inputs[SYMBOL_EVIDENCE]
    known = evidence.filter(_evidence.is_in(list(EVIDENCE_RANKS)), _symbol.str.contains(r"^[A-Z0-9][A-Z0-9.]*$|:"))
    runs = pl.concat([in_runs(_as_runs(known), pl.min("date")), _symbols_given_up(known)], how="diagonal")
    return {EVIDENCE_RUNS: runs.collect(engine="streaming"), CENSUS_DAYS: _census_days(evidence)}


def in_runs(runs: pl.LazyFrame, *more: pl.Expr) -> pl.LazyFrame:
    """One run for each claim and 365 days. Bars have no name that would show a change of hands, so theirs are short."""
    days = pl.when(_evidence == "daily_bar").then(30).otherwise(365)
    return runs.group_by(*CLAIM_COLUMNS, year=pl.col("first") // days).agg(
        pl.min("first", "first_led"), pl.max("last"), pl.sum("led", "seen"), *more
    )


def _as_runs(evidence: pl.LazyFrame) -> pl.LazyFrame:
    day, leads = pl.coalesce(as_days("delisted_on"), as_days("date")), pl.col("position") == pl.col("top")
    tops = evidence.drop_nulls("position").group_by("date", "cik").agg(top=pl.min("position"))
    return evidence.join(tops, on=["date", "cik"], how="left", nulls_equal=True).with_columns(
        as_days("listed_on"),
        mark=pl.coalesce("own_id", "cusip", _change(CHANGED_TO)),
        first=day,
        last=pl.coalesce(as_days("last_date"), day),
        led=leads.cast(pl.UInt32),
        seen=leads.is_not_null().cast(pl.UInt32),
        first_led=pl.when(leads).then(day),
    )


def _symbols_given_up(evidence: pl.LazyFrame) -> pl.LazyFrame:
    eve = as_days("date") - 1
    changes = evidence.filter(_evidence == "symbol_change").drop_nulls("old_symbol")
    return changes.select(
        "evidence", "date", symbol="old_symbol", mark=_change(CHANGED_FROM), first=eve, last=eve
    ).unique()


def _change(side: str) -> pl.Expr:
    return pl.concat_str(pl.lit(side), "old_symbol", pl.lit(" "), _symbol, pl.lit(" "), pl.col("date"))


def _census_days(evidence: pl.LazyFrame) -> pl.LazyFrame:
    listed = evidence.filter(_evidence.is_in(["directory", "short_interest"]), pl.col("exchange") != "OTC")
    days = listed.group_by("evidence", "date").agg(
        symbols=_symbol.n_unique(), has_both_files=(pl.col("exchange") == "NASDAQ").n_unique() > 1
    )
    return days.filter(
        pl.when(_evidence == "directory").then("has_both_files").otherwise(pl.col("symbols") >= _CENSUS_SYMBOLS)
    )
