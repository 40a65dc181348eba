"""No rule reaches across families, so each can be built alone."""

import polars as pl
import pytest

from pitdb.contract.dataset import HISTORIES
from pitdb.contract.step import System
from pitdb.contract.years import UNDATED
from pitdb.engine.batches import batched
from pitdb.engine.running import run_step
from pitdb.engine.views import Views
from pitdb.engine.workspace import Workspace
from pitdb.identity.families import SYMBOL_FAMILIES, symbol_families
from pitdb.identity.master import identities
from pitdb.store.home import Home
from pitdb_tests.identity.stories import Master, corrected, history, linked, listed, seen
from pitdb_tests.support import built, stored

DAY = "2021-01-04"


def families(master):
    rows = built(symbol_families, master.given | {System.ID_LEDGER: master.ledger})
    return rows.group_by("family", maintain_order=True).agg("symbol")["symbol"].to_list()


def with_first_bar(symbol):
    [(dataset, row)] = history(symbol, "2020-01-02", DAY)
    assert dataset is HISTORIES
    return [(dataset, row | {"first_bar": "2020-01-02 10.0 500.0"})]


@pytest.mark.parametrize(
    "tie",
    [
        linked("A", 1, "Acme Inc", DAY) + linked("B", 1, "Bolt Corp", DAY),
        listed("A", "Acme Inc", DAY, DAY) + listed("B", "ACME CORP", DAY, DAY),
        seen("fails_to_deliver", "A", DAY, cusip="1") + seen("fails_to_deliver", "B", DAY, cusip="1"),
        seen("symbol_change", "B", DAY, old_symbol="A"),
        with_first_bar("A") + with_first_bar("B"),
    ],
)
def test_what_two_symbols_share_makes_them_one_family(tie):
    assert families(Master(tie, linked("C", 3, "Crown Ltd", DAY))) == [["A", "B"], ["C"]]


def test_a_correction_ties_the_symbols_of_its_ids():
    master = Master(*(linked(symbol, cik, symbol * 3, DAY) for cik, symbol in enumerate("ABC", 1)))
    assert families(master.then(corrected("merge", security_id=1, other_id=3))) == [["A", "C"], ["B"]]


def test_ties_carry_over_any_number_of_symbols():
    chain = (linked(f"S{number}", cik, None, DAY) for number in range(9) for cik in (number + 1, number + 2))
    assert families(Master(*chain)) == [[f"S{number}" for number in range(9)]]


def test_some_real_families_alone_get_the_rows_that_they_have_among_all(full_home):
    workspace = Workspace(Home(full_home))
    some = workspace.dev.scan(SYMBOL_FAMILIES).select(pl.col("family").unique().sort()).collect().to_series()[::3]
    with batched(Views(workspace, identities, UNDATED), some) as [batch]:
        results = run_step(identities, batch.inputs())
    assert results[System.ID_LEDGER].is_empty()
    for table in identities.tables:
        assert stored(table, results[table]).equals(batch.own(workspace.dev.scan(table)).collect()), table.name
