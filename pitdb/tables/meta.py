"""What came in, what was turned away, and the proof that the two add up."""

import polars as pl

from pitdb.clock.instants import INSTANT
from pitdb.contract.columns import Column
from pitdb.contract.dataset import CAPTURES
from pitdb.contract.step import Inputs, System, builds
from pitdb.contract.table import Rule, Table

MANIFEST = Table(
    "meta.manifest",
    "Every capture in the raw archive.",
    columns=(
        Column("source", pl.String, "The provider."),
        Column("endpoint", pl.String, "The kind of file, which picks its parser."),
        Column("url", pl.String, "Where it came from, without any key.", nullable=True),
        Column("name", pl.String, "The name of an imported file.", nullable=True),
        Column("symbol", pl.String, "The symbol that was asked for or declared.", nullable=True),
        Column("status", pl.Int64, "The HTTP status; 200 for an import."),
        Column(
            "sha256",
            pl.String,
            "The checksum of the body, which is at `raw/objects/<first two>/<sha256>.zst`.",
        ),
        Column("size", pl.Int64, "Bytes before compression."),
        Column("captured_at", INSTANT, "When it was fetched, at the latest."),
        Column("ingested_at", INSTANT, "When it entered the archive."),
        Column("run_id", pl.String, "The import or crawl that brought it."),
    ),
    key=(),
    dated_by="ingested_at",
)

INGEST_LOG = Table(
    "meta.ingest_log",
    "Every row and file that was not loaded, with the reason. A row comes back by itself once the reason is gone.",
    columns=(
        Column("source", pl.String, "The provider."),
        Column("table_name", pl.String, "The table it was meant for; null for a whole file.", nullable=True),
        Column("reason", pl.String, "Why it was not loaded."),
        Column("row_key", pl.String, "The row's key as the source gave it, or the file's name."),
        Column("raw_sha256", pl.String, "Its raw file."),
    ),
    key=(),
    may_shrink=True,
)

LOAD_COUNTS = Table(
    "meta.load_counts",
    "What became of the parsed rows of each table.",
    columns=(
        Column("table_name", pl.String, "The table."),
        Column("parsed", pl.Int64, "Rows that the parsers found."),
        Column("loaded", pl.Int64, "Rows in the table."),
        Column("duplicate", pl.Int64, "Rows that say the same as one that stayed."),
        Column("rejected", pl.Int64, "Rows in `ingest_log`."),
        Column("overruled", pl.Int64, "Rows that gave way to a newer or better-ranked one with other values."),
    ),
    key=("table_name",),
    rules=(
        Rule(
            "counts_add_up",
            "Parsed rows equal loaded, duplicate, rejected and overruled ones.",
            pl.col("parsed") == pl.sum_horizontal("loaded", "duplicate", "rejected", "overruled"),
        ),
    ),
)


@builds(MANIFEST, uses=[CAPTURES], yearly=True, by="ingested_at")
def manifest(inputs: Inputs) -> pl.LazyFrame:
    return inputs[CAPTURES].rename({"raw_sha256": "sha256"})


@builds(INGEST_LOG, uses=[System.LOG])
def ingest_log(inputs: Inputs) -> pl.LazyFrame:
    return inputs[System.LOG]


@builds(LOAD_COUNTS, uses=[System.COUNTS])
def load_counts(inputs: Inputs) -> pl.LazyFrame:
    return inputs[System.COUNTS].group_by("table_name").sum()
