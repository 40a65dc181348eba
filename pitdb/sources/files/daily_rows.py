"""Types the rows of a price file, and refuses what would be misread as one stock's days."""

from collections.abc import Iterable

import polars as pl

from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.file_names import symbol_of_file
from pitdb.sources.files.layouts import NAMES, TICKER
from pitdb.sources.price_history import require_daily_dates
from pitdb.symbols import canonical_column, is_well_formed
from pitdb.tabular import is_given, to_dates, to_numbers

_MAX_HALT = pl.duration(days=730)
_MIN_BARS = 5


def in_our_names(table: pl.DataFrame, capture: Capture, *, is_stooq: bool = False) -> pl.DataFrame:
    """The columns of `NAMES` that the table has, with a canonical `symbol` whether it has one or not."""
    spellings = {ours: [name for name in names if name in table.columns] for ours, names in NAMES.items()}
    if "name" in table.columns and table["name"].count() and table["name"].str.contains(TICKER).all():
        spellings["symbol"] += [] if "symbol" in capture.params else ["name"]
    text = table.select(**{ours: found[0] for ours, found in spellings.items() if found})
    if text.is_empty():
        raise UnreadableFile("it has a header and no rows")
    if "date" not in text.columns:
        raise UnreadableFile("it has no column named `date`")
    if "symbol" not in text.columns:
        return text.with_columns(symbol=pl.lit(symbol_of_file(capture)))
    given = text["symbol"].str.strip_suffix(".US").str.strip_suffix(".us")
    given = given.str.replace("_", ".PR") if is_stooq else given  # Stooq marks a preferred so.
    return text.with_columns(symbol=canonical_column(given.fill_null(capture.params.get("symbol", ""))))


def typed_rows(text: pl.DataFrame, figures: Iterable[str]) -> pl.DataFrame:
    """The typed rows, by `symbol` and `date`. A row with a cell that cannot be read has a `problem`."""
    typed = [
        to_dates(text, "date", strict=False),
        *(to_numbers(text, name, strict=False) for name in figures if name in text.columns),
    ]
    problems = [
        pl.when(lost).then(pl.lit(f"{values.name} is not a {'date' if values.name == 'date' else 'number'}"))
        for values in typed
        if values.null_count() > text[values.name].null_count()
        for lost in [pl.lit(values.is_null() & is_given(text[values.name]))]
    ]
    rows = text.with_columns(*typed, problem=pl.coalesce(*problems, pl.lit(None, pl.String)))
    return rows.sort("symbol", "date", maintain_order=True)


def with_sound_symbols(rows: pl.DataFrame) -> pl.DataFrame:
    """Gives a `problem` to each row whose symbol cannot be one. A file with no other rows is refused."""
    symbols = rows["symbol"].unique().drop_nulls().sort()
    slips = [symbol for symbol in symbols if symbol and not is_well_formed(symbol)]
    if slips and len(slips) == len(symbols):
        raise UnreadableFile(f"{slips[0]!r} is not a symbol; write it like AAPL or BRK.B")
    why = pl.when(pl.col("symbol").is_in(slips)).then(pl.lit("the symbol is malformed"))
    return rows.with_columns(problem=pl.coalesce("problem", why))


def require_daily(rows: pl.DataFrame) -> None:
    """Refuses bars of minutes, weeks or months."""
    bars = rows.drop_nulls("date").select("symbol", "date", pl.col("^((adj_)?close|ret)$"))
    if bars.n_unique() > max(_MIN_BARS, 1.5 * bars.n_unique(["symbol", "date"])):
        raise UnreadableFile(
            "it has several bars a day; pitdb takes daily prices only, and several stocks need a column named `symbol`"
        )
    require_daily_dates(rows["date"])


def without_earlier_holders(rows: pl.DataFrame) -> pl.DataFrame:
    """Gives a `problem` to the rows before a pause of years, which a vendor may have kept from another company."""
    resumes = (pl.col("date").diff() > _MAX_HALT) & (pl.col("symbol") == pl.col("symbol").shift())
    rows = rows.with_columns(resumed_on=pl.when(resumes).then("date"))
    is_earlier = (pl.col("date") < pl.col("resumed_on").max().over("symbol")).fill_null(False)
    why = pl.when(is_earlier).then(pl.lit("it comes before a pause of over two years, so may be another company's"))
    return rows.with_columns(is_earlier_holder=is_earlier, problem=pl.coalesce("problem", why)).drop("resumed_on")
