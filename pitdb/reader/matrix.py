"""One figure of many stocks in the wide form that backtesters want."""

from collections import Counter
from collections.abc import Sequence

import polars as pl

from pitdb.errors import UsageError, suggest
from pitdb.reader.prices import FIGURES, Adjust, Bars
from pitdb.reader.symbol_lookup import with_last_symbols

_FIGURES = (*FIGURES, "ret")


def matrix_of(bars: Bars, figure: str, adjust: Adjust, names: Sequence[str | int] | None) -> pl.DataFrame:
    """`date`, and a column for each name as it was given. Without names, one for each stock that has a bar."""
    if figure not in _FIGURES:
        raise UsageError(f"A matrix holds one of {', '.join(_FIGURES)}, not {figure!r}.{suggest(figure, _FIGURES)}")
    rows = bars.adjusted(adjust, [figure])
    ids = rows["security_id"].unique().sort()
    columns = (
        dict(zip(map(str, names), bars.security_ids or (), strict=True)) if names is not None else _names_of(ids, bars)
    )
    # A pivot by scattering, several times as fast as the general one.
    days = rows["date"].unique().sort()
    places = ids.search_sorted(rows["security_id"]).cast(pl.Int64) * len(days) + days.search_sorted(rows["date"])
    cells = pl.repeat(None, (len(ids) + 1) * len(days), dtype=pl.Float64, eager=True).scatter(places, rows[figure])
    place_of = {security_id: place for place, security_id in enumerate(ids)}
    sliced = {
        name: cells.slice(place_of.get(security_id, len(ids)) * len(days), len(days))
        for name, security_id in columns.items()
    }
    return pl.DataFrame({"date": days, **sliced})


def _names_of(ids: pl.Series, bars: Bars) -> dict[str, int]:
    return {name: security_id for security_id, name in distinct_symbols(ids, bars).items()}


def distinct_symbols(ids: pl.Series, bars: Bars) -> dict[int, str]:
    """Each security's last symbol, in their order. Where several had the same, each has its id after it: `DELL_42`."""
    symbols = with_last_symbols(ids.to_frame(), bars.stored, bars.time).sort("symbol", "security_id").rows()
    holders = Counter(symbol for symbol, _ in symbols)
    return {
        number: symbol if symbol and holders[symbol] == 1 else f"{symbol or 'ID'}_{number}"
        for symbol, number in symbols
    }
