"""FMP's statements: its own line items, and the tags as reported."""

from datetime import timedelta

from pitdb.demo.market import Market
from pitdb.demo.truth import accounts
from pitdb.demo.truth.roster import Security
from pitdb.demo.truth.statements import BASIC_SHARES, DILUTED_SHARES
from pitdb.demo.wire import vendor
from pitdb.demo.wire.common import Query, Row

_DEBT = "LongTermDebtCurrent LongTermDebtNoncurrent"
_ISSUED = "ProceedsFromIssuanceOfCommonStock -PaymentsForRepurchaseOfCommonStock"

# FMP's fields, and the tags that each of them is the sum of. What FMP does not know it calls zero.
_FIELDS = {
    "IS": {
        "revenue": "Revenues",
        "costOfRevenue": "CostOfRevenue",
        "grossProfit": "GrossProfit",
        "researchAndDevelopmentExpenses": "ResearchAndDevelopmentExpense",
        "sellingGeneralAndAdministrativeExpenses": "SellingGeneralAndAdministrativeExpense",
        "operatingExpenses": "OperatingExpenses",
        "costAndExpenses": "CostOfRevenue OperatingExpenses",
        "interestExpense": "InterestExpense",
        "netInterestIncome totalOtherIncomeExpensesNet": "-InterestExpense",
        "depreciationAndAmortization": accounts.DEPRECIATION,
        "ebitda": f"OperatingIncomeLoss {accounts.DEPRECIATION}",
        "ebit operatingIncome": "OperatingIncomeLoss",
        "incomeBeforeTax": accounts.PRETAX,
        "incomeTaxExpense": "IncomeTaxExpenseBenefit",
        "netIncomeFromContinuingOperations netIncome bottomLineNetIncome": "NetIncomeLoss",
        "eps": "EarningsPerShareBasic",
        "epsDiluted": "EarningsPerShareDiluted",
        "weightedAverageShsOut": BASIC_SHARES,
        "weightedAverageShsOutDil": DILUTED_SHARES,
        """generalAndAdministrativeExpenses sellingAndMarketingExpenses otherExpenses interestIncome
        nonOperatingIncomeExcludingInterest netIncomeFromDiscontinuedOperations otherAdjustmentsToNetIncome
        netIncomeDeductions""": "",
    },
    "BS": {
        "cashAndCashEquivalents cashAndShortTermInvestments": accounts.CASH,
        "netReceivables accountsReceivables": "AccountsReceivableNetCurrent",
        "inventory": "InventoryNet",
        "totalCurrentAssets": "AssetsCurrent",
        "propertyPlantEquipmentNet": "PropertyPlantAndEquipmentNet",
        "goodwill goodwillAndIntangibleAssets": "Goodwill",
        "totalNonCurrentAssets": "Assets -AssetsCurrent",
        "totalAssets totalLiabilitiesAndTotalEquity": "Assets",
        "totalPayables accountPayables": "AccountsPayableCurrent",
        "accruedExpenses": "AccruedLiabilitiesCurrent",
        "shortTermDebt": "LongTermDebtCurrent",
        "totalCurrentLiabilities": "LiabilitiesCurrent",
        "longTermDebt totalNonCurrentLiabilities": "LongTermDebtNoncurrent",
        "totalLiabilities": "Liabilities",
        "commonStock": accounts.PAID_IN,
        "retainedEarnings": "RetainedEarningsAccumulatedDeficit",
        "totalStockholdersEquity totalEquity": "StockholdersEquity",
        "totalDebt": _DEBT,
        "netDebt": f"{_DEBT} -{accounts.CASH}",
        """shortTermInvestments otherReceivables prepaids otherCurrentAssets intangibleAssets
        longTermInvestments taxAssets otherNonCurrentAssets otherAssets otherPayables
        capitalLeaseObligationsCurrent taxPayables deferredRevenue otherCurrentLiabilities
        capitalLeaseObligationsNonCurrent deferredRevenueNonCurrent deferredTaxLiabilitiesNonCurrent
        otherNonCurrentLiabilities otherLiabilities capitalLeaseObligations treasuryStock preferredStock
        additionalPaidInCapital accumulatedOtherComprehensiveIncomeLoss otherTotalStockholdersEquity
        minorityInterest totalInvestments""": "",
    },
    "CF": {
        "netIncome": "NetIncomeLoss",
        "depreciationAndAmortization": accounts.DEPRECIATION,
        "stockBasedCompensation": "ShareBasedCompensation",
        "changeInWorkingCapital otherWorkingCapital": "-IncreaseDecreaseInOperatingCapital",
        "netCashProvidedByOperatingActivities operatingCashFlow": accounts.OPERATING,
        "investmentsInPropertyPlantAndEquipment capitalExpenditure": f"-{accounts.CAPEX}",
        "netCashProvidedByInvestingActivities": accounts.INVESTING,
        "netDebtIssuance longTermNetDebtIssuance": "ProceedsFromRepaymentsOfDebt",
        "netStockIssuance netCommonStockIssuance": _ISSUED,
        "commonStockIssuance": "ProceedsFromIssuanceOfCommonStock",
        "commonStockRepurchased": "-PaymentsForRepurchaseOfCommonStock",
        "netDividendsPaid commonDividendsPaid": "-PaymentsOfDividends",
        "netCashProvidedByFinancingActivities": accounts.FINANCING,
        "netChangeInCash": accounts.CASH_CHANGE,
        "cashAtEndOfPeriod": accounts.CASH,
        "cashAtBeginningOfPeriod": f"{accounts.CASH} -{accounts.CASH_CHANGE}",
        "freeCashFlow": f"{accounts.OPERATING} -{accounts.CAPEX}",
        "incomeTaxesPaid": "IncomeTaxExpenseBenefit",
        "interestPaid": "InterestExpense",
        """deferredIncomeTax accountsReceivables inventory accountsPayables otherNonCashItems acquisitionsNet
        purchasesOfInvestments salesMaturitiesOfInvestments otherInvestingActivities shortTermNetDebtIssuance
        netPreferredStockIssuance preferredDividendsPaid otherFinancingActivities
        effectOfForexChangesOnCash""": "",
    },
}


