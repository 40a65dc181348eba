"""Form 13F: a cover page, and an information table with a line for each holding."""

import re
from datetime import date
from xml.etree.ElementTree import Element

from pitdb.datasets.ownership import HOLDING_LINES
from pitdb.sources.endpoint import Parsed
from pitdb.sources.sec.documents.records import Filing, Record, as_rows, text_of

HOLDINGS_FORMS = ("13F-HR", "13F-HR/A")

HOLDING_TAGS = {
    "cusip": "cusip",
    "issuer_name": "nameOfIssuer",
    "class_title": "titleOfClass",
    "amount": "sshPrnamt",
    "amount_type": "sshPrnamtType",
    "put_call": "putCall",
    "value_as_filed": "value",
}


def holdings_form(cover: Element, tables: list[Element], filing: Filing) -> Parsed:
    period = re.fullmatch(r"(\d\d?)-(\d\d?)-(\d{4})", text_of(cover, "reportCalendarOrQuarter") or "")
    shared = {
        "accession": filing.accession,
        "filed_in": filing.filing_date,
        "filing_date": filing.filing_date,
        "manager_cik": text_of(cover, "cik"),
        "form": text_of(cover, "submissionType"),
        "period_end": period and f"{period[3]}-{period[1]:0>2}-{period[2]:0>2}",
        "amendment_type": text_of(cover, "amendmentType"),
        "amendment_number": text_of(cover, "amendmentNo"),
    }
    yield as_rows(HOLDING_LINES, _lines(tables, shared))


def bare_table(table: Element, filing: Filing) -> Parsed:
    """The lines of an information table alone. Its accession finds the manager and period in `filings`."""
    shared: Record = {"problem": "an information table without its accession has no manager or period"}
    if filing.accession:
        shared = {"accession": filing.accession, "filed_in": str(date(2000 + int(filing.accession[11:13]), 1, 1))}
    yield as_rows(HOLDING_LINES, _lines([table], shared))


def bare_cover(cover: Element, filing: Filing) -> Parsed:
    problem = "a cover page alone has no holdings; import the complete submission"
    yield as_rows(HOLDING_LINES, [{"accession": filing.accession, "problem": problem}])


def _lines(tables: list[Element], shared: Record) -> list[Record]:
    lines = (line for table in tables for line in table.iter("infoTable"))
    return [
        {**shared, "line": number, **{name: text_of(line, tag) for name, tag in HOLDING_TAGS.items()}}
        for number, line in enumerate(lines, 1)
    ]
