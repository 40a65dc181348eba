"""A filing's header: the authority on when EDGAR accepted it, and on each party's SIC code at that time."""

import re
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property

from pitdb.clock.instants import END_OF_DAY, as_instant
from pitdb.datasets.filings import FILING_ENTRIES
from pitdb.datasets.industries import FILING_INDUSTRIES
from pitdb.errors import UnreadableFile
from pitdb.sources.compact_dates import iso_date
from pitdb.sources.endpoint import Parsed
from pitdb.sources.sec.documents.items import item_codes
from pitdb.sources.sec.documents.records import Filing, as_rows

# A complete submission labels its fields. The header page and the daily feed tag them.
_LABELS = {
    "ACCESSION-NUMBER": "ACCESSION NUMBER",
    "TYPE": "CONFORMED SUBMISSION TYPE",
    "FILING-DATE": "FILED AS OF DATE",
    "PERIOD": "CONFORMED PERIOD OF REPORT",
    "ITEMS": "ITEM INFORMATION",
    "CIK": "CENTRAL INDEX KEY",
    "ASSIGNED-SIC": "STANDARD INDUSTRIAL CLASSIFICATION",
}
_PARTY = re.compile(r"(?:COMPANY|OWNER) DATA:|<(?:COMPANY|OWNER)-DATA>")
_MIDNIGHT = "000000"


def _values(text: str, tag: str) -> list[str]:
    return [value.strip() for value in re.findall(rf"(?:<{tag}>|{_LABELS[tag]}:)([^<\r\n]*)", text)]


def _value(text: str, tag: str) -> str:
    return next(iter(_values(text, tag)), "")


@dataclass(frozen=True)
class Header:
    text: str

    @cached_property
    def filing(self) -> Filing:
        accession, filed = _value(self.text, "ACCESSION-NUMBER"), _value(self.text, "FILING-DATE")
        if not (accession and filed):
            raise UnreadableFile("its header lacks the accession number or the filing date")
        return Filing(accession, iso_date(filed))

    @cached_property
    def form(self) -> str:
        return _value(self.text, "TYPE")

    @property
    def items(self) -> list[str]:
        """An 8-K's items: their numbers in a tagged header, else their titles."""
        return _values(self.text, "ITEMS")

    @cached_property
    def parties(self) -> dict[str, str | None]:
        """Each party's CIK, with its SIC code if it has one."""
        found = {}
        for block in _PARTY.split(self.text)[1:]:
            sic = re.search(r"(?!0000)(\d{4})\]?$", _value(block, "ASSIGNED-SIC"))
            found[_value(block, "CIK")] = sic[1] if sic else None
        return found

    def datasets(self) -> Parsed:
        filing = {"accession": self.filing.accession, "filing_date": self.filing.filing_date}
        entry = {
            **filing,
            **self._acceptance(),
            "form": self.form,
            "report_date": iso_date(_value(self.text, "PERIOD")),
            "items": item_codes(self.items, self.filing.filing_date or "") if self.form.startswith("8-K") else None,
            "released_at": self._release(),
        }
        yield as_rows(FILING_ENTRIES, [{**entry, "cik": cik} for cik in self.parties or [None]])
        yield as_rows(
            FILING_INDUSTRIES, [{**filing, "cik": cik, "sic": sic} for cik, sic in self.parties.items() if sic]
        )

    def _acceptance(self) -> dict[str, str]:
        stamp = re.search(r"<ACCEPTANCE-DATETIME>(\d{8})(\d{6})", self.text)
        if not stamp or stamp[2] == _MIDNIGHT:
            return {"clock": "date_only"}
        accepted_at = as_instant(datetime.fromisoformat(f"{stamp[1]}T{stamp[2]}"))
        return {"clock": "header", "accepted_at": accepted_at.isoformat(), "accepted_as_written": stamp[1] + stamp[2]}

    def _release(self) -> str | None:
        """The end of the day on which a filing that was private at first came out, from the header's first line."""
        stamp = re.search(r"\.hdr\.sgml : (\d{8})", self.text)
        if not (stamp and "<PRIVATE-TO-PUBLIC>" in self.text):
            return None
        return as_instant(date.fromisoformat(stamp[1]), bare_date_at=END_OF_DAY).isoformat()
