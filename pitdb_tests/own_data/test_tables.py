import io
import json
import shutil
from datetime import UTC, date, datetime

import polars as pl
import pytest

import pitdb
from pitdb.sources.custom import tables
from pitdb.store.home import Home
from pitdb_tests import tiny
from pitdb_tests.forks import command
from pitdb_tests.own_data.ranked import CAPTURED_AT, FLAGS, fill

pytestmark = pytest.mark.xdist_group("own tables")

LATER = datetime(2023, 7, 1, tzinfo=UTC)
FACTORS = """
import polars as pl, pitdb
FACTORS = [
    pitdb.Factor("ranked", pl.col("ranks_rank_score"), "The rank."),
    pitdb.Factor("member", pl.col("in_mine"), "Whether it is in my index."),
]
"""


@pytest.fixture(scope="module")
def ranked(tmp_path_factory):
    home = fill(Home(tmp_path_factory.mktemp("ranked") / "home"))
    tiny.adopt(
        home, "mine.csv", "symbol,start_date,end_date\nFB,2021-02-01,2021-06-01\n", CAPTURED_AT, **{"--index": "mine"}
    )
    home.path.joinpath("mine.py").write_text(FACTORS)
    home.path.joinpath("pitdb.toml").write_text('factor_modules = ["mine.py"]\n')
    tiny.released(Home(home.path))
    return home.path


@pytest.fixture
def copy(ranked, tmp_path):
    return Home(shutil.copytree(ranked, tmp_path / "home"))


def scores(db, time):
    return db.as_of(time).sql('select "Rank Score" from custom.ranks order by date').to_series().to_list()


def test_both_symbols_give_one_security_and_each_time_its_version(ranked):
    db = pitdb.connect(ranked)
    rows = db.history("ranks").collect()
    assert rows.columns[:4] == ["security_id", "date", "Rank Score", "grade"]
    assert set(rows["security_id"]) == {db.resolve("META")}
    times = ("2021-04-05 07:59", "2021-04-05 08:00", "2021-05-03 08:00", "2023-02-03 23:59", "2023-02-04")
    assert [scores(db, time) for time in times] == [[], [1.5], [1.75], [1.75], [1.75, 2.25]]
    asked = pl.DataFrame({"ticker": ["FB", "META"], "day": [date(2021, 4, 5), date(2023, 2, 6)]})
    assert db.join(asked, "ranks", at="day", time="open")["Rank Score"].to_list() == [1.5, 2.25]


def test_an_early_row_and_an_unknown_symbol_are_logged(ranked):
    log = pitdb.connect(ranked).sql("select row_key, reason from ingest_log where table_name = 'ranks' order by 1")
    assert log.rows() == [
        ("date=2023-01-31 symbol=NOBODY", "no security is known to hold the symbol on that day"),
        ("date=2023-02-28 symbol=META", "it is public before its date"),
    ]


def test_a_factor_sees_a_row_from_its_publication_until_it_expires(ranked):
    panel = pitdb.connect(ranked).history("factor_panel").collect()
    by_month = dict(panel.select(pl.col("month_end").dt.to_string("%Y-%m"), "ranked").rows())
    months = ("2021-03", "2021-04", "2021-05", "2022-09", "2022-10", "2023-01", "2023-02")
    assert [by_month[month] for month in months] == [None, 1.5, 1.75, 1.75, None, None, 2.25]
    assert panel["member"].head(6).to_list() == [None, 1, 1, 1, 1, None]
    assert panel["symbol"].unique(maintain_order=True).to_list() == ["FB", "META"]
    assert "differs" not in command("prove", "factor_panel", home=ranked).stdout
    said = command("explain", "factor_panel", "ranked", "--symbol", "FB", "--date", "2021-04-30", home=ranked).stdout
    assert "ranks.Rank Score = 1.5" in said
    assert "from ranks.csv" in said


def test_a_later_file_adds_rows_and_columns_and_a_rebuild_matches(copy):
    later = "symbol,date,published,NOTE,grade\nFB,2021-03-31,2021-04-05 08:00,new,a\nMETA,2023-01-31,2023-03-01,,z\n"
    (path := copy.path.parent / "later.csv").write_text(later)
    flags = (word for pair in FLAGS.items() for word in pair)
    assert "NOTE (text)" in command("import", path, *flags, home=copy.path).stdout
    rows = pitdb.connect(copy.path).history("ranks").collect()
    assert rows.select("Rank Score", "grade", "NOTE").rows() == [
        (1.5, "a", "new"),
        (1.75, "a", "new"),
        (2.25, "b", None),
        (2.25, "z", None),
    ]
    assert rows["available_rule"].unique().to_list() == ["stated"]
    verdicts = [line.split() for line in command("rebuild", home=copy.path).stdout.splitlines()]
    assert "differs" not in {words[-1] for words in verdicts}
    assert [words[-1] for words in verdicts if words[0] == "ranks"] == ["matches"]


