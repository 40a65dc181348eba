"""Figures from well-known filings, which any sound build gives back. One is checked only if its filing is there."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from pitdb.engine.dev import Dev
from pitdb.tables.fundamentals import FUNDAMENTALS
from pitdb.tables.statements.versions import FIGURE
from pitdb.tables.xbrl_facts import XBRL_FACTS

KNOWN_FIGURES = pl.read_csv(Path(__file__).with_name("known_figures.csv"), try_parse_dates=True).cast(
    {"value": pl.Float64}
)


def wrong_figures(dev: Dev) -> Iterator[str]:
    known = pl.col("cik").is_in(KNOWN_FIGURES["cik"].implode())
    years = KNOWN_FIGURES["period_end"].dt.year().to_list()
    filing_years = [*years, *(year + 1 for year in years)]
    built = dev.scan(FUNDAMENTALS, dev.parts(FUNDAMENTALS, years)).filter(known)
    facts = dev.scan(XBRL_FACTS, dev.parts(XBRL_FACTS, filing_years)).filter(known)
    return disagreements(built, facts)


def disagreements(built: pl.LazyFrame, facts: pl.LazyFrame) -> Iterator[str]:
    """A figure that its filing gives wrongly, or that is among the facts and did not come through."""
    known = KNOWN_FIGURES.lazy()
    latest = (
        known.join(built, on=[*FIGURE, "accession"], suffix="_built").sort("available_at").unique(FIGURE, keep="last")
    )
    wrong = latest.filter(pl.col("value") != pl.col("value_built")).select(*KNOWN_FIGURES.columns, "value_built")
    filed = known.join(facts, on=["cik", "accession", "period_end", "value"], how="semi")
    lost = filed.join(built, on=FIGURE, how="anti")
    for row in pl.concat([wrong, lost], how="diagonal").sort(FIGURE).collect().iter_rows(named=True):
        found = "is missing" if row["value_built"] is None else f"is {row['value_built']:,.0f}"
        yield (
            f"{row['company']}'s {row['item']} at {row['period_end']} {found}, "
            f"but filing {row['accession']} is known to say {row['value']:,.0f}"
        )
