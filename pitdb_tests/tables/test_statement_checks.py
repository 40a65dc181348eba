"""Statements that check themselves, to choose among tags and to hold back what cannot be right."""

import pytest

from pitdb.tables.statement_flags import STATEMENT_FLAGS
from pitdb_tests.tables.filed import END, H1, NINE, Q4, YEAR, filing, sales, statements, values

TOTAL, AMORTIZATION = "DepreciationDepletionAndAmortization", "AmortizationOfIntangibleAssets"
PRETAX = "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest"
SHARES, COVER = "WeightedAverageNumberOfSharesOutstandingBasic", "dei:EntityCommonStockSharesOutstanding"
FUNCTIONS = dict.fromkeys(
    ("GeneralAndAdministrativeExpense", "SellingAndMarketingExpense", "ResearchAndDevelopmentExpense"), 20
)
STATEMENT = dict.fromkeys(
    ("Revenues", "CostOfRevenue", "OperatingIncomeLoss", "NetIncomeLoss", "IncomeTaxExpenseBenefit", "InterestExpense"),
    100,
)


def annual(periods):
    return filing("10-K", "2021-02-01", periods)


def flags(*filings):
    return statements(*filings, table=STATEMENT_FLAGS).select("item", "reason").rows()


@pytest.mark.parametrize(
    ("tags", "item", "expected"),
    [
        ({TOTAL: 90, "Depreciation": 60, AMORTIZATION: 30}, "depreciation_amortization", [90]),
        ({TOTAL: 60, "Depreciation": 60, AMORTIZATION: 30}, "depreciation_amortization", [90]),
        ({"Depreciation": 60, "AdjustmentForAmortization": 30}, "depreciation_amortization", [90]),
        ({TOTAL: 10, "CostOfGoodsAndServicesSoldDepreciationAndAmortization": 80}, "depreciation_amortization", [90]),
        ({TOTAL: 90, "CostOfGoodsAndServicesSoldDepreciationAndAmortization": 80}, "depreciation_amortization", [90]),
        ({"PaymentsToAcquirePropertyPlantAndEquipment": 7, "PaymentsToDevelopSoftware": 2}, "capex", [9]),
        ({"Revenues": 100, "CostsAndExpenses": 80, PRETAX: 19}, "operating_income", [20]),
        ({"Revenues": 100, "GrossProfit": 60, "OperatingExpenses": 10, PRETAX: 19}, "operating_income", []),
        ({"Revenues": 100, "CostsAndExpenses": 81, "InterestExpense": 6, PRETAX: 19}, "operating_income", []),
        ({"Revenues": 100, "CostsAndExpenses": 72, AMORTIZATION: 2} | FUNCTIONS, "cost_of_revenue", [10]),
        ({"Revenues": 100, "CostsAndExpenses": 63} | FUNCTIONS, "cost_of_revenue", []),
    ],
)
def test_a_flow_is_whole_and_a_stand_in_is_the_item(tags, item, expected):
    assert values(statements(annual({YEAR: tags})), item, "FY") == expected


def test_what_a_10k_shows_of_a_total_holds_for_the_next_10q():
    quarter = filing("10-Q", "2021-05-01", {"2021-01-01/2021-03-31": {TOTAL: 15, AMORTIZATION: 8}})
    shown = annual({YEAR: {TOTAL: 60, "Depreciation": 60, AMORTIZATION: 30}})
    for story, expected in (([quarter], 15), ([shown, quarter], 23)):
        assert values(statements(*story, year=2021), "depreciation_amortization", end="2021-03-31") == [expected]


