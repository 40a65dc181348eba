"""The US Fama-French files: a preamble, daily or monthly returns in percent, and annual ones, which are left out."""

import re

import polars as pl

from pitdb.datasets.economy import FACTOR_VALUES
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import WEEKLY, Crawl
from pitdb.sources.endpoint import Parsed, Provider, endpoint

FRENCH = Provider("french", "Ken French's data library", per_minute=30)

_MODELS = ("F-F_Research_Data_5_Factors_2x3", "F-F_Research_Data_Factors", "F-F_Momentum_Factor")
_FILES = [model + suffix for model in _MODELS for suffix in ("", "_daily")]
# The three-factor model builds SMB from other portfolios than the five-factor model does.
_FACTORS = {
    b"Mkt-RF,SMB,HML,RMW,CMA,RF": ("mkt_rf", "smb", "hml", "rmw", "cma", "rf"),
    b"Mkt-RF,SMB,HML,RF": ("mkt_rf", "smb_ff3", "hml", "rf"),
    b"Mom": ("mom",),
}
# Other countries' files have the same headers, but another database.
_LAYOUT = re.compile(rb"CRSP\s+database.*?^ *,(?P<header>%b)[ ,]*\r?\n" % b"|".join(_FACTORS), re.DOTALL | re.MULTILINE)
_END_OF_BLOCK = re.compile(rb"^[ ,]*\r?$", re.MULTILINE)
_TRAILING_COMMAS = re.compile(rb",+(?=\r?$)", re.MULTILINE)
_MISSING = ["-99.99", "-999"]


@endpoint(
    FRENCH,
    "https://mba.tuck.dartmouth.edu/pages/faculty/ken.french/ftp/{file}_CSV.zip",
    yields=(FACTOR_VALUES,),
    recognises=lambda capture: bool(_LAYOUT.search(capture.head)),
    crawl=Crawl(lambda scope: ({"file": file} for file in _FILES), refresh=WEEKLY, priority=60),
)
def factors(capture: Capture) -> Parsed:
    for file in map(capture.member, capture.zip.namelist()) if capture.is_zip else [capture]:
        yield FACTOR_VALUES, _dated(_percents(file.body))


def _percents(body: bytes) -> pl.DataFrame:
    if not (layout := _LAYOUT.search(body)):
        raise UnreadableFile("of Ken French's files, only the US three-factor, five-factor and momentum ones are read")
    schema = dict.fromkeys(("period", *_FACTORS[layout["header"]]), pl.String)
    block = _END_OF_BLOCK.split(body[layout.end() :], maxsplit=1)[0]
    rows = pl.read_csv(_TRAILING_COMMAS.sub(b"", block), has_header=False, schema=schema)
    return rows.select(pl.all().str.strip_chars()).unpivot(index="period", variable_name="factor")


def _dated(rows: pl.DataFrame) -> pl.DataFrame:
    period = pl.col("period")
    is_daily = period.str.len_chars() == len("20200131")
    day = period.str.to_date("%Y%m%d", strict=False)
    if rows.select(day.filter(is_daily).unique().sort().diff().dt.total_days().median() > 4).item():
        raise UnreadableFile("it holds weekly returns; import the daily or the monthly file")
    percent = pl.col("value").replace(_MISSING, None).cast(pl.Float64, strict=False)
    return rows.select(
        "factor",
        frequency=pl.when(is_daily).then(pl.lit("daily")).otherwise(pl.lit("monthly")),
        date=pl.when(is_daily).then(day).otherwise((period + "01").str.to_date("%Y%m%d", strict=False).dt.month_end()),
        value=(percent / 100).round(8),
    )
