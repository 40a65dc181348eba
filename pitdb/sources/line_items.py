"""Vendors' standardized statements under the item names of `fundamentals`, where the meaning is the same."""

from collections.abc import Mapping

import polars as pl

from pitdb.datasets.vendor_statements import LINE_ITEMS
from pitdb.sources.wide_records import snake_case

_ITEMS = {
    "income": {
        "totalRevenue": "revenue",
        "researchAndDevelopment": "rd_expense",
        "researchAndDevelopmentExpenses": "rd_expense",
        "sellingGeneralAndAdministrative": "sga_expense",
        "sellingGeneralAndAdministrativeExpenses": "sga_expense",
        "depreciationAndAmortization": "depreciation_amortization",
        "incomeBeforeTax": "pretax_income",
        "incomeTaxExpense": "income_tax",
        "eps": "eps_basic",
        "epsdiluted": "eps_diluted",
        "weightedAverageShsOut": "shares_basic",
        "weightedAverageShsOutDil": "shares_diluted",
    },
    "balance": {
        "cashAndCashEquivalents": "cash",
        "totalCurrentAssets": "current_assets",
        "propertyPlantEquipmentNet": "ppe_net",
        "totalAssets": "assets",
        "totalCurrentLiabilities": "current_liabilities",
        "totalLiabilities": "liabilities",
        "totalStockholdersEquity": "equity",
        "minorityInterest": "noncontrolling_interest",
    },
    "cash_flow": {
        "depreciationAndAmortization": "depreciation_amortization",
        "accountsReceivables": "change_in_receivables",
        "accountsPayables": "change_in_payables",
        "inventory": "change_in_inventory",
        "capitalExpenditure": "capex",
        "netDividendsPaid": "dividends_paid",
        "commonStockRepurchased": "buybacks",
        "commonStockIssuance": "stock_issued",
        "commonStockIssued": "stock_issued",
    },
}
# Vendors have given these with either sign over the years.
_POSITIVE = ("capex", "dividends_paid", "buybacks")


def standardized(rows: pl.DataFrame, statement: str) -> pl.DataFrame:
    """Leaves out ratios, and zeros, which vendors also write for what they do not know."""
    name, value = pl.col("name"), pl.col("value")
    item = name.replace_strict(_ITEMS[statement], default=snake_case(name))
    return rows.filter(value != 0, ~name.str.contains("(?i)ratio$")).with_columns(
        layout=pl.lit("standardized"),
        statement=pl.lit(statement),
        item=item,
        value=pl.when(item.is_in(_POSITIVE)).then(value.abs()).otherwise(value),
    )


def as_reported(rows: pl.DataFrame, statement: str) -> pl.DataFrame:
    """An item is the filing's own tag, in lower case and without its taxonomy."""
    tag = pl.col("name").str.replace(r"^.*[_:]", "").str.to_lowercase()
    return rows.with_columns(layout=pl.lit("as_reported"), statement=pl.lit(statement), item=tag)


def from_columns(rows: pl.DataFrame, statements: Mapping[str, Mapping[str, pl.Expr]]) -> pl.DataFrame:
    """A row for each `item` and `value`, from a table with a row for each period and the columns of `LINE_ITEMS`."""
    heading = [name for name in (*LINE_ITEMS.columns, "problem") if name in rows.columns]
    return pl.concat(
        rows.select(*heading, **items)
        .unpivot(list(items), index=heading, variable_name="item")
        .drop_nulls("value")
        .with_columns(statement=pl.lit(statement))
        for statement, items in statements.items()
    )
