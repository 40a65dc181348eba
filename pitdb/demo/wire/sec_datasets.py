"""The SEC's zipped data sets: statements, insider trades, 13F and fails to deliver."""

from calendar import monthrange
from datetime import date, timedelta

import polars as pl

from pitdb.demo.market import Market
from pitdb.demo.server import Reply
from pitdb.demo.truth.ownership import MANAGERS
from pitdb.demo.wire.common import NOT_FOUND, delimited, fixed, of_securities, wall_time, zip_reply
from pitdb.demo.wire.sec_documents import FILED_VALUE

_QUARTER = pl.col("fiscal_quarter")
FISCAL_PERIOD = pl.when(_QUARTER == 4).then(pl.lit("FY")).otherwise(pl.format("Q{}", _QUARTER))

_COLUMNS = {
    "sub.txt": """adsh cik name sic countryba stprba cityba zipba bas1 bas2 baph countryma stprma cityma zipma
        mas1 mas2 countryinc stprinc ein former changed afs wksi fye form period fy fp filed accepted prevrpt
        detail instance nciks aciks""",
    "num.txt": "adsh tag version ddate qtrs uom segments coreg value footnote",
    "pre.txt": "adsh report line stmt inpth rfile tag version plabel negating",
    "tag.txt": "tag version custom abstract datatype iord crdr tlabel doc",
    "form345/SUBMISSION.tsv": """ACCESSION_NUMBER FILING_DATE PERIOD_OF_REPORT DATE_OF_ORIG_SUB
        NO_SECURITIES_OWNED NOT_SUBJECT_SEC16 FORM3_HOLDINGS_REPORTED FORM4_TRANS_REPORTED DOCUMENT_TYPE
        ISSUERCIK ISSUERNAME ISSUERTRADINGSYMBOL REMARKS""",
    "form345/REPORTINGOWNER.tsv": """ACCESSION_NUMBER RPTOWNERCIK RPTOWNERNAME RPTOWNER_RELATIONSHIP
        RPTOWNER_TITLE RPTOWNER_TXT RPTOWNER_STREET1 RPTOWNER_STREET2 RPTOWNER_CITY RPTOWNER_STATE
        RPTOWNER_ZIPCODE RPTOWNER_STATE_DESC FILE_NUMBER""",
    "form345/NONDERIV_TRANS.tsv": """ACCESSION_NUMBER NONDERIV_TRANS_SK SECURITY_TITLE SECURITY_TITLE_FN
        TRANS_DATE TRANS_DATE_FN DEEMED_EXECUTION_DATE DEEMED_EXECUTION_DATE_FN TRANS_FORM_TYPE TRANS_CODE
        EQUITY_SWAP_INVOLVED EQUITY_SWAP_TRANS_CD_FN TRANS_TIMELINESS TRANS_TIMELINESS_FN TRANS_SHARES
        TRANS_SHARES_FN TRANS_PRICEPERSHARE TRANS_PRICEPERSHARE_FN TRANS_ACQUIRED_DISP_CD
        TRANS_ACQUIRED_DISP_CD_FN SHRS_OWND_FOLWNG_TRANS SHRS_OWND_FOLWNG_TRANS_FN VALU_OWND_FOLWNG_TRANS
        VALU_OWND_FOLWNG_TRANS_FN DIRECT_INDIRECT_OWNERSHIP DIRECT_INDIRECT_OWNERSHIP_FN NATURE_OF_OWNERSHIP
        NATURE_OF_OWNERSHIP_FN""",
    "form13f/SUBMISSION.tsv": "ACCESSION_NUMBER FILING_DATE SUBMISSIONTYPE CIK PERIODOFREPORT",
    "form13f/COVERPAGE.tsv": """ACCESSION_NUMBER REPORTCALENDARORQUARTER ISAMENDMENT AMENDMENTNO AMENDMENTTYPE
        CONFDENIEDEXPIRED DATEDENIEDEXPIRED DATEREPORTED REASONFORNONCONFIDENTIALITY FILINGMANAGER_NAME
        FILINGMANAGER_STREET1 FILINGMANAGER_STREET2 FILINGMANAGER_CITY FILINGMANAGER_STATEORCOUNTRY
        FILINGMANAGER_ZIPCODE REPORTTYPE FORM13FFILENUMBER CRDNUMBER SECFILENUMBER PROVIDEINFOFORINSTRUCTION5
        ADDITIONALINFORMATION""",
    "form13f/SUMMARYPAGE.tsv": """ACCESSION_NUMBER OTHERINCLUDEDMANAGERSCOUNT TABLEENTRYTOTAL TABLEVALUETOTAL
        ISCONFIDENTIALOMITTED""",
    "form13f/INFOTABLE.tsv": """ACCESSION_NUMBER INFOTABLE_SK NAMEOFISSUER TITLEOFCLASS CUSIP FIGI VALUE
        SSHPRNAMT SSHPRNAMTTYPE PUTCALL INVESTMENTDISCRETION OTHERMANAGER VOTING_AUTH_SOLE VOTING_AUTH_SHARED
        VOTING_AUTH_NONE""",
}
_FAILS_DELAY = timedelta(days=15)


