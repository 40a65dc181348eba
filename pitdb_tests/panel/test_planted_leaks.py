"""One leak at a time goes into the real steps, and the build must refuse it with its default settings."""

from dataclasses import replace

import polars as pl
import pytest
from polars import col

from pitdb.clock.availability import at_close, at_end_of
from pitdb.clock.calendar import trading_days_before
from pitdb.contract.step import Inputs
from pitdb.engine.catalog import built_in
from pitdb.engine.checks import REPLAY_CHECK
from pitdb.engine.workspace import Workspace
from pitdb.research.panel import ownership
from pitdb.research.panel.factor_panel import factor_panel
from pitdb.research.panel.inputs import ANNOUNCEMENT_RETURNS
from pitdb.research.panel.monthly_returns import monthly_returns
from pitdb.research.panel.stock_months import stock_months
from pitdb.tables.corporate_actions import CORPORATE_ACTIONS
from pitdb.tables.daily_returns import daily_returns
from pitdb_tests.panel import world

YEAR = 2019


def misreading(step, name, mistake):
    """The step, with a mistake in how it reads one input."""

    def build(inputs):
        table = built_in().tables[name]
        return step.build(Inputs({**inputs.frames, table: mistake(inputs[table], inputs)}, inputs.year))

    return variant(step, build)


def miswriting(step, mistake):
    return variant(step, lambda inputs: mistake(step.build(inputs)))


def variant(step, build):
    build.__name__ = step.name
    return replace(step, build=build, configure=None, version="planted")


def caught(home, step):
    """What the build objects to. It must also leave the files that were there."""
    before = Workspace(home).dev.built(step)
    (outcome,) = world.build(home, [step], among={YEAR})
    assert Workspace(home).dev.built(step) == before
    return {each.check: each for each in outcome.violations}


def dated(day):
    return lambda rows, _: rows.with_columns(at_end_of(day))


def latest_values(rows, _):
    figure = ("cik", "item", "period", "period_end")
    return rows.with_columns(col.value.sort_by("available_at").last().over(figure))


def adjusted_for_every_split(bars, inputs):
    splits = inputs[CORPORATE_ACTIONS].filter(kind="split").select("security_id", "ex_date", "value")
    later = pl.when(col.ex_date > col.date).then("value").otherwise(1.0)
    return bars.join(splits, on="security_id", how="left").with_columns(col.close / later)


def survivors(bars, _):
    return bars.filter(col.date.max().over("security_id") == col.date.max())


def todays_industry(rows, _):
    return rows.with_columns(col.sic.sort_by("available_at").last().over("cik"))


@pytest.mark.parametrize(
    ("name", "mistake", "column"),
    [
        pytest.param(
            "fundamentals", dated(col.period_end + pl.duration(days=10)), "assets", id="assumed reporting lag"
        ),
        pytest.param("fundamentals", latest_values, "assets", id="restated value"),
        pytest.param("prices", adjusted_for_every_split, "close", id="future split in a price level"),
        pytest.param("prices", survivors, "(the row)", id="survivors-only universe"),
        pytest.param("insider_trades", dated(col.transaction_date - pl.duration(days=4)), "insiders_at", id="insiders"),
        pytest.param("industry_history", todays_industry, "sic", id="today's industry"),
    ],
)
def test_the_replay_catches_an_input_read_with_hindsight(built_home, name, mistake, column):
    found = caught(built_home, misreading(stock_months, name, mistake))
    assert column in found[REPLAY_CHECK].sample["column"]


@pytest.mark.parametrize(
    ("name", "day", "rule"),
    [
        pytest.param("fundamentals", "period_end", "statements_wait_for_their_filings", id="period-end join"),
        pytest.param("short_interest", "settlement_date", "short_interest_waits_for_publication", id="settlement date"),
        pytest.param(
            "institutional_holdings", "period_end", "holdings_wait_for_their_filings", id="13F by quarter end"
        ),
    ],
)
@pytest.mark.parametrize("fault_is_in", ["the step", "the stored input"])
def test_a_rule_catches_a_fact_dated_by_what_it_measures(built_home, tables, name, day, rule, fault_is_in):
    """Erasing cannot reveal the second case: the input itself claims to be public."""
    step = misreading(stock_months, name, dated(col(day)))
    if fault_is_in == "the stored input":
        world.store(built_home, {name: tables[name].with_columns(at_end_of(col(day)))})
        step = stock_months
    assert rule in caught(built_home, step)


