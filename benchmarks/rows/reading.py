"""What a notebook waits for."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

import polars as pl

from benchmarks.bench import SIDES, Bench
from benchmarks.measuring import at_least, at_most, python, require, run, self_timed, side_by_side, timed
from pitdb import Database, connect

_JOINED_ROWS = 1_500_000
_SAMPLED_STOCKS = 20
_SAMPLED_YEAR = 2019
_ONE_COMPANY = """
import sys, pitdb
print(pitdb.connect(sys.argv[1]).as_of("2020-06-30").table("fundamentals").filter(cik=int(sys.argv[2])).collect().height)
"""
_LIBRARIES_LOADED = """
from importlib.metadata import packages_distributions
print(*sorted(name for name in packages_distributions() if name in sys.modules and name[0] != "_"))
"""


def join(bench: Bench) -> Iterator[str]:
    """Qlib gets a sample. All rows are from years with statements, as a look-up that finds nothing is cheap."""
    home, folder, peer = bench.built_home(bench.companies), bench.empty("answers"), bench.peer("qlib")
    database = connect(home)
    first_day = database.history("fundamentals").select(pl.min("available_at").dt.date()).collect().item()
    bars = database.history("prices").filter(pl.col("date") > first_day).select("security_id", "date").collect()
    rows = bars.sample(min(_JOINED_ROWS, bars.height), seed=0, shuffle=True)
    _write_sample(database, folder)
    ours, theirs = side_by_side(
        bench.runs,
        lambda: timed(lambda: _revenue(connect(home), rows)),
        lambda: self_timed(run(peer, SIDES / "qlib_join.py", folder, variables={"HOME": str(folder)})),
    )
    answers = pl.read_csv(folder / "answers.csv", try_parse_dates=True, schema_overrides={"theirs": pl.Float64})
    both = _revenue(database, answers.with_columns(cik=pl.col("stock").str.slice(1).cast(pl.Int64)))
    same = both["revenue"].is_close(both["theirs"], rel_tol=1e-6).fill_null(False)  # Qlib answers in 32 bits.
    require(same.all(), f"Qlib and pitdb differ:\n{both.filter(~same)}")
    our_rate, their_rate = rows.height / ours.seconds, both.height / theirs.seconds
    yield f"pitdb {rows.height:,} look-ups in {ours}, Qlib {both.height:,} in {theirs}"
    yield f"times the look-ups a second: {at_least(our_rate / their_rate, 300)}"


def start(bench: Bench) -> Iterator[str]:
    home = bench.built_home(bench.companies)
    database = connect(home)
    cik = _sampled_companies(database)[-1]
    loaded = python("-c", _ONE_COMPANY + _LIBRARIES_LOADED, home, cik).output.splitlines()[-1].split()
    imports = f"import {', '.join(name for name in loaded if name != 'pitdb')}"
    ours, bare = side_by_side(
        bench.runs * 5, lambda: python("-c", _ONE_COMPANY, home, cik), lambda: python("-c", imports)
    )
    expected = database.as_of("2020-06-30").sql(f"select count(*) from fundamentals where cik = {cik}").item()
    require(int(ours.output) == expected > 0, f"Polars finds {ours.output.strip()} rows, and DuckDB {expected}.")
    yield f"{expected:,} rows in {ours}, `{imports}` {bare}"
    yield f"times the imports: {at_most(ours.seconds / bare.seconds, 2.5)}"


def _revenue(database: Database, rows: pl.DataFrame) -> pl.DataFrame:
    return database.join(rows, at="date", time="close", items=["revenue"], period="Q")


def _quarters(database: Database) -> pl.LazyFrame:
    return database.history("fundamentals").filter(item="revenue", period="Q")


def _sampled_companies(database: Database) -> list[int]:
    """Some that report throughout the sampled year."""
    spans = _quarters(database).group_by("cik").agg(first=pl.min("available_at"), last=pl.max("available_at"))
    lasting = spans.filter(pl.col("first").dt.year() < _SAMPLED_YEAR, pl.col("last").dt.year() > _SAMPLED_YEAR)
    return lasting.sort("cik").head(_SAMPLED_STOCKS).collect()["cik"].to_list()


def _write_sample(database: Database, folder: Path) -> None:
    """Qlib knows days, not times, so a version is dated by the first close at which it was public."""
    sessions = database.history("trading_calendar").select("date", "close_at").collect()
    versions = _quarters(database).filter(pl.col("cik").is_in(_sampled_companies(database))).sort("available_at")
    dated = versions.collect().join_asof(sessions, left_on="available_at", right_on="close_at", strategy="forward")
    dated.select(
        "value",
        stock=pl.format("c{}", "cik"),
        day=pl.col("date").dt.strftime("%Y%m%d"),
        period=pl.col("period_end").dt.year() * 100 + pl.col("period_end").dt.quarter(),
    ).write_csv(folder / "versions.csv")
    year = pl.col("date").is_between(date(_SAMPLED_YEAR, 1, 1), date(_SAMPLED_YEAR, 12, 31))
    sessions.filter(year).select("date").write_csv(folder / "days.csv")
