"""SEC EDGAR: the routes, ticker files, submissions, companyfacts and indexes."""

import re
from collections.abc import Callable
from datetime import date

import msgspec
import polars as pl

from pitdb.clock.instants import from_new_york
from pitdb.demo.market import Market
from pitdb.demo.server import Reply
from pitdb.demo.truth.ownership import MANAGERS
from pitdb.demo.truth.roster import Company
from pitdb.demo.truth.statements import COVER_SHARES, XBRL_FROM
from pitdb.demo.wire import sec_datasets, sec_documents
from pitdb.demo.wire.common import ACCESS_DENIED, NO_SUCH_KEY, Query, Row, delimited, json_reply, wall_time, zip_reply

_STAMP = "%Y-%m-%dT%H:%M:%S.000Z"
_RECEIVED = "Last Data Received:    "
_EXCHANGES = {"NYSE": "NYSE", "NASDAQ": "Nasdaq"}


def _listed(market: Market) -> list[tuple[int, str, str, str]]:
    today, stocks = market.today, ((stock.company, stock) for stock in market.listed())
    return [
        (company.cik, company.name_on(today), stock.symbol_on(today, "-"), _EXCHANGES[company.exchange])
        for company, stock in stocks
    ]


def _tickers(market: Market) -> Reply:
    rows = ({"cik_str": cik, "ticker": symbol, "title": name} for cik, name, symbol, _ in _listed(market))
    return json_reply(dict(enumerate(rows)))


def _tickers_exchange(market: Market) -> Reply:
    return json_reply({"fields": ["cik", "name", "ticker", "exchange"], "data": _listed(market)})


def _ticker_text(market: Market) -> Reply:
    return Reply("\n".join(f"{symbol.lower()}\t{cik}" for cik, _, symbol, _ in _listed(market)).encode())


def submission_pages(market: Market, cik: int) -> dict[str, bytes]:
    """A filer's main file and its overflow pages, by name."""
    company, filings = market.company(cik), sec_documents.filings_of(market, cik)
    if filings.is_empty():
        return {}
    rows = _filing_list(filings.reverse(), false_z=company is not None and company.false_z)
    recent, *older = rows.iter_slices(market.size.filings_page)
    pages = {f"CIK{cik:010}-submissions-{number:03}.json": page for number, page in enumerate(older, 1)}
    files = [
        {"name": name, "filingCount": len(page), "filingFrom": days.min(), "filingTo": days.max()}
        for name, page in pages.items()
        for days in [page["filingDate"]]
    ]
    main = _filer(market, cik, company) | {"filings": {"recent": recent.to_dict(as_series=False), "files": files}}
    contents = {f"CIK{cik:010}.json": main} | {name: page.to_dict(as_series=False) for name, page in pages.items()}
    return {name: msgspec.json.encode(content) for name, content in contents.items()}


def _filing_list(filings: pl.DataFrame, false_z: bool) -> pl.DataFrame:
    form, filed = pl.col("form"), pl.col("filing_date")
    midnight = from_new_york(filed)
    stamped = pl.when(filed < sec_documents.STAMPS_FROM).then(midnight).otherwise("accepted_at")
    tagged = (form.str.starts_with("10-") & (filed >= XBRL_FROM)).cast(pl.Int64)
    return filings.with_columns(stamp=stamped).select(
        accessionNumber="accession",
        filingDate=filed.cast(pl.String),
        reportDate=pl.when(form.is_in(sec_documents.UNDATED_FORMS))
        .then(pl.lit(""))
        .otherwise(pl.col("period_end").cast(pl.String)),
        acceptanceDateTime=wall_time("stamp", _STAMP) if false_z else pl.col("stamp").dt.strftime(_STAMP),
        act=pl.lit("34"),
        form=form,
        fileNumber=pl.lit(sec_documents.FILE_NUMBER),
        filmNumber=pl.col("accession").str.tail(9).str.replace("-", ""),
        items="items",
        core_type=form,
        size=pl.lit(4096),
        isXBRL=tagged,
        isInlineXBRL=pl.lit(0),
        isXBRLNumeric=tagged,
        primaryDocument=form.replace_strict(sec_documents.XML_DOCUMENTS, default=sec_documents.HTML_DOCUMENT),
        primaryDocDescription="FORM " + form,
    )