def _periods(market: Market, security: Security, query: Query) -> list[tuple[Row, Row]]:
    annual = query.get("period", "annual") in ("annual", "FY")
    head = {"symbol": security.symbol_on(market.today, "-"), "reportedCurrency": "USD"}
    return [
        (head | {"date": row["period_end"], "period": "FY" if annual else f"Q{row['fiscal_quarter']}"}, row)
        for row in vendor.statements(market, security, annual)
    ]


def standardized(statement: str, market: Market, security: Security, query: Query) -> list[Row]:
    def total(row: Row, tags: str) -> float:
        return sum(-row[tag[1:]] if tag.startswith("-") else row[tag] for tag in tags.split())

    def stamps(row: Row) -> Row:
        if row["placeholder"]:
            return {"filingDate": row["period_end"], "acceptedDate": f"{row['period_end'] - timedelta(1)} 19:00:00"}
        return {"filingDate": row["filing_date"], "acceptedDate": row["accepted"]}

    return [
        head
        | {"cik": f"{row['cik']:010}", **stamps(row), "fiscalYear": str(row["fiscal_year"])}
        | {field: total(row, tags) for fields, tags in _FIELDS[statement].items() for field in fields.split()}
        for head, row in _periods(market, security, query)
    ]


def as_reported(statement: str, market: Market, security: Security, query: Query) -> list[Row]:
    tags = vendor.statement_tags(market, security, statement)
    return [
        head | {"fiscalYear": row["fiscal_year"], "data": {tag.lower(): row[tag] for tag in tags}}
        for head, row in _periods(market, security, query)
        if tags
    ]
