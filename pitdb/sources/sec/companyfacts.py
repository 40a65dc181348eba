"""Every XBRL fact of one company. `fy`, `fp` and `frame` are left out: they label the filing, or look ahead."""

import msgspec
import polars as pl

from pitdb.datasets.facts import FACTS
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import DAILY, Crawl, Scope
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.repeating import repeated
from pitdb.sources.sec.bulk import Members, Refresh, zip_of
from pitdb.sources.sec.provider import SEC

_LABELS = pl.Schema({"taxonomy": pl.String, "concept": pl.String, "unit": pl.String})


class _Fact(msgspec.Struct, gc=False):
    """Any JSON value passes here, so that a bad one costs only its own row."""

    start: object = None
    end: object = None
    val: float | str | bool | list[object] | dict[str, object] | None = None
    accn: object = None
    form: object = None
    filed: object = None


class _Concept(msgspec.Struct, gc=False):
    units: dict[str, list[_Fact]]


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
    crawl=Crawl(_REFRESH.zip_requests, refresh=DAILY, priority=25),
    divisible=True,
)
def companyfacts_zip(capture: Capture) -> Parsed:
    members = Members(capture)
    yield from ((FACTS, facts) for facts in members.decoded(_facts))
    yield members.rejected(FACTS)


def _facts(capture: Capture) -> pl.DataFrame:
    company = msgspec.json.decode(capture.body, type=_Company)
    labels, counts, rows = [], [], []
    for taxonomy, concepts in company.facts.items():
        for concept, described in concepts.items():
            for unit, facts in described.units.items():
                labels.append((taxonomy, concept, unit))
                counts.append(len(facts))
                rows += facts
    if not rows:
        return pl.DataFrame()
    return _as_frame(rows).hstack(repeated(labels, _LABELS, counts)).with_columns(cik=int(company.cik))


def _as_frame(facts: list[_Fact]) -> pl.DataFrame:
    """Text for `typed` to judge row by row. The values stay numbers if they all are."""
    columns: dict[str, list[object]] = {
        "accession": [fact.accn for fact in facts],
        "period_start": [fact.start for fact in facts],
        "period_end": [fact.end for fact in facts],
        "value": [fact.val for fact in facts],
        "form": [fact.form for fact in facts],
        "filing_date": [fact.filed for fact in facts],
    }
    numbers = {"value": float} if set(map(type, columns["value"])) == {float} else {}
    return pl.DataFrame(columns, dict.fromkeys(columns, str) | numbers, strict=False)
