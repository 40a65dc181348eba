"""What the Dagster UI is given to show."""

from collections import defaultdict
from datetime import date
from graphlib import TopologicalSorter

import pytest

from pitdb.engine.catalog import built_in
from pitdb.orchestration.definitions import definitions
from pitdb.orchestration.previews import coverage, preview
from pitdb.store.home import Home
from pitdb_tests.support import frame


@pytest.fixture(scope="module")
def assets(tmp_path_factory):
    return {spec.key: spec for spec in definitions(Home(tmp_path_factory.mktemp("unused"))).resolve_all_asset_specs()}


def test_groups_read_left_to_right(assets):
    upstream = defaultdict(set)
    for spec in assets.values():
        upstream[spec.group_name] |= {assets[dep.asset_key].group_name for dep in spec.deps} - {spec.group_name}
    stages = ["raw", "parsed", "identity", "stocks", "research", "release"]
    assert [group for group in TopologicalSorter(upstream).static_order() if group in stages] == stages


def test_every_asset_and_column_is_described(assets):
    assert [key for key, spec in assets.items() if not spec.description] == []
    schemas = [spec.metadata.get("dagster/column_schema") for spec in assets.values()]
    assert sum(map(bool, schemas)) == len(built_in().tables)
    assert all(column.description for schema in filter(None, schemas) for column in schema.columns)


def test_an_extract_shows_its_coverage_and_a_preview():
    table = built_in().tables["options_snapshots"]
    rows = frame(
        table,
        {"security_id": 1, "report_date": date(2020, 5, 1), "implied_move": 0.0371234},
        {"security_id": 2, "report_date": date(2020, 6, 1)},
        {"security_id": 1, "report_date": date(2021, 5, 3), "straddle_ret": -0.5},
        day=-1,
    )
    assert coverage(table, rows.head(2).lazy()) == {"stocks": 2, "features filled": 0.5, "labels filled": 0.0}
    assert "| 1 | 2020-05-01 | -1 |" in preview(table, rows.lazy()).value
