"""Qlib's point-in-time operator: `FOLDER`, which has `versions.csv` and `days.csv` and gets `answers.csv`."""

import struct
import sys
import time
from pathlib import Path

import pandas as pd
import qlib
from qlib.data import D

RECORD = struct.Struct("IIdI")
NO_RECORD = 0xFFFFFFFF


def write_stock(folder, versions):
    """Qlib's layout: records by date, each linked to its period's next, and an index of each period's first."""
    first_of, records = {}, []
    for place, (day, period, value) in reversed(list(enumerate(versions.itertuples(index=False)))):
        records.insert(0, RECORD.pack(day, period, value, first_of.get(period, NO_RECORD)))
        first_of[period] = place * RECORD.size
    years = range(min(first_of) // 100, max(first_of) // 100 + 1)
    index = [years[0], *(first_of.get(year * 100 + quarter, NO_RECORD) for year in years for quarter in (1, 2, 3, 4))]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "value_q.data").write_bytes(b"".join(records))
    (folder / "value_q.index").write_bytes(struct.pack(f"{len(index)}I", *index))


def main(folder):
    versions = pd.read_csv(folder / "versions.csv")
    for stock, own in versions.groupby("stock"):
        write_stock(folder / "financial" / stock, own[["day", "period", "value"]])
    (folder / "calendars").mkdir(exist_ok=True)
    pd.read_csv(folder / "days.csv").to_csv(folder / "calendars/day.txt", header=False, index=False)
    qlib.init(provider_uri=str(folder), kernels=1, expression_cache=None, dataset_cache=None)
    started, cpu = time.perf_counter(), time.process_time()
    found = D.features(list(versions["stock"].unique()), ["P($$value_q)"], freq="day")
    print(time.perf_counter() - started, time.process_time() - cpu)
    found.rename_axis(["stock", "date"]).set_axis(["theirs"], axis=1).to_csv(folder / "answers.csv")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
