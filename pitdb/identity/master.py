"""The security master: from dated evidence and the id ledger to securities, symbol spans and issuer links."""

import gc
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

import polars as pl

from pitdb.contract.step import Inputs, Result, System, Use, builds
from pitdb.contract.table import Table
from pitdb.datasets.filings import FILING_ENTRIES
from pitdb.datasets.identity import CORRECTIONS, DELISTING_RETURNS, ISSUERS
from pitdb.datasets.removals import REMOVALS
from pitdb.identity import contracts
from pitdb.identity.corrections import in_force
from pitdb.identity.endings import Records, ending_of, endings_by_own_id
from pitdb.identity.evidence_runs import CENSUS_DAYS, as_days
from pitdb.identity.families import FAMILY, SYMBOL_FAMILIES
from pitdb.identity.fetch_days import FETCH_DAYS
from pitdb.identity.ids import ANCHORED_SYMBOL, Ledger
from pitdb.identity.issuers import FILINGS_OF_NOTE, issuers_in
from pitdb.identity.linking import Pair, holders_of, merged, securities_of
from pitdb.identity.model import Conflict, Security, Tenure
from pitdb.identity.owners import Owners, histories_in, same_history
from pitdb.identity.rules import Reason
from pitdb.identity.sightings import LINKED_TO, SIGHTINGS, sightings_in
from pitdb.identity.spans import Span, spans_of
from pitdb.identity.table_rows import conflict_rows, history_owners, master_tables
from pitdb.identity.tenures import Tenures
from pitdb.identity.thresholds import FOREVER
from pitdb.identity.timeline import timeline_of
from pitdb.symbols import is_own_id

_CORRECTED = Reason("correction", "A correction says so.")
_SAME_EVIDENCE = Reason("same_evidence", "Nothing tells the two apart but evidence that they share.")
_BY_FAMILY = {
    table: replace(
        table,
        full_name=f"work.{table.name}_by_family",
        columns=(FAMILY, *table.columns),
        key=table.key and (FAMILY.name, *table.key),
    )
    for table in contracts.MASTER_TABLES
}


@builds(
    *_BY_FAMILY.values(),
    uses=[
        SYMBOL_FAMILIES,
        Use(SIGHTINGS, on="symbol"),
        Use(FETCH_DAYS, on="symbol"),
        CENSUS_DAYS,
        ISSUERS,
        FILINGS_OF_NOTE,
        REMOVALS,
        DELISTING_RETURNS,
        CORRECTIONS,
        System.ID_LEDGER,
    ],
    by=FAMILY.name,
)
def identities(inputs: Inputs) -> dict[Table | System, Result]:
    """The master's rows for some families of symbols, and the ids that they need."""
    families, ledger = inputs[SYMBOL_FAMILIES], inputs[System.ID_LEDGER].collect()
    lines = ledger.filter(ANCHORED_SYMBOL.is_in(families.collect()["symbol"].implode()))
    with _collector_paused():
        made = _master(inputs, lines, ledger.select(pl.max("security_id")).item() or 0)
    anchors = pl.concat([lines, minted := made[System.ID_LEDGER]]).select("security_id", symbol=ANCHORED_SYMBOL)
    of_ids = anchors.lazy().join(families, on="symbol").drop("symbol").collect().lazy()

    def with_family(table: Table) -> pl.LazyFrame:
        found, on = (families, "symbol") if table is contracts.HISTORY_OWNERS else (of_ids, "security_id")
        return made[table].lazy().join(found, on=on, how="left")

    return {System.ID_LEDGER: minted, **{by_family: with_family(table) for table, by_family in _BY_FAMILY.items()}}


@builds(*_BY_FAMILY, uses=[Use(by_family, premise=True) for by_family in _BY_FAMILY.values()])
def security_master(inputs: Inputs) -> dict[Table | System, Result]:
    """The rows of all families together."""
    return {table: inputs[by_family] for table, by_family in _BY_FAMILY.items()}


