"""A column, and the columns that mean the same in every table."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal

import polars as pl

from pitdb.clock.instants import INSTANT

DataType = pl.DataType | type[pl.DataType]


@dataclass(frozen=True)
class Column:
    name: str
    dtype: DataType
    description: str
    _: KW_ONLY
    nullable: bool = False
    known_at: str | None = None
    """Marks hindsight: a snapshot hides the value until the instant in the column of this name."""
    role: Literal["feature", "label"] | None = None
    """In an extract: whether a model may be given it, or is to predict it."""


def optional(name: str, description: str, dtype: DataType = pl.Float64) -> Column:
    return Column(name, dtype, description, nullable=True)


def feature(name: str, description: str) -> Column:
    return Column(name, pl.Float64, description, nullable=True, role="feature")


def label(name: str, description: str, known_at: str | None = None) -> Column:
    """An outcome's column. Without `known_at`, it comes out with its row."""
    return Column(name, pl.Float64, description, nullable=True, known_at=known_at, role="label")


def hindsight_time(name: str, description: str) -> Column:
    """The instant at which hindsight columns become known, which is itself hindsight."""
    return Column(name, INSTANT, description, nullable=True, known_at=name)


SECURITY_ID = Column("security_id", pl.Int64, "The security's permanent id.")
CIK = Column("cik", pl.Int64, "The SEC's number for the filer.")
ACCESSION = Column("accession", pl.String, "The SEC's number for the filing.")

AVAILABILITY = (
    Column("available_at", INSTANT, "When the market could first know the row."),
    Column("available_rule", pl.String, "The rule that gave `available_at`."),
)
SUPERSEDED_AT = hindsight_time("superseded_at", "When a later version replaced this one.")
RAW_SHA256 = Column("raw_sha256", pl.String, "The raw file that the row came from; see `meta.manifest`.")
PROVENANCE = (Column("source", pl.String, "The provider of that file."), RAW_SHA256)
VERSION_COLUMNS = (*AVAILABILITY, SUPERSEDED_AT, *PROVENANCE)
"""What a table with revisions ends in: from when to when a version stood, and where it came from."""
