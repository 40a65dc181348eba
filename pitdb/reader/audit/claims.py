"""Reads someone's table as claims: this symbol had this statement value on this date."""

from collections.abc import Collection

import polars as pl

from pitdb.errors import UnreadableFile, suggest
from pitdb.symbols import canonical
from pitdb.tabular import read_table, to_dates, to_numbers

_KEYS = {"symbol": ("symbol", "ticker", "tic"), "date": ("date", "as_of", "month_end", "datadate")}
_OTHER_NAMES = {
    "sales": "revenue",
    "revenues": "revenue",
    "total_revenue": "revenue",
    "total_assets": "assets",
    "total_liabilities": "liabilities",
    "total_equity": "equity",
    "stockholders_equity": "equity",
    "eps": "eps_diluted",
    "diluted_eps": "eps_diluted",
    "cash_from_operations": "operating_cash_flow",
}


def read_claims(body: bytes, items: Collection[str]) -> tuple[pl.DataFrame, list[str]]:
    """`row`, `symbol`, `date`, `item` and `value`, from a column for each item or from `item` and `value`.

    Also gives the columns or items that pitdb does not know.
    """
    table = read_table(body, (*_KEYS["symbol"], *_KEYS["date"], "item", "value", *items, *_OTHER_NAMES))
    found = {key: next((name for name in names if name in table.columns), None) for key, names in _KEYS.items()}
    if (symbol := found["symbol"]) is None or (date := found["date"]) is None:
        raise UnreadableFile("the table needs a column `symbol` and a column `date`")
    keys = table.select(symbol=canonical(pl.col(symbol)), date=to_dates(table, date)).with_row_index("row", offset=1)
    if (blank := keys.filter(pl.any_horizontal(pl.all().is_null()))).height:
        raise UnreadableFile(f"row {blank['row'][0]} has no symbol or no date")
    known = {*items, *_OTHER_NAMES}
    if {"item", "value"} <= set(table.columns):
        named = table["item"].str.to_lowercase().str.replace_all(r"\W+", "_")
        given = named.drop_nulls().unique().sort().to_list()
        claims = keys.with_columns(named, to_numbers(table, "value"))
    else:
        given = [name for name in table.columns if name not in (symbol, date)]
        values = [to_numbers(table, name) for name in given if name in known]
        claims = keys.with_columns(values).unpivot(index=keys.columns, variable_name="item")
    if given and known.isdisjoint(given):
        raise UnreadableFile(f"none of its columns is a statement item, such as `revenue`.{suggest(given[0], items)}")
    claims = claims.filter(pl.col("item").is_in(known)).with_columns(
        pl.col("item").replace(_OTHER_NAMES), pl.col("value").cast(pl.Float64)
    )
    unclaimed = keys.join(claims, on="row", how="anti")
    return pl.concat([claims, unclaimed], how="diagonal"), [name for name in given if name not in known]
