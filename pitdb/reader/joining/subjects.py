"""The security or company that each of a user's rows means at its own time."""

import warnings

import polars as pl
from polars import col

from pitdb.clock.instants import day_of
from pitdb.errors import UsageError
from pitdb.progress import counted
from pitdb.reader.joining.question import AT, ROW, SUBJECT
from pitdb.reader.stored import Stored
from pitdb.reader.symbol_lookup import merged_ids
from pitdb.symbols import canonical_column

_EXAMPLES = 5
_FRAMES_UP_TO_THE_CALLER = 5


def subjects_of(stored: Stored, rows: pl.DataFrame, subject: str | None, *, of_filings: bool) -> pl.DataFrame:
    """`ROW`, `AT` and `SUBJECT`, in order of time. Null where nobody held the symbol.

    Filings go back further than evidence of symbols, so for those a symbol's first holder counts before it is seen.
    """

    def asking(value: pl.Expr | pl.Series) -> pl.DataFrame:
        return rows.select(AT).with_columns(value.alias(SUBJECT)).with_row_index(ROW).sort(AT)

    if subject is None:
        return asking(pl.lit(0, pl.Int64))
    match next((name for name in ("security_id", "symbol", "ticker", "cik") if name in rows.columns), None):
        case None:
            raise UsageError("The rows need a column `security_id`, `symbol`, `ticker` or `cik`.")
        case "cik":
            asked = asking(rows["cik"].cast(pl.Int64))
            return asked if subject == "cik" else _through(asked, _primary_stocks(stored), "cik", "security_id")
        case "security_id":
            asked = asking(rows["security_id"].cast(pl.Int64).replace(merged_ids(stored)))
        case name:
            symbols = asking(canonical_column(rows[name].cast(pl.String)))
            asked = _through(symbols, stored.history("symbol_history"), "symbol", "security_id", back=of_filings)
            _warn_of_strangers(symbols.filter(asked[SUBJECT].is_null()).drop_nulls(), rows.height)
    return _through(asked, stored.history("issuer_history"), "security_id", "cik") if subject == "cik" else asked


def _through(asked: pl.DataFrame, spans: pl.LazyFrame, known: str, wanted: str, *, back: bool = True) -> pl.DataFrame:
    links = (
        spans.select(col(known).alias(SUBJECT), wanted, "start_date", "end_date").sort("start_date", wanted).collect()
    )
    dated = asked.with_columns(day=day_of(col(AT)))
    linked = dated.join_asof(links, left_on="day", right_on="start_date", by=SUBJECT, check_sortedness=False)
    found: pl.Expr = pl.when((col.end_date >= col.day).fill_null(True)).then(wanted)
    if back:
        firsts = links.unique(SUBJECT, keep="first").select(SUBJECT, first=wanted)
        linked = linked.join(firsts, on=SUBJECT, how="left", maintain_order="left")
        found = pl.when(col.start_date.is_null() & col.day.is_not_null()).then("first").otherwise(found)
    return linked.select(ROW, AT, found.alias(SUBJECT))


def _primary_stocks(stored: Stored) -> pl.LazyFrame:
    links = stored.history("issuer_history")
    if "kind_history" not in stored.release.tables:  # An older release.
        return links.join(stored.history("security").filter("is_primary"), on="security_id", how="semi")
    both = links.join(stored.history("kind_history").filter("is_primary"), on="security_id", suffix="_kind")
    spans = both.with_columns(
        pl.max_horizontal("start_date", "start_date_kind"), pl.min_horizontal("end_date", "end_date_kind")
    )
    return spans.filter((col.start_date <= col.end_date).fill_null(True))


def _warn_of_strangers(strangers: pl.DataFrame, of_rows: int) -> None:
    if strangers.height:
        firsts = strangers.unique(SUBJECT, keep="first", maintain_order=True).head(_EXAMPLES)
        examples = ", ".join(f"{symbol} on {day}" for symbol, day in firsts.select(SUBJECT, day_of(col(AT))).rows())
        warnings.warn(
            f"{strangers.height:,} of {counted(of_rows, 'row')} got nulls, because no security is known to have held "
            f"the symbol then: {examples}. `pitdb explain SYMBOL --date DAY` says what is known.",
            stacklevel=_FRAMES_UP_TO_THE_CALLER,
        )
