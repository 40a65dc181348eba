import polars as pl

from pitdb.contract.columns import RAW_SHA256, Column
from pitdb.contract.dataset import row_key
from pitdb.contract.step import Inputs, System, builds
from pitdb.contract.table import Table
from pitdb.datasets.identity import CORRECTIONS
from pitdb.identity.contracts import SECURITY, SECURITY_ALIASES, SYMBOL_HISTORY
from pitdb.identity.corrections import FIELDS, VOIDED_BECAUSE, in_force, with_security_meant
from pitdb.tables.large_moves import LARGE_MOVES

CORRECTIONS_IN_FORCE = Table(
    "meta.corrections",
    "Each correction that is in force, and whether it took effect.",
    columns=(
        RAW_SHA256,
        Column("line", pl.Int64, "Its place in that file, from 1."),
        Column("correction", pl.String, "What it says."),
        Column("reason", pl.String, "Why, in your words."),
        Column("problem", pl.String, "Why it has no effect; null if it has.", nullable=True),
    ),
    key=("raw_sha256", "line", "correction"),
    may_shrink=True,
)


@builds(CORRECTIONS_IN_FORCE, uses=[CORRECTIONS, System.LOG, SECURITY, SECURITY_ALIASES, SYMBOL_HISTORY, LARGE_MOVES])
def corrections(inputs: Inputs) -> pl.LazyFrame:
    action, reason = pl.col("action"), pl.col("reason")
    log = inputs[System.LOG]
    voided = log.filter(reason.str.starts_with("voided")).select(reason.unique()).collect().to_series()
    refused = (
        log.filter(pl.col("source") == CORRECTIONS.name).group_by("raw_sha256", "row_key").agg(refusal=reason.min())
    )
    ids = pl.concat([inputs[SECURITY].select("security_id"), inputs[SECURITY_ALIASES].select(security_id="alias_id")])
    unknown_id = pl.any_horizontal(~pl.col("security_id", "other_id").is_in(ids.collect().to_series().implode()))
    symbols = inputs[SYMBOL_HISTORY].select("symbol").collect().to_series()
    problem = (
        pl.when(unknown_id)
        .then(pl.lit("no security has that id"))
        .when(action == "void", ~VOIDED_BECAUSE.is_in(voided.implode()))
        .then(pl.lit("it matches no row; check the table, the date and the symbol of that day"))
        .when(action == "confirm", pl.col("move").is_null())
        .then(pl.lit("`large_moves` has no move of that stock on that day"))
        .when(action == "link", pl.col("holder").is_null())
        .then(pl.lit("another link gives the symbol to someone else"))
        .when(action == "kind", ~pl.col("symbol").is_in(symbols.implode()))
        .then(pl.lit("no security has held that symbol"))
        .when(action == "split", ~pl.col("refusal").str.starts_with("voided"))
        .then("refusal")
    )
    return (
        with_security_meant(in_force(inputs[CORRECTIONS]), inputs)
        .join(inputs[LARGE_MOVES].select("date", "move", meant="security_id"), on=["meant", "date"], how="left")
        .with_columns(row_key=pl.format("symbol={} ex_date={} kind={}", "symbol", "date", action))
        .join(refused, on=["raw_sha256", "row_key"], how="left")
        .with_columns(correction=row_key(FIELDS), problem=problem)
    )
