"""Which securities are ADRs. Their issuers count ordinary shares, of which one receipt may stand for thousands."""

import polars as pl

from pitdb.contract.columns import SECURITY_ID
from pitdb.contract.step import Inputs, Use, builds
from pitdb.contract.table import Table
from pitdb.identity.evidence_runs import EVIDENCE_RUNS
from pitdb.identity.placing import PLACING, with_security_id

RECEIPTS = Table(
    "work.receipts",
    "The securities that some list names as depositary receipts.",
    columns=(SECURITY_ID,),
    key=("security_id",),
)

_NAMES_A_RECEIPT = pl.col("name").str.contains(r"(?i)american deposit[ao]ry|[\s(]AD[RS]S?\b")


@builds(RECEIPTS, uses=[Use(EVIDENCE_RUNS, where=lambda _: _NAMES_A_RECEIPT, columns=("symbol", "date")), *PLACING])
def receipts(inputs: Inputs) -> pl.DataFrame:
    sightings = inputs[EVIDENCE_RUNS].with_columns(symbol_date=pl.lit(None, pl.Date)).collect()
    return with_security_id(sightings, inputs, "date").select("security_id").drop_nulls().unique()