def quarter_span(year: str, quarter: str) -> tuple[date, date]:
    month = 3 * int(quarter)
    return date(int(year), month - 2, 1), date(int(year), month, monthrange(int(year), month)[1])


def _data_set(rows: pl.DataFrame, *files: str, empty: str | None = None) -> Reply:
    """Cuts each file from one wide frame. A column that is not simulated is empty."""

    def member(file: str) -> tuple[str, bytes]:
        columns = (name if name in rows else pl.lit(None).alias(name) for name in _COLUMNS[file].split())
        own = rows.select(columns).unique(maintain_order=True)
        return file.split("/")[-1], delimited(own.clear() if file == empty else own, "\t")

    return NOT_FOUND if rows.is_empty() else zip_reply(map(member, filter(None, (*files, empty))))


def _with_issuer(market: Market, rows: pl.DataFrame) -> pl.DataFrame:
    """Adds what was true of the filer on the day of each filing."""
    issuers = [
        (accession, firm.name_on(day), stock.symbol_on(day), stock.title, firm.industry.sic, firm.fiscal_year_end)
        for accession, cik, day in rows["accession", "cik", "filing_date"].unique().iter_rows()
        if (firm := market.company(cik)) and (stock := firm.securities[0])
    ]
    schema = dict.fromkeys(("accession", "name", "symbol", "stock", "sic", "fye"), pl.String)
    return rows.join(pl.DataFrame(issuers, schema, orient="row"), on="accession", maintain_order="left")


def _capitals(column: str) -> pl.Expr:
    return pl.col(column).dt.strftime("%d-%b-%Y").str.to_uppercase()


def statements(market: Market, year: str, quarter: str) -> Reply:
    """The reprocessed layout: face statements only, dates at month ends, acceptance to the minute."""
    first, last = quarter_span(year, quarter)
    if last >= market.today:
        return NOT_FOUND
    filed = pl.col("filing_date").is_between(first, last)
    facts = pl.concat(market.table("facts", company).filter(filed) for company in market.companies)
    stamps = market.table("filings").select("accession", pl.col("accepted_at").dt.round("1m"), period="period_end")
    rows = _with_issuer(market, facts.filter(pl.col("statement") != "CP"))
    rows = rows.join(stamps, on="accession", maintain_order="left").with_columns(
        adsh="accession",
        tag="concept",
        plabel="concept",
        tlabel="concept",
        version=pl.lit(f"us-gaap/{year}"),
        period=pl.col("period").dt.month_end().dt.strftime("%Y%m%d"),
        ddate=pl.col("period_end").dt.month_end().dt.strftime("%Y%m%d"),
        fy="fiscal_year",
        fp=FISCAL_PERIOD,
        filed=pl.col("filing_date").dt.strftime("%Y%m%d"),
        accepted=wall_time("accepted_at", "%Y-%m-%d %H:%M:00.0"),
        instance=pl.format("{}-{}.xml", pl.col("symbol").str.to_lowercase(), pl.col("period").dt.strftime("%Y%m%d")),
        qtrs="quarters",
        uom=pl.col("unit").str.strip_suffix("/shares"),
        value=fixed("value", 4),
        stmt="statement",
        report=pl.col("statement").replace_strict({"BS": 2, "IS": 3, "CF": 4}),
        line=pl.col("concept").rank("dense").over("statement"),
        iord=pl.when(pl.col("quarters") == 0).then(pl.lit("I")).otherwise(pl.lit("D")),
        datatype=pl.col("unit").replace({"USD": "monetary", "USD/shares": "perShare"}),
        rfile=pl.lit("H"),
        nciks=1,
        **dict.fromkeys(("wksi", "prevrpt", "detail", "inpth", "negating", "custom", "abstract"), 0),
    )
    return _data_set(rows, "sub.txt", "pre.txt", "num.txt", "tag.txt")