@pytest.mark.parametrize(
    ("tags", "short", "long"),
    [
        ({"ShortTermBorrowings": 20, "LongTermDebtCurrent": 20}, [20], []),
        ({"ShortTermBorrowings": 20, "LongTermDebtCurrent": 5}, [25], []),
        ({"OtherLongTermDebtNoncurrent": 1, "LongTermNotesAndLoans": 50}, [], [50]),
        ({"LongTermDebt": 80, "ConvertibleDebtNoncurrent": 55}, [], [55]),
        ({"LongTermDebtNoncurrent": 5, "ConvertibleNotesPayable": 50}, [], [55]),
        ({"LongTermDebtNoncurrent": 55, "ConvertibleNotesPayable": 50}, [], [55]),
        ({"LongTermDebtCurrent": 0}, [0], []),
        ({"UnsecuredDebt": 15, "SeniorNotes": 40}, [], [55]),
        ({"UnsecuredDebt": 55, "SeniorNotes": 40}, [], [55]),
    ],
)
def test_debt_counts_once_and_fits_within_the_liabilities(tags, short, long):
    rows = statements(annual({END: {"Assets": 200, "Liabilities": 100, "LiabilitiesCurrent": 35} | tags}))
    assert [values(rows, f"{term}_term_debt", "instant") for term in ("short", "long")] == [short, long]


@pytest.mark.parametrize(("scheduled", "expected"), [(400, []), (10, [50])])
def test_depreciation_alone_is_flagged_beside_much_amortization(scheduled, expected):
    schedule = {"Assets": 9000, "FiniteLivedIntangibleAssetsAmortizationExpenseYearTwo": scheduled}
    report = annual({YEAR: {"Depreciation": 50}, END: schedule})
    assert values(statements(report), "depreciation_amortization", "FY") == expected
    assert len(flags(report)) == 1 - len(expected)


def test_a_quarter_does_not_take_a_tag_that_the_year_to_date_shows_to_be_a_part():
    def parts(each):
        return {"DepreciationAndAmortization": each, "CostOfGoodsAndServicesSoldDepreciationAndAmortization": each - 1}

    halves = dict.fromkeys((H1, "2019-01-01/2019-06-30"), parts(16) | {TOTAL: 31})
    first = filing("10-Q", "2020-05-01", {"2020-01-01/2020-03-31": parts(8) | {TOTAL: 15}})
    second = filing("10-Q", "2020-08-01", halves | {"2020-04-01/2020-06-30": parts(8)})
    assert values(statements(first, second), "depreciation_amortization", end="2020-06-30") == [16]


def test_a_notes_aside_on_the_fourth_quarter_counts_only_where_none_can_be_derived():
    nine_months = filing("10-Q", "2020-11-01", {NINE: STATEMENT | {TOTAL: 108}})
    report = annual({YEAR: STATEMENT | {TOTAL: 160}, Q4: {TOTAL: 15}})
    assert values(statements(nine_months, report), "depreciation_amortization") == [52]
    assert values(statements(report), "depreciation_amortization") == [15]


def test_a_debt_above_the_liabilities_is_flagged_and_left_out():
    report = annual({END: {"Assets": 200, "Liabilities": 100, "LongTermDebtNoncurrent": 150}})
    assert flags(report) == [("long_term_debt", "the debt exceeds the liabilities")]
    assert values(statements(report), "long_term_debt", "instant") == []


def test_eps_that_is_off_by_a_power_of_ten_is_flagged_and_left_out():
    report = annual({YEAR: {"NetIncomeLoss": -3e7, SHARES: 1e8, "EarningsPerShareDiluted": -300}})
    assert flags(report) == [("eps_diluted", "EPS times the shares is far from the income")]
    assert values(statements(report), "eps_diluted", "FY") == []


def test_a_lone_count_is_checked_against_those_before():
    counts = {"04": 5e7, "07": 5.1e7, "10": 5.2e10}
    story = [
        filing("10-Q", f"2020-{month}-30", {f"2020-{month}-25": {COVER: count}}) for month, count in counts.items()
    ]
    assert flags(*story) == [("shares_outstanding", "the count is off by a power of a thousand")]


def test_a_year_does_not_stand_as_its_fourth_quarter():
    story = filing("10-Q", "2020-11-01", sales({NINE: 300})), annual(sales({YEAR: 400, Q4: 400}))
    assert values(statements(*story)) == [100]
    assert flags(*story) == [("revenue", "the year's figure is tagged as its fourth quarter")]


def test_a_figure_in_passing_does_not_override_a_statement():
    later = filing(
        "10-Q",
        "2021-05-01",
        {"2021-01-01/2021-03-31": STATEMENT | {"ResearchAndDevelopmentExpense": 1}} | sales({YEAR: 3}),
    )
    assert values(statements(annual({YEAR: STATEMENT}), later), period="FY") == [100]
