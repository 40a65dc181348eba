"""companyfacts.zip, submissions.zip and the ticker file.

A *pattern* is some filing years of one real company, encoded once with markers for the CIK, name and symbol. Each
member of a zip is a pattern with its markers replaced.
"""

import gzip
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from random import Random
from typing import Any, NamedTuple
from zipfile import ZipFile

from msgspec import json

from benchmarks.scaled.issuers import FIRST_CIK, Issuer, new_zip

COMPANIES = 19_000
_FILERS = 950_000
_FILINGS = 25_000_000
_LAST_YEAR = 2026
_LIVES_IN_YEARS = (3, 5, 6, 9, 15)
"""A pattern for each, of each real company. Cut to its real years, they give 5,800 facts a company."""
_OTHER_FILINGS_A_YEAR = 110
_FILINGS_IN_RECENT, _FILINGS_IN_A_PAGE = 1_000, 2_000
_PERSON_PATTERNS = 500
_FIRST_PERSON_CIK = 4_000_000
_CIK, _NAME, _SYMBOL = "@@@CIK@@@@", "@NAME@", "@SYMBOL@"

_Row = dict[str, Any]


class Written(NamedTuple):
    companies: list[Issuer]
    facts: int
    filings: int


class _Filer(NamedTuple):
    """A real file of submissions, with its filings as rows."""

    header: _Row
    filings: list[_Row]


