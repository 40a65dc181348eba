"""Values that exist only as of today. They carry no id, and no other table may be built from them."""

from collections.abc import Mapping

import polars as pl

from pitdb.clock.availability import at_capture
from pitdb.contract.columns import VERSION_COLUMNS, Column
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, Result, System, builds
from pitdb.contract.table import Table
from pitdb.datasets.economy import ECONOMIC_DESCRIPTIONS
from pitdb.datasets.profiles import METRICS, PROFILES

_SYMBOL = Column("symbol", pl.String, "The symbol when it was fetched, which another company may have held before.")

COMPANY_PROFILES = Table(
    "archive.company_profiles",
    "How vendors described a company on the days that they were asked. Not for backtests.",
    columns=(
        _SYMBOL,
        Column("name", pl.String, "The company's name.", nullable=True),
        Column("exchange", pl.String, "Where it is listed.", nullable=True),
        Column("country", pl.String, "Where it is based.", nullable=True),
        Column("currency", pl.String, "The currency of its figures.", nullable=True),
        Column("sector", pl.String, "In the vendor's own scheme.", nullable=True),
        Column("industry", pl.String, "In the vendor's own scheme.", nullable=True),
        Column("website", pl.String, "Its address.", nullable=True),
        Column("description", pl.String, "What it does.", nullable=True),
        *VERSION_COLUMNS,
    ),
    key=("symbol", "source", "available_at"),
)

COMPANY_METRICS = Table(
    "archive.company_metrics",
    "Vendors' ratios, share counts, consensus price targets and index lists. Not for backtests.",
    columns=(
        _SYMBOL,
        Column("metric", pl.String, "The vendor's name for it, in snake case."),
        Column("date", pl.Date, "The day that it describes, where the vendor says.", nullable=True),
        Column("value", pl.Float64, "Money and shares are in whole units; ratios are as the vendor gives them."),
        *VERSION_COLUMNS,
    ),
    key=("symbol", "metric", "date", "source", "available_at"),
)

ECONOMIC_CATALOG = Table(
    "archive.economic_catalog",
    "What economic series and releases are called. Earlier vintages of a series may have had other units.",
    columns=(
        Column("kind", pl.String, "series or release."),
        Column("id", pl.String, "The source's id for it."),
        Column("title", pl.String, "Its name."),
        Column("frequency", pl.String, "Of a series.", nullable=True),
        Column("units", pl.String, "Of a series.", nullable=True),
        Column("seasonal_adjustment", pl.String, "Of a series.", nullable=True),
        *VERSION_COLUMNS,
    ),
    key=("kind", "id", "source", "available_at"),
)

_DATASETS = {COMPANY_PROFILES: PROFILES, COMPANY_METRICS: METRICS, ECONOMIC_CATALOG: ECONOMIC_DESCRIPTIONS}


@builds(*_DATASETS, loads=_DATASETS)
def archive(inputs: Inputs) -> Mapping[Table | System, Result]:
    return {table: _as_captured(inputs, table) for table in _DATASETS}


def _as_captured(inputs: Inputs, table: Table) -> Load:
    dataset = _DATASETS[table]
    values = [name for name in dataset.columns if name not in table.key]
    return inputs.load(dataset).with_columns(at_capture()).revised(table.key[:-1], values)
