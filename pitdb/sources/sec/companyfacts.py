"""Every XBRL fact of one company. `fy`, `fp` and `frame` are left out: they label the filing, or look ahead."""

from functools import cache
from typing import Any

import msgspec
import polars as pl

from pitdb.datasets.facts import FACTS
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import DAILY, Crawl, Scope
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.repeating import repeated
from pitdb.sources.sec.bulk import Members, Refresh, zip_of
from pitdb.sources.sec.provider import SEC

_COLUMNS = {
    "accn": "accession",
    "start": "period_start",
    "end": "period_end",
    "val": "value",
    "filed": "filing_date",
}
_FACT_SCHEMA = pl.Schema(dict.fromkeys(("accn", "start", "end", "val", "form", "filed"), pl.String))
_USUAL_KEYS = pl.Schema(dict.fromkeys(("start", "end", "val", "accn", "fy", "fp", "form", "filed"), pl.String))
_RAGGED_LINES: dict[str, Any] = {"truncate_ragged_lines": True, "missing_columns": "insert", "extra_columns": "ignore"}
_LABELS = pl.Schema({"taxonomy": pl.String, "concept": pl.String, "unit": pl.String})


class _Concept(msgspec.Struct, gc=False):
    units: dict[str, list[msgspec.Raw]]


class _Company(msgspec.Struct):
    cik: int | str
    facts: dict[str, dict[str, _Concept]]


def _is_companyfacts(capture: Capture) -> bool:
    return capture.is_json and b'"entityName"' in capture.head and b'"facts"' in capture.head


def _reports_without_facts(scope: Scope, recent: pl.LazyFrame) -> pl.LazyFrame:
    reports = recent.filter(pl.col("form").str.contains(r"^(10-K|10-Q|20-F|40-F)"))
    return reports.join(scope.table("balance_checks"), on="accession", how="anti")


# A company that still reports has about 2.5 MB of facts, and the zip 16 GB.
_REFRESH = Refresh("companyfacts", _reports_without_facts, companies_worth_a_zip=6_500)


@endpoint(
    SEC,
    "https://data.sec.gov/api/xbrl/companyfacts/CIK{cik}.json",
    yields=(FACTS,),
    recognises=_is_companyfacts,
    crawl=Crawl(_REFRESH.company_requests, refresh=DAILY, priority=25),
)
def companyfacts(capture: Capture) -> Parsed:
    yield FACTS, _facts(capture)


@endpoint(
    SEC,
    "https://www.sec.gov/Archives/edgar/daily-index/xbrl/companyfacts.zip",
    yields=(FACTS,),
    recognises=zip_of(_is_companyfacts),
    crawl=Crawl(_REFRESH.zip_requests, refresh=DAILY, priority=25, may_be_absent=lambda params, today: False),
    divisible=True,
)
def companyfacts_zip(capture: Capture) -> Parsed:
    members = Members(capture)
    yield from ((FACTS, facts) for facts in members.decoded(_facts))
    yield members.rejected(FACTS)


def _facts(capture: Capture) -> pl.DataFrame:
    company = msgspec.json.decode(capture.body.replace(b"\n", b" "), type=_Company)
    labels, counts, rows = [], [], []
    for taxonomy, concepts in company.facts.items():
        for concept, described in concepts.items():
            for unit, facts in described.units.items():
                labels.append((taxonomy, concept, unit))
                counts.append(len(facts))
                rows += facts
    if not rows:
        return pl.DataFrame()
    # The rows stay bytes until Polars reads them all at once, with one on each line.
    lines = b"\n".join(rows)
    if (values := _in_the_usual_layout(lines)) is None:
        values = pl.read_ndjson(lines, schema=_FACT_SCHEMA)
    return values.rename(_COLUMNS).hstack(repeated(labels, _LABELS, counts)).with_columns(cik=int(company.cik))


def _in_the_usual_layout(lines: bytes) -> pl.DataFrame | None:
    """Typed rows, read as CSV, which is faster. None unless all are sound and have their keys in the SEC's order."""
    if b"\\" in lines:
        return None
    aligned = lines.replace(b'{"end"', b',"end"')
    fields = pl.scan_csv(aligned, has_header=False, quote_char=None, schema=_USUAL_KEYS, **_RAGGED_LINES)
    read = fields.select(*_FACT_SCHEMA).collect()
    rows = read.select(_values_of_fields(" " if b'": ' in lines[:12] else ""))
    instants = rows.height - lines.count(b'"start"')
    return rows if sum(rows.null_count().row(0)) == read["start"].null_count() == instants else None


@cache
def _values_of_fields(gap: str) -> list[pl.Expr]:
    """From `"end":"2020-06-30"` to a date, and so on. `gap` follows each colon and comma. Null for any other text."""

    def day(field: pl.Expr, key: str) -> pl.Expr:
        return field.str.to_date(f'{key}:{gap}"%Y-%m-%d"', strict=False)

    def text(name: str, quote: str = '"') -> pl.Expr:
        key, field = f'{gap}"{name}":{gap}{quote}', pl.col(name)
        is_framed = field.str.starts_with(key) & field.str.ends_with(quote)
        return pl.when(is_framed).then(field.str.strip_prefix(key).str.strip_suffix(quote))

    return [
        day(pl.col("start"), '{"start"'),
        day(pl.col("end").str.strip_prefix(gap), '"end"'),
        day(pl.col("filed").str.strip_suffix("}"), f'{gap}"filed"'),
        text("val", quote="").cast(pl.Float64, strict=False),
        text("accn"),
        text("form"),
    ]
