"""Small stories, from facts to statements."""

from datetime import UTC, date, datetime

import polars as pl
import pytest

from pitdb.contract.visibility import as_stored_at
from pitdb.tables.balance_checks import BALANCE_CHECKS
from pitdb.tables.fundamentals import FUNDAMENTALS, ORIGINAL_FILINGS, RESTATEMENTS, fundamentals
from pitdb.tables.statements.items import ITEMS, TERMS
from pitdb_tests.support import built
from pitdb_tests.tables.filed import END, H1, LAST_YEAR, NINE, Q1, Q4, YEAR, filing, sales, statements, values


def test_the_tag_map_is_broad_and_its_formulas_name_real_items():
    assert len(ITEMS) >= 60
    assert TERMS.filter(pl.col("taxonomy").is_not_null(), pl.col("name").str.contains("^[a-z]")).is_empty()


def test_q4_is_the_year_less_nine_months_and_waits_until_both_are_restated():
    story = [
        filing("10-Q", "2020-11-01", sales({NINE: 300})),
        filing("10-K", "2021-02-01", sales({YEAR: 400})),
        filing("10-K/A", "2021-05-01", sales({YEAR: 520})),
    ]
    assert values(statements(*story)) == [100]
    story.append(filing("10-Q", "2021-11-01", {"2021-01-01/2021-09-30": {"Revenues": 1}} | sales({NINE: 390})))
    rows = statements(*story)
    assert values(rows) == [100, 130]
    assert rows.filter(period="Q").select("is_derived", "fiscal_year", "fiscal_quarter").unique().rows() == [
        (True, 2020, 4)
    ]
    assert values(statements(*story, table=ORIGINAL_FILINGS), period="FY") == [400]
    restated = statements(*story, table=RESTATEMENTS).filter(period="FY")
    assert restated.select("old_value", "new_value").rows() == [(400, 520)]

    instant = datetime(2021, 6, 1, tzinfo=UTC)
    assert as_stored_at(rows.lazy(), FUNDAMENTALS.hindsight, instant).collect().equals(statements(*story[:3]))


def test_a_year_on_a_new_basis_is_not_set_against_nine_months_on_the_old():
    earlier = [filing("10-K", "2020-02-01", sales({LAST_YEAR: 380})), filing("10-Q", "2020-11-01", sales({NINE: 300}))]
    assert values(statements(*earlier, filing("10-K", "2021-02-01", sales({YEAR: 320, LAST_YEAR: 380})))) == [20]
    assert values(statements(*earlier, filing("10-K", "2021-02-01", sales({YEAR: 320, LAST_YEAR: 290})))) == []


def test_a_reported_quarter_beats_a_derived_one_and_eps_is_derived_too():
    rows = statements(
        filing("10-Q", "2020-11-01", {NINE: {"Revenues": 300, "EarningsPerShareBasic": 3}}),
        filing("10-K", "2021-02-01", {YEAR: {"Revenues": 400, "EarningsPerShareBasic": 4}, Q4: {"Revenues": 101}}),
    )
    assert values(rows) == [101]
    assert values(rows, "eps_basic") == [1]


def test_a_trailing_year_with_a_sixteen_week_quarter_and_fifty_three_weeks():
    rows = statements(
        filing("10-K", "2020-03-20", {"2019-01-27/2020-02-01": {"Revenues": 530}}),
        filing(
            "10-Q",
            "2020-06-20",
            {"2020-02-02/2020-05-23": {"Revenues": 170}, "2019-01-27/2019-05-18": {"Revenues": 160}},
        ),
    )
    assert values(rows, end="2020-05-23") == [170]
    assert values(rows, period="TTM", end="2020-05-23") == [540]
    assert rows.filter(period="Q").select("fiscal_year", "fiscal_quarter").rows() == [(2021, 1)]


