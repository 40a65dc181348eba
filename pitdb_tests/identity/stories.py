"""Tiny dated stories for the security master."""

from datetime import UTC, date, datetime, timedelta

import polars as pl

from pitdb.contract.dataset import HISTORIES
from pitdb.contract.step import System
from pitdb.contract.visibility import current_at
from pitdb.contract.years import UNDATED
from pitdb.datasets.filings import FILING_ENTRIES
from pitdb.datasets.identity import CORRECTIONS, DELISTING_RETURNS, ISSUERS, SYMBOL_EVIDENCE
from pitdb.datasets.removals import REMOVALS
from pitdb.engine.checks import check_rows
from pitdb.engine.running import in_year, rows_of
from pitdb.identity.contracts import SECURITY
from pitdb.identity.master import identities, security_master
from pitdb.reader.symbol_lookup import covers
from pitdb.store.ledger import LEDGER_SCHEMA
from pitdb_tests.support import frame, run, stored

day = date.fromisoformat


def _rows(dataset, *rows):
    def typed(name, value):
        return day(value) if dataset.schema[name] == pl.Date and isinstance(value, str) else value

    return [(dataset, {name: typed(name, value) for name, value in row.items()}) for row in rows]


def seen(evidence, symbol, *days, **said):
    return _rows(SYMBOL_EVIDENCE, *({"evidence": evidence, "symbol": symbol, "date": each, **said} for each in days))


def linked(symbol, cik, name, *days, position=0):
    return seen("ticker_file", symbol, *days, cik=cik, name=name, position=position)


def listed(symbol, name, first, last, evidence="short_interest", exchange="NYSE", **said):
    """Seen every fortnight, and on the last day."""
    days = [day(first) + timedelta(at) for at in range(0, (day(last) - day(first)).days, 14)]
    return seen(evidence, symbol, *days, last, name=name, exchange=exchange, **said)


def delisted(symbol, name, first, last):
    return seen("vendor_delisting", symbol, "2026-01-01", name=name, exchange="NYSE", listed_on=first, delisted_on=last)


def history(symbol, first, last, fetched=None, dataset="bars"):
    row = {"symbol": symbol, "dataset": dataset, "first_date": first, "last_date": last}
    return _rows(HISTORIES, row | {"symbol_date": fetched or last})


def filer(cik, name, first_filing):
    return _rows(ISSUERS, {"cik": cik, "name": name, "first_filing_date": first_filing})


def filed(cik, form, on):
    return _rows(FILING_ENTRIES, {"cik": cik, "accession": f"{form} {on}", "form": form, "filing_date": on})


def removed(cik, on, security_class, rule="17 CFR 240.12d2-2(a)(3)"):
    return _rows(
        REMOVALS, {"cik": cik, "accession": on, "filing_date": on, "security_class": security_class, "rule": rule}
    )


def returned(own_id, on, **said):
    return _rows(DELISTING_RETURNS, {"own_id": own_id, "date": on, **said})


def corrected(action, line=1, **fields):
    return _rows(CORRECTIONS, {"line": line, "action": action, "reason": "a test", **fields})


class Master:
    """The tables that the facts give, which must pass their checks."""

    def __init__(self, *facts, ledger=None):
        self.facts = [each for group in facts for each in group]
        self.given = {
            dataset: frame(dataset, *(row for its, row in self.facts if its is dataset))
            for dataset in {dataset for dataset, _ in self.facts}
        }
        before = LEDGER_SCHEMA.to_frame() if ledger is None else ledger
        by_family = run(identities, self.given | {System.ID_LEDGER: before})
        results = run(security_master, {table: stored(table, by_family[table]) for table in identities.tables})
        self.minted = by_family[System.ID_LEDGER]
        self.ledger = pl.concat([before, self.minted])
        self.tables = {
            table: in_year(table, rows_of(table, results[table]), UNDATED) for table in security_master.tables
        }
        assert [str(each) for table, rows in self.tables.items() for each in check_rows(table, rows, UNDATED)] == []

    def __getitem__(self, name):
        return next(rows for table, rows in self.tables.items() if table.name == name)

    def then(self, *facts):
        return Master(self.facts, *facts, ledger=self.ledger)

    def holder(self, symbol, on):
        held = self["symbol_history"].filter(pl.col("symbol") == symbol, covers(day(on)))
        return held["security_id"].item() if held.height else None

    def security(self, symbol, on):
        return self["security"].row(by_predicate=pl.col("security_id") == self.holder(symbol, on), named=True)

    def owner(self, symbol):
        return self["history_owners"].filter(symbol=symbol)["security_id"].item()

    def current(self, security_id):
        return dict(self["security_aliases"].rows()).get(security_id, security_id)

    def securities_on(self, on):
        noon = datetime.fromisoformat(f"{on} 17:00").replace(tzinfo=UTC)
        return current_at(self["security"].lazy(), SECURITY.hindsight, noon).collect()
