import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from pitdb.contract.ordering import in_order

FEW_VALUES = st.sampled_from([None, -1, 0, 1])


@given(st.lists(st.tuples(FEW_VALUES, st.sampled_from([None, "", "a", "ab"]), FEW_VALUES)))
def test_rows_are_in_the_order_of_a_stable_sort_by_the_keys_and_then_the_ties(values):
    rows = pl.DataFrame(values, {"a": pl.Int64, "b": pl.String, "c": pl.Int64}, orient="row").with_row_index()
    assert in_order(rows, "a", "b").equals(rows.sort("a", "b", "index"))
    assert in_order(rows, "a", ties=("b", -pl.col("c"))).equals(rows.sort("a", "b", -pl.col("c"), "index"))
