"""The security master: from dated evidence and the id ledger to securities, symbol spans and issuer links."""

from collections.abc import Iterator, Mapping

import polars as pl

from pitdb.contract.dataset import HISTORIES
from pitdb.contract.step import Books, Inputs, Result, builds
from pitdb.contract.table import Table
from pitdb.datasets.filings import FILING_ENTRIES
from pitdb.datasets.identity import CORRECTIONS, DELISTING_RETURNS, ISSUERS, SYMBOL_EVIDENCE
from pitdb.datasets.removals import REMOVALS
from pitdb.identity import contracts
from pitdb.identity.corrections import in_force
from pitdb.identity.endings import Records, ending_of, endings_by_own_id
from pitdb.identity.ids import Anchor, Anchors, assign_ids
from pitdb.identity.issuers import issuers_in
from pitdb.identity.linking import Pair, holders_of, merged, securities_of
from pitdb.identity.model import Conflict, Security, Tenure
from pitdb.identity.owners import Owners, histories_in
from pitdb.identity.publishing import conflict_rows, history_owners, master_tables
from pitdb.identity.sightings import full_directory_days, sightings_in
from pitdb.identity.spans import spans_of
from pitdb.identity.tenures import tenures_of
from pitdb.identity.timeline import timeline_of


@builds(
    contracts.SECURITY,
    contracts.SYMBOL_HISTORY,
    contracts.ISSUER_HISTORY,
    contracts.NAME_HISTORY,
    contracts.SECURITY_ALIASES,
    contracts.IDENTITY_CONFLICTS,
    contracts.HISTORY_OWNERS,
    contracts.OWN_IDS,
    contracts.ENDINGS,
    uses=[
        SYMBOL_EVIDENCE,
        ISSUERS,
        HISTORIES,
        FILING_ENTRIES,
        REMOVALS,
        DELISTING_RETURNS,
        CORRECTIONS,
        Books.ID_LEDGER,
    ],
)
def security_master(inputs: Inputs) -> dict[Table | Books, Result]:
    issuers = issuers_in(inputs[ISSUERS], inputs[FILING_ENTRIES], inputs[REMOVALS])
    records = Records(
        issuers, full_directory_days(inputs[SYMBOL_EVIDENCE]), endings_by_own_id(inputs[DELISTING_RETURNS])
    )
    conflicts: list[Conflict] = []

    former_names = {cik: {name.key for name in each.names if name.key} for cik, each in issuers.items()}
    tenures = tenures_of(sightings_in(inputs[SYMBOL_EVIDENCE], in_force(inputs[CORRECTIONS])), former_names)
    timelines = {symbol: timeline_of(its, conflicts) for symbol, its in tenures.items()}
    holders = holders_of(_ended(securities_of([each for its in tenures.values() for each in its]), records))

    judge = Owners(timelines, holders, issuers, conflicts)
    owners = {history: judge.assign(history) for history in histories_in(inputs[HISTORIES], timelines)}

    anchors = Anchors(holders, owners)
    ledger = {number: Anchor.read(text) for number, text in inputs[Books.ID_LEDGER].collect().iter_rows()}
    found = {number: anchors.find(anchor) for number, anchor in ledger.items()}
    securities = merged(list(dict.fromkeys(holders.values())), list(_ordered_merges(inputs, found, holders)))
    known = set(found.values())
    securities = merged(securities, list(anchors.twins(each for each in securities if known.isdisjoint(each.tenures))))
    holders = holders_of(_ended(securities, records))
    aliases, minted = assign_ids(securities, found, anchors, holders)

    spans = [span for pieces in timelines.values() for span in spans_of(pieces, holders)]
    unclaimed = {number: ledger[number].day for number, tenure in found.items() if tenure is None}
    return {
        **master_tables(securities, spans, issuers, unclaimed),
        contracts.SECURITY_ALIASES: pl.DataFrame(aliases, contracts.SECURITY_ALIASES.schema, orient="row"),
        contracts.IDENTITY_CONFLICTS: conflict_rows(conflicts, holders),
        contracts.HISTORY_OWNERS: history_owners(owners, holders),
        Books.ID_LEDGER: pl.DataFrame(minted, inputs[Books.ID_LEDGER].collect_schema(), orient="row"),
    }


def _ended(securities: list[Security], records: Records) -> list[Security]:
    """Endings help to tell whose prices are whose, and prices then sharpen or refute them."""
    for security in securities:
        security.ending = ending_of(security, records)
    return securities


def _ordered_merges(
    inputs: Inputs, found: Mapping[int, Tenure | None], holders: Mapping[Tenure, Security]
) -> Iterator[Pair]:
    """The corrections that name ids: two that are one security, or a symbol that belongs to one."""
    merges = in_force(inputs[CORRECTIONS]).filter(pl.col("action") == "merge").select("security_id", "other_id")
    pairs = [(found.get(one), found.get(other)) for one, other in merges.sort(pl.all()).collect().iter_rows()]
    for tenure in holders:
        links = (each for each in tenure.sightings if each.evidence == "correction")
        pairs += [(found.get(int(each.mark)), tenure) for each in links if each.mark]
    return ((one, other) for one, other in pairs if one and other)