def test_a_trailing_year_spans_a_change_of_year_end():
    rows = statements(
        filing("10-Q", "2019-11-01", {"2019-01-01/2019-09-30": {"Revenues": 30}}),
        filing("10-K", "2020-02-01", sales({LAST_YEAR: 40})),
        filing("10-KT", "2020-08-20", sales({H1: 25})),
        filing("10-Q", "2020-11-01", {"2020-07-01/2020-09-30": {"Revenues": 14}}),
    )
    assert values(rows, period="TTM", end="2020-09-30") == [10 + 25 + 14]
    assert rows.filter(period="FY").is_empty()
    assert rows.filter(period="Q").select("fiscal_year", "fiscal_quarter").rows() == [(2021, 1)]


def test_twelve_months_in_a_quarterly_report_are_no_fiscal_year():
    rows = statements(filing("10-Q", "2020-05-01", sales({Q1: 10}) | {"2019-04-01/2020-03-31": {"Revenues": 38}}))
    assert rows.select("period", "value", "fiscal_quarter").rows() == [("Q", 10, 1), ("TTM", 38, 1)]


@pytest.mark.parametrize(
    ("tags", "revenue"),
    [
        ({"Revenues": 100, "SalesRevenueNet": 96}, 100),
        ({"Revenues": 3, "SalesRevenueNet": 100}, 100),
        ({"Revenues": 87, "SalesRevenueNet": 100, "GrossProfit": 40, "CostOfRevenue": 60}, 100),
        (
            {
                "RevenueFromContractWithCustomerExcludingAssessedTax": 20,
                "InterestIncomeExpenseNet": 70,
                "NoninterestIncome": 30,
            },
            100,
        ),
        ({"RevenueFromContractWithCustomerExcludingAssessedTax": 5, "OperatingLeaseLeaseIncome": 95}, 100),
        ({"ifrs-full:Revenue": 100}, 100),
    ],
)
def test_the_total_is_chosen_and_never_a_fragment(tags, revenue):
    assert values(statements(filing("10-K", "2021-02-01", {YEAR: tags})), period="FY") == [revenue]


def test_a_tag_that_means_less_in_the_year_is_not_used_for_a_quarter():
    periods = {YEAR: {"Revenues": 100, "SalesRevenueNet": 90}, Q4: {"SalesRevenueNet": 22}}
    assert values(statements(filing("10-K", "2021-02-01", periods))) == []


@pytest.mark.parametrize(("each", "kept"), [(25, [25]), (9, [])])
def test_quarters_must_add_up_to_their_filings_year(each, kept):
    quarters = (Q1, "2020-04-01/2020-06-30", "2020-07-01/2020-09-30", Q4)
    periods = sales({YEAR: 100}) | {quarter: {"Revenues": each} for quarter in quarters}
    assert values(statements(filing("10-K", "2021-02-01", periods))) == kept


@pytest.mark.parametrize(
    ("form", "assets", "expected"),
    [("DEF 14A", None, [10]), ("424B2", 900, [10]), ("8-K", 300, [10]), ("8-K", 900, [10, 7]), ("10-Q", 0.9, [10])],
)
def test_only_the_companys_own_reports_override(form, assets, expected):
    first = filing("10-K", "2021-02-01", {YEAR: {"NetIncomeLoss": 10}, END: {"Assets": 900}})
    later = filing(form, "2021-04-01", {YEAR: {"NetIncomeLoss": 7}, END: {"Assets": assets} if assets else {}})
    assert values(statements(first, later), "net_income", "TTM") == expected


def test_an_edit_of_an_old_filing_does_not_undo_a_restatement():
    edited_at = datetime(2022, 6, 1, tzinfo=UTC)
    original = filing("10-K", "2021-02-01", sales({YEAR: 400}), superseded_at=edited_at)
    edit = filing("10-K", "2021-02-01", sales({YEAR: 401}), available_at=edited_at)
    assert values(statements(original, edit), period="FY") == [400, 401]
    assert values(statements(original, edit, filing("10-K/A", "2021-05-01", sales({YEAR: 520}))), period="FY") == [
        400,
        520,
    ]


