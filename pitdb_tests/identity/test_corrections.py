from datetime import date

import pytest

from pitdb.datasets.identity import CORRECTIONS
from pitdb.datasets.prices import ACTIONS
from pitdb.errors import UnreadableFile
from pitdb.sources.corrections import corrections
from pitdb.store.home import Home
from pitdb_tests import tiny
from pitdb_tests.support import parsed

HEADER = "action,symbol,date,value,cik,security_id,other_id,table,reason\n"


@pytest.mark.parametrize(("written", "value"), [("20", 20), ("20-for-1", 20), ("1:10", 0.1), ("3/2", 1.5)])
def test_a_split_is_an_action(written, value):
    rows, _ = parsed(
        corrections, f"Action;Symbol;Date;Value;Reason\nSplit;brk-b;2022-06-06;{written};8-K".encode(), ACTIONS
    )
    assert rows["symbol", "ex_date", "kind", "value"].rows() == [("BRK.B", date(2022, 6, 6), "split", value)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("split,A,2022-06-06,20,,,,,", "correction 2 needs a reason"),
        ("spilt,A,2022-06-06,20,,,,,why", "needs an action"),
        ("split,A,,20,,,,,why", r"\(split\) needs date"),
        ("split,A,2022-06-06,0,,,,,why", "needs a value such as"),
        ("split,A,2022-06-06,twenty,,,,,why", "twenty"),
        ("split,A,2022-06-06,20,,,,prices,why", "has no use for table"),
        ("link,A,2022-06-06,,,,,,why", "needs cik or else security_id"),
        ("merge,,,,,3,3,,why", "two different ids"),
        ("merge,,,,,3,4.5,,why", "whole number"),
    ],
)
def test_a_wrong_line_refuses_the_file(line, cause):
    with pytest.raises(UnreadableFile, match=cause):
        parsed(corrections, f"{HEADER}split,B,2020-01-02,2,,,,,fine\n{line}\n".encode(), CORRECTIONS)


def test_each_line_takes_effect_or_says_why_not(tmp_path):
    home = Home(tmp_path / "home")
    tiny.adopt(home, "daily.csv", tiny.daily_csv(last=date(2020, 12, 31)), symbol="AAA")
    lines = [
        "void,AAA,2020-12-15,,,,,prices,a bad tick",
        "split,AAA,2020-12-21,2,,,,,the 8-K",
        "void,AAA,2020-12-19,,,,,prices,a Saturday",
        "split,NOBODY,2020-12-21,2,,,,,a typo",
        "merge,,,,,1,99,,no such id",
        "confirm,AAA,2020-12-22,,,,,,a quiet day",
    ]
    assert not tiny.adopt(home, "fixes.csv", HEADER + "\n".join(lines)).refused
    tiny.build(home)

    assert date(2020, 12, 15) not in tiny.dev(home, "prices")["date"]
    assert tiny.dev(home, "ingest_log").filter(table_name="prices")["reason"].item().endswith(": a bad tick")
    assert tiny.dev(home, "corporate_actions")["value", "source"].rows() == [(2, "corrections")]
    problems = [each and each[:17] for each in tiny.dev(home, "corrections")["problem"]]
    assert problems == [None, None, "it matches no row", "no security is kn", "no security has t", "`large_moves` has"]
