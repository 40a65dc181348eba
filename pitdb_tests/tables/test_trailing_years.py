"""A trailing year with every report, and amounts per share on one split basis."""

from datetime import date

import polars as pl
import pytest

from pitdb.tables.statements.restated_splits import RESTATED_SPLITS
from pitdb_tests.tables.filed import LAST_YEAR, NINE, Q1, YEAR, filing, statements, values

LAST_Q1, LAST_NINE = "2019-01-01/2019-03-31", "2019-01-01/2019-09-30"


def trailing(first, year, again, tags=("NetIncomeLoss",) * 3):
    """The TTM after a first quarter of 5 million, whose filing gives the year before's `again`."""
    rows = statements(
        filing("10-Q", "2019-05-01", {LAST_Q1: {tags[0]: first}}),
        filing("10-K", "2020-02-01", {LAST_YEAR: dict.fromkeys(tags[1].split(), year)}),
        filing("10-Q", "2020-05-01", {Q1: {tags[2]: 5e6}, LAST_Q1: {tags[2]: again}}),
    )
    return rows.filter(item="net_income", period="TTM").select("value", "has_mixed_bases").rows()


def test_a_trailing_year_across_a_restatement_is_given_and_marked():
    assert trailing(3e6, 20e6, 3e6) == [(22e6, False)]
    assert trailing(3e6, 20e6, 2e6) == [(23e6, True)]


def test_rounding_is_no_new_basis():
    assert trailing(-1.043e6, 20e6, -1e6) == [(26e6, False)]


def test_a_change_of_tag_is_no_new_basis_if_a_filing_shows_the_two_to_be_equal():
    assert trailing(3e6, 20e6, 3e6, ("ProfitLoss", "NetIncomeLoss ProfitLoss", "ProfitLoss")) == [(22e6, False)]
    assert trailing(3e6, 20e6, 3e6, ("ProfitLoss", "NetIncomeLoss", "ProfitLoss")) == [(22e6, True)]


def per_share(income, shares):
    return {
        "NetIncomeLoss": income,
        "EarningsPerShareBasic": income / shares,
        "WeightedAverageNumberOfSharesOutstandingBasic": shares,
    }


STORY = (
    filing("10-Q", "2019-11-01", {LAST_NINE: per_share(600, 100)}),
    filing("10-K", "2020-02-01", {LAST_YEAR: per_share(1000, 100)}),
    filing("10-Q", "2020-11-01", {NINE: per_share(800, 100), LAST_NINE: per_share(600, 100)}),
    filing("10-K", "2021-02-01", {YEAR: per_share(1200, 400), LAST_YEAR: per_share(1000, 400)}),
    filing("10-Q", "2021-11-01", {"2021-01-01/2021-09-30": per_share(1000, 400), NINE: per_share(800, 400)}),
)


def test_eps_is_derived_on_the_split_basis_of_its_last_filing():
    rows = statements(*STORY).filter(item="eps_basic")
    assert values(rows, "eps_basic", "TTM", "2020-09-30")[0] == 12
    fourth = rows.filter(period="Q").select("value", "is_derived", "split_basis_date")
    assert fourth.row(0) == (1, True, date(2021, 2, 1))
    assert values(statements(*STORY, year=2021), "eps_basic", "TTM", "2021-09-30") == [3.5]


def test_a_split_counts_once_although_a_year_of_filings_restates_for_it():
    assert statements(*STORY, table=RESTATED_SPLITS).select("filing_date", "ratio").rows() == [(date(2021, 2, 1), 4)]


@pytest.mark.parametrize(("shares", "derived"), [(102, 1), (160, 0)])
def test_eps_is_not_subtracted_across_a_large_issue_of_shares(shares, derived):
    story = (
        filing("10-Q", "2020-11-01", {NINE: per_share(800, 100)}),
        filing("10-K", "2021-02-01", {YEAR: per_share(1200, shares)}),
    )
    assert statements(*story).filter(pl.col("item") == "eps_basic", period="Q").height == derived
