"""A company's accounts, by quarter and US GAAP tag. The balance sheet balances and the cash flows add up."""

import numpy as np

from pitdb.demo.truth.roster import Company
from pitdb.demo.truth.schedule import Quarters
from pitdb.demo.truth.world import PLANTED, Array, World, mean_reverting

Accounts = dict[str, Array]

SURPRISE_ON_ASSETS = 0.004
TAX_RATE = 0.21
CASH = "CashAndCashEquivalentsAtCarryingValue"
PRETAX = "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest"
CASH_CHANGE = (
    "CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalentsPeriodIncreaseDecreaseIncludingExchangeRateEffect"
)
OPERATING = "NetCashProvidedByUsedInOperatingActivities"
INVESTING = "NetCashProvidedByUsedInInvestingActivities"
FINANCING = "NetCashProvidedByUsedInFinancingActivities"
CAPEX = "PaymentsToAcquirePropertyPlantAndEquipment"
DEPRECIATION = "DepreciationDepletionAndAmortization"
PAID_IN = "CommonStocksIncludingAdditionalPaidInCapital"


def operations(world: World, company: Company, quarters: Quarters, invented: Array) -> tuple[Accounts, Accounts]:
    """Assets and liabilities, and the income statement. `invented` marks a quarter with false sales."""
    rng, count = world.rng("books", company.number), len(quarters.ends)
    scale = rng.lognormal(21.5, 1.0) * np.exp(np.cumsum(rng.normal(0.012, 0.012, count)))

    def part(share: float, noise: float = 0.03) -> Array:
        return _thousands(scale * share * rng.uniform(0.8, 1.2) * (1 + noise * mean_reverting(rng, count, 0.8)))

    false_sales = _thousands(0.01 * scale * invented)
    current = {CASH: part(0.15, 0.1), "AccountsReceivableNetCurrent": part(0.15) + false_sales}
    current["InventoryNet"] = part(0.12)
    fixed = {"PropertyPlantAndEquipmentNet": part(0.48, 0.01), "Goodwill": np.full(count, part(0.1)[0])}
    due = {"AccountsPayableCurrent": part(0.1), "AccruedLiabilitiesCurrent": part(0.06)}
    due["LongTermDebtCurrent"] = part(0.03)
    debt = part(0.25)
    balances = current | fixed | due | {"LongTermDebtNoncurrent": debt}
    balances["AssetsCurrent"] = np.sum(list(current.values()), axis=0)
    balances["Assets"] = balances["AssetsCurrent"] + sum(fixed.values())
    balances["LiabilitiesCurrent"] = np.sum(list(due.values()), axis=0)
    balances["Liabilities"] = balances["LiabilitiesCurrent"] + debt

    assets = balances["Assets"] - false_sales
    gp_at = PLANTED.gp_at_mean + PLANTED.gp_at_deviation * mean_reverting(rng, count, 0.95).clip(-2.5, 2.5)
    usual = assets * gp_at / 4
    gross = _thousands(usual + assets * SURPRISE_ON_ASSETS * quarters.surprise) + false_sales
    overhead = 0.92 * usual - 0.015 * assets
    return balances, _income(gross, part(0.14), overhead, interest=_thousands(0.012 * debt))


def _income(gross: Array, cost: Array, overhead: Array, interest: Array) -> Accounts:
    research, selling = _thousands(0.25 * overhead), _thousands(0.75 * overhead)
    operating = gross - research - selling
    tax = _thousands(TAX_RATE * (operating - interest))
    return {
        "Revenues": gross + cost,
        "CostOfRevenue": cost,
        "GrossProfit": gross,
        "ResearchAndDevelopmentExpense": research,
        "SellingGeneralAndAdministrativeExpense": selling,
        "OperatingExpenses": research + selling,
        "OperatingIncomeLoss": operating,
        "InterestExpense": interest,
        PRETAX: operating - interest,
        "IncomeTaxExpenseBenefit": tax,
        "NetIncomeLoss": operating - interest - tax,
    }


def close_books(balances: Accounts, income: Accounts, dividends: Array) -> tuple[Accounts, Accounts]:
    """The whole balance sheet and the cash flows. Issuing or buying back stock makes up the difference."""
    profit, dividends = income["NetIncomeLoss"], _thousands(dividends)
    equity = balances["Assets"] - balances["Liabilities"]
    retained = np.cumsum(profit - dividends)
    sheet = balances | {
        PAID_IN: equity - retained,
        "RetainedEarningsAccumulatedDeficit": retained,
        "StockholdersEquity": equity,
        "LiabilitiesAndStockholdersEquity": balances["Liabilities"] + equity,
    }

    def rise(*tags: str) -> Array:
        level = np.sum([sheet[tag] for tag in tags], axis=0)
        return np.asarray(np.diff(level, prepend=level[0]))

    depreciation = _thousands(0.04 * sheet["PropertyPlantAndEquipmentNet"])
    stock_pay = _thousands(0.03 * income["OperatingExpenses"])
    working = rise("AccountsReceivableNetCurrent", "InventoryNet")
    working -= rise("AccountsPayableCurrent", "AccruedLiabilitiesCurrent")
    capex = rise("PropertyPlantAndEquipmentNet") + depreciation
    issued = rise(PAID_IN) - stock_pay
    borrowed = rise("LongTermDebtCurrent", "LongTermDebtNoncurrent")
    return sheet, {
        DEPRECIATION: depreciation,
        "ShareBasedCompensation": stock_pay,
        "IncreaseDecreaseInOperatingCapital": working,
        OPERATING: profit + depreciation + stock_pay - working,
        CAPEX: capex,
        INVESTING: -capex,
        "ProceedsFromIssuanceOfCommonStock": issued.clip(0),
        "PaymentsForRepurchaseOfCommonStock": (-issued).clip(0),
        "PaymentsOfDividends": dividends,
        "ProceedsFromRepaymentsOfDebt": borrowed,
        FINANCING: issued + borrowed - dividends,
        CASH_CHANGE: rise(CASH),
    }


def gross_profitability(balances: Accounts, income: Accounts) -> Array:
    """Twelve months' gross profit over assets."""
    return np.asarray(np.convolve(income["GrossProfit"], np.ones(4))[:-3] / balances["Assets"])


def _thousands(amounts: Array) -> Array:
    return amounts.round(-3)