def test_currencies_never_mix():
    own = filing(
        "20-F", "2021-04-01", {YEAR: {"ifrs-full:Revenue": 3000}, LAST_YEAR: {"ifrs-full:Revenue": 2700}}, "TWD"
    )
    translated = filing("20-F", "2021-04-01", {YEAR: {"ifrs-full:Revenue": 100}})
    assert statements(own, translated).select("value", "unit").unique().rows() == [(3000, "TWD")]
    assert (
        values(
            statements(
                filing("10-Q", "2020-11-01", sales({NINE: 9}), "CAD"), filing("10-K", "2021-02-01", sales({YEAR: 10}))
            )
        )
        == []
    )


@pytest.mark.parametrize(
    ("income", "eps", "shares", "revision"),
    [
        (1200, 3.0, 400, "split"),
        (1200, 3.0, None, "split"),
        (1200, 11.43, 105, "split"),
        (600, 6.0, 100, "restatement"),
    ],
)
def test_a_split_is_told_from_a_restatement(income, eps, shares, revision):
    def report(filed, income, eps, shares):
        count = {"WeightedAverageNumberOfSharesOutstandingBasic": shares} if shares else {}
        return filing("10-K", filed, {YEAR: {"NetIncomeLoss": income, "EarningsPerShareBasic": eps} | count})

    story = report("2021-02-01", 1200, 12.0, 100), report("2022-02-01", income, eps, shares)
    rows = statements(*story).filter(item="eps_basic", period="FY")
    assert rows.select("revision", "split_basis_date").rows() == [
        ("original", date(2021, 2, 1)),
        (revision, date(2022, 2, 1)),
    ]
    assert statements(*story, table=RESTATEMENTS).is_empty() == (revision == "split")


@pytest.mark.parametrize(
    ("cover", "expected"),
    [
        (101e6, (101e6, date(2020, 4, 20), False, date(2020, 4, 20))),
        (None, (100e6, date(2020, 3, 31), True, date(2020, 5, 1))),
        (101e9, (100e6, date(2020, 3, 31), True, date(2020, 5, 1))),
    ],
)
def test_shares_come_from_the_cover_or_a_flagged_fallback(cover, expected):
    income = {"WeightedAverageNumberOfSharesOutstandingBasic": 100e6, "NetIncomeLoss": 2e8, "EarningsPerShareBasic": 2}
    page = {"dei:EntityCommonStockSharesOutstanding": cover} if cover else {}
    rows = statements(filing("10-Q", "2020-05-01", {Q1: income, "2020-04-20": page})).filter(item="shares_outstanding")
    assert rows.select("value", "period_end", "is_fallback", "split_basis_date").rows() == [expected]


@pytest.mark.parametrize(
    ("sheet", "status", "difference"),
    [
        (
            {"Liabilities": 60, "MinorityInterest": 4, "TemporaryEquityCarryingAmountAttributableToParent": 6},
            "reconciles",
            0,
        ),
        ({"LiabilitiesCurrent": 20, "LiabilitiesNoncurrent": 50}, "reconciles", 0),
        ({"LiabilitiesCurrent": 20, "LiabilitiesNoncurrent": 5}, "insufficient", None),
        ({"Liabilities": 69}, "flagged", 1e6),
        ({"Liabilities": 70, "LiabilitiesAndStockholdersEquity": 103}, "flagged", -3e6),
        ({"LiabilitiesAndStockholdersEquity": 100}, "insufficient", None),
    ],
)
def test_the_identity_counts_every_kind_of_equity_and_no_derived_liabilities(sheet, status, difference):
    millions = {tag: value * 1e6 for tag, value in (sheet | {"Assets": 100, "StockholdersEquity": 30}).items()}
    report = filing("10-K", "2021-02-01", {END: millions})
    assert statements(report, table=BALANCE_CHECKS).select("status", "difference").rows() == [(status, difference)]
    liabilities = statements(report).filter(item="liabilities").select("value", "is_derived").rows()
    assert liabilities == [(millions.get("Liabilities", 70e6), "Liabilities" not in sheet)]


def test_nothing_in_gives_nothing_out():
    assert built(fundamentals, {}, table=BALANCE_CHECKS).is_empty()
    assert built(fundamentals, {}).is_empty()
