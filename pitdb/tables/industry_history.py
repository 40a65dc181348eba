import tomllib
from pathlib import Path

import polars as pl

from pitdb.contract.columns import ACCESSION, CIK, VERSION_COLUMNS, Column
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Table
from pitdb.datasets.industries import FILING_INDUSTRIES
from pitdb.tables.filings import FILING_TIMES, FILINGS, with_filing_availability

_SCHEMES: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_name("fama_french.toml").read_text("utf-8"))
_SIC_CODES = (100, 9999)

INDUSTRY_HISTORY = Table(
    "public.industry_history",
    "Each company's SIC code as its own filings gave it, with a row for each change.",
    columns=(
        CIK,
        Column("sic", pl.Int32, "The Standard Industrial Classification code."),
        Column("ff12", pl.String, "The industry among Fama and French's 12, such as `BusEq`."),
        Column("ff49", pl.String, "The industry among their 49, such as `Hardw`."),
        ACCESSION,
        *VERSION_COLUMNS,
    ),
    key=("cik", "available_at"),
)


@builds(INDUSTRY_HISTORY, loads=FILING_INDUSTRIES, uses=[FILING_TIMES], by="cik")
def industry_history(inputs: Inputs) -> Load:
    return (
        inputs.load(FILING_INDUSTRIES)
        .reject(~pl.col("sic").is_between(*_SIC_CODES), "sic is not an industry's code")
        .then(with_filing_availability, inputs[FILINGS])
        .keep_first(INDUSTRY_HISTORY.key, "captured_at", "accession", "sic")
        .revised(["cik"], ["sic"])
        .with_columns(fama_french_industries())
    )


def fama_french_industries() -> list[pl.Expr]:
    """`ff12` and `ff49`, from `sic`."""
    sic = pl.col("sic")
    return [
        pl.when(sic.is_not_null()).then(sic.replace_strict(industries_by_code(scheme), default="Other")).alias(scheme)
        for scheme in _SCHEMES
    ]


def industries_by_code(scheme: str) -> dict[int, str]:
    spans = ((name, span.split("-")) for name, ranges in _SCHEMES[scheme].items() for span in ranges.split())
    return {code: name for name, ends in spans for code in range(int(ends[0]), int(ends[-1]) + 1)}
