"""Whatever the evidence and its order. `Master` itself runs the checks that no symbol has two holders on a day."""

from datetime import date, timedelta

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from pitdb_tests.identity.stories import Master, corrected, delisted, history, linked, listed, removed, seen

symbols = st.sampled_from(["A", "B", "A.B", "AB"])
ciks = st.integers(1, 3)
names = st.sampled_from(["Acme Inc", "Acme Tools", "Bolt Corp", "Crown ETF"])
days = st.integers(0, 40).map(lambda step: str(date(2018, 1, 2) + timedelta(days=35 * step)))
periods = st.tuples(days, days).map(sorted)

facts = st.one_of(
    st.builds(linked, symbols, ciks, names, days),
    st.builds(lambda symbol, name, period: listed(symbol.replace(".", ""), name, *period), symbols, names, periods),
    st.builds(lambda symbol, name, period: delisted(symbol, name, *period), symbols, names, periods),
    st.builds(lambda symbol, three: history(symbol, *sorted(three)), symbols, st.tuples(days, days, days)),
    st.builds(lambda new, old, on: seen("symbol_change", new, on, old_symbol=old), symbols, symbols, days),
    st.builds(removed, ciks, days, st.just("Common Stock")),
    st.builds(lambda symbol, cik, on: corrected("link", symbol=symbol, cik=cik, date=on), symbols, ciks, days),
    st.builds(seen, st.sampled_from(["ownership_form", "stale_ticker_file"]), symbols, days, cik=ciks),
    st.builds(
        seen,
        st.sampled_from(["directory", "vendor_listing"]),
        symbols,
        days,
        name=names,
        exchange=st.sampled_from(["NYSE", "NASDAQ"]),
    ),
    st.builds(seen, st.just("fails_to_deliver"), symbols, days, name=names, cusip=st.sampled_from(["1", "2"])),
)
batches = st.lists(facts, min_size=1, max_size=8)


def shape(master):
    """The spans, and which of them share a security, without the ids themselves."""
    spans = master["symbol_history"].with_row_index()
    return spans.with_columns(security_id=pl.min("index").over("security_id")).rows()


@settings(max_examples=25)
@given(batches, batches)
def test_no_order_of_evidence_changes_a_released_id_or_the_outcome(first, second):
    released = Master(*first)
    later = released.then(*second)

    living = set(later["security"]["security_id"])
    assert {later.current(each) for each in released["security"]["security_id"]} <= living
    assert later.ledger["security_id"].to_list() == list(range(1, later.ledger.height + 1))
    assert shape(later) == shape(Master(*reversed(first + second)))

    rebuilt = later.then()
    assert rebuilt.minted.is_empty()
    assert all(rows.equals(later.tables[table]) for table, rows in rebuilt.tables.items())


@settings(max_examples=15)
@given(st.permutations(range(6)), st.integers(1, 5))
def test_an_id_stays_with_its_company_as_symbols_change_hands(order, cut):
    story = [
        ("OLD", 1, "Oldco", "2019-01-02"),
        ("NEW", 1, "Newco", "2021-01-04"),
        ("NEW", 1, "Newco", "2023-01-03"),
        ("ELSE", 2, "Elsewhere", "2019-01-02"),
        ("OLD", 2, "Elsewhere", "2022-01-03"),
        ("ELSE", 3, "Third", "2023-01-03"),
    ]
    shuffled = [linked(*story[at]) for at in order]
    released = Master(*shuffled[:cut])
    later = released.then(*shuffled[cut:])
    issuers = dict(later["security"]["security_id", "cik"].rows())
    assert sorted(issuers.values()) == [1, 2, 3]
    assert all(issuers[later.current(each)] == cik for each, cik in released["security"]["security_id", "cik"].rows())
