"""Forms 3, 4 and 5: their transactions, and the symbol that the filer gives for the issuer."""

import re
from xml.etree.ElementTree import Element

from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.datasets.ownership import INSIDER_LINES
from pitdb.sources.endpoint import Parsed
from pitdb.sources.sec.documents.records import Filing, Record, as_rows, text_of
from pitdb.symbols import canonical_symbol

INSIDER_FORMS = ("3", "4", "5", "3/A", "4/A", "5/A")

_ROLES = {"is_director": "isDirector", "is_officer": "isOfficer", "is_ten_percent_owner": "isTenPercentOwner"}
_ONE_SYMBOL = re.compile(r"(?:(?:NYSE|NASDAQ|AMEX|OTC)[A-Z ]*: *)?([A-Z]{1,5}(?:[./-][A-Z])?)")
_NO_SYMBOL = {"NA", "N/A", "N.A", "N-A", "NONE", "NO", "TBD", "NULL", "NYSE", "AMEX", "OTC", "OTCBB"}


def typed_symbol(text: str | None) -> str | None:
    """`(NYSE: brk-b)` as `BRK.B`. None for `N/A`, for a list of symbols, and for whatever else is not clearly one."""
    found = _ONE_SYMBOL.fullmatch((text or "").upper().strip(" \"'()[]"))
    return canonical_symbol(found[1]) if found and found[1] not in _NO_SYMBOL else None


def insider_form(form: Element, filing: Filing) -> Parsed:
    issuer = text_of(form, "issuerCik")
    shared = {
        "cik": issuer,
        "accession": filing.accession,
        "filing_date": filing.filing_date,
        "form": text_of(form, "documentType"),
        "original_filing_date": _date(form, "dateOfOriginalSubmission"),
        "is_planned": text_of(form, "aff10b5One"),
        **_owners(form.findall("reportingOwner")),
    }
    lines = [*form.iter("nonDerivativeTransaction"), *form.iter("derivativeTransaction")]
    numbered = [{**shared, **_transaction(line), "line": number} for number, line in enumerate(lines, 1)]
    yield as_rows(INSIDER_LINES, numbered)
    evidence = {
        "evidence": "ownership_form",
        "symbol": typed_symbol(text_of(form, "issuerTradingSymbol")),
        "date": filing.filing_date or _date(form, "signatureDate"),
        "cik": issuer,
        "name": text_of(form, "issuerName"),
    }
    yield as_rows(SYMBOL_EVIDENCE, [evidence] if evidence["symbol"] else [])


def _owners(owners: list[Element]) -> Record:
    """The lowest CIK among joint filers, with the roles of all. No other order is the same in every source."""
    if not owners:
        return {}
    ranked = sorted(owners, key=lambda owner: (text_of(owner, "rptOwnerCik") or "").zfill(10))
    return {
        "owner_cik": text_of(ranked[0], "rptOwnerCik"),
        "owner_name": text_of(ranked[0], "rptOwnerName"),
        "owner_count": len(owners),
        "officer_title": next(filter(None, (text_of(owner, "officerTitle") for owner in ranked)), None),
        **{role: any(text_of(owner, tag) in ("1", "true") for owner in owners) for role, tag in _ROLES.items()},
    }


def _transaction(line: Element) -> Record:
    return {
        "security_title": text_of(line, "securityTitle"),
        "is_derivative": line.tag == "derivativeTransaction",
        "transaction_date": _date(line, "transactionDate"),
        "transaction_code": text_of(line, "transactionCode"),
        "is_acquisition": {"A": True, "D": False}.get(text_of(line, "transactionAcquiredDisposedCode") or ""),
        "shares": text_of(line, "transactionShares"),
        "price": text_of(line, "transactionPricePerShare"),
        "shares_after": text_of(line, "sharesOwnedFollowingTransaction"),
        "is_direct": {"D": True, "I": False}.get(text_of(line, "directOrIndirectOwnership") or ""),
    }


def _date(element: Element, tag: str) -> str:
    """The date without the zone that some carry: `2014-02-03-05:00`."""
    return (text_of(element, tag) or "")[: len("2014-02-03")]