def test_13fs_read_at_the_quarter_s_end_are_later_than_the_cutoff(built_home, monkeypatch):
    monkeypatch.setattr(ownership, "_MONTHS_UNTIL_13FS_ARE_IN", 0)
    monkeypatch.setattr(ownership, "stands", lambda: pl.lit(True))
    assert "no_feature_later_than_its_cutoff" in caught(built_home, miswriting(stock_months, lambda rows: rows))


def test_an_announcement_window_that_crosses_the_month_end_is_caught(built_home):
    """Dated by the reaction day, once with the window's true end beside it and once with that moved too."""
    reaction = trading_days_before(col.announcement_date)

    def dated_by_day_zero(**also):
        def mistake(results):
            early = results[ANNOUNCEMENT_RETURNS].with_columns(*at_close(reaction), **also)
            return {**results, ANNOUNCEMENT_RETURNS: early}

        return miswriting(monthly_returns, mistake)

    assert "never_available_before_what_it_measures" in caught(built_home, dated_by_day_zero())
    found = caught(built_home, dated_by_day_zero(announcement_date=reaction))
    assert "announcement_return" in found[REPLAY_CHECK].sample["column"]


@pytest.mark.parametrize(
    "expression",
    [
        pytest.param(col.be_me.rank(), id="full-sample rank"),
        pytest.param(col.be_me - col.be_me.mean(), id="full-sample mean"),
        pytest.param(col.ret_1_0.clip(upper_bound=col.ret_1_0.quantile(0.7)), id="full-sample winsorizing"),
        pytest.param(col.ret_1_0.shift(-1).over("security_id"), id="next month's return"),
        pytest.param(col.ret_1_0.rolling_mean(3, center=True).over("security_id"), id="centred window"),
    ],
)
def test_the_replay_catches_a_factor_that_looks_ahead(built_home, expression):
    step = miswriting(factor_panel, lambda rows: rows.sort("security_id", "month_end").with_columns(gp_at=expression))
    assert set(caught(built_home, step)[REPLAY_CHECK].sample["column"]) == {"gp_at"}


def test_a_label_among_the_features_is_caught(built_home):
    step = miswriting(factor_panel, lambda rows: rows.with_columns(ret_1_0="fwd_ret_1m"))
    assert set(caught(built_home, step)[REPLAY_CHECK].sample["column"]) == {"ret_1_0"}


def test_a_label_that_claims_to_be_known_at_the_cutoff_is_caught(built_home):
    step = miswriting(factor_panel, lambda rows: rows.with_columns(fwd_ret_known_at="cutoff_at"))
    assert "label_is_not_known_before_its_month_ends" in caught(built_home, step)


def test_a_row_that_claims_a_later_instant_than_its_cutoff_is_caught(built_home):
    """The replay would erase too little for it."""
    step = miswriting(factor_panel, lambda rows: rows.with_columns(col.available_at + pl.duration(days=40)))
    assert "public_at_the_month_end_close" in caught(built_home, step)


def test_the_proof_covers_tables_other_than_the_panel(built_home):
    def tomorrows_close(bars, _):
        return bars.sort("security_id", "date").with_columns(col.close.shift(-1).over("security_id"))

    found = caught(built_home, misreading(daily_returns, "prices", tomorrows_close))
    assert "ret" in found[REPLAY_CHECK].sample["column"]


@pytest.mark.parametrize("step", world.STEPS, ids=lambda step: step.name)
def test_the_same_harness_passes_a_step_with_no_leak(built_home, step):
    (outcome,) = world.build(built_home, [miswriting(step, lambda rows: rows)], among={YEAR})
    assert (outcome.years, outcome.violations) == ([YEAR], [])
