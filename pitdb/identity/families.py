"""Groups symbols into families, which no rule of identity reaches across. So an update redoes only its own families."""

import polars as pl
from polars import col

from pitdb.contract.columns import Column
from pitdb.contract.ordering import is_duplicated
from pitdb.contract.step import Inputs, System, Use, builds
from pitdb.contract.table import Table
from pitdb.datasets.identity import CORRECTIONS
from pitdb.identity.evidence_runs import CHANGED_FROM, CHANGED_TO, as_days
from pitdb.identity.fetch_days import FETCH_DAYS
from pitdb.identity.ids import ANCHORED_SYMBOL
from pitdb.identity.sightings import SIGHTINGS

FAMILY = Column("family", pl.String, "The first of its symbols in the alphabet.")

SYMBOL_FAMILIES = Table(
    "work.symbol_families",
    "The symbols that are tied, at any remove, by a CIK, a mark, a name, a first bar, their letters or a correction.",
    columns=(FAMILY, Column("symbol", pl.String, "As a sighting, a history or the ledger has it.")),
    key=("family", "symbol"),
)


@builds(
    SYMBOL_FAMILIES,
    uses=[
        Use(SIGHTINGS, columns=("symbol", "cik", "mark", "name_key")),
        Use(FETCH_DAYS, columns=(*FETCH_DAYS.key, "captured_on", "first_bar")),
        CORRECTIONS,
        System.ID_LEDGER,
    ],
)
def symbol_families(inputs: Inputs) -> pl.DataFrame:
    sightings, corrections = inputs[SIGHTINGS], inputs[CORRECTIONS]
    anchors = inputs[System.ID_LEDGER].select("security_id", symbol=ANCHORED_SYMBOL)
    named_ids = pl.concat(corrections.select(security_id=name) for name in ("security_id", "other_id"))
    corrected = pl.concat(rows.select("symbol") for rows in (corrections, anchors.join(named_ids, on="security_id")))
    named = pl.concat(rows.select("symbol") for rows in (sightings, inputs[FETCH_DAYS], anchors, corrected))
    symbols = named.drop_nulls().unique().sort("symbol").collect(engine="streaming").with_row_index("number")
    shared = (
        (symbols.lazy(), col.symbol.str.replace_all(".", "", literal=True)),
        (sightings, col.cik),
        (sightings, col.mark.str.strip_prefix(CHANGED_FROM).str.strip_prefix(CHANGED_TO)),
        (sightings, col.name_key.replace("", None)),
        (_telling_first_bars(inputs[FETCH_DAYS]), col.first_bar),
        (corrected, col.symbol.is_not_null()),
    )
    # A collision of hashes only makes a family larger.
    ties = pl.concat(
        rows.filter(what.is_not_null()).select("symbol", tie=what.hash(kind))
        for kind, (rows, what) in enumerate(shared)
    )
    firsts = _first_tied(ties.unique().join(symbols.lazy(), on="symbol").collect())
    numbers = symbols.join(firsts, on="number", how="left", maintain_order="left")
    return numbers.with_columns(family=col.symbol.gather(pl.coalesce("first", "number")))


def _telling_first_bars(fetch_days: pl.LazyFrame) -> pl.LazyFrame:
    """Those that `same_history` could pair: one side of a pair was asked about an earlier day."""
    backdated = fetch_days.filter(col.captured_on > as_days("symbol_date"))
    theirs = fetch_days.join(backdated, on="symbol", how="semi")
    return fetch_days.join(theirs, on="first_bar", how="semi").collect(engine="streaming").lazy()


def _first_tied(ties: pl.DataFrame) -> pl.DataFrame:
    """For each `number` that shares a `tie`, the `first` number that it is tied to at any remove."""
    ties = ties.filter(is_duplicated(ties["tie"])).with_columns(first="number")
    while not (lowered := ties.select(col("first").min().over("tie")).to_series()).equals(ties["first"]):
        ties = ties.with_columns(lowered).with_columns(col("first").min().over("number"))
    return ties.select("number", "first").unique()
