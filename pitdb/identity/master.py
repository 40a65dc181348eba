"""A first security master: one security for each symbol, for all time."""

from datetime import date

import polars as pl

from pitdb.clock.availability import available
from pitdb.clock.instants import INSTANT, start_of_day
from pitdb.contract.dataset import HISTORIES
from pitdb.contract.step import Books, Inputs, Result, builds
from pitdb.contract.table import Table
from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.identity.contracts import ENDINGS, HISTORY_OWNERS, ISSUER_HISTORY, OWN_IDS, SECURITY, SYMBOL_HISTORY


@builds(
    SECURITY,
    SYMBOL_HISTORY,
    ISSUER_HISTORY,
    HISTORY_OWNERS,
    OWN_IDS,
    ENDINGS,
    uses=[SYMBOL_EVIDENCE, HISTORIES, Books.ID_LEDGER],
)
def security_master(inputs: Inputs) -> dict[Table | Books, Result]:
    histories = inputs[HISTORIES].collect()
    ledger = inputs[Books.ID_LEDGER].collect()
    latest = inputs[SYMBOL_EVIDENCE].collect().sort("date", "raw_sha256", "position").unique("symbol", keep="last")
    symbols = pl.concat([latest.select("symbol"), histories.select("symbol")]).unique().sort("symbol")
    new = symbols.rename({"symbol": "anchor"}).join(ledger, on="anchor", how="anti", maintain_order="left")
    minted = new.select(security_id=pl.int_range(pl.len()) + ledger.height + 1, anchor="anchor")
    ids = pl.concat([ledger, minted]).rename({"anchor": "symbol"})
    rows = (
        ids.join(latest, on="symbol", how="left")
        .with_columns(
            kind=pl.lit("common"),
            is_primary=(pl.col("position").rank("ordinal").over("cik") == 1).fill_null(True),
            start_date=date(1960, 1, 1),
            first_trade_date=date(1960, 1, 1),
            end_date=pl.lit(None, pl.Date),
            last_trade_date=pl.lit(None, pl.Date),
            end_known_at=pl.lit(None, INSTANT),
        )
        .with_columns(available(start_of_day(pl.col("start_date")), "span_start"))
    )
    owners = histories.group_by("symbol", "symbol_date").agg(pl.min("first_date"), pl.max("last_date"))
    return {
        SECURITY: rows,
        SYMBOL_HISTORY: rows,
        ISSUER_HISTORY: rows.drop_nulls("cik"),
        HISTORY_OWNERS: owners.join(ids, on="symbol"),
        OWN_IDS: OWN_IDS.empty(),
        ENDINGS: ENDINGS.empty(),
        Books.ID_LEDGER: minted,
    }
