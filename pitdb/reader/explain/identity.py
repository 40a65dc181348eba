"""Why a symbol is that security on that day: each link, with its rule and its evidence."""

from collections.abc import Iterator
from datetime import date

import polars as pl
from polars import col

from pitdb.errors import UnknownSymbol
from pitdb.reader.explain.source import Row
from pitdb.reader.stored import Stored
from pitdb.reader.symbol_lookup import covers, holder_of
from pitdb.symbols import canonical_symbol

_MOST_SIGHTINGS = 8


def why_symbol(stored: Stored, symbol: str, day: date) -> Iterator[str]:
    symbol, spans = canonical_symbol(symbol), stored.history("symbol_history")
    try:
        security_id = holder_of(spans, symbol, day)
    except UnknownSymbol as error:
        if (others := spans.filter(symbol=symbol).collect()).is_empty():
            raise
        yield str(error)
        for span in others.iter_rows(named=True):
            yield f"  {_days(span)}: {_named(stored, span['security_id'], span['start_date'])}"
        return
    yield f"{symbol} on {day} is {_named(stored, security_id, day)}."
    yield from why_security(stored, security_id, symbol, day)


def why_security(stored: Stored, security_id: int, symbol: str | None = None, day: date | None = None) -> Iterator[str]:
    """Its symbols, the links that hold them together, and the sightings of one symbol that are nearest to the day."""
    yield "\nIts symbols"
    for span in (
        stored.history("symbol_history").filter(security_id=security_id).sort("start_date").collect().to_dicts()
    ):
        yield f"  {span['symbol']} {_days(span)}, best evidence {span['evidence']}"
    if "identity_links" not in stored.release.tables:
        yield "\nThis release is older than the record of links. `pitdb build` makes a new one."
        return
    links = (
        stored.history("identity_links").filter(security_id=security_id).sort("start_date", "symbol", "rule").collect()
    )
    if (joins := links.filter(col.link != "sighting")).height:
        yield "\nWhat is joined to it"
        for link in joins.unique(
            ["symbol", "link", "rule", "other_symbol"], keep="last", maintain_order=True
        ).to_dicts():
            other = f" and {link['other_symbol']}" if link["other_symbol"] else ""
            yield f"  {link['link']} {link['symbol']}{other}, {_days(link)}\n      {link['rule']}: {link['why']}"
    sightings = links.filter(col.link == "sighting", (col.symbol == symbol) if symbol else True)
    distance = (
        pl.max_horizontal(col.start_date - day, day - col.end_date.fill_null(day), pl.duration(days=0))
        if day
        else col.start_date
    )
    yield f"\nSightings, the nearest of {sightings.height:,} in meta.identity_links"
    for link in sightings.sort(distance, maintain_order=True).head(_MOST_SIGHTINGS).sort("start_date").to_dicts():
        said = ", ".join(filter(None, [link["name"], link["cik"] and f"CIK {link['cik']}", link["mark"]]))
        yield f"  {link['symbol']} {_days(link)} in {link['evidence']}{said and f' ({said})'}"
        yield f"      {link['rule']}: {link['why']}"
    conflicts = stored.history("identity_conflicts").filter(
        (col.security_id == security_id) | (col.other_id == security_id)
    )
    for conflict in conflicts.collect().to_dicts():
        yield f"\nIn doubt, {conflict['symbol']} {_days(conflict)}: {conflict['problem']}."


def _named(stored: Stored, security_id: int, day: date) -> str:
    def of_the_day(table: str, column: str) -> list[object]:
        spans = stored.history(table).filter(security_id=security_id).sort(~covers(day), "start_date")
        return spans.collect()[column].head(1).to_list()

    known = [*of_the_day("name_history", "name"), *(f"CIK {cik}" for cik in of_the_day("issuer_history", "cik"))]
    return ", ".join(map(str, [f"security {security_id}", *known]))


def _days(span: Row) -> str:
    start, end = span["start_date"], span["end_date"]
    return f"on {start}" if start == end else f"from {start}" + (f" to {end}" if end else "")
