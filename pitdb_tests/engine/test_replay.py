from datetime import UTC, date, datetime, timedelta

import polars as pl
import pytest

from pitdb.contract.step import Use, builds
from pitdb.contract.table import Table
from pitdb.engine.catalog import built_in
from pitdb.engine.checks import REPLAY_CHECK, checks_of
from pitdb.engine.cutoffs import choose_cutoffs, share_out
from pitdb.engine.differences import WHOLE_ROW, differences
from pitdb.engine.proving import provable_steps, prove
from pitdb.engine.views import Views
from pitdb.engine.workspace import Workspace
from pitdb.errors import PitdbError
from pitdb.identity.contracts import ISSUER_HISTORY
from pitdb.tables.daily_returns import DAILY_RETURNS, daily_returns
from pitdb_tests import tiny
from pitdb_tests.panel import world
from pitdb_tests.support import frame

INSTANTS = [datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days) for days in range(100)]
TIMELESS = ("action_coverage", "receipts", "share_changes", "trading_calendar")
ROWS = pl.DataFrame({"available_at": INSTANTS})


@pytest.mark.parametrize(
    "name",
    [
        "fundamentals",
        "daily_returns",
        "insider_trades",
        "earnings",
        "stock_months",
        "factor_panel",
        "options_snapshots",
    ],
)
def test_derived_tables_have_the_proof_among_their_checks(name):
    table = built_in().tables[name]
    assert REPLAY_CHECK in checks_of(built_in().step_of(table), table)


def test_extracts_read_only_what_the_proof_can_erase():
    """A table with no `available_at` would carry the future through unseen."""
    steps = [step for step in built_in().steps if step.build.__module__.startswith("pitdb.research")]
    read = {use.input for step in steps for use in step.uses}
    assert all(isinstance(each, Table) and each.schema_name != "archive" for each in read)
    assert {each.name for each in read if "available_at" not in each.schema} <= {*TIMELESS}
    unproved = {table.name for step in steps for table in step.tables if REPLAY_CHECK not in checks_of(step, table)}
    assert unproved == {"unsplit_closes"}  # It has only premises, so the two markets test it.


def test_the_sample_spreads_over_the_years_and_always_has_the_newest():
    assert share_out([2024], 2) == {2024: 2}
    assert share_out([2023, 2024], 2) == {2023: 1, 2024: 1}
    assert share_out(range(1995, 2025), 2) == dict.fromkeys(range(1999, 2025, 5), 1)


def test_more_cutoffs_keep_the_first_ones_and_leave_something_to_erase():
    few, many = (set(choose_cutoffs([ROWS], 2020, count)) for count in (2, 30))
    assert few < many
    assert few <= set(INSTANTS)
    assert many - set(INSTANTS)
    assert choose_cutoffs([ROWS.tail(2)], 2020, 2) == [INSTANTS[-2]]
    assert choose_cutoffs([ROWS.clear()], 2020, 2) == []


def test_differences_name_cells_and_rows_but_not_the_last_bits():
    def returns(*days):
        return frame(DAILY_RETURNS, *({"date": date(2020, 1, day), "ret": ret} for day, ret in days), security_id=1)

    stored = returns((1, 0.3), (2, 0.1), (3, 0.1), (4, 0.1))
    replayed = returns((1, 0.1 + 0.2), (2, None), (3, 0.1000001), (5, 0.1))
    assert differences(DAILY_RETURNS, stored, replayed).select("column", "stored", "replayed").rows() == [
        ("ret", "0.1", "null"),
        ("ret", "0.1", "0.1000001"),
        (WHOLE_ROW, "present", "absent"),
        (WHOLE_ROW, "absent", "present"),
    ]


def test_a_window_of_years_cannot_hide_an_end_that_was_not_yet_known(home):
    span = {"security_id": 1, "start_date": date(2010, 1, 4), "end_date": date(2019, 12, 20)}
    times = {"available_at": world.noon(date(2010, 1, 4)), "end_known_at": INSTANTS[50]}
    world.store(home, {"issuer_history": frame(ISSUER_HISTORY, span | times)})
    step = builds(uses=[Use(ISSUER_HISTORY, during=("start_date", "end_date"), columns=("end_date",))])(print)

    def seen(cutoff):
        return Views(Workspace(home), step, 2020).of(step.uses[0], cutoff).collect().rows()

    assert (seen(None), seen(INSTANTS[50]), seen(INSTANTS[49])) == ([], [], [(None,)])


def test_proving_on_request_finds_a_stored_row_that_the_inputs_do_not_give(home):
    with pytest.raises(PitdbError, match="nothing to prove"):
        provable_steps(Workspace(home), [])
    tiny.adopt(home, "ABC.csv", tiny.daily_csv(), symbol="ABC")
    with pytest.raises(PitdbError, match="not up to date"):
        provable_steps(Workspace(home), [])
    with pytest.raises(PitdbError, match="Did you mean 'daily_returns'"):
        provable_steps(Workspace(home), ["daily_return"])
    tiny.build(home)
    assert provable_steps(Workspace(home), ["daily_returns"])[-1] is daily_returns
    proof = prove(Workspace(home), daily_returns, 3)
    assert (proof.replays, proof.verdict(DAILY_RETURNS)) == (6, "same")

    part = Workspace(home).dev.parts(DAILY_RETURNS)[-1]
    path = home.storage.locate(part.key)
    pl.read_parquet(path).with_columns(pl.col("ret").shift(-1)).write_parquet(f"{path}.new")
    home.storage.put(part.key, home.storage.read(f"{part.key}.new"))
    (violation,) = prove(Workspace(home), daily_returns, [datetime(2021, 1, 5, tzinfo=UTC)]).violations
    assert str(violation).startswith(
        "daily_returns fails replay_proof in 2021: ret of security_id=1 date=2021-01-04 (ABC)"
    )
