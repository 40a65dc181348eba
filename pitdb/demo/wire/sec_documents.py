"""One SEC filing: the complete submission, and its header alone."""

import html
from datetime import date
from typing import NamedTuple
from zoneinfo import ZoneInfo

import polars as pl

from pitdb.clock.instants import NEW_YORK
from pitdb.demo.market import Market
from pitdb.demo.server import Reply
from pitdb.demo.truth.ownership import MANAGERS
from pitdb.demo.truth.roster import Company
from pitdb.demo.wire.common import ACCESS_DENIED, Row

STAMPS_FROM = date(2002, 5, 1)
FILE_NUMBER = "001-00000"
UNDATED_FORMS = ("8-A12B", "25-NSE")
HTML_DOCUMENT = "document.htm"
XML_DOCUMENTS = {"4": "form4.xml", "13F-HR": "primary_doc.xml", "25-NSE": "primary_doc.xml"}
# 13F values were filed in thousands of dollars until 2023.
FILED_VALUE = pl.when(pl.col("filing_date") < date(2023, 1, 3)).then((pl.col("value") + 500) // 1000).otherwise("value")

_EXCHANGE_CIK, _EXCHANGE_NAME = 9_990_001, "Simulated Stock Exchange LLC"
_ITEMS = {
    "1.03": "Bankruptcy or Receivership",
    "2.01": "Completion of Acquisition or Disposition of Assets",
    "2.02": "Results of Operations and Financial Condition",
    "3.01": "Notice of Delisting or Failure to Satisfy a Continued Listing Rule or Standard; Transfer of Listing",
    "5.01": "Changes in Control of Registrant",
    "9.01": "Financial Statements and Exhibits",
}


class _Document(NamedTuple):
    kind: str
    name: str
    text: str


class _Party(NamedTuple):
    role: str
    cik: int
    name: str
    company: Company | None = None


def name_of(market: Market, cik: int, day: date) -> str:
    company = market.company(cik)
    return company.name_on(day) if company else MANAGERS[cik]


def filings_of(market: Market, cik: int) -> pl.DataFrame:
    company = market.company(cik)
    return market.table("filings", company) if company else market.table("manager_filings").filter(cik=cik)


def submission(market: Market, accession: str) -> Reply:
    for filing in filings_of(market, int(accession[:10])).filter(accession=accession).to_dicts():
        return Reply(_submission(filing, *_contents(market, filing)).encode())
    return ACCESS_DENIED


def index_headers(market: Market, accession: str) -> Reply:
    for filing in filings_of(market, int(accession[:10])).filter(accession=accession).to_dicts():
        parties, documents = _contents(market, filing)
        shown = html.escape(_submission(filing, parties, [document._replace(text="") for document in documents]))
        page = (
            f"<HTML><HEAD><TITLE>SEC EDGAR Submission {accession}</TITLE>\n"
            f"<!--\n{_tagged_header(filing, parties, len(documents))}-->\n"
            f"</HEAD><BODY>\n<PRE>{shown}</PRE></BODY></HTML>\n"
        )
        return Reply(page.encode(), "text/html")
    return ACCESS_DENIED


def _header_start(filing: Row) -> str:
    accepted = filing["accepted_at"].astimezone(ZoneInfo(NEW_YORK))
    stamp = f"<ACCEPTANCE-DATETIME>{accepted:%Y%m%d%H%M%S}\n" if filing["filing_date"] >= STAMPS_FROM else ""
    return f"<SEC-HEADER>{filing['accession']}.hdr.sgml : {filing['filing_date']:%Y%m%d}\n{stamp}"


def _submission(filing: Row, parties: list[_Party], documents: list[_Document]) -> str:
    form, filed = filing["form"], f"{filing['filing_date']:%Y%m%d}"
    text = f"<SEC-DOCUMENT>{filing['accession']}.txt : {filed}\n{_header_start(filing)}"
    text += f"ACCESSION NUMBER:\t\t{filing['accession']}\nCONFORMED SUBMISSION TYPE:\t{form}\n"
    text += f"PUBLIC DOCUMENT COUNT:\t\t{len(documents)}\n"
    if form not in UNDATED_FORMS:
        text += f"CONFORMED PERIOD OF REPORT:\t{filing['period_end']:%Y%m%d}\n"
    text += "".join(f"ITEM INFORMATION:\t\t{_ITEMS[item]}\n" for item in filing["items"].split(",") if item)
    text += f"FILED AS OF DATE:\t\t{filed}\nDATE AS OF CHANGE:\t\t{filed}\n"
    for role, cik, name, company in parties:
        text += f"\n{role}:\t\n\n\t{'OWNER' if role == 'REPORTING-OWNER' else 'COMPANY'} DATA:\t\n"
        text += f"\t\tCOMPANY CONFORMED NAME:\t\t\t{name}\n\t\tCENTRAL INDEX KEY:\t\t\t{cik:010}\n"
        if company:
            industry = company.industry
            text += f"\t\tSTANDARD INDUSTRIAL CLASSIFICATION:\t{industry.name.upper()} [{industry.sic}]\n"
            text += f"\t\tFISCAL YEAR END:\t\t\t{company.fiscal_year_end}\n"
        if role != "ISSUER":
            text += f"\n\tFILING VALUES:\n\t\tFORM TYPE:\t\t{form}\n"
    text += "</SEC-HEADER>\n"
    for sequence, (kind, name, body) in enumerate(documents, 1):
        text += f"<DOCUMENT>\n<TYPE>{kind}\n<SEQUENCE>{sequence}\n<FILENAME>{name}\n"
        text += f"<TEXT>\n{body}\n</TEXT>\n</DOCUMENT>\n"
    return text + "</SEC-DOCUMENT>\n"


def _tagged_header(filing: Row, parties: list[_Party], documents: int) -> str:
    text = f"{_header_start(filing)}<ACCESSION-NUMBER>{filing['accession']}\n<TYPE>{filing['form']}\n"
    text += f"<PUBLIC-DOCUMENT-COUNT>{documents}\n"
    if filing["form"] not in UNDATED_FORMS:
        text += f"<PERIOD>{filing['period_end']:%Y%m%d}\n"
    text += "".join(f"<ITEMS>{item}\n" for item in filing["items"].split(",") if item)
    text += f"<FILING-DATE>{filing['filing_date']:%Y%m%d}\n"
    for role, cik, name, company in parties:
        tag, data = role.replace(" ", "-"), "OWNER-DATA" if role == "REPORTING-OWNER" else "COMPANY-DATA"
        sic = f"<ASSIGNED-SIC>{company.industry.sic}\n" if company else ""
        text += f"<{tag}>\n<{data}>\n<CONFORMED-NAME>{name}\n<CIK>{cik:010}\n{sic}</{data}>\n</{tag}>\n"
    return text + "</SEC-HEADER>\n"


def _contents(market: Market, filing: Row) -> tuple[list[_Party], list[_Document]]:
    form, cik, company = filing["form"], filing["cik"], market.company(filing["cik"])
    filer = _Party("FILER", cik, name_of(market, cik, filing["filing_date"]), company)
    if company is None:
        return [filer], _form_13f(market, filing)
    if form == "4":
        trade = market.table("insider_trades", company).filter(accession=filing["accession"]).row(0, named=True)
        owner = _Party("REPORTING-OWNER", trade["owner_cik"], trade["owner"])
        return [owner, filer._replace(role="ISSUER")], [_form_4(company, trade)]
    if form == "25-NSE":
        exchange = _Party("FILED BY", _EXCHANGE_CIK, _EXCHANGE_NAME)
        return [filer._replace(role="SUBJECT COMPANY"), exchange], [_form_25(company)]
    documents = [_Document(form, HTML_DOCUMENT, f"<html><body><p>A simulated {form}.</p></body></html>")]
    for report in market.table("reports", company).filter(accession=filing["accession"]).to_dicts():
        release = (
            f"<html><body><h1>{filer.name} reports results</h1>"
            f"<p>In the quarter ended {report['period_end']}, "
            f"revenue was ${report['revenue']:,} and diluted earnings per share were "
            f"${report['eps_actual']:.2f}.</p><p>These figures are simulated.</p></body></html>"
        )
        documents.append(_Document("EX-99.1", "release.htm", release))
    return [filer], documents


def _elements(content: object) -> str:
    if not isinstance(content, dict):
        return html.escape(str(content))
    return "\n" + "".join(
        f"<{tag}>{_elements(child)}</{tag}>\n"
        for tag, value in content.items()
        for child in (value if isinstance(value, list) else [value])
    )


def _xml(root: str, content: Row, namespace: str = "") -> str:
    declared = f' xmlns="http://www.sec.gov/edgar/{namespace}"' if namespace else ""
    return f'<XML>\n<?xml version="1.0"?>\n<{root}{declared}>{_elements(content)}</{root}>\n</XML>'


def _form_4(company: Company, trade: Row) -> _Document:
    stock, filed = company.securities[0], trade["filing_date"]
    transaction = {
        "securityTitle": {"value": stock.title},
        "transactionDate": {"value": trade["period_end"]},
        "transactionCoding": {"transactionFormType": 4, "transactionCode": trade["code"], "equitySwapInvolved": 0},
        "transactionAmounts": {
            "transactionShares": {"value": trade["shares"]},
            "transactionPricePerShare": {"value": trade["price"]},
            "transactionAcquiredDisposedCode": {"value": "A" if trade["code"] == "P" else "D"},
        },
        "postTransactionAmounts": {"sharesOwnedFollowingTransaction": {"value": trade["shares_after"]}},
        "ownershipNature": {"directOrIndirectOwnership": {"value": "D"}},
    }
    roles = {"isDirector": 0, "isOfficer": 1, "isTenPercentOwner": 0, "isOther": 0, "officerTitle": trade["title"]}
    content = {
        "schemaVersion": "X0306",
        "documentType": 4,
        "periodOfReport": trade["period_end"],
        "issuer": {
            "issuerCik": f"{company.cik:010}",
            "issuerName": company.name_on(filed),
            "issuerTradingSymbol": stock.symbol_on(filed),
        },
        "reportingOwner": {
            "reportingOwnerId": {"rptOwnerCik": f"{trade['owner_cik']:010}", "rptOwnerName": trade["owner"]},
            "reportingOwnerRelationship": roles,
        },
        "nonDerivativeTable": {"nonDerivativeTransaction": transaction},
        "ownerSignature": {"signatureName": trade["owner"], "signatureDate": filed},
    }
    return _Document("4", XML_DOCUMENTS["4"], _xml("ownershipDocument", content))


def _form_25(company: Company) -> _Document:
    content = {
        "schemaVersion": "X0203",
        "exchange": {"cik": f"{_EXCHANGE_CIK:010}", "entityName": _EXCHANGE_NAME},
        "issuer": {"cik": company.cik, "entityName": company.name_on(company.removed_on), "fileNumber": FILE_NUMBER},
        "descriptionClassSecurity": company.securities[0].title,
        "ruleProvision": "17 CFR 240.12d2-2" + ("(b)" if company.fate == "bankruptcy" else "(a)(3)"),
        "signatureData": {"signatureName": "Simm Clerk", "signatureDate": company.removed_on},
    }
    return _Document("25-NSE", XML_DOCUMENTS["25-NSE"], _xml("notificationOfRemoval", content))


def _form_13f(market: Market, filing: Row) -> list[_Document]:
    holdings = market.table("holdings").filter(accession=filing["accession"]).with_columns(value=FILED_VALUE)
    period = f"{filing['period_end']:%m-%d-%Y}"
    filer = {"filer": {"credentials": {"cik": f"{filing['cik']:010}"}}, "periodOfReport": period}
    cover = {
        "headerData": {"submissionType": "13F-HR", "filerInfo": filer},
        "formData": {
            "coverPage": {
                "reportCalendarOrQuarter": period,
                "filingManager": {"name": MANAGERS[filing["cik"]]},
                "reportType": "13F HOLDINGS REPORT",
            },
            "summaryPage": {"tableEntryTotal": len(holdings), "tableValueTotal": holdings["value"].sum()},
        },
    }
    entries = [
        {
            "nameOfIssuer": market.by_cusip[cusip].company.name_on(filing["period_end"]),
            "titleOfClass": "COM",
            "cusip": cusip,
            "value": value,
            "shrsOrPrnAmt": {"sshPrnamt": shares, "sshPrnamtType": "SH"},
            "investmentDiscretion": "SOLE",
            "votingAuthority": {"Sole": shares, "Shared": 0, "None": 0},
        }
        for cusip, value, shares in holdings["cusip", "value", "shares"].iter_rows()
    ]
    table = _xml("informationTable", {"infoTable": entries}, "document/thirteenf/informationtable")
    return [
        _Document("13F-HR", XML_DOCUMENTS["13F-HR"], _xml("edgarSubmission", cover, "thirteenffiler")),
        _Document("INFORMATION TABLE", "table.xml", table),
    ]