def _filer(market: Market, cik: int, company: Company | None) -> Row:
    address = dict.fromkeys(("street2", "isForeignLocation", "foreignStateTerritory", "country", "countryCode"))
    address |= {"street1": "1 SIMULATED WAY", "city": "NOWHERE", "zipCode": "00000"}
    address |= {"stateOrCountry": "DE", "stateOrCountryDescription": "DE"}
    filer: Row = {
        "cik": f"{cik:010}",
        "entityType": "operating" if company else "other",
        "sic": str(company.industry.sic) if company else "",
        "sicDescription": company.industry.name if company else "",
        "ownerOrg": "",
        "insiderTransactionForOwnerExists": 0,
        "insiderTransactionForIssuerExists": int(company is not None),
        "name": sec_documents.name_of(market, cik, market.today),
        "tickers": [],
        "exchanges": [],
        "ein": "000000000",
        "lei": None,
        "description": "A simulated filer",
        **dict.fromkeys(("website", "investorWebsite", "category", "phone", "flags"), ""),
        "fiscalYearEnd": company.fiscal_year_end if company else "1231",
        "stateOfIncorporation": "DE",
        "stateOfIncorporationDescription": "DE",
        "addresses": {"mailing": address, "business": address},
        "formerNames": [],
    }
    if company and company.is_listed(market.today):
        filer["tickers"] = [security.symbol_on(market.today, "-") for security in company.securities]
        filer["exchanges"] = [_EXCHANGES[company.exchange]] * len(company.securities)
    if company and company.renamed_by(market.today):
        span = {"from": f"{company.listed_on}T05:00:00.000Z", "to": f"{company.case_day}T05:00:00.000Z"}
        filer["formerNames"] = [{"name": company.name_on(company.listed_on), **span}]
    return filer


def _submissions(market: Market, name: str, cik: str) -> Reply:
    page = submission_pages(market, int(cik)).get(name)
    return Reply(page, "application/json") if page else NO_SUCH_KEY


def _companyfacts(market: Market, cik: str) -> Reply:
    company = market.company(int(cik))
    if company is None or (facts := market.table("facts", company)).is_empty():
        return NO_SUCH_KEY
    arrays = facts.with_columns(row=_fact_json()).group_by("concept", "unit", maintain_order=True)
    taxonomies: dict[str, Row] = {}
    ordered = arrays.agg(pl.col("row").sort_by("period_end", maintain_order=True))
    for concept, unit, rows in ordered.with_columns(pl.col("row").list.join(",")).iter_rows():
        entry = {"label": concept, "description": "Simulated.", "units": {unit: msgspec.Raw(f"[{rows}]")}}
        taxonomies.setdefault("dei" if concept == COVER_SHARES else "us-gaap", {})[concept] = entry
    return json_reply({"cik": company.cik, "entityName": company.name_on(market.today), "facts": taxonomies})


def _fact_json() -> pl.Expr:
    """Each fact as a JSON object. As at the SEC, only a period's last-filed copy has a `frame`."""
    value, quarters = pl.col("value"), pl.col("quarters")
    number = pl.when(pl.col("unit") == "USD/shares").then(value.cast(pl.String))
    middle = pl.col("period_end") - pl.duration(days=45 * quarters.clip(1))
    part = pl.when(quarters < 4).then(pl.format("Q{}", middle.dt.quarter())).otherwise(pl.lit(""))
    instant = pl.when(quarters == 0).then(pl.lit("I")).otherwise(pl.lit(""))
    is_last = pl.col("filing_date") == pl.col("filing_date").max().over("period_end", "quarters", "statement")
    return pl.concat_str(
        pl.lit("{"),
        pl.format('"start":"{}",', "period_start"),
        pl.format(
            '"end":"{}","val":{},"accn":"{}","fy":{},"fp":"{}","form":"{}","filed":"{}"',
            "period_end",
            number.otherwise(value.cast(pl.Int64).cast(pl.String)),
            *("accession", "fiscal_year", sec_datasets.FISCAL_PERIOD, "form", "filing_date"),
        ),
        pl.when(is_last & quarters.is_in([0, 1, 4])).then(
            pl.format(',"frame":"CY{}{}{}"', middle.dt.year(), part, instant)
        ),
        pl.lit("}"),
        ignore_nulls=True,
    )


def _bulk_submissions(market: Market) -> Reply:
    ciks = [company.cik for company in market.companies] + list(MANAGERS)
    return zip_reply(page for cik in ciks for page in submission_pages(market, cik).items())


def _bulk_companyfacts(market: Market) -> Reply:
    replies = ((company.cik, _companyfacts(market, str(company.cik))) for company in market.companies)
    return zip_reply((f"CIK{cik:010}.json", reply.body) for cik, reply in replies if reply is not NO_SUCH_KEY)


def _daily_index(market: Market, digits: str) -> Reply:
    day = date.fromisoformat(digits)
    if day not in market.trading_days:
        return ACCESS_DENIED
    return _index(market, day, day, f"Daily Index of EDGAR Dissemination Feed\n{_RECEIVED}{day:%b %d, %Y}")


