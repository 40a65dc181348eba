from datetime import UTC, datetime

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from pitdb.clock.instants import INSTANT
from pitdb.contract.load import Load

SCHEMA = {"key": pl.Int64, "value": pl.Int64, "available_at": INSTANT, "captured_at": INSTANT}


def day(number):
    return datetime(2020, 1, number, tzinfo=UTC)


def load(*rows):
    """Each row is (key, value, stamped day, captured day)."""
    typed = pl.DataFrame([(key, value, day(a), day(b)) for key, value, a, b in rows], schema=SCHEMA, orient="row")
    sha = pl.format("{}-{}", "captured_at", "value")
    origin = {"source": pl.lit("test"), "endpoint": pl.lit("test"), "raw_sha256": sha}
    return Load(typed.with_columns(available_rule=pl.lit("stamp"), **origin), ("key",), ("value",))


def versions(*rows):
    kept = load(*rows).revised(["key"], ["value"]).rows.sort("key", "available_at")
    return kept.select("value", pl.col("available_at", "superseded_at").dt.day()).rows()


def test_a_correction_keeps_the_newest_capture():
    assert load((1, 10, 1, 5), (1, 11, 1, 6), (1, 12, 1, 4)).corrected(["key"]).rows["value"].to_list() == [11]


def test_an_unchanged_value_keeps_its_first_capture_and_wins_by_its_last():
    kept = load((1, 10, 1, 4), (1, 11, 1, 5), (1, 10, 1, 6)).corrected(["key"])
    assert kept.rows.select("value", "captured_at").rows() == [(10, day(4))]
    assert (kept.duplicates, sum(map(len, kept.overruled))) == (1, 1)


def test_a_merged_row_is_counted_only_if_its_twin_or_a_rival_survives():
    rows = load((1, 10, 1, 4), (1, 10, 1, 5), (1, 11, 1, 6), (2, 10, 1, 7))
    assert rows.merge(pl.lit(True)).dropped == 0
    merged = rows.merge(pl.col("captured_at") > day(4))
    assert (merged.rows.height, merged.duplicates, sum(map(len, merged.overruled))) == (1, 1, 1)


def test_a_revision_supersedes_and_a_repeat_is_no_version():
    assert versions((1, 10, 1, 20), (1, 10, 2, 20), (1, 11, 3, 20)) == [(10, 1, 3), (11, 3, None)]


def test_a_value_that_changed_under_its_old_stamp_is_public_when_captured():
    assert versions((1, 702, 1, 5), (1, 702, 1, 6), (1, 18, 1, 9)) == [(702, 1, 9), (18, 9, None)]


small = st.integers(1, 4)


@given(st.lists(st.tuples(small, small, small, st.integers(4, 8)), min_size=1, max_size=12), st.randoms())
def test_versions_do_not_depend_on_order_and_every_row_is_counted(rows, random):
    assert versions(*rows) == versions(*random.sample(rows, len(rows)))
    revised = load(*rows).revised(["key"], ["value"])
    assert revised.rows.height + revised.dropped == len(rows)
    assert revised.rows["superseded_at"].null_count() == len({row[0] for row in rows})