def write_filers(corpus: Path, folder: Path, scale: float) -> Written:
    paths = sorted(corpus.glob("wide/companyfacts/*.json.gz"))
    filers = [_read_filer(path) for path in sorted(corpus.glob("sec/submissions/2026-07-01/*.json.gz"))]
    filers = [filer for filer in filers if filer.filings[-1]["filingDate"] < "2010" and filer.header["tickers"]]
    wanted, patterns = max(1, round(COMPANIES * scale)), len(paths) * len(_LIVES_IN_YEARS)
    companies, facts, filings = [], 0, 0
    with new_zip(folder / "companyfacts.zip") as facts_zip, new_zip(folder / "submissions.zip") as filings_zip:
        for pattern, (real, first_year, last_year) in enumerate(_lives(paths[: -(-wanted // len(_LIVES_IN_YEARS))])):
            body, fact_count, reports = _facts_pattern(real, first_year, last_year)
            filer = filers[pattern % len(filers)]
            listed = reports + _other_filings(filer, first_year, last_year)
            pages = _submissions_pattern(filer, listed, is_listed=last_year == _LAST_YEAR)
            for company in (Issuer(number, first_year, last_year) for number in range(pattern, wanted, patterns)):
                facts_zip.writestr(f"CIK{company.cik:010}.json", _facts_of(company, body))
                _write_pages(filings_zip, pages, company.cik, company.name, company.symbol)
                companies.append(company)
                facts, filings = facts + fact_count, filings + len(listed)
        persons = round(_FILERS * scale) - len(filings_zip.filelist)
        filings += _write_persons(filings_zip, filers[0], persons, round(_FILINGS * scale) - filings)
    listings = [[one.cik, one.name, one.symbol, "NYSE"] for one in companies if one.last_year == _LAST_YEAR]
    tickers = {"fields": ["cik", "name", "ticker", "exchange"], "data": listings}
    (folder / "company_tickers_exchange.json").write_bytes(json.encode(tickers))
    return Written(sorted(companies), facts, filings)


def _lives(paths: list[Path]) -> Iterator[tuple[_Row, int, int]]:
    """Each real company's facts, with a first and last filing year for each life. All its years are as likely."""
    random = Random(0)
    for path in paths:
        real = json.decode(gzip.decompress(path.read_bytes()))
        years = sorted({int(fact["filed"][:4]) for *_, facts in _series(real) for fact in facts})
        for life in _LIVES_IN_YEARS:
            end = random.randrange(1, len(years) + life)
            lived = years[max(0, end - life) : end]
            yield real, lived[0], lived[-1]


def _series(real: _Row) -> Iterator[tuple[str, str, str, list[_Row]]]:
    for taxonomy, concepts in real["facts"].items():
        for concept, described in concepts.items():
            yield from ((taxonomy, concept, unit, facts) for unit, facts in described["units"].items())


def _facts_pattern(real: _Row, first_year: int, last_year: int) -> tuple[bytes, int, list[_Row]]:
    """The encoded facts that were filed in those years, their number, and their filings."""
    taxonomies: dict[str, dict[str, _Row]] = {}
    reports: dict[str, _Row] = {}
    fact_count, first, end = 0, str(first_year), str(last_year + 1)
    for taxonomy, concept, unit, facts in _series(real):
        if kept := [fact for fact in facts if first < fact["filed"] < end]:
            for fact in kept:
                if fact["accn"] not in reports:
                    reports[fact["accn"]] = _report(fact, len(reports))
            described = real["facts"][taxonomy][concept] | {"units": {}}
            units = taxonomies.setdefault(taxonomy, {}).setdefault(concept, described)["units"]
            units[unit] = [fact | {"accn": reports[fact["accn"]]["accessionNumber"]} for fact in kept]
            fact_count += len(kept)
    return json.encode({"cik": 0, "entityName": _NAME, "facts": taxonomies}), fact_count, list(reports.values())


def _facts_of(company: Issuer, pattern: bytes) -> bytes:
    head, facts = pattern.split(b',"facts":', 1)
    head = head.replace(b":0,", b":%d," % company.cik).replace(_NAME.encode(), company.name.encode())
    return b"".join((head, b',"facts":', facts.replace(_CIK.encode(), b"%010d" % company.cik)))


def _report(fact: _Row, number: int) -> _Row:
    """Its time of day is within EDGAR's hours whether it is read as UTC or as New York's."""
    return {
        "accessionNumber": _accession(fact["filed"], 900_000 + number),
        "filingDate": fact["filed"],
        "acceptanceDateTime": f"{fact['filed']}T16:05:{number % 60:02}.000Z",
        "form": fact["form"],
        "primaryDocument": f"report{number}.htm",
    }


def _accession(filing_date: str, number: int) -> str:
    return f"{_CIK}-{filing_date[2:4]}-{number:06}"


def _read_filer(path: Path) -> _Filer:
    header = json.decode(gzip.decompress(path.read_bytes()))
    columns = header.pop("filings")["recent"]
    return _Filer(header, [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)])


def _renumbered(filings: list[_Row]) -> list[_Row]:
    return [row | {"accessionNumber": _accession(row["filingDate"], number)} for number, row in enumerate(filings)]


def _other_filings(filer: _Filer, first_year: int, last_year: int) -> list[_Row]:
    """A sample of a real filer's 8-Ks, Forms 4 and so on. A company as old as XBRL has filings from before it."""
    first_year = 1994 if first_year <= 2011 else first_year
    others = [row for row in filer.filings if not row["form"].startswith(("10-", "25", "15-"))]
    lived = [row for row in others if str(first_year) < row["filingDate"] < str(last_year + 1)]
    return _renumbered(Random(0).sample(lived, min(len(lived), _OTHER_FILINGS_A_YEAR * (last_year - first_year + 1))))


def _submissions_pattern(filer: _Filer, filings: list[_Row], *, is_listed: bool) -> dict[str, bytes]:
    """The main file and its overflow pages, by what follows the CIK in their names."""
    filings = sorted(filings, key=lambda row: row["filingDate"], reverse=True)

    def as_columns(rows: list[_Row]) -> _Row:
        return {name: [row.get(name, "") for row in rows] for name in filer.filings[0]}

    starts = range(_FILINGS_IN_RECENT, len(filings), _FILINGS_IN_A_PAGE)
    pages = {
        f"-submissions-{number:03}.json": filings[start : start + _FILINGS_IN_A_PAGE]
        for number, start in zip(count(1), starts)
    }
    files = [
        {"name": f"CIK{_CIK}{ending}", "filingFrom": rows[-1]["filingDate"], "filingTo": rows[0]["filingDate"]}
        for ending, rows in pages.items()
    ]
    main = filer.header | {
        "cik": _CIK,
        "name": _NAME,
        "tickers": [_SYMBOL] * is_listed,
        "exchanges": ["NYSE"] * is_listed,
        "formerNames": [],
        "filings": {"recent": as_columns(filings[:_FILINGS_IN_RECENT]), "files": files},
    }
    return {".json": json.encode(main)} | {ending: json.encode(as_columns(rows)) for ending, rows in pages.items()}


def _write_pages(archive: ZipFile, pages: dict[str, bytes], cik: int, name: str, symbol: str = "") -> None:
    for ending, body in pages.items():
        named = body.replace(_NAME.encode(), name.encode(), 1).replace(_SYMBOL.encode(), symbol.encode(), 1)
        archive.writestr(f"CIK{cik:010}{ending}", named.replace(_CIK.encode(), b"%010d" % cik))


def _write_persons(archive: ZipFile, filer: _Filer, persons: int, filings: int) -> int:
    """Returns the filings written, about as many as asked for. Most persons have a few, and some have hundreds."""
    forms_4, random = [row for row in filer.filings if row["form"] == "4"], Random(0)
    weights = [random.lognormvariate(0, 1.4) for _ in range(_PERSON_PATTERNS)]
    mean = filings / persons * _PERSON_PATTERNS / sum(weights)
    sizes = [min(max(1, round(weight * mean)), len(forms_4), _FILINGS_IN_RECENT) for weight in weights]
    person = filer._replace(header=filer.header | {"entityType": "other", "sic": "", "sicDescription": ""})
    patterns = [
        _submissions_pattern(person, _renumbered(random.sample(forms_4, size)), is_listed=False) for size in sizes
    ]
    for number in range(persons):
        cik = _FIRST_PERSON_CIK + number
        _write_pages(archive, patterns[number % _PERSON_PATTERNS], cik, f"Person {cik - FIRST_CIK:X}")
    return sum(sizes[number % _PERSON_PATTERNS] for number in range(persons))
