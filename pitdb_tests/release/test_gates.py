from types import SimpleNamespace

import pytest

from pitdb.release.gates import Candidate, nothing_shrank


def objections(before, after, name="prices", allow_shrink=False):
    current = SimpleNamespace(tables={name: SimpleNamespace(rows=before)})
    return list(nothing_shrank(Candidate(None, {name: SimpleNamespace(rows=after)}, current, allow_shrink)))


@pytest.mark.parametrize(("before", "after", "says"), [(3, 0, "became empty"), (1000, 900, "shrank to 900 rows")])
def test_a_table_that_emptied_or_shrank_is_refused_unless_the_user_allows_it(before, after, says):
    [objection] = objections(before, after)
    assert says in objection
    assert "--allow-shrink" in objection
    assert objections(before, after, allow_shrink=True) == []


def test_a_few_corrected_rows_and_a_shorter_log_are_expected():
    assert objections(1000, 997) == []
    assert objections(1000, 0, name="ingest_log") == []
