from datetime import UTC, date, datetime
from itertools import groupby

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from pitdb.datasets.prices import BARS
from pitdb.engine.workspace import Workspace
from pitdb.ingest.cache import YEAR, Folded, write_parsed
from pitdb.ingest.fold import LateCapture, fold_in
from pitdb.store.storage import LocalStorage
from pitdb_tests.support import frame
from pitdb_tests.tiny import adopt, build_only, daily_csv, parse_all


def ends_of_runs(closes):
    runs = [list(run) for _, run in groupby(enumerate(closes, 1), key=lambda capture: capture[1])]
    return sorted({end for run in runs for end in (run[0], run[-1])})


@settings(max_examples=40)
@given(st.lists(st.sampled_from([10.0, 10.0, 10.0, 11.0]), min_size=1, max_size=7), st.data())
def test_the_ends_of_each_run_stay_in_any_order_of_arrival(tmp_path_factory, closes, data):
    storage, folded, arrived = LocalStorage(tmp_path_factory.mktemp("fold")), Folded(), []
    for day, close in data.draw(st.permutations(list(enumerate(closes, 1)))):
        bar = {"symbol": "A", "date": date(2020, 1, 2), "close": close}
        rows = frame(BARS, bar, captured_at=datetime(2020, 2, day, tzinfo=UTC)).with_columns(pl.lit(2020).alias(YEAR))
        arrived.append(write_parsed(storage, BARS, rows))
        try:
            folded = fold_in(storage, BARS, folded, arrived[-1:])
        except LateCapture:
            folded = fold_in(storage, BARS, Folded(), arrived)
    kept = storage.scan([file.key for file in folded.files]).select(pl.col("captured_at").dt.day(), "close").collect()
    assert sorted(kept.rows()) == ends_of_runs(closes)
    assert kept.height + folded.repeats == len(closes)


def test_daily_replies_leave_two_copies_of_a_bar_in_few_files_and_its_first_provenance(home):
    for day in range(1, 29):
        adopt(home, "a.csv", daily_csv(last=date(2021, 2, day)), datetime(2021, 3, day, tzinfo=UTC), symbol="AAA")
        parse_all(home)
    prices, files = build_only(home, "prices"), Workspace(home).parsed.rows_by_file(BARS)
    assert sum(files.values()) <= 2 * prices.height
    assert len(files) <= 16
    assert prices.filter(pl.col("date") <= date(2021, 2, 1))["raw_sha256"].n_unique() == 1