def _master(inputs: Inputs, lines: pl.DataFrame, last_id: int) -> dict[Table | System, pl.DataFrame]:
    corrections = in_force(inputs[CORRECTIONS])
    sightings = sightings_in(inputs[SIGHTINGS])
    # Most of EDGAR's million filers are people, and have no symbol.
    has_symbol = pl.col("cik").is_in({sighting.cik for sighting in sightings})
    issuers = issuers_in(inputs[ISSUERS].filter(has_symbol), inputs[FILING_ENTRIES], inputs[REMOVALS])
    census_days = inputs[CENSUS_DAYS].group_by("evidence").agg(as_days("date").sort()).collect()
    records = Records(issuers, dict(census_days.iter_rows()), endings_by_own_id(inputs[DELISTING_RETURNS]))
    conflicts: list[Conflict] = []

    former_names = {cik: {name.key for name in issuer.names if name.key} for cik, issuer in issuers.items()}
    tenures = Tenures(sightings, former_names)
    securities = securities_of([tenure for of_symbol in tenures.by_symbol.values() for tenure in of_symbol])
    securities += (Security([tenure]) for tenure in tenures.add_weak_evidence())
    timelines = {symbol: timeline_of(of_symbol, conflicts) for symbol, of_symbol in tenures.by_symbol.items()}
    _find_endings(securities, records)

    # Endings help to tell whose prices are whose, and prices then sharpen or refute them.
    holders = holders_of(securities)
    judge = Owners(timelines, holders, issuers, conflicts)
    owners = {history: judge.assign(history) for history in histories_in(inputs[FETCH_DAYS], timelines)}

    owned = {history: owner.tenure for history, owner in owners.items()}
    ledger = Ledger(lines, last_id, holders, owned)
    securities = merged(list(dict.fromkeys(holders.values())), same_history.apply(owners), same_history.reason)
    securities = merged(securities, _corrected_pairs(corrections, ledger, holders), _CORRECTED)
    securities = merged(securities, ledger.twins(securities), _SAME_EVIDENCE)
    _find_endings([security for security in securities if security.prices or len(security.tenures) > 1], records)
    holders = holders_of(securities)
    aliases, minted = ledger.assign_ids(securities, holders)

    tickers = (pieces for symbol, pieces in timelines.items() if not is_own_id(symbol))
    spans = [span for pieces in tickers for span in spans_of(pieces, holders)]
    _correct_kinds(corrections, spans, ledger, holders)
    return {
        **master_tables(securities, spans, issuers, ledger.unclaimed),
        contracts.SECURITY_ALIASES: pl.DataFrame(aliases, contracts.SECURITY_ALIASES.schema, orient="row"),
        contracts.IDENTITY_CONFLICTS: conflict_rows(conflicts, holders),
        contracts.HISTORY_OWNERS: history_owners(owners, holders),
        System.ID_LEDGER: pl.DataFrame(minted, lines.schema, orient="row"),
    }


def _find_endings(securities: list[Security], records: Records) -> None:
    for security in securities:
        security.ending = ending_of(security, records)


def _correct_kinds(
    corrections: pl.LazyFrame, spans: list[Span], ledger: Ledger, holders: Mapping[Tenure, Security]
) -> None:
    """A line without a date is about the symbol's last holder, and holds for all its life."""
    lines = corrections.filter(action="kind").select("security_id", "symbol", as_days("date"), "kind")
    for number, symbol, day, kind in lines.sort("date", "kind").collect().iter_rows():
        held = [span.security for span in spans if span.symbol == symbol and (day is None or span.first <= day)]
        named = ledger.found.get(number)
        for security in [holders[named]] if named else held[-1:]:
            security.corrected_kinds.append((-FOREVER if day is None else day, kind))


def _corrected_pairs(corrections: pl.LazyFrame, ledger: Ledger, tenures: Iterable[Tenure]) -> list[Pair]:
    """The corrections that name ids: two that are one security, or a symbol that belongs to one."""
    merges = corrections.filter(pl.col("action") == "merge").select("security_id", "other_id").sort(pl.all())
    pairs = [(ledger.found.get(one), ledger.found.get(other)) for one, other in merges.collect().iter_rows()]
    for tenure in tenures:
        ids = (mark.removeprefix(LINKED_TO) for mark in sorted(tenure.marks) if mark.startswith(LINKED_TO))
        pairs += [(ledger.found.get(int(number)), tenure) for number in ids]
    return [(one, other) for one, other in pairs if one and other]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Python would spend a third of the time searching a million small objects for cycles, and there are none."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
