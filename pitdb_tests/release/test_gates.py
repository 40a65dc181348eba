from types import SimpleNamespace

import pytest

from pitdb.contract.years import UNDATED
from pitdb.engine.catalog import built_in
from pitdb.release.gates import Candidate, nothing_shrank
from pitdb.store.parts import Part
from pitdb.store.releases import ReleasedTable

WORKSPACE = SimpleNamespace(catalog=built_in())


def table(rows):
    by_year = rows if isinstance(rows, dict) else {UNDATED: rows}
    return ReleasedTable("public", "", [], [], None, [Part("", "", count, year) for year, count in by_year.items()])


def objections(before, after, name="prices", allow_shrink=False):
    current = SimpleNamespace(tables=dict.fromkeys(built_in().released_tables) | {name: table(before)})
    return list(nothing_shrank(Candidate(WORKSPACE, {name: table(after)}, current, allow_shrink)))


@pytest.mark.parametrize(("before", "after", "says"), [(3, 0, "became empty"), (1000, 900, "shrank to 900 rows")])
def test_a_table_that_emptied_or_shrank_is_refused_unless_the_user_allows_it(before, after, says):
    [objection] = objections(before, after)
    assert says in objection
    assert "--allow-shrink" in objection
    assert objections(before, after, allow_shrink=True) == []


def test_a_few_corrected_rows_and_a_shorter_log_are_expected():
    assert objections(1000, 997) == []
    assert objections(1000, 0, name="ingest_log") == []


def test_a_lost_year_is_refused_however_much_the_others_have():
    [objection] = objections({2019: 250, 2020: 90_000}, {2020: 95_000})
    assert "had 250 rows in 2019 and shrank to 0" in objection


def test_a_table_that_is_newly_divided_by_year_has_lost_nothing():
    assert objections(1000, {2019: 400, 2020: 600}) == []


@pytest.mark.parametrize(("after", "objects"), [(800, False), (0, True)])
def test_an_upgrade_may_correct_many_rows_but_not_lose_a_year(after, objects):
    current = SimpleNamespace(tables={"prices": table({2019: 1000, 2020: 1000})})
    upgraded = {"prices": table({2019: after, 2020: 1000}), "class_shares": table(0)}
    assert bool(list(nothing_shrank(Candidate(WORKSPACE, upgraded, current, False)))) == objects
