from datetime import UTC, date, datetime

import pytest

from pitdb_tests import tiny

FLAGS = {"--index": "mine"}
EARLY, LATE = datetime(2019, 1, 2, 20, tzinfo=UTC), datetime(2022, 6, 1, 20, tzinfo=UTC)
ENTRY, LAST = date(2020, 3, 2), date(2021, 2, 28)
LIST = "date,symbol\n2021-01-04,AAA\n2021-01-04,BBB\n2021-01-04,NEW\n"


@pytest.fixture
def spells_of(home):
    """From files to the spells of each company. The third was OLD until 2020."""
    for captured, third in ((EARLY, "OLD"), (datetime(2020, 6, 1, 20, tzinfo=UTC), "NEW"), (LATE, "NEW")):
        companies = (1, "Alpha Inc", "AAA"), (2, "Beta Inc", "BBB"), (3, "Gamma Inc", third), (4, "Delta Inc", "DDD")
        tiny.adopt(home, "tickers.json", tiny.ticker_file(*companies), captured)

    def spells(*contents):
        for number, content in enumerate(contents):
            assert tiny.refusals(home, f"{number}.csv", content, **FLAGS) == []
        rows = tiny.build_only(home, "index_members").join(tiny.dev(home, "security"), on="security_id")
        return rows.select("cik", "start_date", "end_date").sort("cik", "start_date").rows()

    return spells


def test_spells_end_the_day_before_their_first_day_out_and_go_on_across_a_rename(spells_of):
    spells = "ticker,start_date,end_date\nAAA,2020-03-02,2021-03-01\nOLD,2019-02-01,2020-06-01\nNEW,2020-06-01,\n"
    assert spells_of(spells) == [(1, ENTRY, LAST), (3, date(2019, 2, 1), None)]


def test_a_spell_under_a_later_symbol_reaches_back(spells_of):
    assert spells_of("symbol,from,thru\nNEW,2019-02-01,2021-02-28\n") == [(3, date(2019, 2, 1), LAST)]


@pytest.mark.parametrize(
    "changes",
    [
        'date,add,remove\n2020-03-02,"AAA,NEW",DDD\n2021-03-01,,AAA\n2021-06-01,DDD,\n',
        "date,ticker,action\n2020-03-02,AAA,added\n2020-03-02,NEW,Add\n2020-03-02,DDD,removed\n2021-03-01,AAA,deleted\n2021-06-01,DDD,added\n",
    ],
)
def test_a_list_within_a_log_gives_the_members_that_never_changed(spells_of, changes):
    assert spells_of(changes.replace("NEW", "OLD"), LIST) == [
        (1, ENTRY, LAST),
        (2, ENTRY, None),
        (3, ENTRY, None),
        (4, date(2021, 6, 1), None),
    ]


def test_a_list_after_the_log_does_not_reach_back(spells_of):
    changes = "date,add,remove\n2019-06-03,DDD,\n2020-03-02,AAA,\n"
    start = date(2021, 1, 4)
    assert spells_of(changes, LIST) == [
        (1, ENTRY, None),
        (2, start, None),
        (3, start, None),
        (4, date(2019, 6, 3), date(2021, 1, 3)),
    ]


def test_a_member_is_out_from_the_next_list_that_lacks_it(spells_of):
    lists = 'date,tickers\n2020-03-02,"AAA,BBB"\n2021-03-01,BBB\n2021-06-01,"AAA,BBB"\n'
    assert spells_of(lists) == [(1, ENTRY, LAST), (1, date(2021, 6, 1), None), (2, ENTRY, None)]


def test_a_list_needs_its_day(home):
    [cause] = tiny.refusals(home, "list.csv", "Symbol,Name\nAAA,Alpha\n", captured_at=None, **FLAGS)
    assert "--captured" in cause