def test_a_value_that_changed_under_its_old_stamp_is_public_at_its_capture(copy):
    tiny.adopt(copy, "again.csv", "symbol,date,published,rank score\nMETA,2023-01-31,2023-02-03,7.5\n", LATER, **FLAGS)
    rows = tiny.build_only(copy, "ranks").filter(date=date(2023, 1, 31))
    assert rows.select("Rank Score", "available_rule").rows() == [(2.25, "stated"), (7.5, "captured")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("symbol,date,published,rank score\nFB,2021-01-29,2021-02-01,high\n", "'rank score' is of the type text"),
        ("date,published,x\n2021-01-29,2021-02-01,1\n", "names no stock"),
        ("symbol,date,publishd,x\nFB,2021-01-29,2021-02-01,1\n", "Did you mean 'publishd'"),
        ("symbol,published,x\nFB,2021-02-01,1\n", "no column named `date`"),
        ("symbol,date,published,x\nFB,01/02/2021,2021-02-03,1\n", "ambiguous"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_by_name(copy, content, cause):
    [said] = tiny.refusals(copy, "bad.csv", content, **FLAGS)
    assert cause in said


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--table", "mine"], "does not guess"),
        (["--table", "prices", "--lag", "1d"], "has a table named prices"),
        (["--table", 'x"; drop table prices', "--lag", "1d"], "cannot be the name"),
        (["--table", "mine", "--lag", "soon"], "like 2d"),
    ],
)
def test_wrong_flags_are_refused(tmp_path, flags, words):
    assert words in command("import", "x.csv", *flags, home=tmp_path, expect=2).stderr


def test_a_cik_names_the_primary_stock_and_rivals_in_one_file_are_logged(copy):
    rows = "CIK,date,x\n0001326801,2020-06-30,1\n1326801,2021-06-30,2\n1326801,2021-06-30,3\n7,2021-06-30,4\n"
    tiny.adopt(copy, "x.csv", rows, LATER, **{"--table": "by_cik", "--lag": "3mo"})
    found = tiny.build_only(copy, "by_cik")
    assert found.select("security_id", "x", "available_at").rows() == [
        (pitdb.connect(copy.path).resolve("META"), 1.0, datetime(2020, 10, 1, 3, 59, 59, tzinfo=UTC))
    ]


def test_a_table_of_dates_alone_keeps_its_types_and_its_odd_names(home):
    odd = 'x"; drop table prices; --'
    rows = pl.DataFrame(
        {"date": [date(2021, 1, 4)], odd: [1.5], "zip": ["02134"], "source": [True], "due": [date(2022, 1, 1)]}
    )
    rows.write_parquet(file := io.BytesIO())
    tiny.adopt(home, "x.parquet", file.getvalue(), **{"--table": "order", "--lag": "0d"})
    db = tiny.released(home)
    query = 'select columns(*) from custom."order"'
    [row] = json.loads(command("sql", query, "--format", "json", home=home.path).stdout)
    assert list(row.items())[:5] == [
        ("date", "2021-01-04"),
        (odd, 1.5),
        ("zip", "02134"),
        ("file_source", True),
        ("due", "2022-01-01"),
    ]
    times = pl.DataFrame({"day": [date(2021, 1, 4), date(2021, 1, 5)]})
    assert db.join(times, "order", at="day", time="close", items=[odd])[odd].to_list() == [None, 1.5]


def test_a_file_read_in_batches_gives_the_same_rows(home, monkeypatch):
    days = pl.date_range(date(2019, 1, 1), date(2021, 12, 31), eager=True)
    rows = pl.DataFrame({"date": days, "note": 'two\nlines, "quoted"'}).with_columns(
        late=pl.when(pl.col("date").dt.year() > 2020).then(1.0)
    )
    monkeypatch.setattr(tables, "_BATCH_BYTES", 1000)
    tiny.adopt(home, "x.csv", rows.write_csv(), **{"--table": "long", "--lag": "1d"})
    assert tiny.build_only(home, "long").select(rows.columns).equals(rows)
