"""Every XBRL fact of one company. `fy`, `fp` and `frame` are left out: they label the filing, or look ahead."""

import io

import msgspec
import polars as pl

from pitdb.datasets.facts import FACTS
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import DAILY, Crawl, each_cik
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.sec.provider import SEC

_NAMES = {
    "accn": "accession",
    "start": "period_start",
    "end": "period_end",
    "val": "value",
    "filed": "filing_date",
}
_ROW = pl.Schema(dict.fromkeys(("accn", "start", "end", "val", "form", "filed"), pl.String))
_LABEL = pl.Schema({"taxonomy": pl.String, "concept": pl.String, "unit": pl.String, "rows": pl.UInt32})


class _Concept(msgspec.Struct):
    units: dict[str, list[msgspec.Raw]]


class _Company(msgspec.Struct):
    cik: int | str
    facts: dict[str, dict[str, _Concept]]


@endpoint(
    SEC,
    "https://data.sec.gov/api/xbrl/companyfacts/CIK{cik}.json",
    yields=(FACTS,),
    recognises=lambda capture: capture.is_json and b'"entityName"' in capture.head and b'"facts"' in capture.head,
    crawl=Crawl(each_cik, refresh=DAILY, priority=25),
)
def companyfacts(capture: Capture) -> Parsed:
    company = msgspec.json.decode(capture.body, type=_Company)
    labels, rows = [], []
    for taxonomy, concepts in company.facts.items():
        for concept, described in concepts.items():
            for unit, facts in described.units.items():
                labels.append((taxonomy, concept, unit, len(facts)))
                rows += facts
    if not rows:
        return
    # The rows stay bytes until Polars reads them all at once.
    values = pl.read_json(io.BytesIO(b"[" + b",".join(rows) + b"]"), schema=_ROW).rename(_NAMES)
    runs = pl.DataFrame(labels, schema=_LABEL, orient="row").filter(pl.col("rows") > 0)
    of_row = runs.select(pl.int_range(pl.len()).repeat_by("rows").explode()).to_series()
    yield FACTS, values.hstack(runs.drop("rows")[of_row]).with_columns(cik=int(company.cik))