def _quarterly_index(market: Market, year: str, quarter: str) -> Reply:
    first, last = sec_datasets.quarter_span(year, quarter)
    if first > market.today:
        return ACCESS_DENIED
    received = min(last, market.today)
    return _index(market, first, last, f"Master Index of EDGAR Dissemination Feed\n{_RECEIVED}{received:%B %d, %Y}")


def _index(market: Market, first: date, last: date, description: str) -> Reply:
    """A master index. A Form 4 is listed once for the issuer and once for the owner."""
    daily, filed = first == last, pl.col("filing_date").is_between(first, last)
    filings = pl.concat([market.table("filings").filter(filed), market.table("manager_filings").filter(filed)])
    names = [sec_documents.name_of(market, cik, day) for cik, day in filings["cik", "filing_date"].iter_rows()]
    issuers = filings.select("cik", pl.Series("name", names, pl.String), "form", "filing_date", "accession")
    trades = market.table("insider_trades").filter(filed)
    owners = trades.select("form", "filing_date", "accession", cik="owner_cik", name="owner")
    rows = pl.concat([issuers, owners], how="diagonal").sort("cik", "form", "accession")
    lines = rows.with_columns(
        pl.col("filing_date").dt.strftime("%Y%m%d" if daily else "%Y-%m-%d"),
        accession=pl.format("edgar/data/{}/{}.txt", "cik", "accession"),
    )
    head = (
        f"Description:           {description}\nComments:              simulated\n"
        "Anonymous FTP:         ftp://ftp.sec.gov/edgar/\n"
        + ("\n" if daily else "Cloud HTTP:            https://www.sec.gov/Archives/\n\n\n\n\n")
        + f"CIK|Company Name|Form Type|Date Filed|{'File Name' if daily else 'Filename'}\n{'-' * 80}\n"
    )
    return Reply(head.encode() + delimited(lines, "|").partition(b"\n")[2])


_ACCESSION = r"(\d{10}-\d\d-\d{6})"
_ROUTES: dict[str, Callable[..., Reply]] = {
    r"/submissions/(CIK(\d{10})[-\w]*\.json)": _submissions,
    r"/api/xbrl/companyfacts/CIK(\d{10})\.json": _companyfacts,
    r"/files/company_tickers\.json": _tickers,
    r"/files/company_tickers_exchange\.json": _tickers_exchange,
    r"/include/ticker\.txt": _ticker_text,
    r"/Archives/edgar/daily-index/bulkdata/submissions\.zip": _bulk_submissions,
    r"/Archives/edgar/daily-index/xbrl/companyfacts\.zip": _bulk_companyfacts,
    r"/Archives/edgar/daily-index/\d{4}/QTR[1-4]/master\.(\d{8})\.idx": _daily_index,
    r"/Archives/edgar/full-index/(\d{4})/QTR([1-4])/master\.idx": _quarterly_index,
    rf"/Archives/edgar/data/\d+/(?:\d{{18}}/)?{_ACCESSION}\.txt": sec_documents.submission,
    rf"/Archives/edgar/data/\d+/\d{{18}}/{_ACCESSION}-index-headers\.html": sec_documents.index_headers,
    r"/files/dera/data/financial-statement-data-sets/(\d{4})q([1-4])\.zip": sec_datasets.statements,
    r"/files/\w+/data/insider-transactions-data-sets/(\d{4})q([1-4])_form345\.zip": sec_datasets.insiders,
    r"/files/\w+/data/form-13f-data-sets/(\d{4})q([1-4])_form13f\.zip": sec_datasets.holdings_by_quarter,
    r"/files/\w+/data/form-13f-data-sets/(\w{9})-(\w{9})_form13f\.zip": sec_datasets.holdings_by_dates,
    r"/files/data/fails-deliver-data/cnsfails(\d{6})([ab])\.zip": sec_datasets.fails_to_deliver,
}


def _latest_filings(market: Market, query: Query) -> Reply:
    newest_first = market.table("filings").sort("accepted_at", "accession", descending=True)
    page = newest_first.slice(int(query.get("start", "0")), int(query.get("count", "40")))
    entries = "".join(
        f"<entry><title>{form} - SIMULATED ({cik:010}) (Filer)</title><updated>{at.isoformat()}</updated></entry>\n"
        for form, cik, at in page["form", "cik", "accepted_at"].iter_rows()
    )
    return Reply(f'<feed xmlns="http://www.w3.org/2005/Atom">\n{entries}</feed>'.encode(), "application/atom+xml")


def render(market: Market, path: str, query: Query) -> Reply:
    if path == "/cgi-bin/browse-edgar":
        return _latest_filings(market, query)
    for pattern, route in _ROUTES.items():
        if match := re.fullmatch(pattern, path):
            return route(market, *match.groups())
    return ACCESS_DENIED if path.startswith("/Archives/") else NO_SUCH_KEY
