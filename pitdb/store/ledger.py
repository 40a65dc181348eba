"""The append-only ledger of security ids. It lives under `raw/`, so a rebuild finds the ids and mints none."""

import io
from collections.abc import Sequence

import polars as pl

from pitdb.store.storage import Storage

LEDGER = "raw/ids"
LEDGER_SCHEMA = pl.Schema({"security_id": pl.Int64, "anchor": pl.String})
"""An anchor is a piece of evidence, as text, by which identity finds the security again."""


def read_ledger(storage: Storage, pages: Sequence[str]) -> pl.DataFrame:
    lines = b"".join(storage.read(page) for page in pages)
    return pl.read_ndjson(io.BytesIO(lines), schema=LEDGER_SCHEMA) if lines else LEDGER_SCHEMA.to_frame()


def append_to_ledger(storage: Storage, minted: pl.DataFrame) -> None:
    """The caller holds the build lock."""
    if minted.is_empty():
        return
    lines = minted.select(LEDGER_SCHEMA.names()).write_ndjson().encode()
    page = f"{LEDGER}/{len(storage.keys(LEDGER)):08d}.jsonl"
    if not storage.put_once(page, lines):
        raise FileExistsError(f"{page} exists, so an earlier page of the id ledger is missing")
