from dataclasses import replace
from datetime import UTC, date, datetime

import dagster as dg
import polars as pl
import pytest

from pitdb.contract.columns import AVAILABILITY, Column
from pitdb.contract.step import builds
from pitdb.contract.table import Rule, Table
from pitdb.engine.catalog import built_in
from pitdb.engine.checks import COUNT_CHECK, SCHEMA_CHECK, YEAR_CHECK, check_counts, check_rows, check_years
from pitdb.engine.dev import Counts
from pitdb.engine.workspace import Workspace
from pitdb.orchestration.table_assets import step_assets
from pitdb_tests.support import frame

READINGS = Table(
    "public.readings",
    "For tests.",
    columns=(
        Column("name", pl.String, ""),
        Column("date", pl.Date, ""),
        Column("level", pl.Float64, ""),
        *AVAILABILITY,
    ),
    key=("name", "date"),
    measures="date",
    rules=(Rule("level_is_positive", "", pl.col("level") > 0),),
)
GOOD = {
    "name": "a",
    "date": date(2020, 1, 2),
    "level": 1.0,
    "available_at": datetime(2020, 1, 2, 21, tzinfo=UTC),
    "available_rule": "close",
}
TOO_EARLY = datetime(2020, 1, 2, 4, 59, tzinfo=UTC)


@pytest.mark.parametrize(
    ("fault", "check", "offending"),
    [
        ({"name": "b", "level": -1.0}, "level_is_positive", ["b"]),
        ({"name": "b", "available_at": TOO_EARLY}, "never_available_before_what_it_measures", ["b"]),
        ({"name": "b", "level": None}, SCHEMA_CHECK, ["b"]),
        ({}, SCHEMA_CHECK, ["a", "a"]),
    ],
)
def test_each_kind_of_check_fails_and_gives_the_offending_rows(fault, check, offending):
    [violation] = check_rows(READINGS, frame(READINGS, GOOD, GOOD | fault), 2020)
    assert (violation.check, violation.sample["name"].to_list()) == (check, offending)


def test_a_wrong_type_fails():
    [violation] = check_rows(READINGS, frame(READINGS, GOOD).cast({"level": pl.Int64}), 2020)
    assert violation.check == SCHEMA_CHECK


def test_a_row_that_vanished_fails_the_count():
    assert check_counts(READINGS, Counts(10, 7, 2, 1), 2020) == []
    [violation] = check_counts(READINGS, Counts(10, 7, 1, 1), 2020)
    assert (violation.check, violation.detail) == (COUNT_CHECK, "1 row vanished")


def test_a_row_dated_in_a_year_that_nothing_builds_fails():
    table, rows = replace(READINGS, dated_by="date"), frame(READINGS, GOOD)
    assert check_years(table, rows, 2021, [2020, 2021]) == []
    assert [violation.check for violation in check_years(table, rows, 2021, [2021])] == [YEAR_CHECK]


def test_a_failed_asset_check_shows_its_rows_as_text_and_nothing_is_written(home):
    @builds(READINGS)
    def readings(inputs):
        return frame(READINGS, GOOD | {"name": "![x](y) | <b>", "level": -1.0})

    result = dg.materialize([step_assets(readings)], resources={"workspace": Workspace(home)}, raise_on_error=False)
    [failed] = [each for each in result.get_asset_check_evaluations() if not each.passed]
    assert (result.success, failed.check_name, failed.blocking) == (False, "level_is_positive", True)
    assert r"| \!\[x\](y) \| \<b\> | 2020-01-02 | -1.0 |" in failed.metadata["offending rows"].value
    assert result.get_asset_materialization_events() == []
    assert home.storage.keys("tables") == []


def test_every_declaration_is_coherent():
    assert len(built_in().tables) == sum(len(step.tables) for step in built_in().steps)
    assert len({step.name for step in built_in().steps}) == len(built_in().steps)
    for table in built_in().tables.values():
        named = {*table.key, table.dated_by, table.measures, *table.hindsight.values()} - {None}
        assert named <= set(table.schema), table.name
        assert all(column.description for column in table.columns), table.name