def insiders(market: Market, year: str, quarter: str) -> Reply:
    first, last = quarter_span(year, quarter)
    if last >= market.today:
        return NOT_FOUND
    trades = market.table("insider_trades").filter(pl.col("filing_date").is_between(first, last))
    rows = _with_issuer(market, trades).select(
        ACCESSION_NUMBER="accession",
        FILING_DATE=_capitals("filing_date"),
        PERIOD_OF_REPORT=_capitals("period_end"),
        DOCUMENT_TYPE="form",
        ISSUERCIK=pl.col("cik").cast(pl.String).str.zfill(10),
        ISSUERNAME="name",
        ISSUERTRADINGSYMBOL="symbol",
        RPTOWNERCIK=pl.col("owner_cik").cast(pl.String).str.zfill(10),
        RPTOWNERNAME="owner",
        RPTOWNER_RELATIONSHIP=pl.lit("Officer"),
        RPTOWNER_TITLE="title",
        NONDERIV_TRANS_SK=pl.int_range(pl.len()) + 1,
        SECURITY_TITLE="stock",
        TRANS_DATE=_capitals("period_end"),
        TRANS_FORM_TYPE="form",
        TRANS_CODE="code",
        EQUITY_SWAP_INVOLVED=0,
        TRANS_SHARES=pl.col("shares").cast(pl.Float64),
        TRANS_PRICEPERSHARE="price",
        TRANS_ACQUIRED_DISP_CD=pl.col("code").replace({"P": "A", "S": "D"}),
        SHRS_OWND_FOLWNG_TRANS=pl.col("shares_after").cast(pl.Float64),
        DIRECT_INDIRECT_OWNERSHIP=pl.lit("D"),
    )
    return _data_set(rows, *(file for file in _COLUMNS if file.startswith("form345/")))


def holdings_by_quarter(market: Market, year: str, quarter: str) -> Reply:
    return _holdings(market, *quarter_span(year, quarter))


def holdings_by_dates(market: Market, first: str, last: str) -> Reply:
    start, end = pl.Series([first, last]).str.to_date("%d%b%Y", strict=False)
    return _holdings(market, start, end) if start and end else NOT_FOUND


def _holdings(market: Market, first: date, last: date) -> Reply:
    if last >= market.today:
        return NOT_FOUND
    held = market.table("holdings").filter(pl.col("filing_date").is_between(first, last))
    if held.is_empty():  # Before the first quarter ends. A real period is never without a set, or without notices.
        days = dict.fromkeys(("FILING_DATE", "PERIODOFREPORT"), f"{first:%d-%b-%Y}".upper())
        notice = pl.DataFrame({"ACCESSION_NUMBER": "0000000000-00-000000", "SUBMISSIONTYPE": "13F-NT", **days})
        return _data_set(notice, "form13f/SUBMISSION.tsv", "form13f/COVERPAGE.tsv", empty="form13f/INFOTABLE.tsv")
    rows = of_securities(market, held, name=lambda security: security.company.name_on(first)).select(
        ACCESSION_NUMBER="accession",
        FILING_DATE=_capitals("filing_date"),
        SUBMISSIONTYPE=pl.lit("13F-HR"),
        CIK=pl.col("manager_cik").cast(pl.String).str.zfill(10),
        PERIODOFREPORT=_capitals("period_end"),
        REPORTCALENDARORQUARTER=_capitals("period_end"),
        ISAMENDMENT=pl.lit("N"),
        FILINGMANAGER_NAME=pl.col("manager_cik").replace_strict(MANAGERS, return_dtype=pl.String),
        REPORTTYPE=pl.lit("13F HOLDINGS REPORT"),
        OTHERINCLUDEDMANAGERSCOUNT=0,
        TABLEENTRYTOTAL=pl.len().over("accession"),
        TABLEVALUETOTAL=FILED_VALUE.sum().over("accession"),
        INFOTABLE_SK=pl.int_range(pl.len()) + 1,
        NAMEOFISSUER="name",
        TITLEOFCLASS=pl.lit("COM"),
        CUSIP="cusip",
        VALUE=FILED_VALUE,
        SSHPRNAMT="shares",
        SSHPRNAMTTYPE=pl.lit("SH"),
        INVESTMENTDISCRETION=pl.lit("SOLE"),
        VOTING_AUTH_SOLE="shares",
        VOTING_AUTH_SHARED=0,
        VOTING_AUTH_NONE=0,
    )
    return _data_set(rows, *(file for file in _COLUMNS if file.startswith("form13f/")))


def fails_to_deliver(market: Market, month: str, half: str) -> Reply:
    first = date.fromisoformat(month + ("01" if half == "a" else "15"))
    last = first.replace(day=14 if half == "a" else monthrange(first.year, first.month)[1])
    rows = market.table("fails").filter(pl.col("date").is_between(first, last)).sort("date", "cusip")
    if rows.is_empty() or last + _FAILS_DELAY > market.today:
        return NOT_FOUND
    fails = [(day, market.by_cusip[cusip], count, price) for cusip, day, price, count in rows.iter_rows()]
    lines = [
        "SETTLEMENT DATE|CUSIP|SYMBOL|QUANTITY (FAILS)|DESCRIPTION|PRICE",
        *(
            f"{day:%Y%m%d}|{stock.cusip}|{stock.symbol_on(day, '')}|{count}"
            f"|{stock.company.name_on(day).upper()[:30]}|{price:.2f}"
            for day, stock, count, price in fails
        ),
        f"Trailer record count {len(fails)}",
        f"Trailer total quantity of shares {sum(count for _, _, count, _ in fails)}\n",
    ]
    return zip_reply([(f"cnsfails{month}{half}.txt", "\n".join(lines).encode())])
