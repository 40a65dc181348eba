"""What the tables made of single filings share."""

import polars as pl

from pitdb.contract.load import Load

# A complete submission has all that the others have, and a bare document the least.
_RICHEST_FIRST = pl.col("endpoint").replace_strict({"complete_submission": 0, "xml_form": 2}, default=1)


def one_copy_of_each_filing(load: Load) -> Load:
    """Keeps each filing's rows from one file. A filing never changes, so its other copies are duplicates."""
    filed = load.with_columns(_filing=pl.coalesce("accession", "raw_sha256"))
    best = (
        filed.rows.select("_filing", "raw_sha256", "captured_at", "endpoint")
        .unique()
        .sort(_RICHEST_FIRST, "captured_at", "raw_sha256")
        .unique("_filing", keep="first")
        .select("_filing", _best="raw_sha256")
    )
    marked = filed.then(lambda rows: rows.join(best, on="_filing", maintain_order="left"))
    return marked.merge(pl.col("raw_sha256") != pl.col("_best"), ["_filing"], ["line"]).keep_first(
        ["_filing", "line"], "captured_at"
    )
