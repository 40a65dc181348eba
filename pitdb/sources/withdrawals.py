"""The records that `pitdb withdraw` and a repeated import write. No imported file is taken for one."""

import msgspec
import polars as pl

from pitdb.datasets.withdrawals import WITHDRAWAL_RECORDS
from pitdb.sources.capture import Capture
from pitdb.sources.corrections import OWN_FIXES
from pitdb.sources.endpoint import Parsed, endpoint


@endpoint(OWN_FIXES, yields=(WITHDRAWAL_RECORDS,))
def withdrawals(capture: Capture) -> Parsed:
    lines = [record["reading"] | record for record in msgspec.json.Decoder().decode_lines(capture.body)]
    rows = pl.DataFrame(lines, infer_schema_length=None).with_columns(
        pl.coalesce("name", "url"), file_captured_at="captured_at", basis=pl.col("identity").str.extract(r" (\w+)$")
    )
    yield WITHDRAWAL_RECORDS, rows
