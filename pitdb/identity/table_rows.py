"""Securities and spans as the rows of identity's tables."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest

import polars as pl

from pitdb.clock.availability import available
from pitdb.clock.instants import start_of_day
from pitdb.contract.step import System
from pitdb.contract.table import Table
from pitdb.identity import contracts
from pitdb.identity.attributes import names_of
from pitdb.identity.issuers import Issuers, Link, Name, links_of
from pitdb.identity.links import link_rows
from pitdb.identity.model import Conflict, Security, Tenure
from pitdb.identity.owners import History, Owner
from pitdb.identity.spans import Span
from pitdb.identity.standing import Standing, standings
from pitdb.identity.thresholds import FOREVER, SLACK_DAYS

Row = tuple[object, ...]


def master_tables(
    securities: list[Security], spans: list[Span], issuers: Issuers, unclaimed: Mapping[int, int]
) -> dict[Table | System, pl.DataFrame]:
    """`unclaimed` gives the first day of each released id whose evidence has come into dispute."""
    born = {security: _born(security) for security in securities}
    for span in spans:
        born[span.security] = min(born[span.security], span.first)
    links = {security: links_of(security, born[security], issuers) for security in securities}
    names = {security: names_of(security, links[security], issuers) for security in securities}
    stood = standings(born, links)
    stood_ids = {security.id: history for security, history in stood.items()}
    stood_ids |= {number: [Standing(day, "common", False)] for number, day in unclaimed.items()}
    rows = [_security(stock, born[stock], links[stock], names[stock], stood[stock]) for stock in securities]
    rows += [
        (number, None, None, "common", False, *[None] * 5, day, False, day, day) for number, day in unclaimed.items()
    ]
    return {
        contracts.SECURITY: _frame(contracts.SECURITY, rows),
        contracts.SYMBOL_HISTORY: _frame(contracts.SYMBOL_HISTORY, map(_span, spans)),
        contracts.ISSUER_HISTORY: _frame(contracts.ISSUER_HISTORY, _successive(links, born)),
        contracts.NAME_HISTORY: _frame(contracts.NAME_HISTORY, _successive(names, born)),
        contracts.KIND_HISTORY: _frame(contracts.KIND_HISTORY, _standings(stood_ids)),
        contracts.IDENTITY_LINKS: _frame(contracts.IDENTITY_LINKS, link_rows(securities, spans)),
        contracts.SYMBOLS_SEEN: _frame(contracts.SYMBOLS_SEEN, (_seen(span, stood[span.security]) for span in spans)),
        contracts.ENDINGS: _frame(contracts.ENDINGS, _endings(securities)),
        contracts.OWN_IDS: _frame(contracts.OWN_IDS, _own_ids(securities)),
    }


def history_owners(owners: Mapping[History, Owner], holders: Mapping[Tenure, Security]) -> pl.DataFrame:
    """One row for each change of owner, so that a refetch alters nothing that an old year sees."""
    rows = (
        (
            history.symbol,
            history.fetched_on,
            history.first_date,
            history.last_date,
            owner and holders[owner].id,
            until,
            earlier and holders[earlier].id,
        )
        for history, (owner, until, earlier) in owners.items()
    )
    return (
        _frame(contracts.HISTORY_OWNERS, rows)
        .sort("symbol", "symbol_date")
        .group_by(run=pl.struct("symbol", "security_id").rle_id())
        .agg(
            pl.first("symbol", "security_id"),
            pl.min("symbol_date", "first_date"),
            pl.max("last_date"),
            pl.col("earlier_until", "earlier_id").drop_nulls().first(),
        )
    )


def conflict_rows(conflicts: list[Conflict], holders: Mapping[Tenure, Security]) -> pl.DataFrame:
    rows = (
        (symbol, first, min(last, FOREVER), problem, *sorted(holders[tenure].id for tenure in between))
        for symbol, first, last, problem, between in conflicts
    )
    return _frame(contracts.IDENTITY_CONFLICTS, rows).unique()


def _born(security: Security) -> int:
    ended = security.ending.day if security.ending else None
    return min(day for day in (security.tenures[0].first, security.first_trade, ended) if day is not None)


def _security(security: Security, born: int, links: list[Link], names: list[Name], stood: list[Standing]) -> Row:
    cik_from, cik = links[-1] if links else (None, None)
    name_from, name, _ = names[-1] if names else (None, None, None)
    last_trade, ended = (security.ending.day, security.ending.known_on + 1) if security.ending else (None, None)
    known_from = cik_from, name_from, ended, born
    (since, *standing), is_adr = stood[-1], any(sighting.is_adr for sighting in security.sightings)
    return security.id, cik, name, *standing, security.first_trade, last_trade, *known_from, is_adr, since, since


def _span(span: Span) -> Row:
    return span.security.id, *span[1:-2], span.first


def _seen(span: Span, stood: list[Standing]) -> Row:
    """A list that gives only a last day may be a day late, so a few days before it count too."""
    last = span.last_seen if span.last is None else min(span.last_seen, span.last)
    first = max(span.first, min(span.first_seen, last - SLACK_DAYS))
    return span.security.id, span.symbol, stood[-1].kind, first, last, span.last is not None


def _standings(stood: Mapping[int, list[Standing]]) -> Iterable[Row]:
    for number, history in stood.items():
        for (first, kind, is_primary), following in zip_longest(history, [standing.first for standing in history[1:]]):
            yield number, kind, is_primary, first, None if following is None else following - 1, following, first


def _successive(facts: Mapping[Security, Sequence[Link | Name]], born: Mapping[Security, int]) -> Iterable[Row]:
    for security, history in facts.items():
        for at, fact in enumerate(history):
            following = history[at + 1].first if at + 1 < len(history) else None
            last = None if following is None else following - 1
            yield security.id, fact[1], fact.first, last, following, max(fact.first, born[security])


def _endings(securities: list[Security]) -> Iterable[Row]:
    for security in securities:
        if (end := security.ending) and end.day is not None:
            known_on = max(end.known_on, end.reason_known_on)
            yield security.id, end.day, end.reason, end.is_performance, end.ret, end.evidence, known_on


def _own_ids(securities: list[Security]) -> Iterable[Row]:
    return {
        (sighting.mark, security.id)
        for security in securities
        for sighting in security.sightings
        if sighting.evidence == "own_id" and sighting.mark
    }


def _frame(table: Table, rows: Iterable[Row]) -> pl.DataFrame:
    """Rows are in the table's order of columns, less `available_rule`. An instant is given as its day."""
    given = {name: dtype for name, dtype in table.schema.items() if name != "available_rule"}
    days = [name for name, dtype in given.items() if dtype.is_temporal()]
    instants = [name for name in days if given[name] != pl.Date]
    frame = pl.DataFrame(list(rows), schema=given | dict.fromkeys(days, pl.Int32()), orient="row")
    frame = frame.with_columns(pl.when(pl.col(name) < FOREVER).then(name).cast(pl.Date) for name in days)
    frame = frame.with_columns(start_of_day(pl.col(name)).alias(name) for name in instants)
    return frame.with_columns(available(pl.col("available_at"), "span_start")) if "available_at" in given else frame
