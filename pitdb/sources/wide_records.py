"""Replies in which every number has a field of its own, turned into a row for each number."""

from collections.abc import Iterable, Mapping

import polars as pl

from pitdb.symbols import canonical

Fields = Mapping[str, object]


def snake_case(name: pl.Expr) -> pl.Expr:
    """`52WeekHigh` as `52_week_high`, and `PERatio` as `pe_ratio`."""
    words = name.str.replace_all(r"([a-z0-9])([A-Z])", "${1}_${2}").str.replace_all(r"([A-Z])([A-Z][a-z])", "${1}_${2}")
    return words.str.to_lowercase()


def figures(reports: Iterable[tuple[Fields, Fields]], shared: Mapping[str, str]) -> pl.DataFrame:
    """`name` and `value` for each number in a report, whose other fields are no figures.

    A report is its heading and its figures. `shared` maps a text column to the heading's field for it.
    """
    rows = [
        (*(_text(heading.get(field)) for field in shared.values()), name, _text(value))
        for heading, values in reports
        for name, value in values.items()
        if name not in shared.values() and not isinstance(value, bool)
    ]
    table = pl.DataFrame(rows, schema=dict.fromkeys((*shared, "name", "value"), pl.String), orient="row")
    return table.with_columns(pl.col("value").cast(pl.Float64, strict=False)).drop_nulls("value")


def _text(value: object) -> str | None:
    return None if value in (None, "", "null", "None") else str(value)


def metrics(records: Iterable[Fields], heading: Mapping[str, str], without: Iterable[str] = ()) -> pl.DataFrame:
    """Every number of each record as a `metric`, under the vendor's name for it. `heading` names the `symbol`."""
    rows = figures(((record, record) for record in records), heading).filter(~pl.col("name").is_in(list(without)))
    return rows.with_columns(canonical(pl.col("symbol")), metric=snake_case(pl.col("name")))
